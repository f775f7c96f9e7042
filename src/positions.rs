//! Reads a set of positions: JSON objects, a line each or in a list.

use std::path::Path;

use ketboard_circuits::json;
use serde::Deserialize;

use crate::{
    error::{Error, Result, refuse},
    files,
    games::Options,
    seed::Seed,
    session::Session,
    table::Row,
};

/// From one split to long histories with merges and entanglement.
const GRADED: &str = include_str!("../examples/graded.jsonl");

#[derive(Deserialize)]
#[serde(expecting = "a position, with its `game` and `moves`")]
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
    let position = |(index, entry): (usize, Entry)| {
        let number = format!("position {}", index + 1);
        let played = Row::named(&entry.game)
            .and_then(|row| Session::start(row, &entry.options))
            .and_then(|session| {
                let mut session = session.with_seed(seed.0);
                entry.moves.iter().try_for_each(|text| session.play(text)).map(|()| session)
            });
        let session = played.map_err(|error| error.within(&number).within(files::name(path)))?;
        Ok((entry.name.unwrap_or(number), session))
    };
    entries.into_iter().enumerate().map(position).collect()
}
