//! Expectiminimax by iterative deepening: alpha-beta where a side chooses, and Ballard's Star1
//! where a measurement does.
//!
//! A value is from -1 to 1, for the side that a state names. It changes sign only when that side
//! changes, so a side may move twice in a row.

use std::time::Instant;

use ketboard_support::interrupt;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::{EXTRA_ROOT_MOVES, SearchLimit, divided, likely_moves};
use crate::{Side, State, Turn};

pub const DEEPEST: u8 = 60;
/// How far unsettled positions are followed past the depth.
const MOST_EXTRA: i32 = 12;
/// How far exchanges are followed past the depth, in a game that needs a shortlist.
const MOST_CAPTURES: i32 = 4;
/// The first pass may overrun the budget, so that every move is seen, but only by this many nodes.
const FIRST_PASS: u64 = 200_000;
/// A win is worth this much less for each step that it is away, so that the nearest is taken.
const DELAY: f64 = 1e-4;
/// The width of a window that only asks whether a move is better.
const NARROW: f64 = 1e-9;

/// What an earlier visit found out about a state.
#[derive(Clone, Copy)]
struct Transposition {
    key: u64,
    /// Bounds on its value.
    low: f64,
    high: f64,
    depth: i32,
    /// The place of its best move.
    best: usize,
}

/// The buffers of one level of the search, which all its states share.
struct Level<S: State> {
    next: S,
    moves: Vec<S::Move>,
    odds: Vec<f64>,
}

struct Search<S: State> {
    limit: SearchLimit,
    began: Instant,
    nodes: u64,
    /// The count of nodes at which to look at the clock again.
    next_look: u64,
    /// Whether the budget may stop the present pass, and whether it has.
    may_stop: bool,
    stopped: bool,
    /// Whether the present pass has judged a position that is not the end of the game.
    guessed: bool,
    limited: Option<Side>,
    transpositions: Vec<Option<Transposition>>,
    spare: Vec<Level<S>>,
    /// For each level, the move that last refuted another.
    killers: Vec<Option<S::Move>>,
}

impl<S: State> Search<S> {
    fn is_spent(&mut self) -> bool {
        let is_due = self.nodes >= self.next_look;
        if is_due {
            self.next_look = self.nodes + 64;
        }
        match self.limit {
            _ if is_due && interrupt::is_asked() => true,
            SearchLimit::Time(time) => is_due && self.began.elapsed() >= time,
            SearchLimit::Nodes(most) => self.nodes >= most,
            SearchLimit::Depth(_) => false,
        }
    }

    fn guess(&mut self, state: &S, side: Side) -> f64 {
        self.guessed = true;
        if side == Side::White { state.evaluate() } else { -state.evaluate() }
    }

    /// The shortlist, and after it the other moves that look best at a glance.
    fn screened(&mut self, root: &S, moves: Vec<S::Move>, nodes: u64) -> Vec<S::Move> {
        let [shortlist, rest] = divided(root, moves);
        let mut next = root.clone();
        let mut glances = Vec::new();
        for chosen in rest {
            next.clone_from(root);
            next.play(chosen);
            glances.push((self.value(&next, root.side(), -MOST_EXTRA, 1, [-1.0, 1.0]), chosen));
            if self.nodes > nodes.min(FIRST_PASS) / 2 {
                break;
            }
        }
        glances.sort_by(|a, b| b.0.total_cmp(&a.0));
        shortlist
            .into_iter()
            .chain(glances.into_iter().take(EXTRA_ROOT_MOVES).map(|glance| glance.1))
            .collect()
    }

    /// The value of `state` for `side`, which is exact if it lies inside the window, and otherwise a
    /// bound on that side of it.
    fn value(
        &mut self,
        state: &S,
        side: Side,
        depth: i32,
        ply: usize,
        [low, high]: [f64; 2],
    ) -> f64 {
        self.nodes += state.weight();
        self.stopped |= (self.may_stop || self.nodes > FIRST_PASS) && self.is_spent();
        let turn = state.turn();
        if let Turn::Over(status) = turn {
            return status.value_for(side) * (1.0 - DELAY * ply as f64);
        }
        let horizon = if S::NEEDS_SHORTLIST { -MOST_CAPTURES } else { 0 };
        if self.stopped
            || S::SKIPS_CHANCE_NODES && turn == Turn::Measure
            || turn == Turn::Choose
                && (depth <= -MOST_EXTRA || depth <= horizon && state.is_quiet())
        {
            return self.guess(state, side);
        }
        let mut level = self.spare.pop().unwrap_or_else(|| Level {
            next: state.clone(),
            moves: Vec::new(),
            odds: Vec::new(),
        });
        let (sign, window) =
            if state.side() == side { (1.0, [low, high]) } else { (-1.0, [-high, -low]) };
        let value = match turn {
            Turn::Measure => self.expected(state, &mut level, depth, ply, window),
            _ => self.best(state, &mut level, depth, ply, window),
        };
        self.spare.push(level);
        sign * value
    }

    /// The outcomes not yet searched are worth from -1 to 1, which may already settle the matter.
    fn expected(
        &mut self,
        state: &S,
        level: &mut Level<S>,
        depth: i32,
        ply: usize,
        [low, high]: [f64; 2],
    ) -> f64 {
        state.odds(&mut level.odds);
        let mut sum = 0.0;
        let mut rest = level.odds.iter().sum::<f64>();
        for (outcome, &chance) in level.odds.iter().enumerate() {
            rest -= chance;
            let needed = [(low - sum - rest) / chance, (high - sum + rest) / chance];
            level.next.clone_from(state);
            level.next.resolve(outcome);
            let value = self.value(
                &level.next,
                state.side(),
                depth,
                ply + 1,
                [needed[0].max(-1.0), needed[1].min(1.0)],
            );
            sum += chance * value;
            if value <= needed[0] {
                return (sum + rest).min(low);
            } else if value >= needed[1] {
                return (sum - rest).max(high);
            }
        }
        sum
    }

