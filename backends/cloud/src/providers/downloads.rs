//! Results that users downloaded from a provider themselves. The clients' own decoders read them.

use ketboard_backends::{Error, Program, Shots, limits};
use serde_json::Value;

use super::{braket, ibm, ionq};
use crate::protocol::{
    error::{ProviderError, ProviderResult},
    measurements::BitLayout,
    reply::one_each,
};

/// The shots of each program in IBM's job result, Braket's `results.json` or IonQ's results. A list
/// has one of the last two for each program. There are none if the value is no such thing.
pub fn read_download(file: &Value, programs: &[Program]) -> Option<Result<Vec<Shots>, Error>> {
    let parts = file.as_array().map_or(std::slice::from_ref(file), Vec::as_slice);
    let each = |read: fn(&Value, &Program) -> ProviderResult<Shots>| {
        one_each(parts, "results", programs.len())?;
        parts.iter().zip(programs).map(|(part, program)| read(part, program)).collect()
    };
    let (provider, shots) = match parts.first()? {
        _ if is_ibms(file) => ("IBM", ibm::results::read(file, programs)),
        first if first.get("measuredQubits").is_some() => {
            ("Braket", each(braket::results::read_download))
        }
        first if ionq_results(first).is_some() => ("IonQ", each(of_ionq)),
        _ => return None,
    };
    Some(shots.map_err(|error| {
        Error::Refused(format!(
            "cannot read this as {provider}'s result for these circuits: {}",
            error.message
        ))
    }))
}

fn is_ibms(file: &Value) -> bool {
    let registers = file["results"][0]["data"].as_object();
    let has_samples =
        |register: &Value| register.get("samples").or(register.get("__type__")).is_some();
    file["__type__"] == "PrimitiveResult"
        || file["data"][0].get("results").is_some()
        || registers.is_some_and(|registers| registers.values().any(has_samples))
}

/// IonQ's table or list of shots, by itself or inside its job.
fn ionq_results(file: &Value) -> Option<&Value> {
    let table = |name: &str| {
        let inner = file.get(name)?;
        if inner.get("registers").is_some() {
            Some(file)
        } else {
            file["shots"].is_u64().then_some(inner)
        }
    };
    let shots = file["shots"][0].get("registers").map(|_| file);
    shots.or(file["data"].get("histogram")).or(table("histogram")).or(table("probabilities"))
}

fn of_ionq(file: &Value, program: &Program) -> ProviderResult<Shots> {
    let circuit = program.circuit();
    let layout = BitLayout::new(circuit, &Vec::from_iter(0..circuit.qubits.len()))?;
    let shots = file["shots"].as_u64().filter(|&shots| shots <= limits::SHOTS as u64);
    let results = ionq_results(file).unwrap_or(file);
    let shots = ionq::results::decode_as(results, &layout, shots.unwrap_or(0) as usize, false, 0)?;
    if shots.iter().len() == 0 {
        return Err(ProviderError::malformed(
            "it has no `shots` to say what its probabilities are out of",
        ));
    }
    Ok(shots)
}
