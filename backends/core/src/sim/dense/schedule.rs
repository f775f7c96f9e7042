//! Groups gates into as few sweeps over the state as it can.

use crate::sim::fuse::Unitary;

/// How far ahead to look for gates that can join a pass.
const WINDOW: usize = 256;

/// Gates that can run one after another on a few qubits.
pub struct Pass<'a> {
    /// A bit for each of those qubits.
    pub qubits: usize,
    pub gates: Vec<&'a Unitary>,
}

pub fn mask(gate: &Unitary) -> usize {
    gate.qubits().map(|qubit| 1 << qubit).sum()
}

/// For each gate in turn, whether it can run on these qubits without overtaking another.
fn runnable(window: &[(usize, &Unitary)], qubits: usize) -> impl Iterator<Item = bool> {
    window.iter().scan(qubits, |open, &(gate, _)| {
        let runs = gate & !*open == 0;
        *open &= if runs { !0 } else { !gate };
        Some(runs)
    })
}

/// Passes that keep the gates' order. On a small state, a search for fewer costs more than it saves.
pub fn passes_in_order(gates: &[Unitary], room: usize) -> Vec<Pass<'_>> {
    let mut passes = Vec::<Pass>::new();
    for gate in gates {
        match passes.last_mut() {
            Some(pass) if (pass.qubits | mask(gate)).count_ones() as usize <= room => {
                pass.qubits |= mask(gate);
                pass.gates.push(gate);
            }
            _ => passes.push(Pass { qubits: mask(gate), gates: vec![gate] }),
        }
    }
    passes
}

/// Passes on at most `room` qubits. A wider gate gets a pass to itself.
pub fn passes(gates: &[Unitary], room: usize) -> Vec<Pass<'_>> {
    let mut rest = gates.iter().map(|gate| (mask(gate), gate));
    let mut window = Vec::new();
    let mut passes = Vec::new();
    loop {
        window.extend(rest.by_ref().take(WINDOW - window.len()));
        let Some(&(first, gate)) = window.first() else { return passes };
        if first.count_ones() as usize > room {
            window.remove(0);
            passes.push(Pass { qubits: first, gates: vec![gate] });
            continue;
        }
        let count = |qubits: usize| runnable(&window, qubits).filter(|&runs| runs).count();
        let mut starts: Vec<usize> =
            (0..window.len().min(16)).map(|index| window[index].0).collect();
        starts.retain(|&start| start.count_ones() as usize <= room && count(start) > 0);
        let qubits = starts
            .into_iter()
            .map(|start| grown(start, &window, room, &count))
            .max_by_key(|&qubits| count(qubits))
            .unwrap_or(first);
        let mut chosen = runnable(&window, qubits).collect::<Vec<_>>().into_iter();
        let gates: Vec<_> = window.extract_if(.., |_| chosen.next() == Some(true)).collect();
        passes.push(Pass {
            qubits: gates.iter().fold(0, |all, gate| all | gate.0),
            gates: gates.into_iter().map(|gate| gate.1).collect(),
        });
    }
}

/// Keeps adding the qubits of whichever gate lets the most gates in for each new qubit.
fn grown(
    mut qubits: usize,
    window: &[(usize, &Unitary)],
    room: usize,
    count: &impl Fn(usize) -> usize,
) -> usize {
    loop {
        let now = count(qubits);
        let gain =
            |wider: usize| 12 * (count(wider) - now) / (wider ^ qubits).count_ones() as usize;
        let wider = window
            .iter()
            .take(64)
            .map(|gate| gate.0 | qubits)
            .filter(|&wider| wider != qubits && wider.count_ones() as usize <= room);
        match wider
            .map(|wider| (gain(wider), wider))
            .min_by_key(|&(gain, _)| std::cmp::Reverse(gain))
        {
            Some((1.., wider)) => qubits = wider,
            _ => return qubits,
        }
    }
}
