//! The report of an experiment: length, branching and results for each cell.

use ketboard_games::OWN_EVENTS;
use ketboard_support::{
    format::{Rows, text_table},
    text::plain,
};
use maud::html;
use serde_json::{Value, json};

use super::{
    figures::Figure,
    notes::{heading, incidents, notes},
    saved_run::{CellResults, SavedRun},
    schedule::Cell,
    sweep_plots,
    tally::Tally,
};
use crate::{
    error::{Result, refuse},
    report::{Report, csv, page, plot},
    session::game_named,
};

const READING: &str = "Each ±, range and error bar is a 95% confidence interval. Branching is the mean number of legal moves. Moves, measurements and rejected shots are means for a game.";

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
        let events = if run.schedule.rules.is_some() {
            OWN_EVENTS
        } else {
            game_named(&run.schedule.game)?.events
        };
        Ok(Self { run: run.without_empty_cells()?, events })
    }

    fn cells(&self) -> impl Iterator<Item = (&Cell, &Tally)> {
        self.run.schedule.cells.iter().zip(self.run.results.iter().map(|own| &own.tally))
    }

    fn summary(&self) -> String {
        let schedule = &self.run.schedule;
        let [white, black] = &schedule.cells[0].agents;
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
            swept.iter().map(|(name, _)| plain(&cell.setting(name))).chain(cells(tally)).collect()
        };
        let header = swept.iter().map(|(name, _)| plain(name)).chain(header).collect();
        [header].into_iter().chain(self.cells().map(row)).collect()
    }

    fn results(&self) -> Rows {
        let has_shots = self.run.schedule.backend.is_some();
        let mut header = vec![
            "games",
            "moves",
            "stdev",
            "branching",
            "White wins",
            "Black wins",
            "draws",
            "measurements",
        ];
        if has_shots {
            header.push("rejected shots");
        }
        self.rows(header.into_iter().map(String::from).collect(), |tally| {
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
            let mut cells = Vec::from_iter(plain.into_iter().chain(shares.map(share)));
            cells.push(tally.measurements().map_or("-".into(), |figure| mean(figure, 1)));
            if has_shots {
                cells.push(format!(
                    "{:.1}",
                    tally.rejected_shots as f64 / tally.games().max(1) as f64
                ));
            }
            cells
        })
    }

    /// Nothing, if no game had a move of any kind that is counted.
    fn kinds(&self) -> Option<Rows> {
        if self
            .cells()
            .all(|(_, tally)| tally.events.as_flattened().iter().all(|&count| count == 0))
        {
            return None;
        }
        let rate = |rate: Option<f64>| rate.map_or("-".into(), |rate| format!("{rate:.2}"));
        let header = self.events.iter().map(ToString::to_string).collect();
        Some(self.rows(header, |tally| {
            let rates = tally.event_rates(self.events);
            rates
                .map(|(_, [.., winner, loser])| format!("{} / {}", rate(winner), rate(loser)))
                .collect()
        }))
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
                fields[name] = json!(value);
                fields[format!("{name}_interval")] = json!(interval);
            }
            let rates = |(name, rates): (&str, [Option<f64>; 4])| {
                (name.replace(' ', "_"), ROLES.into_iter().zip(rates).collect::<Value>())
            };
            fields["events"] = tally.event_rates(self.events).map(rates).collect();
            fields["ranges"] =
                own.done.iter().map(|games| json!([games.start, games.end])).collect();
            fields["mean_measurements"] = json!(tally.measurements().map(|(mean, _)| mean));
            fields["mean_measurements_interval"] =
                json!(tally.measurements().map(|(_, interval)| interval));
            if let Some(scale) = cell.noise_scale {
                fields["noise_scale"] = json!(scale);
            }
            fields["stopped"] = json!(tally.stopped);
            fields["rejected_shots"] = json!(tally.rejected_shots);
            fields["engine_failures"] = json!(tally.engine_failures);
            fields["forfeits"] = json!(tally.forfeits);
            fields["first_forfeits"] = json!(tally.first_forfeits);
            fields
        };
        let [white, black] = &self.run.schedule.cells[0].agents;
        let mut report = Value::from(heading(&self.run));
        report["agents"] = json!({"white": white, "black": black});
        report["cells"] = self.cells().zip(&self.run.results).map(cell).collect();
        Ok(report)
    }

    fn csv(&self) -> Result<String> {
        let row = |(cell, tally): (&Cell, &Tally)| {
            let mut row: Vec<_> = cell
                .settings()
                .map(|(name, value)| (csv::inert(name), csv::inert(&value)))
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
                for (name, cell) in csv::figure(name, Some(figure)) {
                    add(&name, &cell);
                }
            }
            for (name, rates) in tally.event_rates(self.events) {
                for (role, rate) in ROLES.iter().zip(rates) {
                    add(
                        &format!("{role}_{}", name.replace(' ', "_")),
                        &rate.map_or(String::new(), |rate| rate.to_string()),
                    );
                }
            }
            add("rejected_shots", &tally.rejected_shots);
            row.extend(csv::figure("mean_measurements", tally.measurements()));
            row
        };
        csv::write(self.cells().map(row))
    }

    fn svg(&self) -> Option<String> {
        Some(plot::sheet(&sweep_plots::plots(&self.run)))
    }

    fn plot_files(&self) -> Vec<(String, String)> {
        plot::files(sweep_plots::plots(&self.run))
    }

    fn html(&self) -> Option<String> {
        let title = self.run.schedule.title();
        let body = html! {
            h1 { (title) }
            p.finding { (self.summary()) }
            @for line in incidents(&self.run) {
                p.banner { (line) }
            }
            @for row in sweep_plots::plots(&self.run) {
                div.row {
                    @for plot in row {
                        (page::figure(&plot.caption, "", plot.svg))
                    }
                }
            }
            h2 { "Results" }
            (page::table(self.results()))
            p.note { (READING) }
            @if let Some(rows) = self.kinds() {
                h2 { (KINDS) }
                (page::table(rows))
            }
        };
        Some(page::page(&title, body))
    }
}
