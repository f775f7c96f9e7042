//! Results go to standard output; progress and errors go to standard error.

use std::{
    fmt::Display,
    io::{self, Write},
};

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use ketboard_games::pictures::text::Screen;
use ketboard_workflows::{Error, Result, refuse};

use super::waiting;

#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
    pub screen: Screen,
}

impl Output {
    pub fn new(json: bool) -> Self {
        let choice = if json {
            AutoStream::choice(&io::stderr())
        } else {
            AutoStream::choice(&io::stdout())
        };
        let width =
            terminal_size::terminal_size_of(io::stdout()).map_or(100, |(width, _)| width.0.into());
        Self { json, screen: Screen { colour: choice != ColorChoice::Never, width } }
    }

    /// Text for people, ended by a new line. It gives way to JSON by going to standard error.
    pub fn say(&self, text: impl Display) -> Result {
        waiting::clear();
        let text = text.to_string();
        let line = format!("{}\n", text.strip_suffix('\n').unwrap_or(&text));
        Ok(if self.json {
            anstream::stderr().write_all(line.as_bytes())
        } else {
            anstream::stdout().write_all(line.as_bytes())
        }?)
    }

    /// Clap misses this conflict if `--json` comes before the command.
    pub fn check_csv(&self, csv: bool) -> Result {
        if csv && self.json { refuse("give --csv or --json, not both") } else { Ok(()) }
    }

    /// One line of JSON.
    pub fn print_json(&self, value: &impl serde::Serialize) -> Result {
        waiting::clear();
        let mut out = io::BufWriter::new(io::stdout().lock());
        serde_json::to_writer(&mut out, value).map_err(io::Error::from)?;
        Ok(writeln!(out).and_then(|()| out.flush())?)
    }
}

/// Whether the reader of the output has left, as `head` does.
pub fn has_no_reader(error: &Error) -> bool {
    matches!(error, Error::Io(error) if error.kind() == io::ErrorKind::BrokenPipe)
}

pub fn bold(text: impl Display) -> String {
    let style = Style::new().bold();
    format!("{style}{text}{style:#}")
}

pub fn note(text: impl Display) {
    waiting::clear();
    _ = writeln!(anstream::stderr(), "{text}");
}

pub fn complain(error: impl Display) {
    let style = AnsiColor::Red.on_default().bold();
    note(format!("{style}error:{style:#} {error}"));
}

/// A word as it must be typed to a shell.
pub fn shell_word(word: &str) -> String {
    if word.chars().all(|c| c.is_alphanumeric() || "-_=@+:,./".contains(c)) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

/// The requests of a dry run. They never held a credential, which only signing adds.
pub fn dry_run(requests: &[serde_json::Value], out: Output) -> Result {
    note("This is a dry run, so nothing was sent.");
    if out.json {
        return out.print_json(&serde_json::json!({"dry_run": true, "requests": requests}));
    }
    requests.iter().try_for_each(|request| {
        let address = request["address"].as_str().unwrap_or_default();
        out.say(format!("{}\n{:#}", bold(format!("To {address}")), request["body"]))
    })
}
