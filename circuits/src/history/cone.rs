//! The gates that can reach a question, each as simple as the states that it meets allow.

use std::collections::BTreeMap;

use super::{
    exchange,
    mixture::Mixture,
    wires::{WIRES, acts_on, has, is_swap, packed, set_of, targets_of},
};
use crate::{Applied, Bits, Circuit, Op, Step, matrix::is_tiny, synthesis::Style};

/// What a circuit is to read, and what that means.
#[derive(Clone, Debug)]
pub struct Question {
    /// The circuit's title.
    pub title: String,
    /// The number of the present move.
    pub number: usize,
    /// Each wire's label.
    pub labels: Vec<String>,
    /// The wires to read.
    pub wires: Vec<usize>,
    /// The outcome for each of their values that can occur. The first wire is the lowest bit.
    pub outcomes: BTreeMap<u128, usize>,
    /// Whether one shot decides it, so that the circuit needs checks.
    pub decides: bool,
    /// `Plain` keeps every gate as it was given, and prepares every phase.
    pub style: Style,
}

/// A gate or a fence of a cone.
#[derive(Clone, Debug)]
pub(super) struct Entry {
    /// Its place among the cone's steps.
    pub step: usize,
    pub op: Op,
    /// The same in fewer CNOTs, for the states that it meets.
    pub shorter: Option<Vec<Applied>>,
    /// Whether two of those states can reach one output.
    interferes: bool,
    /// The wires whose state, just before it, can reach the question.
    pub live: u128,
}

/// A question, with the state and the moves that lead to it.
#[derive(Clone, Debug)]
pub struct Cone {
    pub(super) question: Question,
    pub(super) start: Mixture,
    pub(super) steps: Vec<Step>,
    pub(super) entries: Vec<Entry>,
    /// Whether every cut must run the present move as gates.
    pub(super) must_run: bool,
}

impl Entry {
    pub fn gate(&self) -> Option<&Applied> {
        if let Op::Gate(gate) = &self.op { Some(gate) } else { None }
    }
}

/// What later gates and the question can tell of each wire.
#[derive(Clone, Copy)]
struct Visible {
    values: u128,
    /// The wires whose phases can show too.
    phases: u128,
}

impl Visible {
    /// Goes back past a gate, and returns whether it can affect the question.
    fn pass(&mut self, gate: &Applied, interferes: bool) -> bool {
        let wires = set_of(gate.qubits());
        let targets = targets_of(gate);
        let is_diagonal = gate.gate.matrix().is_diagonal();
        let kicks_back = wires & self.phases != 0;
        if !kicks_back && (is_diagonal || targets & self.values == 0) {
            return false;
        }
        if !kicks_back && is_swap(gate) {
            // Only the value that ends on a visible wire matters, whatever it changes places with.
            if targets & self.values != targets {
                self.values ^= targets;
            }
            return true;
        }
        self.values |= wires;
        if !is_diagonal && (interferes || kicks_back) {
            self.phases |= targets;
        }
        true
    }

    /// The same for a whole step, in a circuit that must leave the true state.
    fn pass_whole(&mut self, entries: &[Entry]) -> bool {
        let wires = set_of(entries.iter().filter_map(Entry::gate).flat_map(Applied::qubits));
        let is_linked = wires & self.values != 0;
        if is_linked {
            self.values |= wires;
        }
        is_linked
    }

    /// A merge runs whole or not at all, so that one which is said to run does interfere.
    fn keep_merge_whole(&mut self, entries: &[Entry]) {
        let is_merge = entries.iter().any(|entry| entry.gate().is_none());
        let mut trial = *self;
        let mut matters = |entry: &Entry| entry.gate().is_some_and(|own| trial.pass(own, true));
        if is_merge && entries.iter().rev().any(&mut matters) {
            for gate in entries.iter().filter_map(Entry::gate) {
                self.values |= targets_of(gate);
            }
        }
    }
}

/// The gate without the controls that the others imply in these basis states.
fn with_fewest_controls(gate: &Applied, states: &[u128]) -> Applied {
    let mut gate = gate.clone();
    for place in (0..gate.controls.len()).rev() {
        let control = gate.controls.remove(place);
        if states.iter().any(|&bits| acts_on(&gate, bits) && has(bits, control.qubit) != control.on)
        {
            gate.controls.insert(place, control);
        }
    }
    gate
}

