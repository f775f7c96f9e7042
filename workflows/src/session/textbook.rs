//! One move, or a whole game, in the textbook's gates.

use ketboard_circuits::{Circuit, Step, compile::Mode};
use ketboard_games::{
    AnyGame, Readout,
    textbook::{MOST_BOARDS, Script},
};
use ketboard_support::text::counted;

use super::{Session, Stage, moves::refusal};
use crate::error::{Error, Result, refuse};

/// Plays a move with its outcomes, and adds all that it does to a script.
fn follow(script: &mut Script, game: &mut dyn AnyGame, text: &str) -> Result {
    let add_gates = |script: &mut Script, game: &dyn AnyGame| {
        if let Some(gates) = game.textbook().and_then(|book| book.last_gates()) {
            script.add(&gates);
        }
    };
    if let Some(book) = game.textbook() {
        script.begin_move(book);
    }
    let mut parts = text.split('@');
    game.play(parts.next().unwrap_or_default()).map_err(refusal(text))?;
    add_gates(script, game);
    for name in parts {
        let waiting = game.measurements().into_iter().next();
        let outcome = waiting.and_then(|own| own.outcomes.iter().position(|own| own.name == name));
        let outcome = outcome.ok_or_else(|| refusal(text)("an outcome is impossible".into()))?;
        if let Some((question, bits)) = game.textbook().and_then(|book| book.question(outcome)) {
            script.ask(&question, &bits);
        }
        game.resolve(outcome);
        add_gates(script, game);
    }
    Ok(())
}

impl Session {
    /// The whole game as one program, with its measurements in mid-circuit. A bitstring is valid if
    /// those agree with the game's. Among the valid shots, the outcomes have the board's odds.
    pub fn whole_game(&self) -> Result<Readout> {
        let name = &self.record.game;
        let mut game = self.game_type.start(&self.record.options).map_err(Error::Input)?;
        if game.textbook().is_none() {
            return refuse(format!(
                "{name} has no program for a whole game; checkers, split-chess and paired-chess do"
            ));
        }
        let mut script = Script::default();
        for text in self.moves() {
            follow(&mut script, &mut *game, text)?;
        }
        let Some(reading) = game.textbook().and_then(|book| book.reading()) else {
            return refuse(format!("the position has more than the limit of {MOST_BOARDS} boards"));
        };
        Ok(script.finish(format!("{name}: the whole game"), reading))
    }

    fn move_numbered(&self, number: usize) -> Result<&String> {
        number.checked_sub(1).and_then(|index| self.moves().get(index)).ok_or_else(|| {
            let length = counted(self.moves().len(), "move");
            Error::Input(format!("there is no move {number}: the game has {length}"))
        })
    }

    /// The textbook's gates for the move with this number, from 1, on the qubits that they touch. If
    /// a measurement stopped the move, they are the gates that worked out its answer.
    pub fn gates_of_move(&self, number: usize) -> Result<Circuit> {
        let played = self.move_numbered(number)?;
        let caption = Step::of_move(number, played.split('@').next().unwrap_or_default());
        let mut circuit = if self.game.textbook().is_some() {
            let mut script = Script::default();
            follow(&mut script, &mut *self.trace(number - 1, |_| Ok(()))?.game, played)?;
            let own = script.gates_of(&caption);
            if own.qubits.is_empty() {
                script.gates_of(&Step::new(number, Step::QUESTION))
            } else {
                own
            }
        } else {
            let readouts = self.trace(number, |_| Ok(()))?.game.readouts(Mode::Literal);
            let mut gates = readouts.iter().map(|readout| readout.circuit.gates_under(&caption));
            gates.find(|own| !own.qubits.is_empty()).unwrap_or_default()
        };
        circuit.title = format!("{}: move {number}, {played}", self.record.game);
        Ok(circuit)
    }

    /// The measurements that the move with this number made.
    pub fn stages_of_move(&self, number: usize) -> Result<Vec<Stage>> {
        let played = self.move_numbered(number)?;
        let before = self.trace(number - 1, |_| Ok(()))?;
        before.with_mode(self.record.mode).stages_of(played)
    }
}
