//! The tables and sentences of a report, as plain text. The first row of a table is its header.

use ketboard_support::{
    format::{Rows, headed},
    text::{counted, quote},
};

use crate::{
    compare::{
        figures::{Estimate, PureNoise},
        fits::Fit,
        mitigation::Method,
        report::{BackendReport, ComparisonReport},
    },
    report::statistics::share_interval,
};

const MOST_MITIGATED: usize = 4;

pub const READING: &str = "Distances are total variation distances from the exact odds: 0 is perfect and 1 is wholly wrong. \
    The raw distance counts invalid shots as errors. A perfect machine would show about the shot noise. \
    Post-selection drops the invalid shots, and readout mitigation undoes readout error. ± gives a 95% interval.";

pub const WITNESS_READING: &str = "The fidelity is with the board's true state, and has no mitigation. \
    No state that is separable across any cut can pass the bound. CHSH is at most 2 without entanglement, \
    but this is no Bell test: the qubits are on one chip.";

fn row<const N: usize>(cells: [&str; N]) -> Vec<String> {
    cells.map(String::from).to_vec()
}

fn with_margin(value: f64, margin: f64) -> String {
    format!("{value:.3} ±{:.3}", margin.max(0.001))
}

pub fn estimate(estimate: Option<&Estimate>) -> String {
    estimate.map_or("-".into(), |estimate| with_margin(estimate.value, estimate.margin()))
}

fn fit(Fit { value, interval: [low, high] }: Fit, digits: usize) -> String {
    format!("{value:.digits$} ({low:.digits$} to {high:.digits$})")
}

/// How large one of a backend's circuits was.
pub fn size(backend: &BackendReport, circuit: usize) -> String {
    let own = &backend.circuits[circuit];
    let qubits = counted(own.qubits, "qubit");
    let gates = counted(own.two_qubit_gates, "two-qubit gate");
    format!("On {}: {qubits}, {gates}", backend.run.name())
}

/// What the summary's figures are.
pub fn summary_caption(report: &ComparisonReport) -> String {
    match report.study.subject.cases.len() {
        1 => "The figures".to_owned(),
        circuits => format!("The means over {circuits} circuits"),
    }
}

fn pure_noise_row(noise: PureNoise) -> Vec<String> {
    let [invalid, tvd, fidelity, filtered] =
        [noise.invalid, noise.tvd, noise.hellinger_fidelity, noise.tvd_filtered]
            .map(|own| format!("{own:.3}"));
    row(["pure noise", "random bits", "", &invalid, &tvd, "", &fidelity, &filtered, &tvd])
}

/// Each backend's figures. What pure noise would score follows the backends that it holds for.
pub fn summary(report: &ComparisonReport) -> Rows {
    let mut rows = Rows::new();
    for alike in report.backends.chunk_by(|a, b| a.figures.pure_noise == b.figures.pure_noise) {
        for BackendReport { run, figures, .. } in alike {
            let [invalid, tvd, fidelity, filtered, corrected] =
                figures.named().map(|(_, figure)| estimate(figure));
            rows.push(row([
                &run.name(),
                &run.provenance(),
                &figures.shots.to_string(),
                &invalid,
                &tvd,
                &format!("{:.3}", figures.shot_noise.value),
                &fidelity,
                &filtered,
                &corrected,
            ]));
        }
        rows.push(pure_noise_row(alike[0].figures.pure_noise));
    }
    let header = [
        "backend",
        "shots are",
        "shots",
        "invalid",
        "raw distance",
        "shot noise",
        "Hellinger fid.",
        "post-selected",
        "readout-mitigated",
    ];
    headed(&header, rows)
}

