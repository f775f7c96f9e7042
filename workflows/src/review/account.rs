//! The figures of a game's measurements and merges, from one source of shots.

use std::{collections::BTreeMap, sync::Arc};

use ketboard_backends::{BackendKind, Error as BackendError, Origin};
use ketboard_circuits::Bits;
use ketboard_games::Merge;
use ketboard_support::text::counted;
use serde::Serialize;

use super::{
    changed::{self, ByCounts},
    merge_test::{MergeTest, Scores},
    sample::{Sample, is_exact},
};
use crate::{
    compare::study::{BackendRun, Compared},
    error::{Error, Result},
    record::{Measured, Record},
    report::statistics::share_interval,
    session::{Asked, PlayedMove},
};

/// One measurement. Its figures are null if its shots were not kept.
#[derive(Serialize)]
pub struct MeasurementReport {
    #[serde(rename = "move")]
    pub number: usize,
    pub text: String,
    pub question: String,
    /// The one that the game had.
    pub outcome: String,
    pub odds: BTreeMap<String, f64>,
    pub shots: Option<usize>,
    /// The shots of each outcome.
    pub outcomes: Option<BTreeMap<String, usize>>,
    /// For each outcome, its share of the valid shots.
    pub measured: BTreeMap<String, f64>,
    pub measured_interval: BTreeMap<String, [f64; 2]>,
    /// A share of all the shots.
    pub invalid: Option<f64>,
    pub invalid_interval: Option<[f64; 2]>,
    pub moves_run: Option<Vec<usize>>,
    pub expected_bias: Option<f64>,
    pub physical_qubits: Option<Vec<usize>>,
    /// There is none if the outcome came with the move's text.
    pub backend: Option<String>,
    pub origin: Option<Origin>,
    pub job: Option<String>,
    /// The shot that decided, and the invalid ones before it.
    pub bitstring: Option<Bits>,
    pub rejected: Option<usize>,
    #[serde(skip)]
    pub sample: Option<Sample>,
}

/// One merge. Each figure is the chance that the target is then occupied.
#[derive(Serialize)]
pub struct MergeReport {
    #[serde(rename = "move")]
    pub number: usize,
    pub text: String,
    pub target: String,
    pub exact: f64,
    pub classical: f64,
    /// A share of all the shots, if the merge was run.
    pub measured: Option<f64>,
    pub measured_interval: Option<[f64; 2]>,
    pub shots: Option<usize>,
    pub moves_run: Option<Vec<usize>>,
    pub backend: Option<String>,
    pub origin: Option<Origin>,
    #[serde(skip)]
    pub sample: Option<Sample>,
    #[serde(skip)]
    scores: Option<Scores>,
}

/// What one source of shots says of a game.
#[derive(Serialize)]
pub struct Account {
    /// If there were several, all of them.
    pub backend: String,
    pub origins: Vec<Origin>,
    pub measurements: Vec<MeasurementReport>,
    pub merges: Vec<MergeReport>,
    /// By the noise model.
    pub changed: Option<f64>,
    pub changed_by_counts: Option<ByCounts>,
    pub merge_test: Option<MergeTest>,
}

impl MeasurementReport {
    fn new(played: &PlayedMove, asked: &Asked) -> Self {
        let outcomes = &asked.readout.outcomes;
        Self {
            number: played.number,
            text: played.text.clone(),
            question: asked.question.clone(),
            outcome: outcomes[asked.outcome].name.clone(),
            odds: outcomes.iter().map(|own| (own.name.clone(), own.chance)).collect(),
            shots: None,
            outcomes: None,
            measured: BTreeMap::new(),
            measured_interval: BTreeMap::new(),
            invalid: None,
            invalid_interval: None,
            moves_run: None,
            expected_bias: None,
            physical_qubits: None,
            backend: None,
            origin: None,
            job: None,
            bitstring: None,
            rejected: None,
            sample: None,
        }
    }

