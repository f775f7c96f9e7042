//! Reads counts that were obtained elsewhere. `decode`, `compare` and `manual` all use this.
//!
//! | Module | Does |
//! |---|---|
//! | `literal` | parses JSON, and values as Python prints them |
//! | `printed` | finds the tables in such a value |
//! | `rows`, `columns` | find the table in CSV, or in lines of text |
//! | `table` | turns a table's keys and numbers into bitstrings and counts |
//! | `mirror` | notices counts whose bits are in the other order |

mod columns;
mod literal;
mod mirror;
mod printed;
mod rows;
mod table;

use std::collections::BTreeMap;

use ketboard_circuits::{Bits, Circuit};
use ketboard_support::text::counted;
use literal::Literal;
use serde_json::Value;
use table::Table;

use crate::{BitOrder, Error, Program, Shots, Terms, limits};

type Result<T, E = Error> = std::result::Result<T, E>;

fn refuse<T>(cause: impl Into<String>) -> Result<T> {
    Err(Error::Refused(cause.into()))
}

/// How often each bitstring came.
pub type Counts = BTreeMap<Bits, usize>;

/// What a text says of one circuit.
#[derive(Clone, Debug, Default)]
pub struct Results {
    /// Each bitstring as it is listed, with its number of shots.
    rows: Vec<(Bits, usize)>,
    /// Whether the rows are single shots, in the order taken.
    is_ordered: bool,
}

impl Results {
    /// How often each bitstring came.
    pub fn counts(&self) -> Counts {
        let mut counts = Counts::new();
        for (bits, count) in &self.rows {
            *counts.entry(bits.clone()).or_default() += count;
        }
        counts
    }

    /// The shots in the order taken, if that is known.
    pub fn in_order(&self) -> Option<Shots> {
        self.is_ordered.then(|| self.rows.iter().map(|(bits, _)| bits.clone()).collect())
    }

    /// The shots. If their order is unknown, the seed makes one up.
    pub fn shots(&self, seed: u64) -> Result<Shots> {
        if self.rows.iter().map(|(_, count)| count).sum::<usize>() > limits::SHOTS {
            return refuse(format!("those are more than the limit of {} shots", limits::SHOTS));
        }
        Ok(self.in_order().unwrap_or_else(|| Shots::from_counts(self.counts(), seed)))
    }

    /// The same shots, with the bits at these places alone.
    fn select(&self, places: impl Iterator<Item = usize>) -> Self {
        let places = Vec::from_iter(places);
        let rows = self.rows.iter().map(|(bits, count)| (bits.select(&places), *count));
        Self { rows: rows.collect(), ..*self }
    }

    /// The results of circuits that ran side by side, the first in the lowest bits.
    fn split(&self, widths: &[usize]) -> Vec<Self> {
        let mut end = 0;
        let part = |&width: &usize| {
            end += width;
            self.select(end - width..end)
        };
        widths.iter().map(part).collect()
    }

    fn mirrored(&self) -> Self {
        self.select((0..self.rows.first().map_or(0, |(bits, _)| bits.width())).rev())
    }
}

impl From<Shots> for Results {
    fn from(shots: Shots) -> Self {
        match shots.were_shuffled() {
            true => Self { rows: shots.counts().into_iter().collect(), is_ordered: false },
            false => Self {
                rows: shots.iter().map(|bits| (bits.clone(), 1)).collect(),
                is_ordered: true,
            },
        }
    }
}

/// Decodes a provider's own file of results, or gives nothing if the value is not one.
pub type ProviderFiles = fn(&Value, &[Program]) -> Option<Result<Vec<Shots>>>;

/// The one reader of counts.
#[derive(Clone)]
pub struct Reader {
    order: Option<BitOrder>,
    /// What the front end calls the setting of that.
    setting: String,
    providers: ProviderFiles,
}

impl Reader {
    /// One that takes the order of bits from the terms.
    pub fn new(terms: &Terms, providers: ProviderFiles) -> Self {
        Self { order: terms.bit_order, setting: terms.user.setting_name("bit_order"), providers }
    }

