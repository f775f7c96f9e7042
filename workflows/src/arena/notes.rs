//! What the reports of experiments and tournaments both say of a run.

use ketboard_support::text::{counted, plain};
use serde_json::{Map, Value, json};

use super::{SavedRun, tally::Tally};

/// The lines about forfeits, stopped games and failing engines, if there were any.
pub fn incidents(run: &SavedRun) -> Vec<String> {
    let tallies = || run.results.iter().map(|own| &own.tally);
    let total = |part: fn(&Tally) -> u64| tallies().map(part).fold(0, u64::saturating_add) as usize;
    let stopped = total(|tally| tally.stopped);
    let forfeits = total(|tally| tally.forfeits);
    let mut lines = Vec::new();
    if stopped > 0 {
        lines.push(format!(
            "{} reached --max-moves, {}, and count as draws.",
            counted(stopped, "game"),
            run.schedule.max_moves
        ));
    }
    let failures = total(|tally| tally.engine_failures);
    if failures > 0 {
        lines.push(format!(
            "The chess engine failed at {}, which search made instead.",
            counted(failures, "move")
        ));
    }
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
pub fn notes(run: &SavedRun, reading: &str) -> String {
    [vec![textwrap::fill(reading, 100)], incidents(run)].concat().join("\n")
}

/// The fields that the JSON of any run begins with.
pub fn heading(run: &SavedRun) -> Map<String, Value> {
    let schedule = &run.schedule;
    let fields = [
        ("game", json!(schedule.game)),
        ("seed", json!(schedule.seed)),
        ("version", json!(run.version)),
        ("outcomes", json!(schedule.backend.as_deref().unwrap_or("exact"))),
    ];
    fields.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
}
