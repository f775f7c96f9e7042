//! A review for a terminal, a spreadsheet or a browser. `tables` holds what they share.

mod csv;
mod html;
mod plots;
mod tables;

use ketboard_support::{format::text_table, text::plain};
use serde_json::Value;

use super::Review;
use crate::{
    error::Result,
    report::{Report, plot},
};

impl Report for Review {
    fn text(&self, width: usize) -> String {
        let paragraph = |line: &str| textwrap::fill(&plain(line), width.clamp(40, 100)) + "\n";
        let mut parts = vec![paragraph(&self.title)];
        for (place, account) in self.accounts().enumerate() {
            if place > 0 {
                parts.push(paragraph(&format!("The same circuits on {}", account.backend)));
            }
            if !account.measurements.is_empty() {
                parts.push(text_table("><>>>><", tables::measurements(account)));
            }
            if !account.merges.is_empty() {
                parts.push(text_table("><>>>>", tables::merges(account)));
            }
            parts.push(tables::findings(account).iter().map(|line| paragraph(line)).collect());
        }
        parts.push(
            tables::gaps(self).iter().map(|line| paragraph(line)).collect::<String>()
                + &paragraph(tables::READING),
        );
        parts.join("\n")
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
        Some(plot::sheet(&plots::overview(self)))
    }

    fn plot_files(&self) -> Vec<(String, String)> {
        let mut rows = plots::overview(self);
        rows.push(plots::histograms(self));
        plot::files(rows)
    }

    fn counts(&self) -> Result<Option<String>> {
        csv::counts(self).map(Some)
    }
}
