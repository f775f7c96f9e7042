//! What the reports of comparisons, experiments and tournaments are made of.

pub(crate) mod csv;
pub(crate) mod page;
pub(crate) mod plot;
pub(crate) mod statistics;

/// A table whose first row is its header.
pub(crate) type Rows = Vec<Vec<String>>;

pub(crate) fn headed(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Rows {
    let header: Vec<String> = header.iter().map(|&name| name.to_owned()).collect();
    [header].into_iter().chain(rows).collect()
}
