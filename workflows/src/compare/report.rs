//! All the figures of a study. The same study always gives the same report.

use std::collections::BTreeMap;

use ketboard_backends::{Error as BackendError, Origin, counts::Counts};
use ketboard_circuits::{Circuit, compile::Mode};
use serde::Serialize;

use super::{
    figures::Figures,
    fits::{self, Expected, Fit, Fringe},
    mitigation::{Method, Mitigated, MitigatedJson, mitigate},
    pairs::Pair,
    study::{BackendRun, Case, FailedBackend, JobNote, Kind, Study, Trial},
    witness::WitnessReport,
};
use crate::{
    error::{Error, Result},
    seed::{Purpose, Seed},
};

/// How far each backend is from the exact odds, and from the others.
#[derive(Serialize)]
#[cfg_attr(feature = "_typescript", derive(ts_rs::TS))]
pub struct ComparisonReport<'a> {
    #[serde(skip)]
    pub(super) study: &'a Study,
    title: &'a str,
    mode: Mode,
    seed: u64,
    version: &'a str,
    pub(super) backends: Vec<BackendReport<'a>>,
    pub(super) pairs: Vec<Pair>,
    // The page is never given a partial report.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[cfg_attr(feature = "_typescript", ts(skip))]
    pub(super) partial: bool,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    #[cfg_attr(feature = "_typescript", ts(skip))]
    pub(super) failed: &'a [FailedBackend],
}

#[derive(Serialize)]
#[cfg_attr(feature = "_typescript", derive(ts_rs::TS))]
pub struct BackendReport<'a> {
    #[serde(skip)]
    pub run: &'a BackendRun,
    backend: &'a str,
    /// When its shots came.
    date: Option<&'a str>,
    origin: Origin,
    recompiled: bool,
    device: Option<&'a str>,
    #[serde(flatten)]
    pub figures: Figures,
    correction: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "_typescript", ts(optional))]
    twin_of: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "_typescript", ts(optional))]
    pub noise_scale: Option<Fit>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "_typescript", ts(optional))]
    pub fringe: Option<Fringe>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "_typescript", ts(skip))]
    pub witness: Option<WitnessReport>,
    jobs: &'a [JobNote],
    pub circuits: Vec<CircuitReport<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "_typescript", ts(as = "Option<_>", optional))]
    pub points: Vec<PointReport<'a>>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "_typescript", derive(ts_rs::TS))]
pub struct CircuitReport<'a> {
    #[serde(skip)]
    pub circuit: Circuit,
    pub title: &'a str,
    #[serde(flatten)]
    pub figures: Figures,
    pub qubits: usize,
    pub two_qubit_gates: usize,
    physical_qubits: Option<Vec<usize>>,
    counts: &'a Counts,
    outcomes: BTreeMap<String, &'a str>,
    odds: BTreeMap<&'a str, f64>,
    pub budget: Vec<Expected>,
    #[serde(skip)]
    pub mitigated: Vec<Mitigated>,
    #[serde(flatten)]
    #[cfg_attr(feature = "_typescript", ts(skip))]
    mitigated_json: Option<MitigatedJson<'a>>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "_typescript", derive(ts_rs::TS))]
pub struct PointReport<'a> {
    pub label: &'a str,
    pub x: f64,
    /// The mean over its circuits, as its figures are.
    pub two_qubit_gates: f64,
    #[serde(flatten)]
    pub figures: Figures,
}

impl Kind {
    /// Whether a report shows each circuit, rather than a plot over them all.
    pub fn is_single(self) -> bool {
        matches!(self, Self::Position | Self::Program)
    }
}

fn mean<'a>(parts: impl Iterator<Item = &'a CircuitReport<'a>>) -> Result<Figures> {
    Figures::mean(&parts.map(|part| &part.figures).collect::<Vec<_>>())
        .ok_or_else(|| Error::Input("there are no circuits to report on".into()))
}

