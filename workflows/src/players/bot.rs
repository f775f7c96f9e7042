//! Someone's own program as an agent. It gets a line of JSON for each move, and answers with one.

use std::time::Duration;

use ketboard_support::text::quote;
use serde_json::{Map, Value};

use super::{
    BotLog,
    process::{Errors, Process},
};
use crate::error::{Error, Result};

pub struct Bot {
    words: Vec<String>,
    errors: Errors,
    /// How long it may take over a move.
    time: Duration,
    /// A bot that has forfeited is stopped, and started again for its next game.
    process: Option<Process>,
    /// Whether the process comes from an earlier game, and has not yet moved in this one.
    is_carried_over: bool,
}

impl Bot {
    /// `name` is what an error calls it.
    pub fn start(
        words: Vec<String>,
        name: &str,
        time: Duration,
        log: Option<BotLog>,
    ) -> Result<Self> {
        let errors = log.map_or(Errors::Inherit, Errors::Relay);
        let process = Process::start(&words, &errors).map_err(|error| {
            Error::Input(format!("cannot start the bot `{}`: {error}", quote(name)))
        })?;
        Ok(Self { words, errors, time, process: Some(process), is_carried_over: false })
    }

    pub fn begin_game(&mut self) {
        self.is_carried_over = self.process.is_some();
    }

    /// Its move, which is one of the `legal` ones, or else the reason why it forfeits.
    pub fn choose(
        &mut self,
        request: Map<String, Value>,
        legal: &[String],
    ) -> Result<String, String> {
        // What went wrong after its last move of one game must not cost it the next.
        let second_chance = std::mem::take(&mut self.is_carried_over).then(|| request.clone());
        self.ask(request, legal).or_else(|reason| self.ask(second_chance.ok_or(reason)?, legal))
    }

    fn ask(&mut self, mut request: Map<String, Value>, legal: &[String]) -> Result<String, String> {
        let process =
            self.process.take().map_or_else(|| Process::start(&self.words, &self.errors), Ok);
        let process = process.map_err(|error| format!("it could not be started again: {error}"))?;
        request.insert("legal".into(), legal.into());
        request.insert("seconds".into(), self.time.as_secs_f64().into());
        let line = process.ask(&Value::Object(request).to_string(), self.time, |_| true)?;
        let reply: Value = serde_json::from_str(&line).unwrap_or_default();
        let Some(text) = reply["move"].as_str().or(reply.as_str()) else {
            return Err(format!("its answer was not {{\"move\": …}} but `{}`", quote(line.trim())));
        };
        match legal.iter().find(|legal| *legal == text.trim()) {
            Some(chosen) => {
                self.process = Some(process);
                Ok(chosen.clone())
            }
            None if text.contains('@') => {
                Err(format!("it tried to choose an outcome, with `{}`", quote(text)))
            }
            None => Err(format!("it played `{}`, which is not legal", quote(text))),
        }
    }
}
