//! From matrices and odds to gates.

mod angles;
mod controlled;
mod kak;
mod one_qubit;
mod pair;
mod partial;
mod preparation;
mod sparse;
pub(crate) mod tilt;
pub mod unitary;

pub(crate) use controlled::{elementary, elementary_size};
pub(crate) use kak::Kak;
pub(crate) use one_qubit::{Euler, named_gate, power, wrapped};
pub(crate) use pair::Pair;
pub(crate) use partial::{Partial, Patterns};
pub use preparation::{prepare, prepare_from_top, prepare_odds};
pub(crate) use sparse::prepare_sparse;
pub use tilt::Style;

use crate::{Applied, Circuit, InvalidCircuit, matrix::Mat4};

impl Circuit {
    /// The CNOTs that its gates would take, each decomposed by itself.
    pub fn cnot_count(&self) -> Result<usize, InvalidCircuit> {
        self.validate()?;
        Ok(self.cnots())
    }

    /// The same, for a circuit that is known to be valid.
    pub(crate) fn cnots(&self) -> usize {
        self.gates().flat_map(elementary).filter(|gate| gate.width() > 1).count()
    }
}

/// The matrix of a run of gates, if they stay on a pair of qubits.
pub(crate) fn matrix_of<'a>(
    gates: impl IntoIterator<Item = &'a Applied>,
    pair: [usize; 2],
) -> Option<Mat4> {
    gates
        .into_iter()
        .try_fold(Mat4::identity(), |product, gate| Some(gate.matrix_on(pair)? * product))
}

#[cfg(test)]
pub(crate) mod testing {
    use std::f64::consts::FRAC_PI_4;

    use proptest::{
        array::uniform3, collection::vec, option, prelude::*, sample::select, test_runner::RngSeed,
    };

    use super::*;
    use crate::Kind;

    /// The same cases on every run, and no files.
    pub fn config(cases: u32) -> ProptestConfig {
        ProptestConfig {
            cases,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..Default::default()
        }
    }

    fn gate(angle: impl Strategy<Value = f64>) -> impl Strategy<Value = Applied> {
        let control = option::weighted(0.3, any::<bool>());
        (select(Kind::ALL), uniform3(angle), 0..2_usize, control).prop_map(
            |(kind, angles, first, control)| {
                let order = [first, 1 - first];
                let gate =
                    Applied::new(kind.with(&angles[..kind.angles()]), &order[..kind.qubits()]);
                match control {
                    Some(on) if kind.qubits() == 1 => gate.when(order[1], on),
                    _ => gate,
                }
            },
        )
    }

    /// A product of standard gates, so that special and degenerate matrices come up often.
    pub fn unitary() -> impl Strategy<Value = Mat4> {
        let special = (-4..4).prop_map(|eighths| f64::from(eighths) * FRAC_PI_4);
        prop_oneof![vec(gate(special), 0..12), vec(gate(-4.0..4.0), 0..12)]
            .prop_map(|gates| matrix_of(&gates, [0, 1]).unwrap())
    }
}
