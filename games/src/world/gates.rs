//! An operation as gates on slots. They are those of split chess.

use ketboard_circuits::{
    Applied, Control, Kind, Op, qasm,
    unitary::{Basis, Unitary, phase_when},
};
use ketboard_support::text::{counted, quote};
use num_complex::Complex64;

use super::{
    error::{Result, refuse},
    names::Names,
    operation::{Action, Operation, Operator},
};

const MOST_ROWS: usize = 64;
const MOST_GATES: usize = 10_000;

/// What a qubit stands for: a slot, and for an ancilla what it remembers of that.
pub type Label = (usize, &'static str);

pub struct Gates<'a> {
    names: &'a Names,
    /// Those of the operation's `when`.
    controls: Vec<Control>,
    pub ops: Vec<Op>,
    /// They are numbered on from the last slot, and nothing acts on them again.
    pub ancillas: Vec<Label>,
}

fn is(qubit: usize, on: bool) -> Control {
    Control { qubit, on }
}

impl<'a> Gates<'a> {
    pub fn of(operation: &Operation, names: &'a Names) -> Result<Self> {
        let cells = names.distinct_cells(&operation.cells)?;
        let mut gates = Self { names, controls: Vec::new(), ops: Vec::new(), ancillas: Vec::new() };
        let watched = Vec::from_iter(operation.when.iter().map(|(cell, _)| cell));
        for (cell, (name, kind)) in names.distinct_cells(&watched)?.into_iter().zip(&operation.when)
        {
            if cells.contains(&cell) {
                return refuse(format!("the cell `{name}` cannot control what acts on it"));
            }
            match kind {
                Some(kind) => {
                    gates.controls.push(is(names.slot(cell, names.kind(Some(kind))?), true))
                }
                None => gates.controls.extend(names.slots(cell).map(|slot| is(slot, false))),
            }
        }
        gates.add(&operation.action, &cells)?;
        Ok(gates)
    }

    fn add(&mut self, action: &Action, cells: &[usize]) -> Result {
        let names = self.names;
        match (action, cells) {
            (Action::Place { kind }, &[cell]) => {
                self.push(Applied::new(Kind::X, &[names.slot(cell, names.kind(kind.as_deref())?)]));
            }
            (Action::Move, &[from, to]) => self.exchange(Kind::ISwap, [from, to]),
            (Action::Split, &[source, a, b]) => {
                self.exchange(Kind::SqrtISwap, [source, a]);
                self.exchange(Kind::ISwap, [source, b]);
            }
            (Action::Merge, &[a, b, target]) => {
                // The fence keeps every compiler from cancelling the merge against its split.
                self.ops.push(Op::Fence(cells.iter().flat_map(|&own| names.slots(own)).collect()));
                self.exchange(Kind::ISwapDg, [a, target]);
                self.exchange(Kind::SqrtISwapDg, [b, target]);
            }
            (Action::Capture, &[from, to]) => self.capture(from, to),
            (Action::Phase { angle }, _) if !angle.is_finite() => {
                return refuse(format!("an angle is a finite number of radians, not {angle}"));
            }
            (Action::Phase { angle }, &[cell]) => {
                for slot in names.slots(cell) {
                    self.push(Applied::new(Kind::P.with(&[*angle]), &[slot]));
                }
            }
            (Action::Apply { gate, kind }, [_, ..]) => {
                let kind = names.kind(kind.as_deref())?;
                match gate {
                    Operator::Text(text) => self.program(text, cells, kind)?,
                    Operator::Matrix(rows) => self.matrix(rows, cells, kind)?,
                }
            }
            _ => return refuse(format!("that cannot act on {}", counted(cells.len(), "cell"))),
        }
        Ok(())
    }

    fn push(&mut self, mut gate: Applied) {
        gate.controls.extend_from_slice(&self.controls);
        self.ops.push(gate.into());
    }

    /// That none of some cells holds any kind but this one.
    fn no_other_kind(&self, cells: &[usize], kind: usize) -> Vec<Control> {
        let mut controls = Vec::new();
        for &cell in cells {
            let others = self.names.slots(cell).filter(|&slot| slot != self.names.slot(cell, kind));
            controls.extend(others.map(|slot| is(slot, false)));
        }
        controls
    }

    /// A piece crosses if the other cell is empty. Two pieces stay where they are, whatever their kinds.
    fn exchange(&mut self, gate: Kind, pair: [usize; 2]) {
        for kind in 0..self.names.kinds.len() {
            let targets = pair.map(|cell| self.names.slot(cell, kind));
            let controls = self.no_other_kind(&pair, kind).into();
            self.push(Applied { controls, ..Applied::new(gate, &targets) });
        }
    }