    /// Where it takes bit 0 of a plain bitstring to be.
    pub fn order(&self) -> BitOrder {
        self.order.unwrap_or(BitOrder::Right)
    }

    /// Reads one bitstring as it is typed.
    pub(crate) fn one_shot(&self, text: &str, width: usize) -> Result<Bits> {
        let bits = table::bitstring(text.trim_matches(['"', '\'']), width, false)?;
        Ok(match self.order() {
            BitOrder::Left => bits.select(&Vec::from_iter((0..width).rev())),
            BitOrder::Right => bits,
        })
    }

    /// Reads the results of each program. One table may also stand for all of them run side by side.
    pub fn read(&self, text: &str, programs: &[Program]) -> Result<Vec<Results>> {
        if programs.is_empty() {
            return refuse("there is no circuit that could have given these counts");
        }
        let widths = Vec::from_iter(programs.iter().map(|program| program.circuit().bits.len()));
        let tables = match literal::read(text)? {
            None => vec![rows::table(text, widths.iter().sum())?],
            Some(value) => match self.of_provider(&value, programs, &widths) {
                Some(results) => return results,
                None => printed::tables(&value)?,
            },
        };
        self.of_tables(&tables, programs, &widths)
    }

    fn of_provider(
        &self,
        value: &Literal,
        programs: &[Program],
        widths: &[usize],
    ) -> Option<Result<Vec<Results>>> {
        if !value.has_fields() {
            return None;
        }
        let json = value.to_json();
        let read = |programs: &[Program]| {
            let decoded = (self.providers)(&json, programs)?;
            Some(decoded.and_then(|all| match all.iter().any(|shots| shots.iter().len() == 0) {
                true => refuse("the counts hold no shots"),
                false => Ok(Vec::from_iter(all.into_iter().map(Results::from))),
            }))
        };
        Some(read(programs)?.or_else(|error| {
            let whole = side_by_side(programs).and_then(|joined| read(&[joined])?.ok()?.pop());
            whole.map(|whole| whole.split(widths)).ok_or(error)
        }))
    }

    fn of_tables(
        &self,
        tables: &[Table],
        programs: &[Program],
        widths: &[usize],
    ) -> Result<Vec<Results>> {
        let circuits = programs.len();
        let is_joined = tables.len() != circuits;
        let read = match tables {
            _ if !is_joined => {
                let each = tables.iter().zip(widths);
                each.map(|(table, &width)| table.results(width, self.order)).collect::<Result<_>>()?
            }
            [joined] => vec![joined.results(widths.iter().sum(), self.order).or_else(|error| {
                refuse(format!(
                    "there are {circuits} circuits, so give a list of counts or run them side by side: {error}"
                ))
            })?],
            _ => {
                let [tables, circuits] = [counted(tables.len(), "table"), counted(circuits, "circuit")];
                return refuse(format!("the file has {tables} of counts, for {circuits}"));
            }
        };
        let each = |read: Vec<Results>| if is_joined { read[0].split(widths) } else { read };
        if self.order.is_some() || tables.iter().all(|table| table.is_order_stated) {
            return Ok(each(read));
        }
        let mirrored = each(read.iter().map(Results::mirrored).collect());
        let read = each(read);
        if mirror::fits_far_better(&mirrored, &read, programs) {
            let setting = &self.setting;
            return refuse(format!(
                "the order of the bits is ambiguous: these counts fit the circuit far better in a mirror. Say where bit 0 is with {setting}: `left` for Braket, Cirq and PennyLane, or `right` for Qiskit"
            ));
        }
        Ok(read)
    }
}

/// Several programs as the one that `circuit` prints. On a device each of these was placed by
/// itself, so where they sat together is unknown.
fn side_by_side(programs: &[Program]) -> Option<Program> {
    let circuits = Vec::from_iter(programs.iter().map(Program::circuit));
    let can_join = circuits.len() > 1 && !circuits.iter().any(|circuit| circuit.physical);
    can_join.then(|| Program::of(&Circuit::joined(&circuits)).ok())?
}
