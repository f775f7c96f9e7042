//! Everything that a comparison sent and got back: the file of `compare --save`, format 1.

use std::{collections::BTreeMap, path::Path};

use ketboard_backends::{NoiseOptions, Origin, User, counts::Counts, limits};
use ketboard_circuits::{Bits, Circuit, Device, Labels, compile::Mode, qasm};
use ketboard_games::{Board, Outcome, Readout};
use ketboard_support::{files, json};
use serde::{Deserialize, Serialize};

use super::{Mitigation, mitigation::FOLDS, witness::Witness};
use crate::{
    error::{Error, Result},
    outputs::keep_aside,
};

pub const FORMAT: u64 = 1;
/// It holds every shot, so it may be far larger than other files.
const MOST_BYTES: usize = 1 << 30;

/// The shots, programs and calibration of a comparison: all that its report is worked out from.
#[derive(Serialize, Deserialize)]
#[serde(expecting = "a saved comparison")]
pub struct Study {
    pub(super) format: u64,
    /// Of the ketboard that took the shots.
    pub(super) version: String,
    pub(super) seed: u64,
    pub(super) mode: Mode,
    pub(crate) subject: Compared,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) mitigations: Vec<Mitigation>,
    pub(crate) runs: Vec<BackendRun>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) failed: Vec<FailedBackend>,
}

/// A backend that was to be compared, but gave no results.
#[derive(Serialize, Deserialize)]
pub struct FailedBackend {
    pub backend: String,
    pub error: String,
}

/// What was compared.
#[derive(Serialize, Deserialize)]
pub struct Compared {
    pub title: String,
    pub kind: Kind,
    pub board: Option<Board>,
    pub cases: Vec<Case>,
    /// The cases, grouped for plotting.
    pub points: Vec<Point>,
    /// One for each group of entangled squares, if they were tested.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub witnesses: Vec<Witness>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Position,
    Program,
    /// A point for each position and repeat.
    Set,
    /// A point for each repeat of one position or program.
    Repeats,
    /// A point for each move.
    Trace,
    /// A point for each phase.
    Fringe,
}

/// One circuit's exact odds.
#[derive(Clone, Serialize, Deserialize)]
pub struct Case {
    pub title: String,
    /// Each repeat is a job of its own.
    pub repeat: usize,
    /// Whether it is someone's own program, whose outcomes are its bitstrings.
    #[serde(default)]
    pub is_program: bool,
    pub squares: Vec<String>,
    pub outcomes: Vec<Outcome>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Point {
    pub label: String,
    /// The move's number, or the phase.
    pub x: f64,
    pub cases: Vec<usize>,
}

/// One backend's part.
#[derive(Serialize, Deserialize)]
pub struct BackendRun {
    pub backend: String,
    pub origin: Origin,
    /// Whether another compiler rewrote the circuits.
    #[serde(default)]
    pub recompiled: bool,
    /// The run that this is the noisy twin of.
    pub twin_of: Option<usize>,
    /// The calibration that the circuits were compiled with.
    pub device: Option<Device>,
    /// The noise model that simulated its shots, if ours did.
    pub noise: Option<NoiseOptions>,
    /// The one that its device is held against.
    #[serde(default = "NoiseOptions::aer")]
    pub model: NoiseOptions,
    /// What tells it from other runs on the same backend, in a joined study.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub when: Option<String>,
    /// Where the trials' `misread` figures come from.
    pub correction: Option<String>,
    pub jobs: Vec<JobNote>,
    /// One for each case.
    pub trials: Vec<Trial>,
    /// For each case in turn, its circuit with the gates folded, if that was run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub folded: Vec<Trial>,
    /// One for each setting of each witness, if those were run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub witness: Vec<Trial>,
    /// The circuits that measured readout error: all zeros, then all ones, for each job.
    pub calibration: Vec<Trial>,
}

#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "_typescript", derive(ts_rs::TS))]
pub struct JobNote {
    pub key: String,
    pub id: Option<String>,
    pub started: String,
    pub finished: String,
    /// Shots that the provider marked as spoiled, which the counts leave out.
    #[serde(default)]
    pub spoiled: usize,
}

/// One program and its shots.
#[derive(Clone, Serialize, Deserialize)]
pub struct Trial {
    pub qasm: String,
    pub labels: Labels,
    /// On a device, the qubit that each bit was read from.
    pub physical_qubits: Vec<Option<usize>>,
    /// The outcome that each valid bitstring names.
    pub valid: BTreeMap<Bits, usize>,
    pub counts: Counts,
    /// Each shot in the order taken, as its place in `counts`. Empty if that is unknown.
    pub order: Vec<usize>,
    /// For each bit, the chances of misreading a 0 and a 1.
    pub misread: Option<Vec<[f64; 2]>>,
}

impl Compared {
    pub fn witness_circuits(&self) -> usize {
        self.witnesses.iter().map(|witness| witness.settings.len()).sum()
    }

