//! The board as a picture: `svg` for pages and notebooks, and `text` for terminals.

mod marks;
mod svg;
pub mod text;

pub use marks::Marks;
