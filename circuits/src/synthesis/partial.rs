//! Two-qubit circuits that need be right only for the inputs that can occur.
//!
//! This is what a general compiler cannot use. A split of a certain piece has one possible
//! input and takes one CNOT; a SWAP onto an empty square has two, and takes none.

use std::f64::consts::FRAC_PI_4;

use nalgebra::{Vector2, Vector4};
use num_complex::Complex64;

use super::{Euler, Kak, Pair, kak::magic_basis};
use crate::{
    Kind,
    gate::mat2,
    matrix::{Mat2, Mat4, TINY, ZERO, is_tiny},
};

type Qubit = Vector2<Complex64>;

/// A set of the four basis states of two qubits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Patterns(pub u8);

impl Patterns {
    pub const ANY: Self = Self(0b1111);

    pub fn has(self, state: usize) -> bool {
        self.0 >> state & 1 == 1
    }

    pub fn iter(self) -> impl Iterator<Item = usize> {
        (0..4).filter(move |&state| self.has(state))
    }

    /// The states that can come out of a gate that these go into.
    pub fn through(self, matrix: &Mat4) -> Self {
        (0..4).filter(|&row| self.iter().any(|column| !is_tiny(matrix[(row, column)]))).collect()
    }

    /// The value of a wire, if all the states agree on it.
    fn constant(self, wire: usize) -> Option<usize> {
        (0..2).find(|&value| self.iter().all(|state| state >> wire & 1 == value))
    }

    /// The CNOTs that a SWAP takes on these states.
    pub fn swap_cost(self) -> usize {
        match self.0 {
            0b1111 => 3,
            0b0110 | 0b1001 => 0,
            states => 2 * usize::from(states.count_ones() > 1),
        }
    }
}

impl FromIterator<usize> for Patterns {
    fn from_iter<I: IntoIterator<Item = usize>>(states: I) -> Self {
        Self(states.into_iter().fold(0, |set, state| set | 1 << state))
    }
}

/// A two-qubit gate, and how much of it matters.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Partial {
    pub matrix: Mat4,
    pub inputs: Patterns,
    /// Whether no later gate can reveal the phases of its outputs.
    pub blind: bool,
    /// With `blind`, a wire that is never looked at again.
    pub unread: Option<usize>,
}

/// The unitary matrix that takes basis state `from` to `to`.
fn taking(from: usize, to: Qubit) -> Mat2 {
    let other = Qubit::new(-to[1].conj(), to[0].conj());
    Mat2::from_columns(&if from == 0 { [to, other] } else { [-other, to] })
}

fn phase_gate(angle: f64) -> Mat2 {
    mat2(Kind::P.with(&[angle]))
}

/// exp(i·angle·ZZ)
fn twist(angle: f64) -> Mat4 {
    Mat4::from_diagonal(&Vector4::new(angle, -angle, -angle, angle).map(Complex64::cis))
}

impl Partial {
    pub fn new(matrix: Mat4, inputs: Patterns) -> Self {
        Self { matrix, inputs, blind: false, unread: None }
    }

    /// The same gate followed by a SWAP.
    pub fn mirrored(mut self) -> Self {
        self.matrix.swap_rows(1, 2);
        Self { unread: self.unread.map(|wire| 1 - wire), ..self }
    }

    /// What is left to do after a CNOT at the start.
    fn after_cx(mut self, control: usize) -> Self {
        self.matrix.swap_columns(1 << control, 3);
        Self {
            inputs: self
                .inputs
                .iter()
                .map(|state| state ^ (state >> control & 1) << (1 - control))
                .collect(),
            ..self
        }
    }

    /// What is left to do before a CNOT at the end.
    fn before_cx(mut self, control: usize) -> Self {
        self.matrix.swap_rows(1 << control, 3);
        self
    }

    /// Whether two inputs can reach one output, and so interfere.
    pub fn interferes(&self) -> bool {
        (0..4).any(|row| {
            self.inputs.iter().filter(|&column| !is_tiny(self.matrix[(row, column)])).count() > 1
        })
    }

    /// Whether a wire always leaves with the value that it came with.
    pub fn keeps(&self, wire: usize) -> bool {
        self.inputs.iter().all(|column| {
            (0..4).all(|row| (row ^ column) >> wire & 1 == 0 || is_tiny(self.matrix[(row, column)]))
        })
    }

    /// The other wire's amplitudes in an output, where `wire` has a value.
    fn slice(&self, input: usize, wire: usize, value: usize) -> Qubit {
        Qubit::from_fn(|other, _| self.matrix[(value << wire | other << (1 - wire), input)])
    }

