//! Calls `bridge.py`. JSON goes in and comes out, so no Python object outlives a call.

use std::ffi::CString;

use ketboard_backends::{Job, Program, Shots};
use ketboard_circuits::{
    Bits, Duration, Op,
    qasm::{self, Version},
};
use ketboard_support::{interrupt, text::plain};
use pyo3::{exceptions::PyKeyboardInterrupt, prelude::*, sync::PyOnceLock};
use serde_json::{Value, json};

use crate::{
    journal::ProgramResult,
    protocol::{
        error::{ErrorKind, ProviderError, ProviderResult},
        measurements::shots_from_histogram,
        provider::shown_reason,
        reply::array,
    },
};

/// The module, which the Python package lends its callers' objects to.
pub fn bridge(py: Python<'_>) -> PyResult<&Bound<'_, PyModule>> {
    static BRIDGE: PyOnceLock<Py<PyModule>> = PyOnceLock::new();
    let load = || {
        let source = CString::new(include_str!("bridge.py"))?;
        let bridge = PyModule::from_code(py, &source, c"ketboard_bridge.py", c"ketboard_bridge")?;
        bridge.call_method1("settle_in", (option_env!("PYO3_PYTHON"),))?;
        PyResult::Ok(bridge.unbind())
    };
    Ok(BRIDGE.get_or_try_init(py, load)?.bind(py))
}

/// Calls a function of the bridge. If that raises an exception, the error is of this `kind`.
pub fn call(function: &str, arguments: Value, kind: ErrorKind) -> ProviderResult<Value> {
    Python::initialize();
    let answer = Python::attach(|py| {
        let bridge =
            bridge(py).map_err(|error| ProviderError::unsupported(format!("Python: {error}")))?;
        let answer = bridge.call_method1("answer", (function, arguments.to_string()));
        answer.and_then(|answer| answer.extract::<String>()).map_err(|error| {
            if error.is_instance_of::<PyKeyboardInterrupt>(py) {
                interrupt::ask();
            }
            ProviderError::new(kind, format!("Python: {}", plain(&error.to_string())))
        })
    })?;
    let mut answer: Value = serde_json::from_str(&answer).map_err(ProviderError::malformed)?;
    for (name, kind) in [("refused", ErrorKind::Unsupported), ("raised", kind)] {
        if let Some(cause) = answer[name].as_str() {
            return Err(ProviderError::new(kind, format!("Qiskit: {}", plain(cause))));
        }
    }
    Ok(answer["value"].take())
}

/// A program as steps that build a `QuantumCircuit`, since reading OpenQASM 3 takes an extra
/// package. Only a program with an `if` is sent as text.
fn steps(program: &Program) -> Value {
    let circuit = program.circuit().without_idle_qubits();
    let step = |op: &Op| {
        let mut step = match op {
            Op::Gate(gate) => {
                let size = 1 << gate.targets.len();
                let matrix = gate.gate.matrix();
                let entry = |place: usize| matrix.entry(place / size, place % size);
                json!({
                    "gate": gate.gate.kind().name(), "angles": gate.gate.angles(),
                    "controls": gate.controls.iter().map(|control| control.on).collect::<Vec<_>>(),
                    "matrix": (0..size * size).map(|place| [entry(place).re, entry(place).im]).collect::<Vec<_>>(),
                })
            }
            Op::Measure { bit, .. } => json!({ "measure": bit }),
            Op::Reset(_) => json!({"reset": true}),
            Op::Fence(_) => json!({"barrier": true}),
            Op::Delay(_, Duration::Seconds(length)) => json!({"delay": length, "unit": "s"}),
            Op::Delay(_, Duration::Ticks(length)) => json!({"delay": *length as u64, "unit": "dt"}),
            Op::If(_) => return None,
        };
        step["qubits"] = json!(op.qubits().to_vec());
        Some(step)
    };
    match circuit.ops().map(step).collect::<Option<Vec<_>>>() {
        Some(steps) => {
            json!({"qubits": circuit.qubits.len(), "bits": circuit.bits.len(), "steps": steps})
        }
        None => json!({"qasm": qasm::write(&circuit, Version::Three).ok()}),
    }
}

pub fn circuits(job: &Job) -> Value {
    job.programs.iter().map(steps).collect()
}

/// For each program, Qiskit's bitstrings in a list, or else its counts, or else why it failed.
pub fn results(reply: &Value, job: &Job) -> ProviderResult<Vec<ProgramResult>> {
    let of_program = |(result, program): (&Value, &Program)| {
        let bits = |text: &Value| {
            let bits = text.as_str().and_then(|text| text.parse::<Bits>().ok());
            bits.filter(|bits| bits.width() == program.circuit().bits.len())
                .ok_or_else(|| ProviderError::malformed("a bitstring has the wrong width"))
        };
        match result {
            Value::String(reason) => Ok(Err(shown_reason(reason))),
            Value::Array(taken) => {
                taken.iter().map(bits).collect::<ProviderResult<Shots>>().map(Ok)
            }
            counts => shots_from_histogram(counts, bits, job.shots, false, job.seed).map(Ok),
        }
    };
    array(reply, "the list of results")?.iter().zip(&job.programs).map(of_program).collect()
}
