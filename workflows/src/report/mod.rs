//! A [`Report`], and what the reports of comparisons, experiments and tournaments are made of.

pub(crate) mod csv;
pub(crate) mod page;
pub(crate) mod plot;
pub(crate) mod statistics;

use std::path::Path;

use ketboard_support::files;
use serde_json::Value;

use crate::error::{Result, refuse};

/// Results, in each form that they can be asked for.
pub trait Report {
    /// For a terminal of this width.
    fn text(&self, width: usize) -> String;

    /// All its figures.
    fn json(&self) -> Result<Value>;

    /// For a spreadsheet.
    fn csv(&self) -> Result<String>;

    /// One page that needs no other file, if it has that form.
    fn html(&self) -> Option<String> {
        None
    }

    /// Its plots on one sheet, if it has that form.
    fn svg(&self) -> Option<String> {
        None
    }

    /// Writes it in the form that the file's [`ending`] names.
    fn write(&self, path: &Path) -> Result {
        let text = match ending(path).as_str() {
            "csv" => Some(self.csv()?),
            "json" => Some(format!("{}\n", self.json()?)),
            "html" => self.html(),
            "svg" => self.svg(),
            _ => None,
        };
        match text {
            Some(text) => Ok(files::write_atomically(path, &text)?),
            None => refuse(format!("this report has no form that suits {}", files::name(path))),
        }
    }
}

/// A file's extension in lower case. One with none is a page.
pub fn ending(path: &Path) -> String {
    match path.extension().unwrap_or_default().to_string_lossy().to_lowercase() {
        ending if ending.is_empty() || ending == "htm" => "html".into(),
        ending => ending,
    }
}
