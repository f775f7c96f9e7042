//! Counts the games, and says which may be deleted to make room: only those with no move.

use std::{
    collections::HashMap,
    time::{Duration, SystemTime},
};

use crate::server::{connections::Visitor, limits};

const HOUR: Duration = Duration::from_secs(3600);
/// The page opens a new game at once, so one that stays unopened was made by a script.
const TIME_TO_OPEN: Duration = Duration::from_secs(10);

/// Why a game cannot be added now.
#[derive(Debug, PartialEq)]
pub enum NoRoom {
    /// This game has expired. Delete it if it has no move, and then ask again.
    UnlessDeleted(String),
    /// The server has this many games.
    OnServer(usize),
    ForVisitor,
}

pub struct Capacity {
    most_games: usize,
    games: usize,
    /// Who started each game of the last hour, and when.
    recent: HashMap<String, (Visitor, SystemTime)>,
    /// When each game that may have no move expires.
    expiry: HashMap<String, SystemTime>,
}

impl Capacity {
    pub fn new(most_games: usize) -> Self {
        Self { most_games, games: 0, recent: HashMap::new(), expiry: HashMap::new() }
    }

    /// Counts a game that is on the disk. One that may have no move comes with the time it was saved.
    pub fn add_stored(&mut self, id: &str, moveless_since: Option<SystemTime>) {
        self.games += 1;
        if let Some(expiry) = moveless_since.and_then(|saved| saved.checked_add(HOUR)) {
            self.expiry.insert(id.to_owned(), expiry);
        }
    }

    /// Counts a new game, if there is room.
    pub fn add(&mut self, id: &str, visitor: Visitor, now: SystemTime) -> Result<(), NoRoom> {
        self.recent.retain(|_, (_, started)| *started + HOUR > now);
        let own = self.recent.values().filter(|(other, _)| *other == visitor).count();
        if own >= limits::GAMES_AN_HOUR {
            return Err(self.take_expired(Some(visitor), now).unwrap_or(NoRoom::ForVisitor));
        }
        if self.games >= self.most_games {
            return Err(self.take_expired(None, now).unwrap_or(NoRoom::OnServer(self.games)));
        }
        self.games += 1;
        self.recent.insert(id.to_owned(), (visitor, now));
        self.expiry.insert(id.to_owned(), now + TIME_TO_OPEN);
        Ok(())
    }

    /// The game that expired first, of one visitor or of any.
    fn take_expired(&mut self, visitor: Option<Visitor>, now: SystemTime) -> Option<NoRoom> {
        let starter = |id: &str| self.recent.get(id).map(|(starter, _)| *starter);
        let (id, _) = (self.expiry.iter())
            .filter(|(id, expiry)| **expiry <= now && (visitor.is_none() || starter(id) == visitor))
            .min_by_key(|(_, expiry)| **expiry)?;
        let id = id.clone();
        self.expiry.remove(&id);
        Some(NoRoom::UnlessDeleted(id))
    }

    /// Notes that someone has opened a game.
    pub fn opened(&mut self, id: &str, has_moves: bool, now: SystemTime) {
        if has_moves {
            self.expiry.remove(id);
        } else {
            self.expiry.insert(id.to_owned(), now + HOUR);
        }
    }

    pub fn remove(&mut self, id: &str) {
        self.games = self.games.saturating_sub(1);
        self.recent.remove(id);
        self.expiry.remove(id);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const START: SystemTime = SystemTime::UNIX_EPOCH;

    fn visitor(number: u8) -> Visitor {
        Visitor([192, 0, 2, number].into())
    }

    #[test]
    fn a_loop_takes_only_its_own_share_and_then_its_own_unopened_games() {
        let mut capacity = Capacity::new(10_000);
        capacity.add("other", visitor(2), START).unwrap();
        for number in 0..limits::GAMES_AN_HOUR {
            let id = number.to_string();
            capacity.add(&id, visitor(1), START).unwrap();
            if number != 7 {
                capacity.opened(&id, number % 2 == 0, START);
            }
        }
        assert_eq!(capacity.add("a", visitor(1), START), Err(NoRoom::ForVisitor));
        assert_eq!(capacity.add("b", visitor(2), START), Ok(()));
        let soon = START + TIME_TO_OPEN;
        assert_eq!(capacity.add("a", visitor(1), soon), Err(NoRoom::UnlessDeleted("7".into())));
        capacity.remove("7");
        assert_eq!(capacity.add("a", visitor(1), soon), Ok(()));
        assert_eq!(capacity.add("c", visitor(1), soon), Err(NoRoom::ForVisitor));
        assert_eq!(capacity.add("c", visitor(1), START + HOUR), Ok(()));
    }

    #[test]
    fn a_game_with_no_move_expires_an_hour_after_it_was_last_open() {
        let mut capacity = Capacity::new(2);
        for (id, has_moves) in [("played", true), ("idle", false)] {
            capacity.add(id, visitor(1), START).unwrap();
            capacity.opened(id, has_moves, START + HOUR);
        }
        assert_eq!(capacity.add("a", visitor(2), START + HOUR * 3 / 2), Err(NoRoom::OnServer(2)));
        let later = START + HOUR * 2;
        assert_eq!(capacity.add("a", visitor(2), later), Err(NoRoom::UnlessDeleted("idle".into())));
        assert_eq!(capacity.add("a", visitor(2), later), Err(NoRoom::OnServer(2)));
    }
}
