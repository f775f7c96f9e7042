//! What a run plays: all that its results depend on, but for which games.

use std::time::Duration;

use ketboard_backends::NoiseOptions;
use ketboard_circuits::compile::Mode;
use ketboard_games::{GameType, Options, agents::Agent};
use ketboard_support::text::{counted, quote};
use serde::{Deserialize, Serialize};

use crate::{
    error::{Error, Result, refuse},
    seed::{Purpose, Seed, digest},
    session::Session,
    tolerance::Tolerance,
};

pub const MOST_CELLS: usize = 10_000;
/// These options' values hold commas of their own.
const UNSWEPT: [&str; 3] = ["fen", "fen_b", "prior"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Schedule {
    pub game: String,
    /// If it is someone's own: a checksum of how its rules play. A report needs none of their code.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rules: Option<String>,
    pub cells: Vec<Cell>,
    pub seed: u64,
    /// The simulator that decides measurements. Without one they are drawn from the exact odds.
    pub backend: Option<String>,
    /// Its noise model, if it is ours.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub noise: Option<NoiseOptions>,
    pub mode: Mode,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tolerance: Option<Tolerance>,
    /// A game that is longer is stopped, and counts as a draw.
    pub max_moves: u32,
    /// How long a bot may take over a move, if any plays.
    #[serde(default)]
    pub move_time: Option<Duration>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    /// Every option, defaults included.
    pub options: Options,
    /// White and Black.
    pub agents: [Agent; 2],
    /// In a sweep of the noise: the multiple of the device's error rates.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub noise_scale: Option<f64>,
}

impl Cell {
    /// Its options and its noise scale, by name.
    pub fn settings(&self) -> impl Iterator<Item = (&str, String)> {
        let options = self.options.iter().map(|(name, value)| (name, value.to_owned()));
        options.chain(self.noise_scale.map(|scale| ("noise_scale", scale.to_string())))
    }

    /// One of those. It is empty if there is none of that name.
    pub fn setting(&self, name: &str) -> String {
        self.settings().find(|(own, _)| *own == name).map(|(_, value)| value).unwrap_or_default()
    }
}

impl Schedule {
    /// Where its outcomes come from.
    pub fn outcomes(&self) -> String {
        match &self.backend {
            Some(backend) => format!("Outcomes are simulated on {backend}, in {} mode.", self.mode),
            None => "Outcomes are drawn from the exact odds.".into(),
        }
    }

    /// The settings that differ among its cells, each with its values in order.
    pub fn swept(&self) -> Vec<(&str, Vec<String>)> {
        let values = |name| {
            let mut values = Vec::new();
            for value in self.cells.iter().map(|cell| cell.setting(name)) {
                if !values.contains(&value) {
                    values.push(value);
                }
            }
            (name, values)
        };
        let names =
            self.cells.iter().take(1).flat_map(|cell| cell.settings().map(|(name, _)| name));
        names.map(values).filter(|(_, values)| values.len() > 1).collect()
    }

    /// The game, and the options that all cells share.
    pub fn title(&self) -> String {
        let swept = self.swept();
        let all = self.cells.iter().take(1).flat_map(Cell::settings);
        let fixed = all.filter(|(name, _)| swept.iter().all(|(other, _)| other != name));
        fixed.fold(self.game.clone(), |title, (name, value)| {
            format!("{title} {name}={}", quote(&value))
        })
    }
}

/// The values of a list such as `5,6,8..10`.
fn values(name: &str, list: &str) -> Vec<String> {
    if UNSWEPT.contains(&name.trim().to_lowercase().as_str()) {
        return vec![list.to_owned()];
    }
    let range = |item: &str| {
        let (first, last) = item.trim().split_once("..")?;
        Some(first.parse::<u16>().ok()?..=last.parse().ok()?).filter(|range| !range.is_empty())
    };
    let expand = |item: &str| {
        range(item)
            .map_or(vec![item.to_owned()], |range| range.map(|value| value.to_string()).collect())
    };
    list.strip_suffix(',').unwrap_or(list).split(',').flat_map(expand).collect()
}

/// Every combination of some options' values, checked. The last option changes fastest.
pub fn sweep(game: &GameType, given: &[(String, String)]) -> Result<Vec<Options>> {
    let mut combinations = vec![Options::default()];
    for (place, (name, list)) in given.iter().enumerate() {
        if given[..place]
            .iter()
            .any(|(earlier, _)| earlier.trim().eq_ignore_ascii_case(name.trim()))
        {
            return refuse(format!(
                "the option `{}` is given twice; put its values in one list",
                quote(name)
            ));
        }
        let values = values(name, list);
        if combinations.len().saturating_mul(values.len()) > MOST_CELLS {
            return refuse(format!(
                "the sweep has more than the limit of {}",
                counted(MOST_CELLS, "cell")
            ));
        }
        let with = |options: &Options, value| {
            let mut options = options.clone();
            options.set(name, value);
            options
        };
        combinations = combinations
            .iter()
            .flat_map(|options| values.iter().map(|value| with(options, value)))
            .collect();
    }
    let mut cells = Vec::new();
    for options in combinations {
        let whole = game.start(&options).map_err(Error::Input)?.options();
        if !cells.contains(&whole) {
            cells.push(whole);
        }
    }
    Ok(cells)
}

/// That of a few random games, to tell some rules from others of the same name.
pub fn rules_checksum(game: &'static GameType) -> Result<String> {
    let mut played = String::new();
    for seed in 0..5 {
        let mut session = Session::of(game)?.with_seed(seed);
        let mut outcomes = Seed(seed).stream(Purpose::Outcomes, [0; 3]);
        while let Some(chosen) = session.choose("random")?.filter(|_| session.moves().len() < 50) {
            played += &session.legal().join("\n");
            session.play(&session.with_drawn_outcomes(&chosen, &mut outcomes)?)?;
        }
        played += &session.as_record().rule_checksums.concat();
    }
    Ok(digest(&played))
}
