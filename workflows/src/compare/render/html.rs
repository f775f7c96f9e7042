//! A comparison's page.

use ketboard_backends::Origin;
use ketboard_circuits::{Circuit, draw};
use ketboard_games::Board;
use ketboard_support::format::headed;
use maud::{Markup, PreEscaped, html};

use super::{chip::chip, plots, tables};
use crate::{
    circuits::decoding::shares,
    compare::{
        report::{BackendReport, ComparisonReport},
        study::Kind,
    },
    report::page::{figure, page, styled_table, table},
};

/// Larger circuits are listed but not drawn.
const MOST_DRAWN: usize = 600;

pub fn html(report: &ComparisonReport) -> String {
    let subject = &report.study.subject;
    let is_mitigated = !report.study.mitigations.is_empty();
    let body = html! {
        h1 { (subject.title) }
        @if report.study.runs.iter().all(|run| run.origin == Origin::Simulated) {
            p.banner { "Every shot in this report is simulated. None comes from a real processor." }
        }
        @for line in tables::findings(report) {
            p.finding { (line) }
        }
        @if let Some((plot, detail)) = plots::overview(report) {
            (figure(&plot.caption, detail, plot.svg))
        }
        h3 { (tables::summary_caption(report)) }
        (styled_table(Some("summary"), tables::summary(report)))
        p.note { (tables::READING) }
        p.note { (tables::sources(report).join(" ")) }
        @if let Some(rows) = tables::witnesses(report) {
            h2 { "Is it entangled?" }
            (table(rows))
            p.note { (tables::WITNESS_READING) }
        }
        @if is_mitigated && !subject.kind.is_single() {
            h2 { "Mitigation" }
            (table(tables::mitigated_means(report)))
        }
        @if subject.kind.is_single() {
            (boards(report))
            @for (index, case) in subject.cases.iter().enumerate() {
                h2 { (case.title) }
                (histograms(report, index))
                @if is_mitigated {
                    (table(tables::mitigated(report, index)))
                }
                (circuits(report, index))
            }
        } @else if subject.kind == Kind::Fringe {
            @let sample = subject.points[1].cases[0];
            h2 { "The circuit, with " (subject.cases[sample].title) }
            (circuits(report, sample))
        }
        @if !report.pairs.is_empty() {
            h2 { "Backend against backend" }
            (table(tables::pairs(report)))
        }
        (provenance(report))
    };
    page(&subject.title, body)
}

/// The board if each circuit's outcomes have these `shares`.
fn weighed_board(
    report: &ComparisonReport,
    board: &Board,
    shares: impl Fn(usize) -> Vec<f64>,
) -> Markup {
    let cases = &report.study.subject.cases;
    let is_measured = |name: &String| {
        cases.iter().flat_map(|case| &case.outcomes).any(|outcome| outcome.pieces.contains(name))
    };
    let mut board = board.clone();
    // The other clouds were not measured.
    board.pieces.retain(|piece| !piece.quantum || piece.name.as_ref().is_none_or(is_measured));
    for (index, case) in cases.iter().enumerate() {
        board.reweigh(&case.squares, &case.outcomes, &shares(index));
    }
    PreEscaped(board.svg())
}

fn boards(report: &ComparisonReport) -> Markup {
    let cases = &report.study.subject.cases;
    let Some(board) = &report.study.subject.board else { return Markup::default() };
    if cases.iter().all(|case| case.squares.is_empty()) {
        return Markup::default();
    }
    let exact = weighed_board(report, board, |index| cases[index].odds());
    html! {
        h2 { "The board" }
        p.note {
            "Each measured board gives the share of all shots that were valid and had a piece on "
            "the square."
        }
        div.row.boards {
            (figure("Exact", "by the rules", exact))
            @for run in &report.study.runs {
                @let measured = |index: usize| shares(&run.trials[index].tally(&cases[index]));
                (figure(&run.name(), run.origin.words(), weighed_board(report, board, measured)))
            }
        }
    }
}

fn histograms(report: &ComparisonReport, index: usize) -> Markup {
    html! {
        p.note {
            "Dashes mark the exact odds and whiskers 95% intervals. Bitstrings marked ✗ are "
            "invalid. Of many outcomes, the likeliest are shown."
        }
        div.row {
            @for (backend, plot) in report.backends.iter().zip(plots::histograms(report, index)) {
                @let distance = tables::estimate(Some(&backend.circuits[index].figures.tvd));
                (figure(&backend.run.name(), &format!("raw {distance}"), plot))
            }
        }
    }
}

/// Nothing, if the circuit is too long.
pub fn diagram(circuit: &Circuit) -> Markup {
    if circuit.ops().count() > MOST_DRAWN {
        return Markup::default();
    }
    let mut untitled = circuit.clone();
    untitled.title.clear();
    match draw::svg([&untitled], 1030) {
        Ok(svg) => html! { figure { (PreEscaped(svg)) } },
        Err(invalid) => html! { "It cannot be drawn: " (invalid) },
    }
}

/// One circuit as each backend ran it. A twin ran its original's, so it is left out.
fn circuits(report: &ComparisonReport, index: usize) -> Markup {
    html! {
        @for (series, backend) in report.backends.iter().enumerate() {
            @if backend.run.twin_of.is_none() {
                (circuit_on(backend, series, index))
            }
        }
    }
}

fn circuit_on(backend: &BackendReport, series: usize, index: usize) -> Markup {
    let own = &backend.circuits[index];
    let device = backend.run.device.as_ref().filter(|device| device.fits(&own.circuit));
    html! {
        h3 { (tables::size(backend, index)) }
        (diagram(&own.circuit))
        @if let Some(device) = device {
            div.row {
                @let caption = format!("Its place on {}", device.name);
                (figure(&caption, "red dashes are broken", chip(device, &own.circuit, series)))
                @if !own.budget.is_empty() {
                    @let plot = plots::budget(&own.budget, own.figures.tvd.value, series);
                    (figure("Error budget", "the model's raw distance from each source alone", plot))
                }
            }
        }
        details {
            summary { "The OpenQASM" }
            pre { (backend.run.trials[index].qasm.trim_end()) }
        }
    }
}

fn provenance(report: &ComparisonReport) -> Markup {
    let study = report.study;
    let rows = study.runs.iter().map(|run| {
        let calibration = match &run.device {
            Some(device) => format!("{}, {}", device.name, device.date),
            None => "-".into(),
        };
        let started = run.jobs.first().map_or("-", |job| &job.started);
        let ids: Vec<&str> = run.jobs.iter().map(|job| job.id.as_deref().unwrap_or("-")).collect();
        vec![run.name(), calibration, started.to_owned(), ids.join(" ")]
    });
    let devices = study.runs.iter().flat_map(|run| &run.device);
    let mut sources: Vec<String> =
        devices.map(|device| format!("{}: {}.", device.name, device.source)).collect();
    sources.sort();
    sources.dedup();
    html! {
        h2 { "Where the figures come from" }
        (table(headed(&["backend", "calibration", "started", "jobs"], rows)))
        @for source in sources {
            p.note { (source) }
        }
        p.note { "Seed " (study.seed) ", " (study.mode) " mode, ketboard " (study.version) "." }
    }
}
