//! Puts a device's errors between a circuit's operations.

use ketboard_circuits::{
    Applied, Circuit, Condition, Device, Duration, Instruction, Op, Qubit, final_measurements,
};
use smallvec::SmallVec;

use super::coherent::Drifts;
use crate::{Error, NoiseOptions};

/// One kind of error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    /// The depolarising part of two-qubit gates' errors.
    TwoQubitGates,
    /// The depolarising part of one-qubit gates' errors.
    OneQubitGates,
    /// T1 and T2 decay during gates, resets and delays.
    Relaxation,
    /// T1 and T2 decay while a qubit waits for others.
    Idle,
    /// Wrong readings.
    Readout,
    /// Frequency errors and ZZ coupling.
    Coherent,
}

pub enum Event {
    Gate(Applied),
    /// With this chance the qubits are replaced by the fully mixed state.
    Depolarise(SmallVec<[usize; 2]>, f64),
    Relax(usize, Relaxation),
    /// `is_final` marks a measurement that nothing follows.
    Measure {
        qubit: usize,
        bit: usize,
        misread: [f64; 2],
        is_final: bool,
    },
    Reset(usize),
    If(Condition, [Vec<Event>; 2]),
}

/// What is left, after some time, of a qubit's excitation and of its coherence.
#[derive(Clone, Copy)]
pub struct Relaxation {
    pub excitation: f64,
    pub coherence: f64,
}

impl Relaxation {
    fn over(nanoseconds: f64, qubit: &Qubit) -> Self {
        // T2 cannot exceed twice T1, though calibrations sometimes say so.
        let left = |lifetime_us: f64| (-nanoseconds.max(0.0) / 1e3 / lifetime_us).exp();
        Self { excitation: left(qubit.t1_us), coherence: left(qubit.t2_us.min(2.0 * qubit.t1_us)) }
    }

    fn process_fidelity(self) -> f64 {
        (1.0 + 2.0 * self.coherence + self.excitation) / 4.0
    }
}

/// The chance of depolarising that, with relaxation of this process fidelity, makes up a gate's
/// measured error. If relaxation alone explains the error, there is none.
fn depolarising(error: f64, qubits: usize, relaxation: f64) -> f64 {
    let d = f64::from(1 << qubits);
    let average = (d * relaxation + 1.0) / (d + 1.0);
    let chance = d * (error.min(d / (d + 1.0)) - (1.0 - average)) / (d * average - 1.0);
    if chance > 0.0 && d * average > 1.0 { chance.min(d * d / (d * d - 1.0)) } else { 0.0 }
}

/// A circuit on its active qubits, with its errors.
pub struct Noisy {
    pub qubits: usize,
    pub bits: usize,
    pub events: Vec<Event>,
}

/// When an instruction runs.
struct Slot {
    /// The time at which it ends, in nanoseconds. The whole circuit ends at 0.
    end: f64,
    /// How long each of its qubits then waits.
    waits: SmallVec<[(usize, f64); 2]>,
}

struct Model<'a> {
    device: &'a Device,
    options: &'a NoiseOptions,
    only: Option<Source>,
    /// Each active qubit's number on the device.
    physical: Vec<usize>,
}

impl Noisy {
    pub fn new(
        circuit: &Circuit,
        device: &Device,
        options: &NoiseOptions,
        only: Option<Source>,
    ) -> Result<Self, Error> {
        circuit.validate()?;
        if !device.fits(circuit) {
            return Err(Error::Refused(format!("the program is not compiled for {}", device.name)));
        }
        if device.tick_ns.is_none()
            && circuit.ops().any(|op| matches!(op, Op::Delay(_, Duration::Ticks(_))))
        {
            return Err(Error::Refused(format!(
                "{} has no `tick_ns`, so a delay in dt has no length",
                device.name
            )));
        }
        let model = Model { device, options, only, physical: circuit.active_qubits() };
        let narrow = circuit.without_idle_qubits();
        let ending =
            final_measurements(narrow.instructions.iter().map(|instruction| &instruction.op));
        let mut events = Vec::new();
        let mut read = vec![false; narrow.qubits.len()];
        let mut drifts = Drifts::new(device, &model.physical, options);
        let mut timed =
            Vec::from_iter(narrow.instructions.iter().zip(ending).zip(model.schedule(&narrow)));
        let has_drift = !drifts.is_empty() && model.includes(Source::Coherent);
        if has_drift {
            // A coupling's phase must come between the right gates on both of its qubits.
            timed.sort_by(|(_, a), (_, b)| a.end.total_cmp(&b.end));
        }
        for ((Instruction { op, .. }, is_final), Slot { end, waits }) in timed {
            if has_drift && matches!(op, Op::Gate(_) | Op::Reset(_) | Op::If(_)) {
                events.extend(drifts.until(end, &op.qubits()).into_iter().map(Event::Gate));
            }
            // Nothing that happens to a qubit after its last measurement matters.
            if !matches!(op, Op::Delay(qubit, _) if read[*qubit]) {
                model.add(op, is_final, &mut events);
            }
            if is_final && let Op::Measure { qubit, .. } = op {
                read[*qubit] = true;
            }
            events.extend(
                waits
                    .into_iter()
                    .filter(|&(qubit, _)| !read[qubit])
                    .filter_map(|(qubit, time)| model.relax(Source::Idle, qubit, time)),
            );
        }
        Ok(Self { qubits: narrow.qubits.len(), bits: narrow.bits.len(), events })
    }
}

