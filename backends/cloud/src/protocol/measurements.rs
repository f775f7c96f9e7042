//! For providers that read qubits and know nothing of bits: from their qubits to our bitstrings.

use ketboard_backends::{Shots, draws, limits};
use ketboard_circuits::{Applied, Bits, Circuit, Kind, Op, final_measurements};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde_json::Value;

use super::{
    error::{ProviderError, ProviderResult},
    reply::{array, is_sane_amount},
};

/// The gates of a circuit that does nothing else before its final measurements.
pub fn gates<'a>(circuit: &'a Circuit, provider: &str) -> ProviderResult<Vec<&'a Applied>> {
    let ops = || circuit.instructions.iter().map(|instruction| &instruction.op);
    let mut gates = Vec::new();
    for (op, is_final) in ops().zip(final_measurements(ops())) {
        let what = match op {
            Op::Gate(gate) => {
                if gate.gate.kind() != Kind::Id {
                    gates.push(gate);
                }
                continue;
            }
            Op::Fence(_) => continue,
            Op::Measure { .. } if is_final => continue,
            Op::Measure { .. } => "a measurement in mid-circuit",
            Op::Reset(_) => "a reset",
            Op::Delay(..) => "a delay",
            Op::If(_) => "an `if`",
        };
        return Err(ProviderError::unsupported(format!(
            "ketboard cannot send {what} to {provider}"
        )));
    }
    Ok(gates)
}

fn measurements(circuit: &Circuit) -> impl Iterator<Item = (usize, usize)> {
    circuit.ops().filter_map(|op| match *op {
        Op::Measure { qubit, bit } => Some((qubit, bit)),
        _ => None,
    })
}

/// The qubits that a circuit reads, in order.
pub fn read_qubits(circuit: &Circuit) -> Vec<usize> {
    let qubits: std::collections::BTreeSet<_> =
        measurements(circuit).map(|(qubit, _)| qubit).collect();
    qubits.into_iter().collect()
}

/// Where each of a circuit's bits is, among the columns of a provider's results.
pub struct BitLayout {
    width: usize,
    columns: usize,
    /// Each bit that is written, and its column.
    bits: Vec<(usize, usize)>,
}

impl BitLayout {
    /// Column `k` holds `qubits[k]`.
    pub fn new(circuit: &Circuit, qubits: &[usize]) -> ProviderResult<Self> {
        let column = |(qubit, bit)| {
            let column = qubits.iter().position(|&other| other == qubit);
            Ok((
                bit,
                column.ok_or_else(|| {
                    ProviderError::malformed(format!("qubit {qubit} was not read"))
                })?,
            ))
        };
        let bits = measurements(circuit).map(column).collect::<ProviderResult<_>>()?;
        Ok(Self { width: circuit.bits.len(), columns: qubits.len(), bits })
    }

    fn bits(&self, row: Option<Vec<bool>>) -> ProviderResult<Bits> {
        let row = row.filter(|row| row.len() == self.columns);
        let row = row.ok_or_else(|| {
            ProviderError::malformed(format!("a shot is not {} bits", self.columns))
        })?;
        let ones = self.bits.iter().filter(|&&(_, column)| row[column]).map(|&(bit, _)| bit);
        Ok(Bits::with_ones(self.width, ones))
    }

    /// A shot such as `[1, 1, 0]` or `"110"`, whose first column comes first.
    pub fn row(&self, shot: &Value) -> ProviderResult<Bits> {
        let bit = |digit: Option<u64>| digit.filter(|&digit| digit < 2).map(|digit| digit == 1);
        self.bits(match shot {
            Value::Array(row) => row.iter().map(|digit| bit(digit.as_u64())).collect(),
            Value::String(key) => key.chars().map(|c| bit(c.to_digit(2).map(u64::from))).collect(),
            _ => None,
        })
    }

    /// A shot as a decimal number, whose lowest bit is the first column. It is not padded.
    pub fn number(&self, shot: &Value) -> ProviderResult<Bits> {
        let digits = shot.as_str().map_or_else(|| shot.to_string(), String::from);
        self.bits(binary(&digits, 10, self.columns))
    }

    pub fn rows(&self, shots: &Value) -> ProviderResult<Shots> {
        array(shots, "the list of shots")?.iter().map(|shot| self.row(shot)).collect()
    }
}

