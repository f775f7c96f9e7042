//! What can be seen of a position: its `view`, a move's `preview`, its `circuits`, how its
//! `measurements` came out, and the noise `lab`. All of them start from a [`ViewedPosition`].

mod circuits;
#[cfg(test)]
mod game_fields;
mod lab;
mod measurements;
mod preview;
mod replay;
mod view;
mod viewed;

pub use circuits::{
    CircuitChoice, CircuitState, DrawnCircuit, amplitudes_after, check_size, read_program,
};
pub use lab::LabSettings;
pub use view::PositionView;
pub use viewed::ViewedPosition;
#[cfg(test)]
pub use {lab::LabResult, measurements::MeasurementView, preview::MovePreview};
