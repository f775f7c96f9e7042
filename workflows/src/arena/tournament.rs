//! The report of a tournament: ratings, and a cross table.

use ketboard_games::agents::{Agent, random::draw};
use ketboard_support::{
    format::{Rows, headed, text_table},
    text::{plain, quote},
};
use maud::html;
use serde_json::{Value, json};
use skillratings::{
    Outcomes,
    trueskill::{TrueSkillConfig, TrueSkillRating, trueskill},
};

use super::{
    notes::{heading, incidents, notes},
    saved_run::SavedRun,
};
use crate::{
    error::{Error, Result, refuse},
    report::{
        Report, csv, page,
        plot::{self, Captioned, Plot},
        statistics::{Z95, holm, score, sign_test},
    },
    seed::{Purpose, Seed},
};

/// Ratings have settled long before this many games, so more are only sampled.
const MOST_RATED: u64 = 2_000_000;
const READING: &str = "A rating is TrueSkill's μ, around a mean of 25, with 1.96 σ as its 95% interval. A score gives 1 for a win and a half for a draw. In the cross table each row has its score against each column, and its wins-draws-losses. A * marks a pair that differs by the sign test, at 5% over all pairs (Holm).";

/// Two agents' games against each other, in both colours.
struct HeadToHead {
    agents: [usize; 2],
    /// The first one's wins and losses, and the draws.
    results: [u64; 3],
    p: f64,
    significant: bool,
}

/// A tournament's ratings and cross table.
pub struct Tournament<'a> {
    run: &'a SavedRun,
    /// Each with its rating, the best first.
    agents: Vec<(&'a Agent, TrueSkillRating)>,
    head_to_heads: Vec<HeadToHead>,
}

fn head_to_heads(run: &SavedRun, agents: &[&Agent]) -> Vec<HeadToHead> {
    let head_to_head = |pair @ [a, b]: [usize; 2]| {
        let mut results = [0; 3];
        for (cell, own) in run.schedule.cells.iter().zip(&run.results) {
            let [white, black, draws] = own.tally.results;
            let first_agents = match cell.agents.each_ref() {
                seats if seats == [agents[a], agents[b]] => [white, black, draws],
                seats if seats == [agents[b], agents[a]] => [black, white, draws],
                _ => continue,
            };
            for (sum, part) in results.iter_mut().zip(first_agents) {
                *sum += part;
            }
        }
        HeadToHead {
            agents: pair,
            results,
            p: sign_test(results[0], results[1]),
            significant: false,
        }
    };
    let mut all: Vec<HeadToHead> = (0..agents.len())
        .flat_map(|a| (a + 1..agents.len()).map(move |b| [a, b]))
        .map(head_to_head)
        .collect();
    let verdicts = holm(&all.iter().map(|head_to_head| head_to_head.p).collect::<Vec<_>>());
    for (head_to_head, verdict) in all.iter_mut().zip(verdicts) {
        head_to_head.significant = verdict;
    }
    all
}

/// TrueSkill depends on the order of the games, so they are rated in one that the seed shuffles.
fn ratings(agents: usize, head_to_heads: &[HeadToHead], seed: Seed) -> Vec<TrueSkillRating> {
    let mut left: Vec<f64> = head_to_heads
        .iter()
        .flat_map(|head_to_head| head_to_head.results)
        .map(|count| count as f64)
        .collect();
    let games: f64 = left.iter().sum();
    let draws: f64 = left.iter().skip(2).step_by(3).sum();
    // Agents do not learn, so their skill has no drift.
    let config = TrueSkillConfig {
        draw_probability: (draws / games.max(1.0)).clamp(0.001, 0.95),
        dynamics_factor: 0.0,
        ..TrueSkillConfig::new()
    };
    let mut ratings = vec![TrueSkillRating::new(); agents];
    let mut rng = seed.stream(Purpose::Resampling, [0; 3]);
    for _ in 0..(games as u64).min(MOST_RATED) {
        let place = draw(&left, &mut rng);
        left[place] -= 1.0;
        let [a, b] = head_to_heads[place / 3].agents;
        let outcome = [Outcomes::WIN, Outcomes::LOSS, Outcomes::DRAW][place % 3];
        let (first, second) = trueskill(&ratings[a], &ratings[b], &outcome, &config);
        ratings[a] = first;
        ratings[b] = second;
    }
    // Only differences mean anything. The level is wherever the first few games happened to leave it.
    let shift = TrueSkillRating::new().rating
        - ratings.iter().map(|each| each.rating).sum::<f64>() / agents as f64;
    for each in &mut ratings {
        each.rating += shift;
    }
    ratings
}

