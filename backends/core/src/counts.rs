//! Reads counts that were obtained elsewhere.

use std::{collections::BTreeMap, fmt};

use ketboard_circuits::Bits;
use ketboard_support::{
    json,
    text::{BAD_BYTE, Place, check_encoding, counted, quote},
};
use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, Visitor},
};
use serde_json::Value;

use crate::{Error, limits::COUNTED_SHOTS};

type Result<T, E = Error> = std::result::Result<T, E>;

fn refuse<T>(cause: impl Into<String>) -> Result<T> {
    Err(Error::Refused(cause.into()))
}

/// How often each bitstring came.
pub type Counts = BTreeMap<Bits, usize>;

/// Reads one table of counts for each circuit, given how many bits each circuit has.
///
/// The text is JSON, a Python dictionary, or lines of a bitstring and a number. One table may
/// also stand for all the circuits run side by side, the first in the rightmost bits.
pub fn read(text: &str, widths: &[usize]) -> Result<Vec<Counts>> {
    let tables = tables(text)?;
    match &tables[..] {
        _ if widths.is_empty() => refuse("there is no circuit that could have given these counts"),
        _ if tables.len() == widths.len() => {
            tables.iter().zip(widths).map(|(table, &width)| counts(table, width)).collect()
        }
        [joined] => {
            let hint = |error| {
                let circuits = widths.len();
                Error::Refused(format!(
                    "there are {circuits} circuits, so give a list of counts or run them side by side: {error}"
                ))
            };
            let whole = counts(joined, widths.iter().sum()).map_err(hint)?;
            let mut start = 0;
            let part = |&width: &usize| {
                let places = Vec::from_iter(start..start + width);
                let mut part = Counts::new();
                for (bits, count) in whole.iter() {
                    *part.entry(bits.select(&places)).or_default() += count;
                }
                start += width;
                part
            };
            Ok(widths.iter().map(part).collect())
        }
        _ => refuse(format!(
            "the file has {} of counts, for {}",
            counted(tables.len(), "table"),
            counted(widths.len(), "circuit")
        )),
    }
}

type Table = Vec<(String, String)>;

fn tables(text: &str) -> Result<Vec<Table>> {
    let trimmed = text.trim();
    let literal =
        trimmed.strip_prefix("Counter(").and_then(|rest| rest.strip_suffix(')')).unwrap_or(text);
    if !json::opening(literal).starts_with(['{', '[']) {
        return lines(text).map(|table| vec![table]);
    }
    let literal =
        if literal.contains('"') { literal.to_owned() } else { literal.replace('\'', "\"") };
    let tables: Vec<Fields> = match json::opening(&literal).starts_with('[') {
        true => json::read(&literal, "file of counts"),
        false => json::read(&literal, "file of counts").map(|one| vec![one]),
    }
    .map_err(Error::Refused)?;
    Ok(tables.into_iter().map(|fields| fields.0).collect())
}

/// A JSON object's counts. A bitstring that comes twice is kept twice.
struct Fields(Table);

impl<'de> Deserialize<'de> for Fields {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Table::new()))
    }
}

impl<'de> Visitor<'de> for Fields {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(r#"counts such as {"01": 512}"#)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        let mut inner = None;
        while let Some(key) = map.next_key::<String>()? {
            // What `run --json` prints has its table under `counts`.
            if key == "counts" {
                inner = Some(map.next_value()?);
                continue;
            }
            let count: Value = map.next_value()?;
            self.0.push((key, count.as_str().map_or_else(|| count.to_string(), str::to_owned)));
        }
        Ok(inner.unwrap_or(self))
    }
}

