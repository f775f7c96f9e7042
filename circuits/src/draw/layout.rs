//! Puts a circuit's operations in columns, grouped under their moves.

use std::{collections::BTreeSet, ops::Range};

use ketboard_support::text::{plain, quote};
use serde::Serialize;

use super::Drawing;
use crate::{
    Applied, Circuit, Duration, Instruction, InvalidCircuit, Kind, Op, Step, gate::fraction_of_pi,
};

const BRACKETS: &str =
    "A wire in brackets is never measured. It is named for the last square that it stood for.";

/// What an operation shows on one wire.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", content = "with", rename_all = "lowercase")]
#[cfg_attr(feature = "_typescript", derive(ts_rs::TS))]
pub enum Mark {
    /// A name, and its angles if it has any.
    Gate(String, String),
    /// With the value that it acts on.
    Control(bool),
    /// The target of a CNOT.
    Flip,
    /// One end of a SWAP.
    Swap,
    /// With the name of the bit.
    Measure(String),
    /// A barrier.
    Fence,
    /// One row of the box of a prepared state, with what the box says.
    State(String),
}

/// One operation: its marks, by row.
#[derive(Serialize)]
#[cfg_attr(feature = "_typescript", derive(ts_rs::TS))]
pub struct Item {
    /// How many gates have acted once it has, if it is a gate.
    gate: Option<usize>,
    pub marks: Vec<(usize, Mark)>,
}

impl Item {
    pub fn rows(&self) -> Range<usize> {
        self.marks.first().map_or(0, |mark| mark.0)..self.marks.last().map_or(0, |mark| mark.0 + 1)
    }

    /// Whether a line joins its marks.
    pub fn is_joined(&self) -> bool {
        self.marks.len() > 1 && !matches!(self.marks[0].1, Mark::Fence | Mark::State(_))
    }

    /// What it says, if it is the box of a prepared state.
    pub fn state(&self) -> Option<&str> {
        if let (_, Mark::State(text)) = self.marks.first()? { Some(text) } else { None }
    }
}

pub type Column = Vec<Item>;

pub fn marks(column: &Column) -> impl Iterator<Item = &(usize, Mark)> {
    column.iter().flat_map(|item| &item.marks)
}

/// Columns under one caption.
#[derive(Serialize)]
#[cfg_attr(feature = "_typescript", derive(ts_rs::TS))]
pub struct Group {
    pub caption: String,
    pub columns: Vec<Column>,
}

/// Some of a group's columns, each with its width.
pub struct Segment<'a> {
    pub caption: &'a str,
    pub columns: Vec<(&'a Column, usize)>,
    /// At least the sum of the columns' widths; more if the caption needs it.
    pub width: usize,
}

/// A circuit in rows and columns. As JSON, it lets a front end paint the circuit itself.
#[derive(Serialize)]
#[cfg_attr(feature = "_typescript", derive(ts_rs::TS))]
pub struct Layout {
    pub(super) title: String,
    pub(super) wires: Vec<String>,
    pub(super) groups: Vec<Group>,
    /// What to print below it.
    pub(super) notes: Vec<String>,
    /// How many gates the circuit has, shown or not.
    gates: usize,
    /// For each row, the first column of the last group that is still free.
    #[serde(skip)]
    free: Vec<usize>,
}

