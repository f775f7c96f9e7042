//! The board in a terminal, with or without colour.

use anstyle::{Ansi256Color, Style};
use ketboard_support::{
    format::{short_percent, text_table},
    text::plain,
};
use unicode_width::UnicodeWidthStr;

use crate::{Board, CellLayout, Piece, Side};

const DARK: u8 = 65;
const LIGHT: u8 = 187;
const QUANTUM: u8 = 97;
const INKS: [u8; 2] = [231, 16];

/// What text is drawn on.
#[derive(Clone, Copy)]
pub struct Screen {
    /// Whether it shows ANSI colours. Without them, pieces are letters.
    pub colour: bool,
    /// In columns.
    pub width: usize,
}

/// A square's two lines: its likeliest pieces, and under them their chance if it is quantum.
fn square(board: &Board, file: usize, rank: usize, width: usize, colour: bool) -> [String; 2] {
    let pieces = board.at(file, rank);
    let dark = file % 2 == rank % 2;
    let is_quantum = pieces.iter().any(|piece| piece.quantum);
    let paper = if is_quantum { QUANTUM } else { [LIGHT, DARK][usize::from(dark)] };
    let style = |side: Side| match colour {
        true => Ansi256Color(INKS[side as usize]).on(Ansi256Color(paper)).bold(),
        false => Style::new(),
    };
    let centred = |mut parts: Vec<(Side, String)>| {
        let spare = width.saturating_sub(parts.iter().map(|part| part.1.width()).sum());
        let left_side = parts.first().map_or(Side::White, |part| part.0);
        let right_side = parts.last().map_or(Side::White, |part| part.0);
        parts.insert(0, (left_side, " ".repeat(spare / 2)));
        parts.push((right_side, " ".repeat(spare.div_ceil(2))));
        let mut text = String::new();
        for of_side in parts.chunk_by(|a, b| a.0 == b.0) {
            let content: String = of_side.iter().map(|part| part.1.as_str()).collect();
            text += &format!("{0}{content}{0:#}", style(of_side[0].0));
        }
        text
    };
    let shown = || pieces.iter().take(3).filter(|piece| piece.chance >= pieces[0].chance.min(0.05));
    let mut top: Vec<_> = shown()
        .map(|piece| (piece.side, if colour { piece.glyph } else { piece.letter }.to_string()))
        .collect();
    if top.is_empty() && dark && !colour {
        top.push((Side::White, "·".into()));
    }
    let mut bottom: Vec<_> =
        shown().filter_map(|piece| Some((piece.side, piece.mark.clone()?))).collect();
    if bottom.iter().map(|mark| mark.1.width()).sum::<usize>() > width {
        for mark in bottom.iter_mut() {
            mark.1 = mark.1.chars().take(1).collect();
        }
    } else if bottom.is_empty() && is_quantum {
        bottom.push((pieces[0].side, short_percent(pieces.iter().map(|piece| piece.chance).sum())));
    }
    [top, bottom].map(centred)
}

/// Named cells, each with what may stand on it below its name.
fn cells(board: &Board, layout: &CellLayout) -> String {
    let shown = |piece: &&Piece| match piece.quantum {
        true => format!("{} {}", piece.glyph, short_percent(piece.chance)),
        false => piece.glyph.to_string(),
    };
    let mut rows = Vec::new();
    for (rank, names) in layout.rows.iter().enumerate() {
        let contents = |file: usize| match &board.at(file, rank)[..] {
            [] if !names[file].is_empty() => "·".to_owned(),
            pieces => Vec::from_iter(pieces.iter().map(shown)).join(" "),
        };
        rows.push(names.iter().map(|name| format!("{:6}", plain(name))).collect());
        rows.push((0..names.len()).map(contents).collect());
        rows.push(Vec::new());
    }
    let width = rows.iter().map(Vec::len).max().unwrap_or(0);
    text_table(&"<".repeat(width), rows)
}

/// The squares of a chessboard, with the `near` side at the bottom.
fn squares(board: &Board, near: Side, screen: Screen) -> String {
    let width = if board.size * 5 + 4 <= screen.width { 5 } else { 4 };
    let mut lines: Vec<usize> = (0..board.size).collect();
    if near == Side::Black {
        lines.reverse();
    }
    let mut text = String::new();
    for &rank in lines.iter().rev() {
        let squares: Vec<[String; 2]> =
            lines.iter().map(|&file| square(board, file, rank, width, screen.colour)).collect();
        for (half, label) in [(rank + 1).to_string(), String::new()].into_iter().enumerate() {
            let row = format!(
                "{label:>2} {}",
                squares.iter().map(|square| square[half].as_str()).collect::<String>()
            );
            text.extend([row.trim_end(), "\n"]);
        }
    }
    let files: String =
        lines.iter().map(|&file| format!("{:^width$}", Board::file_name(file))).collect();
    text + &format!("   {}\n", files.trim_end())
}

/// The board with the `near` side at the bottom, and its notes below.
pub fn draw(board: &Board, near: Side, screen: Screen) -> String {
    let mut text = match &board.layout {
        Some(layout) => cells(board, layout),
        None => squares(board, near, screen),
    };
    for note in &board.notes {
        let words: Vec<String> = note.split(' ').map(String::from).collect();
        text.extend(filled("   ", &words, " ", screen).into_iter().map(|line| line + "\n"));
    }
    text
}

/// Lines that fit the terminal. The first opens with `lead`, and the rest are indented as far.
pub fn filled(lead: &str, words: &[String], gap: &str, screen: Screen) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in words {
        match lines.last_mut() {
            Some(line) if line.width() + word.width() + gap.width() < screen.width => {
                line.extend([gap, word])
            }
            Some(_) => lines.push(" ".repeat(lead.width()) + word),
            None => lines.push(format!("{lead}{word}")),
        }
    }
    lines
}
