//! What can be asked of a position without changing it: its circuits, and what a move would do.

use std::sync::Arc;

use ketboard_circuits::{Circuit, Device};
use ketboard_games::{AnyGame, Board, Gesture, Group, Measurement, Readout, Side, Term, faults};

use super::{Session, moves::refusal};
use crate::{
    backends::has_queue,
    circuits::{Compiler, PositionCircuits, Selection, true_state},
    error::{Error, Result, refuse},
};

const MOST_OUTCOMES: usize = 100_000;

/// What a move would do.
pub enum Preview {
    /// It measures nothing, and leads to this board with these [terms](Session::terms).
    Board(Board, Vec<Vec<Term>>),
    /// It first asks these questions.
    Questions(Vec<Measurement>),
}

/// One of a move's measurements.
pub struct Stage {
    /// The question, and the odds of its answers.
    pub measurement: Measurement,
    /// The place of the outcome that it had, unless it still waits.
    pub outcome: Option<usize>,
    /// The circuits of all that waited then. The first is its own.
    pub circuits: PositionCircuits,
}

impl Session {
    /// The circuits that would measure the position, one for each independent part.
    pub fn circuits(&self, device: Option<&Device>) -> Result<Vec<Readout>> {
        let circuits = self.position_circuits(None, device.cloned().map(Arc::new))?;
        circuits.compiled(&Selection::All).map_err(Error::in_plain_words)
    }

    /// The circuits of the first measurement that a move would make.
    pub fn circuits_of(&self, text: &str, device: Option<&Device>) -> Result<Vec<Readout>> {
        let circuits = self.position_circuits(Some(text), device.cloned().map(Arc::new))?;
        circuits.compiled(&Selection::All).map_err(Error::in_plain_words)
    }

    /// The position's circuits side by side, as one. The first one's bits are the lowest.
    pub fn circuit(&self, device: Option<&Device>) -> Result<Circuit> {
        let circuits = self.position_circuits(None, device.cloned().map(Arc::new))?;
        circuits.joined().map_err(Error::in_plain_words)
    }

    /// Gates that leave the position's true state, phases too, and measure nothing. Each qubit is named
    /// after its square, or else `ancilla`.
    pub fn state_circuit(&self) -> Result<Circuit> {
        true_state(&*self.game, self.record.mode)
    }

    /// The circuits of the position or, with `next`, of the first measurement that this move would
    /// make, ready to be compiled for a device or for none.
    pub fn position_circuits(
        &self,
        next: Option<&str>,
        device: Option<Arc<Device>>,
    ) -> Result<PositionCircuits> {
        let game = match next {
            Some(text) => self.at_measurement_of(text)?,
            None => self.game.copy(),
        };
        Ok(PositionCircuits::new(game, Compiler { device, ..self.compiler() }))
    }

    /// [`Session::position_circuits`], for its backend's own device unless another is given. So what
    /// is shown is what would run.
    pub fn circuits_for_backend(
        &mut self,
        next: Option<&str>,
        device: Option<Arc<Device>>,
    ) -> Result<PositionCircuits> {
        let device = match device {
            Some(device) => Some(device),
            None => self.backends.main.device()?,
        };
        let mut circuits = self.position_circuits(next, device)?;
        circuits.looks_ahead = has_queue(&*self.backends.main);
        Ok(circuits)
    }

    /// What to tell someone who has chosen a backend, if this game will never measure on it.
    pub fn idle_backend_note(&self) -> Option<String> {
        let option = self.game.option_to_measure()?;
        let backend = self.record.backend.as_deref().filter(|&name| name != "sim")?;
        Some(format!(
            "With these options {} never measures, so nothing will run on {backend}. With {option} it does.",
            self.record.game
        ))
    }

    /// Its way of compiling, for no device yet.
    pub(super) fn compiler(&self) -> Compiler {
        Compiler {
            mode: self.record.mode,
            device: None,
            qubits: self.record.qubits.clone(),
            tolerance: self.record.tolerance.unwrap_or_default(),
        }
    }

    /// The terms of each independent part of the position, as anyone may know them.
    pub fn terms(&self) -> Vec<Vec<Term>> {
        self.game.superpositions()
    }

    /// The ways to make the legal moves by pointing at squares.
    pub fn gestures(&self) -> Vec<Gesture> {
        self.game.gestures()
    }

    /// Why the piece of the side to move on a square has no move.
    pub fn obstacle(&self, square: &str) -> String {
        self.game.duty().unwrap_or_else(|| self.game.obstacle(square).to_owned())
    }

    /// The legal moves in brief, in a game that has too many to list.
    pub fn guide(&self) -> Vec<Group> {
        self.game.guide()
    }

    /// Every way to type a legal move, for a side that may be limited to `classical` ones.
    pub fn spellings(&self, classical: bool) -> Vec<String> {
        self.game.spellings(classical)
    }

    /// The game after one move, as far as its first measurement, and the move's own text.
    pub(super) fn after(&self, text: &str) -> Result<(Box<dyn AnyGame>, String)> {
        let canonical = self.one_move(text)?;
        let mut game = self.game.copy();
        game.play(&canonical).map_err(refusal(text))?;
        Ok((game, canonical))
    }

    /// What a move would do to the board of a viewer from whom nothing is hidden.
    pub fn preview(&self, text: &str, viewer: Side) -> Result<Preview> {
        let (game, _) = self.after(text)?;
        let questions = game.measurements();
        if questions.is_empty() {
            Ok(Preview::Board(game.board(Some(viewer)), game.superpositions()))
        } else {
            Ok(Preview::Questions(questions))
        }
    }

    /// The measurements that a move makes here, as far as its text gives their outcomes, and then
    /// the one that waits.
    pub fn stages_of(&self, text: &str) -> Result<Vec<Stage>> {
        let mut parts = text.split('@');
        let (mut game, _) = self.after(parts.next().unwrap_or_default())?;
        let mut stages = Vec::new();
        while let Some(measurement) = game.measurements().into_iter().next() {
            let place_of = |name| measurement.outcomes.iter().position(|own| own.name == name);
            let outcome = parts.next().and_then(place_of);
            let circuits = PositionCircuits::new(game.copy(), self.compiler());
            stages.push(Stage { measurement, outcome, circuits });
            let Some(outcome) = outcome else { break };
            game.resolve(outcome);
        }
        Ok(stages)
    }

    /// Each way that a move can come out, as the move with its outcomes, and its exact chance.
    pub fn outcomes(&self, text: &str) -> Result<Vec<(String, f64)>> {
        let (game, text) = self.after(text)?;
        let mut open = vec![(game, text, 1.0)];
        let mut ways = Vec::new();
        while let Some((game, text, chance)) = open.pop() {
            let Some(measurement) = game.measurements().into_iter().next() else {
                ways.push((text, chance));
                continue;
            };
            for (place, outcome) in measurement.outcomes.iter().enumerate().rev() {
                let mut next = game.copy();
                let text = format!("{text}@{}", outcome.name);
                faults::watching(|| next.resolve(place)).map_err(refusal(&text))?;
                open.push((next, text, chance * outcome.chance));
            }
            if ways.len() + open.len() > MOST_OUTCOMES {
                return refuse(format!(
                    "the move has more than the limit of {MOST_OUTCOMES} outcomes"
                ));
            }
        }
        Ok(ways)
    }
}
