//! What a person sees while a job waits, or many games are played.

use std::{
    io::{self, IsTerminal, Write},
    sync::Mutex,
    time::{Duration, Instant},
};

use indicatif::{ProgressBar, ProgressStyle};
use ketboard_support::{sync::locked, text::plain};

/// The status on show, and when it was printed.
static SHOWN: Mutex<Option<(String, Instant)>> = Mutex::new(None);
static PROGRESS: Mutex<Option<ProgressBar>> = Mutex::new(None);

/// At a terminal one line is rewritten. A log gets a line for each change, and one a minute.
pub fn show_status(status: &str, elapsed: Duration) {
    let status = plain(status);
    let seconds = elapsed.as_secs();
    let mut shown = locked(&SHOWN);
    let line =
        format!("[{}:{:02}:{:02}] {status}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    if io::stderr().is_terminal() {
        let width =
            terminal_size::terminal_size_of(io::stderr()).map_or(80, |(width, _)| width.0.into());
        _ = write!(io::stderr(), "\r\x1b[K{}", shortened(&line, width.max(20) - 1));
    } else if shown
        .as_ref()
        .is_none_or(|(old, when)| *old != status || when.elapsed().as_secs() >= 60)
    {
        _ = writeln!(io::stderr(), "{line}");
    } else {
        return;
    }
    *shown = Some((status, Instant::now()));
}

/// The end of a status is its news, so the middle gives way.
fn shortened(line: &str, width: usize) -> String {
    let characters: Vec<char> = line.chars().collect();
    let head = width / 3;
    match characters.len().checked_sub(width) {
        None | Some(0) => line.to_owned(),
        Some(spare) => {
            characters[..head].iter().chain(&['…']).chain(&characters[head + spare + 1..]).collect()
        }
    }
}

/// Shows a bar of the games played so far.
pub fn show_progress(played: u64, total: u64) {
    let new_bar = || {
        let template = "{wide_bar} {human_pos} of {human_len} games, {eta} left";
        let style = ProgressStyle::with_template(template);
        let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
        ProgressBar::new(total).with_style(style).with_position(played)
    };
    locked(&PROGRESS).get_or_insert_with(new_bar).set_position(played);
}

/// Takes the status or the bar off the terminal, to make way for other text.
pub fn clear() {
    if let Some(bar) = locked(&PROGRESS).take() {
        bar.finish_and_clear();
    }
    if locked(&SHOWN).take().is_some() && io::stderr().is_terminal() {
        _ = write!(io::stderr(), "\r\x1b[K");
    }
}