impl Model<'_> {
    fn includes(&self, source: Source) -> bool {
        let switch = match source {
            Source::TwoQubitGates | Source::OneQubitGates => self.options.gates,
            Source::Relaxation => self.options.relaxation,
            Source::Idle => self.options.idle,
            Source::Readout | Source::Coherent => true,
        };
        switch && self.only.is_none_or(|only| only == source)
    }

    fn qubit(&self, qubit: usize) -> &Qubit {
        &self.device.qubits[self.physical[qubit]]
    }

    fn relaxation(&self, qubit: usize, nanoseconds: f64) -> Relaxation {
        Relaxation::over(nanoseconds * self.options.scale, self.qubit(qubit))
    }

    fn relax(&self, source: Source, qubit: usize, nanoseconds: f64) -> Option<Event> {
        let relaxation = self.relaxation(qubit, nanoseconds);
        (self.includes(source) && relaxation.coherence < 1.0)
            .then_some(Event::Relax(qubit, relaxation))
    }

    fn calibration(&self, gate: &Applied) -> (f64, f64) {
        self.device.calibration(&gate.moved(|qubit| self.physical[qubit])).unwrap_or_default()
    }

    /// In nanoseconds.
    fn length(&self, op: &Op) -> f64 {
        match op {
            Op::Gate(gate) => self.calibration(gate).1,
            Op::Measure { qubit, .. } => self.qubit(*qubit).readout_ns,
            Op::Reset(qubit) => self.qubit(*qubit).reset_ns,
            Op::Delay(_, Duration::Seconds(seconds)) => seconds * 1e9,
            Op::Delay(_, Duration::Ticks(ticks)) => ticks * self.device.tick_ns.unwrap_or_default(),
            Op::Fence(_) | Op::If(_) => 0.0,
        }
    }

    /// Runs everything as late as it can. An `if` holds up every qubit, and its own gates take no
    /// time on this clock.
    fn schedule(&self, circuit: &Circuit) -> Vec<Slot> {
        let mut next_start = vec![0.0_f64; circuit.qubits.len()];
        let mut next_write = vec![0.0_f64; circuit.bits.len()];
        let mut slots = Vec::new();
        for Instruction { op, .. } in circuit.instructions.iter().rev() {
            let qubits =
                if matches!(op, Op::If(_)) { (0..next_start.len()).collect() } else { op.qubits() };
            let mut end = qubits.iter().map(|&qubit| next_start[qubit]).fold(0.0, f64::min);
            if let Op::Measure { bit, .. } = *op {
                end = end.min(next_write[bit]);
                next_write[bit] = end;
            }
            let mut waits = SmallVec::new();
            for qubit in qubits {
                if next_start[qubit] > end {
                    waits.push((qubit, next_start[qubit] - end));
                }
                next_start[qubit] = end - self.length(op);
            }
            slots.push(Slot { end, waits });
        }
        slots.reverse();
        slots
    }

    fn add(&self, op: &Op, is_final: bool, events: &mut Vec<Event>) {
        let length = self.length(op);
        match op {
            Op::Gate(gate) => {
                events.push(Event::Gate(gate.clone()));
                let mut explained = 1.0;
                if self.options.relaxation {
                    for qubit in gate.qubits() {
                        explained *= self.relaxation(qubit, length).process_fidelity();
                    }
                }
                let chance = depolarising(
                    self.calibration(gate).0 * self.options.scale,
                    gate.width(),
                    explained,
                );
                if chance > 0.0
                    && self.includes(if gate.width() == 1 {
                        Source::OneQubitGates
                    } else {
                        Source::TwoQubitGates
                    })
                {
                    events.push(Event::Depolarise(gate.qubits().collect(), chance));
                }
            }
            &Op::Measure { qubit, bit } => {
                let misread = if self.includes(Source::Readout) {
                    self.options.misread(self.qubit(qubit))
                } else {
                    [0.0; 2]
                };
                return events.push(Event::Measure { qubit, bit, misread, is_final });
            }
            &Op::Reset(qubit) => return events.push(Event::Reset(qubit)),
            Op::If(branch) => {
                let blocks = [&branch.then, &branch.otherwise].map(|block| {
                    let mut inner = Vec::new();
                    for instruction in block.iter() {
                        self.add(&instruction.op, false, &mut inner);
                    }
                    inner
                });
                return events.push(Event::If(branch.condition.clone(), blocks));
            }
            Op::Fence(_) | Op::Delay(..) => {}
        }
        events.extend(
            op.qubits()
                .into_iter()
                .filter_map(|qubit| self.relax(Source::Relaxation, qubit, length)),
        );
    }
}
