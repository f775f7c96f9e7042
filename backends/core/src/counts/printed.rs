//! Finds the tables in a value from Python or JSON, and in the results of Qiskit and Cirq.

use super::{
    BitOrder, Result,
    literal::Literal::{self, Dictionary, List, Number, Text, Truth},
    refuse,
    table::{self, Table, bit_number, not_a_count},
};
use crate::Error;

/// The fields under which results keep their table. Shots come first, since they have an order.
const FIELDS: [&str; 6] =
    ["memory", "counts", "measurement_counts", "measurementCounts", "histogram", "samples"];

pub fn tables(value: &Literal) -> Result<Vec<Table>> {
    if let Some(List(experiments)) = value.get("results") {
        // Qiskit's `Result.to_dict()`.
        let all = each(experiments.iter().map(|own| own.get("data").unwrap_or(own)))?;
        return Ok(all.into_iter().map(|table| table.stating(BitOrder::Right)).collect());
    }
    if value.get("cirq_type").is_some() {
        return Ok(vec![of_cirq(value)?]);
    }
    if let Some(inner) =
        FIELDS.iter().filter_map(|name| value.get(name)).find(|own| is_container(own))
    {
        return tables(inner);
    }
    match value {
        // A table under the name of its register.
        Dictionary(entries) if entries.len() == 1 && is_container(&entries[0].1) => {
            tables(&entries[0].1)
        }
        Dictionary(entries) => Ok(vec![of_pairs(entries.iter().map(|(key, count)| (key, count)))?]),
        List(items)
            if items.iter().all(|item| key(item).is_some()) && !are_lists_of_shots(items) =>
        {
            let shots = Table::of_shots(items.iter().filter_map(key));
            Ok(vec![shaped(shots, items.iter())])
        }
        List(items) if items.iter().all(|item| pair(item).is_some()) => {
            Ok(vec![of_pairs(items.iter().filter_map(pair))?])
        }
        List(items) => each(items.iter()),
        _ => refuse(r#"expected counts such as {"01": 512}, or a list of shots"#),
    }
}

fn each<'a>(values: impl Iterator<Item = &'a Literal<'a>>) -> Result<Vec<Table>> {
    Ok(values.map(tables).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

fn is_container(value: &Literal) -> bool {
    matches!(value, List(items) if !items.is_empty()) || matches!(value, Dictionary(_))
}

/// `[['0', '1'], ['1', '1']]` is the shots of two circuits, where `[[0, 1], [1, 1]]` is two shots.
fn are_lists_of_shots(items: &[Literal]) -> bool {
    matches!(items.first(), Some(List(inner)) if matches!(inner.first(), Some(Text(_))))
}

/// A bitstring, a number, or a row of bits as one string.
fn key(value: &Literal) -> Option<String> {
    let bit = |bit: &Literal| match bit {
        Number("0" | "0." | "0.0") | Text("0") | Truth(false) => Some('0'),
        Number("1" | "1." | "1.0") | Text("1") | Truth(true) => Some('1'),
        _ => None,
    };
    match value {
        Text(text) | Number(text) => Some(text.trim().trim_matches(['|', '>', '⟩']).to_owned()),
        List(bits) => bits.iter().map(bit).collect(),
        _ => None,
    }
}

/// A key and its count, as `most_common()` gives them.
fn pair<'a>(value: &'a Literal<'a>) -> Option<(&'a Literal<'a>, &'a Literal<'a>)> {
    match value {
        List(parts) if matches!(parts[..], [_, Number(_)]) => Some((&parts[0], &parts[1])),
        _ => None,
    }
}

/// Notes what the kind of a table's keys tells. In a tuple, bit 0 comes first.
fn shaped<'a>(table: Table, mut keys: impl Iterator<Item = &'a Literal<'a>>) -> Table {
    match keys.next() {
        Some(List(_)) => Table { order: BitOrder::Left, ..table },
        Some(Number(_)) => Table { has_integers: true, ..table },
        _ => table,
    }
}

fn of_pairs<'a>(
    pairs: impl Iterator<Item = (&'a Literal<'a>, &'a Literal<'a>)> + Clone,
) -> Result<Table> {
    let row = |(written, count): (&Literal, &Literal)| {
        let key = key(written).ok_or("a key of the counts is not a bitstring")?;
        let count = match count {
            Number(text) => text.parse().map_err(|_| not_a_count(&key, text))?,
            Text(text) => table::count(&key, text.trim(), false)?,
            other => return Err(not_a_count(&key, &other.to_json().to_string())),
        };
        Ok((key, count))
    };
    let rows = pairs.clone().map(row).collect::<Result<_, String>>().map_err(Error::Refused)?;
    Ok(shaped(Table::of_counts(rows), pairs.map(|(key, _)| key)))
}

/// `cirq.to_json(result)`. A circuit from OpenQASM has a key for each bit, such as `c_0`.
fn of_cirq(result: &Literal) -> Result<Table> {
    let Some(Dictionary(records)) = result.get("records").or(result.get("measurements")) else {
        return refuse("this is a Cirq object, but not a result");
    };
    let mut records = Vec::from_iter(
        records.iter().map(|(name, record)| (key(name).unwrap_or_default(), record)),
    );
    if records.iter().all(|(name, _)| bit_number(name).is_some()) {
        records.sort_by_key(|(name, _)| {
            (name.trim_end_matches(|c: char| !c.is_alphabetic()).to_owned(), bit_number(name))
        });
    }
    let mut shots: Vec<String> = Vec::new();
    for (index, (_, record)) in records.iter().enumerate() {
        let Some(more) = unpacked(record).filter(|more| index == 0 || more.len() == shots.len())
        else {
            return refuse(
                "a record of this Cirq result is not a table of bits with a row for each shot",
            );
        };
        shots.resize(more.len(), String::new());
        shots.iter_mut().zip(more).for_each(|(shot, more)| shot.push_str(&more));
    }
    Ok(Table::of_shots(shots).stating(BitOrder::Left))
}

/// Each shot's last reading under one key. The bits are packed in hexadecimal, the highest first.
fn unpacked(record: &Literal) -> Option<Vec<String>> {
    let (Text(packed), Truth(true)) = (record.get("packed_digits")?, record.get("binary")?) else {
        return None;
    };
    let shape: Vec<usize> = serde_json::from_value(record.get("shape")?.to_json()).ok()?;
    let (shots, readings, qubits) = match shape[..] {
        [shots, qubits] => (shots, 1, qubits),
        [shots, readings, qubits] => (shots, readings, qubits),
        _ => return None,
    };
    let length = readings.checked_mul(qubits).filter(|&length| length > 0)?;
    let bits = table::binary_of_hex(packed)?;
    let rows = bits.as_bytes().get(..shots.checked_mul(length)?)?.chunks(length);
    rows.map(|row| String::from_utf8(row[length - qubits..].to_vec()).ok()).collect()
}
