//! Rows of a spreadsheet, lines such as `01: 512`, or one shot a line.

use std::collections::BTreeSet;

use ketboard_circuits::Bits;
use ketboard_support::text::{BAD_BYTE, Place, check_encoding};

use super::{
    BitOrder, Result,
    columns::Columns,
    refuse,
    table::{self, Table, bit_number},
};
use crate::Error;

/// How the titles of columns begin.
pub const BITSTRING_TITLES: [&str; 8] =
    ["bit", "state", "outcome", "result", "meas", "memory", "key", "basis"];

pub struct Row<'a> {
    offset: usize,
    line: &'a str,
    pub separator: char,
    pub cells: Vec<&'a str>,
}

impl<'a> Row<'a> {
    /// The first separator outside quotation marks is the one that the whole line uses.
    fn of(offset: usize, line: &'a str) -> Self {
        let mut is_quoted = false;
        let mut outside = |c: char| {
            is_quoted ^= c == '"';
            !is_quoted
        };
        let signs = Vec::from_iter(line.char_indices().filter(|&(_, c)| outside(c)));
        let has_ket = line.contains(['>', '⟩']);
        let is_separator = |c: &char| ",;:\t".contains(*c) || *c == '|' && !has_ket;
        let separator = signs.iter().map(|&(_, c)| c).find(is_separator).unwrap_or(' ');
        let cuts =
            signs.iter().filter(|&&(_, c)| c == separator || separator == ' ' && c == '\u{a0}');
        let mut start = 0;
        let mut cells = Vec::new();
        for (end, length) in cuts.map(|&(end, c)| (end, c.len_utf8())).chain([(line.len(), 0)]) {
            let is_trim = |c: char| c.is_whitespace() || "\"'=|>⟩,".contains(c);
            cells.push(line[start..end].trim_matches(is_trim));
            start = end + length;
        }
        cells.retain(|cell| separator != ' ' || !cell.is_empty());
        Self { offset, line, separator, cells }
    }

    pub fn cell(&self, column: usize) -> &'a str {
        self.cells.get(column).copied().unwrap_or_default()
    }

    fn filled(&self) -> impl DoubleEndedIterator<Item = &'a str> {
        self.cells.iter().copied().filter(|cell| !cell.is_empty())
    }

    fn is_remark(&self) -> bool {
        let first = self.filled().next().unwrap_or_default();
        // `#` may also head a column, or begin a spreadsheet's error such as `#REF!`.
        let is_error =
            first == "#N/A" || first.ends_with(['!', '?']) && first == first.to_uppercase();
        let is_title = first == "#" && self.separator != ' ';
        first.starts_with('#') && !is_error && !is_title
            || first.starts_with("//")
            || ["total", "sum"].contains(&first.to_lowercase().as_str())
            || !self.line.contains(|c: char| c.is_alphanumeric() || c == BAD_BYTE)
    }

    pub fn titled(&self, titles: &[&str]) -> Option<usize> {
        let is_titled =
            |cell: &&str| titles.iter().any(|title| cell.to_lowercase().starts_with(title));
        self.cells.iter().position(is_titled)
    }

    /// The columns of single bits, from bit 0, if the titles are like `c0,c1,c2`.
    pub fn bit_columns(&self, width: usize) -> Option<Vec<usize>> {
        let numbered = |(column, title): (usize, &&str)| {
            Some((bit_number(title).filter(|_| title.starts_with(char::is_alphabetic))?, column))
        };
        let columns = BTreeSet::from_iter(self.cells.iter().enumerate().filter_map(numbered));
        (columns.len() == width && width > 1)
            .then(|| columns.iter().map(|&(_, column)| column).collect())
    }

    /// Whether it is a shot or a count, even a mistyped one, and not a title.
    fn is_data(&self, width: usize) -> bool {
        let first = self.filled().next().unwrap_or_default();
        let length = first.chars().count();
        let like_digits = first.matches(['0', '1', 'O', 'o', 'I', 'l', BAD_BYTE]).count();
        let has_count = self.separator != ' ' && self.has_number();
        first.starts_with(|c: char| c.is_ascii_digit())
            || first.contains(['0', '1']) && 2 * like_digits > length
            || has_count && length == width
    }

    fn has_number(&self) -> bool {
        self.filled().any(|cell| cell.parse::<f64>().is_ok())
    }

    /// Whether it says which column holds the bitstrings.
    fn names_columns(&self, width: usize) -> bool {
        let is_table = self.filled().count() > 1 && !matches!(self.separator, ' ' | ':');
        let names_bitstrings = is_table && self.titled(&BITSTRING_TITLES).is_some();
        !self.has_number() && (names_bitstrings || self.bit_columns(width).is_some())
    }
}

pub fn is_key(cell: &str) -> bool {
    cell.starts_with("0x") || cell.starts_with("0b") || cell.parse::<Bits>().is_ok()
}

/// The table in a text whose bitstrings have this width. Titles may come first.
pub fn table(text: &str, width: usize) -> Result<Table> {
    let mut offset = 0;
    let mut rows = Vec::new();
    for line in text.split_inclusive('\n') {
        rows.extend(Some(Row::of(offset, line.trim_end())).filter(|row| !row.is_remark()));
        offset += line.len();
    }
    let names_columns = |row: &Row| row.names_columns(width);
    let data = rows.iter().position(|row| row.is_data(width) && !names_columns(row));
    let data = data.unwrap_or(rows.len());
    // What follows a header is data, however it looks.
    let start = rows[..data].iter().rposition(names_columns).map_or(data, |header| header + 1);
    let (titles, rows) = rows.split_at(start);
    let Some(first) = rows.first() else { return refuse("the counts hold no shots") };
    let header = titles.last().filter(|header| {
        header.separator == first.separator && header.cells.len() > 1 && !header.has_number()
    });
    let columns = Columns::of(header, rows, width);
    let most_cells = header.unwrap_or(first).cells.len();
    let entry = |row: &Row| {
        let fail = |cause: &str| Error::Refused(Place::of(text, row.offset).point(cause));
        let key = columns.key(row);
        let count = columns.count.map(|column| row.cell(column));
        if key.contains(BAD_BYTE) || count.is_some_and(|count| count.contains(BAD_BYTE)) {
            check_encoding(text, row.offset..row.offset + row.line.len())
                .map_err(Error::Refused)?;
        }
        if !is_key(&key) && key.parse::<u128>().is_err() || count == Some("") {
            return Err(fail("expected a bitstring and how often it came"));
        }
        if row.cells.iter().skip(most_cells).any(|cell| !cell.is_empty()) {
            return Err(fail(
                "this row has more columns than the first; does a count have a separator in it?",
            ));
        }
        let count = count.map_or(Ok(1.0), |count| table::count(&key, count, row.separator == ';'));
        Ok((key.clone(), count.map_err(|cause| fail(&cause))?))
    };
    let table = Table::of_counts(rows.iter().map(entry).collect::<Result<_>>()?);
    let is_order_stated = header.is_some() && columns.order == BitOrder::Left;
    Ok(Table {
        is_ordered: columns.count.is_none(),
        order: columns.order,
        is_order_stated,
        ..table
    })
}
