//! What a world's cells hold. A slot has a wire only while it is uncertain, and wires that are not
//! entangled are in separate groups.

use std::sync::Arc;

use ketboard_circuits::{Applied, Kind, Op, Step, history::Group};

use super::{
    error::Result,
    gates::{Gates, Label},
    names::Names,
};

#[derive(Clone, Copy, PartialEq)]
enum Value {
    Known(bool),
    OnWire,
}

/// A group, and what its wires stand for.
#[derive(Clone, Default)]
pub struct Cluster {
    pub group: Group,
    /// Each slot that it holds, with its wire.
    pub wires: Vec<(usize, usize)>,
    /// By wire. Those that only its history still has keep theirs.
    pub labels: Vec<Label>,
    /// Whether some of its wires may have become certain, or independent of the rest.
    is_unsettled: bool,
}

#[derive(Clone)]
pub struct Contents {
    pub names: Arc<Names>,
    values: Vec<Value>,
    pub clusters: Vec<Arc<Cluster>>,
}

/// The gates of an operation that the known values leave.
#[derive(Default)]
struct Quantum {
    /// The slots that get a wire, each with the value that it had.
    woken: Vec<(usize, bool)>,
    ops: Vec<Op>,
}

impl Cluster {
    pub fn wire(&self, slot: usize) -> Option<usize> {
        self.wires.iter().find(|own| own.0 == slot).map(|own| own.1)
    }

    fn hold(&mut self, slot: usize, wire: usize, label: Label) {
        self.wires.push((slot, wire));
        self.label(wire, label);
    }

    fn label(&mut self, wire: usize, label: Label) {
        self.labels.resize(self.labels.len().max(wire + 1), label);
        self.labels[wire] = label;
    }

    fn absorb(&mut self, other: Self) -> Result {
        let earlier = Vec::from_iter(other.group.wires());
        let renamed = self.group.absorb(other.group)?;
        for old in earlier {
            if let Some(new) = renamed[old] {
                self.label(new, other.labels[old]);
            }
        }
        self.wires
            .extend(other.wires.iter().filter_map(|&(slot, old)| Some((slot, renamed[old]?))));
        Ok(())
    }
}

impl Contents {
    pub fn empty(names: Names) -> Self {
        let values = vec![Value::Known(false); names.slot_count()];
        Self { names: Arc::new(names), values, clusters: Vec::new() }
    }

    /// A slot's value, unless it has a wire.
    pub fn known(&self, slot: usize) -> Option<bool> {
        if let Value::Known(value) = self.values[slot] { Some(value) } else { None }
    }

    /// The place of the cluster that has a slot, and its wire there.
    pub fn find(&self, slot: usize) -> Option<(usize, usize)> {
        let mut clusters = self.clusters.iter().enumerate().filter(|_| self.known(slot).is_none());
        clusters.find_map(|(place, cluster)| Some((place, cluster.wire(slot)?)))
    }

    /// Gives up the wires that have become certain, and parts those that have become independent.
    /// Until then, a circuit can still show the merge that made a piece certain.
    pub fn settle(&mut self) {
        let unsettled = Vec::from_iter(self.clusters.extract_if(.., |own| own.is_unsettled));
        for Cluster { mut group, mut wires, labels, .. } in
            unsettled.into_iter().map(Arc::unwrap_or_clone)
        {
            let mut certain = Vec::new();
            for &(slot, wire) in &wires {
                if let Some(value) = group.value(wire) {
                    self.values[slot] = Value::Known(value);
                    certain.push(wire);
                }
            }
            wires.retain(|(_, wire)| !certain.contains(wire));
            if wires.is_empty() {
                continue;
            }
            group.release(certain);
            for group in group.into_parts() {
                let wires = wires.iter().copied().filter(|own| group.holds(own.1)).collect();
                let labels = labels.clone();
                self.clusters.push(Arc::new(Cluster { group, wires, labels, is_unsettled: false }));
            }
        }
    }

    fn wake(&mut self, slot: usize, quantum: &mut Quantum) {
        if let Value::Known(value) = std::mem::replace(&mut self.values[slot], Value::OnWire) {
            quantum.woken.push((slot, value));
        }
    }

