//! Any gate, with any controls, as CNOTs and one-qubit gates on no extra qubits.

use std::f64::consts::PI;

use super::{Kak, matrix_of, named_gate, one_qubit::eigenphases};
use crate::{
    Applied, Kind,
    gate::mat2,
    matrix::{Mat2, Mat4, Matrix, TINY, is_tiny, phase_between},
};

/// A bound on the length of [`elementary`], to refuse a gate before expanding it.
pub(crate) fn elementary_size(gate: &Applied) -> usize {
    let pieces = if gate.gate.kind().qubits() == 2 && !gate.controls.is_empty() { 12 } else { 1 };
    pieces * 2 * gate.width().pow(3)
}

/// CNOTs and one-qubit gates that equal `gate` up to a global phase.
pub(crate) fn elementary(gate: &Applied) -> Vec<Applied> {
    let flips = gate
        .controls
        .iter()
        .filter(|control| !control.on)
        .map(|control| Applied::new(Kind::X, &[control.qubit]));
    let controls: Vec<usize> = gate.controls.iter().map(|control| control.qubit).collect();
    let mut out = Builder(flips.clone().collect());
    match gate.gate.matrix() {
        Matrix::One(_) if controls.is_empty() => out.0.push(gate.clone()),
        Matrix::One(matrix) => out.one(&controls, gate.targets[0], &matrix),
        Matrix::Two(matrix) => out.two(&controls, [gate.targets[0], gate.targets[1]], &matrix),
    }
    out.0.extend(flips);
    out.0
}

struct Builder(Vec<Applied>);

impl Builder {
    fn turn(&mut self, qubit: usize, matrix: &Mat2) {
        if let Some(gate) = named_gate(matrix) {
            self.0.push(Applied::new(gate, &[qubit]));
        }
    }

    fn two(&mut self, controls: &[usize], [a, b]: [usize; 2], matrix: &Mat4) {
        let with = |extra: usize| [controls, &[extra]].concat();
        if !controls.is_empty() && is_tiny(matrix[(0, 0)] - 1.0) && is_tiny(matrix[(3, 3)] - 1.0) {
            // A gate of the SWAP family acts only where its qubits differ.
            self.0.push(Applied::cx(b, a));
            self.one(&with(a), b, &matrix.fixed_view::<2, 2>(1, 1).into());
            self.0.push(Applied::cx(b, a));
            return;
        }
        let gates = Kak::of(matrix).circuit().gates([a, b]);
        for gate in &gates {
            let controls =
                gate.controls.first().map_or(controls.to_vec(), |control| with(control.qubit));
            self.one(&controls, gate.targets[0], &mat2(gate.gate));
        }
        let built = matrix_of(&gates, [a, b]);
        self.phase(
            controls,
            built.and_then(|built| phase_between(matrix, &built)).unwrap_or_default(),
        );
    }

    fn one(&mut self, controls: &[usize], target: usize, matrix: &Mat2) {
        if controls.is_empty() {
            return self.turn(target, matrix);
        }
        if let &[control] = controls
            && *matrix == mat2(Kind::X)
        {
            return self.0.push(Applied::cx(control, target));
        }
        // In its own eigenbasis the gate is a Z rotation and a phase.
        let (basis, [low, high]) = eigenphases(matrix);
        self.turn(target, &basis.adjoint());
        self.rz(controls, target, high - low);
        self.turn(target, &basis);
        self.phase(controls, (high + low) / 2.0);
    }

    /// Multiplies by e^(i·angle) the states in which every qubit is 1.
    fn phase(&mut self, mut qubits: &[usize], mut angle: f64) {
        while let Some((&last, others)) = qubits.split_last() {
            self.rz(others, last, angle);
            qubits = others;
            angle /= 2.0;
        }
    }

