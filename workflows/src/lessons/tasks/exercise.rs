//! A program to write, which is judged by what it does.

use std::collections::BTreeSet;

use ketboard_circuits::{
    Applied, Bits, Circuit, Kind, Op, final_measurements,
    matrix::Mat4,
    qasm::{self, Version},
};
use ketboard_support::text::{Place, counted, quote, suggestion};
use serde::Deserialize;

use super::{
    amplitudes::{State, TestCase, compare, image},
    task::{MOST_GATES, Task, TaskView},
};
use crate::{
    error::{Error, Result, refuse},
    lessons::{
        task_id::TaskId,
        verdict::{Fault, Verdict},
    },
};

const MOST_WIRES: usize = 6;
const MOST_MARKS: usize = 20;
/// The games' gates that `stdgates.inc` lacks.
const DEFINED: [Kind; 4] = [Kind::SqrtISwap, Kind::SqrtISwapDg, Kind::ISwap, Kind::ISwapDg];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WrittenExercise {
    wires: Vec<String>,
    /// The gates that the starter already has.
    #[serde(default)]
    given: String,
    solution: String,
    inputs: Option<Vec<Bits>>,
    gates: Option<Vec<String>>,
    most_gates: Option<usize>,
}

pub struct Exercise {
    written: WrittenExercise,
    /// Each allowed basis state, and what the solution makes of it.
    expected: Vec<(usize, State)>,
}

impl WrittenExercise {
    pub fn checked(self, task_id: TaskId) -> Result<Exercise> {
        self.check_names()?;
        let places = Vec::from_iter(0..self.wires.len());
        let mut inputs: Vec<usize> = match &self.inputs {
            None => (0..1 << places.len()).collect(),
            Some(all) if !all.is_empty() && all.iter().all(|bits| bits.width() == places.len()) => {
                all.iter().map(|bits| bits.gather(&places)).collect()
            }
            Some(_) => return refuse("`inputs` must list bitstrings with a bit for each wire"),
        };
        inputs.sort_unstable();
        inputs.dedup();
        self.read_part(task_id, "wires", "")?;
        let solution = self.read_part(task_id, "solution", &self.solution)?;
        let expected = inputs.into_iter().map(|input| Ok((input, image(&solution, input)?)));
        let exercise = Exercise { expected: expected.collect::<Result<_>>()?, written: self };
        let starter = exercise.written.program(task_id, &exercise.written.given);
        if exercise.judge(task_id, &starter).passed {
            return refuse("the starter passes as it is, so there is nothing to do");
        }
        Ok(exercise)
    }

    fn check_names(&self) -> Result {
        if !(1..=MOST_WIRES).contains(&self.wires.len()) {
            return refuse(format!("a program has 1 to {MOST_WIRES} `wires`"));
        }
        let kinds = || Kind::ALL.iter().map(|kind| kind.name());
        // Qiskit keeps gates and wires under one set of names.
        let is_free =
            |name: &str| name.chars().all(|c| c.is_alphanumeric() || c == '_') && !is_gate(name);
        if let Some(name) = self.wires.iter().find(|name| !is_free(name)) {
            return refuse(format!("a wire cannot be called `{}`", quote(name)));
        }
        match self.gates.iter().flatten().find(|name| !is_gate(name)) {
            Some(name) => refuse(format!(
                "`gates` lists `{}`, which is not one of {}, with a `c` for each control{}",
                quote(name),
                kinds().collect::<Vec<_>>().join(", "),
                suggestion(name, kinds())
            )),
            None => Ok(()),
        }
    }

    /// Reads gates from the lesson file. The starter's lines are no part of that, so a fault is
    /// named without its line.
    fn read_part(&self, task_id: TaskId, key: &str, gates: &str) -> Result<Circuit> {
        self.read(&self.program(task_id, gates)).map_err(|Verdict { marks, message, .. }| {
            let cause = marks.into_iter().next().map_or(message, |mark| mark.message);
            Error::Input(format!("`{key}`: {cause}"))
        })
    }

    /// The starter's heading, and then some gates.
    fn program(&self, task_id: TaskId, gates: &str) -> String {
        let mut sample = Circuit::default();
        let pair = ["a", "b"].map(|name| sample.add_qubit(name));
        for kind in DEFINED {
            sample.push(Applied::new(kind, &pair));
        }
        let sample = qasm::write(&sample, Version::Three).unwrap_or_default();
        let definitions = sample.lines().filter(|line| line.starts_with("gate "));
        let mut lines = vec!["OPENQASM 3.0;".into(), "include \"stdgates.inc\";".into()];
        lines.push(task_id.to_string());
        lines.extend(definitions.chain([""]).map(String::from));
        lines.extend(self.wires.iter().map(|wire| format!("qubit {wire};")));
        let mut prompt = "\n// Your gates".to_owned();
        if let Some(most) = self.most_gates {
            prompt += &format!(", {most} at most");
        }
        if let Some(kinds) = &self.gates {
            prompt += &format!(", from: {}", kinds.join(", "));
        }
        lines.push(prompt + ".");
        lines.extend(gates.trim().lines().map(String::from));
        lines.join("\n") + "\n"
    }