    /// Does a gate on the known values if it can, and otherwise leaves it for the wires.
    fn fold(&mut self, mut gate: Applied, quantum: &mut Quantum) {
        if gate.controls.iter().any(|own| self.known(own.qubit) == Some(!own.on)) {
            return;
        }
        gate.controls.retain(|own| self.known(own.qubit).is_none());
        let inputs = gate.targets.iter().rev().map(|&slot| self.known(slot));
        let column =
            inputs.into_iter().try_fold(0, |column, bit| Some(column << 1 | usize::from(bit?)));
        if let Some(column) = column {
            let matrix = gate.gate.matrix();
            let mut images = matrix.column(column);
            match (images.next(), images.next()) {
                (Some((row, _)), None) if gate.controls.is_empty() => {
                    for (place, &slot) in gate.targets.iter().enumerate() {
                        self.values[slot] = Value::Known(row >> place & 1 == 1);
                    }
                    return;
                }
                (Some((row, factor)), None) if row == column && factor == 1.0.into() => return,
                _ => {}
            }
        }
        for &slot in &gate.targets {
            self.wake(slot, quantum);
        }
        quantum.ops.push(gate.into());
    }

    /// After an error it is in no useful state, so work on a copy.
    pub fn apply(&mut self, gates: Gates, step: Step) -> Result {
        let slots = self.names.slot_count();
        self.values.resize(slots + gates.ancillas.len(), Value::Known(false));
        let mut quantum = Quantum::default();
        for op in gates.ops {
            match op {
                Op::Gate(gate) => self.fold(gate, &mut quantum),
                Op::Fence(mut fenced) => {
                    fenced.retain(|&slot| self.known(slot).is_none());
                    quantum.ops.extend((!fenced.is_empty()).then_some(Op::Fence(fenced)));
                }
                _ => {}
            }
        }
        self.values.truncate(slots);
        if !quantum.ops.iter().any(|op| matches!(op, Op::Gate(_))) {
            return Ok(());
        }
        let touched = Vec::from_iter(quantum.ops.iter().flat_map(Op::qubits));
        let mut cluster = self.gather(&touched)?;
        let label =
            |slot: usize| slot.checked_sub(slots).map_or((slot, ""), |own| gates.ancillas[own]);
        let mut steps = self.give_wires(&mut cluster, &quantum.woken, label, step.number)?;
        let on_wires = |op: &Op| op.moved(&|slot| cluster.wire(slot).unwrap_or_default());
        steps.push((step, quantum.ops.iter().map(on_wires).collect()));
        cluster.group.push(steps)?;
        if !gates.ancillas.is_empty() {
            let left = cluster.wires.extract_if(.., |own| own.0 >= slots);
            cluster.group.release(left.map(|own| own.1));
        }
        self.clusters.push(Arc::new(cluster));
        Ok(())
    }

    /// Takes out the clusters that have any of some slots, as one.
    fn gather(&mut self, slots: &[usize]) -> Result<Cluster> {
        let has_one = |own: &mut Arc<Cluster>| own.wires.iter().any(|own| slots.contains(&own.0));
        let mut found = self.clusters.extract_if(.., has_one).map(Arc::unwrap_or_clone);
        let mut cluster = found.next().unwrap_or_default();
        for other in found {
            cluster.absorb(other)?;
        }
        cluster.is_unsettled = true;
        Ok(cluster)
    }

    /// Returns the steps that set the new wires to their values.
    fn give_wires(
        &self,
        cluster: &mut Cluster,
        woken: &[(usize, bool)],
        label: impl Fn(usize) -> Label,
        number: usize,
    ) -> Result<Vec<(Step, Vec<Op>)>> {
        let mut steps = Vec::new();
        for &(slot, value) in woken {
            let wire = cluster.group.new_wire()?;
            cluster.hold(slot, wire, label(slot));
            if value {
                let step = Step::placing(number, self.names.slot_name(label(slot).0));
                steps.push((step, vec![Applied::new(Kind::X, &[wire]).into()]));
            }
        }
        Ok(steps)
    }

    /// Puts some slots on wires of one cluster, so that one circuit can read them. That is then the last.
    pub fn join(&mut self, slots: &[usize], number: usize) -> Result {
        let mut quantum = Quantum::default();
        for &slot in slots {
            self.wake(slot, &mut quantum);
        }
        let mut cluster = self.gather(slots)?;
        let steps = self.give_wires(&mut cluster, &quantum.woken, |slot| (slot, ""), number)?;
        cluster.group.push(steps)?;
        self.clusters.push(Arc::new(cluster));
        Ok(())
    }

    /// Takes in the values that some wires of a cluster were found to have.
    pub fn observe(&mut self, cluster: usize, wires: &[usize], values: u128) {
        let cluster = Arc::make_mut(&mut self.clusters[cluster]);
        cluster.group.observe(wires, values);
        cluster.is_unsettled = true;
        self.settle();
    }
}
