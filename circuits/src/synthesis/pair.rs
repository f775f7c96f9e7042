//! Short circuits of CNOTs and one-qubit matrices on two wires, numbered 0 and 1.

use super::named_gate;
use crate::{
    Applied, Kind,
    gate::mat2,
    matrix::{self, Mat2, Mat4},
};

/// Layers of one-qubit matrices with a CNOT between each two.
#[derive(Clone, Debug)]
pub(crate) struct Pair {
    layers: Vec<[Mat2; 2]>,
    /// The control of each CNOT.
    controls: Vec<usize>,
}

impl Pair {
    pub fn new() -> Self {
        Self { layers: vec![[Mat2::identity(); 2]], controls: Vec::new() }
    }

    /// Appends a matrix on one wire.
    pub fn turn(mut self, wire: usize, matrix: Mat2) -> Self {
        let last = &mut self.layers[self.controls.len()][wire];
        *last = matrix * *last;
        self
    }

    /// Appends a matrix on each wire.
    pub fn turn_both(self, [first, second]: [Mat2; 2]) -> Self {
        self.turn(0, first).turn(1, second)
    }

    /// Appends a CNOT onto the other wire.
    pub fn cx(mut self, control: usize) -> Self {
        self.controls.push(control);
        self.layers.push([Mat2::identity(); 2]);
        self
    }

    /// Appends a CZ, which is a CNOT between Hadamards.
    pub fn cz(self, control: usize) -> Self {
        self.turn(1 - control, mat2(Kind::H)).cx(control).turn(1 - control, mat2(Kind::H))
    }

    /// Appends another circuit.
    pub fn then(self, next: &Self) -> Self {
        let start = self.turn_both(next.layers[0]);
        next.controls
            .iter()
            .zip(&next.layers[1..])
            .fold(start, |pair, (&control, &layer)| pair.cx(control).turn_both(layer))
    }

    pub fn cnots(&self) -> usize {
        self.controls.len()
    }

    pub fn matrix(&self) -> Mat4 {
        let layer = |[first, second]: &[Mat2; 2]| matrix::side_by_side(first, second);
        self.controls.iter().zip(&self.layers[1..]).fold(
            layer(&self.layers[0]),
            |mut product, (&control, next)| {
                product.swap_rows(1 << control, 3);
                layer(next) * product
            },
        )
    }

    /// Each layer, with the control of the CNOT that follows it.
    pub fn layers(&self) -> impl Iterator<Item = (&[Mat2; 2], Option<usize>)> {
        self.layers
            .iter()
            .enumerate()
            .map(|(index, layer)| (layer, self.controls.get(index).copied()))
    }

    /// The gates on two qubits, up to a global phase.
    pub fn gates(&self, qubits: [usize; 2]) -> Vec<Applied> {
        let mut gates = Vec::new();
        for (layer, control) in self.layers() {
            gates.extend(
                layer.iter().zip(qubits).filter_map(|(matrix, qubit)| {
                    Some(Applied::new(named_gate(matrix)?, &[qubit]))
                }),
            );
            if let Some(control) = control {
                gates.push(Applied::cx(qubits[control], qubits[1 - control]));
            }
        }
        gates
    }
}
