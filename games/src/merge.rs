//! A merge as an experiment: what its interference should do, and the circuit that shows it.

use ketboard_circuits::{
    compile::Mode,
    history::{Cone, Size},
};

use crate::readout::{Outcome, Readout};

/// The name of the outcome in which a piece has left a merge the wrong way.
const FAILED: &str = "failed merge";

/// A merge, and how it should come out.
///
/// Two parts go in. What comes out either arrives on the target, or stays on one of the sources.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Merge {
    /// The target, and the source on which the rest stays.
    pub exits: [String; 2],
    /// The exact chance that each of those is then occupied.
    pub exact: [f64; 2],
    /// The same if nothing interfered, as when each split is a coin flip.
    pub classical: [f64; 2],
    /// It runs the merge, and reads the target and the sources. There is none if it would be too large.
    pub readout: Option<Readout>,
}

/// What a game knows of one of its merges.
pub(crate) struct MergeFacts {
    /// That of its move.
    pub number: usize,
    pub exits: [String; 2],
    /// Each way that the target and the sources can then be occupied, with its chance.
    pub ways: Vec<(Vec<String>, f64)>,
    pub classical: [f64; 2],
    /// The history that leads to those ways.
    pub cone: Option<Cone>,
    pub mode: Mode,
}

impl Merge {
    /// The title of its circuit. No two merges of a game have the same one.
    pub(crate) fn title(game: &str, number: usize, text: impl std::fmt::Display) -> String {
        format!("{game}: the merge of move {number}, {text}")
    }

    /// Nothing interferes in `compact` mode, so a merge never runs in that.
    pub(crate) fn mode_for(mode: Mode) -> Mode {
        if mode == Mode::Compact { Mode::Faithful } else { mode }
    }

    pub(crate) fn of(
        MergeFacts { number, exits, ways, classical, cone, mode }: MergeFacts,
    ) -> Self {
        let exact = exits.each_ref().map(|exit| {
            let occupied = ways.iter().filter(|(squares, _)| squares.contains(exit));
            occupied.fold(0.0, |sum, (_, chance)| sum + chance).min(1.0)
        });
        let outcome = |(occupied, chance): (Vec<String>, f64)| {
            let name =
                if occupied.is_empty() { "elsewhere".to_owned() } else { occupied.join("+") };
            Outcome { occupied, ..Outcome::new(name, chance, String::new()) }
        };
        let readout = cone.map(Cone::testing_its_move).and_then(|cone| {
            let cut = cone.latest(Size::LARGEST)?;
            let outcomes = ways.into_iter().map(outcome).collect();
            let readout = Readout::new(cut.circuit, mode, Vec::new(), outcomes, cut.valid);
            Some(readout.with_exits(&exits).testing(number, cone).with_failed_merge())
        });
        Self { exits, exact, classical, readout }
    }
}

impl Readout {
    /// Notes that it ends in a merge with these exits, if it reads them both.
    pub(crate) fn with_exits(mut self, exits: &[String; 2]) -> Self {
        let [target, source] =
            exits.each_ref().map(|exit| self.circuit.bits.iter().position(|bit| bit == exit));
        self.exits = target.zip(source).map(Into::into);
        self
    }

    /// If it ends in a merge that should go only one way, makes the other way an outcome of chance 0.
    /// Post-selection then keeps a failed merge, and drops only the shots that lose or gain a piece.
    #[doc(hidden)]
    pub fn with_failed_merge(mut self) -> Self {
        let Some([target, source]) = self.exits else { return self };
        let mut failures =
            Vec::from_iter(self.valid.keys().map(|bits| bits.with_swapped(target, source)));
        failures.retain(|bits| !self.valid.contains_key(bits));
        if !failures.is_empty() {
            self.valid.extend(failures.into_iter().map(|bits| (bits, self.outcomes.len())));
            self.outcomes.push(Outcome::new(
                FAILED,
                0.0,
                "the piece left the merge the wrong way".into(),
            ));
        }
        self
    }
}
