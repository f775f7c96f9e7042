//! A report for a terminal, a spreadsheet or a browser. `tables` holds what they share.

mod chip;
pub(crate) mod csv;
pub(crate) mod html;
pub(crate) mod plots;
mod tables;
mod text;

use serde_json::Value;

use super::report::ComparisonReport;
use crate::{
    error::Result,
    report::{Report, plot},
};

impl Report for ComparisonReport<'_> {
    fn text(&self, width: usize) -> String {
        text::text(self, width)
    }

    fn json(&self) -> Result<Value> {
        Ok(serde_json::to_value(self).map_err(std::io::Error::from)?)
    }

    fn csv(&self) -> Result<String> {
        csv::csv(self)
    }

    fn html(&self) -> Option<String> {
        Some(html::html(self))
    }

    fn svg(&self) -> Option<String> {
        Some(plot::sheet(&plots::all(self)))
    }

    fn plot_files(&self) -> Vec<(String, String)> {
        plot::files(plots::all(self))
    }

    fn counts(&self) -> Result<Option<String>> {
        csv::counts(self.study).map(Some)
    }
}
