//! Earlier positions. Hidden chess's odds take seconds to work out from the start of a long game, so
//! a replay leaves checkpoints for the next.

use std::{collections::VecDeque, sync::Mutex};

use ketboard_support::sync::locked;
use ketboard_workflows::{Result, session::Session};

const SPACING: usize = 16;
const MOST_KEPT: usize = 96;

/// Of all games, the latest first. A game is known by its seed.
static CHECKPOINTS: Mutex<VecDeque<Session>> = Mutex::new(VecDeque::new());

/// A game after its first moves.
pub fn after(game: &Session, moves: usize) -> Result<Session> {
    let wanted = &game.moves()[..moves];
    let leads_there = |own: &&Session| {
        own.first_seed() == game.first_seed()
            && own.about().name == game.about().name
            && own.as_record().options == game.as_record().options
            && wanted.starts_with(own.moves())
    };
    let nearest = locked(&CHECKPOINTS)
        .iter()
        .filter(leads_there)
        .max_by_key(|own| own.moves().len())
        .map(Session::copy);
    let start = match nearest {
        Some(checkpoint) => checkpoint,
        None => game.trace(0, |_| Ok(()))?,
    };
    let mut earlier = start.with_seed(game.first_seed());
    for text in &wanted[earlier.moves().len()..] {
        earlier.begin(text)?;
        if earlier.moves().len() % SPACING == 0 {
            earlier.squares();
            let mut kept = locked(&CHECKPOINTS);
            kept.push_front(earlier.copy());
            kept.truncate(MOST_KEPT);
        }
    }
    Ok(earlier.with_mode(game.as_record().mode))
}
