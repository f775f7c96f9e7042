//! Expands custom gates and modifiers into the table's gates, within a budget.

use std::{f64::consts::TAU, sync::Arc};

use ketboard_support::text::quote;
use num_complex::Complex64;
use smallvec::SmallVec;

use crate::{
    Applied, Bits, Control, Kind, Op,
    expr::Expr,
    limits,
    matrix::{Mat4, TINY, phase_between},
    synthesis::{Kak, matrix_of, power},
};

/// What a program has used of its [`limits`].
pub struct Budget {
    gates: usize,
    work: usize,
    most_gates: usize,
}

impl Budget {
    /// The limit on work shrinks in step with the one on gates.
    pub fn new(most_gates: usize) -> Self {
        Self { gates: 0, work: 0, most_gates: most_gates.min(limits::GATES) }
    }

    pub fn add_gates(&mut self, gates: usize) -> Result<(), String> {
        self.gates = self.gates.saturating_add(gates);
        if self.gates > self.most_gates {
            return Err(format!(
                "the program expands to more than the limit of {} gates",
                self.most_gates
            ));
        }
        Ok(())
    }

    pub fn add_work(&mut self, work: usize) -> Result<(), String> {
        self.work = self.work.saturating_add(work);
        let most = self.most_gates * (limits::WORK / limits::GATES);
        if self.work > most {
            return Err(format!(
                "the program's gates and loops take more than the limit of {most} steps to expand"
            ));
        }
        Ok(())
    }
}

#[derive(Clone)]
pub enum Callee {
    BuiltIn(Kind),
    GlobalPhase,
    Defined(Arc<Definition>),
}

impl Callee {
    pub fn angles(&self) -> usize {
        match self {
            Self::BuiltIn(kind) => kind.angles(),
            Self::GlobalPhase => 1,
            Self::Defined(definition) => definition.angles,
        }
    }

    fn qubits(&self) -> usize {
        match self {
            Self::BuiltIn(kind) => kind.qubits(),
            Self::GlobalPhase => 0,
            Self::Defined(definition) => definition.qubits,
        }
    }
}

pub struct Definition {
    name: String,
    angles: usize,
    qubits: usize,
    /// An opaque gate has none.
    body: Option<Vec<BodyItem>>,
    /// The row of the table with the same name and arguments.
    namesake: Option<Kind>,
    /// How many definitions deep its expansion goes.
    pub depth: usize,
    /// How many gates its expansion has, before any `pow`.
    gates: usize,
}

pub enum BodyAction {
    Call(Call),
    Barrier,
    /// Not in the language, but Qiskit exports `initialize` with one.
    Reset,
}

pub struct BodyItem {
    pub action: BodyAction,
    /// Places in the gate's list of qubits.
    pub operands: Vec<usize>,
}

impl Definition {
    pub fn new(name: &str, angles: usize, qubits: usize, body: Option<Vec<BodyItem>>) -> Self {
        let mut depth = 1;
        let mut gates = 0_usize;
        for item in body.as_deref().unwrap_or_default() {
            let BodyAction::Call(call) = &item.action else { continue };
            let (below, inner) = if let Callee::Defined(inner) = &call.callee {
                (inner.depth, inner.gates)
            } else {
                (0, 1)
            };
            depth = depth.max(below + 1);
            gates = gates.saturating_add(inner);
        }
        let namesake =
            Kind::named(name).filter(|kind| (kind.angles(), kind.qubits()) == (angles, qubits));
        Self { name: quote(name), angles, qubits, body, namesake, depth, gates }
    }
}

pub enum Modifier {
    Inverse,
    Power(Expr),
    /// How many controls, and the value that they act on.
    Controls(usize, bool),
}

pub struct Call {
    pub callee: Callee,
    modifiers: Vec<Modifier>,
    pub angles: Vec<Expr>,
}

impl Call {
    pub fn new(callee: Callee, modifiers: Vec<Modifier>, angles: Vec<Expr>) -> Self {
        Self { callee, modifiers, angles }
    }

    pub fn qubits(&self) -> usize {
        let controls = self
            .modifiers
            .iter()
            .map(|modifier| if let Modifier::Controls(count, _) = modifier { *count } else { 0 });
        self.callee.qubits() + controls.sum::<usize>()
    }