fn interval(rating: &TrueSkillRating) -> [f64; 2] {
    [-Z95, Z95].map(|reach| rating.rating + reach * rating.uncertainty)
}

impl<'a> Tournament<'a> {
    /// The report of a run in which every pair has played alike.
    pub fn of(run: &'a SavedRun) -> Result<Self> {
        let mut entrants = Vec::new();
        for agent in run.schedule.cells.iter().flat_map(|cell| &cell.agents) {
            if !entrants.contains(&agent) {
                entrants.push(agent);
            }
        }
        if entrants.len() * (entrants.len() - 1) != run.schedule.cells.len()
            || !run.schedule.swept().is_empty()
        {
            return refuse("this run is an experiment, not a tournament");
        }
        if run.numbers_played().is_none() {
            let cause = "this tournament was stopped before all had played alike";
            return Err(Error::of_setting(cause, "save", "goes on with it"));
        }
        let rated =
            ratings(entrants.len(), &head_to_heads(run, &entrants), Seed(run.schedule.seed));
        let mut agents: Vec<_> = entrants.into_iter().zip(rated).collect();
        agents.sort_by(|a, b| b.1.rating.total_cmp(&a.1.rating));
        Ok(Self {
            run,
            head_to_heads: head_to_heads(
                run,
                &agents.iter().map(|agent| agent.0).collect::<Vec<_>>(),
            ),
            agents,
        })
    }

    /// An agent's wins, losses and draws against another, and whether the two differ.
    fn against(&self, own: usize, other: usize) -> Option<([u64; 3], bool)> {
        let head_to_head = self
            .head_to_heads
            .iter()
            .find(|head_to_head| head_to_head.agents == [own.min(other), own.max(other)])?;
        let [wins, losses, draws] = head_to_head.results;
        Some((
            if own < other { head_to_head.results } else { [losses, wins, draws] },
            head_to_head.significant,
        ))
    }

    fn total(&self, own: usize) -> [u64; 3] {
        let each = (0..self.agents.len()).filter_map(|other| self.against(own, other));
        each.fold([0; 3], |sums, (results, _)| [0, 1, 2].map(|place| sums[place] + results[place]))
    }

    fn summary(&self) -> String {
        let games =
            self.head_to_heads.first().map_or(0, |head_to_head| head_to_head.results.iter().sum());
        format!(
            "Each pair played {games} games, half in each colour. {} Seed {}.",
            self.run.schedule.outcomes(),
            self.run.schedule.seed
        )
    }

    fn standings(&self) -> Rows {
        let row = |(place, (agent, rating)): (usize, &(&Agent, TrueSkillRating))| {
            let results @ [wins, losses, draws] = self.total(place);
            let figures = [
                format!("{:.1} ± {:.1}", rating.rating, Z95 * rating.uncertainty),
                format!("{:.3}", score(results).0),
            ];
            [(place + 1).to_string(), plain(&agent.to_string())]
                .into_iter()
                .chain(figures)
                .chain([wins, draws, losses].map(|count| count.to_string()))
                .collect()
        };
        let header = ["", "agent", "rating", "score", "wins", "draws", "losses"];
        headed(&header, self.agents.iter().enumerate().map(row))
    }

    fn ratings_plot(&self) -> Captioned {
        let count = self.agents.len() as f64;
        let ends = || self.agents.iter().flat_map(|(_, rating)| interval(rating));
        let size = [(130.0 + 70.0 * count).max(360.0), 340.0];
        let mut plot = Plot::spanning(
            size,
            110.0,
            [-0.7, count - 0.5],
            [ends().fold(0.0, f64::min), ends().fold(1.0, f64::max)],
            "TrueSkill",
        );
        for (place, (agent, rating)) in (0..).zip(&self.agents) {
            plot.point(
                0,
                [place.into(), rating.rating],
                interval(rating),
                &format!("{agent}: {:.1}", rating.rating),
            );
            plot.bar_label(
                place.into(),
                plot::INK,
                &agent.to_string().chars().take(22).collect::<String>(),
            );
        }
        Captioned { caption: "Ratings".to_owned(), svg: plot.finish("Ratings, with 95% intervals") }
    }

