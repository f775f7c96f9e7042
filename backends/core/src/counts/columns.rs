//! Tells which columns of a spreadsheet hold the bitstrings, and which holds the counts.

use std::collections::BTreeSet;

use super::{
    BitOrder,
    rows::{BITSTRING_TITLES, Row, is_key},
    table::bitstring,
};

const COUNT_TITLES: [&str; 4] = ["count", "freq", "occur", "hits"];
const NUMBERING_TITLES: [&str; 6] = ["shot", "shotid", "shotnumber", "shotindex", "index", "#"];
/// These may head either counts or the numbers of shots.
const SHOT_TITLES: [&str; 6] = ["shot", "sample", "rep", "num", "run", "trial"];

/// Where a row keeps its parts.
pub struct Columns {
    /// These make up the bitstring, in the order in which it is written.
    pub bits: Vec<usize>,
    /// There is none if each row is a shot.
    pub count: Option<usize>,
    /// Whether the bitstring is made of single bits, from bit 0.
    pub order: BitOrder,
}

impl Columns {
    pub fn of(header: Option<&Row>, rows: &[Row], width: usize) -> Self {
        let first = &rows[0];
        let filled =
            Vec::from_iter((0..first.cells.len()).filter(|&column| !first.cell(column).is_empty()));
        let fitting = |column: usize| {
            rows.iter()
                .take(100)
                .filter(|row| bitstring(row.cell(column), width, false).is_ok())
                .count()
        };
        let best = filled.iter().copied().rev().max_by_key(|&column| fitting(column));
        let titled = header.and_then(|header| header.titled(&BITSTRING_TITLES));
        let whole = titled
            .filter(|&column| fitting(column) > 0)
            .or(best.filter(|&column| 2 * fitting(column) > rows.len().min(100)))
            .or(titled);
        let mut order = BitOrder::Right;
        let bits = match (header.and_then(|header| header.bit_columns(width)), whole) {
            (Some(columns), _) => {
                order = BitOrder::Left;
                columns
            }
            (None, Some(column)) => vec![column],
            // The registers of a bitstring may stand apart, with or without a count after them.
            (None, None)
                if first.cells.concat().len() == width
                    && rows.iter().all(|row| {
                        row.cells.concat().len() == width && is_key(&row.cells.concat())
                    }) =>
            {
                if first.separator != ' ' && filled.len() == width {
                    order = BitOrder::Left;
                }
                filled.clone()
            }
            (None, None) => {
                filled[..filled.len().saturating_sub(1).max(1).min(filled.len())].to_vec()
            }
        };
        let mut columns = Self { bits, count: None, order };
        let mut others = filled;
        others.retain(|column| !columns.bits.contains(column));
        columns.count = columns.count_among(&others, header, rows);
        columns
    }

    pub fn key(&self, row: &Row) -> String {
        self.bits.iter().map(|&column| row.cell(column)).collect()
    }

    fn count_among(&self, others: &[usize], header: Option<&Row>, rows: &[Row]) -> Option<usize> {
        if let Some(column) = header.and_then(|header| header.titled(&COUNT_TITLES)) {
            return Some(column);
        }
        let title =
            |column: usize| header.map_or(String::new(), |own| own.cell(column).to_lowercase());
        let has_repeats =
            BTreeSet::from_iter(rows.iter().map(|row| self.key(row))).len() < rows.len();
        // A column numbers the rows if two things show that it holds no counts.
        let numbers_rows = |&column: &usize| {
            let is_titled =
                NUMBERING_TITLES.contains(&title(column).replace([' ', '_'], "").as_str());
            let numbers: Option<Vec<f64>> =
                rows.iter().map(|row| row.cell(column).parse().ok()).collect();
            let rising = numbers.filter(|all| all.is_sorted_by(|a, b| a < b));
            let is_consecutive = rising.as_ref().is_some_and(|all| {
                all[0] <= 1.0 && all.windows(2).all(|pair| pair[1] - pair[0] == 1.0)
            });
            let is_first = self.bits.iter().all(|&own| column < own);
            has_repeats && (is_titled || rising.is_some())
                || is_consecutive && (is_titled || is_first)
        };
        let (numbering, rest): (Vec<usize>, Vec<usize>) =
            others.iter().copied().partition(numbers_rows);
        let of_shots = rest.iter().find(|&&column| {
            SHOT_TITLES.iter().any(|own| title(column).starts_with(own)) || title(column) == "n"
        });
        let are_shots = header.is_some() && has_repeats && !numbering.is_empty();
        if are_shots { None } else { of_shots.or(rest.last()).copied() }
    }
}
