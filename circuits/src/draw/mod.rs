//! Pictures of circuits. One `layout` places the gates; the other modules only paint it.

mod latex;
mod layout;
mod svg;
mod text;

pub use latex::latex;
pub use layout::Layout;
pub use svg::svg;
pub use text::text;
