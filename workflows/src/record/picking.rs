//! Takes one game from a text that may hold several.

use ketboard_support::text::{Place, counted, quote};

use super::move_text::MoveText;
use crate::error::{Error, Result, refuse};

/// The most games that an error lists.
const LISTED: usize = 50;

/// The game with this number, counted from 1. A text of one game needs no number.
pub(crate) fn pick(
    text: &str,
    mut games: Vec<MoveText>,
    number: Option<usize>,
) -> Result<MoveText> {
    let held = counted(games.len(), "game");
    let game = match number {
        None if games.len() == 1 => games.remove(0),
        Some(number) if (1..=games.len()).contains(&number) => games.swap_remove(number - 1),
        _ => {
            let rule = format!("takes one of these by its number:\n{}", list(&games));
            return Err(Error::of_setting(format!("it holds {held}"), "pick", rule));
        }
    };
    match &game.fault {
        Some((offset, cause)) => refuse(Place::of(text, *offset).point(cause)),
        None => Ok(game),
    }
}

fn list(games: &[MoveText]) -> String {
    let line = |(game, number): (&MoveText, usize)| {
        let tag =
            |name| game.tag(name).filter(|value| value.contains(char::is_alphanumeric)).map(quote);
        let players =
            tag("White").zip(tag("Black")).map(|(white, black)| format!("{white} v {black}"));
        let opening =
            Vec::from_iter(game.moves.iter().take(4).map(|(_, text)| quote(text))).join(" ");
        let more = if game.moves.len() > 4 { " …" } else { "" };
        let moves = format!("{} {opening}{more}", counted(game.moves.len(), "move") + ":");
        let parts = [players, tag("Event"), tag("Date"), tag("Result"), Some(moves)];
        format!(
            "{number:>4}  {}",
            Vec::from_iter(parts.into_iter().flatten()).join(", ").trim_end_matches([' ', ':'])
        )
    };
    let rest = (games.len() > LISTED).then(|| format!("      and {} more", games.len() - LISTED));
    Vec::from_iter(games.iter().zip(1..=LISTED).map(line).chain(rest)).join("\n")
}
