//! A circuit's size, and what it runs, in words.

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

/// Which moves a deciding circuit runs as gates, what it prepares directly, and its expected bias.
pub fn describe_cut(moves_run: &[usize], is_prepared: bool, expected_bias: Option<f64>) -> String {
    let numbers = Vec::from_iter(moves_run.iter().map(usize::to_string));
    let mut words = match &numbers[..] {
        [] => "No move runs as gates: the present odds are prepared directly".to_owned(),
        [only] => format!("Move {only} runs as gates"),
        [earlier @ .., last] => format!("Moves {} and {last} run as gates", earlier.join(", ")),
    };
    if is_prepared && !numbers.is_empty() {
        words += ", from a checkpoint that is prepared directly";
    }
    match expected_bias {
        Some(bias) => format!("{words}. The expected bias is {bias:.4}."),
        None => words + ".",
    }
}
