//! Turns a circuit into nodes, using what is known of each gate's inputs.

use std::f64::consts::FRAC_PI_4;

use super::{
    CompileError, Savings,
    node::{Action, Node, Nodes},
    support::Support,
};
use crate::{
    Applied, Branch, Circuit, Instruction, Kind, Op,
    gate::mat2,
    limits,
    synthesis::{Partial, Patterns, elementary, elementary_size},
};

pub fn fold(
    circuit: &Circuit,
    use_support: bool,
    savings: &mut Savings,
) -> Result<Nodes, CompileError> {
    let size = circuit
        .gates()
        .map(|gate| if gate.width() > 2 { elementary_size(gate) } else { 1 })
        .fold(0, usize::saturating_add);
    if size > limits::COMPILED_GATES {
        return Err(CompileError::Unsupported(format!(
            "the circuit may come to more than the limit of {} gates to compile",
            limits::COMPILED_GATES
        )));
    }
    let mut support = Support::new(circuit.qubits.len());
    let mut list = Vec::new();
    for instruction in &circuit.instructions {
        let mut push = |action: Action| list.push(Node { action, step: instruction.step });
        match &instruction.op {
            Op::Gate(gate) if !use_support => pieces(gate, None).into_iter().for_each(push),
            Op::Gate(gate) => {
                let reduced = support.reduced(gate);
                savings.controls +=
                    gate.controls.len() - reduced.as_ref().map_or(0, |gate| gate.controls.len());
                let Some(gate) = reduced else { continue };
                pieces(&gate, Some(&support)).into_iter().for_each(push);
                support.apply(&gate.controls, &gate.targets, &gate.gate.matrix());
            }
            _ => {
                for Instruction { op, .. } in divided(instruction)? {
                    let action = Action::Other(op);
                    support.pass(&action);
                    push(action);
                }
            }
        }
    }
    Ok(Nodes { list, labels: circuit.qubits.clone() })
}

/// A gate as actions on one or two wires.
fn pieces(gate: &Applied, support: Option<&Support>) -> Vec<Action> {
    let inputs = |wires: [Option<usize>; 2]| {
        support.map_or(Patterns::ANY, |support| support.patterns(wires))
    };
    let parts = match gate.qubits().collect::<Vec<_>>()[..] {
        [wire] => return vec![Action::Turn(wire, mat2(gate.gate))],
        [a, b] => {
            let block =
                |matrix| Action::Block([a, b], Partial::new(matrix, inputs([Some(a), Some(b)])));
            return Vec::from_iter(gate.matrix_on([a, b]).map(block));
        }
        [_, _, target]
            if gate.gate.kind() == Kind::X && inputs([Some(target), None]) == Patterns(1) =>
        {
            and_onto_fresh(gate)
        }
        _ => elementary(gate),
    };
    parts.iter().flat_map(|part| pieces(part, None)).collect()
}

/// Margolus's three-CNOT Toffoli. Its one wrong sign needs a target of 1, which cannot occur.
fn and_onto_fresh(toffoli: &Applied) -> Vec<Applied> {
    let target = toffoli.targets[0];
    let turn = |sign: f64| Applied::new(Kind::Ry.with(&[sign * FRAC_PI_4]), &[target]);
    let flip = |place: usize| {
        Applied::new(Kind::X, &[target])
            .when(toffoli.controls[place].qubit, toffoli.controls[place].on)
    };
    vec![turn(1.0), flip(1), turn(1.0), flip(0), turn(-1.0), flip(1), turn(-1.0)]
}

/// An instruction in CNOTs and one-qubit gates, with an `if` of its own around each CNOT, so
/// that the router can move qubits in between.
fn divided(instruction: &Instruction) -> Result<Vec<Instruction>, CompileError> {
    let is_wide = |op: &Op| matches!(op, Op::Gate(gate) if gate.width() > 1);
    match &instruction.op {
        Op::Gate(gate) => {
            Ok(elementary(gate).into_iter().map(|part| instruction.with(part)).collect())
        }
        op @ Op::If(branch) if op.all().any(is_wide) => {
            let read = branch.condition.bits();
            if op.all().any(|op| matches!(op, Op::Measure { bit, .. } if read.contains(bit))) {
                let cause = "an `if` with two-qubit gates cannot be compiled if it also measures into a bit that it tests";
                return Err(CompileError::Unsupported(cause.into()));
            }
            let mut parts = Vec::new();
            for (block, holds) in [(&branch.then, true), (&branch.otherwise, false)] {
                for part in block.iter().map(divided).collect::<Result<Vec<_>, _>>()?.concat() {
                    let (then, otherwise) =
                        if holds { (vec![part], Vec::new()) } else { (Vec::new(), vec![part]) };
                    parts.push(instruction.with(Op::If(Box::new(Branch {
                        condition: branch.condition.clone(),
                        then,
                        otherwise,
                    }))));
                }
            }
            Ok(parts)
        }
        _ => Ok(vec![instruction.clone()]),
    }
}
