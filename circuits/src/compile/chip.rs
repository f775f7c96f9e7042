//! The part of a device that a circuit may use, as a graph.

use std::cell::OnceCell;

use super::{CompileError, Target};
use crate::Device;

pub struct Chip<'a> {
    pub device: &'a Device,
    /// The qubits that work and are allowed.
    pub qubits: Vec<usize>,
    /// For each qubit, its usable neighbours, and minus the log of each coupling's fidelity.
    pub links: Vec<Vec<(usize, f64)>>,
    distances: Vec<OnceCell<Vec<u16>>>,
}

pub const FAR: u16 = u16::MAX;

/// Errors as costs that add up.
pub fn cost(error: f64) -> f64 {
    -(-error).ln_1p()
}

impl<'a> Chip<'a> {
    pub fn new(Target { device, qubits: pinned }: Target<'a>) -> Result<Self, CompileError> {
        let size = device.qubits.len();
        let mut allowed: Vec<bool> =
            device.qubits.iter().map(|qubit| pinned.is_none() && !qubit.is_broken()).collect();
        for &qubit in pinned.unwrap_or_default() {
            let problem = match device.qubits.get(qubit) {
                None => format!("does not exist; its qubits are 0 to {}", size - 1),
                Some(known) if known.is_broken() => "is broken".to_owned(),
                Some(_) if allowed[qubit] => "is listed twice".to_owned(),
                Some(_) => {
                    allowed[qubit] = true;
                    continue;
                }
            };
            return Err(CompileError::Unsupported(format!(
                "qubit {qubit} of {} {problem}",
                device.name
            )));
        }
        let mut links = vec![Vec::new(); size];
        for coupling in device.couplings.iter().filter(|coupling| !coupling.is_broken()) {
            let [a, b] = coupling.qubits;
            if allowed[a] && allowed[b] {
                let cost = cost(coupling.error);
                links[a].push((b, cost));
                links[b].push((a, cost));
            }
        }
        let qubits = (0..size).filter(|&qubit| allowed[qubit]).collect();
        Ok(Self { device, qubits, links, distances: vec![OnceCell::new(); size] })
    }

    pub fn neighbours(&self, qubit: usize) -> impl Iterator<Item = usize> + '_ {
        self.links[qubit].iter().map(|link| link.0)
    }

    /// Couplings from a qubit to each other one, or [`FAR`].
    pub fn distances(&self, from: usize) -> &[u16] {
        self.distances[from].get_or_init(|| {
            let mut distances = vec![FAR; self.links.len()];
            let mut queue = vec![from];
            let mut next = 0;
            distances[from] = 0;
            while let Some(&qubit) = queue.get(next) {
                next += 1;
                for neighbour in self.neighbours(qubit) {
                    if distances[neighbour] == FAR {
                        distances[neighbour] = distances[qubit] + 1;
                        queue.push(neighbour);
                    }
                }
            }
            distances
        })
    }

    /// The largest set of connected qubits.
    pub fn largest_component(&self) -> Vec<usize> {
        let mut rest = self.qubits.clone();
        let mut largest = Vec::new();
        while rest.len() > largest.len() {
            let distances = self.distances(rest[0]);
            let component: Vec<usize> =
                rest.extract_if(.., |qubit| distances[*qubit] != FAR).collect();
            if component.len() > largest.len() {
                largest = component;
            }
        }
        largest
    }

    /// Of some qubits, the one with the most room around it, by its number of short walks.
    pub fn roomiest(&self, qubits: &[usize]) -> Option<usize> {
        let mut walks = vec![1.0; self.links.len()];
        for _ in 0..8 {
            walks = (0..walks.len())
                .map(|qubit| {
                    walks[qubit] + self.neighbours(qubit).map(|next| walks[next]).sum::<f64>()
                })
                .collect();
        }
        qubits.iter().copied().max_by(|&a, &b| walks[a].total_cmp(&walks[b]))
    }

    /// A shortest path, both ends included. With `last`, it takes the last way at each fork.
    pub fn path(&self, from: usize, to: usize, last: bool) -> smallvec::SmallVec<[usize; 8]> {
        let distances = self.distances(to);
        let onward = |&qubit: &usize| {
            let mut nearer =
                self.neighbours(qubit).filter(|&next| distances[next] < distances[qubit]);
            if last { nearer.last() } else { nearer.next() }
        };
        std::iter::successors(Some(from), onward).collect()
    }
}