    /// A measure of the work of one call, its callee's body aside.
    pub fn size(&self) -> usize {
        let modifiers = self.modifiers.iter().map(|modifier| {
            if let Modifier::Power(exponent) = modifier { exponent.size() } else { 1 }
        });
        4 + self.angles.iter().map(Expr::size).chain(modifiers).sum::<usize>()
    }
}

/// The operations that calls have come to. Each method returns the global phase that it leaves
/// out, because a control further up turns that phase into a gate.
pub struct Expansion<'a> {
    pub ops: Vec<Op>,
    budget: &'a mut Budget,
}

type Phase = Result<f64, String>;

fn evaluate(expression: &Expr, parameters: &[f64]) -> Result<f64, String> {
    let value = expression.value(parameters, &Bits::zeros(0)).real();
    if value.is_finite() {
        Ok(value)
    } else {
        Err(format!("an angle inside this gate comes to {value}, not a finite number"))
    }
}

impl<'a> Expansion<'a> {
    pub fn new(budget: &'a mut Budget) -> Self {
        Self { ops: Vec::new(), budget }
    }

    fn push(&mut self, op: Op) -> Result<(), String> {
        self.budget.add_gates(op.qubits().len().saturating_sub(2).max(1))?;
        self.ops.push(op);
        Ok(())
    }

    pub fn call(&mut self, call: &Call, parameters: &[f64], qubits: &[usize]) -> Phase {
        self.budget.add_work(call.size() + qubits.len())?;
        let angles = call
            .angles
            .iter()
            .map(|angle| evaluate(angle, parameters))
            .collect::<Result<SmallVec<[f64; 4]>, _>>()?;
        let start = self.ops.len();
        // Modifiers apply from the gate outwards, and each takes its controls from the left.
        let mut first = qubits.len() - call.callee.qubits();
        let mut phase = match &call.callee {
            Callee::BuiltIn(kind) => self
                .push(Applied::new(kind.with(&angles), &qubits[first..]).into())
                .map(|()| 0.0)?,
            Callee::GlobalPhase => angles[0] % TAU,
            Callee::Defined(definition) => self.defined(definition, &angles, &qubits[first..])?,
        };
        for modifier in call.modifiers.iter().rev() {
            self.budget.add_work(self.ops.len() - start)?;
            if self.ops[start..].iter().any(|op| matches!(op, Op::Reset(_))) {
                return Err("a gate that holds a `reset` cannot take a modifier".into());
            }
            phase = match modifier {
                Modifier::Inverse => self.invert(start, phase),
                Modifier::Power(exponent) => {
                    self.power(start, phase, evaluate(exponent, parameters)?, &qubits[first..])?
                }
                &Modifier::Controls(count, on) => {
                    first -= count;
                    self.control(start, phase, &qubits[first..first + count], on)?
                }
            };
        }
        Ok(phase)
    }

    fn defined(&mut self, definition: &Definition, angles: &[f64], qubits: &[usize]) -> Phase {
        let namesake = definition.namesake.map(|kind| Applied::new(kind.with(angles), qubits));
        let Some(body) = &definition.body else {
            let gate = namesake.ok_or_else(|| {
                format!("`{}` is opaque, so what it does is unknown", definition.name)
            })?;
            return self.push(gate.into()).map(|()| 0.0);
        };
        if definition.gates > limits::GATES {
            self.budget.add_gates(definition.gates)?;
        }
        let start = self.ops.len();
        let used = self.budget.gates;
        let mut phase = 0.0;
        for BodyItem { action, operands } in body {
            let operands: SmallVec<[usize; 4]> =
                operands.iter().map(|&place| qubits[place]).collect();
            match action {
                BodyAction::Call(call) => {
                    phase = (phase + self.call(call, angles, &operands)?) % TAU
                }
                BodyAction::Reset => {
                    operands.iter().try_for_each(|&qubit| self.push(Op::Reset(qubit)))?
                }
                BodyAction::Barrier if operands.is_empty() => {
                    self.push(Op::Fence(qubits.to_vec()))?
                }
                BodyAction::Barrier => self.push(Op::Fence(operands.to_vec()))?,
            }
        }
        // A program's own `ecr` or `iswap` is the table's if it does the same, so that a
        // device's native gates survive being defined.
        let Some(namesake) = namesake else { return Ok(phase) };
        self.budget.add_work(4 * (self.ops.len() - start))?;
        let matrices =
            self.matrix(start, qubits).zip(pair(qubits).and_then(|pair| namesake.matrix_on(pair)));
        if let Some(difference) =
            matrices.and_then(|(own, built_in)| phase_between(&own, &built_in))
        {
            self.ops.truncate(start);
            self.budget.gates = used;
            self.push(namesake.into())?;
            phase += difference;
        }
        Ok(phase)
    }

