//! The noisy simulator. `docs/noise.md` gives the physics.
//!
//! `model` puts a device's errors between a circuit's operations. `density` then finds the exact
//! noisy odds, or, where that would be slower, `trajectories` follows the errors shot by shot.

mod density;
mod model;
mod trajectories;
mod transfer;

use std::{collections::BTreeMap, sync::Arc};

use density::Density;
use ketboard_circuits::{Bits, Circuit, Device};
use model::Noisy;
pub use model::Source;
use rand_chacha::ChaCha8Rng;

use crate::{
    Backend, BackendKind, Error, Job, NoiseOptions, Program, Progress, Shots, draws,
    noise_options::Method, sim::simulate,
};

/// Density matrices up to this much work, about ten milliseconds, are not worth weighing up.
const LITTLE_WORK: f64 = 2e7;
/// The most work to spend on exact noisy odds, which a fit asks for dozens of times.
const MUCH_WORK: f64 = 5e8;

/// The backend `noisy:DEVICE`: a simulator with a device's errors.
#[derive(Clone, Debug)]
pub struct NoisySimulator {
    name: String,
    device: Arc<Device>,
    options: NoiseOptions,
}

impl NoisySimulator {
    /// A simulator of a device, under any name.
    pub fn new(name: impl Into<String>, device: Arc<Device>, options: NoiseOptions) -> Self {
        Self { name: name.into(), device, options }
    }

    fn sample(&self, program: &Program, job: &Job, rng: &mut ChaCha8Rng) -> Result<Shots, Error> {
        let circuit = program.circuit();
        let noisy = Noisy::new(circuit, &self.device, &self.options, None)?;
        let mut taken = Shots::default();
        // Each shot of a large circuit is work, so those for a game come in doubling batches.
        loop {
            let left = job.shots - taken.iter().len();
            let batch = if job.wants_one { left.min(taken.iter().len() + 1) } else { left };
            taken.append(&self.batch(circuit, &noisy, batch, rng)?);
            if batch == left || taken.iter().any(|bits| program.is_valid(bits)) {
                return Ok(taken);
            }
        }
    }

    fn batch(
        &self,
        circuit: &Circuit,
        noisy: &Noisy,
        shots: usize,
        rng: &mut ChaCha8Rng,
    ) -> Result<Shots, Error> {
        let density = match self.options.method {
            Method::Trajectories => None,
            Method::Density => {
                let refusal = "this circuit's density matrix is too large; use method=trajectories";
                Some(Density::of(noisy).ok_or_else(|| Error::Refused(refusal.into()))?)
            }
            Method::Auto => Density::of(noisy).filter(|density| {
                density.work < LITTLE_WORK
                    || density.work < trajectories::work(circuit, noisy, shots)
            }),
        };
        let counts = match density {
            Some(density) => {
                let (bitstrings, chances): (Vec<Bits>, Vec<f64>) =
                    density.odds()?.into_iter().unzip();
                bitstrings
                    .into_iter()
                    .zip(draws::multinomial(shots, &chances, rng))
                    .filter(|(_, count)| *count > 0)
                    .collect()
            }
            None => trajectories::sample(noisy, shots, rng)?,
        };
        Ok(Shots::dealt(counts, rng))
    }
}

impl Backend for NoisySimulator {
    fn name(&self) -> &str {
        &self.name
    }

    fn kind(&self) -> Option<BackendKind> {
        Some(BackendKind::Noisy)
    }

    fn device(&mut self) -> Result<Option<Arc<Device>>, Error> {
        Ok(Some(self.device.clone()))
    }

    fn noise(&self) -> Option<NoiseOptions> {
        Some(self.options)
    }

    fn advance(&mut self, job: &Job) -> Result<Progress, Error> {
        simulate(job, |program, rng| self.sample(program, job, rng))
    }
}

/// The exact noisy odds of a circuit that fits a device, with every source of error or `only`
/// one. There are none if they would take too long.
pub fn odds(
    circuit: &Circuit,
    device: &Device,
    options: &NoiseOptions,
    only: Option<Source>,
) -> Result<Option<BTreeMap<Bits, f64>>, Error> {
    Density::of(&Noisy::new(circuit, device, options, only)?)
        .filter(|density| density.work < MUCH_WORK)
        .map(|density| density.odds())
        .transpose()
}
