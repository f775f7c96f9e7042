//! A circuit, with what its bitstrings mean.

use std::{collections::BTreeMap, sync::Arc};

use ketboard_circuits::{
    Bits, Circuit, Op,
    compile::{Mode, Savings, prepare_odds},
    draw::Drawing,
    history::Cone,
};
use ketboard_support::format::percent;

/// The most bitstrings in the key of a drawing.
const KEY_LINES: usize = 16;

/// One way that a measurement can come out.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
#[cfg_attr(feature = "_typescript", derive(ts_rs::TS))]
pub struct Outcome {
    /// As in move text, without the `@`.
    pub name: String,
    /// Its exact chance.
    pub chance: f64,
    /// What it means for the game, in plain words.
    pub meaning: String,
    /// Which of the circuit's squares it leaves occupied.
    pub occupied: Vec<String>,
    /// The name or letter of the piece on each of those, where a square may hold several.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pieces: Vec<String>,
}

impl Outcome {
    /// An outcome that names no squares. A chance that rounding took past 1 becomes 1.
    pub fn new(name: impl ToString, chance: f64, meaning: String) -> Self {
        Self {
            name: name.to_string(),
            chance: chance.min(1.0),
            meaning,
            occupied: Vec::new(),
            pieces: Vec::new(),
        }
    }

    /// Whether it leaves a piece on a square.
    pub fn has(&self, square: &str, piece: &str) -> bool {
        let place = self.occupied.iter().position(|own| own == square);
        place.is_some_and(|place| self.pieces.get(place).is_none_or(|own| own == piece))
    }
}

/// A circuit that measures part of a position, and the decoder of its bitstrings.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Readout {
    /// It starts in |0…0> and ends by measuring.
    pub circuit: Circuit,
    /// How the position became the circuit.
    pub mode: Mode,
    /// What the compiler saved, once it has run.
    pub savings: Savings,
    /// Whether it is someone's own program, and no game's.
    pub is_program: bool,
    /// The squares that it decides.
    pub squares: Vec<String>,
    /// The possible outcomes, with their exact odds.
    pub outcomes: Vec<Outcome>,
    /// The outcome that each valid bitstring names. Any other bitstring is invalid.
    pub valid: BTreeMap<Bits, usize>,
    /// For a deciding circuit on a device: how far its odds among valid shots are expected to be from
    /// the exact ones, as a total variation distance.
    pub expected_bias: Option<f64>,
    /// Those odds, unless the circuit is too large to work them out.
    pub expected_odds: Option<Vec<f64>>,
    pub(crate) deciding: Option<Deciding>,
    /// If it ends in a merge: the bits of the target, and of the source on which the rest stays.
    pub(crate) exits: Option<[usize; 2]>,
}

/// What a deciding circuit could also have been.
#[derive(Clone, Debug)]
pub(crate) struct Deciding {
    /// The number of the move that asks.
    pub number: usize,
    pub origin: Origin,
    /// What it asks about, in a game whose circuits may answer a question that is not yet put.
    pub subject: String,
}

#[derive(Clone, Debug)]
pub(crate) enum Origin {
    /// The game wrote its gates.
    Gates,
    /// It is one cut of a history.
    History(Arc<Cone>),
    /// It is one of the cuts that run a merge, to test that. It decides nothing.
    Merge(Arc<Cone>),
    /// It prepares the odds directly.
    Odds,
}

impl Readout {
    /// A circuit not yet compiled, with the place in `outcomes` that each `valid` bitstring names.
    pub fn new(
        circuit: Circuit,
        mode: Mode,
        squares: Vec<String>,
        outcomes: Vec<Outcome>,
        valid: impl IntoIterator<Item = (Bits, usize)>,
    ) -> Self {
        let savings = Savings::default();
        let valid = valid.into_iter().collect();
        Self {
            circuit,
            mode,
            savings,
            is_program: false,
            squares,
            outcomes,
            valid,
            expected_bias: None,
            expected_odds: None,
            deciding: None,
            exits: None,
        }
    }

    /// Numbers the outcomes in binary, and prepares their odds directly.
    pub fn numbered(title: &str, mode: Mode, squares: Vec<String>, outcomes: Vec<Outcome>) -> Self {
        let odds: Vec<f64> = outcomes.iter().map(|outcome| outcome.chance).collect();
        let circuit = prepare_odds(title, &odds, mode.into());
        let width = circuit.bits.len();
        let valid = (0..odds.len()).map(|number| (Bits::from_number(width, number as u64), number));
        Self::new(circuit, mode, squares, outcomes, valid)
    }

    /// The circuit.
    pub fn circuit(&self) -> &Circuit {
        &self.circuit
    }

    /// Its circuit, reading only the squares that it decides. If its bits are not squares, it reads them all.
    pub(crate) fn reading_squares(self) -> Circuit {
        let Self { mut circuit, squares, .. } = self;
        let mut read = Vec::new();
        for op in circuit.ops() {
            if let &Op::Measure { qubit, bit } = op
                && squares.contains(&circuit.bits[bit])
            {
                read.push((qubit, circuit.bits[bit].clone()));
            }
        }
        if !read.is_empty() {
            circuit.instructions.retain(|own| !matches!(own.op, Op::Measure { .. }));
            circuit.bits.clear();
            circuit.measure(read.iter().map(|(qubit, _)| *qubit));
            circuit.bits = read.into_iter().map(|(_, square)| square).collect();
        }
        circuit
    }

    /// Its circuit, with a key that says what its likeliest bitstrings mean.
    pub fn drawing(&self) -> Drawing<'_> {
        let mut rows = Vec::from_iter(self.valid.iter().map(|(bits, &place)| (place, bits)));
        let chance = |place: usize| (self.outcomes[place].chance * 1e9).round() as i64;
        rows.sort_by_key(|&(place, _)| (-chance(place), place));
        let mut key = vec![
            "Bit 0 is on the right. Any bitstring that has no meaning here is invalid.".to_owned(),
        ];
        for (row, &(place, bits)) in rows.iter().enumerate().take(KEY_LINES) {
            let Outcome { name, chance, meaning, .. } = &self.outcomes[place];
            let meaning = if meaning.is_empty() { name } else { meaning };
            key.push(match row > 0 && rows[row - 1].0 == place {
                true => format!("{bits}: the same"),
                false => format!("{bits}: {meaning} ({})", percent(*chance)),
            });
        }
        if rows.len() > KEY_LINES {
            key.push(format!("{} less likely bitstrings are valid too.", rows.len() - KEY_LINES));
        }
        let mut drawing = Drawing::from(&self.circuit);
        drawing.key = key;
        drawing
    }

    /// The possible outcomes.
    pub fn outcomes(&self) -> &[Outcome] {
        &self.outcomes
    }

    /// Each valid bitstring, with the outcome that it names.
    pub fn bitstrings(&self) -> impl Iterator<Item = (&Bits, &Outcome)> {
        self.valid.iter().map(|(bits, &index)| (bits, &self.outcomes[index]))
    }

    /// The outcome that a bitstring names, unless it is invalid.
    pub fn decode(&self, bits: &Bits) -> Option<&Outcome> {
        self.valid.get(bits).map(|&index| &self.outcomes[index])
    }
}
