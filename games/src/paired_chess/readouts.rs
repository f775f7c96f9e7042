//! The circuits of a question and of a position.

use ketboard_circuits::{
    Bits, Circuit, Step,
    compile::{Mode, prepare},
    history::Size,
};

use super::{PairedChess, worlds::World};
use crate::{
    Measurable, Readout,
    chess::{BitBoard, view},
    textbook::{Reading, Textbook},
};

/// A wire for each square soon adds up. Past this, the coins alone say more.
const LITERAL_SIZE: Size = Size { wires: 24, ..Size::LARGEST };

impl PairedChess {
    /// The position by the textbook's gates, unless they are too many or there are none.
    pub(super) fn readout_of_moves(&self) -> Option<Readout> {
        let Reading { passage, squares, outcomes, valid } =
            self.reading().filter(|_| !self.position.worlds.coins.is_empty())?;
        let values =
            |bits: &Bits| (0..bits.width()).map(|bit| u128::from(bits.get(bit)) << bit).sum();
        let places = valid.iter().map(|(bits, &place)| (values(bits), place)).collect();
        let cone = self.textbook.cone("paired-chess: the position".into(), &passage, places, false);
        let cut = cone.cuts().next_within(LITERAL_SIZE)?;
        Some(Readout::new(cut.circuit, Mode::Literal, squares, outcomes, cut.valid))
    }

    /// Prepares the coins directly, in an equal superposition of the worlds.
    pub(super) fn readout_of_coins(&self, mode: Mode) -> Readout {
        let position = &self.position;
        let worlds = &self.position.worlds;
        let asked = self.measurements().pop();
        let mut circuit = Circuit::new(format!(
            "paired-chess: {}",
            asked.as_ref().map_or("the position", |asked| &asked.question)
        ));
        let mut qubits: Vec<usize> =
            worlds.coins.iter().map(|coin| circuit.add_qubit(coin.pair.to_string())).collect();
        let number = asked.as_ref().map(|_| self.moves);
        // A deciding circuit adds a flag that makes the number of ones odd.
        let flag = if asked.is_some() { 1 << qubits.len() } else { 0 };
        if asked.is_some() {
            qubits.push(circuit.add_qubit(Step::CHECK));
        }
        let spelling = |world: &World| -> u16 {
            if world.bits.count_ones().is_multiple_of(2) { world.bits | flag } else { world.bits }
        };
        let terms = worlds.list.iter().map(|world| (spelling(world).into(), 1.0.into()));
        circuit.begin_step(self.moves, Step::CHECKPOINT);
        prepare(&mut circuit, &qubits, terms, mode.into());
        if qubits.is_empty() {
            circuit.add_qubit("idle");
        }
        circuit.measure_all();

        let (decided, outcomes, places): (_, _, Vec<usize>) = match asked {
            Some(asked) => {
                let answers = position.answers();
                let place =
                    |world| answers.partition_point(|answer| answer.0 < position.answer(world));
                (BitBoard::EMPTY, asked.outcomes, worlds.list.iter().map(place).collect())
            }
            None => {
                let (outcomes, places) = self.boards();
                (self.uncertain(), outcomes, places)
            }
        };
        let bits = |world: &World| Bits::from_number(circuit.bits.len(), spelling(world).into());
        let valid: Vec<_> = worlds.list.iter().map(bits).zip(places).collect();
        Readout::new(circuit, mode, view::names(decided), outcomes, valid).asked_by(number)
    }
}
