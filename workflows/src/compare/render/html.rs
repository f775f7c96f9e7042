//! A comparison's page.

use ketboard_backends::Origin;
use ketboard_circuits::draw;
use ketboard_support::{format::headed, text::markup};

use super::{chip::chip, plots, tables};
use crate::{
    circuits::decoding::shares,
    compare::{ComparisonReport, report::BackendReport, study::Kind},
    report::{
        page::{figure, page, row, table, tag},
        plot,
        statistics::share_interval,
    },
};

/// Larger circuits are listed but not drawn.
const MOST_DRAWN: usize = 600;

fn legend(report: &ComparisonReport) -> String {
    let entry = |(series, backend): (usize, &BackendReport)| {
        let swatch = plot::document(14.0, 12.0, "", &plot::marker(series, 7.0, 6.0));
        format!(
            "<span>{swatch} {} ({})</span>\n",
            markup(&backend.run.backend),
            backend.run.provenance()
        )
    };
    format!(
        "<p class=\"legend\">{}</p>\n",
        report.backends.iter().enumerate().map(entry).collect::<String>()
    )
}

fn boards(report: &ComparisonReport) -> String {
    let subject = &report.study.subject;
    let decides = subject.cases.iter().any(|case| !case.squares.is_empty());
    let Some(board) = subject.board.as_ref().filter(|_| decides) else { return String::new() };
    let drawn = |shares: &dyn Fn(usize) -> Vec<f64>| {
        let mut board = board.clone();
        // The other clouds were not measured.
        let outcomes = || subject.cases.iter().flat_map(|case| &case.outcomes);
        board.pieces.retain(|piece| {
            !piece.quantum
                || piece
                    .name
                    .as_ref()
                    .is_none_or(|name| outcomes().any(|outcome| outcome.pieces.contains(name)))
        });
        for (place, case) in subject.cases.iter().enumerate() {
            board.reweigh(&case.squares, &case.outcomes, &shares(place));
        }
        board.svg()
    };
    let measured = report.backends.iter().map(|backend| {
        let run = backend.run;
        let board = drawn(&|case| shares(&run.trials[case].tally(&subject.cases[case])));
        figure(&run.backend, run.origin.words(), &board)
    });
    let exact = figure("Exact", "by the rules", &drawn(&|case| subject.cases[case].odds()));
    let note = "Each measured board gives the share of all shots that were valid and had a piece on the square.";
    tag("h2", "", "The board")
        + &tag("p", "note", note)
        + &row("boards", [exact].into_iter().chain(measured))
}

fn histograms(report: &ComparisonReport, index: usize) -> String {
    let case = &report.study.subject.cases[index];
    let tops = report.study.runs.iter().flat_map(|run| {
        run.trials[index]
            .tally(case)
            .into_iter()
            .map(|count| share_interval(count, run.trials[index].shots())[1])
    });
    let largest = tops.chain(case.odds()).fold(0.0, f64::max);
    let figures = report.backends.iter().enumerate().map(|(series, backend)| {
        let aside = format!("raw {}", tables::estimate(Some(&backend.circuits[index].figures.tvd)));
        figure(
            &backend.run.backend,
            &aside,
            &plots::histogram(case, &backend.run.trials[index], series, largest),
        )
    });
    let note = "Dashes mark the exact odds and whiskers 95% intervals. Bitstrings marked ✗ are invalid. Of many outcomes, the likeliest are shown.";
    tag("p", "note", note) + &row("", figures)
}

