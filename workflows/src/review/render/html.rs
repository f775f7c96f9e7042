//! A review's page. Radio buttons step through the game, so it needs no script.

use ketboard_backends::Origin;
use ketboard_games::{Board, Merge, Readout};
use ketboard_support::{
    format::{Rows, headed, percent},
    text::counted,
};
use maud::{Markup, PreEscaped, html};

use super::{plots, tables};
use crate::{
    circuits::{describe_cut, describe_size},
    compare::{render::html::diagram, study::Case},
    report::page::{figure, page, table},
    review::{
        Review,
        account::{MeasurementReport, MergeReport},
        sample::Sample,
    },
    seed::digest,
    session::{Asked, PlayedMove},
};

const MOST_OUTCOMES: usize = 8;

pub fn html(review: &Review) -> String {
    let mut origins = review.accounts().flat_map(|account| &account.origins);
    let body = html! {
        h1 { (review.title) }
        @if origins.all(|&origin| origin == Origin::Simulated) {
            p.banner { "No shot in this review comes from a real processor." }
        }
        @for line in tables::findings(&review.played) {
            p.finding { (line) }
        }
        @for line in tables::gaps(review) {
            p.note { (line) }
        }
        @for plot in plots::overview(review).into_iter().flatten() {
            (figure(&plot.caption, "", plot.svg))
        }
        h2 { "Move by move" }
        p.note { "Choose a move, and then step with the arrow keys. Blue moves measure, and yellow ones merge." }
        (steps(review))
        @for (place, account) in review.accounts().enumerate() {
            @if place == 0 {
                h2 { "As played" }
            } @else {
                h2 { "The same circuits on " (account.backend) }
                @for line in tables::findings(account) { p { (line) } }
            }
            @if !account.measurements.is_empty() { (table(tables::measurements(account))) }
            @if !account.merges.is_empty() { (table(tables::merges(account))) }
        }
        p.note { (tables::READING) }
    };
    page(&review.title, body)
}

fn steps(review: &Review) -> Markup {
    let timeline = &review.timeline;
    // Two reviews in one notebook must not share their buttons.
    let names = review
        .accounts()
        .map(|account| &account.backend)
        .chain(timeline.iter().map(|own| &own.text));
    let group = format!("step-{:.8}", digest(&names.cloned().collect::<String>()));
    let id = |number: usize| format!("{group}-{number}");
    let first =
        timeline.iter().find(|own| own.readouts().next().is_some()).map_or(1, |own| own.number);
    html! {
        div.steps {
            @for played in timeline {
                @let number = played.number;
                input type="radio" name=(group) id=(id(number)) checked[number == first];
                label.measures[!played.questions.is_empty()].merges[played.merge.is_some()] for=(id(number)) { (number) }
                section {
                    h3 { (number) ". " (played.side) " plays " (played.text) }
                    (step(review, played))
                }
            }
        }
    }
}

fn board(caption: &str, board: &Board) -> Markup {
    html! { figure.board { figcaption { (caption) } (PreEscaped(board.svg())) } }
}

fn step(review: &Review, played: &PlayedMove) -> Markup {
    let number = played.number;
    html! {
        @if let Some(merge) = &played.merge {
            @let reports = review.accounts().filter_map(|account| account.merges.iter().find(|own| own.number == number));
            (merge_step(played, merge, &Vec::from_iter(reports)))
        }
        @for (place, asked) in played.questions.iter().enumerate() {
            @let reports = review.accounts().filter_map(|account| account.measurements.iter().filter(|own| own.number == number).nth(place));
            (measurement_step(asked, &Vec::from_iter(reports)))
        }
        @if played.merge.is_none() && played.questions.is_empty() {
            (board("After the move", &played.board))
        }
    }
}

fn odds_table(asked: &Asked, reports: &[&MeasurementReport]) -> Rows {
    let case = Case::of(&asked.readout);
    let mut shown = case.likeliest(MOST_OUTCOMES);
    if !shown.contains(&asked.outcome) {
        shown.push(asked.outcome);
    }
    let sampled = Vec::from_iter(reports.iter().filter(|own| own.sample.is_some()));
    let mut rows = Rows::new();
    for outcome in shown.into_iter().map(|place| &case.outcomes[place]) {
        let name = &outcome.name;
        let shares = sampled.iter().map(|own| {
            tables::share(own.measured.get(name).copied(), own.measured_interval.get(name).copied())
        });
        rows.push([name.clone(), percent(outcome.chance)].into_iter().chain(shares).collect());
    }
    if !sampled.is_empty() {
        let shares = sampled.iter().map(|own| tables::share(own.invalid, own.invalid_interval));
        rows.push(["invalid shots".to_owned(), percent(0.0)].into_iter().chain(shares).collect());
    }
    let backends = sampled.iter().filter_map(|own| own.backend.as_deref());
    headed(&Vec::from_iter(["outcome", "exact"].into_iter().chain(backends)), rows)
}

