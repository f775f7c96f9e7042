//! The tables and sentences of a report, as plain text. The first row of a table is its header.

use ketboard_support::{
    format::{Rows, headed},
    text::counted,
};

use crate::compare::{
    figures::Estimate,
    fits::Fit,
    report::{BackendReport, ComparisonReport},
};

pub const READING: &str = "Distances are total variation distances from the exact odds: 0 is perfect and 1 is wholly wrong. \
    The raw distance counts invalid shots as errors. A perfect machine would show about the shot noise. \
    Filtered drops the invalid shots, and corrected undoes readout error. ± gives a 95% interval.";

fn row<const N: usize>(cells: [&str; N]) -> Vec<String> {
    cells.map(String::from).to_vec()
}

pub fn estimate(estimate: Option<&Estimate>) -> String {
    estimate.map_or("-".into(), |estimate| {
        format!("{:.3} ±{:.3}", estimate.value, estimate.margin().max(0.001))
    })
}

fn fit(Fit { value, interval: [low, high] }: Fit, digits: usize) -> String {
    format!("{value:.digits$} ({low:.digits$} to {high:.digits$})")
}

/// How large one of a backend's circuits was.
pub fn size(backend: &BackendReport, circuit: usize) -> String {
    let own = &backend.circuits[circuit];
    let qubits = counted(own.qubits, "qubit");
    let gates = counted(own.two_qubit_gates, "two-qubit gate");
    format!("On {}: {qubits}, {gates}", backend.run.backend)
}

pub fn summary(report: &ComparisonReport) -> Rows {
    let line = |backend: &BackendReport| {
        let run = backend.run;
        let figures = &backend.figures;
        let [invalid, tvd, fidelity, filtered, corrected] =
            figures.named().map(|(_, figure)| estimate(figure));
        let shots = figures.shots.to_string();
        let shot_noise = format!("{:.3}", figures.shot_noise.value);
        row([
            &run.backend,
            &run.provenance(),
            &shots,
            &invalid,
            &tvd,
            &shot_noise,
            &fidelity,
            &filtered,
            &corrected,
        ])
    };
    let header = [
        "backend",
        "shots are",
        "shots",
        "invalid",
        "raw distance",
        "shot noise",
        "Hellinger fid.",
        "filtered",
        "corrected",
    ];
    headed(&header, report.backends.iter().map(line))
}

pub fn pairs(report: &ComparisonReport) -> Rows {
    let lines = report.pairs.iter().map(|pair| {
        let p = match pair.p_value {
            None => "-".into(),
            Some(p) if p < 0.001 => "<0.001".into(),
            Some(p) => format!("{p:.3}"),
        };
        let test = format!("{:.1} ({})", pair.chi_square, pair.degrees_of_freedom);
        row([
            &pair.backends[0],
            &pair.backends[1],
            &format!("{:.3}", pair.tvd),
            &test,
            &p,
            pair.verdict(),
        ])
    });
    headed(&["backend", "against", "distance", "χ² (dof)", "p", "at the 1% level"], lines)
}

/// What the fits found, a sentence each.
pub fn findings(report: &ComparisonReport) -> Vec<String> {
    let mut lines = Vec::new();
    for failed in report.failed {
        lines
            .push(format!("This report is partial. It lacks {}: {}", failed.backend, failed.error));
    }
    if report.backends.iter().any(|backend| backend.figures.shot_noise.value > 0.1) {
        lines.push(
            "The shots are too few for these outcomes: even a perfect machine would look far off."
                .into(),
        );
    }
    for (index, backend) in report.backends.iter().enumerate() {
        let name = &backend.run.backend;
        if let Some(fringe) = backend.fringe {
            let visibility = fit(fringe.visibility, 3);
            lines.push(format!("{name}: visibility {visibility}. Coin flips would give 0."));
        }
        let lacks_budget = backend.run.device.is_some()
            && backend.circuits.iter().any(|circuit| circuit.budget.is_empty());
        if lacks_budget && report.study.subject.kind.is_single() && backend.run.twin_of.is_none() {
            lines.push(format!("{name}: a circuit is too large for an error budget."));
        }
        if report.study.has_twin(index) {
            lines.push(match backend.noise_scale {
                Some(scale) => format!(
                    "{name}: the model fits best with {} times the calibration's noise.",
                    fit(scale, 2)
                ),
                None => format!("{name}: its circuits are too large to fit a noise scale."),
            });
        }
    }
    lines
}

/// Where each correction comes from, and which figures are approximate.
pub fn sources(report: &ComparisonReport) -> Vec<String> {
    let line = |backend: &BackendReport| {
        let run = backend.run;
        let device = run.device.as_ref()?;
        let approximate = if device.approximate {
            format!(" The profile of {} is approximate.", device.name)
        } else {
            String::new()
        };
        Some(format!("{}: corrected with {}.{approximate}", run.backend, run.correction.as_ref()?))
    };
    report
        .backends
        .iter()
        .filter(|backend| backend.run.twin_of.is_none())
        .filter_map(line)
        .collect()
}
