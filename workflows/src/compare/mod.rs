//! Compares backends with the exact odds, and with each other.
//!
//! | Module | Does |
//! |---|---|
//! | `request`, `positions`, `design` | name a subject, and say which circuits to run |
//! | `collect`, `runs`, `import`, `twin` | run them, or read counts from elsewhere |
//! | `study`, `join` | hold the raw data, which can be saved |
//! | `distributions`, `figures`, `mitigation`, `fits`, `pairs` | work out the statistics |
//! | `witness` | tests for entanglement |
//! | `report`, `render` | gather all that from a study alone, and show it |

mod collect;
mod design;
mod distributions;
pub(crate) mod figures;
mod figures_json;
mod fits;
mod import;
mod join;
mod mitigation;
mod pairs;
pub(crate) mod positions;
pub(crate) mod render;
mod report;
mod request;
mod runs;
pub(crate) mod study;
mod twin;
mod witness;

pub use mitigation::Mitigation;
pub use report::ComparisonReport;
pub use request::{CompareRequest, ImportedCounts, QuickComparison, compare, compare_session};
pub use study::Study;
