//! What a record keeps of the circuits that ran, so that it can be reviewed with nothing else.

use std::{collections::BTreeMap, ops::Deref, sync::Arc};

use ketboard_backends::{Program, Shots, Source, counts::Counts};
use ketboard_circuits::{Bits, Device, Labels};
use serde::{Deserialize, Serialize};

use crate::circuits::decoding::physical_qubits;

/// Something large that a record's copies share.
#[derive(Clone, Debug)]
pub struct Shared<T>(pub Arc<T>);

impl<T> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Serialize> Serialize for Shared<T> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        T::serialize(self, serializer)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Shared<T> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::deserialize(deserializer).map(|value| Self(Arc::new(value)))
    }
}

/// A circuit as it ran, and all its shots.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KeptCircuit {
    /// The program that was sent.
    pub qasm: String,
    /// The names of its qubits, bits and moves.
    pub labels: Labels,
    /// On a device, the qubit that each bit was read from.
    pub physical_qubits: Vec<Option<usize>>,
    /// The outcome that each valid bitstring names. One that had been ruled out by then names none.
    pub outcomes: BTreeMap<Bits, Option<String>>,
    /// How often each bitstring came.
    pub counts: Counts,
    /// The place among [`Evidence::calibrations`] of the one that it was compiled with.
    pub calibration: Option<usize>,
    /// Where and how the shots were taken.
    pub source: Source,
}

/// A merge that was run to test it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct VerifiedMerge {
    /// The number of its move, from 1.
    #[serde(rename = "move")]
    pub number: usize,
    /// There is none if it was too large to run.
    pub circuit: Option<Shared<KeptCircuit>>,
}

/// What a game collects beyond the shots that decide it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Evidence {
    /// How many shots to take of each circuit, if a number was chosen.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shots: Option<usize>,
    /// Whether to run every merge.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub verify: bool,
    /// The key of a job that has only merges, while it is waited for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waiting: Option<String>,
    /// The merges that have run.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub merges: Vec<VerifiedMerge>,
    /// Each calibration that a circuit was compiled with.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub calibrations: Vec<Shared<Device>>,
}

/// One program of a job, and what came of it.
pub(crate) struct Ran<'a> {
    /// The one that was asked. It is credited if the shots name none.
    pub backend: &'a str,
    pub device: Option<&'a Arc<Device>>,
    pub program: &'a Program,
    pub shots: &'a Shots,
}

impl Evidence {
    pub(super) fn is_empty(&self) -> bool {
        self.shots.is_none()
            && !self.verify
            && self.merges.is_empty()
            && self.calibrations.is_empty()
    }

    fn place_of(&mut self, device: &Arc<Device>) -> usize {
        let is_same = |known: &Shared<Device>| Arc::ptr_eq(&known.0, device) || known.0 == *device;
        self.calibrations.iter().rposition(is_same).unwrap_or_else(|| {
            self.calibrations.push(Shared(device.clone()));
            self.calibrations.len() - 1
        })
    }

    /// Keeps a circuit's calibration, and returns the rest of what is to be kept of it.
    pub(crate) fn keep(
        &mut self,
        Ran { backend, device, program, shots }: Ran,
        outcomes: BTreeMap<Bits, Option<String>>,
    ) -> Shared<KeptCircuit> {
        let circuit = program.circuit();
        let mut counts = shots.counts();
        counts.retain(|bits, _| bits.width() == circuit.bits.len());
        let mut source = shots.source.clone();
        source.backend.get_or_insert_with(|| backend.to_owned());
        Shared(Arc::new(KeptCircuit {
            qasm: program.qasm().to_owned(),
            labels: Labels::of(circuit),
            physical_qubits: physical_qubits(circuit, device.is_some()),
            outcomes,
            counts,
            calibration: device.map(|device| self.place_of(device)),
            source,
        }))
    }
}
