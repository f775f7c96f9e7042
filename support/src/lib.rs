//! Plumbing that every layer of ketboard needs. This crate knows nothing of circuits or games.
//!
//! It is a part of `ketboard`, which is the crate to depend on. What that does not export may change.
//!
//! ```
//! use ketboard_support::{format::percent, text::suggestion};
//!
//! assert_eq!(percent(0.125), "12.5%");
//! assert_eq!(suggestion("levle", ["size", "level"]), "; did you mean `level`?");
//! ```

pub mod exact;
pub mod files;
pub mod format;
pub mod interrupt;
pub mod json;
pub mod sync;
pub mod text;
