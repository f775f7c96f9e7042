//! The circuits of a question, of a position and of a merge.

use ketboard_circuits::{Circuit, compile::Mode, history::Size};

use super::{
    action::{Action, Effect, Question},
    parts::{Part, parts},
    passages::{Occupancy, bits_of},
    state::Position,
    wires::{Reading, Wires, packed},
};
use crate::{
    Measurement, Merge, Outcome, Readout,
    chess::{BitBoard, view},
    merge::MergeFacts,
    textbook::{self, MOST_BOARDS, TextbookHistory},
};

/// A position's circuit keeps no more history than this, so that noise on it is quick to simulate.
const POSITION_SIZE: Size = Size { wires: 14, terms: 32, cnots: 80 };

/// A position and its history, after this many moves have been begun.
pub struct Readouts<'a> {
    pub position: &'a Position,
    pub wires: &'a Wires,
    pub textbook: &'a TextbookHistory,
    pub number: usize,
    pub mode: Mode,
}

impl Readouts<'_> {
    pub fn of_question(&self, question: Question, asked: Measurement) -> Readout {
        let Self { position, wires, textbook, number, mode } = *self;
        let state = &position.superposition;
        let squares = question.squares() & state.uncertain();
        let title = format!("split-chess: {}", asked.question);
        // An answer about several squares does not say which of them is occupied.
        let decided = if squares.len() == 1 { view::names(squares) } else { Vec::new() };
        let readout = Readout::of_odds(&title, number, mode, decided, asked.outcomes);
        if mode == Mode::Compact {
            return readout;
        }
        if mode == Mode::Literal {
            let passage = Occupancy::of(state).question_passage(number, question);
            return readout.with_history(textbook.cone(
                title,
                &passage,
                [(0, 0), (1, 1)].into(),
                true,
            ));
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
        let Self { position, wires, textbook, number, mode } = *self;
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
        let outcomes = ways.keys().copied().zip(0..);
        let cone = if mode == Mode::Literal {
            let passage = Occupancy::of(state).reading_passage(number, squares);
            textbook.cone(title, &passage, packed(squares, outcomes), false)
        } else {
            wires.cone(Reading { title, number, squares, mode, decides: false }, outcomes)
        };
        let earliest = match mode {
            Mode::Compact => None,
            Mode::Literal => cone.cuts().next_within(Size::LARGEST),
            _ => cone.cuts().next_within(POSITION_SIZE),
        };
        let cut = earliest.unwrap_or_else(|| cone.present());
        let outcomes = ways.into_iter().map(|way| self.outcome(squares, way)).collect();
        let readout = Readout::new(cut.circuit, mode, names, outcomes, cut.valid);
        match wires.exits {
            Some(exits) => readout.with_exits(&exits.map(|square| square.to_string())),
            None => readout,
        }
    }

    /// One way that some squares can be occupied, with its chance.
    fn outcome(&self, squares: BitBoard, (way, chance): (BitBoard, f64)) -> Outcome {
        let mut board = *self.position.kinds();
        board.clear(self.position.superposition.uncertain() - way);
        view::outcome(&board, squares, chance)
    }

    /// The measurement of every square that is uncertain, or that the last move made certain.
    pub fn of_board(&self) -> Option<textbook::Reading> {
        let state = &self.position.superposition;
        let squares = self.wires.with_qubits();
        let ways = Some(state.marginal(squares)).filter(|ways| ways.len() <= MOST_BOARDS)?;
        Some(textbook::Reading {
            passage: Occupancy::of(state).reading_passage(self.number, squares),
            squares: view::names(squares),
            valid: ways.keys().map(|&way| bits_of(way, squares)).zip(0..).collect(),
            outcomes: ways.into_iter().map(|way| self.outcome(squares, way)).collect(),
        })
    }

    /// Gates that leave the true state of some squares with qubits, unless they would be too many.
    pub fn true_state(&self, squares: BitBoard) -> Option<Circuit> {
        let title = "split-chess: the position".to_owned();
        let reading =
            Reading { title, number: self.number, squares, mode: Mode::Literal, decides: false };
        let cone = self.wires.cone(reading, std::iter::empty());
        Some(cone.cuts().next_within(Size::LARGEST)?.circuit)
    }

    pub fn true_parts(&self) -> Vec<Circuit> {
        let mut parts = parts(&self.position.superposition, self.position.kinds());
        parts.retain(|part| part.is_independent);
        parts.iter().filter_map(|part| self.true_state(part.squares)).collect()
    }

    /// If the next move is a merge, how it should come out.
    pub fn of_merge(&self, action: Action) -> Option<Merge> {
        let Effect::Merge { from: [a, b], to, .. } = action.effect else { return None };
        let Self { position, mode, .. } = *self;
        let number = self.number + 1;
        let squares = BitBoard::from_iter([a, b, to]);
        let before = &position.superposition;
        let mut after = before.clone();
        after.apply(action.effect);
        let ways = after.marginal(squares);

        let exits = [to, b];
        let title = Merge::title("split-chess", number, action.chosen);
        let outcomes = ways.keys().copied().zip(0..);
        let cone = if mode == Mode::Literal {
            let board = Occupancy::of(before);
            let mut textbook = self.textbook.clone();
            textbook.begin_move(|wire| board.known(wire));
            textbook.add(&board.move_passage(number, action)?);
            textbook.cone(
                title,
                &board.reading_passage(number, squares),
                packed(squares, outcomes),
                false,
            )
        } else {
            let mut wires = self.wires.clone();
            wires.settle(before.full, before.uncertain());
            wires.add(number, action);
            wires.give_qubits(number, squares);
            wires.cone(Reading { title, number, squares, mode, decides: false }, outcomes)
        };
        Some(Merge::of(MergeFacts {
            number,
            exits: exits.map(|square| square.to_string()),
            cone: Some(cone),
            ways: ways.into_iter().map(|(way, chance)| (view::names(way), chance)).collect(),
            classical: exits.map(|square| before.classical_chance(action.effect, square)),
            mode,
        }))
    }
}
