//! Compares backends with the exact odds, and with each other.
//!
//! A `request` names a subject, and its `design` says which circuits to run. `collect` runs them into
//! a `study`, the raw data that can be saved. A `report` is worked out from a study alone, and
//! `render` shows it.

mod collect;
mod design;
mod figures;
mod figures_json;
mod fits;
mod pairs;
mod positions;
mod render;
mod report;
mod request;
mod study;

pub use report::ComparisonReport;
pub use request::{CompareRequest, ImportedCounts, QuickComparison, compare, compare_session};
pub use study::Study;