fn deciding_shot(report: &MeasurementReport) -> Markup {
    html! {
        @match (&report.backend, &report.bitstring) {
            (Some(backend), Some(bits)) => {
                "The deciding shot was " code { (bits) } ", from " (backend)
                @if let Some(job) = &report.job { " (job " (job) ")" }
                @if let Some(rejected) = report.rejected.filter(|&count| count > 0) {
                    ", after " (counted(rejected, "invalid shot"))
                }
                ". "
            }
            _ => "The outcome came with the move. ",
        }
    }
}

fn measurement_step(asked: &Asked, reports: &[&MeasurementReport]) -> Markup {
    let outcome = &asked.readout.outcomes[asked.outcome];
    let samples =
        Vec::from_iter(reports.iter().map(|own| (own.sample.as_ref(), own.expected_bias)));
    html! {
        div.row {
            (board("When it was measured", &asked.board))
            div {
                p.finding { (asked.question) }
                p {
                    @if let Some(played) = reports.first() { (deciding_shot(played)) }
                    strong { (outcome.name) } ": " (outcome.meaning) "."
                }
                (table(odds_table(asked, reports)))
            }
        }
        (histograms(&samples))
        (circuits(Some(&asked.readout), &samples))
    }
}

fn merge_step(played: &PlayedMove, merge: &Merge, reports: &[&MergeReport]) -> Markup {
    let samples = Vec::from_iter(reports.iter().map(|own| (own.sample.as_ref(), None)));
    let mut rows = vec![
        vec!["exact".to_owned(), percent(merge.exact[0])],
        vec!["a coin".to_owned(), percent(merge.classical[0])],
    ];
    for own in reports {
        if let Some(backend) = &own.backend {
            rows.push(vec![backend.clone(), tables::share(own.measured, own.measured_interval)]);
        }
    }
    html! {
        div.row {
            (board("After the merge", &played.board))
            div {
                p.finding { "Does the piece arrive on " (merge.exits[0]) "?" }
                (table(headed(&["", "arrives"], rows)))
            }
        }
        (histograms(&samples))
        (circuits(merge.readout.as_ref(), &samples))
    }
}

/// For each account, its shots of a circuit and the bias that was expected.
type Samples<'a> = [(Option<&'a Sample>, Option<f64>)];

fn histograms(samples: &Samples) -> Markup {
    html! {
        div.row {
            @for (series, (sample, _)) in samples.iter().enumerate() {
                @if let Some(sample) = sample {
                    @let detail = format!("{}, {}", counted(sample.trial.shots(), "shot"), sample.origin.words());
                    (figure(&sample.backend, &detail, plots::histogram_of(sample, series)))
                }
            }
        }
    }
}

/// The first account's circuit is drawn. If none kept any, that of the rules is.
fn circuits(source: Option<&Readout>, samples: &Samples) -> Markup {
    let kept =
        Vec::from_iter(samples.iter().filter_map(|(sample, bias)| Some(((*sample)?, *bias))));
    html! {
        @for (place, (sample, bias)) in kept.iter().enumerate() {
            @let Sample { circuit, device, .. } = sample;
            p.note {
                "On " (sample.backend) ": " (describe_size(circuit, device.as_deref())) ". "
                (describe_cut(&circuit.moves_run(), circuit.checkpoint().is_some(), bias.filter(|_| device.is_some())))
                @if let Some(device) = device { " The calibration is that of " (device.name) " (" (device.date) ")." }
            }
            @if place == 0 { (diagram(circuit)) }
            details { summary { "The OpenQASM" } pre { (sample.trial.qasm.trim_end()) } }
        }
        @if let Some(source) = source.filter(|_| kept.is_empty()) {
            p.note { "No program was kept. This is the circuit as the rules give it, before compiling." }
            (diagram(&source.circuit))
        }
    }
}