    /// One-qubit matrices that do the job, if there are any.
    pub fn local(&self) -> Option<[Mat2; 2]> {
        let first = self.inputs.iter().next()?;
        let output = self.matrix.column(first);
        if !is_tiny(output[0] * output[3] - output[1] * output[2]) {
            return None;
        }
        let largest = output.map(|amplitude| amplitude.norm_sqr()).imax();
        let mut turns = [0, 1].map(|wire| {
            taking(
                first >> wire & 1,
                self.slice(first, 1 - wire, largest >> (1 - wire) & 1).normalize(),
            )
        });
        // All that may remain is a phase on each input, and Z rotations must account for those.
        let mut phases = [None; 4];
        for input in self.inputs.iter() {
            let made = Vector4::from_fn(|row, _| {
                turns[0][(row & 1, input & 1)] * turns[1][(row >> 1, input >> 1)]
            });
            let factor = made.dotc(&self.matrix.column(input));
            if (made * factor - self.matrix.column(input)).norm() > TINY {
                return None;
            }
            phases[input ^ first] = Some(factor);
        }
        let [base, a, b, both] =
            phases.map(|factor| factor.zip(phases[0]).map(|(factor, base)| factor / base));
        let a = a.or(both.map(|both| both / b.unwrap_or(Complex64::ONE))).or(base)?;
        let b = b.or(both.map(|both| both / a)).or(base)?;
        if both.is_some_and(|both| !is_tiny(both - a * b)) && (!self.blind || self.interferes()) {
            return None;
        }
        for (wire, factor) in [a, b].into_iter().enumerate() {
            turns[wire].column_mut(1 - (first >> wire & 1)).apply(|entry| *entry *= factor);
        }
        Some(turns)
    }

    fn without_cnot(&self) -> Option<Pair> {
        self.local().map(|turns| Pair::new().turn_both(turns))
    }

    /// One CNOT can put a wire of known value into either of two states, as `control` chooses.
    fn steered(&self, control: usize) -> Option<Pair> {
        let target = 1 - control;
        let mut start = Pair::new();
        let known = self.inputs.constant(target)?;
        let input = |value: usize| value << control | known << target;
        let [zero, one] = match self.inputs.constant(control) {
            Some(value) => {
                let halves = [0, 1].map(|half| self.slice(input(value), control, half));
                start = start.turn(
                    control,
                    taking(value, Qubit::from_fn(|half, _| halves[half].norm().into())),
                );
                [halves[0].try_normalize(TINY)?, halves[1].try_normalize(TINY)?]
            }
            None if self.keeps(control) => {
                [0, 1].map(|value| self.slice(input(value), control, value))
            }
            None => return None,
        };
        // The target starts at an angle whose overlap with its own flip is that of the two states.
        let overlap = zero.dotc(&one);
        let turn = if is_tiny(overlap) { 0.0 } else { overlap.arg() };
        let apart = (one - zero * overlap) * Complex64::cis(-turn);
        let tilt = mat2(Kind::Ry.with(&[overlap.norm().atan2(apart.norm())]));
        let mut finish = taking(0, zero);
        let sideways = Complex64::cis(finish.column(1).dotc(&apart).arg());
        finish.column_mut(1).apply(|entry| *entry *= sideways);
        let ready = tilt * taking(known, Qubit::new(Complex64::ONE, ZERO));
        Some(
            start
                .turn(target, ready)
                .cx(control)
                .turn(target, finish * tilt.adjoint())
                .turn(control, phase_gate(turn)),
        )
    }

    /// Two CNOTs can share one excitation between the wires in any way: any split or merge.
    fn shared(&self) -> Option<Pair> {
        let middle: Mat2 = self.matrix.fixed_view::<2, 2>(1, 1).into();
        if (middle.determinant().norm() - 1.0).abs() > TINY {
            return None;
        }
        let Euler { before, tilt, .. } = Euler::of(&middle);
        let h = mat2(Kind::H);
        let turn = mat2(Kind::Ry.with(&[tilt / 2.0]));
        let core = Pair::new()
            .turn(1, phase_gate(before))
            .turn(0, h)
            .cx(0)
            .turn_both([turn; 2])
            .cx(0)
            .turn(0, h);
        let done = core.matrix();
        let rest = Self {
            matrix: self.matrix * done.adjoint(),
            inputs: self.inputs.through(&done),
            ..*self
        };
        Some(core.turn_both(rest.local()?))
    }

