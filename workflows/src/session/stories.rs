//! What each move did, in words. Only a game that people follow pays for them.

use std::sync::Arc;

use ketboard_games::{AnyGame, Side};

use super::{Event, Session};
use crate::error::Result;

pub struct Story {
    whole: String,
    /// As it is told to a side from which something is kept.
    blind: Option<String>,
}

impl Story {
    /// That of a complete move, which led from one game to another.
    pub fn of(before: &dyn AnyGame, text: &str, after: &dyn AnyGame) -> Arc<Self> {
        let blind = before.blind_side().map(|_| after.story(before, text, true));
        Arc::new(Self { whole: after.story(before, text, false), blind })
    }
}

impl Session {
    /// Gives its [views](Session::view) and its events a story for each move, the earlier ones too.
    pub fn keep_stories(&mut self) -> Result {
        let mut replayed = Self::start(self.game_type, &self.record.options)?;
        replayed.stories = Some(Vec::new());
        replayed.replay(&self.record.moves, &[], |_| Ok(()))?;
        self.stories = replayed.stories;
        Ok(())
    }

    pub(super) fn stories_for(&self, viewer: Option<Side>) -> impl Iterator<Item = &str> {
        let is_blind = self.hides_from(viewer);
        self.stories.iter().flatten().map(move |story| match is_blind {
            true => story.blind.as_deref().unwrap_or_default(),
            false => &story.whole,
        })
    }

    /// Tells an observer of the move with this number, from 1.
    pub(super) fn announce(
        &self,
        number: usize,
        observe: &mut dyn FnMut(Event) -> Result,
    ) -> Result {
        let text = self.game.describe_move(&self.moves()[number - 1], self.has_secrets());
        observe(Event::Played(number, self.movers[number - 1], &text))?;
        match self.stories_for(self.audience).nth(number - 1) {
            Some(story) if !story.is_empty() => observe(Event::Told(story)),
            _ => Ok(()),
        }
    }
}
