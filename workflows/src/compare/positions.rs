//! Reads a set of positions: JSON objects, a line each or in a list.

use std::path::Path;

use ketboard_games::Options;
use ketboard_support::{files, json};
use serde::Deserialize;

use crate::{
    error::{Error, Result, refuse},
    seed::Seed,
    session::{Session, game_named},
};

/// From one split to long histories with merges and entanglement.
const GRADED: &str = include_str!("../../positions/graded.jsonl");

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a position, with its `game` and `moves`")]
struct Entry {
    name: Option<String>,
    game: String,
    #[serde(default)]
    options: Options,
    moves: Vec<String>,
}

/// Each position with its name. Outcomes that its moves lack are measured on `sim`.
pub(crate) fn read(path: &Path, seed: Seed) -> Result<Vec<(String, Session)>> {
    let text = if path == Path::new("graded") && !path.exists() {
        GRADED.to_owned()
    } else {
        files::read_text(path)?
    };
    let entries: Vec<Entry> = match json::opening(&text).starts_with('[') {
        true => json::read(&text, "set of positions"),
        false => json::read_each(&text, "set of positions"),
    }
    .map_err(|cause| Error::Input(cause).within(files::name(path)))?;
    if entries.is_empty() {
        return refuse(format!("{} holds no positions", files::name(path)));
    }
    let mut positions = Vec::new();
    for (index, entry) in entries.into_iter().enumerate() {
        let number = format!("position {}", index + 1);
        let session =
            entry.reach(seed).map_err(|error| error.within(&number).within(files::name(path)))?;
        positions.push((entry.name.unwrap_or(number), session));
    }
    Ok(positions)
}

impl Entry {
    fn reach(&self, seed: Seed) -> Result<Session> {
        let mut session = Session::start(game_named(&self.game)?, &self.options)?.with_seed(seed.0);
        for text in &self.moves {
            session.play(text)?;
        }
        Ok(session)
    }
}
