//! Random histories of any gates, against a dense state that forgets nothing.

use std::collections::BTreeMap;

use num_complex::Complex64;
use proptest::{collection::vec, prelude::*, sample::select};

use super::*;
use crate::{
    Applied, Bits, Kind, Op, Step,
    synthesis::{Style, testing::config},
};

const WIDTH: usize = 6;

fn apply(state: &mut Vec<Complex64>, gate: &Applied, width: usize) {
    let matrix = gate.gate.matrix();
    let all = Vec::from_iter(0..width);
    let mut next = vec![Complex64::ZERO; state.len()];
    for (index, &amplitude) in state.iter().enumerate().filter(|(_, own)| own.norm() > 0.0) {
        let mut bits = Bits::from_number(width, index as u64);
        if gate.controls.iter().any(|control| bits.get(control.qubit) != control.on) {
            next[index] += amplitude;
            continue;
        }
        for (row, factor) in matrix.column(bits.gather(&gate.targets)) {
            bits.scatter(&gate.targets, row);
            next[bits.gather(&all)] += amplitude * factor;
        }
    }
    *state = next;
}

fn all_zeros(width: usize) -> Vec<Complex64> {
    let mut state = vec![Complex64::ZERO; 1 << width];
    state[0] = Complex64::ONE;
    state
}

/// The chance of each outcome. The last is that of an invalid bitstring.
fn odds_of(Cut { circuit, valid }: &Cut, outcomes: usize) -> Vec<f64> {
    let width = circuit.qubits.len();
    let mut state = all_zeros(width);
    for gate in circuit.gates() {
        apply(&mut state, gate, width);
    }
    let measured = |op: &Op| if let Op::Measure { qubit, .. } = op { Some(*qubit) } else { None };
    let read = Vec::from_iter(circuit.ops().filter_map(measured));
    let mut odds = vec![0.0; outcomes + 1];
    for (index, amplitude) in state.iter().enumerate() {
        let bits = Bits::from_number(width, index as u64).select(&read);
        odds[valid.get(&bits).copied().unwrap_or(outcomes)] += amplitude.norm_sqr();
    }
    odds
}

fn assert_is_right(cut: &Cut, exact: &[f64]) {
    let odds = odds_of(cut, exact.len());
    let agrees = odds.iter().zip(exact.iter().chain([&0.0])).all(|(a, b)| (a - b).abs() < 1e-9);
    assert!(agrees, "{odds:?} for {exact:?}: {cut:?}");
    for bits in cut.valid.keys() {
        for place in 0..bits.width() {
            let mut flipped = bits.clone();
            flipped.set(place, !bits.get(place));
            assert!(!cut.valid.contains_key(&flipped), "{bits} and {flipped}: {cut:?}");
        }
    }
}

#[derive(Clone, Debug)]
enum Event {
    Move(Applied),
    /// Whether two wires differ. The likelier answer is given.
    Measure([usize; 2]),
}

fn event() -> impl Strategy<Value = Event> {
    use Kind::*;
    let kinds = select(vec![X, H, T, Ry, ISwap, Swap, SqrtISwap, SqrtISwap, SqrtISwapDg]);
    let wires = Just(Vec::from_iter(0..WIDTH)).prop_shuffle();
    (0..8, kinds, wires, select(vec![0, 0, 0, 1, 1, 2]), any::<bool>()).prop_map(
        |(choice, kind, wires, controls, on)| {
            if choice == 0 {
                return Event::Measure([wires[0], wires[1]]);
            }
            let gate = Applied::new(kind.with(&[0.7][..kind.angles()]), &wires[..kind.qubits()]);
            Event::Move(wires[2..2 + controls].iter().fold(gate, |gate, &wire| gate.when(wire, on)))
        },
    )
}

#[test]
fn every_cut_gives_the_exact_odds_and_no_bit_can_flip_unseen() {
    proptest!(config(300), |(events in vec(event(), 0..24), asked in 1..3_usize)| {
        let mut history = History::default();
        for wire in 0..WIDTH {
            assert_eq!(history.new_wire(), wire);
        }
        let mut state = all_zeros(WIDTH);
        for (number, event) in (1..).zip(events) {
            match event {
                Event::Move(gate) => {
                    apply(&mut state, &gate, WIDTH);
                    history.push(vec![(Step::new(number, "move"), vec![gate.into()])]);
                }
                Event::Measure([a, b]) => {
                    let differ = |bits: u128| (bits >> a ^ bits >> b) & 1 == 1;
                    let chance = |answer: bool| -> f64 {
                        let own = (0..).zip(&state).filter(|(bits, _)| differ(*bits) == answer);
                        own.map(|(_, amplitude)| amplitude.norm_sqr()).sum()
                    };
                    let answer = chance(true) > 0.5;
                    let length = chance(answer).sqrt();
                    for (bits, amplitude) in (0..).zip(&mut state) {
                        *amplitude *= f64::from(differ(bits) == answer) / length;
                    }
                    history.observe(&[a, b], |values| (values.count_ones() == 1) == answer);
                }
            }
        }
        let mut exact = vec![0.0; 1 << asked];
        for (bits, amplitude) in state.iter().enumerate() {
            exact[bits % (1 << asked)] += amplitude.norm_sqr();
        }
        for style in [Style::Plain, Style::Thrifty] {
            let cone = history.cone(Question {
                title: String::new(),
                number: 99,
                labels: Vec::new(),
                wires: (0..asked).collect(),
                outcomes: BTreeMap::from_iter((0..).zip(0..exact.len())),
                decides: true,
                style,
            });
            let mut cuts = cone.cuts();
            while let Some(cut) = cuts.next_within(Size::LARGEST) {
                assert_is_right(&cut, &exact);
            }
            assert_is_right(&cone.present(), &exact);
        }
    });
}

#[test]
fn each_encoding_gives_the_odds_and_no_bit_can_flip_unseen() {
    proptest!(config(100), |(weights in vec(1e-4..1.0, 2..20), most in 2..8_usize)| {
        let odds = Vec::from_iter(weights.iter().map(|own| own / weights.iter().sum::<f64>()));
        let outcomes = Vec::from_iter(odds.iter().map(|&chance| ("", chance)));
        for encoding in [Encoding::Binary, Encoding::OneHot(most)] {
            assert_is_right(&direct("", 1, &outcomes, encoding, Style::Thrifty), &odds);
        }
    });
}

#[test]
fn a_piece_on_n_squares_is_prepared_in_2n_minus_3_cnots() {
    let qubits = Vec::from_iter(0..7);
    let mut circuit = crate::Circuit::default();
    circuit.qubits.resize(qubits.len(), String::new());
    let term = |place: &usize| vec![(1 << place, Complex64::from(1.0 + *place as f64))];
    crate::synthesis::prepare_sparse(
        &mut circuit,
        &qubits,
        &Vec::from_iter(qubits.iter().map(term)),
    );
    assert_eq!(circuit.two_qubit_gates(), 2 * 7 - 3);
}