    /// A program's gates on the exercise's wires, unless it breaks a rule.
    fn read(&self, source: &str) -> Result<Circuit, Verdict> {
        let (read, starts) = qasm::read_within(source, MOST_GATES).map_err(|error| {
            Verdict::marked(vec![Fault::word(source, &error.place, error.message)])
        })?;
        let wire_of = self.wires_of(&read.qubits).map_err(Verdict::fail)?;
        let mut circuit = Circuit::default();
        circuit.qubits = self.wires.clone();
        circuit.phase = read.phase;
        let ops = || read.instructions.iter().map(|instruction| &instruction.op);
        let mut gates = Vec::new();
        let mut faults = Vec::new();
        for ((op, is_final), start) in ops().zip(final_measurements(ops())).zip(starts) {
            match op {
                Op::Gate(gate) => {
                    circuit.push(gate.moved(|qubit| wire_of[qubit]));
                    gates.push((start, gate.clone()));
                }
                Op::Fence(_) | Op::Delay(..) => {}
                Op::Measure { .. } if is_final => {}
                _ => faults.push((
                    start,
                    "use gates alone: no reset, no `if`, and no measuring before the end".into(),
                )),
            }
        }
        // Other tools have their own names for our gates, such as Qiskit's `xx_plus_yy(-pi/2, 0)`.
        if !self.faults(&gates).is_empty() {
            faults.extend(self.faults(&recognised(&gates)));
        }
        faults.sort_by_key(|(start, _)| *start);
        faults.dedup_by_key(|(start, _)| *start);
        let mark = |(start, fault)| Fault::word(source, &Place::of(source, start), fault);
        if faults.is_empty() {
            return Ok(circuit);
        }
        Err(Verdict::marked(faults.into_iter().take(MOST_MARKS).map(mark).collect()))
    }

    /// The wire that each qubit is: by name or, as in Qiskit's exports, by order if none has one.
    fn wires_of(&self, qubits: &[String]) -> Result<Vec<usize>, String> {
        // A register of one qubit may have the wire's name.
        let place = |qubit: &String| {
            let name = qubit.strip_suffix("[0]").unwrap_or(qubit);
            self.wires.iter().position(|wire| wire == name)
        };
        if qubits.len() == self.wires.len() {
            let named: Vec<usize> = qubits.iter().filter_map(place).collect();
            if named.len() == qubits.len() {
                return Ok(named);
            }
            if named.is_empty() {
                return Ok((0..qubits.len()).collect());
            }
        }
        let declared = counted(qubits.len(), "qubit");
        let wires = self.wires.join(", ");
        Err(format!("The program declares {declared}, but its wires must be just {wires}."))
    }

    /// What is wrong with some gates, each with the offset of its statement.
    fn faults(&self, gates: &[(usize, Applied)]) -> Vec<(usize, String)> {
        let fault = |((start, gate), number): (&(usize, Applied), _)| {
            Some((*start, self.fault(gate, number)?))
        };
        gates.iter().zip(1..).filter_map(fault).collect()
    }

    /// What is wrong with a program's `number`th gate.
    fn fault(&self, gate: &Applied, number: usize) -> Option<String> {
        let name = gate.name();
        if let Some(allowed) = self.gates.as_ref().filter(|allowed| !allowed.contains(&name)) {
            return Some(format!("`{name}` is not allowed here; use {}", allowed.join(", ")));
        }
        let most = self.most_gates.filter(|&most| number > most)?;
        Some(format!("this is gate {number}, and the limit is {most}"))
    }
}

/// The gates, with those of each statement as one where they come to a gate of the table.
fn recognised(gates: &[(usize, Applied)]) -> Vec<(usize, Applied)> {
    let as_one = |statement: &[(usize, Applied)]| {
        let qubits = BTreeSet::from_iter(statement.iter().flat_map(|(_, gate)| gate.qubits()));
        let [a, b] = Vec::from_iter(qubits).try_into().ok()?;
        let times = |product, (_, gate): &(usize, Applied)| Some(gate.matrix_on([a, b])? * product);
        let matrix = statement.iter().try_fold(Mat4::identity(), times)?;
        let kinds = Kind::ALL.iter().filter(|kind| kind.qubits() == 2 && kind.angles() == 0);
        let mut candidates =
            kinds.flat_map(|&kind| [[a, b], [b, a]].map(|pair| Applied::new(kind, &pair)));
        // The overlap of two 4 by 4 unitaries has size 4 if they differ only by a phase.
        let is_it = |gate: &Applied| {
            gate.matrix_on([a, b]).is_some_and(|own| own.dotc(&matrix).norm() > 4.0 - 1e-6)
        };
        Some(vec![(statement[0].0, candidates.find(is_it)?)])
    };
    gates.chunk_by(|a, b| a.0 == b.0).flat_map(|own| as_one(own).unwrap_or(own.to_vec())).collect()
}

/// Whether it is a gate of the table, after any controls.
fn is_gate(name: &str) -> bool {
    let bare = name.trim_start_matches('c');
    Kind::ALL.iter().any(|kind| kind.name() == bare)
        || bare.strip_prefix("neg").is_some_and(|rest| rest.len() < 40 && is_gate(rest))
}

impl Task for Exercise {
    fn view(&self, task_id: TaskId) -> TaskView {
        let written = &self.written;
        TaskView::Program {
            starter: written.program(task_id, &written.given),
            wires: written.wires.clone(),
            inputs: written.inputs.clone(),
            gates: written.gates.clone(),
            most_gates: written.most_gates,
        }
    }

    fn judge(&self, _: TaskId, answer: &str) -> Verdict {
        let circuit = match self.written.read(answer) {
            Ok(circuit) => circuit,
            Err(verdict) => return verdict,
        };
        let case = |(input, expected): &(usize, State)| {
            Ok(TestCase::new(*input, expected.clone(), image(&circuit, *input)?))
        };
        match self.expected.iter().map(case).collect::<Result<Vec<_>>>() {
            Ok(cases) => compare(&cases, &self.written.wires),
            Err(error) => Verdict::fail(error.to_string()),
        }
    }

    fn model(&self, task_id: TaskId) -> Result<String> {
        Ok(self.written.program(task_id, &self.written.solution))
    }

    fn starter(&self, task_id: TaskId) -> Option<String> {
        Some(self.written.program(task_id, &self.written.given))
    }
}