/// A circuit's raw and mitigated distributions, over its likeliest outcomes.
pub fn mitigated(report: &ComparisonReport, index: usize) -> Rows {
    let case = &report.study.subject.cases[index];
    let mut shown = case.likeliest(MOST_MITIGATED);
    shown.push(case.outcomes.len());
    let name =
        |&place: &usize| case.outcomes.get(place).map_or("invalid".into(), |own| quote(&own.name));
    let line = |start: [&str; 2], share: &dyn Fn(usize) -> String, tvd: String| {
        row(start).into_iter().chain(shown.iter().map(|&place| share(place))).chain([tvd]).collect()
    };
    let exact = case.odds();
    let mut rows: Rows = vec![
        line(["backend", "distribution"], &|place| name(&place), "distance".into()),
        line(
            ["", "exact"],
            &|place| format!("{:.3}", exact.get(place).unwrap_or(&0.0)),
            String::new(),
        ),
    ];
    for BackendReport { run, circuits, .. } in &report.backends {
        let tally = run.trials[index].tally(case);
        let shots = run.trials[index].shots();
        let raw = |place: usize| {
            let share = tally[place] as f64 / shots as f64;
            let [low, high] = share_interval(tally[place], shots);
            with_margin(share, f64::max(share - low, high - share))
        };
        rows.push(line([&run.name(), "raw"], &raw, estimate(Some(&circuits[index].figures.tvd))));
        for own in &circuits[index].mitigated {
            let share = |place: usize| estimate(own.shares.get(place));
            rows.push(line(["", own.method.words()], &share, estimate(Some(&own.tvd))));
        }
    }
    rows
}

/// The mean distance after each kind of mitigation.
pub fn mitigated_means(report: &ComparisonReport) -> Rows {
    let methods = Method::all_of(&report.study.mitigations);
    let line = |backend: &BackendReport| {
        let mean = |&method: &Method| {
            let parts = backend.circuits.iter().map(|circuit| {
                circuit.mitigated.iter().find(|own| own.method == method).map(|own| &own.tvd)
            });
            let mean =
                parts.collect::<Option<Vec<_>>>().and_then(|all| Estimate::mean(all.into_iter()));
            estimate(mean.as_ref())
        };
        let start = [backend.run.name(), estimate(Some(&backend.figures.tvd))];
        start.into_iter().chain(methods.iter().map(mean)).collect()
    };
    let header =
        ["backend", "mean raw distance"].into_iter().chain(methods.iter().map(|own| own.words()));
    headed(&Vec::from_iter(header), report.backends.iter().map(line))
}

/// Nothing, unless some backend ran a witness.
pub fn witnesses(report: &ComparisonReport) -> Option<Rows> {
    let mut rows = Rows::new();
    for backend in &report.backends {
        for own in backend.witness.iter().flat_map(|witness| &witness.groups) {
            let chsh = own.chsh.zip(own.chsh_interval);
            rows.push(row([
                &backend.run.name(),
                &own.squares.join(", "),
                &fit(Fit { value: own.fidelity, interval: own.fidelity_interval }, 3),
                &format!("{:.3}", own.bound),
                if own.entangled { "yes" } else { "not shown" },
                &chsh.map_or("-".into(), |(value, interval)| fit(Fit { value, interval }, 2)),
            ]));
        }
    }
    let header = ["backend", "squares", "fidelity", "bound", "entangled", "CHSH"];
    (!rows.is_empty()).then(|| headed(&header, rows))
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
        let name = backend.run.name();
        let blind = backend.circuits.iter().filter(|own| !own.figures.tells_from_noise()).count();
        if blind > 0 {
            let which = match backend.circuits.len() {
                1 => "this circuit".to_owned(),
                all => format!("{blind} of its {all} circuits"),
            };
            lines.push(format!(
                "{name}: pure noise would pass {which} too, so that cannot tell a good device from a ruined one."
            ));
        }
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
        Some(format!(
            "{}: readout is mitigated with {}.{approximate}",
            run.name(),
            run.correction.as_ref()?
        ))
    };
    report
        .backends
        .iter()
        .filter(|backend| backend.run.twin_of.is_none())
        .filter_map(line)
        .collect()
}