    /// With what any record says of how it was decided. An outcome that was typed met no noise.
    fn decided(self, measured: &Measured) -> Self {
        let is_exact = measured.backend.as_deref().is_none_or(is_exact);
        let kind = measured.backend.as_deref().and_then(BackendKind::named_by);
        let is_simulated = matches!(kind, Some(BackendKind::Sim | BackendKind::Noisy));
        Self {
            moves_run: measured.moves_run.clone(),
            expected_bias: if is_exact {
                Some(0.0)
            } else {
                measured.expected_bias.map(|bias| bias.clamp(0.0, 1.0))
            },
            backend: measured.backend.clone(),
            origin: measured.origin.or(is_simulated.then_some(Origin::Simulated)),
            job: measured.job.clone(),
            bitstring: measured.bitstring.clone(),
            rejected: Some(measured.rejected),
            ..self
        }
    }

    fn with_sample(mut self, sample: Sample) -> Result<Self> {
        BackendError::if_interrupted()?;
        let Sample { case, trial, circuit, .. } = &sample;
        let shots = trial.shots();
        let tally = trial.tally(case);
        let invalid = tally[case.outcomes.len()];
        let valid = shots - invalid;
        let outcomes = case.outcomes.iter().map(|own| own.name.clone()).zip(tally);
        for (name, count) in outcomes.clone().filter(|_| valid > 0) {
            self.measured.insert(name.clone(), count as f64 / valid as f64);
            self.measured_interval.insert(name, share_interval(count, valid));
        }
        Ok(Self {
            shots: Some(shots),
            outcomes: Some(outcomes.collect()),
            invalid: Some(invalid as f64 / shots as f64),
            invalid_interval: Some(share_interval(invalid, shots)),
            moves_run: Some(circuit.moves_run()),
            expected_bias: sample.expected_bias()?,
            physical_qubits: sample.device.as_ref().map(|_| circuit.active_qubits()),
            backend: Some(sample.backend.clone()),
            origin: Some(sample.origin),
            job: sample.job.clone(),
            sample: Some(sample),
            ..self
        })
    }
}

impl MergeReport {
    fn new(played: &PlayedMove, merge: &Merge, sample: Option<Sample>) -> Self {
        let by_exits = sample.as_ref().and_then(|sample| sample.shots_by_exits(&merge.exits));
        let arrivals = by_exits.map(|[away, there]| {
            let arrived = there[0] + there[1];
            (arrived, arrived + away[0] + away[1])
        });
        Self {
            number: played.number,
            text: played.text.clone(),
            target: merge.exits[0].clone(),
            exact: merge.exact[0],
            classical: merge.classical[0],
            measured: arrivals.map(|(arrived, shots)| arrived as f64 / shots as f64),
            measured_interval: arrivals.map(|(arrived, shots)| share_interval(arrived, shots)),
            shots: arrivals.map(|(_, shots)| shots),
            moves_run: sample.as_ref().map(|sample| sample.circuit.moves_run()),
            backend: sample.as_ref().map(|sample| sample.backend.clone()),
            origin: sample.as_ref().map(|sample| sample.origin),
            scores: by_exits.and_then(|shots| Scores::of(merge, shots)),
            sample,
        }
    }
}

/// Each of some things once, in the order of their first coming.
fn distinct<T: PartialEq>(all: impl Iterator<Item = T>) -> Vec<T> {
    let mut distinct = Vec::new();
    for each in all {
        if !distinct.contains(&each) {
            distinct.push(each);
        }
    }
    distinct
}

impl Account {
    /// It is credited to the `idle` backend only if nothing ran at all.
    fn new(idle: &str, measurements: Vec<MeasurementReport>, mut merges: Vec<MergeReport>) -> Self {
        let sources = || {
            let of_merges = merges.iter().map(|own| (&own.backend, own.origin));
            measurements.iter().map(|own| (&own.backend, own.origin)).chain(of_merges)
        };
        let backends = distinct(sources().filter_map(|(backend, _)| backend.as_deref()));
        let backend = if backends.is_empty() { idle.to_owned() } else { backends.join(" and ") };
        let origins =
            distinct(sources().filter(|own| own.0.is_some()).map(|own| own.1.unwrap_or_default()));
        let decided = measurements.iter().filter(|own| own.backend.is_some());
        let samples: Option<Vec<&Sample>> = decided.map(|own| own.sample.as_ref()).collect();
        let scores = Vec::from_iter(merges.iter_mut().filter_map(|own| own.scores.take()));
        Self {
            backend,
            origins,
            changed: changed::by_model(measurements.iter().map(|own| own.expected_bias)),
            changed_by_counts: samples.and_then(|samples| changed::by_counts(&samples)),
            merge_test: MergeTest::of(&scores),
            measurements,
            merges,
        }
    }

