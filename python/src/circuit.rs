//! The fields of the package's `Circuit` and `Readout`. They are plain data, so they pickle.

use ketboard::{
    Circuit, Error, Readout, draw,
    qasm::{self, Version},
};
use serde_json::{Value, json};

pub fn fields(circuit: &Circuit) -> Result<Value, Error> {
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
            "text": draw::text(circuit, 88)?,
            "svg": draw::svg([circuit], 960)?,
        },
    }))
}

pub fn readout_fields(readout: &Readout) -> Result<Value, Error> {
    let mut fields = fields(readout.circuit())?;
    fields["outcomes"] =
        readout.bitstrings().map(|(bits, own)| (bits.to_string(), own.name.as_str())).collect();
    fields["odds"] = readout.outcomes().iter().map(|own| (own.name.as_str(), own.chance)).collect();
    fields["moves_run"] = json!(readout.circuit().moves_run());
    fields["expected_bias"] = json!(readout.expected_bias);
    Ok(fields)
}
