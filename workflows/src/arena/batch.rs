//! Many games of checkers, stepped together for agents that learn.

use ketboard_games::{ACTIONS, PLANES, Side, State, Status, Turn, agents::random::Scratch};
use rand_chacha::ChaCha8Rng;

use super::observation::{Position, observe, position_of};
use crate::{
    error::{Result, refuse},
    seed::Purpose,
    session::Session,
};

/// Their observations then take up to 1 GiB.
const MOST_SQUARES: usize = 1 << 24;

/// Games of checkers that all take one step at a time. One that ends begins again at once.
///
/// Outcomes are drawn from the exact odds, as in experiments, so no circuit runs.
///
/// ```
/// # use ketboard_workflows::{arena::Batch, session::Session};
/// # use ketboard_games::{Side, Status};
/// let start = Session::new("checkers", [("level", 3)])?.with_seed(1);
/// let mut batch = Batch::of(&start, 64)?;
/// let actions = batch.random_actions();
/// assert_eq!(batch.step(&actions)?, [Status::Ongoing; 64]);
/// assert!(batch.turns().all(|side| side == Side::Black));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Batch {
    start: Position,
    games: Vec<Lane>,
    scratch: Scratch<Position>,
}

struct Lane {
    position: Position,
    legal: Vec<<Position as State>::Move>,
    /// Separate streams, so that asking for random actions shifts no outcome.
    outcomes: ChaCha8Rng,
    choices: ChaCha8Rng,
}

impl Batch {
    /// The numbers that [`Batch::observe`] gives for each square.
    pub const PLANES: usize = PLANES;

    /// So many games that begin from a session's position, and draw on its seed.
    pub fn of(session: &Session, games: usize) -> Result<Self> {
        let start = position_of(session)?.clone();
        let most = MOST_SQUARES / usize::from(start.settings.size).pow(2);
        if !(1..=most).contains(&games) {
            return refuse(format!("a batch on this board takes from 1 to {most} games"));
        }
        let mut legal = Vec::new();
        start.moves(&mut legal);
        let lane = |number| {
            let [outcomes, choices] = [Purpose::Outcomes, Purpose::Agent]
                .map(|purpose| session.present_seed().stream(purpose, [number, 0, 0]));
            Lane { position: start.clone(), legal: legal.clone(), outcomes, choices }
        };
        Ok(Self { games: (0..games).map(lane).collect(), start, scratch: Scratch::new() })
    }

    /// Squares along a side of the board.
    pub fn size(&self) -> usize {
        self.start.settings.size.into()
    }

    /// How many actions there are, legal or not.
    pub fn actions(&self) -> usize {
        self.size().pow(2) * ACTIONS
    }

    /// The side to move in each game.
    pub fn turns(&self) -> impl ExactSizeIterator<Item = Side> {
        self.games.iter().map(|game| game.position.side())
    }

    /// Fills in the `planes` of each square of each game, and sets `masks` to 1 for each game's legal
    /// actions and to 0 for the rest. Each game is seen by `viewer`, or else by its side to move.
    pub fn observe(&self, viewer: Option<Side>, planes: &mut [f32], masks: &mut [u8]) -> Result {
        let count = self.games.len();
        let squares = self.size().pow(2);
        if (planes.len(), masks.len()) != (count * squares * PLANES, count * self.actions()) {
            return refuse("the planes or the masks have the wrong length");
        }
        let boards = planes.as_chunks_mut().0.chunks_exact_mut(squares);
        for ((game, board), mask) in
            self.games.iter().zip(boards).zip(masks.chunks_mut(self.actions()))
        {
            observe(&game.position, &game.legal, viewer, board, mask);
        }
        Ok(())
    }

    /// A uniformly random legal action for each game.
    pub fn random_actions(&mut self) -> Vec<usize> {
        let action = |Lane { position, choices, .. }: &mut Lane| {
            let chosen = self.scratch.random_move(position, choices);
            chosen.map_or(0, |(chosen, _)| position.action(chosen))
        };
        self.games.iter_mut().map(action).collect()
    }

    /// Plays an action in each game, and returns the status that it led to. If any is illegal, none is played.
    pub fn step(&mut self, actions: &[usize]) -> Result<Vec<Status>> {
        if actions.len() != self.games.len() {
            let games = self.games.len();
            let given = actions.len();
            return refuse(format!("give one action for each of the {games} games, not {given}"));
        }
        let find = |(number, (game, &action)): (usize, (&Lane, &usize))| {
            let found = game.legal.iter().find(|&&legal| game.position.action(legal) == action);
            found.copied().map_or_else(
                || refuse(format!("action {action} is not legal in game {number}")),
                Ok,
            )
        };
        let moves =
            self.games.iter().zip(actions).enumerate().map(find).collect::<Result<Vec<_>>>()?;
        let play = |(game, chosen): (&mut Lane, _)| {
            game.position.play(chosen);
            self.scratch.measure(&mut game.position, &mut game.outcomes);
            let mut status = Status::Ongoing;
            if let Turn::Over(ending) = game.position.turn() {
                status = ending;
                game.position.clone_from(&self.start);
            }
            game.position.moves(&mut game.legal);
            status
        };
        Ok(self.games.iter_mut().zip(moves).map(play).collect())
    }
}