    fn cross_table(&self) -> Rows {
        let places = || 0..self.agents.len();
        let cell = |(results @ [wins, losses, draws], significant): ([u64; 3], bool)| {
            format!(
                "{:.2}{} {wins}-{draws}-{losses}",
                score(results).0,
                if significant { "*" } else { " " }
            )
        };
        let row = |own: usize| {
            let cells = places().map(|other| self.against(own, other).map_or("-".into(), cell));
            [format!("{} {}", own + 1, quote(&self.agents[own].0.to_string()))]
                .into_iter()
                .chain(cells)
                .collect()
        };
        let header = [String::new()]
            .into_iter()
            .chain(places().map(|place| (place + 1).to_string()))
            .collect();
        [header].into_iter().chain(places().map(row)).collect()
    }
}

impl Report for Tournament<'_> {
    fn text(&self, _width: usize) -> String {
        let notes = notes(self.run, READING);
        let standings = text_table("><>>>>>", self.standings());
        let crossed = text_table(&"<".repeat(self.agents.len() + 1), self.cross_table());
        format!(
            "{}\n{}\n\n{standings}\n{crossed}\n{notes}",
            self.run.schedule.title(),
            self.summary()
        )
    }

    fn json(&self) -> Result<Value> {
        let scored = |mut fields: Value, results @ [wins, losses, draws]: [u64; 3]| {
            for (name, count) in [
                ("games", wins + losses + draws),
                ("wins", wins),
                ("draws", draws),
                ("losses", losses),
            ] {
                fields[name] = json!(count);
            }
            let (score, interval) = score(results);
            fields["score"] = json!(score);
            fields["score_interval"] = json!(interval);
            fields
        };
        let rated = |(place, (agent, rating)): (usize, &(&Agent, TrueSkillRating))| {
            scored(
                json!({"agent": agent, "rating": rating.rating, "sigma": rating.uncertainty, "interval": interval(rating)}),
                self.total(place),
            )
        };
        let paired = |HeadToHead { agents, results, p, significant }: &HeadToHead| {
            scored(
                json!({"agents": agents.map(|place| self.agents[place].0), "p_value": p, "significant": significant}),
                *results,
            )
        };
        let tallies = || self.run.results.iter().map(|own| &own.tally);
        let mut report = Value::from(heading(self.run));
        report["options"] = json!(self.run.schedule.cells[0].options);
        report["ratings"] = self.agents.iter().enumerate().map(rated).collect();
        report["pairs"] = self.head_to_heads.iter().map(paired).collect();
        report["stopped"] = json!(tallies().map(|tally| tally.stopped).sum::<u64>());
        report["engine_failures"] =
            json!(tallies().map(|tally| tally.engine_failures).sum::<u64>());
        report["forfeits"] = json!(tallies().map(|tally| tally.forfeits).sum::<u64>());
        report["first_forfeits"] =
            json!(tallies().flat_map(|tally| &tally.first_forfeits).collect::<Vec<_>>());
        Ok(report)
    }

    fn csv(&self) -> Result<String> {
        let row = |(place, (agent, rating)): (usize, &(&Agent, TrueSkillRating))| {
            let results @ [wins, losses, draws] = self.total(place);
            let figures = [
                ("score", score(results).0),
                ("wins", wins as f64),
                ("draws", draws as f64),
                ("losses", losses as f64),
            ];
            let against = self.agents.iter().enumerate().map(|(other, (name, _))| {
                (
                    format!("against {name}"),
                    self.against(place, other)
                        .map_or(String::new(), |(results, _)| score(results).0.to_string()),
                )
            });
            [
                ("agent", agent.to_string()),
                ("outcomes", csv::inert(self.run.schedule.backend.as_deref().unwrap_or("exact"))),
            ]
            .map(|(name, value)| (name.to_owned(), value))
            .into_iter()
            .chain(csv::figure("rating", Some((rating.rating, interval(rating)))))
            .chain(figures.map(|(name, value)| (name.to_owned(), value.to_string())))
            .chain(against)
            .collect()
        };
        csv::write(self.agents.iter().enumerate().map(row))
    }

    fn svg(&self) -> Option<String> {
        Some(plot::sheet(&[vec![self.ratings_plot()]]))
    }

    fn html(&self) -> Option<String> {
        let title = format!("A tournament of {}", self.run.schedule.title());
        let plot = self.ratings_plot();
        let body = html! {
            h1 { (title) }
            p.finding { (self.summary()) }
            @for line in incidents(self.run) {
                p.banner { (line) }
            }
            div.row {
                (page::figure(&plot.caption, "", plot.svg))
                (page::table(self.standings()))
            }
            h2 { "Cross table" }
            (page::table(self.cross_table()))
            p.note { (READING) }
        };
        Some(page::page(&title, body))
    }
}
