//! Monte Carlo tree search: UCT, with a node for each outcome of a measurement.
//!
//! Every score is kept as White's, and read from the side of whoever chooses at a node. So nothing
//! assumes that the sides take turns.

use std::f32::consts::SQRT_2;

use ketboard_support::interrupt;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::{EXTRA_ROOT_MOVES, divided, likely_moves, moves_for, random::Scratch};
use crate::{Side, State, Turn};

/// A rollout that is longer is judged where it stands, for a game with no draw rule may not end.
const LONGEST_ROLLOUT: usize = 2000;
/// In a game that needs a shortlist, random play soon stops saying anything about where it began.
const SHORT_ROLLOUT: usize = 2;
/// Past this many nodes the tree stops growing.
const MOST_NODES: usize = 1 << 24;

struct Node<M> {
    /// The move that leads here. There is none at the root, or after a measurement.
    chosen: Option<M>,
    visits: u32,
    /// White's points over the visits: 1 for a win and a half for a draw.
    points: f32,
    /// The places of its children. There are none until its second visit.
    children: std::ops::Range<u32>,
}

struct Tree<S: State> {
    nodes: Vec<Node<S::Move>>,
    scratch: Scratch<S>,
    /// The side that is limited to classical moves.
    limited: Option<Side>,
}

impl<S: State> Tree<S> {
    fn children(&self, node: usize) -> std::ops::Range<usize> {
        self.nodes[node].children.start as usize..self.nodes[node].children.end as usize
    }

    fn grow(&mut self, node: usize, moves: impl Iterator<Item = Option<S::Move>>) {
        let first = self.nodes.len() as u32;
        self.nodes.extend(moves.map(|chosen| Node {
            chosen,
            visits: 0,
            points: 0.0,
            children: 0..0,
        }));
        self.nodes[node].children = first..self.nodes.len() as u32;
    }

    /// A child that has had no visit, else the one with the highest upper confidence bound.
    fn most_promising(&self, node: usize, side: Side) -> usize {
        let doubt = SQRT_2 * (self.nodes[node].visits as f32).ln().sqrt();
        let mut best = (f32::NEG_INFINITY, 0);
        for child in self.children(node) {
            let Node { visits, points, .. } = self.nodes[child];
            if visits == 0 {
                return child;
            }
            let mean = points / visits as f32;
            let bound = if side == Side::White { mean } else { 1.0 - mean }
                + doubt / (visits as f32).sqrt();
            best = if bound > best.0 { (bound, child) } else { best };
        }
        best.1
    }

    /// Steps from a node to a child, unless the game is over.
    fn descend(&mut self, node: usize, state: &mut S, rng: &mut ChaCha8Rng) -> Option<usize> {
        let is_leaf = self.children(node).is_empty();
        match state.turn() {
            Turn::Over(_) => None,
            _ if is_leaf && self.nodes.len() > MOST_NODES => None,
            Turn::Measure => {
                let (outcome, outcomes) = self.scratch.outcome(state, rng);
                if is_leaf {
                    self.grow(node, std::iter::repeat_n(None, outcomes));
                }
                state.resolve(outcome);
                Some(self.children(node).start + outcome)
            }
            Turn::Choose => {
                if is_leaf {
                    let mut moves = std::mem::take(&mut self.scratch.moves);
                    let is_root = node == 0;
                    let list = if is_root { moves_for } else { likely_moves };
                    list(state, self.limited == Some(state.side()), &mut moves);
                    moves.shuffle(rng);
                    if S::NEEDS_SHORTLIST && is_root {
                        let [shortlist, rest] = divided(state, moves);
                        moves = shortlist
                            .into_iter()
                            .chain(rest.into_iter().take(EXTRA_ROOT_MOVES))
                            .collect();
                    }
                    self.grow(node, moves.iter().copied().map(Some));
                    self.scratch.moves = moves;
                }
                let child = self.most_promising(node, state.side());
                state.play(self.nodes[child].chosen?);
                Some(child)
            }
        }
    }

    /// White's points from random play.
    fn roll_out(&mut self, state: &mut S, rng: &mut ChaCha8Rng) -> f32 {
        self.scratch.measure(state, rng);
        for _ in 0..if S::NEEDS_SHORTLIST { SHORT_ROLLOUT } else { LONGEST_ROLLOUT } {
            let Some((mut chosen, _)) = self.scratch.random_move(state, rng) else { break };
            if self.limited == Some(state.side()) && !S::is_classical(chosen) {
                moves_for(state, true, &mut self.scratch.moves);
                chosen = rand::seq::IndexedRandom::choose(&self.scratch.moves[..], rng)
                    .copied()
                    .unwrap_or(chosen);
            }
            state.play(chosen);
            self.scratch.measure(state, rng);
        }
        let value = if let Turn::Over(status) = state.turn() {
            status.value_for(Side::White)
        } else {
            state.evaluate()
        };
        (value as f32 + 1.0) / 2.0
    }
}

/// The move that was visited most.
pub fn choose<S: State>(
    root: &S,
    rollouts: u32,
    limited: Option<Side>,
    rng: &mut ChaCha8Rng,
) -> Option<S::Move> {
    let nodes = vec![Node { chosen: None, visits: 1, points: 0.0, children: 0..0 }];
    let mut tree = Tree { nodes, scratch: Scratch::new(), limited };
    let mut state = root.clone();
    let mut path = Vec::new();
    for _ in (0..rollouts).take_while(|_| !interrupt::is_asked()) {
        state.clone_from(root);
        path.push(0);
        while let Some(&node) = path.last().filter(|&&node| tree.nodes[node].visits > 0)
            && let Some(child) = tree.descend(node, &mut state, rng)
        {
            path.push(child);
        }
        let points = tree.roll_out(&mut state, rng);
        for node in path.drain(..) {
            tree.nodes[node].visits += 1;
            tree.nodes[node].points += points;
        }
    }
    let rank = |node: &&Node<S::Move>| {
        let own =
            if root.side() == Side::White { node.points } else { node.visits as f32 - node.points };
        (node.visits, own.to_bits())
    };
    tree.nodes[tree.children(0)].iter().max_by_key(rank)?.chosen
}
