//! The odds against their definition, and what must not leak, over seeded random games.

use std::collections::BTreeMap;

use rand::{SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;

use super::{belief::Method, inference::Worlds, *};
use crate::agents::{Agent, random::draw};

const ENDING: &str = "fen=r3k2r/1p4P1/8/2P1p3/3p1P2/8/4P1p1/R3K2R_w_KQkq";

fn game(options: &str, most: Option<usize>) -> HiddenChess {
    let settings = Settings::read(
        &options.split_whitespace().filter_map(|option| option.split_once('=')).collect(),
    )
    .unwrap();
    HiddenChess::with_settings(Settings { most: most.unwrap_or(settings.most), ..settings })
}

fn legal(game: &HiddenChess) -> Vec<Move> {
    let mut moves = Vec::new();
    game.position.moves(&mut moves);
    moves
}

/// Plays a move with its draws, which depend only on the seed.
fn after(game: &HiddenChess, chosen: Move, seed: u64) -> HiddenChess {
    let mut game = game.clone();
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    game.play(chosen);
    while let Some(odds) = game.position.draw.clone() {
        game.resolve(draw(&odds, &mut rng));
    }
    game
}

/// Calls `visit` with the game before and after each random move, until that returns false.
fn play_out(
    mut game: HiddenChess,
    seed: u64,
    mut visit: impl FnMut(&HiddenChess, &HiddenChess) -> bool,
) {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    while let Some(next) = legal(&game).choose(&mut rng).map(|&chosen| after(&game, chosen, seed)) {
        if !visit(&game, &next) {
            break;
        }
        game = next;
    }
}

/// The posterior as the rules define it: play every move in every world, and compare the reports.
fn plain_update(
    before: &HiddenChess,
    worlds: &Worlds,
    observation: &Observation,
) -> BTreeMap<impl Ord + std::fmt::Debug + use<>, f64> {
    let last = &before.knowledge.last;
    let player = before.player();
    let mut next = BTreeMap::new();
    for &(world, weight) in worlds {
        let position = world.beside(last.own, !player);
        let mut moves = Vec::from_iter(position.legal(before.position.side()));
        let share = if before.position.side() == player { 1.0 } else { 1.0 / moves.len() as f64 };
        match observation {
            Observation::Refused(refused) => {
                if !moves.contains(refused) {
                    next.insert(world.order(), weight);
                }
            }
            Observation::Report(report) => {
                moves.retain(|&own| {
                    matches!(report.cause, Cause::Opponent(_)) || report.cause == Cause::Own(own)
                });
                for (told, world) in moves
                    .into_iter()
                    .map(|own| before.settings.referee().after(last, world, &position, own))
                {
                    if told == **report {
                        *next.entry(world.order()).or_default() += weight * share;
                    }
                }
            }
            Observation::Shown(..) => unreachable!("these games have no cap"),
        }
    }
    let total: f64 = next.values().sum();
    next.into_iter().map(|(world, weight)| (world, weight / total)).collect()
}

#[test]
fn exact_odds_are_the_posterior_and_never_lose_the_true_world() {
    let hyper_ending = format!("{ENDING} hyper=true");
    let settings = [
        "",
        "player=black",
        "hyper=true",
        "start=double960",
        "start=960 player=black",
        ENDING,
        &hyper_ending,
    ];
    let mut checked = 0;
    for (seed, options) in (0..).zip(settings.repeat(4)) {
        play_out(game(options, None), seed, |before, now| {
            let belief = now.knowledge.belief();
            if belief.method() != Method::Exact {
                return false;
            }
            assert!(
                belief.worlds.iter().any(|&(world, weight)| world == now.truth && weight > 0.0),
                "{options} {seed}"
            );
            if !before.is_undealt() {
                let want = plain_update(
                    before,
                    &before.knowledge.belief().worlds,
                    now.knowledge.observations.last().unwrap(),
                );
                assert_eq!(want.len(), belief.worlds.len(), "{options} {seed}");
                assert!(
                    want.values()
                        .zip(&belief.worlds)
                        .all(|(want, got)| (want - got.1).abs() < 1e-12),
                    "{options} {seed}"
                );
                checked += 1;
            }
            belief.worlds.len() < 2000
        });
    }
    assert!(checked > 1000, "{checked}");
}

#[test]
fn a_capped_game_stays_exact() {
    for (seed, options) in
        (0..).zip(["cap=0", "cap=1", "cap=2 start=double960", "cap=3 player=black"])
    {
        play_out(game(options, None), seed, |_, now| {
            let belief = now.knowledge.belief();
            assert!(
                belief.method() == Method::Exact
                    && belief.worlds.iter().any(|entry| entry.0 == now.truth)
            );
            if let Cause::Opponent(Some(place)) = now.knowledge.last.cause {
                assert!(belief.spreads()[place].entries().len() <= now.settings.cap.unwrap() + 1);
            }
            now.known_moves.len() < 80
        });
    }
}

/// All that reaches the player.
fn seen(game: &HiddenChess) -> String {
    let hints = ["search:nodes=2000", "mcts:40", "random"].map(|name| {
        name.parse::<Agent>()
            .unwrap()
            .strategy()
            .unwrap()
            .choose(game, &mut ChaCha8Rng::seed_from_u64(1))
    });
    let board = game.board(Some(game.player()));
    let circuit = game.readouts(Mode::Literal);
    let refusals = ["e1e2", "Nf3", "O-O", "a2a4", "Qh5"].map(|text| game.read_move(text));
    format!(
        "{:?}",
        (
            game.fields(),
            board,
            legal(game),
            circuit,
            hints,
            refusals,
            &game.known_moves,
            game.describe_move("", true)
        )
    )
}

#[test]
fn slow_true_games_with_the_same_reports_give_the_same_view() {
    let mut compared = BTreeMap::<_, usize>::new();
    let wild = "player=black start=double960 hyper=true";
    // A sample of two soon runs dry, and the odds go rough.
    let settings =
        [("", 300), ("hyper=true", 300), (wild, 300), (ENDING, 300), (wild, 2), (wild, 2)];
    for (seed, (options, most)) in (0..).zip(settings.repeat(2)) {
        // A twin takes another true path whenever one gives the same reports.
        let mut twin = None::<HiddenChess>;
        play_out(game(options, Some(most)), seed, |before, now| {
            let fitting = |from: &HiddenChess| {
                let mut all =
                    legal(from).into_iter().rev().map(|chosen| after(from, chosen, seed + 1));
                all.find(|other| {
                    other.knowledge.observations == now.knowledge.observations
                        && other.truth != now.truth
                })
            };
            twin = twin.as_ref().and_then(fitting).or_else(|| fitting(before));
            if let Some(twin) = &twin
                && now.position.side() == now.player()
                && now.blind_side().is_some()
            {
                assert_eq!(seen(twin), seen(now), "{options} {seed}");
                *compared.entry(format!("{:?}", now.knowledge.belief().method())).or_default() += 1;
            }
            now.known_moves.len() < if most == 2 { 200 } else { 70 }
        });
    }
    assert!(compared.len() == 3 && compared.values().all(|&count| count >= 10), "{compared:?}");
}

#[test]
fn slow_sampled_odds_are_near_the_exact_ones() {
    let mut compared = 0;
    // Behind a wall of pawns the player sees little, so the worlds multiply.
    let walled = "hyper=true fen=rnb1k1nr/8/8/8/8/8/PPPPPPPP/7K_b";
    for seed in 0..6 {
        let mut exact = game(walled, Some(usize::MAX));
        play_out(game(walled, None), seed, |before, now| {
            let last = &before.knowledge.last;
            let observation = &**now.knowledge.observations.last().unwrap();
            exact.knowledge.record(observation.clone());
            if now.knowledge.belief().method() != Method::Exact {
                let held = &before.knowledge.belief().worlds;
                if inference::update(held, last, observation, now.player()).len() < 5000 {
                    return false;
                }
                let want = exact.board(None).squares();
                let got = now.board(None).squares();
                let is_near = |(square, want): (&String, &f64)| {
                    (want - got.get(square).unwrap_or(&0.0)).abs() < 0.02
                };
                assert!(want.iter().all(is_near), "{seed}");
                compared += 1;
            }
            exact.knowledge.belief().worlds.len() < 100_000 && now.known_moves.len() < 30
        });
    }
    assert!(compared >= 8, "{compared}");
}

#[test]
fn a_sample_that_runs_dry_is_rebuilt_from_worlds_that_fit_every_report() {
    let mut rebuilt = 0;
    for seed in 0..16 {
        let mut exact = game("", None);
        play_out(game("", Some(4)), seed, |before, now| {
            let last = &before.knowledge.last;
            let observation = &**now.knowledge.observations.last().unwrap();
            exact.knowledge.record(observation.clone());
            let belief = now.knowledge.belief();
            let all = exact.knowledge.belief();
            if inference::update(&before.knowledge.belief().worlds, last, observation, now.player())
                .is_empty()
                && belief.method() == Method::Sampled
                && all.method() == Method::Exact
            {
                assert!(
                    belief
                        .worlds
                        .iter()
                        .all(|(world, _)| all.worlds.iter().any(|entry| entry.0 == *world))
                );
                rebuilt += 1;
            }
            all.worlds.len() < 3000 && now.known_moves.len() < 80
        });
    }
    assert!(rebuilt >= 5, "{rebuilt}");
}

/// How the odds of pieces out of sight have fared against the truth, on the player's turns.
#[derive(Debug, Default)]
struct Score {
    turns: BTreeMap<String, usize>,
    /// Pieces with more than one possibility.
    uncertain: usize,
    /// The sum of -log2 of the chance that each of those gave to the truth.
    surprise: f64,
    /// Chances of 95% or more for such a piece, and how many of them were right.
    claims: usize,
    right: usize,
}

/// Also asserts that the truth always has a chance, and that only a deduced piece has all of it.
fn score(options: &str, most: Option<usize>, seeds: std::ops::Range<u64>, moves: usize) -> Score {
    let mut score = Score::default();
    for seed in seeds {
        play_out(game(options, most), seed, |_, now| {
            let belief = now.knowledge.belief();
            let is_scored = belief.method() != Method::Exact && now.position.side() == now.player();
            let spreads = belief.spreads();
            for (place, truth) in now.truth.pieces() {
                let entries = spreads[place].entries();
                let chance = spreads[place].chance(truth).unwrap_or(0.0);
                assert!(chance > 0.0, "{options} {seed}: {truth} after {:?}", now.known_moves);
                if is_scored && entries.len() > 1 {
                    assert!(entries.iter().all(|entry| entry.1 < 1.0), "{options} {seed}");
                    score.uncertain += 1;
                    score.surprise -= chance.log2();
                    score.claims += entries.iter().filter(|entry| entry.1 >= 0.95).count();
                    score.right += usize::from(chance >= 0.95);
                }
            }
            if is_scored {
                *score.turns.entry(format!("{:?}", belief.method())).or_default() += 1;
            }
            now.known_moves.len() < moves
        });
    }
    score
}

#[test]
fn however_small_the_sample_the_truth_keeps_a_chance() {
    let hyper_ending = format!("{ENDING} hyper=true");
    let settings =
        ["", "start=double960", "hyper=true start=double960 player=black", ENDING, &hyper_ending];
    let scores = settings.map(|options| score(options, Some(3), 0..3, 80));
    assert!(scores.iter().map(|score| score.uncertain).sum::<usize>() > 1000, "{scores:?}");
}

#[test]
fn slow_near_certain_claims_are_right_nine_times_in_ten() {
    let score = score("hyper=true start=double960", Some(2000), 0..6, 120);
    assert!(score.claims > 100 && score.right * 10 >= score.claims * 9, "{score:?}");
}

#[test]
#[ignore = "takes minutes; docs/benchmarks.md gives its figures"]
#[expect(clippy::print_stdout, reason = "it reports its figures")]
fn survey_of_200_games() {
    let score = score("hyper=true start=double960", None, 0..200, usize::MAX);
    println!("{score:?}");
    assert!(score.right * 10 >= score.claims * 9);
}
