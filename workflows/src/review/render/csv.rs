//! A review as CSV: a row for each outcome and merge, or for each bitstring.

use ketboard_backends::Origin;

use crate::{
    compare::render::csv::count_rows,
    error::Result,
    report::csv::{figure, inert, write},
    review::{Review, sample::Sample},
};

fn cell(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

/// The cells that each row begins with.
fn place(
    is_rerun: bool,
    backend: Option<&str>,
    origin: Option<Origin>,
    number: usize,
    kind: &str,
) -> Vec<(&'static str, String)> {
    vec![
        ("backend", inert(backend.unwrap_or_default())),
        ("origin", cell(origin.map(Origin::words))),
        ("rerun", is_rerun.to_string()),
        ("move", number.to_string()),
        ("kind", kind.to_owned()),
    ]
}

pub fn csv(review: &Review) -> Result<String> {
    let mut rows = Vec::new();
    let mut add = |cells: Vec<(&str, String)>, measured: Option<(f64, [f64; 2])>| {
        let cells = cells.into_iter().map(|(name, cell)| (name.to_owned(), cell));
        rows.push(cells.chain(figure("measured", measured)).collect());
    };
    for (index, account) in review.accounts().enumerate() {
        for own in &account.measurements {
            for (outcome, exact) in &own.odds {
                let mut cells =
                    place(index > 0, own.backend.as_deref(), own.origin, own.number, "measurement");
                cells.extend([
                    ("question", inert(&own.question)),
                    ("outcome", inert(outcome)),
                    ("shots", cell(own.shots)),
                    ("invalid", cell(own.invalid)),
                    ("exact", exact.to_string()),
                    ("classical", String::new()),
                ]);
                add(
                    cells,
                    own.measured
                        .get(outcome)
                        .copied()
                        .zip(own.measured_interval.get(outcome).copied()),
                );
            }
        }
        for own in &account.merges {
            let mut cells =
                place(index > 0, own.backend.as_deref(), own.origin, own.number, "merge");
            cells.extend([
                ("question", inert(&own.text)),
                ("outcome", inert(&own.target)),
                ("shots", cell(own.shots)),
                ("invalid", String::new()),
                ("exact", own.exact.to_string()),
                ("classical", own.classical.to_string()),
            ]);
            add(cells, own.measured.zip(own.measured_interval));
        }
    }
    write(rows)
}

pub fn counts(review: &Review) -> Result<String> {
    let mut rows = Vec::new();
    for (index, account) in review.accounts().enumerate() {
        let measurements =
            account.measurements.iter().map(|own| (own.number, "measurement", &own.sample));
        let merges = account.merges.iter().map(|own| (own.number, "merge", &own.sample));
        for (number, kind, sample) in measurements.chain(merges) {
            let Some(Sample { case, trial, backend, origin, .. }) = sample else { continue };
            let mut cells = place(index > 0, Some(backend), Some(*origin), number, kind);
            cells.push(("circuit", inert(&case.title)));
            rows.extend(count_rows(&cells, trial, Some(case)));
        }
    }
    write(rows)
}