    fn rz(&mut self, controls: &[usize], target: usize, angle: f64) {
        let turn = |angle: f64| Applied::new(Kind::Rz.with(&[angle]), &[target]);
        match *controls {
            _ if angle.abs() < TINY => {}
            [] => self.0.push(turn(angle)),
            [control] if (angle.abs() - PI).abs() < TINY => {
                let h = Applied::new(Kind::H, &[target]);
                self.0.extend([
                    h.clone(),
                    Applied::cx(control, target),
                    h,
                    Applied::new(Kind::P.with(&[-angle / 2.0]), &[control]),
                ]);
            }
            [control] => self.0.extend([
                turn(angle / 2.0),
                Applied::cx(control, target),
                turn(-angle / 2.0),
                Applied::cx(control, target),
            ]),
            _ => {
                // The four quarter turns add up only if both halves of the controls flip the target.
                let (first, second) = controls.split_at(controls.len() / 2);
                for (half, direction, sign) in
                    [(first, PI, -1.0), (second, PI, 1.0), (first, -PI, -1.0), (second, -PI, 1.0)]
                {
                    self.flip(half, target, direction);
                    self.0.push(turn(sign * angle / 4.0));
                }
            }
        }
    }

    /// A controlled X, up to a phase that the opposite `direction` takes back.
    fn flip(&mut self, controls: &[usize], target: usize, direction: f64) {
        if let [control] = *controls {
            return self.0.push(Applied::cx(control, target));
        }
        self.0.push(Applied::new(Kind::H, &[target]));
        self.rz(controls, target, direction);
        self.0.push(Applied::new(Kind::H, &[target]));
    }
}

#[cfg(test)]
mod tests {
    use num_complex::Complex64;

    use super::*;
    use crate::Bits;

    fn applied_to(gates: &[Applied], mut state: Vec<Complex64>, width: usize) -> Vec<Complex64> {
        for gate in gates {
            let mut next = vec![Complex64::ZERO; state.len()];
            for (index, amplitude) in state.into_iter().enumerate() {
                let mut bits = Bits::from_number(width, index as u64);
                if gate.controls.iter().any(|control| bits.get(control.qubit) != control.on) {
                    next[index] += amplitude;
                    continue;
                }
                for (row, factor) in gate.gate.matrix().column(bits.gather(&gate.targets)) {
                    bits.scatter(&gate.targets, row);
                    next[bits.gather(&(0..width).collect::<Vec<_>>())] += amplitude * factor;
                }
            }
            state = next;
        }
        state
    }

    #[test]
    fn every_gate_with_up_to_four_controls_keeps_its_action() {
        for kind in Kind::ALL {
            let mut gate = Applied::new(
                kind.with(&[0.3, -1.1, 2.5][..kind.angles()]),
                &[1, 0][..kind.qubits()],
            );
            for width in 2..7 {
                let state: Vec<_> = (0..1 << width)
                    .map(|k| Complex64::from_polar(1.0 + f64::from(k), f64::from(k * k)))
                    .collect();
                let gates = elementary(&gate);
                assert!(gates.len() <= elementary_size(&gate), "{gate:?}");
                assert!(gates.iter().all(|gate| gate.width() == 1 || gate.name() == "cx"));
                let want = applied_to(std::slice::from_ref(&gate), state.clone(), width);
                let got = applied_to(&gates, state, width);
                let ratio = Complex64::cis(
                    want.iter().zip(&got).map(|(a, b)| a * b.conj()).sum::<Complex64>().arg(),
                );
                assert!(
                    want.iter().zip(&got).all(|(a, b)| (a - b * ratio).norm() < 1e-9),
                    "{gate:?}"
                );
                gate = gate.when(width, width != 3);
            }
        }
    }

    #[test]
    fn a_toffoli_takes_six_cnots() {
        assert_eq!(
            elementary(&Applied::cx(0, 2).when(1, true))
                .iter()
                .filter(|gate| gate.width() == 2)
                .count(),
            6
        );
    }
}
