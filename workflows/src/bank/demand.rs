//! The circuits that a bank is to hold, and how many shots of each.

use std::collections::BTreeMap;

use ketboard_backends::Program;
use ketboard_cloud::bank::{Holding, Pattern};
use ketboard_games::Readout;

use crate::{
    circuits::{Compiler, decoding::program_of},
    error::Result,
};

/// What a bank holds, by fingerprint.
pub type Holdings = BTreeMap<String, Holding>;

/// A compiled circuit, as a bank knows it.
#[derive(Clone)]
pub struct Banked {
    pub fingerprint: String,
    program: Program,
    /// The estimated share of its shots that are valid.
    clean: f64,
}

impl Banked {
    pub fn of(program: Program, compiler: &Compiler) -> Self {
        let clean =
            compiler.device.as_ref().map(|device| device.error_free_chance(program.circuit()));
        Self {
            fingerprint: Pattern::of(&program).fingerprint,
            program,
            clean: clean.unwrap_or(1.0),
        }
    }

    pub fn of_readout(compiled: &Readout, compiler: &Compiler) -> Result<Self> {
        Ok(Self::of(program_of(compiled)?, compiler))
    }

    pub fn left_in(&self, holdings: &Holdings) -> usize {
        holdings.get(&self.fingerprint).map_or(0, |holding| holding.left)
    }
}

#[derive(Default)]
pub struct Demand {
    /// Each circuit once, with its shots.
    wanted: Vec<(Banked, usize)>,
    /// The most shots that one use of a circuit takes.
    pub largest_use: usize,
}

impl Demand {
    pub fn circuits(&self) -> usize {
        self.wanted.len()
    }

    /// A circuit that is wanted for several reasons gets the most that any of them needs.
    fn add(&mut self, circuit: &Banked, shots: usize) {
        match self.wanted.iter_mut().find(|(known, _)| known.fingerprint == circuit.fingerprint) {
            Some((_, earlier)) => *earlier = shots.max(*earlier),
            None => self.wanted.push((circuit.clone(), shots)),
        }
    }

    /// Enough to decide three standard deviations more than the `expected` number of measurements.
    pub fn add_decisions(&mut self, circuit: &Banked, expected: f64) {
        self.add(
            circuit,
            ((expected + 3.0 * expected.sqrt() + 3.0) / circuit.clean.max(0.1)) as usize,
        );
    }

    /// Enough for so many runs, of so many shots each.
    pub fn add_runs(&mut self, circuit: &Banked, runs: usize, shots: usize) {
        self.largest_use = self.largest_use.max(shots);
        self.add(circuit, runs.saturating_mul(shots));
    }

    /// The programs that top a bank up, at so many shots each. A circuit may be sent several times.
    pub fn programs(&self, shots: usize, holdings: &Holdings) -> Vec<Program> {
        let copies = |(circuit, wanted): &(Banked, usize)| {
            let lacking = wanted.saturating_sub(circuit.left_in(holdings));
            std::iter::repeat_n(circuit.program.clone(), lacking.div_ceil(shots))
        };
        self.wanted.iter().flat_map(copies).collect()
    }
}
