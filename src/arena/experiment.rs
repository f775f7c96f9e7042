//! The report of an experiment: length, branching and results for each cell.

use ketboard_circuits::text::{counted, plain};
use serde_json::{Map, Value, json};

use super::{Cell, Ledger, sweep_plots, tally::Tally};
use crate::{
    error::Result,
    format::table,
    report::{
        Rows, csv, page,
        statistics::{score, share_interval},
    },
    table::Row,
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

/// The lines about forfeits, stopped games and failing engines, if there were any.
pub(super) fn incidents(ledger: &Ledger) -> Vec<String> {
    let tallies = || ledger.accounts.iter().map(|account| &account.tally);
    let total = |part: fn(&Tally) -> u64| tallies().map(part).fold(0, u64::saturating_add) as usize;
    let (stopped, forfeits) = (total(|tally| tally.stopped), total(|tally| tally.forfeits));
    let mut lines = Vec::new();
    if stopped > 0 {
        lines.push(format!(
            "{} reached --max-moves, {}, and count as draws.",
            counted(stopped, "game"),
            ledger.plan.max_moves
        ));
    }
    let failures = total(|tally| tally.engine_failures);
    lines.extend((failures > 0).then(|| {
        format!(
            "The chess engine failed at {}, which search made instead.",
            counted(failures, "move")
        )
    }));
    if forfeits > 0 {
        lines.push(format!(
            "{} ended in a forfeit, and count as losses. The first:",
            counted(forfeits, "game")
        ));
        let first = tallies().flat_map(|tally| &tally.first_forfeits).take(5);
        lines.extend(first.map(|forfeit| {
            plain(&format!("  in game {}, {}: {}", forfeit.game, forfeit.agent, forfeit.reason))
        }));
    }
    lines
}

/// The lines that the text of any run ends with.
pub(super) fn notes(ledger: &Ledger, reading: &str) -> String {
    [vec![textwrap::fill(reading, 100)], incidents(ledger)].concat().join("\n")
}

/// The fields that the JSON of any run begins with.
pub(super) fn heading(ledger: &Ledger) -> Map<String, Value> {
    let plan = &ledger.plan;
    let fields = [
        ("game", json!(plan.game)),
        ("seed", json!(plan.seed)),
        ("version", json!(ledger.version)),
        ("outcomes", json!(plan.backend.as_deref().unwrap_or("exact"))),
    ];
    fields.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
}

pub struct Experiment<'a> {
    ledger: &'a Ledger,
    events: &'static [&'static str],
}

impl<'a> Experiment<'a> {
    pub fn of(ledger: &'a Ledger) -> Result<Self> {
        Ok(Self { ledger, events: Row::named(&ledger.plan.game)?.events })
    }

    fn cells(&self) -> impl Iterator<Item = (&'a Cell, &'a Tally)> {
        self.ledger.plan.cells.iter().zip(self.ledger.accounts.iter().map(|account| &account.tally))
    }

    fn summary(&self) -> String {
        let (plan, [white, black]) = (&self.ledger.plan, &self.ledger.plan.cells[0].agents);
        plain(&format!(
            "White is {white} and Black is {black}. {} Seed {}.",
            plan.outcomes(),
            plan.seed
        ))
    }

    /// A table with a column for each swept option, and then these.
    fn rows(&self, header: Vec<String>, cells: impl Fn(&Tally) -> Vec<String>) -> Rows {
        let swept = self.ledger.plan.swept();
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

impl super::Report for Experiment<'_> {
    fn text(&self) -> String {
        let aligned = |rows: Rows| table(&">".repeat(rows[0].len()), rows);
        let kinds =
            self.kinds().map_or(String::new(), |rows| format!("\n{KINDS}:\n{}", aligned(rows)));
        let notes = notes(self.ledger, READING);
        format!(
            "{}\n{}\n\n{}{kinds}\n{notes}",
            self.ledger.plan.title(),
            self.summary(),
            aligned(self.results())
        )
    }

    fn json(&self) -> Value {
        let cell = |((cell, tally), account): ((&Cell, &Tally), &super::ledger::Account)| {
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
                account.done.iter().map(|games| json!([games.start, games.end])).collect();
            (fields["stopped"], fields["rejected_shots"]) =
                (json!(tally.stopped), json!(tally.rejected_shots));
            fields["engine_failures"] = json!(tally.engine_failures);
            (fields["forfeits"], fields["first_forfeits"]) =
                (json!(tally.forfeits), json!(tally.first_forfeits));
            fields
        };
        let (mut report, [white, black]) =
            (Value::from(heading(self.ledger)), &self.ledger.plan.cells[0].agents);
        report["agents"] = json!({"white": white, "black": black});
        report["cells"] = self.cells().zip(&self.ledger.accounts).map(cell).collect();
        report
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
            add("outcomes", &csv::inert(self.ledger.plan.backend.as_deref().unwrap_or("exact")));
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

    fn plots(&self) -> Vec<Vec<(String, String)>> {
        sweep_plots::plots(self.ledger)
    }

    fn html(&self) -> String {
        let title = self.ledger.plan.title();
        let mut body = page::tag("h1", "", &title) + &page::tag("p", "finding", &self.summary());
        body.extend(incidents(self.ledger).iter().map(|line| page::tag("p", "banner", line)));
        body.extend(self.plots().iter().map(|row| {
            page::row("", row.iter().map(|(caption, svg)| page::figure(caption, "", svg)))
        }));
        body += &(page::tag("h2", "", "Results")
            + &page::table("", self.results())
            + &page::tag("p", "note", READING));
        body.extend(self.kinds().map(|rows| page::tag("h2", "", KINDS) + &page::table("", rows)));
        page::page(&title, &body)
    }
}
