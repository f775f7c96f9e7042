//! Reads a person's lines: with editing and completion at a terminal, plainly from a pipe.

use std::{
    borrow::Cow,
    io::{self, BufRead, IsTerminal, Read},
};

use anstyle::Style;
use ketboard_support::files;
use ketboard_workflows::Result;
use rustyline::{
    Behavior, CompletionType, Config, Context, Editor, Helper, completion::Completer,
    error::ReadlineError, highlight::Highlighter, hint::Hinter, history::MemHistory,
    validate::Validator,
};

use super::signals;

/// The words that make sense now.
struct Words(Vec<String>);

impl Words {
    fn starting(&self, typed: &str) -> Vec<String> {
        let starts = |word: &&String| {
            word.get(..typed.len()).is_some_and(|start| start.eq_ignore_ascii_case(typed))
        };
        // A pair is offered one half at a time, or the list would run to thousands.
        let next_part = |word: &String| {
            let end =
                word[typed.len()..].find('+').map_or(word.len(), |place| typed.len() + place + 1);
            word[..end].to_owned()
        };
        let mut found: Vec<String> = self.0.iter().filter(starts).map(next_part).collect();
        found.dedup_by(|next, kept| {
            next == kept || next.strip_suffix('+') == Some(kept) && *kept != typed
        });
        found
    }
}

impl Completer for Words {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        _: &Context,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        Ok((0, self.starting(line[..cursor].trim_start())))
    }
}

impl Hinter for Words {
    type Hint = String;

    /// The rest of the first word that fits, in grey. The right arrow takes it.
    fn hint(&self, line: &str, cursor: usize, _: &Context) -> Option<String> {
        let first = self
            .starting(line)
            .into_iter()
            .next()
            .filter(|_| cursor == line.len() && cursor > 1)?;
        Some(first[line.len()..].to_owned())
    }
}

impl Highlighter for Words {
    fn highlight_hint<'h>(&self, hint: &'h str) -> Cow<'h, str> {
        format!("{0}{hint}{0:#}", Style::new().dimmed()).into()
    }
}

impl Validator for Words {}
impl Helper for Words {}

/// Holds the lines typed so far.
pub struct Prompt(Vec<String>);

impl Prompt {
    pub fn new() -> Self {
        Self(Vec::new())
    }

    /// An editor swallows Ctrl-C for as long as it lives, so each line gets its own.
    fn editor(&self) -> Option<Editor<Words, MemHistory>> {
        if !io::stdin().is_terminal() {
            return None;
        }
        // Editing goes straight to the terminal, so that standard output can be JSON.
        let config = Config::builder()
            .behavior(Behavior::PreferTerm)
            .completion_type(CompletionType::List)
            .build();
        let mut editor = Editor::with_history(config, MemHistory::new()).ok()?;
        for line in &self.0 {
            _ = editor.add_history_entry(line);
        }
        Some(editor)
    }

    /// The next line, or `None` at the end of input or on Ctrl-C.
    pub fn line(&mut self, prompt: &str, words: Vec<String>) -> Result<Option<String>> {
        let Some(mut editor) = self.editor() else {
            let mut bytes = Vec::new();
            io::stdin().lock().take(1 << 20).read_until(b'\n', &mut bytes)?;
            return Ok((!bytes.is_empty()).then(|| files::decode_line(&bytes)));
        };
        editor.set_helper(Some(Words(words)));
        match signals::changing_terminal(|| editor.readline(prompt)) {
            Ok(line) => {
                self.0.push(line.clone());
                Ok(Some(line))
            }
            Err(ReadlineError::Eof | ReadlineError::Interrupted) => Ok(None),
            Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => {
                Ok(Some(String::new()))
            }
            Err(error) => Err(io::Error::other(error).into()),
        }
    }
}
