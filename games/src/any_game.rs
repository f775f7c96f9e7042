//! A game of any type, with its moves as text.

use ketboard_circuits::compile::Mode;
use ketboard_support::format::percent;
use rand_chacha::ChaCha8Rng;

use crate::{
    ChessSetup, Game, HiddenInformation, Measurable, Merge, Options, Played, Presentation, Side,
    State, Story, Turn,
    agents::{
        Strategy, moves_for,
        playout::{QuickGames, quick_games},
    },
    faults,
};

/// A [`Game`] with its types of state and move erased. Every game has it, so none implements it.
pub trait AnyGame:
    Measurable + Presentation + HiddenInformation + std::any::Any + Send + Sync
{
    /// A clone.
    fn copy(&self) -> Box<dyn AnyGame>;

    /// See [`Game::options`].
    fn options(&self) -> Options;

    /// See [`State::turn`].
    fn turn(&self) -> Turn;

    /// See [`State::side`].
    fn side(&self) -> Side;

    /// See [`State::event`].
    fn event(&self) -> Option<usize>;

    /// Why the game has ended, if it has.
    fn ending(&self) -> Option<&'static str> {
        let Turn::Over(status) = self.turn() else { return None };
        Some(self.describe_ending(status))
    }

    /// The legal moves in ASCII order, for a side that may be limited to `classical` ones.
    fn legal(&self, classical: bool) -> Vec<String>;

    /// All that completion offers that side.
    fn spellings(&self, classical: bool) -> Vec<String>;

    /// The canonical text of each move that typed text stands for, or the rule that it breaks.
    fn read_move(&self, text: &str) -> Result<Vec<String>, String>;

    /// Plays one move, given in its canonical text.
    fn play(&mut self, text: &str) -> Result<(), String>;

    /// What a move did, in sentences. It has led here from the game `before`, and its text has its outcomes.
    fn story(&self, before: &dyn AnyGame, text: &str, is_blind: bool) -> String;

    /// See [`Game::merge`]. The move is given in its canonical text, with no outcome.
    fn merge(&self, text: &str, mode: Mode) -> Option<Merge>;

    /// See [`Game::account`].
    fn account(&self) -> Option<String>;

    /// A built-in agent's move for the side to play.
    fn choose(&self, strategy: Strategy, rng: &mut ChaCha8Rng) -> Option<String>;

    /// Plays on from here with no text or circuits, unless a side must not see the true state.
    fn quick_games(&self) -> Option<QuickGames<'_>>;

    /// A position of chess that fits what the side to move knows, chosen by a uniform `draw`.
    fn as_chess(&self, draw: f64) -> Option<ChessSetup>;
}

impl<G: Game> AnyGame for G {
    fn copy(&self) -> Box<dyn AnyGame> {
        Box::new(self.clone())
    }

    fn options(&self) -> Options {
        Game::options(self)
    }

    fn turn(&self) -> Turn {
        self.state().turn()
    }

    fn side(&self) -> Side {
        self.state().side()
    }

    fn event(&self) -> Option<usize> {
        self.state().event()
    }

    fn legal(&self, classical: bool) -> Vec<String> {
        let mut moves = Vec::new();
        moves_for(self.state(), classical, &mut moves);
        let mut texts: Vec<String> = moves.into_iter().map(|legal| legal.to_string()).collect();
        texts.sort_unstable();
        texts
    }

    fn spellings(&self, classical: bool) -> Vec<String> {
        let mut moves = Vec::new();
        moves_for(self.state(), classical, &mut moves);
        let mut texts = self.legal(classical);
        texts.extend(moves.into_iter().filter_map(|legal| self.other_spelling(legal)));
        texts.sort_unstable();
        texts
    }

    fn read_move(&self, text: &str) -> Result<Vec<String>, String> {
        Ok(Game::read_move(self, text)?.into_iter().map(|chosen| chosen.to_string()).collect())
    }

    fn play(&mut self, text: &str) -> Result<(), String> {
        match Game::read_move(self, text)?[..] {
            [chosen] => faults::watching(|| Game::play(self, chosen)),
            _ => Err("that is more than one move".into()),
        }
    }

    fn story(&self, before: &dyn AnyGame, text: &str, is_blind: bool) -> String {
        let mut story = Story::default();
        let parts = Vec::from_iter(text.split('@'));
        if let Some(before) = (before as &dyn std::any::Any).downcast_ref::<G>()
            && let Ok(&[chosen]) = Game::read_move(before, parts[0]).as_deref()
        {
            self.tell(Played { before, chosen, outcomes: &parts[1..], is_blind }, &mut story);
        }
        let side = self.state().side();
        match percent(self.check()).as_str() {
            "0%" => {}
            "100%" => story.add(format_args!("{side} is in check")),
            chance => story.add(format_args!("{side} is in check with chance {chance}")),
        }
        story.text()
    }

    fn merge(&self, text: &str, mode: Mode) -> Option<Merge> {
        Game::merge(self, *Game::read_move(self, text).ok()?.first()?, Merge::mode_for(mode))
    }

    fn account(&self) -> Option<String> {
        Game::account(self)
    }

    fn choose(&self, strategy: Strategy, rng: &mut ChaCha8Rng) -> Option<String> {
        strategy.choose(self, rng).map(|chosen| chosen.to_string())
    }

    fn quick_games(&self) -> Option<QuickGames<'_>> {
        self.blind_side().is_none().then(|| quick_games(self.state()))
    }

    fn as_chess(&self, draw: f64) -> Option<ChessSetup> {
        self.determinize(self.state().side(), draw).as_chess()
    }
}
