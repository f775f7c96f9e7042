//! The plots of a report.

use std::f64::consts::TAU;

use ketboard_support::text::quote;

use crate::{
    compare::{
        fits::Expected,
        report::{ComparisonReport, PointReport},
        study::{BackendRun, Case, Kind, Trial},
    },
    report::{
        plot::{self, Captioned, GREY, INK, INVALID, Plot, Svg, colour, label},
        statistics::share_interval,
    },
};

const WIDE: [f64; 2] = [900.0, 400.0];
const DASHED: &str = r#"stroke-dasharray="6 4" stroke-width="1.5""#;
const MOST_VALID_BARS: usize = 24;
const MOST_INVALID_BARS: usize = 6;

/// The shares of the likeliest outcomes and of the commonest invalid bitstrings, up to `largest`.
pub fn histogram(case: &Case, trial: &Trial, series: usize, largest: f64) -> Svg {
    let tally = trial.tally(case);
    let shown = case.likeliest(MOST_VALID_BARS);
    let shots = trial.shots();
    let mut bars: Vec<_> = shown
        .iter()
        .map(|&index| {
            (case.outcomes[index].name.clone(), tally[index], Some(case.outcomes[index].chance))
        })
        .collect();
    let mut invalid: Vec<_> =
        trial.counts.iter().filter(|(bits, _)| !trial.valid.contains_key(bits)).collect();
    invalid.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
    let rest: usize = invalid.iter().skip(MOST_INVALID_BARS).map(|(_, count)| **count).sum();
    bars.extend(
        invalid
            .iter()
            .take(MOST_INVALID_BARS)
            .map(|(bits, count)| (format!("✗ {bits}"), **count, None)),
    );
    if rest > 0 {
        bars.push(("✗ others".to_owned(), rest, None));
    }

    let longest = bars.iter().map(|bar| quote(&bar.0).chars().count()).max().unwrap_or(0) as f64;
    let bottom = 22.0 + 6.0 * longest;
    let count = bars.len() as f64;
    let mut plot = Plot::new(
        [90.0 + (34.0 * count).clamp(170.0, 800.0), 210.0 + bottom],
        bottom,
        [-0.6, count - 0.4],
        largest,
        "share of shots",
    );
    for (x, (name, seen, exact)) in (0..).map(f64::from).zip(bars) {
        let paint = if exact.is_some() {
            format!(r#"fill="{}" fill-opacity="0.75""#, colour(series))
        } else {
            format!(r##"fill="#fbdcdc" stroke="{INVALID}""##)
        };
        plot.bar(x, (seen as f64 / shots as f64).min(largest), &paint);
        plot.error_bar(x, share_interval(seen, shots).map(|end| end.min(largest)), INK);
        plot.bar_label(x, if exact.is_some() { INK } else { INVALID }, &quote(&name));
        if let Some(exact) = exact {
            let dashes = r#"stroke-width="1.6" stroke-dasharray="4 2""#;
            plot.line(&[[x - 0.46, exact], [x + 0.46, exact]], INK, dashes);
        }
    }
    plot.finish("A histogram of the shots")
}

/// The top of a histogram that shows these trials of a case.
pub fn histogram_top<'a>(case: &Case, trials: impl IntoIterator<Item = &'a Trial>) -> f64 {
    let mut largest = case.odds().into_iter().fold(0.0, f64::max);
    for trial in trials {
        for count in trial.tally(case) {
            largest = largest.max(share_interval(count, trial.shots())[1]);
        }
    }
    largest
}

/// One for each backend, on one scale.
pub fn histograms(report: &ComparisonReport, index: usize) -> Vec<Svg> {
    let case = &report.study.subject.cases[index];
    let trials = || report.study.runs.iter().map(|run| &run.trials[index]);
    let top = histogram_top(case, trials());
    trials().enumerate().map(|(series, trial)| histogram(case, trial, series, top)).collect()
}

/// One plot over all the circuits and a note on it, unless each circuit is shown by itself.
pub fn overview(report: &ComparisonReport) -> Option<(Captioned, &'static str)> {
    let kind = report.study.subject.kind;
    let (caption, detail) = match kind {
        Kind::Fringe => ("The fringe", "the dotted curve is exact, and the solid ones are fits"),
        Kind::Set => ("Error against two-qubit gates", "each position's mean, with 95% intervals"),
        Kind::Trace => {
            ("Error move by move", "the mean over the circuits of each position that has any")
        }
        Kind::Repeats => ("Error in each repeat", "the mean over its circuits, with 95% intervals"),
        Kind::Position | Kind::Program => return None,
    };
    let plot = if kind == Kind::Fringe { fringe(report) } else { errors(report) };
    let name = |run: &BackendRun| format!("{} ({})", run.name(), run.provenance());
    let svg = plot::with_key(plot, caption, &Vec::from_iter(report.study.runs.iter().map(name)));
    Some((Captioned { caption: caption.to_owned(), svg }, detail))
}

/// Every plot, in rows. Each caption says where its shots come from, since it may be shown alone.
pub fn all(report: &ComparisonReport) -> Vec<Vec<Captioned>> {
    if let Some((plot, _)) = overview(report) {
        return vec![vec![plot]];
    }
    let mut rows = Vec::new();
    for (index, case) in report.study.subject.cases.iter().enumerate() {
        let plots = report.backends.iter().zip(histograms(report, index));
        for (series, (backend, svg)) in plots.enumerate() {
            let source = format!("{} ({})", backend.run.name(), backend.run.provenance());
            let mut row = vec![Captioned { caption: format!("{source}: {}", case.title), svg }];
            let own = &backend.circuits[index];
            if !own.budget.is_empty() {
                let svg = budget(&own.budget, own.figures.tvd.value, series);
                row.push(Captioned { caption: format!("Error budget of {source}"), svg });
            }
            rows.push(row);
        }
    }
    rows
}

/// A bar for each source of error, and one for what the shots showed.
pub fn budget(lines: &[Expected], measured: f64, series: usize) -> Svg {
    let named = lines.iter().map(|line| {
        (if line.source == "all" { "all together" } else { line.source }, line.tvd, "#9ca3af")
    });
    let rows: Vec<_> = named.chain([("these shots", measured, colour(series))]).collect();
    let largest = rows.iter().map(|row| row.1).fold(1e-9, f64::max);
    let bar = |(y, &(name, tvd, ink)): (f64, &(&str, f64, &str))| {
        let length = 220.0 * tvd / largest;
        let bar = format!(
            r#"<rect x="130" y="{}" width="{length:.1}" height="16" fill="{ink}"/>"#,
            y - 12.0
        );
        label(122.0, y, r#"text-anchor="end""#, name)
            + &bar
            + &label(136.0 + length, y, "", &format!("{tvd:.4}"))
    };
    let body: String = (0..).map(|row| 18.0 + 24.0 * f64::from(row)).zip(&rows).map(bar).collect();
    plot::document(410.0, 8.0 + 24.0 * rows.len() as f64, "The error budget", &body)
}

/// The raw distance against two-qubit gates for a set, or else against moves or repeats.
fn errors(report: &ComparisonReport) -> Svg {
    let kind = report.study.subject.kind;
    let in_order = kind != Kind::Set;
    let points = || report.backends.iter().flat_map(|backend| &backend.points);
    let x_of = |point: &PointReport| {
        if in_order { point.x } else { point.two_qubit_gates }
    };
    let ticks = plot::ticks(points().map(x_of).fold(1.0, f64::max), 1.0);
    let largest = points().map(|point| point.figures.tvd.interval()[1]).fold(0.0, f64::max);
    let mut plot = Plot::new(
        WIDE,
        42.0,
        [0.0, ticks[ticks.len() - 1]],
        largest,
        "raw distance from the exact odds",
    );
    plot.x_axis(
        match kind {
            Kind::Trace => "move",
            Kind::Repeats => "repeat",
            _ => "two-qubit gates in a circuit",
        },
        ticks.iter().map(|&tick| (tick, tick.to_string())),
    );
    for (series, backend) in report.backends.iter().enumerate() {
        for run in backend.points.chunk_by(|a, b| in_order && b.x == a.x + 1.0) {
            plot.line(
                &run.iter().map(|point| [x_of(point), point.figures.tvd.value]).collect::<Vec<_>>(),
                colour(series),
                r#"stroke-width="1.5""#,
            );
        }
        for point in &backend.points {
            plot.point(
                series,
                [x_of(point), point.figures.tvd.value],
                point.figures.tvd.interval(),
                point.label,
            );
        }
    }
    plot.finish("The raw distance from the exact odds")
}

fn fringe(report: &ComparisonReport) -> Svg {
    let subject = &report.study.subject;
    let mut plot =
        Plot::new(WIDE, 42.0, [-0.05, TAU], 1.0, "share of shots in which the piece arrives");
    plot.x_axis(
        "phase turned on one part",
        (0..=8).map(|eighth| (TAU * f64::from(eighth) / 8.0, format!("{}°", 45 * eighth))),
    );
    let curve = |height: &dyn Fn(f64) -> f64| {
        (0..=120)
            .map(|step| TAU * f64::from(step) / 120.0)
            .map(|phase| [phase, height(phase).clamp(0.0, 1.0)])
            .collect::<Vec<_>>()
    };
    plot.line(&curve(&|_| 0.5), GREY, DASHED);
    plot.note([TAU / 2.0, 0.5], "coin flips");
    plot.line(&curve(&|phase| (phase / 2.0).cos().powi(2)), INK, r#"stroke-dasharray="2 3""#);
    for (series, backend) in report.backends.iter().enumerate() {
        let Some(fit) = backend.fringe else { continue };
        plot.line(
            &curve(&|phase| fit.mean + fit.cos * phase.cos() + fit.sin * phase.sin()),
            colour(series),
            r#"stroke-width="1.5""#,
        );
        for point in &subject.points {
            let (arrived, shots) = subject.arrivals(backend.run, point.cases[0]);
            plot.point(
                series,
                [point.x, arrived as f64 / shots as f64],
                share_interval(arrived, shots),
                &point.label,
            );
        }
    }
    plot.finish("The interference fringe")
}