impl Cone {
    pub(super) fn new<'a>(
        question: Question,
        start: Mixture,
        steps: impl IntoIterator<Item = &'a (Step, Vec<Op>)>,
    ) -> Self {
        let mut cone =
            Self { question, start, steps: Vec::new(), entries: Vec::new(), must_run: false };
        for (step, (caption, ops)) in steps.into_iter().enumerate() {
            cone.steps.push(caption.clone());
            for op in ops {
                let interferes = matches!(op, Op::Gate(gate) if gate.gate.matrix().mixes());
                cone.entries.push(Entry {
                    step,
                    op: op.clone(),
                    shorter: None,
                    interferes,
                    live: 0,
                });
            }
        }
        cone.fitted()
    }

    /// With only the gates that matter, each as simple as it can be.
    pub(super) fn fitted(mut self) -> Self {
        self.trim();
        if self.question.style == Style::Thrifty {
            self.simplify();
            self.trim();
        }
        self
    }

    /// That of a circuit which decides: labelled gates from |0…0>, and then measurements. `valid`
    /// gives the outcome of each bitstring. There is none if the circuit is too wide.
    pub fn of_circuit(
        circuit: &Circuit,
        valid: &BTreeMap<Bits, usize>,
        number: usize,
        style: Style,
    ) -> Option<Self> {
        if circuit.qubits.len() >= WIRES {
            return None;
        }
        let mut steps = Vec::from_iter(circuit.steps.iter().map(|step| (step.clone(), Vec::new())));
        let mut wires = Vec::new();
        for instruction in &circuit.instructions {
            match instruction.op {
                Op::Measure { qubit, .. } => wires.push(qubit),
                _ => steps.get_mut(instruction.step?)?.1.push(instruction.op.clone()),
            }
        }
        let number_of = |bits: &Bits| set_of((0..bits.width()).filter(|&bit| bits.get(bit)));
        let question = Question {
            title: circuit.title.clone(),
            number,
            labels: circuit.qubits.clone(),
            wires,
            outcomes: valid.iter().map(|(bits, &outcome)| (number_of(bits), outcome)).collect(),
            decides: true,
            style,
        };
        Some(Self::new(question, Mixture::default(), &steps))
    }

    /// The same, to test the present move: every cut runs it, and reads nothing but the question.
    pub fn testing_its_move(mut self) -> Self {
        self.question.decides = false;
        self.must_run = true;
        self
    }

    /// The wires that can reach the question from just before an entry.
    pub(super) fn live_before(&self, place: usize) -> u128 {
        let at_end = || set_of(self.question.wires.iter().copied());
        self.entries.get(place).map_or_else(at_end, |entry| entry.live)
    }

    /// Drops the gates that cannot affect the question, and the fences of moves that have no gate left.
    fn trim(&mut self) {
        let mut visible = Visible { values: self.live_before(usize::MAX), phases: 0 };
        let mut kept: Vec<Entry> = Vec::new();
        for entries in self.entries.chunk_by(|a, b| a.step == b.step).rev() {
            if self.question.style == Style::Plain {
                if visible.pass_whole(entries) {
                    let live = visible.values;
                    kept.extend(entries.iter().rev().map(|entry| Entry { live, ..entry.clone() }));
                }
                continue;
            }
            if self.question.decides {
                visible.keep_merge_whole(entries);
            }
            for entry in entries.iter().rev() {
                let matters = match entry.gate() {
                    Some(gate) => visible.pass(gate, entry.interferes),
                    None => kept.last().is_some_and(|later| later.step == entry.step),
                };
                if matters {
                    kept.push(Entry { live: visible.values, ..entry.clone() });
                }
            }
        }
        kept.reverse();
        self.entries = kept;
        self.start.reduce(visible.values);
    }

    /// Follows the state, and fits each gate to the basis states that it meets. Their amplitudes are
    /// never used, so a merge stays right for any phases that arrive.
    fn simplify(&mut self) {
        let mut state = self.start.clone();
        self.entries.retain_mut(|entry| {
            let Op::Gate(gate) = &mut entry.op else { return true };
            state.reduce(entry.live);
            let states = Vec::from_iter(state.terms().iter().map(|term| term.bits));
            let acted_on = states.iter().filter(|&&bits| acts_on(gate, bits));
            let inputs = set_of(acted_on.map(|&bits| packed(bits, &gate.targets) as usize));
            let matrix = gate.gate.matrix();
            let columns = || (0..matrix.size()).filter(|&column| has(inputs, column));
            let is_idle = columns().all(|column| is_tiny(matrix.entry(column, column) - 1.0));
            // A SWAP may bring in a wire that is not followed here.
            if is_idle && set_of(gate.qubits()) & !entry.live == 0 {
                return false;
            }
            entry.interferes = (0..matrix.size()).any(|row| {
                columns().filter(|&column| !is_tiny(matrix.entry(row, column))).count() > 1
            });
            *gate = with_fewest_controls(gate, &states);
            entry.shorter = exchange::onto_known_wire(gate, &states);
            state.apply(gate);
            true
        });
    }
}
