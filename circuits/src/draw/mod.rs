//! Pictures of circuits. A `drawing` says what to show, and one `layout` places those gates. The other
//! modules only paint it.

mod drawing;
mod latex;
mod layout;
mod svg;
mod text;

pub use drawing::Drawing;
pub use latex::{escaped as latex_text, latex};
pub use layout::{Layout, Mark, gate_in_words, gate_marks, wire_name};
pub use svg::svg;
pub use text::text;
