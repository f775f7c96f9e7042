//! The circuits of a question, and of a position.

use ketboard_circuits::{compile::Mode, history::Size};

use super::{
    action::Question,
    parts::{Part, parts},
    state::Position,
    wires::{Reading, Wires},
};
use crate::{
    Measurement, Readout,
    chess::{BitBoard, view},
};

/// A position's circuit keeps no more history than this, so that noise on it is quick to simulate.
const POSITION_SIZE: Size = Size { wires: 14, terms: 32, cnots: 80 };

/// A position and its history, after this many moves have been begun.
pub struct Readouts<'a> {
    pub position: &'a Position,
    pub wires: &'a Wires,
    pub number: usize,
    pub mode: Mode,
}

impl Readouts<'_> {
    pub fn of_question(&self, question: Question, asked: Measurement) -> Readout {
        let Self { position, wires, number, mode } = *self;
        let state = &position.superposition;
        let squares = question.squares() & state.uncertain();
        let title = format!("split-chess: {}", asked.question);
        // An answer about several squares does not say which of them is occupied.
        let decided = if squares.len() == 1 { view::names(squares) } else { Vec::new() };
        let readout = Readout::of_odds(&title, number, mode, decided, asked.outcomes);
        if mode == Mode::Compact {
            return readout;
        }
        let answer = |way: BitBoard| (way, question.holds(way | state.full).into());
        let reading = Reading { title, number, squares, mode, decides: true };
        readout.with_history(wires.cone(reading, state.marginal(squares).into_keys().map(answer)))
    }

    pub fn of_position(&self) -> Vec<Readout> {
        let state = &self.position.superposition;
        let mut parts = parts(state, self.position.kinds());
        // The squares that the last move has made certain are read too, so that a perfect merge runs.
        let certain = self.wires.with_qubits() - state.uncertain();
        if !certain.is_empty() && self.mode != Mode::Compact {
            match parts.iter_mut().find(|part| !part.squares.is_disjoint(self.wires.last_moved)) {
                Some(part) => part.squares |= certain,
                None => parts.push(Part { squares: certain, is_independent: true }),
            }
        }
        if parts.is_empty() {
            return vec![view::idle("split-chess", self.position.kinds(), self.mode)];
        }
        parts.iter().map(|&part| self.of_part(part, parts.len() == 1)).collect()
    }

    fn of_part(&self, Part { squares, is_independent }: Part, is_whole: bool) -> Readout {
        let Self { position, wires, number, mode } = *self;
        let state = &position.superposition;
        let names = view::names(squares);
        let title = match is_independent {
            true if is_whole => "split-chess: the position".to_owned(),
            true => format!("split-chess: the part on {}", names.join(", ")),
            false => format!(
                "split-chess: the piece on {}, of a part that is too large for one circuit",
                names.join(", ")
            ),
        };
        let ways = state.marginal(squares);
        let reading = Reading { title, number, squares, mode, decides: false };
        let cone = wires.cone(reading, ways.keys().copied().zip(0..));
        let earliest = match mode {
            Mode::Compact => None,
            Mode::Literal => cone.cuts().next_within(Size::LARGEST),
            _ => cone.cuts().next_within(POSITION_SIZE),
        };
        let cut = earliest.unwrap_or_else(|| cone.present());
        let board = |(way, chance): (BitBoard, f64)| {
            let mut board = *position.kinds();
            board.clear(state.uncertain() - way);
            view::outcome(&board, squares, chance)
        };
        Readout::new(cut.circuit, mode, names, ways.into_iter().map(board).collect(), cut.valid)
    }
}
