//! A report for a terminal, a spreadsheet or a browser. `tables` holds what they share.

mod chip;
mod csv;
mod html;
mod plots;
mod tables;
mod text;

use serde_json::Value;

use super::report::ComparisonReport;
use crate::{error::Result, report::Report};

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
}
