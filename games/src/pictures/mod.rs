//! The board as a picture: `svg` for pages and notebooks, and `text` for terminals.

mod svg;
pub mod text;
