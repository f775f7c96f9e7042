//! IBM's three forms of results: Sampler's plain and Qiskit forms, and Executor's.

use std::io::Read;

use base64::{Engine, engine::general_purpose::STANDARD};
use ketboard_backends::{Program, Shots, limits};
use ketboard_circuits::Bits;
use serde_json::Value;

use crate::protocol::{
    error::{ProviderError, ProviderResult},
    measurements::binary,
    reply::{self, one_each, required},
};

/// One register's shots: how many there are, and whether a shot has a bit set.
struct Register(usize, Box<dyn Fn(usize, usize) -> bool>);

/// Qiskit's form wraps each level as `{"__type__", "__value__"}`.
fn unwrapped(value: &Value) -> &Value {
    value.get("__value__").unwrap_or(value)
}

fn inflated(value: &Value) -> ProviderResult<Vec<u8>> {
    let text = required(value.as_str().unwrap_or_default(), "the array of shots")?;
    let packed = STANDARD.decode(text).map_err(ProviderError::malformed)?;
    let most = crate::protocol::MOST_REPLY_BYTES;
    let mut reader = flate2::read::ZlibDecoder::new(&packed[..]).take(most as u64 + 1);
    let mut bytes = Vec::new();
    if reader.read_to_end(&mut bytes).map_err(ProviderError::malformed)? > most {
        return Err(ProviderError::malformed(format!(
            "the shots unpack to over {} MiB",
            most >> 20
        )));
    }
    Ok(bytes)
}

fn misshapen(width: usize) -> ProviderError {
    ProviderError::malformed(format!("the shots are not rows of {width} bits"))
}

/// `["0x3", …]`, with bit 0 lowest.
fn hexadecimal(samples: &Value, width: usize) -> ProviderResult<Register> {
    let row = |sample: &Value| binary(sample.as_str()?.strip_prefix("0x")?, 16, width);
    let samples = reply::array(samples, "the list of samples")?;
    if samples.len().saturating_mul(width) > limits::RESULT_CHARACTERS {
        return Err(misshapen(width));
    }
    let rows =
        samples.iter().map(row).collect::<Option<Vec<_>>>().ok_or_else(|| misshapen(width))?;
    Ok(Register(rows.len(), Box::new(move |shot, bit| rows[shot][bit])))
}

/// The shape and the bytes of a `.npy` file of bytes.
fn npy(file: &[u8]) -> Option<([usize; 2], &[u8])> {
    let (length, rest) = match *file.strip_prefix(b"\x93NUMPY")? {
        [1, _, a, b, ref rest @ ..] => (u16::from_le_bytes([a, b]).into(), rest),
        [2 | 3, _, a, b, c, d, ref rest @ ..] => (u32::from_le_bytes([a, b, c, d]) as usize, rest),
        _ => return None,
    };
    let (header, bytes) = rest.split_at_checked(length)?;
    let header = str::from_utf8(header).ok()?.replace(' ', "");
    let (rows, columns) = header.split_once("'shape':(")?.1.split_once(')')?.0.split_once(',')?;
    let shape: [usize; 2] = [rows.parse().ok()?, columns.parse().ok()?];
    let is_plain = header.contains("u1'") && header.contains("'fortran_order':False");
    let is_whole = shape[0].checked_mul(shape[1]) == Some(bytes.len());
    if is_plain && is_whole { Some((shape, bytes)) } else { None }
}

/// A row of bytes for each shot. Bit 0 is the lowest bit of the last byte.
fn bit_array(array: &Value, width: usize) -> ProviderResult<Register> {
    let file = inflated(unwrapped(array))?;
    let length = width.div_ceil(8);
    let ([shots, columns], bytes) = npy(&file).ok_or_else(|| misshapen(width))?;
    if columns != length {
        return Err(misshapen(width));
    }
    let bytes = bytes.to_vec();
    Ok(Register(
        shots,
        Box::new(move |shot, bit| bytes[(shot + 1) * length - 1 - bit / 8] >> (bit % 8) & 1 == 1),
    ))
}

/// One stream of bits, lowest first, with bit 0 first in each shot and no padding between shots.
fn tensor(tensor: &Value, width: usize) -> ProviderResult<Register> {
    let bytes = inflated(&tensor["data"])?;
    match serde_json::from_value::<[usize; 2]>(tensor["shape"].clone()) {
        Ok([shots, bits])
            if bits == width
                && tensor["dtype"] == "bool"
                && shots.checked_mul(bits).map(|all| all.div_ceil(8)) == Some(bytes.len()) =>
        {
            let get = move |place: usize| bytes[place / 8] >> (place % 8) & 1 == 1;
            Ok(Register(shots, Box::new(move |shot, bit| get(shot * width + bit))))
        }
        _ => Err(misshapen(width)),
    }
}

fn register(value: &Value, width: usize) -> ProviderResult<Register> {
    let value = unwrapped(value);
    if value.is_null() {
        return Err(ProviderError::malformed("a register's shots are missing"));
    }
    if value["num_bits"].as_u64().is_some_and(|bits| bits != width as u64) {
        return Err(misshapen(width));
    }
    if let Some(samples) = value.get("samples") {
        hexadecimal(samples, width)
    } else if let Some(array) = value.get("array") {
        bit_array(array, width)
    } else {
        tensor(value, width)
    }
}

fn shots(result: &Value, program: &Program) -> ProviderResult<Shots> {
    let result = unwrapped(result);
    let circuit = program.circuit();
    let data = result.get("results").unwrap_or(unwrapped(&result["data"]));
    let data = data.get("fields").unwrap_or(data);
    let mut registers = Vec::new();
    for (name, bits) in circuit.named_registers().into_iter().filter(|(_, bits)| !bits.is_empty()) {
        registers.push((register(&data[&name], bits.len())?, bits));
    }
    let taken = registers.first().map_or(0, |(register, _)| register.0);
    if taken > limits::SHOTS || registers.iter().any(|(register, _)| register.0 != taken) {
        return Err(ProviderError::malformed(
            "the registers have too many shots, or not the same number",
        ));
    }
    let ones = |shot| {
        registers.iter().flat_map(move |(Register(_, is_set), bits)| {
            bits.clone().filter(move |bit| is_set(shot, bit - bits.start))
        })
    };
    Ok((0..taken).map(|shot| Bits::with_ones(circuit.bits.len(), ones(shot))).collect())
}

pub fn read(reply: &Value, programs: &[Program]) -> ProviderResult<Vec<Shots>> {
    let found =
        ["pub_results", "results", "data"].iter().find_map(|name| unwrapped(reply).get(name));
    let results = reply::array(found.unwrap_or(&Value::Null), "the list of results")?;
    one_each(results, "results", programs.len())?;
    results.iter().zip(programs).map(|(result, program)| shots(result, program)).collect()
}
