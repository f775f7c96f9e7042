//! The report of an experiment: length, branching and results for each cell.

use ketboard_support::{
    format::{Rows, text_table},
    text::plain,
};
use serde_json::{Value, json};

use super::{
    SavedRun,
    notes::{heading, incidents, notes},
    saved_run::CellResults,
    schedule::Cell,
    sweep_plots,
    tally::Tally,
};
use crate::{
    error::{Result, refuse},
    report::{
        Report, csv, page, plot,
        statistics::{score, share_interval},
    },
    session::game_named,
};

const READING: &str = "Each ±, range and error bar is a 95% confidence interval. Branching is the mean number of legal moves.";

/// A value with its 95% interval.
pub type Figure = (f64, [f64; 2]);

impl Tally {
    /// Each figure by its name in JSON.
    pub(super) fn figures(&self) -> [(&'static str, Figure); 6] {
        let about = |value: f64, margin: f64| (value, [(value - margin).max(0.0), value + margin]);
        let games = self.games().max(1);
        let [white, black, draws] = self.results.map(|count| {
            (count as f64 / games as f64, share_interval(count as usize, games as usize))
        });
        [
            ("mean_moves", about(self.mean_moves(), self.moves_margin())),
            ("mean_branching", about(self.branching(), self.branching_margin())),
            ("white", white),
            ("black", black),
            ("draws", draws),
            ("white_score", score(self.results)),
        ]
    }

    /// For each kind of move, how many a game had from White, Black, its winner and its loser.
    fn event_rates(
        &self,
        names: &'static [&'static str],
    ) -> impl Iterator<Item = (&'static str, [Option<f64>; 4])> {
        let games = [self.games(), self.results[0] + self.results[1]];
        let rate = move |row: usize, kind: usize| {
            (games[row / 2] > 0).then(|| self.events[row][kind] as f64 / games[row / 2] as f64)
        };
        names
            .iter()
            .enumerate()
            .map(move |(kind, &name)| (name, [0, 1, 2, 3].map(|row| rate(row, kind))))
    }
}

const ROLES: [&str; 4] = ["white", "black", "winner", "loser"];

/// An experiment's length, branching and results for each combination of options.
pub struct Experiment {
    run: SavedRun,
    events: &'static [&'static str],
}

impl Experiment {
    /// The report of a run whose games all have the same two agents.
    pub fn of(run: &SavedRun) -> Result<Self> {
        let cells = &run.schedule.cells;
        if cells.iter().any(|cell| cell.agents != cells[0].agents) {
            return refuse("this run is a tournament, not an experiment");
        }
        Ok(Self { run: run.without_empty_cells()?, events: game_named(&run.schedule.game)?.events })
    }

    fn cells(&self) -> impl Iterator<Item = (&Cell, &Tally)> {
        self.run.schedule.cells.iter().zip(self.run.results.iter().map(|own| &own.tally))
    }

    fn summary(&self) -> String {
        let (schedule, [white, black]) = (&self.run.schedule, &self.run.schedule.cells[0].agents);
        plain(&format!(
            "White is {white} and Black is {black}. {} Seed {}.",
            schedule.outcomes(),
            schedule.seed
        ))
    }

    /// A table with a column for each swept option, and then these.
    fn rows(&self, header: Vec<String>, cells: impl Fn(&Tally) -> Vec<String>) -> Rows {
        let swept = self.run.schedule.swept();
        let row = |(cell, tally): (&Cell, &Tally)| {
            swept
                .iter()
                .map(|(name, _)| plain(cell.options.get(name).unwrap_or_default()))
                .chain(cells(tally))
                .collect()
        };
        let header = swept.iter().map(|(name, _)| plain(name)).chain(header).collect();
        [header].into_iter().chain(self.cells().map(row)).collect()
    }

    fn results(&self) -> Rows {
        let header = ["games", "moves", "stdev", "branching", "White wins", "Black wins", "draws"];
        self.rows(header.map(String::from).to_vec(), |tally| {
            let [moves, branching, shares @ .., _] = tally.figures().map(|(_, figure)| figure);
            let mean = |(value, [_, high]): Figure, digits: usize| match high - value {
                margin if margin.is_nan() => format!("{value:.digits$}"),
                margin => format!("{value:.digits$} ± {margin:.digits$}"),
            };
            let share = |(share, [low, high]): Figure| {
                format!("{:.1}% ({:.1}-{:.1})", 100.0 * share, 100.0 * low, 100.0 * high)
            };
            let plain = [
                tally.games().to_string(),
                mean(moves, 1),
                format!("{:.1}", tally.stdev_moves()),
                mean(branching, 2),
            ];
            plain.into_iter().chain(shares.map(share)).collect()
        })
    }

