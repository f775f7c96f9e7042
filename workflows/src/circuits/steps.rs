//! A circuit's state, gate by gate.

use ketboard_backends::sim;
use ketboard_circuits::{
    Bits, Circuit, Op, Step,
    draw::{Drawing, gate_in_words},
};
use num_complex::Complex64;

use crate::error::{Result, refuse};

const MOST_TERMS: usize = 1 << 12;
/// More than these would fill many pages.
const MOST_STEPS: usize = 200;
const MOST_WRITTEN_TERMS: usize = 32;

/// A state's terms. Bit `k` is the `k`th of a circuit's active qubits.
pub type Terms = Vec<(Bits, Complex64)>;

/// The state after one gate, or after a whole prepared state.
pub struct StateStep {
    /// The move that it belongs to.
    pub caption: String,
    /// What acted, in words.
    pub gate: String,
    /// The state that it left.
    pub terms: Terms,
}

/// The state after some of a circuit's gates, the likeliest terms first.
pub fn state_after(circuit: &Circuit, gates: usize) -> Result<Terms> {
    let wires = circuit.active_qubits();
    let mut begun = circuit.with_instructions(Vec::new());
    for instruction in &circuit.instructions {
        if begun.instructions.len() == gates {
            break;
        }
        match instruction.op {
            Op::Gate(_) => begun.instructions.push(instruction.clone()),
            Op::Fence(_) | Op::Delay(..) => {}
            _ => return refuse("after a measurement or a reset there is no one state to show"),
        }
    }
    let active = begun.active_qubits();
    let Some(terms) = sim::exact(&begun, MOST_TERMS)?.1 else {
        return refuse(format!("the state has more than {MOST_TERMS} terms"));
    };
    let widened = |(bits, amplitude): (Bits, Complex64)| {
        let is_one =
            |&wire: &usize| active.binary_search(&wires[wire]).is_ok_and(|own| bits.get(own));
        (Bits::with_ones(wires.len(), (0..wires.len()).filter(is_one)), amplitude)
    };
    let mut terms = Vec::from_iter(terms.into_iter().map(widened));
    terms.sort_by_key(|(_, amplitude)| (-amplitude.norm_sqr() * 1e9).round() as i64);
    Ok(terms)
}

/// The state after each gate that a drawing shows.
pub fn state_steps(drawing: &Drawing) -> Result<Vec<StateStep>> {
    let circuit = drawing.circuit;
    let instructions = circuit.instructions.iter().zip(drawing.shown());
    let gates = Vec::from_iter(instructions.filter_map(|(own, is_shown)| match &own.op {
        Op::Gate(gate) => Some((gate, own.step, is_shown)),
        _ => None,
    }));
    let mut steps = Vec::new();
    for (place, &(gate, step, _)) in gates.iter().enumerate().filter(|(_, own)| own.2) {
        let caption = step.and_then(|step| circuit.steps.get(step));
        let is_boxed = !drawing.is_open && caption.is_some_and(|own| own.text == Step::CHECKPOINT);
        if is_boxed && gates.get(place + 1).is_some_and(|next| next.1 == step) {
            continue;
        }
        let terms = state_after(circuit, place + 1)?;
        if steps.len() == MOST_STEPS || terms.len() > MOST_WRITTEN_TERMS {
            return refuse(format!(
                "only {MOST_STEPS} gates, and states of up to {MOST_WRITTEN_TERMS} terms, are written out; choose fewer moves"
            ));
        }
        steps.push(StateStep {
            caption: caption.map(Step::to_string).unwrap_or_default(),
            gate: if is_boxed { "the prepared state".into() } else { gate_in_words(circuit, gate) },
            terms,
        });
    }
    Ok(steps)
}
