//! A position that the page gives by its moves, held to the server's limits.

use ketboard_circuits::compile::Mode;
use ketboard_games::{Options, Side};
use ketboard_workflows::{
    Remedy, Result,
    position::GameFile,
    record::{self, Agents, Concession, Evidence, Forfeit, Measured, Record},
    refuse,
    session::Session,
};
use serde::{Deserialize, Serialize};

use super::{limits, own_games};

/// A position, by the moves that lead to it.
#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Setup {
    game: String,
    #[serde(default)]
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    options: Options,
    #[serde(default)]
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    moves: Vec<String>,
    /// As in a saved game. The page only passes them on.
    #[serde(default)]
    #[cfg_attr(test, ts(type = "unknown[]", optional))]
    measurements: Vec<Measured>,
    /// Likewise.
    #[serde(default)]
    #[cfg_attr(test, ts(type = "unknown", optional))]
    evidence: Evidence,
    /// Likewise.
    #[serde(default)]
    #[cfg_attr(test, ts(type = "unknown", optional))]
    ended_by_players: Option<Concession>,
    /// Likewise.
    #[serde(default)]
    #[cfg_attr(test, ts(type = "unknown", optional))]
    forfeit: Option<Forfeit>,
}

/// A game that a visitor has brought. The dialog suggests its seats and its backend, as far as they are on offer.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct LoadedGame {
    setup: Setup,
    turn: Side,
    /// Whether it is a saved game, which has options of its own, and not move text.
    is_record: bool,
    agents: Agents,
    backend: Option<String>,
    mode: Mode,
}

fn check_size(options: &Options, moves: usize) -> Result {
    for (name, most) in limits::OPTIONS {
        let value = options.get(name).and_then(|text| text.parse::<f64>().ok());
        if value.is_some_and(|value| value > most as f64) {
            return refuse(format!("on this server the option `{name}` can be at most {most}"));
        }
    }
    if moves > limits::MOVES {
        return refuse(format!(
            "the game has more than this server's limit of {} moves",
            limits::MOVES
        ));
    }
    Ok(())
}

impl Setup {
    /// All of a record that says where the game stands, and nothing that says what to run.
    fn of(record: &Record) -> Self {
        let Record {
            game,
            options,
            moves,
            mut measurements,
            evidence,
            ended_by_players,
            forfeit,
            ..
        } = record.clone();
        measurements.retain(|measured| measured.number <= moves.len());
        Self { game, options, moves, measurements, evidence, ended_by_players, forfeit }
    }

    pub fn replay(self) -> Result<Session> {
        let Self { game, options, moves, measurements, evidence, ended_by_players, forfeit } = self;
        // Only the server chooses how many shots are taken.
        let evidence = Evidence { shots: None, verify: false, waiting: None, ..evidence };
        check_size(&options, moves.len())?;
        Session::from_record(
            Record {
                format: record::FORMAT,
                game,
                options,
                moves,
                measurements,
                evidence,
                ended_by_players,
                forfeit,
                ..Record::default()
            },
            own_games::offered(),
        )
    }
}

/// Reads a saved game, or move text of the named `game`. Move text takes the `options`, where its
/// own tags do not say otherwise.
pub fn read_record(bytes: &[u8], game: &str, mut options: Options) -> Result<LoadedGame> {
    let text = ketboard_support::files::decode(bytes).or_else(refuse)?;
    if text.trim().is_empty() {
        return refuse("it is empty");
    }
    let read = |options: &Options| {
        GameFile::read(&text, None, Some(game), options, own_games::offered()).map_err(|error| {
            error.worded(|remedy| match remedy {
                Remedy::Setting { name: "pick", .. } => "the page opens a file of one game".into(),
                other => other.to_string(),
            })
        })
    };
    let mut file = read(&Options::default())?;
    let is_record = Record::is_meant_by(&text);
    if !is_record {
        for (name, value) in file.size().0.iter() {
            options.set(name, value);
        }
        file = read(&options)?;
    }
    let (options, moves) = file.size();
    check_size(options, moves)?;
    let session = file.open()?.finish_as_written()?;
    let record = session.as_record();
    Ok(LoadedGame {
        setup: Setup::of(record),
        turn: session.turn(),
        is_record,
        agents: record.agents.clone(),
        backend: record.backend.clone(),
        mode: record.mode,
    })
}
