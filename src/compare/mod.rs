//! Compares backends with the exact odds, and with each other.
//!
//! A `design` says which circuits to run. `collect` runs them into a `study`, the raw data that
//! `--save` keeps. A `report` is worked out from a study alone, and `render` shows it.

mod collect;
mod design;
mod figures;
mod fits;
mod pairs;
pub(crate) mod render;
mod report;
mod study;

pub(crate) use collect::{Imported, Protocol};
pub(crate) use design::Design;
pub(crate) use report::Report;
pub(crate) use study::Study;
