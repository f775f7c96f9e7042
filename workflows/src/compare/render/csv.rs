//! A report as CSV: a row for each backend and circuit.

use crate::{
    compare::report::ComparisonReport,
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
            if report.partial {
                cells.push(("partial".to_owned(), format!("lacks {}", lacking.join(", "))));
            }
            rows.push(cells);
        }
    }
    write(rows)
}
