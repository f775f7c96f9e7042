use std::collections::BTreeMap;

use ketboard_backends::sim;
use ketboard_circuits::{
    Bits, Circuit,
    compile::{Style, along, prepare},
};
use num_complex::Complex64;
use rand::{RngExt, SeedableRng, seq::SliceRandom};
use rand_chacha::ChaCha8Rng;

use super::{PureState, Witness, verdict::Verdict};
use crate::compare::{distributions::drawn, study::Trial};

fn state(qubits: usize, terms: &[(u32, Complex64)]) -> PureState {
    let length = terms.iter().map(|term| term.1.norm_sqr()).sum::<f64>().sqrt();
    let terms = terms.iter().map(|&(bits, own)| (bits, own / length)).collect();
    PureState { qubits: (0..qubits).collect(), terms }
}

fn real(qubits: usize, chances: &[(u32, f64)]) -> PureState {
    state(qubits, &Vec::from_iter(chances.iter().map(|&(bits, own)| (bits, own.sqrt().into()))))
}

fn random(qubits: usize, terms: usize, rng: &mut ChaCha8Rng) -> PureState {
    let mut all = Vec::from_iter(0..1 << qubits);
    all.shuffle(rng);
    let mut term = |&bits: &u32| {
        (bits, Complex64::from_polar(rng.random_range(0.2..1.0), rng.random_range(0.0..6.3)))
    };
    state(qubits, &Vec::from_iter(all[..terms].iter().map(&mut term)))
}

fn witness(target: &PureState) -> Witness {
    Witness::of(target, vec![String::new(); target.qubits.len()])
}

/// For each setting, the odds of its bitstrings if a mixture of these states is what was made.
fn odds_of(witness: &Witness, made: &[(f64, PureState)]) -> Vec<(Circuit, BTreeMap<Bits, f64>)> {
    let of_setting = |setting: &super::Setting| {
        let mut odds = BTreeMap::<Bits, f64>::new();
        let mut circuit = Circuit::default();
        for (chance, own) in made {
            circuit = Circuit::new("");
            circuit.qubits = vec![String::new(); own.qubits.len()];
            let terms = own.terms.iter().map(|&(bits, amplitude)| (bits.into(), amplitude));
            prepare(&mut circuit, &own.qubits, terms, Style::Plain);
            circuit.measure_all();
            for (bits, share) in sim::odds(&along(&circuit, &setting.axes, None)).unwrap() {
                *odds.entry(bits).or_default() += chance * share;
            }
        }
        (circuit, odds)
    };
    witness.settings.iter().map(of_setting).collect()
}

fn trials(
    odds: &[(Circuit, BTreeMap<Bits, f64>)],
    mut counts: impl FnMut(&[f64]) -> Vec<f64>,
) -> Vec<Trial> {
    let trial = |(circuit, odds): &(Circuit, BTreeMap<Bits, f64>)| {
        let counts = counts(&Vec::from_iter(odds.values().copied()));
        let counts = odds.keys().cloned().zip(counts.into_iter().map(|own| own as usize)).collect();
        Trial { counts, ..Trial::of(circuit, BTreeMap::new(), false).unwrap() }
    };
    odds.iter().map(trial).collect()
}

fn verdict(target: &PureState, made: &[(f64, PureState)]) -> Verdict {
    let witness = witness(target);
    let exact = |odds: &[f64]| odds.iter().map(|chance| (chance * 1e10).round()).collect();
    Verdict::of(&witness, &trials(&odds_of(&witness, made), exact))
}

fn coin_flip(target: &PureState) -> Vec<(f64, PureState)> {
    let alone = |&(bits, own): &(u32, Complex64)| {
        (own.norm_sqr(), real(target.qubits.len(), &[(bits, 1.0)]))
    };
    target.terms.iter().map(alone).collect()
}

#[test]
fn the_settings_give_the_fidelity_of_any_state() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for (qubits, terms) in [(2, 2), (2, 4), (3, 3), (4, 2), (4, 5)].repeat(3) {
        let target = random(qubits, terms, &mut rng);
        let made = random(qubits, 1 << qubits, &mut rng);
        let amplitudes = BTreeMap::from_iter(made.terms.iter().copied());
        let overlap: Complex64 =
            target.terms.iter().map(|(bits, own)| own.conj() * amplitudes[bits]).sum();
        assert!((verdict(&target, &[(1.0, made)]).fidelity - overlap.norm_sqr()).abs() < 1e-7);
    }
}