    fn ancilla(&mut self, label: Label) -> usize {
        self.ancillas.push(label);
        self.names.slot_count() + self.ancillas.len() - 1
    }

    /// To be reversible it must remember the victim, and whether the attacker was there.
    fn capture(&mut self, from: usize, to: usize) {
        let names = self.names;
        let attacks = self.ancilla((names.slot(from, 0), " attacks"));
        for slot in names.slots(from) {
            self.push(Applied::cx(slot, attacks));
        }
        for (attacker, victim) in names.slots(from).zip(names.slots(to)) {
            let taken = self.ancilla((victim, " taken"));
            for pair in [[victim, taken], [attacker, victim]] {
                self.ops.push(Applied::new(Kind::Swap, &pair).when(attacks, true).into());
            }
        }
    }

    /// Each cell is a qubit, which is 1 if it holds the `kind`.
    fn program(&mut self, text: &str, cells: &[usize], kind: usize) -> Result {
        let circuit = if Operator::is_program(text) {
            qasm::read_within(text, MOST_GATES).map_err(|error| error.to_string())?.0
        } else {
            let qubits = Vec::from_iter((0..cells.len()).map(|place| format!("q[{place}]")));
            let name = text.trim().to_lowercase();
            let call = format!("qubit[{}] q; {name} {};", cells.len(), qubits.join(", "));
            let read = qasm::read_within(&call, MOST_GATES);
            read.map_err(|error| format!("cannot apply `{}`: {}", quote(text), error.message))?.0
        };
        if circuit.qubits.len() != cells.len() {
            let qubits = counted(circuit.qubits.len(), "qubit");
            let cells = counted(cells.len(), "cell");
            return refuse(format!("the program has {qubits}, but is given {cells}"));
        }
        let slot = |qubit: usize| self.names.slot(cells[qubit], kind);
        let controls = [self.no_other_kind(cells, kind), self.controls.clone()].concat();
        for instruction in &circuit.instructions {
            match instruction.op.moved(&slot) {
                Op::Gate(mut gate) => {
                    gate.controls.extend_from_slice(&controls);
                    self.ops.push(gate.into());
                }
                fence @ Op::Fence(_) => self.ops.push(fence),
                Op::Delay(..) => {}
                _ => return refuse("the program must be unitary, with no measure, reset or if"),
            }
        }
        self.ops.extend(phase_when(&controls, circuit.phase).into_iter().map(Op::from));
        Ok(())
    }

    /// Each cell is a qubit, as for a program, or else has a level for empty and one for each kind.
    fn matrix(&mut self, rows: &[Vec<[f64; 2]>], cells: &[usize], kind: usize) -> Result {
        let names = self.names;
        let size = rows.len();
        if size > MOST_ROWS {
            return refuse(format!("the matrix has more than the limit of {MOST_ROWS} rows"));
        }
        let entries =
            |row: &Vec<[f64; 2]>| row.iter().map(|&[re, im]| Complex64::new(re, im)).collect();
        let unitary = Unitary::of(&Vec::from_iter(rows.iter().map(entries)))?;
        let size_with = |levels: usize| levels.saturating_pow(cells.len() as u32);
        let all_levels = names.kinds.len() + 1;
        let mut controls = self.controls.clone();
        let (levels, qubits) = if size == size_with(2) {
            controls.extend(self.no_other_kind(cells, kind));
            (2, Vec::from_iter(cells.iter().map(|&cell| names.slot(cell, kind))))
        } else if size == size_with(all_levels) {
            (all_levels, cells.iter().flat_map(|&cell| names.slots(cell)).collect())
        } else {
            let mut sizes = vec![size_with(2).to_string(), size_with(all_levels).to_string()];
            sizes.dedup();
            let cells = counted(cells.len(), "cell");
            return refuse(format!(
                "a matrix for {cells} has {} rows, not {size}",
                sizes.join(" or ")
            ));
        };
        let state = |row: usize| {
            let level = |place: usize| row / levels.pow(place as u32) % levels;
            let occupied = (0..cells.len()).filter(|&place| level(place) > 0);
            occupied.fold(0, |ones, place| ones | 1 << (place * (levels - 1) + level(place) - 1))
        };
        let states = Vec::from_iter((0..size).map(state));
        let gates = unitary.gates(&Basis { qubits: &qubits, states: &states, controls: &controls });
        self.ops.extend(gates.into_iter().map(Op::from));
        Ok(())
    }
}