    /// Nothing, if no game had a move of any kind that is counted.
    fn kinds(&self) -> Option<Rows> {
        let rate = |rate: Option<f64>| rate.map_or("-".into(), |rate| format!("{rate:.2}"));
        self.cells()
            .any(|(_, tally)| tally.events.as_flattened().iter().any(|&count| count > 0))
            .then(|| {
                self.rows(self.events.iter().map(ToString::to_string).collect(), |tally| {
                    tally
                        .event_rates(self.events)
                        .map(|(_, [.., winner, loser])| {
                            format!("{} / {}", rate(winner), rate(loser))
                        })
                        .collect()
                })
            })
    }
}

const KINDS: &str = "Moves of each kind in a game that was won, by its winner / its loser";

impl Report for Experiment {
    fn text(&self, _width: usize) -> String {
        let aligned = |rows: Rows| text_table(&">".repeat(rows[0].len()), rows);
        let kinds =
            self.kinds().map_or(String::new(), |rows| format!("\n{KINDS}:\n{}", aligned(rows)));
        let notes = notes(&self.run, READING);
        format!(
            "{}\n{}\n\n{}{kinds}\n{notes}",
            self.run.schedule.title(),
            self.summary(),
            aligned(self.results())
        )
    }

    fn json(&self) -> Result<Value> {
        let cell = |((cell, tally), own): ((&Cell, &Tally), &CellResults)| {
            let mut fields = json!({"options": cell.options, "games": tally.games(), "moves": tally.moves, "stdev_moves": tally.stdev_moves()});
            for (name, (value, interval)) in tally.figures() {
                (fields[name], fields[format!("{name}_interval")]) =
                    (json!(value), json!(interval));
            }
            let rates = |(name, rates): (&str, [Option<f64>; 4])| {
                (name.replace(' ', "_"), ROLES.into_iter().zip(rates).collect::<Value>())
            };
            fields["events"] = tally.event_rates(self.events).map(rates).collect();
            fields["ranges"] =
                own.done.iter().map(|games| json!([games.start, games.end])).collect();
            (fields["stopped"], fields["rejected_shots"]) =
                (json!(tally.stopped), json!(tally.rejected_shots));
            fields["engine_failures"] = json!(tally.engine_failures);
            (fields["forfeits"], fields["first_forfeits"]) =
                (json!(tally.forfeits), json!(tally.first_forfeits));
            fields
        };
        let (mut report, [white, black]) =
            (Value::from(heading(&self.run)), &self.run.schedule.cells[0].agents);
        report["agents"] = json!({"white": white, "black": black});
        report["cells"] = self.cells().zip(&self.run.results).map(cell).collect();
        Ok(report)
    }

    fn csv(&self) -> Result<String> {
        let row = |(cell, tally): (&Cell, &Tally)| {
            let mut row: Vec<_> = cell
                .options
                .iter()
                .map(|(name, value)| (csv::inert(name), csv::inert(value)))
                .collect();
            let mut add =
                |name: &str, value: &dyn ToString| row.push((name.to_owned(), value.to_string()));
            add("white_agent", &cell.agents[0]);
            add("black_agent", &cell.agents[1]);
            add("outcomes", &csv::inert(self.run.schedule.backend.as_deref().unwrap_or("exact")));
            for (name, count) in [
                ("games", tally.games()),
                ("moves", tally.moves),
                ("stopped", tally.stopped),
                ("forfeits", tally.forfeits),
            ] {
                add(name, &count);
            }
            add("stdev_moves", &tally.stdev_moves());
            for (name, figure) in tally.figures() {
                csv::figure(name, Some(figure)).iter().for_each(|(name, cell)| add(name, cell));
            }
            for (name, rates) in tally.event_rates(self.events) {
                for (role, rate) in ROLES.iter().zip(rates) {
                    add(
                        &format!("{role}_{}", name.replace(' ', "_")),
                        &rate.map_or(String::new(), |rate| rate.to_string()),
                    );
                }
            }
            row
        };
        csv::write(self.cells().map(row))
    }

    fn svg(&self) -> Option<String> {
        Some(plot::sheet(&sweep_plots::plots(&self.run)))
    }

    fn html(&self) -> Option<String> {
        let title = self.run.schedule.title();
        let mut body = page::tag("h1", "", &title) + &page::tag("p", "finding", &self.summary());
        body.extend(incidents(&self.run).iter().map(|line| page::tag("p", "banner", line)));
        body.extend(sweep_plots::plots(&self.run).iter().map(|row| {
            page::row("", row.iter().map(|(caption, svg)| page::figure(caption, "", svg)))
        }));
        body += &(page::tag("h2", "", "Results")
            + &page::table("", self.results())
            + &page::tag("p", "note", READING));
        body.extend(self.kinds().map(|rows| page::tag("h2", "", KINDS) + &page::table("", rows)));
        Some(page::page(&title, &body))
    }
}
