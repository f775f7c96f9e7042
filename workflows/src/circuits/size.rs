//! A circuit's size, in words.

use ketboard_circuits::{Circuit, Device, Op};
use ketboard_support::{format::percent, text::counted};

/// Qubits, depth, two-qubit gates and, on a device, the chance of an error-free shot.
pub fn describe_size(circuit: &Circuit, device: Option<&Device>) -> String {
    let has_wide_gate = circuit.gates().any(|gate| gate.width() > 2);
    let gate = if has_wide_gate { "multi-qubit gate" } else { "two-qubit gate" };
    let mut words = format!(
        "{}, depth {}, {}",
        counted(circuit.active_qubits().len(), "qubit"),
        circuit.depth(),
        counted(circuit.two_qubit_gates(), gate)
    );
    if let Some(device) = device {
        let chance = percent(device.error_free_chance(circuit));
        words += &format!(", estimated chance of an error-free shot {chance}");
        if circuit.ops().any(|op| matches!(op, Op::Delay(..))) {
            words += " (decay during delays aside)";
        }
    }
    words
}
