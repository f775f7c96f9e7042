//! Puts a circuit's operations in columns, grouped under their moves.

use std::ops::Range;

use ketboard_support::text::{plain, quote};
use serde::Serialize;

use crate::{
    Applied, Circuit, Duration, Instruction, InvalidCircuit, Kind, Op, gate::fraction_of_pi,
};

/// What an operation shows on one wire.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", content = "with", rename_all = "lowercase")]
#[cfg_attr(feature = "_typescript", derive(ts_rs::TS))]
pub enum Mark {
    /// A name, and its angles if it has any.
    Gate(String, String),
    Control(bool),
    /// The target of a CNOT.
    Flip,
    Swap,
    /// With the name of the bit.
    Measure(String),
    Fence,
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
        self.marks.len() > 1 && self.marks[0].1 != Mark::Fence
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
    gates: usize,
    /// For each row, the first column of the last group that is still free.
    #[serde(skip)]
    free: Vec<usize>,
}

impl Layout {
    /// Lays out the qubits that something acts on.
    pub fn of(circuit: &Circuit) -> Result<Self, InvalidCircuit> {
        circuit.validate()?;
        let name = |qubit: usize| match (circuit.physical, quote(&circuit.qubits[qubit])) {
            (true, label) if !label.starts_with('$') => {
                format!("${qubit} {label}").trim_end().to_owned()
            }
            (false, label) if label.is_empty() => format!("q{qubit}"),
            (_, label) => label,
        };
        let wires: Vec<String> = circuit.active_qubits().into_iter().map(name).collect();
        let mut layout = Self {
            title: plain(&circuit.title),
            free: vec![0; wires.len()],
            wires,
            groups: Vec::new(),
            gates: 0,
        };
        let narrow = circuit.without_idle_qubits();
        layout.add(&narrow, &narrow.instructions, "");
        Ok(layout)
    }

    fn add(&mut self, circuit: &Circuit, block: &[Instruction], guard: &str) {
        for Instruction { op, step } in block {
            let on = |row: usize, mark: Mark| vec![(row, mark)];
            let marks = match op {
                Op::Gate(gate) => gate_marks(gate),
                &Op::Measure { qubit, bit } => on(
                    qubit,
                    Mark::Measure(
                        format!("c{bit} {}", quote(&circuit.bits[bit])).trim_end().to_owned(),
                    ),
                ),
                &Op::Reset(qubit) => on(qubit, Mark::Gate("|0⟩".into(), String::new())),
                &Op::Delay(qubit, Duration::Ticks(ticks)) => {
                    on(qubit, Mark::Gate("wait".into(), format!("{ticks}dt")))
                }
                &Op::Delay(qubit, Duration::Seconds(time)) => {
                    on(qubit, Mark::Gate("wait".into(), format!("{:.0}ns", time * 1e9)))
                }
                Op::Fence(qubits) => qubits.iter().map(|&qubit| (qubit, Mark::Fence)).collect(),
                Op::If(branch) => {
                    let name = |bits: &Range<usize>| match bits.len() {
                        0 | 1 => format!("c{}", bits.start),
                        _ => format!("c{}…c{}", bits.end - 1, bits.start),
                    };
                    let condition = quote(&branch.condition.0.text(&name));
                    self.add(circuit, &branch.then, &format!("{guard}if {condition} "));
                    self.add(circuit, &branch.otherwise, &format!("{guard}unless {condition} "));
                    continue;
                }
            };
            let caption = step
                .and_then(|step| circuit.steps.get(step))
                .map_or(guard.trim_end().to_owned(), |step| plain(&step.to_string()));
            let is_gate = matches!(op, Op::Gate(_));
            self.gates += usize::from(is_gate);
            self.place(caption, Item { gate: is_gate.then_some(self.gates), marks });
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

fn gate_marks(gate: &Applied) -> Vec<(usize, Mark)> {
    let angle =
        |&angle: &f64| fraction_of_pi(angle, "π", "").unwrap_or_else(|| format!("{angle:.2}"));
    let angles = gate.gate.angles().iter().map(angle).collect::<Vec<_>>().join(",");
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
