//! Legal moves in a terminal.

use ketboard_games::{Group, pictures::text::filled};
use ketboard_workflows::session::Session;

use super::output::Output;

/// More legal moves than this are shown by piece, if the game can.
pub const MOST_LISTED: usize = 48;

/// Words wrapped to the terminal, with a small indent.
pub fn wrapped(words: &[String], out: Output) -> String {
    filled("  ", words, "  ", out.screen).join("\n")
}

pub fn grouped(groups: &[Group], out: Output) -> String {
    let width = groups.iter().map(|group| group.heading.len()).max().unwrap_or(0);
    let lines = groups.iter().flat_map(|Group { heading, words }| match heading.is_empty() {
        true => filled("  ", words, " ", out.screen),
        false => filled(&format!("  {heading:width$}  "), words, " ", out.screen),
    });
    lines.collect::<Vec<_>>().join("\n")
}

/// Some legal moves, or the game's guide to them if they are many.
pub fn moves(session: &Session, legal: &[String], out: Output) -> String {
    let guide = if legal.len() > MOST_LISTED { session.guide() } else { Vec::new() };
    if guide.is_empty() {
        wrapped(legal, out)
    } else {
        format!("{} legal moves:\n{}", legal.len(), grouped(&guide, out))
    }
}