    /// In a case of a fringe, how many of a run's shots arrived, and out of how many.
    pub fn arrivals(&self, run: &BackendRun, case: usize) -> (usize, usize) {
        let trial = &run.trials[case];
        (trial.tally(&self.cases[case])[0], trial.shots())
    }
}

impl BackendRun {
    /// For people to read.
    pub fn name(&self) -> String {
        match &self.when {
            Some(when) => format!("{} ({when})", self.backend),
            None => self.backend.clone(),
        }
    }

    /// When its first shots came.
    pub fn date(&self) -> Option<&str> {
        self.jobs.first().map(|job| job.finished.as_str())
    }

    /// A case's circuit with more and more folds, if that was run.
    pub fn folds_of(&self, case: usize) -> Option<&[Trial]> {
        self.folded.chunks(FOLDS.len()).nth(case)
    }

    fn fault(&self, subject: &Compared) -> Option<&'static str> {
        let Compared { cases, witnesses, .. } = subject;
        if ![0, cases.len() * FOLDS.len()].contains(&self.folded.len())
            || ![0, subject.witness_circuits()].contains(&self.witness.len())
        {
            return Some("a backend lacks some circuits");
        }
        let widths =
            witnesses.iter().flat_map(|own| own.settings.iter().map(|_| own.squares.len()));
        if widths.zip(&self.witness).any(|(width, trial)| width != trial.labels.bits.len()) {
            return Some("a witness has the wrong width");
        }
        let folded = self.folded.iter().zip(cases.iter().flat_map(|case| [case; FOLDS.len()]));
        let mut own = self.trials.iter().zip(cases).chain(folded);
        let mut others = self.witness.iter().chain(&self.calibration);
        own.find_map(|(trial, case)| trial.fault(case))
            .or_else(|| others.find_map(Trial::fault_in_shots))
    }

    /// Where its shots come from, and anything else that bears on trusting them.
    pub fn provenance(&self) -> String {
        let mut words = self.origin.words().to_owned();
        if self.recompiled {
            words += ", recompiled by the provider";
        }
        match self.jobs.iter().map(|job| job.spoiled).fold(0, usize::saturating_add) {
            0 => words,
            spoiled => format!("{words}, {spoiled} spoiled shots left out"),
        }
    }
}

impl Case {
    pub fn of(readout: &Readout) -> Self {
        Self {
            title: readout.circuit.title.clone(),
            repeat: 0,
            is_program: readout.is_program,
            squares: readout.squares.clone(),
            outcomes: readout.outcomes.clone(),
        }
    }

    /// The exact chance of each outcome.
    pub fn odds(&self) -> Vec<f64> {
        self.outcomes.iter().map(|outcome| outcome.chance).collect()
    }

    /// The places of up to `most` outcomes, the likeliest, in their own order.
    pub fn likeliest(&self, most: usize) -> Vec<usize> {
        let mut places = Vec::from_iter(0..self.outcomes.len());
        places.sort_by(|&a, &b| self.outcomes[b].chance.total_cmp(&self.outcomes[a].chance));
        places.truncate(most);
        places.sort_unstable();
        places
    }
}

impl Trial {
    pub fn shots(&self) -> usize {
        self.counts.values().sum()
    }

    pub fn circuit(&self) -> Result<Circuit> {
        let circuit = qasm::read(&self.qasm)
            .map_err(|error| Error::Input(format!("a stored program is damaged: {error}")))?;
        Ok(self.labels.restore(circuit))
    }

    /// Where a bitstring is counted: under its outcome or, if it is invalid, after them all.
    pub fn category(&self, bits: &Bits, case: &Case) -> usize {
        self.valid.get(bits).copied().unwrap_or(case.outcomes.len())
    }

    /// The shots in each [`Trial::category`].
    pub fn tally(&self, case: &Case) -> Vec<usize> {
        let mut tally = vec![0; case.outcomes.len() + 1];
        for (bits, count) in self.counts.iter() {
            tally[self.category(bits, case)] += count;
        }
        tally
    }

