//! A report as CSV: a row for each backend and circuit, or for each bitstring.

use crate::{
    compare::{
        mitigation::Method,
        report::ComparisonReport,
        study::{BackendRun, Case, Study, Trial},
    },
    error::Result,
    report::csv::{figure, inert, write},
};

pub fn csv(report: &ComparisonReport) -> Result<String> {
    let subject = &report.study.subject;
    let lacking: Vec<&str> = report.failed.iter().map(|own| own.backend.as_str()).collect();
    let mut rows = Vec::new();
    for backend in &report.backends {
        for (point, case) in subject
            .points
            .iter()
            .flat_map(|point| point.cases.iter().map(move |&case| (point, case)))
        {
            let circuit = &backend.circuits[case];
            let figures = &circuit.figures;
            let named = [
                ("backend", inert(&backend.run.backend)),
                ("origin", backend.run.provenance()),
                ("point", inert(&point.label)),
                ("x", point.x.to_string()),
                ("repeat", (subject.cases[case].repeat + 1).to_string()),
                ("circuit", inert(circuit.title)),
                ("qubits", circuit.qubits.to_string()),
                ("two_qubit_gates", circuit.two_qubit_gates.to_string()),
                ("shots", figures.shots.to_string()),
                ("shot_noise", figures.shot_noise.value.to_string()),
            ];
            let mut cells: Vec<(String, String)> =
                named.into_iter().map(|(name, cell)| (name.to_owned(), cell)).collect();
            for (name, estimate) in figures.named() {
                cells.extend(figure(name, estimate.map(|own| (own.value, own.interval()))));
            }
            if backend.fringe.is_some() {
                let (arrived, shots) = subject.arrivals(backend.run, case);
                cells.push(("arrived".to_owned(), (arrived as f64 / shots as f64).to_string()));
            }
            for method in Method::all_of(&report.study.mitigations) {
                let found = circuit.mitigated.iter().find(|own| own.method == method);
                let tvd = found.map(|own| (own.tvd.value, own.tvd.interval()));
                cells.extend(figure(&format!("tvd_{}", method.key()), tvd));
            }
            cells.push(("tvd_pure_noise".to_owned(), figures.pure_noise.tvd.to_string()));
            cells.push(("date".to_owned(), inert(backend.run.date().unwrap_or_default())));
            if report.partial {
                cells.push(("partial".to_owned(), format!("lacks {}", lacking.join(", "))));
            }
            rows.push(cells);
        }
    }
    write(rows)
}

/// A row for each bitstring of a trial, which begins with the cells of `place`.
pub fn count_rows(
    place: &[(&str, String)],
    trial: &Trial,
    case: Option<&Case>,
) -> Vec<Vec<(String, String)>> {
    let mut rows = Vec::new();
    for (bits, count) in &trial.counts {
        let outcome = case.map_or("", |case| {
            case.outcomes.get(trial.category(bits, case)).map_or("invalid", |own| &own.name)
        });
        let cells = [
            ("bitstring", bits.to_string()),
            ("outcome", inert(outcome)),
            ("shots", count.to_string()),
        ];
        rows.push(
            place
                .iter()
                .cloned()
                .chain(cells)
                .map(|(name, cell)| (name.to_owned(), cell))
                .collect(),
        );
    }
    rows
}

pub fn counts(study: &Study) -> Result<String> {
    let place = |run: &BackendRun, kind: &str, number: usize, title: &str| {
        [
            ("backend", inert(&run.name())),
            ("origin", run.provenance()),
            ("kind", kind.to_owned()),
            ("number", (number + 1).to_string()),
            ("circuit", inert(title)),
        ]
    };
    let mut rows = Vec::new();
    for run in &study.runs {
        for (number, (trial, case)) in run.trials.iter().zip(&study.subject.cases).enumerate() {
            rows.extend(count_rows(&place(run, "raw", number, &case.title), trial, Some(case)));
            for (folded, times) in run.folds_of(number).unwrap_or_default().iter().zip([3, 5]) {
                let kind = format!("gates {times} times");
                rows.extend(count_rows(
                    &place(run, &kind, number, &case.title),
                    folded,
                    Some(case),
                ));
            }
        }
        for (kind, trials) in [("witness", &run.witness), ("calibration", &run.calibration)] {
            for (number, trial) in trials.iter().enumerate() {
                let read = trial.labels.bits.join(" ");
                rows.extend(count_rows(&place(run, kind, number, read.trim()), trial, None));
            }
        }
    }
    write(rows)
}