impl Layout {
    /// Lays out the qubits that something shown acts on.
    pub fn of<'a>(drawing: impl Into<Drawing<'a>>) -> Result<Self, InvalidCircuit> {
        let drawing = drawing.into();
        let circuit = drawing.circuit;
        circuit.validate()?;
        let shown = drawing.shown();
        let kept = circuit.instructions.iter().zip(&shown).filter(|(_, shows)| **shows);
        let qubits =
            circuit.with_instructions(kept.map(|(own, _)| own.clone()).collect()).active_qubits();
        let wires = Vec::from_iter(qubits.iter().map(|&qubit| wire_name(circuit, qubit)));
        let mut notes = drawing.key;
        if wires.iter().any(|wire| wire.ends_with(')')) {
            notes.push(BRACKETS.to_owned());
        }
        let mut layout = Self {
            title: plain(&circuit.title),
            free: vec![0; wires.len()],
            wires,
            groups: Vec::new(),
            notes: notes.iter().map(|note| plain(note)).collect(),
            gates: 0,
        };
        let mut start = 0;
        for block in circuit.instructions.chunk_by(|a, b| a.step.is_some() && a.step == b.step) {
            let step = block[0].step.and_then(|step| circuit.steps.get(step));
            let prepared = step.filter(|step| step.text == Step::CHECKPOINT);
            let ops = block.iter().flat_map(|own| own.op.all());
            let gates = Vec::from_iter(ops.filter(|op| matches!(op, Op::Gate(_))));
            match prepared.filter(|_| !drawing.is_open && !circuit.physical) {
                _ if !shown[start] => layout.gates += gates.len(),
                Some(step) => {
                    layout.gates += gates.len();
                    let rows = BTreeSet::from_iter(
                        gates
                            .into_iter()
                            .flat_map(Op::qubits)
                            .filter_map(|qubit| qubits.binary_search(&qubit).ok()),
                    );
                    layout.add_state(circuit, step, &rows);
                }
                None => layout.add(circuit, &qubits, block, ""),
            }
            start += block.len();
        }
        Ok(layout)
    }

    fn add_state(&mut self, circuit: &Circuit, step: &Step, rows: &BTreeSet<usize>) {
        let Some((&first, &last)) = rows.first().zip(rows.last()) else { return };
        // The odds of a question that is put in this move may be prepared too.
        let is_asking = circuit.title.ends_with('?')
            && circuit.steps.iter().all(|own| own.number <= step.number);
        let text = match step.number {
            0 => "the prepared state".to_owned(),
            number if is_asking => format!("the state in move {number}"),
            number => format!("the state after move {number}"),
        };
        let marks = (first..=last).map(|row| (row, Mark::State(text.clone()))).collect();
        self.place(step.to_string(), Item { gate: Some(self.gates), marks });
    }

    /// The rows are these `qubits`.
    fn add(&mut self, circuit: &Circuit, qubits: &[usize], block: &[Instruction], guard: &str) {
        for Instruction { op, step } in block {
            let on = |row: usize, mark: Mark| vec![(row, mark)];
            let marks: Vec<(usize, Mark)> = match op {
                Op::Gate(gate) => gate_marks(gate),
                &Op::Measure { qubit, bit } => {
                    let label = &circuit.bits[bit];
                    let is_plain = label.is_empty()
                        || label.starts_with(&circuit.qubits[qubit])
                            && !circuit.qubits[qubit].is_empty();
                    let name = if is_plain {
                        format!("bit {bit}")
                    } else {
                        format!("bit {bit}: {}", quote(label))
                    };
                    on(qubit, Mark::Measure(name))
                }
                &Op::Reset(qubit) => on(qubit, Mark::Gate("|0⟩".into(), String::new())),
                &Op::Delay(qubit, Duration::Ticks(ticks)) => {
                    on(qubit, Mark::Gate("wait".into(), format!("{ticks}dt")))
                }
                &Op::Delay(qubit, Duration::Seconds(time)) => {
                    on(qubit, Mark::Gate("wait".into(), format!("{:.0}ns", time * 1e9)))
                }
                Op::Fence(fenced) => fenced.iter().map(|&qubit| (qubit, Mark::Fence)).collect(),
                Op::If(branch) => {
                    let name = |bits: &Range<usize>| match bits.len() {
                        0 | 1 => format!("bit {}", bits.start),
                        _ => format!("bits {}…{}", bits.end - 1, bits.start),
                    };
                    let condition = quote(&branch.condition.0.text(&name));
                    self.add(circuit, qubits, &branch.then, &format!("{guard}if {condition} "));
                    self.add(
                        circuit,
                        qubits,
                        &branch.otherwise,
                        &format!("{guard}unless {condition} "),
                    );
                    continue;
                }
            };
            let caption = step
                .and_then(|step| circuit.steps.get(step))
                .map_or(guard.trim_end().to_owned(), |step| plain(&step.to_string()));
            let is_gate = matches!(op, Op::Gate(_));
            self.gates += usize::from(is_gate);
            let in_row = |(qubit, mark)| Some((qubits.binary_search(&qubit).ok()?, mark));
            let marks = Vec::from_iter(marks.into_iter().filter_map(in_row));
            if !marks.is_empty() {
                self.place(caption, Item { gate: is_gate.then_some(self.gates), marks });
            }
        }
    }

    fn place(&mut self, caption: String, mut item: Item) {
        if self.groups.last().is_none_or(|group| group.caption != caption) {
            self.groups.push(Group { caption, columns: Vec::new() });
            self.free.fill(0);
        }
        item.marks.sort_by_key(|mark| mark.0);
        let last = self.groups.len() - 1;
        let columns = &mut self.groups[last].columns;
        let free = &mut self.free[item.rows()];
        let column = free.iter().copied().max().unwrap_or(0);
        free.fill(column + 1);
        columns.resize_with(columns.len().max(column + 1), Vec::new);
        columns[column].push(item);
    }

    /// Wraps the columns into lines no wider than `width`, keeping a group whole where it can.
    pub(super) fn lines(
        &self,
        width: usize,
        of_column: impl Fn(&Column) -> usize,
        of_caption: impl Fn(&str) -> usize,
    ) -> Vec<Vec<Segment<'_>>> {
        let mut lines = Vec::<Vec<Segment>>::new();
        let mut used = 0;
        for Group { caption, columns } in &self.groups {
            let mut rest: Vec<_> =
                columns.iter().map(|column| (column, of_column(column))).collect();
            while !rest.is_empty() {
                let mut total = 0;
                let fitting = rest.iter().take_while(|(_, own)| {
                    total += own;
                    total <= width
                });
                let count = fitting.count().max(1);
                let columns: Vec<_> = rest.drain(..count).collect();
                let segment = Segment {
                    caption,
                    width: columns
                        .iter()
                        .map(|(_, own)| own)
                        .sum::<usize>()
                        .max(of_caption(caption)),
                    columns,
                };
                used += segment.width;
                match lines.last_mut() {
                    Some(line) if used <= width => line.push(segment),
                    _ => {
                        used = segment.width;
                        lines.push(vec![segment]);
                    }
                }
            }
        }
        lines
    }
}

