//! The bitstrings that came back, in the order taken.

use std::collections::BTreeMap;

use ketboard_circuits::Bits;
use rand::{Rng, SeedableRng, seq::SliceRandom};
use rand_chacha::ChaCha8Rng;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::NoiseOptions;

/// The shots of one program. Their order matters: in play, the first valid one decides.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Shots {
    distinct: Vec<Bits>,
    order: Vec<u32>,
    shuffled: bool,
    /// Where they were taken.
    pub source: Source,
}

/// Where and how some shots were taken. Records and reports say so.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Source {
    /// What kind of thing took them.
    pub origin: Origin,
    /// The backend to credit, where that is more exact than the one asked, as for `ibm:least-busy`.
    pub backend: Option<String>,
    /// The provider's name for the job.
    pub job: Option<String>,
    /// When the results came, in UTC.
    pub date: Option<String>,
    /// Whether another compiler rewrote the circuit, and so may have cancelled a merge.
    pub recompiled: bool,
    /// Shots that the provider marked as spoiled, which are left out.
    pub spoiled: usize,
    /// The noise model that simulated them, if it is ours.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub noise: Option<NoiseOptions>,
}

/// What kind of thing shots come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[cfg_attr(feature = "_typescript", derive(ts_rs::TS))]
pub enum Origin {
    /// A simulator.
    Simulated,
    /// A real processor.
    Device,
    /// A service that we cannot vouch for, such as one at a replaced address.
    Unverified,
    /// A provider's mock device, which checks a job and answers with random bits.
    Mock,
    /// A file or a person, so that we cannot tell.
    #[default]
    Imported,
}

impl Origin {
    /// For a report.
    pub fn words(self) -> &'static str {
        match self {
            Self::Simulated => "simulated",
            Self::Device => "from a device",
            Self::Unverified => "from an unverified service",
            Self::Mock => "random, from a mock device",
            Self::Imported => "imported",
        }
    }
}

impl Serialize for Shots {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for Shots {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let shots = Self::deserialize(deserializer)?;
        match shots.order.iter().all(|&index| (index as usize) < shots.distinct.len()) {
            true => Ok(shots),
            false => Err(serde::de::Error::custom("a shot has no bitstring")),
        }
    }
}

impl Shots {
    /// Shots from a backend that gave only counts, in an order that the seed makes up.
    pub fn from_counts(counts: impl IntoIterator<Item = (Bits, usize)>, seed: u64) -> Self {
        Self { shuffled: true, ..Self::dealt(counts, &mut ChaCha8Rng::seed_from_u64(seed)) }
    }

    /// Independent draws in a random order are as good as drawing one by one.
    pub(crate) fn dealt(
        counts: impl IntoIterator<Item = (Bits, usize)>,
        rng: &mut impl Rng,
    ) -> Self {
        let mut shots = Self::default();
        for (index, (bits, count)) in (0..).zip(counts) {
            shots.distinct.push(bits);
            shots.order.extend(std::iter::repeat_n(index, count));
        }
        shots.order.shuffle(rng);
        shots
    }

    pub(crate) fn append(&mut self, more: &Self) {
        self.order.extend(more.order.iter().map(|index| index + self.distinct.len() as u32));
        self.distinct.extend_from_slice(&more.distinct);
        self.shuffled |= more.shuffled;
    }

    /// Other bitstrings, taken in the same way as these.
    pub fn with(&self, shots: impl IntoIterator<Item = Bits>) -> Self {
        Self { shuffled: self.shuffled, source: self.source.clone(), ..shots.into_iter().collect() }
    }

    /// Whether the order was made up from counts.
    pub fn were_shuffled(&self) -> bool {
        self.shuffled
    }

    /// Each shot in turn.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Bits> {
        self.order.iter().map(|&index| &self.distinct[index as usize])
    }

    /// How often each bitstring came.
    pub fn counts(&self) -> BTreeMap<Bits, usize> {
        let mut tally = vec![0; self.distinct.len()];
        for &index in &self.order {
            tally[index as usize] += 1;
        }
        let mut counts = BTreeMap::new();
        for (bits, count) in self.distinct.iter().zip(tally).filter(|(_, count)| *count > 0) {
            *counts.entry(bits.clone()).or_default() += count;
        }
        counts
    }
}

impl FromIterator<Bits> for Shots {
    fn from_iter<I: IntoIterator<Item = Bits>>(shots: I) -> Self {
        let mut seen = FxHashMap::default();
        let mut distinct = Vec::new();
        let index = |bits: Bits| {
            *seen.entry(bits).or_insert_with_key(|bits| {
                distinct.push(bits.clone());
                distinct.len() as u32 - 1
            })
        };
        let order = shots.into_iter().map(index).collect();
        Self { distinct, order, ..Self::default() }
    }
}
