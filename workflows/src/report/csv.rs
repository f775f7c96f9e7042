//! CSV that is safe to open in a spreadsheet.

use std::io;

use crate::error::Result;

/// Spreadsheets run a cell that starts like a formula, unless it is marked as text.
pub fn inert(text: &str) -> String {
    if text.trim_start().starts_with(['=', '+', '-', '@']) {
        format!("'{text}")
    } else {
        text.to_owned()
    }
}

/// The cells of a figure and of its interval's ends. They are empty if there is no such figure.
pub fn figure(name: &str, figure: Option<(f64, [f64; 2])>) -> [(String, String); 3] {
    let cells = figure.map(|(value, [low, high])| [value, low, high].map(|part| part.to_string()));
    let [value, low, high] = cells.unwrap_or_default();
    [(name.to_owned(), value), (format!("{name}_low"), low), (format!("{name}_high"), high)]
}

/// Rows of named cells. The first row's names are the header.
pub fn write(rows: impl IntoIterator<Item = Vec<(String, String)>>) -> Result<String> {
    let mut writer = ::csv::Writer::from_writer(Vec::new());
    for (index, cells) in rows.into_iter().enumerate() {
        if index == 0 {
            writer.write_record(cells.iter().map(|cell| &cell.0)).map_err(io::Error::from)?;
        }
        writer.write_record(cells.iter().map(|cell| &cell.1)).map_err(io::Error::from)?;
    }
    Ok(String::from_utf8_lossy(&writer.into_inner().map_err(|error| error.into_error())?)
        .into_owned())
}
