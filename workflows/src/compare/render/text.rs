//! A report with bars, for a terminal.

use ketboard_support::{
    format::{Rows, bar, percent, text_table},
    text::plain,
};

use super::tables;
use crate::compare::{
    report::ComparisonReport,
    study::{Case, Kind},
};

const MOST_OUTCOMES: usize = 16;

fn aligned(align: &str, rows: Rows) -> String {
    text_table(align, rows.into_iter().map(|row| row.iter().map(|cell| plain(cell)).collect()))
}

/// For each of a circuit's likeliest outcomes, its exact share and each backend's.
fn outcomes(report: &ComparisonReport, index: usize) -> String {
    let case = &report.study.subject.cases[index];
    let tallies: Vec<_> =
        report.study.runs.iter().map(|run| (run, run.trials[index].tally(case))).collect();
    let mut rows = Rows::new();
    for category in case.likeliest(MOST_OUTCOMES).into_iter().chain([case.outcomes.len()]) {
        let (name, exact) = case
            .outcomes
            .get(category)
            .map_or(("invalid", 0.0), |outcome| (&outcome.name, outcome.chance));
        let line = |name: &str, source: &str, share: f64| {
            vec![name.into(), source.into(), percent(share), bar(share, 40)]
        };
        rows.push(line(name, "exact", exact));
        rows.extend(tallies.iter().map(|(run, tally)| {
            line("", &run.name(), tally[category] as f64 / run.trials[index].shots() as f64)
        }));
    }
    let mut text = format!("{}\n{}", plain(&case.title), aligned("<<><", rows));
    for backend in report.backends.iter().filter(|backend| backend.run.twin_of.is_none()) {
        let own = &backend.circuits[index];
        text += &format!("  {}\n", plain(&tables::size(backend, index)));
        let lines: Vec<String> =
            own.budget.iter().map(|line| format!("{} {:.4}", line.source, line.tvd)).collect();
        if !lines.is_empty() {
            text += &format!("    the model's error budget: {}\n", lines.join(", "));
        }
    }
    text
}

fn points(report: &ComparisonReport) -> String {
    let subject = &report.study.subject;
    let is_fringe = subject.kind == Kind::Fringe;
    let largest = report
        .backends
        .iter()
        .flat_map(|backend| &backend.points)
        .map(|point| point.figures.tvd.value)
        .fold(1e-9, f64::max);
    let mut rows = vec![
        ["", "backend", "2q gates", if is_fringe { "arrived" } else { "raw distance" }, ""]
            .map(String::from)
            .to_vec(),
    ];
    for (index, point) in subject.points.iter().enumerate() {
        for (place, backend) in report.backends.iter().enumerate() {
            let own = &backend.points[index];
            let (figure, length) = if is_fringe {
                let (arrived, shots) = subject.arrivals(backend.run, point.cases[0]);
                let share = arrived as f64 / shots as f64;
                (percent(share), share)
            } else {
                (tables::estimate(Some(&own.figures.tvd)), own.figures.tvd.value / largest)
            };
            let label = if place == 0 { point.label.clone() } else { String::new() };
            rows.push(vec![
                label,
                backend.run.name(),
                format!("{:.1}", own.two_qubit_gates).replace(".0", ""),
                figure,
                bar(length, 30),
            ]);
        }
    }
    aligned("<<>><", rows)
}

fn mitigated(report: &ComparisonReport) -> Vec<String> {
    let subject = &report.study.subject;
    if !subject.kind.is_single() {
        return vec![aligned("<>>>>>", tables::mitigated_means(report))];
    }
    let table = |(index, case): (usize, &Case)| {
        format!(
            "{}, mitigated\n{}",
            plain(&case.title),
            aligned("<<>>>>>>", tables::mitigated(report, index))
        )
    };
    subject.cases.iter().enumerate().map(table).collect()
}

pub fn text(report: &ComparisonReport, width: usize) -> String {
    let subject = &report.study.subject;
    let mut parts = vec![format!("{} ({} mode)\n", plain(&subject.title), report.study.mode)];
    if subject.kind.is_single() {
        parts.extend((0..subject.cases.len()).map(|index| outcomes(report, index)));
    } else {
        parts.push(points(report));
    }
    // Raw figures come first, and the others in a table of their own.
    let summary = tables::summary(report);
    parts.push(tables::summary_caption(report) + ":");
    parts.push(aligned("<<>>>>", summary.iter().map(|row| row[..6].to_vec()).collect()));
    parts
        .push(aligned("<>>>", summary.iter().map(|row| [&row[..1], &row[6..]].concat()).collect()));
    if !report.study.mitigations.is_empty() {
        parts.extend(mitigated(report));
    }
    if let Some(rows) = tables::witnesses(report) {
        parts.push(
            aligned("<<>>>>", rows)
                + &textwrap::fill(tables::WITNESS_READING, width.clamp(40, 100))
                + "\n",
        );
    }
    if !report.pairs.is_empty() {
        parts.push(aligned("<<>>><", tables::pairs(report)));
    }
    let notes = [
        tables::findings(report),
        [tables::READING.to_owned()].into_iter().chain(tables::sources(report)).collect(),
    ];
    let paragraph = |lines: Vec<String>| {
        lines.iter().map(|line| textwrap::fill(&plain(line), width.clamp(40, 100)) + "\n").collect()
    };
    parts.extend(notes.into_iter().filter(|lines| !lines.is_empty()).map(paragraph));
    parts.join("\n")
}