/// What a drawing calls a qubit.
pub fn wire_name(circuit: &Circuit, qubit: usize) -> String {
    match (circuit.physical, quote(&circuit.qubits[qubit])) {
        (true, label) if !label.starts_with('$') => {
            format!("${qubit} {label}").trim_end().to_owned()
        }
        (false, label) if label.is_empty() => format!("q{qubit}"),
        (_, label) => label,
    }
}

/// Such as `iSWAP on a1, a3 if a2 is 0`.
pub fn gate_in_words(circuit: &Circuit, gate: &Applied) -> String {
    let mut words = gate.gate.kind().row().symbol.to_owned();
    if !gate.gate.angles().is_empty() {
        words += &format!("({})", angles_text(gate));
    }
    let targets = Vec::from_iter(gate.targets.iter().map(|&qubit| wire_name(circuit, qubit)));
    words += &format!(" on {}", targets.join(", "));
    for (place, control) in gate.controls.iter().enumerate() {
        let joiner = if place == 0 { "if" } else { "and" };
        words +=
            &format!(" {joiner} {} is {}", wire_name(circuit, control.qubit), u8::from(control.on));
    }
    words
}

fn angles_text(gate: &Applied) -> String {
    let angle =
        |&angle: &f64| fraction_of_pi(angle, "π", "").unwrap_or_else(|| format!("{angle:.2}"));
    gate.gate.angles().iter().map(angle).collect::<Vec<_>>().join(",")
}

/// What a gate shows on each of its qubits.
pub fn gate_marks(gate: &Applied) -> Vec<(usize, Mark)> {
    let angles = angles_text(gate);
    let kind = gate.gate.kind();
    let controlled = !gate.controls.is_empty();
    let target = |place: usize| match kind {
        Kind::X if controlled => Mark::Flip,
        Kind::Z if controlled => Mark::Control(true),
        Kind::Swap => Mark::Swap,
        // The only two-qubit gate of the table whose order matters.
        Kind::Ecr => Mark::Gate("ECR".into(), place.to_string()),
        _ => Mark::Gate(kind.row().symbol.into(), angles.clone()),
    };
    let controls = gate.controls.iter().map(|control| (control.qubit, Mark::Control(control.on)));
    controls
        .chain(gate.targets.iter().enumerate().map(|(place, &qubit)| (qubit, target(place))))
        .collect()
}
