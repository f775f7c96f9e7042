//! Foretells what a whole game will cost on a backend, and buys nothing.

use std::time::Duration;

use ketboard_backends::{Backend, Forecast, Spread, Terms, Usage, rounded};
use ketboard_games::agents::Agent;
use ketboard_support::{
    format::{headed, short_percent, text_table},
    text::{counted, plain},
};
use serde::Serialize;

use crate::{
    error::{Error, Result, check_range},
    position,
    request::{Collecting, Measuring, Position},
    session::Effort,
};

const USUAL_EFFORT: Effort =
    Effort { games: 400, patience: Duration::from_secs(5), nodes: 2000, is_hurried: false };

/// A game to foretell.
#[derive(Clone, Debug)]
pub struct PlanRequest {
    /// Where it begins.
    pub position: Position,
    /// How its measurements are made.
    pub measuring: Measuring,
    /// What it collects for a review.
    pub collecting: Collecting,
    /// Who plays White. The default is the saved game's agent, or else `random`.
    pub white: Option<Agent>,
    /// Who plays Black.
    pub black: Option<Agent>,
    /// How many games to simulate. The default is 400, or fewer if they are slow.
    pub games: Option<usize>,
}

impl PlanRequest {
    /// With every default.
    pub fn new(position: Position) -> Self {
        Self {
            position,
            measuring: Measuring::default(),
            collecting: Collecting::default(),
            white: None,
            black: None,
            games: None,
        }
    }
}

/// What a game is likely to use, from its position to its end.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Plan {
    /// The game's name.
    pub game: String,
    /// The backend's.
    pub backend: String,
    /// Who played the simulated games.
    pub players: String,
    /// How many there were.
    pub games: usize,
    /// The outcomes that have to be measured.
    pub measurements: Spread,
    /// The jobs.
    pub jobs: Spread,
    /// The shots, over all circuits.
    pub shots: Spread,
    /// The processor seconds, unless the provider gives no estimate.
    #[serde(serialize_with = "with_nulls")]
    pub seconds: Option<Spread>,
    /// The money, likewise.
    #[serde(serialize_with = "with_nulls")]
    pub cost: Option<Spread>,
    /// The unit of that money.
    pub unit: Option<String>,
    /// The share of the games that the limits would let finish.
    pub within_limits: f64,
    /// The processor seconds that the account has left, if it has an allowance.
    pub allowance: Option<f64>,
    /// The share of the games that would fit in those.
    pub within_allowance: Option<f64>,
    /// What would stop more than one game in twenty.
    pub warnings: Vec<String>,
}

/// A figure that is unknown keeps its shape.
fn with_nulls<S: serde::Serializer>(
    spread: &Option<Spread>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    match spread {
        Some(spread) => spread.serialize(serializer),
        None => serde_json::json!({"p5": null, "median": null, "p95": null}).serialize(serializer),
    }
}

fn agent(given: Option<&Agent>, stored: Option<&String>) -> Result<Agent> {
    match given {
        Some(agent) => Ok(agent.clone()),
        None => stored.map_or("random", String::as_str).parse().map_err(Error::Input),
    }
}

/// Simulates the game many times, and has the backend price the jobs.
pub fn plan(request: &PlanRequest, backend: &mut dyn Backend, terms: &Terms) -> Result<Plan> {
    let mut effort = USUAL_EFFORT;
    if let Some(games) = request.games {
        check_range("games", games, 1..=100_000)?;
        effort = Effort { games, patience: Duration::MAX, ..effort };
    }
    let mut session =
        position::open(&request.position, &request.measuring)?.finish(&*terms.user)?;
    session.collect(request.collecting)?;
    let stored = &session.as_record().agents;
    let agents = [
        agent(request.white.as_ref(), stored.white.as_ref())?,
        agent(request.black.as_ref(), stored.black.as_ref())?,
    ];
    // Wrong credentials or a wrong name should not wait for the games.
    backend.device()?;
    let rehearsed = session.rehearse(&agents, effort, backend)?;
    let measurements = Spread::of(rehearsed.measurements.iter().map(|&count| count as f64));
    Ok(Plan::of(session.about().name, measurements, rehearsed.forecast, backend, terms))
}

impl Plan {
    fn of(
        game: &str,
        measurements: Spread,
        forecast: Forecast,
        backend: &mut dyn Backend,
        terms: &Terms,
    ) -> Self {
        let spread = |figure: fn(&Usage) -> f64| Spread::of(forecast.games.iter().map(figure));
        let is_free = !backend.is_paid() || forecast.games.iter().all(|game| game.jobs == 0);
        let unit = forecast.games.iter().find_map(|game| game.cost.keys().next()).cloned();
        let has_seconds = forecast.games.iter().any(|game| game.seconds > 0.0);
        let allowance = backend.allowance();
        let unused = Usage::default();
        let mut warnings = Vec::new();
        if !is_free {
            let setting_name = |name: &str| terms.user.setting_name(name);
            warnings.extend(forecast.limit_warning(terms.limits, &unused, setting_name));
            warnings.extend(allowance.and_then(|seconds| forecast.allowance_warning(seconds)));
        }
        Self {
            game: game.to_owned(),
            backend: backend.name().to_owned(),
            players: forecast.players.clone(),
            games: forecast.games.len(),
            measurements,
            jobs: spread(|game| game.jobs as f64),
            shots: spread(|game| game.shots as f64),
            seconds: (is_free || has_seconds).then(|| spread(|game| game.seconds)),
            cost: (is_free || unit.is_some()).then(|| spread(|game| game.cost.values().sum())),
            unit,
            within_limits: if is_free { 1.0 } else { forecast.within(terms.limits, &unused) },
            allowance,
            within_allowance: allowance.map(|left| forecast.share(|game| game.seconds <= left)),
            warnings,
        }
    }

    /// For a terminal.
    pub fn text(&self) -> String {
        let row = |name: String, spread: Option<Spread>| {
            let cells = spread.map_or(["unknown"; 3].map(String::from), |spread| {
                [spread.p5, spread.median, spread.p95].map(|figure| rounded(figure).to_string())
            });
            [vec![name], cells.to_vec()].concat()
        };
        let cost =
            self.unit.as_ref().map_or("cost".to_owned(), |unit| format!("cost in {}", plain(unit)));
        let rows = [
            row("measurements".into(), Some(self.measurements)),
            row("jobs".into(), Some(self.jobs)),
            row("shots".into(), Some(self.shots)),
            row("processor seconds".into(), self.seconds),
            row(cost, self.cost),
        ];
        let mut lines = vec![
            format!("A game of {} on {}", self.game, plain(&self.backend)),
            format!("From {} of {}:\n", counted(self.games, "simulated game"), self.players),
            text_table("<>>>", headed(&["", "5th percentile", "median", "95th percentile"], rows)),
            format!("{} of the games finish within the limits.", short_percent(self.within_limits)),
        ];
        if let Some((seconds, share)) = self.allowance.zip(self.within_allowance) {
            let share = short_percent(share);
            lines.push(format!(
                "{share} fit in the {} s that your account has left.",
                rounded(seconds)
            ));
        }
        lines.extend(self.warnings.iter().map(|warning| format!("Warning: {warning}.")));
        lines.push("Nothing was bought.".into());
        lines.join("\n")
    }
}