    /// Any gate is two CNOTs and a ZZ rotation (Shende, Markov and Bullock, 2004). The rotation
    /// is free at the end if phases cannot show, and at the start if an input cannot occur.
    fn twisted(&self) -> Option<Pair> {
        let twisted = |angle: f64| {
            if self.blind { twist(angle) * self.matrix } else { self.matrix * twist(angle) }
        };
        let magic = magic_basis();
        let unit = Complex64::cis(-self.matrix.determinant().arg() / 2.0);
        // Two CNOTs suffice exactly when this is 0.
        let obstacle = |angle: f64| {
            ((magic.adjoint() * twisted(angle) * magic).iter().map(|x| x * x).sum::<Complex64>()
                * unit)
                .im
        };
        let angle = (-obstacle(0.0)).atan2(obstacle(FRAC_PI_4)) / 2.0;
        let start = if self.blind {
            Pair::new()
        } else {
            Self::new(twist(-angle), self.inputs).without_cnot()?
        };
        Some(start.then(&Kak::of(&twisted(angle)).circuit()))
    }

    /// The plain forms with at most `cnots` CNOTs, which need fewer one-qubit gates than KAK's.
    fn plain(&self, cnots: usize) -> Option<Pair> {
        let Some(fewer) = cnots.checked_sub(1) else { return self.without_cnot() };
        let ending = |control: usize| Some(self.before_cx(control).plain(fewer)?.cx(control));
        let starting = |control: usize| {
            Some(Pair::new().cx(control).then(&self.after_cx(control).plain(fewer)?))
        };
        let inner = Self { unread: None, ..*self };
        let direct = || {
            if cnots == 1 {
                (0..2).find_map(|control| inner.steered(control))
            } else {
                inner.shared()
            }
        };
        (0..2).find_map(ending).or_else(|| (0..2).find_map(starting)).or_else(direct)
    }

    fn whole_circuit(&self) -> Pair {
        if let Some(short) = self.plain(0).or_else(|| self.plain(1)) {
            return short;
        }
        let kak = Kak::of(&self.matrix);
        let shorter = match kak.cnots() {
            0 | 1 => None,
            3 => self.plain(2).or_else(|| self.twisted()),
            _ => self.plain(2),
        };
        shorter.unwrap_or_else(|| kak.circuit())
    }

    /// The circuit with the fewest CNOTs that these forms can find.
    pub fn circuit(&self) -> Pair {
        // A last CNOT onto a wire that nobody reads need not be made.
        let unfinished = self.unread.map(|wire| self.before_cx(1 - wire).whole_circuit());
        let whole = self.whole_circuit();
        unfinished.filter(|unfinished| unfinished.cnots() < whole.cnots()).unwrap_or(whole)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::{
        Applied,
        matrix::phase_between,
        synthesis::testing::{config, unitary},
    };

    fn gate(kind: Kind, inputs: u8) -> Partial {
        Partial::new(Applied::new(kind, &[0, 1]).matrix_on([0, 1]).unwrap(), Patterns(inputs))
    }

    #[test]
    fn circuits_are_right_on_the_inputs_that_can_occur() {
        let blind = prop::bool::weighted(0.3);
        proptest!(config(20_000), |(matrix in unitary(), inputs in 1..16_u8, blind in blind)| {
            let wanted = Partial { blind, ..Partial::new(matrix, Patterns(inputs)) };
            let circuit = wanted.circuit();
            let possible = Vector4::from_fn(|state, _| f64::from(wanted.inputs.has(state)).into());
            let got = circuit.matrix() * Mat4::from_diagonal(&possible);
            let want = wanted.matrix * Mat4::from_diagonal(&possible);
            if blind {
                for (got, want) in got.row_iter().zip(want.row_iter()) {
                    prop_assert!(phase_between(&got.into_owned(), &want.into_owned()).is_some());
                }
            } else {
                prop_assert!(phase_between(&got, &want).is_some());
            }
            prop_assert!(circuit.cnots() <= Kak::of(&wanted.matrix).cnots());
            prop_assert!(wanted.inputs.iter().count() > 1 || circuit.cnots() <= 1);
        });
    }

    #[test]
    fn splits_and_merges_take_the_fewest_cnots() {
        assert_eq!(gate(Kind::SqrtISwap, 0b0010).circuit().cnots(), 1);
        for inputs in [0b0011, 0b0101, 0b0110, 0b0111] {
            assert_eq!(gate(Kind::SqrtISwap, inputs).circuit().cnots(), 2);
            assert_eq!(gate(Kind::SqrtISwap, inputs).mirrored().circuit().cnots(), 2);
        }
        let merge = Partial { blind: true, unread: Some(0), ..gate(Kind::SqrtISwapDg, 0b0110) };
        assert_eq!(merge.circuit().cnots(), 1);
    }

    #[test]
    fn a_swap_costs_what_the_router_expects() {
        for inputs in 1..16 {
            assert_eq!(
                gate(Kind::Swap, inputs).circuit().cnots(),
                Patterns(inputs).swap_cost(),
                "{inputs:04b}"
            );
        }
    }
}
