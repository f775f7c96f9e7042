//! A person's turn at the terminal: moves, and the commands beside them.

use std::path::PathBuf;

use ketboard_circuits::text::{counted, suggestion};

use super::{games, legal, output::complain, play::Match, prompt::Prompt, saving};
use crate::{
    agents::Strategy,
    error::{Error, Result, refuse},
    files,
    format::table,
    games::Side,
    pictures,
};

const COMMANDS: [(&str, &str); 7] = [
    ("moves", "list the legal moves; `moves c3` or `moves knight` lists some"),
    ("hint", "suggest a move"),
    ("board", "show the board again"),
    ("undo", "take back your last move and any reply"),
    ("save", "`save FILE` saves now and after every move"),
    ("help", "show this"),
    ("quit", "stop, as Ctrl-D does"),
];

impl Match {
    fn show_board(&self) -> Result {
        let out = self.narrator.out;
        out.say(format!(
            "\n{}",
            pictures::text::position(&self.session, Some(self.session.turn()), out.screen)
        ))
    }

    /// Takes a person's lines until one changes the position. Returns whether they play on.
    pub fn ask(&mut self, prompt: &mut Prompt) -> Result<bool> {
        self.show_board()?;
        let classical = self.agents[self.session.turn() as usize].classical;
        let (narrator, out, legal) =
            (self.narrator, self.narrator.out, self.session.game.legal(classical));
        let commands = COMMANDS.map(|(name, _)| name);
        loop {
            let mut words = self.session.game.spellings(classical);
            words.extend(commands.map(String::from));
            let Some(line) = prompt.line(&format!("{}> ", self.session.turn()), words)? else {
                return Ok(false);
            };
            let (word, rest) =
                line.trim().split_once(char::is_whitespace).unwrap_or((line.trim(), ""));
            let result = match word.to_lowercase().as_str() {
                "" => continue,
                "quit" | "exit" | "q" => return Ok(false),
                "help" | "?" => {
                    let commands = table(
                        "<<",
                        COMMANDS.map(|(name, meaning)| vec![name.into(), meaning.into()]),
                    );
                    out.say(format!(
                        "Moves\n{}Commands\n{commands}",
                        games::notation(self.session.about())
                    ))
                }
                "moves" => out.say(self.list(&legal, &rest.trim().to_lowercase())),
                "hint" => out.say(format!(
                    "Try {}.",
                    self.session
                        .choice_of(Strategy { classical, ..Strategy::SEARCH })
                        .unwrap_or_default()
                )),
                "board" => self.show_board(),
                "save" => self.save(rest.trim()),
                "undo" => match self.undo() {
                    Ok(()) => return Ok(true),
                    refused => refused,
                },
                _ if self
                    .session
                    .game
                    .read_move(line.split('@').next().unwrap_or_default().trim())
                    .is_ok_and(|chain| {
                        chain.first().is_some_and(|first| !legal.contains(first))
                    }) =>
                {
                    refuse("you are limited to classical moves")
                }
                _ => match self.session.play_observed(&line, &mut |event| narrator.tell(event)) {
                    Err(Error::Input(rule)) if self.session.record.pending.is_none() => refuse(
                        rule + &if word.contains(|c: char| c.is_ascii_digit()) {
                            String::new()
                        } else {
                            suggestion(word, commands)
                        },
                    ),
                    played => return played.map(|()| true),
                },
            };
            match result {
                Err(Error::Input(cause)) => complain(cause),
                other => other?,
            }
        }
    }

    /// The legal moves, or those of a kind of piece, or those with a part that starts as `wanted` does.
    fn list(&self, legal: &[String], wanted: &str) -> String {
        let (out, mut guide) = (self.narrator.out, self.session.game.guide());
        guide.retain(|group| {
            let mut words = group.heading.split(' ').filter(|_| !group.words.is_empty());
            words.any(|word| word.trim_end_matches('s') == wanted.trim_end_matches('s'))
        });
        let starts = |text: &&String| {
            let text = text.to_lowercase();
            text.starts_with(wanted)
                || text.split(['+', ':', '=']).any(|part| part.starts_with(wanted))
        };
        match Vec::from_iter(legal.iter().filter(starts).cloned()) {
            _ if wanted.is_empty() => legal::moves(&self.session, legal, out),
            listed if !guide.is_empty() && !(1..=legal::MOST_LISTED).contains(&listed.len()) => {
                legal::grouped(&guide, out)
            }
            listed if listed.is_empty() => "No legal move starts there.".into(),
            listed => legal::wrapped(&listed, out),
        }
    }

    fn save(&mut self, name: &str) -> Result {
        let named =
            Some(name.trim_matches(['"', '\''])).filter(|name| !name.is_empty()).map(PathBuf::from);
        let Some(path) = named.or(self.session.autosave.clone()) else {
            return refuse("name a file, as in `save game.json`");
        };
        saving::make_room(&path, self.session.autosave.as_deref())?;
        // A path that cannot be written must not end the game.
        self.session.save(&path).or_else(|error| refuse(error.to_string()))?;
        self.narrator
            .out
            .say(format!("Saved to {}, as every later move will be.", files::name(&path)))?;
        self.session.autosave = Some(path);
        saving::prepare_for_interruption(&self.session);
        Ok(())
    }

    /// Goes back to the last position in which a person was to move.
    fn undo(&mut self) -> Result {
        let people = [Side::White, Side::Black]
            .into_iter()
            .filter(|&side| self.agents[side as usize].is_human());
        let is_blind = self.session.is_veiled() && !self.session.is_secret_turn();
        let sides = if is_blind { vec![self.session.turn()] } else { people.collect() };
        let (played, kept) = (self.session.moves().len(), self.session.undo_point_of(&sides));
        let Some(kept) = kept else { return refuse("you have no move to take back") };
        self.session.take_back(kept)?;
        self.narrator.out.say(format!("Took back {}.", counted(played - kept, "move")))
    }
}