    fn fault_in_shots(&self) -> Option<&'static str> {
        let width = self.labels.bits.len();
        let shots = self.counts.values().map(|&count| count as f64).sum::<f64>();
        if self.valid.keys().chain(self.counts.keys()).any(|bits| bits.width() != width)
            || self.physical_qubits.len() != width
        {
            Some("a bitstring has the wrong width")
        } else if !(1.0..=limits::COUNTED_SHOTS).contains(&shots) {
            Some("a circuit has no shots, or too many")
        } else {
            None
        }
    }

    /// What is wrong with one that was read from a file, if anything.
    pub fn fault(&self, case: &Case) -> Option<&'static str> {
        let width = self.labels.bits.len();
        let is_chance = |chance: &f64| (0.0..=1.0).contains(chance);
        let is_wrong =
            |bits: &Vec<[f64; 2]>| bits.len() != width || !bits.iter().flatten().all(is_chance);
        if self.valid.values().any(|&outcome| outcome >= case.outcomes.len()) {
            Some("a bitstring names no outcome")
        } else if self.misread.as_ref().is_some_and(is_wrong) {
            Some("the readout figures are wrong")
        } else if case.outcomes.is_empty() || !case.odds().iter().all(is_chance) {
            Some("the exact odds are wrong")
        } else {
            self.fault_in_shots()
        }
    }
}

impl Study {
    /// What went wrong on the backends that it lacks.
    pub(super) fn failure(&self) -> Option<Error> {
        let errors: Vec<&str> = self.failed.iter().map(|failed| failed.error.as_str()).collect();
        if errors.is_empty() { None } else { Some(Error::Backend(errors.join("\n"))) }
    }

    pub(super) fn has_twin(&self, run: usize) -> bool {
        self.runs.iter().any(|other| other.twin_of == Some(run))
    }

    /// Has its report mitigate in these ways, in place of those that it was run with.
    pub(super) fn mitigated(mut self, mitigations: &[Mitigation]) -> Result<Self> {
        if mitigations.contains(&Mitigation::Zne)
            && self.runs.iter().all(|run| run.folded.is_empty())
        {
            let rule = "can name `zne` only if the comparison was run with it";
            return Err(Error::of_setting("no folded circuits were saved", "mitigate", rule));
        }
        self.mitigations = mitigations.to_vec();
        Ok(self)
    }

    /// Opens a saved comparison.
    pub fn open(path: &Path) -> Result<Self> {
        let text = files::read_text_within(path, MOST_BYTES)?;
        Self::read(&text).map_err(|error| error.within(files::name(path)))
    }

    /// Saves it. A file that is already there is first copied aside.
    pub fn save(&self, path: &Path, user: &dyn User) -> Result {
        keep_aside(path, user)?;
        Ok(files::write_json(path, self)?)
    }

    fn read(text: &str) -> Result<Self> {
        let study: Self =
            json::read_format(text, "saved comparison", FORMAT).map_err(Error::Input)?;
        study.fault().map_or(Ok(study), |fault| {
            Err(Error::Input(format!("this saved comparison is damaged: {fault}")))
        })
    }

    fn fault(&self) -> Option<&'static str> {
        let Compared { board, cases, points, kind, .. } = &self.subject;
        let faults = [
            (cases.is_empty() || points.is_empty() || self.runs.is_empty(), "it holds no results"),
            (
                self.runs.iter().any(|run| run.trials.len() != cases.len()),
                "a backend lacks some circuits",
            ),
            (
                self.runs.iter().any(|run| run.twin_of >= Some(self.runs.len())),
                "a twin belongs to no backend",
            ),
            (
                points.iter().any(|point| {
                    point.cases.is_empty() || point.cases.iter().any(|&case| case >= cases.len())
                }),
                "a point lacks its circuits",
            ),
            (!self.subject.witnesses.iter().all(Witness::is_sane), "a witness is wrong"),
            (*kind == Kind::Fringe && points.len() < 3, "a fringe needs three points"),
            (
                board.as_ref().is_some_and(|board| {
                    board.size > 26 && board.layout.is_none()
                        || board.pieces.iter().any(|piece| piece.file.max(piece.rank) >= board.size)
                }),
                "the board is wrong",
            ),
        ];
        let in_trials = || self.runs.iter().find_map(|run| run.fault(&self.subject));
        faults.into_iter().find(|fault| fault.0).map(|fault| fault.1).or_else(in_trials)
    }
}

impl Study {
    /// For each circuit, what the name of each outcome means.
    #[doc(hidden)]
    pub fn meanings(&self) -> Vec<BTreeMap<&str, &str>> {
        let outcomes = self.subject.cases.iter().map(|case| case.outcomes.iter());
        outcomes
            .map(|all| all.map(|own| (own.name.as_str(), own.meaning.as_str())).collect())
            .collect()
    }
}
