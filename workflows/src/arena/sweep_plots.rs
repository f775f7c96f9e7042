//! An experiment's plots: its figures along a sweep or, for one cell, its lengths and results.

use std::collections::BTreeSet;

use super::{figures::Figure, saved_run::SavedRun, tally::Tally};
use crate::report::plot::{self, Captioned, INK, Plot};

const SIZE: [f64; 2] = [490.0, 290.0];
/// More rows of plots than this would say less than the table does.
const MOST_PANELS: usize = 12;
const MOST_SERIES: usize = 6;
/// The figures that are plotted: their places among a tally's, their captions and their axes.
const PLOTTED: [(usize, &str, &str); 4] = [
    (0, "Length", "moves"),
    (4, "Draws", "share of games"),
    (1, "Branching", "legal moves"),
    (5, "White's score", "points a game"),
];

fn one_cell(tally: &Tally) -> Vec<Captioned> {
    let counts = &tally.lengths.counts;
    let width = f64::from(1_u32 << tally.lengths.doublings);
    let shares: Vec<f64> =
        counts.iter().map(|&count| count as f64 / tally.games().max(1) as f64).collect();
    let ticks = plot::ticks(counts.len() as f64 * width, 1.0);
    let end = ticks[ticks.len() - 1] / width;
    let mut lengths = Plot::new(
        SIZE,
        40.0,
        [0.0, end],
        shares.iter().copied().fold(0.0, f64::max),
        "share of games",
    );
    lengths.x_axis("moves", ticks.iter().map(|tick| (tick / width, tick.to_string())));
    let fill = format!(r#"fill="{}""#, plot::colour(0));
    for (bin, share) in (0..).zip(shares) {
        lengths.bar(f64::from(bin) + 0.5, share, &fill);
    }

    let mut results = Plot::new(SIZE, 40.0, [-0.5, 2.5], 1.0, "share of games");
    results.x_axis(
        "",
        [0.0, 1.0, 2.0].into_iter().zip(["White wins", "Black wins", "draws"].map(String::from)),
    );
    for (place, (_, (share, interval))) in (0..3).zip(&tally.figures()[2..]) {
        results.bar(place.into(), *share, &fill);
        results.error_bar(place.into(), *interval, INK);
    }
    [("Length", lengths), ("Results", results)]
        .map(|(caption, plot)| Captioned { caption: caption.to_owned(), svg: plot.finish(caption) })
        .into()
}

/// Rows of plots, each with its caption. The option with the most values runs along the x axis,
/// the next makes the lines, and any others get plots of their own.
pub fn plots(run: &SavedRun) -> Vec<Vec<Captioned>> {
    let mut swept = run.schedule.swept();
    swept.sort_by_key(|(_, values)| std::cmp::Reverse(values.len()));
    let Some(((across, values), rest)) = swept.split_first() else {
        return vec![one_cell(&run.results[0].tally)];
    };
    // An option that only follows the x axis, as `rows` follows `size`, must not cut the lines up.
    let pairs = |name: &str| {
        BTreeSet::from_iter(
            run.schedule.cells.iter().map(|cell| [cell.setting(across), cell.setting(name)]),
        )
    };
    let rest: Vec<_> =
        rest.iter().filter(|(name, _)| pairs(name).len() > values.len()).cloned().collect();
    let has_lines = rest.first().is_some_and(|(_, values)| values.len() <= MOST_SERIES);
    let (lines, others) = rest.split_at(if has_lines { 1 } else { 0 });
    let numbers = values
        .iter()
        .map(|value| value.parse().ok().filter(|number: &f64| number.abs() < 1e12))
        .collect::<Option<Vec<f64>>>();
    let places = numbers.unwrap_or_else(|| (0..values.len()).map(|place| place as f64).collect());
    let least = places.iter().copied().fold(f64::MAX, f64::min);
    let most = places.iter().copied().fold(f64::MIN, f64::max);
    let margin = (most - least).max(1e-6) / 20.0;

    // For each panel and each line in it, the points.
    type Lines<'a> = Vec<(String, Vec<(f64, &'a Tally)>)>;
    let mut panels: Vec<(String, Lines)> = Vec::new();
    for (cell, own) in run.schedule.cells.iter().zip(&run.results) {
        let label = |options: &[(&str, Vec<String>)]| {
            options
                .iter()
                .map(|(name, _)| format!("{name}={}", cell.setting(name)))
                .collect::<Vec<_>>()
                .join(" ")
        };
        let place = values.iter().position(|value| *value == cell.setting(across));
        let points = entry(entry(&mut panels, label(others)), label(lines));
        if let Some(place) = place {
            points.push((places[place], &own.tally));
        }
    }
    let draw = |(panel, lines): &(String, Lines), (figure, caption, axis): (usize, &str, &str)| {
        let of = |tally: &Tally| -> Figure { tally.figures()[figure].1 };
        let points = lines.iter().flat_map(|(_, points)| points);
        let largest = if figure < 2 {
            points.map(|(_, tally)| of(tally).1[1]).fold(1.0, f64::max)
        } else {
            1.0
        };
        let mut plot = Plot::new(SIZE, 40.0, [least - margin, most + margin], largest, axis);
        let ticks = places.iter().zip(values).step_by(values.len().div_ceil(14));
        plot.x_axis(across, ticks.map(|(&x, value)| (x, value.clone())));
        for (series, (label, points)) in lines.iter().enumerate() {
            let mut path: Vec<[f64; 2]> =
                points.iter().map(|(x, tally)| [*x, of(tally).0]).collect();
            path.sort_by(|a, b| a[0].total_cmp(&b[0]));
            plot.line(&path, plot::colour(series), r#"stroke-width="1.5""#);
            for (x, tally) in points {
                let (value, interval) = of(tally);
                plot.point(series, [*x, value], interval, &format!("{label} {value:.3}"));
            }
            if !label.is_empty() {
                plot.key(series, label);
            }
        }
        let caption =
            if panel.is_empty() { caption.to_owned() } else { format!("{caption}, {panel}") };
        let svg = plot.finish(&caption);
        Captioned { caption, svg }
    };
    panels.truncate(MOST_PANELS);
    match &panels[..] {
        [only] => PLOTTED
            .chunks(2)
            .map(|pair| pair.iter().map(|&plotted| draw(only, plotted)).collect())
            .collect(),
        _ => PLOTTED
            .iter()
            .map(|&plotted| panels.iter().map(|panel| draw(panel, plotted)).collect())
            .collect(),
    }
}

/// The list under a label, in a list of such that keeps the order in which they came.
fn entry<T>(lists: &mut Vec<(String, Vec<T>)>, label: String) -> &mut Vec<T> {
    let place = lists.iter().position(|(own, _)| *own == label).unwrap_or_else(|| {
        lists.push((label, Vec::new()));
        lists.len() - 1
    });
    &mut lists[place].1
}