#[test]
fn the_bound_is_the_largest_schmidt_weight() {
    for (target, bound) in [
        (real(2, &[(0b01, 0.5), (0b10, 0.5)]), 0.5),
        (real(2, &[(0b01, 0.85), (0b10, 0.15)]), 0.85),
        (real(3, &[(0b001, 1.0), (0b010, 1.0), (0b100, 1.0)]), 2.0 / 3.0),
        (real(3, &[(0b001, 0.5), (0b110, 0.5)]), 0.5),
        (real(2, &[(0b00, 1.0), (0b01, 1.0), (0b10, 1.0)]), (3.0 + 5_f64.sqrt()) / 6.0),
    ] {
        assert!((target.separable_bound() - bound).abs() < 1e-9, "{bound}");
        assert!(verdict(&target, &[(1.0, target.clone())]).entangled);
    }
}

#[test]
fn no_separable_state_passes() {
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    let uneven = real(2, &[(0b01, 0.85), (0b10, 0.15)]);
    let three_parts = real(3, &[(0b001, 0.5), (0b010, 0.25), (0b100, 0.25)]);
    for target in
        [&real(2, &[(0b01, 0.5), (0b10, 0.5)]), &uneven, &three_parts, &random(3, 4, &mut rng)]
    {
        let flipped = verdict(target, &coin_flip(target));
        assert!(!flipped.entangled && flipped.chsh.is_none_or(|chsh| chsh <= 2.0));
    }
    // Each of these has a fidelity well over a half, and sits right on its bound.
    for (target, made) in [
        (&uneven, real(2, &[(0b01, 1.0)])),
        (&three_parts, real(3, &[(0b001, 0.5), (0b010, 0.25)])),
    ] {
        let found = verdict(target, &[(1.0, made)]);
        assert!(
            (found.fidelity - found.bound).abs() < 1e-7 && found.bound > 0.7 && !found.entangled
        );
    }
}

#[test]
fn two_qubits_reach_their_highest_chsh_value() {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    let others = [2, 3, 4, 4].map(|terms| random(2, terms, &mut rng));
    for target in [real(2, &[(0b01, 0.5), (0b10, 0.5)])].into_iter().chain(others) {
        let amplitude =
            |bits| target.terms.iter().find(|own| own.0 == bits).map_or(0.0.into(), |own| own.1);
        let determinant: Complex64 = amplitude(0) * amplitude(3) - amplitude(1) * amplitude(2);
        let highest = 2.0 * (1.0 + 4.0 * determinant.norm_sqr()).sqrt();
        assert!((verdict(&target, &[(1.0, target.clone())]).chsh.unwrap() - highest).abs() < 1e-7);
    }
}

#[test]
fn a_product_falls_into_its_factors() {
    let two_pieces = real(4, &[(0b0011, 1.0), (0b0110, 1.0), (0b1001, 1.0), (0b1100, 1.0)]);
    let qubits =
        |whole: PureState| Vec::from_iter(whole.factors().into_iter().map(|own| own.qubits));
    assert_eq!(qubits(two_pieces.clone()), [[0, 2], [1, 3]]);
    let mut entangled_by_a_sign = two_pieces;
    entangled_by_a_sign.terms[0].1 *= -1.0;
    assert_eq!(qubits(entangled_by_a_sign), [[0, 1, 2, 3]]);
}

#[test]
fn intervals_cover_the_truth_about_95_times_in_100() {
    let mut rng = ChaCha8Rng::seed_from_u64(4);
    let target = real(2, &[(0b01, 0.5), (0b10, 0.5)]);
    let mut made = vec![(0.8, target.clone())];
    made.extend(coin_flip(&target).into_iter().map(|(chance, own)| (0.2 * chance, own)));
    let witness = witness(&target);
    let odds = odds_of(&witness, &made);
    let mut covered = [0; 2];
    for _ in 0..400 {
        let found = Verdict::of(&witness, &trials(&odds, |odds| drawn(1000, odds, &mut rng)));
        let [low, high] = found.fidelity_interval;
        covered[0] += i32::from((low..=high).contains(&0.9));
        let [low, high] = found.chsh_interval.unwrap();
        covered[1] += i32::from((low..=high).contains(&(1.8 * 2_f64.sqrt())));
    }
    assert!(covered.iter().all(|count| (368..394).contains(count)), "{covered:?}");
}
