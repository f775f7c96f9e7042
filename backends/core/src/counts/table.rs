//! Keys and numbers as they were written, and the bitstrings and counts that they stand for.

use ketboard_circuits::Bits;
use ketboard_support::text::{counted, quote};

use super::{BitOrder, Result, Results, refuse};
use crate::limits::COUNTED_SHOTS;

pub struct Table {
    /// Each key, with its count.
    pub rows: Vec<(String, f64)>,
    /// Whether the rows are single shots, in the order taken.
    pub is_ordered: bool,
    /// Whether the keys are integers, and not text.
    pub has_integers: bool,
    /// Where bit 0 usually is in this form.
    pub order: BitOrder,
    /// Whether the form allows no other order.
    pub is_order_stated: bool,
}

impl Table {
    pub fn of_counts(rows: Vec<(String, f64)>) -> Self {
        Self {
            rows,
            is_ordered: false,
            has_integers: false,
            order: BitOrder::Right,
            is_order_stated: false,
        }
    }

    pub fn of_shots(shots: impl IntoIterator<Item = String>) -> Self {
        Self {
            is_ordered: true,
            ..Self::of_counts(shots.into_iter().map(|key| (key, 1.0)).collect())
        }
    }

    pub fn stating(self, order: BitOrder) -> Self {
        Self { order, is_order_stated: true, ..self }
    }

    /// Keys of 0s and 1s alone that are too short may be bitstrings that lost their zeros in a
    /// spreadsheet. So text is read as decimal only if some other digit shows that it is.
    fn is_decimal(&self, width: usize) -> bool {
        let mut keys = self.rows.iter().map(|(key, _)| key.as_str());
        let is_number =
            |key: &str| key.parse::<u128>().is_ok_and(|number| number.to_string() == key);
        let is_binary = |key: &str| key.bytes().all(|digit| digit <= b'1');
        keys.clone().all(is_number)
            && keys.any(|key| !is_binary(key) || self.has_integers && key.len() != width)
    }

    /// `asked` is the order of bits that the user gave.
    pub fn results(&self, width: usize, asked: Option<BitOrder>) -> Result<Results> {
        let is_decimal = self.is_decimal(width);
        let mut rows = Vec::new();
        let mut total = 0.0;
        for (key, count) in &self.rows {
            let bits = bitstring(key, width, is_decimal)?;
            if count.fract() != 0.0 || *count < 0.0 {
                return refuse(not_a_count(key, &count.to_string()));
            }
            total += count;
            if total > COUNTED_SHOTS {
                return refuse(format!(
                    "the counts add up to more than the limit of {COUNTED_SHOTS:e} shots"
                ));
            }
            rows.extend((*count > 0.0).then_some((bits, *count as usize)));
        }
        if rows.is_empty() {
            return refuse("the counts hold no shots");
        }
        let results = Results { rows, is_ordered: self.is_ordered };
        Ok(match asked.filter(|_| !self.is_order_stated).unwrap_or(self.order) {
            BitOrder::Left => results.mirrored(),
            BitOrder::Right => results,
        })
    }
}

pub fn not_a_count(key: &str, count: &str) -> String {
    format!("the count of {} must be a whole number of shots, not `{}`", quote(key), quote(count))
}

/// A count in text, where thousands may be set apart. A spreadsheet that `has_decimal_commas`
/// sets its columns apart by semicolons.
pub fn count(key: &str, text: &str, has_decimal_commas: bool) -> Result<f64, String> {
    let groups = Vec::from_iter(text.split([',', '.', ' ', '\u{a0}', '\u{202f}', '\'', '’', '_']));
    let is_grouped = groups.len() > 1
        && (1..=3).contains(&groups[0].len())
        && !text.starts_with('0')
        && groups[1..].iter().all(|group| group.len() == 3)
        && !(text.contains(',') && text.contains('.'));
    let digits = if is_grouped {
        groups.concat()
    } else if has_decimal_commas {
        text.replace(',', ".")
    } else {
        text.to_owned()
    };
    let count = digits.parse::<f64>().ok().filter(|count| count.fract() == 0.0 && *count >= 0.0);
    if count.is_some()
        && is_grouped
        && groups.len() == 2
        && (text.contains('.') || has_decimal_commas && text.contains(','))
    {
        return Err(format!(
            "`{}` is ambiguous: it may be {digits} or a number with decimals; save the counts with no separators",
            quote(text)
        ));
    }
    count.ok_or_else(|| not_a_count(key, text))
}

pub fn binary_of_hex(hex: &str) -> Option<String> {
    hex.chars().map(|digit| Some(format!("{:04b}", digit.to_digit(16)?))).collect()
}

/// Binary, or a number without padding: hexadecimal as IBM sends it, or decimal.
pub fn bitstring(key: &str, width: usize, is_decimal: bool) -> Result<Bits> {
    let number = match (key.strip_prefix("0x"), key.strip_prefix("0b")) {
        (Some(hex), _) => binary_of_hex(hex),
        (_, Some(binary)) => Some(binary.to_owned()),
        _ => key.parse::<u128>().ok().filter(|_| is_decimal).map(|number| format!("{number:b}")),
    };
    let padded = number
        .filter(|digits| !digits.is_empty())
        .map(|digits| format!("{:0>width$}", digits.trim_start_matches('0')));
    let bits: Bits =
        padded.as_deref().unwrap_or(key).parse().or_else(|error| refuse(format!("{error}")))?;
    if bits.width() != width {
        let [key, has] = [quote(key), counted(bits.width(), "bit")];
        return refuse(match is_decimal {
            true => format!(
                "`{key}` is not a bitstring, and as a number it has {has}, but the circuit measures {width}"
            ),
            false => format!(
                "`{key}` has {has}, but the circuit measures {width}; were leading zeros lost, or was it another circuit or mode?"
            ),
        });
    }
    Ok(bits)
}

/// The number that a name such as `c_12` or `q[3]` ends with.
pub fn bit_number(name: &str) -> Option<usize> {
    let name = name.trim_end_matches([']', ')']);
    name[name.trim_end_matches(|c: char| c.is_ascii_digit()).len()..].parse().ok()
}
