//! Makes a game's jobs: the circuits of its waiting measurements, and then those of its merges.

use ketboard_backends::{Backend, Job};
use ketboard_circuits::{Device, compile::Mode};
use ketboard_games::{Measurable, Readout};

use crate::{
    backends::{has_queue, recall_or_compile},
    circuits::{Compiler, Substitute, bias, decoding, sources_of},
    error::{Result, refuse},
};

/// With fewer shots than this, a merge could not be told from a coin flip.
const MERGE_SHOTS: usize = 100;

/// A merge that has yet to run.
pub struct DueMerge {
    /// That of its move.
    pub number: usize,
    pub readout: Option<Readout>,
}

/// What a job is to hold.
#[derive(Clone, Copy)]
pub struct Order<'a> {
    /// The job, with no programs yet.
    pub blank: &'a Job,
    /// The game in the middle of a move, unless the job has only merges.
    pub asked: Option<&'a dyn Measurable>,
    pub merges: &'a [DueMerge],
    pub compiler: &'a Compiler,
    /// If a number was chosen.
    pub shots: Option<usize>,
    /// What to take in place of each circuit, because a bank lacks that.
    pub substitute: Option<Substitute>,
}

/// A job, and what its programs are.
pub struct GameJob {
    pub job: Job,
    /// Those of its first programs.
    pub readouts: Vec<Readout>,
    /// Each merge's move, and the place of its program unless it is too large to run.
    pub merges: Vec<(usize, Option<usize>)>,
    /// Whether it has just been compiled, and not taken up again.
    pub is_new: bool,
}

/// Just enough shots that all of them are invalid less than once in a million times.
///
/// A calibration flatters its device, so every error is taken to spoil its shot and to be twice as
/// likely as stated, and a quarter of the shots to be lost at best. Free shots need no such thrift.
pub fn shots_for(readouts: &[Readout], device: Option<&Device>, is_paid: bool) -> usize {
    let clean =
        |readout: &Readout| device.map_or(1.0, |device| device.error_free_chance(&readout.circuit));
    // A spoiled shot may still name an outcome, as it must if every bitstring does.
    let lucky = |readout: &Readout| {
        readout.valid.len() as f64 / 2_f64.powi(readout.circuit.bits.len() as i32)
    };
    let worst = readouts
        .iter()
        .map(|readout| clean(readout).powi(2).max(lucky(readout).powi(2)))
        .fold(0.75, f64::min);
    let enough = (1e-6_f64.ln() / (-worst.max(1e-9)).ln_1p()).ceil() as usize;
    // Past some hundreds, a valid shot is more likely luck than physics, and not worth paying for.
    if is_paid { enough.min(500) } else { enough.clamp(32, 4096) }
}

/// The shots of a job: the `chosen` number, or else what its measurements and merges need.
pub fn job_shots(chosen: Option<usize>, for_measurements: usize, has_merges: bool) -> usize {
    chosen.unwrap_or(if has_merges { for_measurements.max(MERGE_SHOTS) } else { for_measurements })
}

/// What a user should know of some circuits' bias, before paying for a game of them.
fn warnings(readouts: &[Readout], Compiler { mode, tolerance, .. }: &Compiler) -> Vec<String> {
    let biases = readouts.iter().filter_map(|readout| readout.expected_bias);
    let Some(worst) = biases.reduce(f64::max) else { return Vec::new() };
    let mut warnings = Vec::new();
    if worst > tolerance.get() {
        warnings.push(format!(
            "in {mode} mode this job's expected bias is {worst:.4}, over the tolerance of {tolerance}"
        ));
    }
    if *mode == Mode::Literal {
        warnings.push(
            "literal circuits are not cut to the tolerance, so noise may decide later moves"
                .to_owned(),
        );
    }
    warnings
}

impl Order<'_> {
    fn sources(&self, looks_ahead: bool) -> Vec<Readout> {
        self.asked.map(|game| sources_of(game, self.compiler.mode, looks_ahead)).unwrap_or_default()
    }

    fn compile(&self, compiler: &Compiler, looks_ahead: bool, is_paid: bool) -> Result<GameJob> {
        let compile = |source: Readout| match self.substitute {
            Some(substitute) => substitute.compile(&source, compiler),
            None => compiler.readout(source),
        };
        let readouts =
            self.sources(looks_ahead).into_iter().map(compile).collect::<Result<Vec<_>>>()?;
        let mut job = self.blank.clone();
        job.programs = readouts.iter().map(decoding::program_of).collect::<Result<_>>()?;
        let mut merges = Vec::new();
        for DueMerge { number, readout } in self.merges {
            // A merge decides nothing, so one that does not fit must not stop the game.
            let compiled = readout.clone().and_then(|source| compiler.readout(source).ok());
            merges.push((*number, compiled.is_some().then_some(job.programs.len())));
            job.programs.extend(compiled.as_ref().map(decoding::program_of).transpose()?);
        }
        let has_merges = job.programs.len() > readouts.len();
        let enough = shots_for(&readouts, compiler.device.as_deref(), is_paid);
        job.shots = job_shots(self.shots, enough, has_merges);
        job.wants_one = self.shots.is_none() && !has_merges;
        job.warnings = warnings(&readouts, compiler);
        Ok(GameJob { job, readouts, merges, is_new: true })
    }

    fn recognise(&self, job: Job) -> Result<GameJob> {
        let mut merges = Vec::new();
        for DueMerge { number, readout } in self.merges {
            let title = readout.as_ref().map(|readout| &readout.circuit.title);
            let place = job.programs.iter().position(|own| Some(&own.circuit().title) == title);
            if place.is_some() {
                merges.push((*number, place));
            }
        }
        let own = &job.programs[..job.programs.len().saturating_sub(merges.len())];
        let sources = self.sources(true);
        let expected = self.asked.map_or(0, |game| game.measurements().len())..=sources.len();
        if job.subject != self.blank.subject || !expected.contains(&own.len()) {
            return refuse(
                "the pending move's `key` belongs to another measurement; remove it from the saved game",
            );
        }
        let mut readouts = Vec::new();
        for (source, program) in sources.iter().zip(own) {
            let mut sent = decoding::as_sent(source, program)?;
            if let Some(device) = &job.device {
                bias::forecast(&mut sent, device)?;
            }
            readouts.push(sent);
        }
        Ok(GameJob { job, readouts, merges, is_new: false })
    }

    /// The job that the backend already has, or else a new one for its device as it is now.
    pub fn job_on(&self, backend: &mut dyn Backend) -> Result<GameJob> {
        let is_paid = backend.is_paid();
        let looks_ahead = has_queue(backend);
        let mut compiled = None;
        let job = recall_or_compile(backend, &self.blank.key, |device| {
            let compiler = self.compiler.for_device(device.as_ref());
            Ok(compiled.insert(self.compile(&compiler, looks_ahead, is_paid)?).job.clone())
        })?;
        match compiled {
            Some(compiled) => Ok(GameJob { job, ..compiled }),
            None => self.recognise(job),
        }
    }
}
