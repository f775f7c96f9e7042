//! The person at the terminal, as the workflows reach them.

use std::{
    io::{self, BufRead, IsTerminal, Read, Write},
    time::Duration,
};

use ketboard_backends::{Error, Traced, User};
use ketboard_support::{format::text_table, text::plain};

use super::{output::note, remedies, stopping, waiting};

pub struct Person {
    /// Whether they have agreed to paid jobs beforehand.
    pub yes: bool,
}

/// A line typed at the terminal. There is none without a terminal, or if it is empty.
fn ask(question: &str) -> Option<String> {
    if !io::stdin().is_terminal() {
        return None;
    }
    waiting::clear();
    _ = write!(io::stderr(), "{question} ");
    let mut line = Vec::new();
    io::stdin().lock().take(4096).read_until(b'\n', &mut line).ok()?;
    Some(plain(&String::from_utf8_lossy(&line)).trim().to_owned()).filter(|line| !line.is_empty())
}

impl User for Person {
    fn tell(&self, text: &str) {
        note(plain(text));
    }

    fn agree(&self, quote: &[(&str, String)]) -> Result<(), Error> {
        let rows = quote.iter().map(|(name, value)| vec![(*name).to_owned(), plain(value)]);
        note(format!("This may cost money.\n{}", text_table("<<", rows).trim_end()));
        let is_yes = |answer: String| ["y", "yes"].contains(&answer.to_lowercase().as_str());
        if self.yes
            || ask("Send this, and any later jobs within those limits? [y/N]").is_some_and(is_yes)
        {
            return Ok(());
        }
        let cause = if io::stdin().is_terminal() {
            "you did not agree, so nothing was sent"
        } else {
            "nothing was sent, because there is no terminal to ask at; --yes agrees to paid jobs"
        };
        Err(Error::Declined(cause.into()))
    }

    fn trace(&self, question: &str) -> Option<Traced> {
        // `--yes` agrees to jobs, not to the risk of a second one.
        match ask(&format!(
            "{question}.\nType its id if it is there, `resend` if it is not, or Enter to stop:"
        ))? {
            word if word.eq_ignore_ascii_case("resend") => Some(Traced::Lost),
            word if word.len() < 4 => None,
            id => Some(Traced::Arrived(id)),
        }
    }

    fn choose_fallback(&self, reason: &str, banked: &str) -> Option<String> {
        ask(&format!(
            "{reason}.\nMeasure on which backend instead, such as {banked} or sim? Enter stops:"
        ))
    }

    fn show_status(&self, status: &str, elapsed: Duration) {
        waiting::show_status(status, elapsed);
    }

    fn show_progress(&self, played: u64, total: u64) {
        waiting::show_progress(played, total);
    }

    fn began_paid_run(&self, run: &str) {
        stopping::if_stopped(run, "To go on, run the same command again.".into(), None);
    }

    fn setting_name(&self, setting: &str) -> String {
        remedies::flag(setting)
    }
}

/// Someone who has agreed beforehand, and cannot be asked anything more.
pub struct Absent;

impl User for Absent {
    fn tell(&self, text: &str) {
        note(plain(text));
    }

    fn agree(&self, _quote: &[(&str, String)]) -> Result<(), Error> {
        Ok(())
    }

    fn setting_name(&self, setting: &str) -> String {
        remedies::flag(setting)
    }
}
