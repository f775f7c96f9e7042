//! The noisy simulator. `docs/noise.md` gives the physics.
//!
//! `model` puts a device's errors between a circuit's operations, with the `coherent` ones.
//! `density` then finds the exact noisy odds,
//! or, where that would be slower, `trajectories` follows the errors shot by shot.

mod coherent;
mod density;
mod model;
mod trajectories;
mod transfer;

use std::{
    cell::LazyCell,
    collections::BTreeMap,
    sync::Arc,
    time::{Duration, Instant},
};

use density::{Density, Following};
use ketboard_circuits::{Bits, Circuit, Device};
use model::Noisy;
pub use model::Source;
use rand_chacha::ChaCha8Rng;

use crate::{
    Backend, BackendKind, Error, Job, NoiseOptions, Program, Progress, Shots,
    noise_options::Method, sim::simulate_one,
};

/// Density matrices up to this much work, about ten milliseconds, are not worth weighing up.
const LITTLE_WORK: f64 = 2e7;
/// The most work to spend on exact noisy odds, which a fit asks for dozens of times.
const MUCH_WORK: f64 = 5e8;

/// About a second's work. A program that needs more has its shots taken in pieces.
const PIECE_WORK: f64 = 2e9;

/// How long it works on a job's programs before it says how far it has come.
const REPORT_INTERVAL: Duration = Duration::from_secs(1);

/// The backend `noisy:DEVICE`: a simulator with a device's errors.
#[derive(Clone, Debug)]
pub struct NoisySimulator {
    name: String,
    device: Arc<Device>,
    options: NoiseOptions,
    unfinished: Option<Unfinished>,
}

/// A long job, as far as it has been simulated.
#[derive(Clone, Debug)]
struct Unfinished {
    key: String,
    seed: u64,
    began: Instant,
    done: Vec<Shots>,
    /// The next program's shots so far, and how many to take at a time.
    partial: Option<(Shots, usize)>,
}

impl NoisySimulator {
    /// A simulator of a device, under any name.
    pub fn new(name: impl Into<String>, device: Arc<Device>, options: NoiseOptions) -> Self {
        Self { name: name.into(), device, options, unfinished: None }
    }

    /// How many of a program's shots to take at a time, so that there is progress to tell.
    fn piece(&self, circuit: &Circuit, job: &Job) -> Result<usize, Error> {
        if job.wants_one || self.options.method == Method::Density {
            return Ok(job.shots);
        }
        let noisy = Noisy::new(circuit, &self.device, &self.options, None)?;
        let following = LazyCell::new(|| trajectories::work(circuit, &noisy));
        let is_auto = self.options.method == Method::Auto;
        let work = |shots| match is_auto.then(|| cheapest_density(&noisy, shots)).flatten() {
            Some(density) if density.work < PIECE_WORK => density.work,
            density => density.map_or(f64::INFINITY, |own| own.work).min(following(shots)),
        };
        let mut shots = job.shots;
        // Shots that share most of their work stay together.
        while shots > 1 && work(shots) > PIECE_WORK.max(1.8 * work(shots / 2)) {
            shots /= 2;
        }
        Ok(shots)
    }

    /// Takes the next program's next piece of shots.
    fn go_on(&self, job: &Job, unfinished: &mut Unfinished) -> Result<(), Error> {
        let index = unfinished.done.len();
        let (earlier, piece) = match unfinished.partial.take() {
            Some(partial) => partial,
            None => (Shots::default(), self.piece(job.programs[index].circuit(), job)?),
        };
        let taken = earlier.iter().len();
        let shots = piece.min(job.shots - taken);
        let mut all = simulate_one(job, index, taken, |program, rng| {
            self.sample(program, shots, job.wants_one, rng)
        })?;
        all.append(&earlier);
        if taken + shots < job.shots {
            unfinished.partial = Some((all, piece));
        } else {
            unfinished.done.push(all);
        }
        Ok(())
    }

    fn sample(
        &self,
        program: &Program,
        shots: usize,
        wants_one: bool,
        rng: &mut ChaCha8Rng,
    ) -> Result<Shots, Error> {
        let circuit = program.circuit();
        let noisy = Noisy::new(circuit, &self.device, &self.options, None)?;
        let mut taken = Shots::default();
        // Each shot of a large circuit is work, so those for a game come in doubling batches.
        loop {
            let left = shots - taken.iter().len();
            let batch = if wants_one { left.min(taken.iter().len() + 1) } else { left };
            taken.append(&self.batch(circuit, &noisy, batch, rng)?);
            if batch == left || taken.iter().any(|bits| program.is_valid(bits)) {
                taken.source.noise = Some(self.options);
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
                Some(
                    Density::of(noisy, Following::All)
                        .ok_or_else(|| Error::Refused(refusal.into()))?,
                )
            }
            Method::Auto => cheapest_density(noisy, shots).filter(|density| {
                density.work < LITTLE_WORK
                    || density.work < trajectories::work(circuit, noisy)(shots)
            }),
        };
        let counts = match density {
            Some(density) => density.sample(shots, rng)?,
            None => trajectories::sample(noisy, shots, rng)?,
        };
        Ok(Shots::dealt(counts, rng))
    }
}

/// A circuit with many bits has more branches than shots, and most need not be followed.
fn cheapest_density(noisy: &Noisy, shots: usize) -> Option<Density<'static>> {
    match Density::of(noisy, Following::All) {
        Some(whole) if whole.work < LITTLE_WORK => Some(whole),
        whole => Density::of(noisy, Following::Shots(shots)).or(whole),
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
        let resumed = Instant::now();
        let earlier =
            self.unfinished.take().filter(|own| own.key == job.key && own.seed == job.seed);
        let mut unfinished = earlier.unwrap_or_else(|| Unfinished {
            key: job.key.clone(),
            seed: job.seed,
            began: resumed,
            done: Vec::new(),
            partial: None,
        });
        let all = job.programs.len();
        while unfinished.done.len() < all {
            if resumed.elapsed() > REPORT_INTERVAL {
                let mut status =
                    format!("{}: {} of {all} circuits simulated", self.name, unfinished.done.len());
                if let Some((shots, _)) = &unfinished.partial {
                    status += &format!(
                        ", and {} of the next one's {} shots",
                        shots.iter().len(),
                        job.shots
                    );
                }
                let elapsed = unfinished.began.elapsed();
                self.unfinished = Some(unfinished);
                return Ok(Progress::Waiting { status, elapsed, pause: Duration::ZERO });
            }
            self.go_on(job, &mut unfinished)?;
        }
        Ok(Progress::Done(unfinished.done))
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
    Density::of(&Noisy::new(circuit, device, options, only)?, Following::All)
        .filter(|density| density.work < MUCH_WORK)
        .map(|density| density.odds())
        .transpose()
}

/// The exact chances of some bitstrings of a circuit that measures only at its end, on its device.
/// There are none if they would take too long.
pub fn chances_of(
    wanted: &[Bits],
    circuit: &Circuit,
    device: &Device,
    options: &NoiseOptions,
) -> Result<Option<BTreeMap<Bits, f64>>, Error> {
    Density::of(&Noisy::new(circuit, device, options, None)?, Following::Only(wanted))
        .filter(|density| density.work < MUCH_WORK)
        .map(|density| density.odds())
        .transpose()
}
