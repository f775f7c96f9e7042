//! What a backend's shots say of a witness.

use serde::Serialize;

use super::{
    Witness,
    settings::{Quantity, Setting},
};
use crate::{compare::study::Trial, report::statistics::Z95};

/// The fidelity must pass the bound by so many standard errors. A coin flip can sit right on it.
const MARGIN: f64 = 4.0;

/// The result for one group of squares.
#[derive(Clone, Serialize)]
pub struct Verdict {
    pub squares: Vec<String>,
    pub fidelity: f64,
    pub fidelity_interval: [f64; 2],
    pub bound: f64,
    pub entangled: bool,
    /// Only for two qubits.
    pub chsh: Option<f64>,
    pub chsh_interval: Option<[f64; 2]>,
}

/// A backend's results.
#[derive(Serialize)]
pub struct WitnessReport {
    /// That of the group that did worst.
    #[serde(flatten)]
    pub weakest: Verdict,
    pub groups: Vec<Verdict>,
}

/// A setting's mean score, and the variance of that mean.
fn mean_score(setting: &Setting, trial: &Trial) -> [f64; 2] {
    let places = Vec::from_iter(0..trial.labels.bits.len());
    let shots = trial.shots() as f64;
    let moment = |power: i32| {
        let scored = trial.counts.iter().map(|(bits, &count)| {
            setting.score(bits.gather(&places) as u32).powi(power) * count as f64
        });
        scored.sum::<f64>() / shots
    };
    // Shots that all agree do not show that the next one would.
    let largest = setting.scores.iter().map(|score| score.weight.abs()).fold(0.0, f64::max);
    let unseen = 4.0 * largest * largest / (shots + 4.0);
    [moment(1), (moment(2) - moment(1).powi(2) + unseen).max(0.0) / shots]
}

/// The sum of some settings' mean scores and its standard error, if there are any such settings.
fn estimate(witness: &Witness, trials: &[Trial], quantity: Quantity) -> Option<[f64; 2]> {
    let own =
        witness.settings.iter().zip(trials).filter(|(setting, _)| setting.quantity == quantity);
    let parts = own.map(|(setting, trial)| mean_score(setting, trial));
    let [value, variance] = parts.reduce(|sum, part| [sum[0] + part[0], sum[1] + part[1]])?;
    Some([value, variance.sqrt()])
}

impl Verdict {
    pub(super) fn of(witness: &Witness, trials: &[Trial]) -> Self {
        let interval = |[value, error]: [f64; 2]| [value - Z95 * error, value + Z95 * error];
        let [fidelity, error] = estimate(witness, trials, Quantity::Fidelity).unwrap_or_default();
        let chsh = estimate(witness, trials, Quantity::Chsh);
        Self {
            squares: witness.squares.clone(),
            fidelity: fidelity.clamp(0.0, 1.0),
            fidelity_interval: interval([fidelity, error]).map(|end| end.clamp(0.0, 1.0)),
            bound: witness.bound,
            entangled: fidelity.min(1.0) - MARGIN * error > witness.bound,
            chsh: chsh.map(|[value, _]| value),
            chsh_interval: chsh.map(interval),
        }
    }
}

impl WitnessReport {
    /// There is none unless the backend ran the witnesses.
    pub fn of(witnesses: &[Witness], mut trials: &[Trial]) -> Option<Self> {
        let mut groups = Vec::new();
        for witness in witnesses {
            groups.push(Verdict::of(witness, trials.split_off(..witness.settings.len())?));
        }
        let lead = |own: &Verdict| own.fidelity - own.bound;
        let weakest = groups
            .iter()
            .min_by(|a, b| a.entangled.cmp(&b.entangled).then(lead(a).total_cmp(&lead(b))))?;
        Some(Self { weakest: weakest.clone(), groups })
    }
}
