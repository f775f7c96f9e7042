//! A position that the page gives by its moves, held to the server's limits.

use ketboard_backends::Terms;
use ketboard_games::Options;
use ketboard_workflows::{
    Remedy, Result,
    position::GameFile,
    record::{self, Evidence, Measured, Record},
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
        let Record { game, options, moves, mut measurements, evidence, .. } = record.clone();
        measurements.retain(|measured| measured.number <= moves.len());
        Self { game, options, moves, measurements, evidence }
    }

    pub fn replay(self) -> Result<Session> {
        let Self { game, options, moves, measurements, evidence } = self;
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
                ..Record::default()
            },
            own_games::offered(),
        )
    }
}

/// Reads a saved game, or move text of the named `game`. Outcomes that it lacks are measured on `sim`.
pub fn read_record(bytes: &[u8], game: &str) -> Result<Setup> {
    let text = ketboard_support::files::decode(bytes).or_else(refuse)?;
    if text.trim().is_empty() {
        return refuse("it is empty");
    }
    let file = GameFile::read(&text, None, Some(game), &Options::default(), own_games::offered());
    let file = file.map_err(|error| {
        error.worded(|remedy| match remedy {
            Remedy::Setting { name: "pick", .. } => "the page opens a file of one game".into(),
            other => other.to_string(),
        })
    })?;
    let (options, moves) = file.size();
    check_size(options, moves)?;
    let session = file.open()?.finish(&*Terms::default().user)?;
    Ok(Setup::of(session.as_record()))
}
