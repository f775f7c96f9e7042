//! A [`Report`], and what the reports of comparisons, reviews, experiments and tournaments are made of.

pub(crate) mod csv;
pub(crate) mod page;
pub(crate) mod plot;
pub(crate) mod statistics;

use std::path::Path;

use ketboard_support::files;
pub use page::PAGE_POLICY;
use serde_json::Value;

use crate::error::{Result, refuse};

/// The file of an exported report's counts.
pub const COUNTS_FILE: &str = "counts.csv";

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

    /// Each of its plots as a picture of its own, with a name for its file.
    fn plot_files(&self) -> Vec<(String, String)> {
        Vec::from_iter(self.svg().map(|svg| ("1-plot.svg".to_owned(), svg)))
    }

    /// The count of each bitstring as CSV, if it has that form.
    fn counts(&self) -> Result<Option<String>> {
        Ok(None)
    }

    /// Writes its [plots](Report::plot_files) and [`COUNTS_FILE`] into a folder, which it makes.
    fn export(&self, folder: &Path) -> Result {
        let counts = self.counts()?.map(|text| (COUNTS_FILE.to_owned(), text));
        std::fs::create_dir_all(folder)?;
        for (name, text) in self.plot_files().into_iter().chain(counts) {
            files::write_atomically(&folder.join(name), &text)?;
        }
        Ok(())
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