    pub fn of_record(record: &Record, timeline: &[PlayedMove]) -> Result<Self> {
        let evidence = &record.evidence;
        let mut measurements = Vec::new();
        let mut merges = Vec::new();
        for played in timeline {
            let within = |error: Error| error.within(format!("move {}", played.number));
            if let Some(merge) = &played.merge {
                let verified = evidence.merges.iter().find(|own| own.number == played.number);
                let sample =
                    match verified.and_then(|own| own.circuit.as_ref()).zip(merge.readout.as_ref())
                    {
                        Some((kept, source)) => {
                            Sample::of_kept(kept, source, evidence).map_err(within)?
                        }
                        None => None,
                    };
                merges.push(MergeReport::new(played, merge, sample));
            }
            let mut results = record.measurements.iter().filter(|own| own.number == played.number);
            for asked in &played.questions {
                let typed = Measured::default();
                let measured = results.next().unwrap_or(&typed);
                let mut report = MeasurementReport::new(played, asked).decided(measured);
                if let Some(kept) = &measured.circuit
                    && let Some(sample) =
                        Sample::of_kept(kept, &asked.readout, evidence).map_err(within)?
                {
                    report = report.with_sample(sample).map_err(within)?;
                }
                measurements.push(report);
            }
        }
        Ok(Self::new(record.backend.as_deref().unwrap_or("sim"), measurements, merges))
    }

    /// The `subject` has a point for each of the timeline's circuits.
    pub fn of_rerun(subject: &Compared, run: &BackendRun, timeline: &[PlayedMove]) -> Result<Self> {
        let device = run.device.clone().map(Arc::new);
        let mut cases = subject.points.iter().flat_map(|point| &point.cases);
        let mut next = || {
            let sample = |&case: &usize| {
                Sample::of_rerun(&subject.cases[case], &run.trials[case], run, device.clone())
            };
            cases.next().map(sample).transpose()
        };
        let mut measurements = Vec::new();
        let mut merges = Vec::new();
        for played in timeline {
            if let Some(merge) = &played.merge {
                let sample = if merge.readout.is_some() { next()? } else { None };
                merges.push(MergeReport::new(played, merge, sample));
            }
            for asked in &played.questions {
                if let Some(sample) = next()? {
                    measurements.push(MeasurementReport::new(played, asked).with_sample(sample)?);
                }
            }
        }
        Ok(Self::new(&run.backend, measurements, merges))
    }

    /// What a record does not hold, and how a game can come to hold it.
    pub fn lacks(&self) -> Vec<String> {
        let count = |lacks: fn(&MeasurementReport) -> bool| {
            self.measurements.iter().filter(|own| lacks(own)).count()
        };
        let typed = count(|own| own.backend.is_none());
        let unkept = count(|own| own.backend.is_some() && own.sample.is_none());
        let unmodelled = count(|own| own.expected_bias.is_none());
        let unrun = self.merges.iter().filter(|own| own.measured.is_none()).count();
        let mut lacks = Vec::new();
        if typed > 0 {
            lacks.push(format!(
                "The record has no shots for {} that came with the moves.",
                counted(typed, "outcome")
            ));
        }
        if unkept > 0 {
            lacks.push(format!(
                "The record lacks the program and the counts of {}. The first release kept only the deciding shot, and so does `sim` unless a game is played with a number of shots.",
                counted(unkept, "measurement")
            ));
        }
        if unmodelled > 0 {
            let measurements = counted(unmodelled, "measurement");
            lacks.push(format!("The record has no calibration for {measurements}, so the model cannot say what noise did."));
        }
        if self.changed_by_counts.is_none() && unkept == 0 && typed < self.measurements.len() {
            lacks.push(format!(
                "The shots are too few to measure the bias. That takes {} valid shots of each measurement.",
                changed::LEAST_SHOTS
            ));
        }
        if unrun > 0 {
            lacks.push(format!(
                "The record has no shots of {}. Merges run only if a game verifies them, or if a review is given a backend.",
                counted(unrun, "merge")
            ));
        }
        lacks
    }
}
