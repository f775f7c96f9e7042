//! Bitstrings of any length.

use std::{cmp::Ordering, fmt, str::FromStr};

use smallvec::{SmallVec, smallvec};

/// A basis state or a measured result. As in Qiskit, bit 0 is written rightmost.
#[derive(Clone, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "_typescript", derive(ts_rs::TS), ts(type = "string"))]
pub struct Bits {
    words: SmallVec<[u64; 2]>,
    width: usize,
}

impl Bits {
    /// `width` zeros.
    pub fn zeros(width: usize) -> Self {
        Self { words: smallvec![0; width.div_ceil(64)], width }
    }

    /// `width` bits, set at the given places.
    pub fn with_ones(width: usize, ones: impl IntoIterator<Item = usize>) -> Self {
        let mut bits = Self::zeros(width);
        for index in ones {
            bits.set(index, true);
        }
        bits
    }

    /// The lowest `width` bits of a number.
    pub fn from_number(width: usize, number: u64) -> Self {
        Self::with_ones(width, (0..width.min(64)).filter(|index| number >> index & 1 == 1))
    }

    /// The number of bits.
    pub fn width(&self) -> usize {
        self.width
    }

    /// One bit.
    #[inline]
    pub fn get(&self, index: usize) -> bool {
        self.words[index / 64] >> (index % 64) & 1 == 1
    }

    /// Sets one bit.
    #[inline]
    pub fn set(&mut self, index: usize, value: bool) {
        let word = &mut self.words[index / 64];
        *word = *word & !(1 << (index % 64)) | u64::from(value) << (index % 64);
    }

    /// The bits at `places` as a number, the first place lowest.
    #[inline]
    pub fn gather(&self, places: &[usize]) -> usize {
        places.iter().rev().fold(0, |number, &place| number << 1 | usize::from(self.get(place)))
    }

    /// The reverse of [`Bits::gather`].
    #[inline]
    pub fn scatter(&mut self, places: &[usize], number: usize) {
        for (shift, &place) in places.iter().enumerate() {
            self.set(place, number >> shift & 1 == 1);
        }
    }

    /// The same with two bits exchanged.
    pub fn with_swapped(&self, a: usize, b: usize) -> Self {
        let mut swapped = self.clone();
        swapped.set(a, self.get(b));
        swapped.set(b, self.get(a));
        swapped
    }

    /// The bits at `places`, as a new bitstring.
    pub fn select(&self, places: &[usize]) -> Self {
        Self::with_ones(places.len(), (0..places.len()).filter(|&index| self.get(places[index])))
    }
}

impl Ord for Bits {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        let by_value = || self.words.iter().rev().cmp(other.words.iter().rev());
        self.width.cmp(&other.width).then_with(by_value)
    }
}

impl PartialOrd for Bits {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Bits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = (0..self.width).rev().map(|index| if self.get(index) { '1' } else { '0' });
        f.pad(&digits.collect::<String>())
    }
}

impl fmt::Debug for Bits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Text that should have been a bitstring.
#[derive(Debug, thiserror::Error)]
#[error("`{}` is not a bitstring of 0s and 1s", ketboard_support::text::quote(.0))]
pub struct NotBits(String);

impl FromStr for Bits {
    type Err = NotBits;

    /// Spaces are skipped, because Qiskit puts them between registers.
    fn from_str(text: &str) -> Result<Self, NotBits> {
        let digits: Vec<char> = text.chars().rev().filter(|c| !c.is_whitespace()).collect();
        if digits.is_empty() || digits.iter().any(|c| !matches!(c, '0' | '1')) {
            return Err(NotBits(text.to_owned()));
        }
        Ok(Self::with_ones(digits.len(), (0..digits.len()).filter(|&index| digits[index] == '1')))
    }
}

impl serde::Serialize for Bits {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> serde::Deserialize<'de> for Bits {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bit_zero_is_rightmost() {
        assert_eq!(Bits::with_ones(3, [0, 1]).to_string(), "011");
        assert_eq!("1 00".parse::<Bits>().unwrap(), Bits::with_ones(3, [2]));
        assert!("0x3".parse::<Bits>().is_err());
    }

    #[test]
    fn wide_bitstrings_sort_as_numbers() {
        assert!(Bits::with_ones(130, [129]) > Bits::with_ones(130, [0, 64, 128]));
    }
}
