//! The circuits that decide a measurement. On a device, the compiler chooses among them.

use std::sync::Arc;

use ketboard_circuits::{
    compile::Mode,
    history::{Cone, Cut, Encoding, Size, direct},
};

use crate::readout::{Deciding, Origin, Outcome, Readout};

/// With no device to suit, a circuit keeps all the history that is quick to compile.
const FAITHFUL_SIZE: Size = Size { wires: 32, terms: 16, cnots: 200 };

fn direct_cut(
    title: &str,
    number: usize,
    outcomes: &[Outcome],
    encoding: Encoding,
    mode: Mode,
) -> Cut {
    let odds =
        Vec::from_iter(outcomes.iter().map(|outcome| (outcome.name.as_str(), outcome.chance)));
    direct(title, number, &odds, encoding, mode.into())
}

impl Readout {
    /// Decides a measurement of the move with this number, by preparing its odds directly.
    pub fn of_odds(
        title: &str,
        number: usize,
        mode: Mode,
        squares: Vec<String>,
        outcomes: Vec<Outcome>,
    ) -> Self {
        let Cut { circuit, valid } = direct_cut(title, number, &outcomes, Encoding::Binary, mode);
        Self::new(circuit, mode, squares, outcomes, valid).marked(number, Origin::Odds)
    }

    /// Decides it by as much of a history as `mode` keeps.
    pub(crate) fn with_history(mut self, cone: Cone) -> Self {
        if let Some(cut) = self.earliest_cut(&cone) {
            self.circuit = cut.circuit;
            self.valid = cut.valid;
        }
        if let Some(deciding) = &mut self.deciding {
            deciding.origin = Origin::History(Arc::new(cone));
        }
        self
    }

    fn earliest_cut(&self, cone: &Cone) -> Option<Cut> {
        let size = if self.mode == Mode::Literal { Size::LARGEST } else { FAITHFUL_SIZE };
        cone.cuts().next_within(size)
    }

    /// Tests the merge with this number, after as much of a history as `mode` keeps.
    pub(crate) fn testing(mut self, number: usize, cone: Cone) -> Self {
        if let Some(cut) = self.earliest_cut(&cone) {
            self.circuit = cut.circuit;
        }
        self.marked(number, Origin::Merge(Arc::new(cone)))
    }

    /// The game's own gates as a mode has them. They decide a measurement of the move with this
    /// number or, without one, show the position.
    pub(crate) fn asked_by(self, number: Option<usize>) -> Self {
        match (number, self.mode) {
            (None, Mode::Compact) => {
                Self::numbered(&self.circuit.title, self.mode, self.squares, self.outcomes)
            }
            (None, _) => self,
            (Some(number), Mode::Compact) => {
                Self::of_odds(&self.circuit.title, number, self.mode, self.squares, self.outcomes)
            }
            (Some(number), _) => self.marked(number, Origin::Gates),
        }
    }

    fn marked(mut self, number: usize, origin: Origin) -> Self {
        self.deciding = Some(Deciding { number, origin, subject: String::new() });
        self
    }

    fn origin(&self) -> Option<&Origin> {
        self.deciding.as_ref().map(|deciding| &deciding.origin)
    }

    /// Whether one shot of it decides a measurement. A position's own circuits decide nothing.
    pub fn decides(&self) -> bool {
        self.deciding.is_some() && !self.tests_merge()
    }

    /// Whether it is the circuit of a [`Merge`](crate::Merge).
    #[doc(hidden)]
    pub fn tests_merge(&self) -> bool {
        matches!(self.origin(), Some(Origin::Merge(_)))
    }

    /// The same measurement with its outcomes in another `order`, by preparing their odds directly.
    #[doc(hidden)]
    pub fn direct_in_order(&self, order: &[usize]) -> Self {
        let number = self.deciding.as_ref().map_or(0, |deciding| deciding.number);
        let outcomes = order.iter().map(|&place| self.outcomes[place].clone()).collect();
        Self::of_odds(&self.circuit.title, number, Mode::Compact, self.squares.clone(), outcomes)
    }

    /// Whether it decides by gates that the game wrote itself.
    #[doc(hidden)]
    pub fn has_own_gates(&self) -> bool {
        matches!(self.origin(), Some(Origin::Gates))
    }

    /// Whether it decides by preparing the odds directly.
    #[doc(hidden)]
    pub fn is_direct(&self) -> bool {
        matches!(self.origin(), Some(Origin::Odds))
    }

    /// The history whose cuts could decide in its place.
    #[doc(hidden)]
    pub fn cone(&self) -> Option<Arc<Cone>> {
        let Deciding { number, origin, .. } = self.deciding.as_ref()?;
        match origin {
            Origin::History(cone) | Origin::Merge(cone) => Some(cone.clone()),
            Origin::Gates if !self.circuit.moves_run().is_empty() => {
                Cone::of_circuit(&self.circuit, &self.valid, *number, self.mode.into())
                    .map(Arc::new)
            }
            Origin::Gates | Origin::Odds => None,
        }
    }

    /// A circuit that prepares its odds directly.
    #[doc(hidden)]
    pub fn direct_cut(&self, encoding: Encoding) -> Cut {
        let number = self.deciding.as_ref().map_or(0, |deciding| deciding.number);
        direct_cut(&self.circuit.title, number, &self.outcomes, encoding, self.mode)
    }

    /// The same measurement by another circuit.
    #[doc(hidden)]
    pub fn with_cut(&self, Cut { circuit, valid }: Cut) -> Self {
        // All the cuts of a merge read the same bits.
        if self.tests_merge() {
            return Self { circuit, ..self.clone() };
        }
        let other =
            Self::new(circuit, self.mode, self.squares.clone(), self.outcomes.clone(), valid);
        Self { deciding: self.deciding.clone(), ..other }
    }
}
