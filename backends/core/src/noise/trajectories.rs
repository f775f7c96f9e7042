//! Noise as random events on a pure state, for circuits whose density matrix is too large.

use std::collections::BTreeMap;

use ketboard_circuits::{Bits, Circuit};
use rand_chacha::ChaCha8Rng;

use super::{
    model::{Event, Noisy},
    transfer::PAULIS,
};
use crate::{
    Error, draws,
    sim::{
        NARROW,
        tape::{Step, Tape, Test, last_uses},
        walk,
    },
};

const X: usize = 1;
const Z: usize = 3;

fn add(tape: &mut Tape, event: &Event) {
    match event {
        Event::Gate(gate) => tape.gate(gate),
        &Event::Reset(qubit) => tape.push(Step::Reset(qubit)),
        &Event::Measure { qubit, bit, is_final: true, .. } => tape.readout.push((qubit, bit)),
        &Event::Measure { qubit, bit, misread, .. } => {
            tape.push(Step::Measure { qubit, bit });
            tape.push(Step::Misread { bit, chances: misread });
        }
        Event::Depolarise(qubits, chance) => {
            // A fair coin for X and another for Z leave a qubit fully mixed.
            let flips: Vec<(usize, usize)> =
                qubits.iter().flat_map(|&qubit| [(qubit, X), (qubit, Z)]).collect();
            tape.choose(Test::Chance(chance.min(1.0)), [&flips, &[]], |tape, &(qubit, pauli)| {
                tape.push(Step::Flip { qubit, pauli: PAULIS[pauli], chance: 0.5 })
            });
        }
        &Event::Relax(qubit, relaxation) => {
            // Decay alone leaves √excitation of the coherence. Phase flips take the rest.
            let kept = (relaxation.coherence / relaxation.excitation.sqrt()).min(1.0);
            tape.push(Step::Decay { qubit, chance: 1.0 - relaxation.excitation });
            tape.push(Step::Flip { qubit, pauli: PAULIS[Z], chance: (1.0 - kept) / 2.0 });
        }
        Event::If(condition, [then, otherwise]) => {
            tape.choose(Test::Holds(condition.clone()), [then, otherwise], add)
        }
    }
}

fn qubits(event: &Event) -> Vec<usize> {
    match event {
        Event::Gate(gate) => gate.qubits().collect(),
        Event::Depolarise(qubits, _) => qubits.to_vec(),
        Event::Measure { is_final: true, .. } => Vec::new(),
        Event::Measure { qubit, .. } | Event::Relax(qubit, _) | Event::Reset(qubit) => vec![*qubit],
        Event::If(_, blocks) => blocks.iter().flatten().flat_map(qubits).collect(),
    }
}

pub fn sample(
    noisy: &Noisy,
    shots: usize,
    rng: &mut ChaCha8Rng,
) -> Result<BTreeMap<Bits, usize>, Error> {
    let mut tape = Tape::built(noisy.qubits, noisy.bits, |tape| {
        let mut finished = Vec::new();
        for (event, last) in
            noisy.events.iter().zip(last_uses(noisy.qubits, noisy.events.iter().map(qubits)))
        {
            add(tape, event);
            // Errors spread the state of a wide circuit, and measuring finished qubits undoes that.
            if noisy.qubits > NARROW {
                finished.extend(last);
            }
            if matches!(event, Event::Gate(gate) if gate.width() > 1) {
                for &qubit in finished.iter() {
                    tape.push(Step::Release(qubit));
                }
            }
        }
    });
    // Each absence of a decay tilts the state a little, and products of those tilts would fill
    // it with terms that no number of shots could show.
    tape.tolerance = 1e-12;
    let mut counts = walk::sample(&tape, shots, rng)?;
    for event in &noisy.events {
        let &Event::Measure { bit, misread, is_final: true, .. } = event else { continue };
        let mut flipped = Vec::new();
        counts.retain(|bits, count| {
            let wrong = draws::binomial(*count, misread[usize::from(bits.get(bit))], rng);
            if wrong > 0 {
                flipped.push((bits.clone(), wrong));
            }
            *count -= wrong;
            *count > 0
        });
        for (mut bits, count) in flipped {
            bits.set(bit, !bits.get(bit));
            *counts.entry(bits).or_default() += count;
        }
    }
    Ok(counts)
}

/// A guess at the work of [`sample`] for any number of shots, in the units of the density matrix's.
pub fn work(circuit: &Circuit, noisy: &Noisy) -> impl Fn(usize) -> f64 + use<> {
    let parting = |event: &Event| match event {
        Event::Gate(_) | Event::Measure { is_final: true, .. } => 0.0,
        Event::Depolarise(_, chance) => *chance,
        Event::Relax(_, relaxation) => 1.0 - relaxation.coherence,
        _ => 0.5,
    };
    let parts = noisy.events.iter().map(parting).sum::<f64>().min(1.0);
    // One clean shot shows how sparse the state is. Errors spread it somewhat.
    let sparse = walk::terms_of_one_shot(&Tape::of(circuit))
        .map_or(f64::INFINITY, |terms| 8.0 * terms as f64 * 30.0);
    let history = noisy.events.len() as f64 / 2.0
        * (200.0 + sparse.min(8.0 * 2_f64.powi(noisy.qubits as i32)));
    move |shots| (1.0 + shots as f64 * parts) * history
}