impl<'a> ComparisonReport<'a> {
    /// Works out a study's figures.
    pub fn of(study: &'a Study) -> Result<Self> {
        let backends = (0..study.runs.len())
            .map(|index| BackendReport::of(study, index))
            .collect::<Result<_>>()?;
        let later = |(index, first): (usize, &'a BackendRun)| {
            study.runs[index + 1..]
                .iter()
                .map(move |second| Pair::of([first, second], &study.subject.cases))
        };
        let pairs = study.runs.iter().enumerate().flat_map(later).collect();
        Ok(Self {
            study,
            title: &study.subject.title,
            mode: study.mode,
            seed: study.seed,
            version: &study.version,
            backends,
            pairs,
            partial: !study.failed.is_empty(),
            failed: &study.failed,
        })
    }
}

impl<'a> BackendReport<'a> {
    fn of(study: &'a Study, index: usize) -> Result<Self> {
        let subject = &study.subject;
        let run = &study.runs[index];
        let methods = Method::all_of(&study.mitigations);
        let circuit = |(place, (trial, case)): (usize, (&'a Trial, &'a Case))| {
            BackendError::if_interrupted()?;
            let circuit = trial.circuit()?;
            let budget = match &run.device {
                Some(device) if subject.kind.is_single() => {
                    fits::budget(trial, case, &circuit, device, &run.noise.unwrap_or(run.model))?
                }
                _ => Vec::new(),
            };
            let rng = &mut Seed(study.seed).stream(Purpose::Mitigation, [index, place, 0]);
            let mitigated = mitigate(&methods, run, place, case, rng);
            Ok(CircuitReport {
                mitigated_json: (!methods.is_empty()).then(|| MitigatedJson::of(&mitigated, case)),
                mitigated,
                title: &case.title,
                figures: Figures::of(
                    trial,
                    case,
                    &mut Seed(study.seed).stream(Purpose::Resampling, [index, place, 0]),
                ),
                qubits: circuit.active_qubits().len(),
                two_qubit_gates: circuit.two_qubit_gates(),
                physical_qubits: run.device.as_ref().map(|_| circuit.active_qubits()),
                counts: &trial.counts,
                outcomes: trial
                    .valid
                    .iter()
                    .map(|(bits, &outcome)| {
                        (bits.to_string(), case.outcomes[outcome].name.as_str())
                    })
                    .collect(),
                odds: case
                    .outcomes
                    .iter()
                    .map(|outcome| (outcome.name.as_str(), outcome.chance))
                    .collect(),
                budget,
                circuit,
            })
        };
        let circuits = run
            .trials
            .iter()
            .zip(&subject.cases)
            .enumerate()
            .map(circuit)
            .collect::<Result<Vec<_>>>()?;
        let points = subject.points.iter().filter(|_| !subject.kind.is_single()).map(|point| {
            let own = || point.cases.iter().map(|&case| &circuits[case]);
            let two_qubit_gates = own().map(|circuit| circuit.two_qubit_gates as f64).sum::<f64>()
                / point.cases.len() as f64;
            Ok(PointReport {
                label: &point.label,
                x: point.x,
                two_qubit_gates,
                figures: mean(own())?,
            })
        });
        let has_twin = study.has_twin(index);
        Ok(Self {
            run,
            backend: &run.backend,
            date: run.date(),
            origin: run.origin,
            recompiled: run.recompiled,
            device: run.device.as_ref().map(|device| device.name.as_str()),
            figures: mean(circuits.iter())?,
            correction: run.correction.as_deref(),
            twin_of: run.twin_of.map(|original| study.runs[original].backend.as_str()),
            noise_scale: has_twin
                .then(|| fits::noise_scale(run, circuits.iter().map(|report| &report.circuit)))
                .flatten(),
            fringe: (subject.kind == Kind::Fringe).then(|| fits::fringe(subject, run)),
            witness: WitnessReport::of(&subject.witnesses, &run.witness),
            jobs: &run.jobs,
            points: points.collect::<Result<_>>()?,
            circuits,
        })
    }
}