    /// The matrix of the operations from `start` on, if they are gates on at most two qubits.
    fn matrix(&self, start: usize, qubits: &[usize]) -> Option<Mat4> {
        let gates = self.ops[start..]
            .iter()
            .map(|op| if let Op::Gate(gate) = op { Some(gate) } else { None });
        matrix_of(gates.collect::<Option<Vec<_>>>()?, pair(qubits)?)
    }

    fn invert(&mut self, start: usize, phase: f64) -> f64 {
        self.ops[start..].reverse();
        for op in &mut self.ops[start..] {
            if let Op::Gate(applied) = op {
                applied.gate = applied.gate.inverse();
            }
        }
        -phase
    }

    fn control(&mut self, start: usize, phase: f64, qubits: &[usize], on: bool) -> Phase {
        let controls: SmallVec<[Control; 2]> =
            qubits.iter().map(|&qubit| Control { qubit, on }).collect();
        for op in &mut self.ops[start..] {
            if let Op::Gate(gate) = op {
                let before = gate.width().max(3);
                self.budget.add_gates((gate.width() + controls.len()).saturating_sub(before))?;
                gate.controls.insert_from_slice(0, &controls);
            }
        }
        if phase.abs() > TINY
            && let Some((last, others)) = controls.split_last()
        {
            let on_last = |gate: crate::Gate| Applied {
                controls: others.into(),
                ..Applied::new(gate, &[last.qubit])
            };
            let flip = Applied::new(Kind::X, &[last.qubit]);
            if !on {
                self.push(flip.clone().into())?;
            }
            self.push(on_last(Kind::P.with(&[phase])).into())?;
            if !on {
                self.push(flip.into())?;
            }
        }
        Ok(0.0)
    }

    fn power(&mut self, start: usize, mut phase: f64, exponent: f64, qubits: &[usize]) -> Phase {
        if exponent.fract() == 0.0 {
            if exponent < 0.0 {
                phase = self.invert(start, phase);
            }
            let once = self.ops.split_off(start);
            for _ in 0..if once.is_empty() { 0 } else { exponent.abs() as usize } {
                once.iter().try_for_each(|op| self.push(op.clone()))?;
            }
            return Ok(phase * (exponent.abs() % 1e15) % TAU);
        }
        let Some(pair) = pair(qubits) else {
            let only_phase = qubits.is_empty().then_some(phase * exponent % TAU);
            return only_phase.ok_or(
                "a fractional `pow` is supported only on gates of one or two qubits".into(),
            );
        };
        self.budget.add_work(1000)?;
        let matrix = self
            .matrix(start, qubits)
            .ok_or("a fractional `pow` is not supported on a gate that holds a barrier")?;
        let wanted = power(&(matrix * Complex64::cis(phase)), exponent);
        let gates = match qubits {
            [qubit] => vec![Applied::new(
                crate::synthesis::Euler::of(&wanted.fixed_view::<2, 2>(0, 0).into()).gate(),
                &[*qubit],
            )],
            _ => Kak::of(&wanted).circuit().gates(pair),
        };
        self.ops.truncate(start);
        gates.into_iter().try_for_each(|gate| self.push(gate.into()))?;
        let built = self.matrix(start, qubits).and_then(|built| phase_between(&wanted, &built));
        built.ok_or("this power is too large to work out exactly".into())
    }
}

/// One or two qubits as a pair. A lone qubit gets a partner that no gate touches.
fn pair(qubits: &[usize]) -> Option<[usize; 2]> {
    match *qubits {
        [only] => Some([only, usize::MAX]),
        [first, second] => Some([first, second]),
        _ => None,
    }
}