    /// A move's value for its mover. All but the `first` are expected to be no better, and are
    /// searched in full only if they turn out to be.
    fn after(
        &mut self,
        next: &S,
        side: Side,
        first: bool,
        depth: i32,
        ply: usize,
        [low, high]: [f64; 2],
    ) -> f64 {
        if !first && depth > 0 && low + 2.0 * NARROW < high {
            let value = self.value(next, side, depth, ply, [low, low + NARROW]);
            if value <= low {
                return value;
            }
        }
        self.value(next, side, depth, ply, [low, high])
    }

    fn best(
        &mut self,
        state: &S,
        level: &mut Level<S>,
        depth: i32,
        ply: usize,
        [low, high]: [f64; 2],
    ) -> f64 {
        let key = (depth > 0).then(|| state.key());
        let slot = key.map(|key| (key % self.transpositions.len() as u64) as usize);
        let known =
            slot.and_then(|slot| self.transpositions[slot]).filter(|known| Some(known.key) == key);
        if let Some(known) = known.filter(|known| known.depth >= depth) {
            // What is remembered may rest on a guess.
            self.guessed |= known.low >= high || known.high <= low || known.low == known.high;
            if known.low >= high || known.low == known.high {
                return known.low;
            } else if known.high <= low {
                return known.high;
            }
        }
        let mut best = (f64::NEG_INFINITY, 0);
        if S::NEEDS_SHORTLIST && depth <= 0 && state.is_quiet() {
            // Past the depth a side may stand as it is, or try to win material.
            best.0 = self.guess(state, state.side());
            if best.0 >= high {
                return best.0;
            }
            state.shortlist(true, &mut level.moves);
        } else {
            likely_moves(state, self.limited == Some(state.side()), &mut level.moves);
        }
        self.killers.resize(self.killers.len().max(ply + 1), None);
        let moves = &level.moves;
        let killer = self.killers[ply];
        let remembered = known.map(|known| known.best).filter(|&place| place < moves.len());
        let killer = moves
            .iter()
            .position(|&legal| Some(legal) == killer)
            .filter(|&place| Some(place) != remembered);
        let others = (0..moves.len()).filter(|&place| ![remembered, killer].contains(&Some(place)));
        for (tried, place) in remembered.into_iter().chain(killer).chain(others).enumerate() {
            level.next.clone_from(state);
            level.next.play(moves[place]);
            let value = self.after(
                &level.next,
                state.side(),
                tried == 0,
                depth - 1,
                ply + 1,
                [low.max(best.0), high],
            );
            best = if value > best.0 { (value, place) } else { best };
            if value >= high || self.stopped {
                self.killers[ply] = Some(moves[place]);
                break;
            }
        }
        let (value, best) = best;
        if !self.stopped
            && let Some((key, slot)) = key.zip(slot)
        {
            let low = if value > low { value } else { -1.0 };
            let high = if value < high { value } else { 1.0 };
            self.transpositions[slot] = Some(Transposition { key, low, high, depth, best });
        }
        value
    }
}

/// The best of some `moves`, with its value.
pub fn best_of<S: State>(
    root: &S,
    mut moves: Vec<S::Move>,
    limit: SearchLimit,
    limited: Option<Side>,
) -> Option<(S::Move, f64)> {
    let (deepest, nodes) = match limit {
        SearchLimit::Depth(depth) => (depth, 3_u64.saturating_pow(depth.into())),
        SearchLimit::Nodes(nodes) => (DEEPEST, nodes),
        SearchLimit::Time(time) => (DEEPEST, time.as_micros() as u64 * 4),
    };
    let mut search = Search {
        limit,
        began: Instant::now(),
        nodes: 0,
        next_look: 0,
        may_stop: false,
        stopped: false,
        guessed: true,
        limited,
        transpositions: vec![None; (nodes / 4 / root.weight()).clamp(256, 1 << 20) as usize | 1],
        spare: Vec::new(),
        killers: Vec::new(),
    };
    if S::NEEDS_SHORTLIST {
        moves = search.screened(
            root,
            moves,
            if matches!(limit, SearchLimit::Depth(_)) { FIRST_PASS } else { nodes },
        );
    }
    let mut next = root.clone();
    let mut value = 0.0_f64;
    for depth in 0..i32::from(deepest) {
        if search.stopped || !std::mem::take(&mut search.guessed) || value.abs() > 0.99 {
            break;
        }
        // The best move so far goes first, so a pass that is stopped still counts for what it saw.
        for place in 0..moves.len() {
            next.clone_from(root);
            next.play(moves[place]);
            let low = if place == 0 { -1.0 } else { value };
            let found = search.after(&next, root.side(), place == 0, depth, 1, [low, 1.0]);
            if !search.stopped && found > low {
                value = found;
                moves[..=place].rotate_right(1);
            }
        }
        search.may_stop = true;
    }
    moves.first().map(|&best| (best, value))
}

/// Moves of equal value are chosen among at random, so that games differ.
pub fn choose<S: State>(
    root: &S,
    mut moves: Vec<S::Move>,
    limit: SearchLimit,
    limited: Option<Side>,
    rng: &mut ChaCha8Rng,
) -> Option<S::Move> {
    moves.shuffle(rng);
    best_of(root, moves, limit, limited).map(|(best, _)| best)
}