/// The `width` bits of a whole number of any size, lowest first, if it has no more.
pub fn binary(digits: &str, radix: u32, width: usize) -> Option<Vec<bool>> {
    if digits.is_empty() || digits.len() > width + 64 {
        return None;
    }
    let mut bits = vec![false; width];
    for digit in digits.chars() {
        let mut carry = digit.to_digit(radix)?;
        for bit in &mut bits {
            carry += u32::from(*bit) * radix;
            *bit = carry & 1 == 1;
            carry >>= 1;
        }
        if carry != 0 {
            return None;
        }
    }
    Some(bits)
}

/// Shots from a histogram of counts or probabilities, in a made-up order.
///
/// A processor's probabilities are its counts over its `shots`, so the counts are rebuilt. Those
/// of an `ideal` simulator are exact, so shots are drawn from them.
pub fn shots_from_histogram(
    histogram: &Value,
    key: impl Fn(&Value) -> ProviderResult<Bits>,
    shots: usize,
    ideal: bool,
    seed: u64,
) -> ProviderResult<Shots> {
    let histogram = histogram
        .as_object()
        .ok_or_else(|| ProviderError::malformed("the table of results is missing"))?;
    let keys = histogram
        .keys()
        .map(|name| key(&name.as_str().into()))
        .collect::<ProviderResult<Vec<_>>>()?;
    let weight = |value: &Value| value.as_f64().filter(is_sane_amount);
    let weights = histogram.values().map(weight).collect::<Option<Vec<_>>>();
    let weights =
        weights.ok_or_else(|| ProviderError::malformed("a result is not a count or a chance"))?;
    let total: f64 = weights.iter().sum();
    let are_counts = total > 1.5
        && total <= limits::SHOTS as f64
        && weights.iter().all(|count| count.fract() == 0.0);
    // Providers round, and leave out the smallest.
    let are_probabilities = (0.9..1.1).contains(&total);
    let counts = if are_counts {
        weights.iter().map(|&count| count as usize).collect()
    } else if !are_probabilities {
        return Err(ProviderError::malformed(format!("the probabilities add up to {total}")));
    } else if ideal {
        draws::multinomial(shots, &weights, &mut ChaCha8Rng::seed_from_u64(seed))
    } else {
        apportioned(&weights, total, shots)
    };
    Ok(Shots::from_counts(keys.into_iter().zip(counts), seed))
}

/// Whole numbers that add up to `shots`, with the largest remainders rounded up.
fn apportioned(weights: &[f64], total: f64, shots: usize) -> Vec<usize> {
    let shares: Vec<f64> = weights.iter().map(|weight| weight / total * shots as f64).collect();
    let mut counts: Vec<usize> = shares.iter().map(|&share| share as usize).collect();
    let mut order = Vec::from_iter(0..shares.len());
    order.sort_by(|&a, &b| shares[b].fract().total_cmp(&shares[a].fract()));
    let short = shots.saturating_sub(counts.iter().sum());
    for index in order.into_iter().take(short) {
        counts[index] += 1;
    }
    counts
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn numbers_of_any_size_are_padded_to_the_register() {
        let ones = |bits: Vec<bool>| (0..bits.len()).filter(|&bit| bits[bit]).collect::<Vec<_>>();
        assert_eq!(binary("3", 10, 5).unwrap(), [true, true, false, false, false]);
        assert_eq!(ones(binary("1180591620717411303425", 10, 80).unwrap()), [0, 70]);
        assert_eq!(ones(binary("400000000000000001", 16, 71).unwrap()), [0, 70]);
        assert_eq!(
            [binary("8", 10, 3), binary("", 10, 3), binary("-1", 10, 3)],
            [None, None, None]
        );
    }

    #[test]
    fn a_processors_probabilities_give_back_its_counts() {
        let key = |key: &Value| Ok(key.as_str().unwrap().parse().unwrap());
        let shots =
            shots_from_histogram(&json!({"01": 0.428571, "10": 0.571428}), key, 7, false, 1)
                .unwrap();
        assert_eq!(shots.counts().into_values().collect::<Vec<_>>(), [3, 4]);
        assert!(shots.were_shuffled());
        assert!(shots_from_histogram(&json!({"01": 0.4}), key, 7, false, 1).is_err());
    }
}
