//! The exact simulator.
//!
//! A circuit becomes a `tape` of fused gates and measurements. `walk` follows the tape down
//! every branch that a mid-circuit measurement opens, on a `state` that is sparse or dense.

mod dense;
mod fuse;
mod mixture;
mod sparse;
mod state;
pub(crate) mod tape;
pub(crate) mod walk;

use std::collections::BTreeMap;

pub(crate) use dense::subsets;
use ketboard_circuits::{Bits, Circuit};
use num_complex::Complex64;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use tape::{Step, Tape};

use crate::{Backend, BackendKind, Error, Job, Origin, Program, Progress, Shots, limits};

/// Up to this many qubits, even a dense state is cheap.
pub(crate) const NARROW: usize = 14;

/// The noiseless backend, `sim`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Simulator;

impl Backend for Simulator {
    fn name(&self) -> &str {
        "sim"
    }

    fn kind(&self) -> Option<BackendKind> {
        Some(BackendKind::Sim)
    }

    fn advance(&mut self, job: &Job) -> Result<Progress, Error> {
        let run = |program: &Program, rng: &mut ChaCha8Rng| {
            let circuit = program.circuit();
            // With no noise a game's first shot is valid, so a wide circuit need give no more.
            let is_single = job.wants_one && circuit.active_qubits().len() > NARROW;
            let shots = if is_single { job.shots.min(1) } else { job.shots };
            Ok(Shots::dealt(walk::sample(&Tape::releasing(circuit, is_single), shots, rng)?, rng))
        };
        let all = (0..job.programs.len()).map(|index| simulate_one(job, index, 0, run));
        all.collect::<Result<_, _>>().map(Progress::Done)
    }
}

/// Runs one program of a job, of which some shots may be `taken` already, with random numbers of its own.
pub(crate) fn simulate_one(
    job: &Job,
    index: usize,
    taken: usize,
    run: impl Fn(&Program, &mut ChaCha8Rng) -> Result<Shots, Error>,
) -> Result<Shots, Error> {
    if job.shots > limits::SHOTS {
        return Err(Error::Refused(format!(
            "{} shots are more than the limit of {}",
            job.shots,
            limits::SHOTS
        )));
    }
    let mut rng = ChaCha8Rng::seed_from_u64(job.seed);
    rng.set_stream(index as u64 + ((taken as u64) << 32));
    let mut shots = run(&job.programs[index], &mut rng)?;
    shots.source.origin = Origin::Simulated;
    Ok(shots)
}

/// The exact chance of each bitstring that a circuit can give.
pub fn odds(circuit: &Circuit) -> Result<BTreeMap<Bits, f64>, Error> {
    circuit.validate()?;
    walk::odds(&Tape::of(circuit), &mut |_| {})
}

/// A state's terms, over a circuit's active qubits.
pub type Amplitudes = BTreeMap<Bits, Complex64>;

/// The [`odds`], and the state just before the final measurements. There is no such state if
/// the circuit measures or resets earlier, and none is given if it has more than `most` terms.
pub fn exact(
    circuit: &Circuit,
    most: usize,
) -> Result<(BTreeMap<Bits, f64>, Option<Amplitudes>), Error> {
    circuit.validate()?;
    let tape = Tape::of(circuit);
    let mut terms = Amplitudes::new();
    let odds = walk::odds(&tape, &mut |state| {
        state.scan(|index, amplitude| {
            if amplitude.norm_sqr() > walk::NEGLIGIBLE && terms.len() <= most {
                terms.insert(state.bits(index), amplitude * Complex64::cis(circuit.phase));
            }
        });
    })?;
    let unitary = tape.steps.iter().all(|step| matches!(step, Step::Gates(_) | Step::Unfused(_)));
    Ok((odds, (unitary && terms.len() <= most).then_some(terms)))
}
