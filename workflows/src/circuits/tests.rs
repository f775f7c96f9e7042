//! What the games must hold to inside a move, which a session's own functions do not show.

use std::collections::BTreeMap;

use ketboard_circuits::{Device, compile::Mode, history::Size};
use ketboard_games::{GAMES, GameType, Outcome, Readout, Turn, agents::random::draw};
use rand::{SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;

use super::{Compiler, decoding::program_of};

fn assert_gives(readout: &Readout, outcomes: &[Outcome], context: &str) {
    let mut decoded = BTreeMap::<&str, f64>::new();
    for (bits, chance) in
        ketboard_backends::sim::odds(program_of(readout).unwrap().circuit()).unwrap()
    {
        *decoded
            .entry(readout.decode(&bits).map_or("invalid", |outcome| &outcome.name))
            .or_default() += chance;
    }
    for Outcome { name, chance, .. } in outcomes {
        assert!(
            (decoded.remove(name.as_str()).unwrap_or(0.0) - chance).abs() < 1e-9,
            "{context}: @{name}"
        );
    }
    assert!(decoded.values().sum::<f64>() < 1e-9, "{context}");
    for bits in readout.valid.keys() {
        for place in 0..bits.width() {
            let mut flipped = bits.clone();
            flipped.set(place, !bits.get(place));
            assert!(readout.decode(&flipped).is_none(), "{context}: {bits} and {flipped}");
        }
    }
}

/// Checks every cut of a measurement's history, and returns how many there are.
fn assert_every_cut_gives_its_odds(source: &Readout, context: &str) -> usize {
    let Some(cone) = source.cone() else { return 0 };
    let mut cuts = cone.cuts();
    let mut count = 0;
    while let Some(cut) = cuts.next_within(Size { wires: 18, terms: 64, cnots: 150 }) {
        let context = format!("{context}, running {:?}", cut.circuit.moves_run());
        let compiled = Compiler::default().readout(source.with_cut(cut)).expect(&context);
        assert_gives(&compiled, &source.outcomes, &context);
        count += 1;
    }
    count
}

#[test]
fn slow_each_measurements_circuit_gives_its_odds_in_every_mode_and_at_every_cut() {
    let others = [
        ("checkers", "rows=1 draw=0"),
        ("checkers", "rows=1 draw=0 rules=cheqqers"),
        ("split-chess", "terms=16"),
        (
            "split-chess",
            "terms=64 fen=r3k2r/1pp2pp1/1n4n1/P2pP2P/p2Pp2p/1N4N1/1PP2PP1/R3K2R_w_KQkq",
        ),
        ("paired-chess", "coins=2"),
        ("eigen-chess", "collapse=measure"),
        ("eigen-chess", "collapse=measure numbered=true"),
        ("cloud-chess", "growth=0.03 settle=off start=double960"),
        ("cloud-chess", "growth=1 player=black"),
        ("hidden-chess", "cap=2 start=double960 prior=Kg,Qc:3"),
    ];
    let device = Device::built_in("ibm_fez");
    let mut counts = BTreeMap::new();
    let mut cuts = 0;
    let settings = GAMES.iter().map(|row| (row.about.name, "")).chain(others);
    for (seed, (name, options)) in (0..).zip(settings.collect::<Vec<_>>().repeat(3)) {
        let options =
            options.split_whitespace().filter_map(|option| option.split_once('=')).collect();
        let mut game = GameType::named(name).unwrap().start(&options).unwrap();
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut context = format!("{name} {options:?}");
        let checked: &mut usize = counts.entry(name).or_default();
        let goal = *checked + 40;
        for _ in 0..200 {
            let legal = game.legal(false);
            let Some(text) = legal.choose(&mut rng).filter(|_| *checked < goal) else { break };
            game.play(text).unwrap();
            context += &format!(" {text}");
            while game.turn() == Turn::Measure {
                let measurements = game.measurements();
                for mode in [Mode::Literal, Mode::Faithful, Mode::Compact] {
                    let device = device.clone().filter(|_| {
                        mode != Mode::Literal
                            && checked.is_multiple_of(if name == "split-chess" { 1 } else { 8 })
                    });
                    let readouts = Compiler { mode, device, ..Compiler::default() }
                        .readouts(&*game)
                        .expect(&context);
                    assert_eq!(readouts.len(), measurements.len());
                    for source in game.readouts(mode) {
                        cuts += assert_every_cut_gives_its_odds(
                            &source,
                            &format!("{context} in {mode}"),
                        );
                    }
                    for (readout, asked) in readouts.iter().zip(&measurements) {
                        assert_gives(readout, &asked.outcomes, &format!("{context} in {mode}"));
                    }
                }
                for asked in measurements {
                    let odds: Vec<f64> =
                        asked.outcomes.iter().map(|outcome| outcome.chance).collect();
                    assert!(
                        odds.len() > 1 && (odds.iter().sum::<f64>() - 1.0).abs() < 1e-9,
                        "{context}"
                    );
                    // One job holds them all, so the earlier outcomes must have changed nothing.
                    let now = game.measurements().remove(0).outcomes;
                    let agree = |(a, b): (&Outcome, &Outcome)| {
                        a.name == b.name && (a.chance - b.chance).abs() < 1e-12
                    };
                    assert!(
                        now.len() == odds.len() && now.iter().zip(&asked.outcomes).all(agree),
                        "{context}"
                    );
                    let drawn = draw(&odds, &mut rng);
                    game.resolve(drawn);
                    context += &format!("@{}", asked.outcomes[drawn].name);
                    *checked += 1;
                }
            }
        }
    }
    assert!(counts.values().all(|&count| count >= 10), "{counts:?}");
    assert!(cuts > 1000, "{cuts}");
}
