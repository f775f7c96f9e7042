//! The agents on small games whose right answers are known.

use rand::SeedableRng;

use super::{random::Scratch, *};
use crate::{BuiltIn, Checkers, Options, Side, Status, Turn};

enum Spot {
    Choose(Side, &'static [usize]),
    Measure(&'static [(f64, usize)]),
    Over(Status),
}

/// A game that is written out as a table of its states. A move is the state that it leads to.
#[derive(Clone)]
struct Walk(&'static [Spot], usize);

impl State for Walk {
    type Move = usize;

    fn turn(&self) -> Turn {
        match self.0[self.1] {
            Spot::Choose(..) => Turn::Choose,
            Spot::Measure(_) => Turn::Measure,
            Spot::Over(status) => Turn::Over(status),
        }
    }

    fn side(&self) -> Side {
        if let Spot::Choose(side, _) = self.0[self.1] { side } else { Side::White }
    }

    fn moves(&self, moves: &mut Vec<usize>) {
        *moves =
            if let Spot::Choose(_, next) = self.0[self.1] { next.to_vec() } else { Vec::new() };
    }

    fn play(&mut self, chosen: usize) {
        self.1 = chosen;
    }

    fn odds(&self, odds: &mut Vec<f64>) {
        let Spot::Measure(outcomes) = self.0[self.1] else { return };
        *odds = outcomes.iter().map(|outcome| outcome.0).collect();
    }

    fn resolve(&mut self, outcome: usize) {
        let Spot::Measure(outcomes) = self.0[self.1] else { return };
        self.1 = outcomes[outcome].1;
    }

    fn evaluate(&self) -> f64 {
        0.0
    }

    fn key(&self) -> u64 {
        self.1 as u64
    }
}

const WHITE: usize = 0;
const BLACK: usize = 1;
const DRAW: usize = 2;

static SPOTS: [Spot; 11] = [
    Spot::Over(Status::White),
    Spot::Over(Status::Black),
    Spot::Over(Status::Draw),
    // 3 and 4: Black can move again and win, or hand White a win that random play seldom finds.
    Spot::Choose(Side::Black, &[DRAW, 4, 5]),
    Spot::Choose(Side::Black, &[WHITE, WHITE, WHITE, BLACK]),
    Spot::Choose(Side::White, &[BLACK, BLACK, BLACK, WHITE]),
    // 6: most of a gamble's outcomes lose, but most of its chance wins. 8: the other way round.
    Spot::Choose(Side::White, &[DRAW, 7]),
    Spot::Measure(&[(0.1, BLACK), (0.7, WHITE), (0.1, BLACK), (0.1, BLACK)]),
    Spot::Choose(Side::White, &[DRAW, 9]),
    Spot::Measure(&[(0.1, WHITE), (0.1, WHITE), (0.7, 10), (0.1, WHITE)]),
    Spot::Choose(Side::Black, &[WHITE, BLACK]),
];

#[test]
fn agents_weigh_outcomes_by_their_odds_and_know_when_a_side_moves_twice() {
    for name in ["mcts:2000", "search:depth=3", "search"] {
        let strategy = name.parse::<Agent>().unwrap().strategy().unwrap();
        for seed in 0..20 {
            let choose = |spot| {
                strategy.choose_in(&Walk(&SPOTS, spot), &mut ChaCha8Rng::seed_from_u64(seed))
            };
            assert_eq!([3, 6, 8].map(choose), [Some(4), Some(7), Some(DRAW)], "{name}");
        }
    }
}

/// Expectiminimax for White, with no pruning and no table.
fn plain_value<S: State>(state: &S, depth: i32) -> f64 {
    let mut moves = Vec::new();
    let mut odds = Vec::new();
    let after = |step: &dyn Fn(&mut S), depth| {
        let mut next = state.clone();
        step(&mut next);
        plain_value(&next, depth)
    };
    match state.turn() {
        Turn::Over(status) => status.value_for(Side::White),
        Turn::Measure => {
            state.odds(&mut odds);
            (0..)
                .zip(odds)
                .map(|(outcome, chance)| chance * after(&|next| next.resolve(outcome), depth))
                .sum()
        }
        Turn::Choose if depth <= -12 || depth <= 0 && state.is_quiet() => state.evaluate(),
        Turn::Choose => {
            state.moves(&mut moves);
            let values =
                moves.into_iter().map(|chosen| after(&|next| next.play(chosen), depth - 1));
            if state.side() == Side::White {
                values.fold(-1.0, f64::max)
            } else {
                values.fold(1.0, f64::min)
            }
        }
    }
}

#[test]
fn pruning_and_the_table_leave_the_value_of_plain_expectiminimax() {
    let mut checked = 0;
    let mut moves = Vec::new();
    let mut scratch = Scratch::new();
    for seed in 0..12 {
        let options = Options::from_iter([
            ("size", "6"),
            ("rules", ["standard", "paper"][seed as usize % 2]),
        ]);
        let mut state = Checkers::new(&options).unwrap().state().clone();
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        while let Some((chosen, _)) = scratch.random_move(&state, &mut rng) {
            state.moves(&mut moves);
            let (_, value) =
                search::best_of(&state, moves.clone(), SearchLimit::Depth(3), None).unwrap();
            let plain =
                plain_value(&state, 3) * if state.side() == Side::White { 1.0 } else { -1.0 };
            // Search takes a little off a win that is further away.

            assert!((value - plain).abs() < 2e-3, "{value} is not {plain} in {state:?}");
            checked += 1;
            state.play(chosen);
            scratch.measure(&mut state, &mut rng);
        }
    }
    assert!(checked > 300);
}

#[test]
fn a_name_reads_back_as_it_is_written() {
    for (typed, written) in [
        ("MCTS", "mcts:800"),
        ("search:0.005", "search:5ms"),
        ("search:1.5s", "search:1s500ms"),
        ("Classical:search:depth=4", "classical:search:depth=4"),
        ("cmd: python3 'My Bot.py'", "cmd:python3 'My Bot.py'"),
    ] {
        let agent: Agent = typed.parse().unwrap();
        assert_eq!((agent.to_string().as_str(), written.parse()), (written, Ok(agent)));
    }
}