/// One circuit as each backend ran it. A twin ran its original's, so it is left out.
fn circuits(report: &ComparisonReport, index: usize) -> String {
    let mut html = String::new();
    for (series, backend) in
        report.backends.iter().enumerate().filter(|(_, backend)| backend.run.twin_of.is_none())
    {
        let (run, own) = (backend.run, &backend.circuits[index]);
        html += &tag("h3", "", &tables::size(backend, index));
        if own.circuit.ops().count() <= MOST_DRAWN {
            let mut untitled = own.circuit.clone();
            untitled.title.clear();
            if let Ok(svg) = draw::svg([&untitled], 1030) {
                html += &format!("<figure>{svg}</figure>\n");
            }
        }
        if let Some(device) = run.device.as_ref().filter(|device| device.fits(&own.circuit)) {
            let place = figure(
                &format!("Its place on {}", device.name),
                "red dashes are broken",
                &chip(device, &own.circuit, series),
            );
            let budget = plots::budget(&own.budget, own.figures.tvd.value, series);
            let budget = (!own.budget.is_empty()).then(|| {
                figure("Error budget", "the model's raw distance from each source alone", &budget)
            });
            html += &row("", [place].into_iter().chain(budget));
        }
        let program: Vec<String> = run.trials[index].qasm.lines().map(markup).collect();
        html += &format!(
            "<details><summary>The OpenQASM</summary><pre>{}</pre></details>\n",
            program.join("\n")
        );
    }
    html
}

fn provenance(report: &ComparisonReport) -> String {
    let line = |backend: &BackendReport| {
        let run = backend.run;
        let calibration = run
            .device
            .as_ref()
            .map_or("-".into(), |device| format!("{}, {}", device.name, device.date));
        let ids: Vec<&str> = run.jobs.iter().map(|job| job.id.as_deref().unwrap_or("-")).collect();
        vec![
            run.backend.clone(),
            calibration,
            run.jobs.first().map_or("-".into(), |job| job.started.clone()),
            ids.join(" "),
        ]
    };
    let header = ["backend", "calibration", "started", "jobs"];
    let mut sources: Vec<String> = report
        .study
        .runs
        .iter()
        .flat_map(|run| &run.device)
        .map(|device| format!("{}: {}.", device.name, device.source))
        .collect();
    sources.sort();
    sources.dedup();
    sources.push(format!(
        "Seed {}, {} mode, ketboard {}.",
        report.study.seed, report.study.mode, report.study.version
    ));
    let notes: String = sources.iter().map(|line| tag("p", "note", line)).collect();
    tag("h2", "", "Where the figures come from")
        + &table("", headed(&header, report.backends.iter().map(line)))
        + &notes
}

pub fn html(report: &ComparisonReport) -> String {
    let subject = &report.study.subject;
    let mut body = tag("h1", "", &subject.title);
    if report.study.runs.iter().all(|run| run.origin == Origin::Simulated) {
        body += &tag(
            "p",
            "banner",
            "Every shot in this report is simulated. None comes from a real processor.",
        );
    }
    body.extend(tables::findings(report).iter().map(|line| tag("p", "finding", line)));
    let keyed = |caption: &str, aside: &str, svg: fn(&ComparisonReport) -> String| {
        figure(caption, aside, &svg(report)) + &legend(report)
    };
    body += &match subject.kind {
        Kind::Fringe => keyed(
            "The fringe",
            "the dotted curve is exact, and the solid ones are fits",
            plots::fringe,
        ),
        Kind::Set => keyed("Error against two-qubit gates", "with 95% intervals", plots::errors),
        Kind::Trace => keyed(
            "Error move by move",
            "the mean over the circuits of each position that has any",
            plots::errors,
        ),
        Kind::Repeats => keyed("Error in each repeat", "with 95% intervals", plots::errors),
        Kind::Position | Kind::Program => String::new(),
    };
    body += &table("summary", tables::summary(report));
    let means = if subject.cases.len() > 1 {
        format!(" Each figure is the mean over {} circuits.", subject.cases.len())
    } else {
        String::new()
    };
    body += &tag("p", "note", &(tables::READING.to_owned() + &means));
    body += &tag("p", "note", &tables::sources(report).join(" "));
    if subject.kind.is_single() {
        body += &boards(report);
        for (index, case) in subject.cases.iter().enumerate() {
            body += &(tag("h2", "", &case.title)
                + &histograms(report, index)
                + &circuits(report, index));
        }
    } else if subject.kind == Kind::Fringe {
        let sample = subject.points[1].cases[0];
        body += &(tag("h2", "", &format!("The circuit, with {}", subject.cases[sample].title))
            + &circuits(report, sample));
    }
    if !report.pairs.is_empty() {
        body += &(tag("h2", "", "Backend against backend") + &table("", tables::pairs(report)));
    }
    page(&subject.title, &(body + &provenance(report)))
}