/// Rows of a spreadsheet, or lines such as `01: 512`. Titles may come first, and a header may
/// say which columns hold the bitstrings and the counts.
fn lines(text: &str) -> Result<Table> {
    let mut table = Table::new();
    let mut offset = 0;
    let mut columns = None;
    for line in text.split_inclusive('\n') {
        let separators = [',', ';', ':', '|', '\t'];
        let separators = if line.contains(separators) { &separators[..] } else { &[' ', '\u{a0}'] };
        let cells: Vec<&str> =
            line.split(separators).map(|cell| cell.trim().trim_matches(['"', '\'', '='])).collect();
        if !line.trim_start().starts_with('#') && cells.iter().copied().any(is_damaged_number) {
            check_encoding(text, offset..offset + line.len()).map_err(Error::Refused)?;
        }
        let titled = |names: &[&str]| {
            cells
                .iter()
                .position(|cell| names.iter().any(|name| cell.to_lowercase().starts_with(name)))
        };
        let filled: Vec<&str> = cells.iter().copied().filter(|cell| !cell.is_empty()).collect();
        let row = match columns {
            Some((bits, count)) => cells
                .get(bits)
                .zip(cells.get(count))
                .map(|(&bits, &count): (&&str, _)| (bits.to_owned(), count)),
            None => filled.split_last().map(|(count, bits)| (bits.concat(), *count)),
        };
        match row.filter(|(bits, _)| bits.starts_with("0x") || bits.parse::<Bits>().is_ok()) {
            Some((bits, count)) => table.push((bits, count.to_owned())),
            None if filled.first().is_none_or(|first| {
                first.starts_with('#') || first.eq_ignore_ascii_case("total")
            }) => {}
            None if table.is_empty() && !filled[0].starts_with(|c: char| c.is_ascii_digit()) => {
                columns = titled(&["bit", "state", "outcome", "result"])
                    .zip(titled(&["count", "shot", "freq"]));
            }
            None => {
                return refuse(
                    Place::of(text, offset).point("expected a bitstring and how often it came"),
                );
            }
        }
        offset += line.len();
    }
    Ok(table)
}

/// A bad byte in a title does no harm.
fn is_damaged_number(cell: &str) -> bool {
    cell.contains(BAD_BYTE)
        && cell.contains(|c: char| c.is_ascii_digit())
        && !cell.replace("0x", "").contains(char::is_alphabetic)
}

fn counts(table: &Table, width: usize) -> Result<Counts> {
    let mut counts = Counts::new();
    let mut total = 0.0;
    for (key, count) in table {
        let bits = bitstring(key.trim(), width)?;
        let whole =
            count.trim().parse::<f64>().ok().filter(|count| count.fract() == 0.0 && *count >= 0.0);
        let Some(count) = whole else {
            return refuse(format!(
                "the count of {bits} must be a whole number of shots, not `{}`",
                quote(count)
            ));
        };
        total += count;
        if total > COUNTED_SHOTS {
            return refuse(format!(
                "the counts add up to more than the limit of {COUNTED_SHOTS:e} shots"
            ));
        }
        if count > 0.0 {
            *counts.entry(bits).or_default() += count as usize;
        }
    }
    if counts.is_empty() { refuse("the counts hold no shots") } else { Ok(counts) }
}

/// Binary, or hexadecimal without padding as IBM sends it.
pub(crate) fn bitstring(text: &str, width: usize) -> Result<Bits> {
    let binary = text.strip_prefix("0x").filter(|hex| !hex.is_empty()).and_then(|hex| {
        let digits = hex
            .chars()
            .map(|digit| Some(format!("{:04b}", digit.to_digit(16)?)))
            .collect::<Option<String>>()?;
        Some(format!("{:0>width$}", digits.trim_start_matches('0')))
    });
    let bits: Bits = binary
        .as_deref()
        .unwrap_or(text)
        .parse()
        .map_err(|error| Error::Refused(format!("{error}")))?;
    if bits.width() != width {
        let text = quote(text);
        let has = counted(bits.width(), "bit");
        return refuse(format!(
            "`{text}` has {has}, but the circuit measures {width}; were leading zeros lost, or was it another circuit or mode?"
        ));
    }
    Ok(bits)
}
