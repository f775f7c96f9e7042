//! How much processor time a job takes. IBM bills it, and stops a job that passes its cap.

use ketboard_circuits::{Circuit, Device, Duration, Op};

use crate::protocol::error::{ProviderError, ProviderResult};

/// The seconds that it takes to load a job.
const OVERHEAD: f64 = 2.0;
/// IBM's rule of thumb for a shot, on a device that rests for 250 µs between shots.
const LEAST_SHOT: f64 = 0.00035;
/// The highest cap that IBM accepts.
pub const MOST_SECONDS: f64 = 10_800.0;

/// The whole seconds that `shots` of each circuit take. The device rests for `rep_delay` after
/// each shot. That and the circuits' `lengths` are in seconds.
pub fn job_seconds(lengths: impl Iterator<Item = f64>, shots: usize, rep_delay: f64) -> f64 {
    let one_of_each: f64 = lengths.map(|length| (rep_delay + length).max(LEAST_SHOT)).sum();
    (OVERHEAD + one_of_each * shots as f64).ceil()
}

/// Refuses a job that IBM would stop, and bill, whatever its cap.
pub fn check_seconds(seconds: f64) -> ProviderResult<()> {
    if seconds <= MOST_SECONDS {
        return Ok(());
    }
    Err(ProviderError::unsupported(format!(
        "the job needs about {seconds} s, and IBM stops every job at {MOST_SECONDS} s; take fewer shots"
    )))
}

fn op_ns(op: &Op, device: &Device) -> Option<f64> {
    Some(match op {
        Op::Gate(gate) => device.calibration(gate)?.1,
        Op::Measure { qubit, .. } => device.qubits.get(*qubit)?.readout_ns,
        Op::Reset(qubit) => device.qubits.get(*qubit)?.reset_ns,
        Op::Delay(_, Duration::Seconds(seconds)) => seconds * 1e9,
        Op::Delay(_, Duration::Ticks(ticks)) => ticks * device.tick_ns?,
        Op::Fence(_) | Op::If(_) => 0.0,
    })
}

/// The seconds along a circuit's longest path. Both blocks of an `if` count.
pub fn circuit_seconds(circuit: &Circuit, device: &Device) -> f64 {
    let mut clocks = vec![0.0; circuit.qubits.len()];
    for op in circuit.ops() {
        let mut qubits = op.qubits();
        qubits.retain(|qubit| *qubit < clocks.len());
        let start = qubits.iter().map(|&qubit| clocks[qubit]).fold(0.0, f64::max);
        let end = start + op_ns(op, device).unwrap_or(0.0);
        for qubit in qubits {
            clocks[qubit] = end;
        }
    }
    clocks.into_iter().fold(0.0, f64::max) * 1e-9
}

#[cfg(test)]
mod tests {
    use ketboard_backends::Program;

    use super::*;

    #[test]
    fn a_circuit_is_as_long_as_its_longest_path() {
        let device = Device::from_json(
            r#"{"format": 1, "name": "pair", "gates": ["rz", "sx", "x", "cz"], "qubit_count": 2,
                "all_to_all": true, "tick_ns": 4, "every_coupling": {"gate_ns": 70},
                "every_qubit": {"gate_ns": 30, "readout_ns": 1000, "reset_ns": 2000}}"#,
        )
        .unwrap();
        let text = "qubit[2] q; bit[2] c; x q[0]; rz(1) q[0]; delay[100dt] q[1]; cz q[0], q[1];
            reset q[0]; delay[1us] q[1]; c = measure q;";
        let seconds = circuit_seconds(Program::read(text).unwrap().circuit(), &device);
        assert!((seconds * 1e9 - (400.0 + 70.0 + 2000.0 + 1000.0)).abs() < 1e-6);
    }

    #[test]
    fn a_shot_takes_the_delay_and_the_circuit_but_no_less_than_the_rule_of_thumb() {
        assert_eq!(job_seconds([3e-6].into_iter(), 20_000, 4e-3), 83.0);
        assert_eq!(job_seconds([3e-6, 1e-3].into_iter(), 10_001, 250e-6), 19.0);
    }
}
