//! The plots of a review.

use super::tables::provenance;
use crate::{
    compare::render::plots::{histogram, histogram_top},
    report::plot::{self, Captioned, GREY, INK, Plot, Svg},
    review::{Review, account::Account, sample::Sample},
};

const SIZE: [f64; 2] = [1000.0, 260.0];
const MOST_TICKS: usize = 30;

/// One measurement or merge, as one account has it.
struct Mark {
    number: usize,
    exact: f64,
    classical: Option<f64>,
    measured: Option<(f64, [f64; 2])>,
}

/// The exact chances as lines, and each account's shares beside them. Nothing, if there are no shares.
fn along_the_game(
    review: &Review,
    caption: &str,
    axis: &str,
    marks: fn(&Account) -> Vec<Mark>,
) -> Option<Captioned> {
    let series = Vec::from_iter(review.accounts().map(marks));
    series.iter().flatten().find(|mark| mark.measured.is_some())?;
    let count = series[0].len();
    let mut plot = Plot::new(SIZE, 42.0, [-0.6, count.max(4) as f64 - 0.4], 1.0, axis);
    let places = || (0..).map(f64::from).zip(&series[0]);
    plot.x_axis(
        "move",
        places().step_by(count.div_ceil(MOST_TICKS)).map(|(x, own)| (x, own.number.to_string())),
    );
    for (x, mark) in places() {
        let across = |height: f64| [[x - 0.4, height], [x + 0.4, height]];
        if let Some(classical) = mark.classical {
            plot.line(&across(classical), GREY, r#"stroke-width="2" stroke-dasharray="2 3""#);
        }
        plot.line(&across(mark.exact), INK, r#"stroke-width="1.6""#);
    }
    for (index, marks) in series.iter().enumerate() {
        let shift = 0.6 * ((index as f64 + 0.5) / series.len() as f64 - 0.5);
        for (x, mark) in (0..).map(f64::from).zip(marks) {
            if let Some((share, interval)) = mark.measured {
                plot.point(index, [x + shift, share], interval, &format!("move {}", mark.number));
            }
        }
    }
    let name = |(index, account): (usize, &Account)| {
        let role = if index == 0 { "as played" } else { "run again" };
        format!("{}, {role} ({})", account.backend, provenance(account))
    };
    let names = Vec::from_iter(review.accounts().enumerate().map(name));
    Some(Captioned {
        caption: caption.to_owned(),
        svg: plot::with_key(plot.finish(caption), caption, &names),
    })
}

pub fn overview(review: &Review) -> Vec<Vec<Captioned>> {
    let measurements = along_the_game(
        review,
        "Each measurement's outcome, against its exact chance",
        "share of valid shots",
        |account| {
            let marks = account.measurements.iter().map(|own| Mark {
                number: own.number,
                exact: own.odds[&own.outcome],
                classical: None,
                measured: own
                    .measured
                    .get(&own.outcome)
                    .copied()
                    .zip(own.measured_interval.get(&own.outcome).copied()),
            });
            marks.collect()
        },
    );
    let merges = along_the_game(
        review,
        "Each merge's arrivals, against the exact chance and a coin's (dotted)",
        "share of shots",
        |account| {
            let marks = account.merges.iter().map(|own| Mark {
                number: own.number,
                exact: own.exact,
                classical: Some(own.classical),
                measured: own.measured.zip(own.measured_interval),
            });
            marks.collect()
        },
    );
    measurements.into_iter().chain(merges).map(|plot| vec![plot]).collect()
}

pub fn histogram_of(Sample { case, trial, .. }: &Sample, series: usize) -> Svg {
    histogram(case, trial, series, histogram_top(case, [trial]))
}

/// One for each circuit that has shots.
pub fn histograms(review: &Review) -> Vec<Captioned> {
    let mut plots = Vec::new();
    for (series, account) in review.accounts().enumerate() {
        let measurements = account.measurements.iter().map(|own| (own.number, &own.sample));
        for (number, sample) in
            measurements.chain(account.merges.iter().map(|own| (own.number, &own.sample)))
        {
            let Some(sample) = sample else { continue };
            let caption =
                format!("Move {number} on {} ({})", sample.backend, sample.origin.words());
            plots.push(Captioned { caption, svg: histogram_of(sample, series) });
        }
    }
    plots
}
