//! The fields of the package's `Circuit` and `Readout`. They are plain data, so they pickle.

use ketboard::{
    Circuit, Error, Readout,
    draw::{self, Drawing},
    qasm::{self, Version},
};
use serde_json::{Value, json};

pub fn fields(circuit: &Circuit) -> Result<Value, Error> {
    drawn_fields(circuit.into())
}

fn drawn_fields(closed: Drawing) -> Result<Value, Error> {
    let circuit = closed.circuit;
    let mut open = closed.clone();
    open.is_open = true;
    let write =
        |version| qasm::write(circuit, version).map_err(|error| Error::Input(error.to_string()));
    Ok(json!({
        "title": circuit.title,
        "bits": circuit.bits,
        "qubits": circuit.active_qubits().len(),
        "depth": circuit.depth(),
        "two_qubit_gates": circuit.two_qubit_gates(),
        "_forms": {
            "qasm2": write(Version::Two)?,
            "qasm3": write(Version::Three)?,
            "text": draw::text(closed.clone(), 88)?,
            "svg": draw::svg([closed.clone()], 960)?,
            "latex": draw::latex([closed])?,
            "open svg": draw::svg([open.clone()], 960)?,
            "open latex": draw::latex([open])?,
        },
    }))
}

pub fn readout_fields(readout: &Readout) -> Result<Value, Error> {
    let mut fields = drawn_fields(readout.drawing())?;
    fields["outcomes"] =
        readout.bitstrings().map(|(bits, own)| (bits.to_string(), own.name.as_str())).collect();
    fields["odds"] = readout.outcomes().iter().map(|own| (own.name.as_str(), own.chance)).collect();
    fields["moves_run"] = json!(readout.circuit().moves_run());
    fields["expected_bias"] = json!(readout.expected_bias);
    Ok(fields)
}
