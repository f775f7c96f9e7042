//! The flags that say where a report goes.

use std::path::{Path, PathBuf};

use ketboard_support::files;
use ketboard_workflows::{
    Result,
    outputs::check_outputs,
    refuse,
    report::{COUNTS_FILE, Report, ending},
};

use super::output::Output;

const ENDINGS: [&str; 4] = ["html", "csv", "json", "svg"];

#[derive(clap::Args)]
pub struct Destinations {
    /// Write the report as one .html page, as .csv or .json, or its plots as .svg
    #[arg(long = "out", value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Write each plot as an SVG file of its own, and any counts as CSV, into this folder
    #[arg(long, value_name = "FOLDER")]
    export: Option<PathBuf>,
    /// Print CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
}

impl Destinations {
    /// Refuses, before any work is done, what could not be written or would replace an input.
    pub fn check(&self, inputs: Vec<&Path>, save: Option<&Path>, out: Output) -> Result {
        out.check_csv(self.csv)?;
        // A folder that is yet to be made must have a place, as a new file must.
        let exported = self.export.as_ref().map(|folder| match folder.is_dir() {
            true => folder.join(COUNTS_FILE),
            false => folder.clone(),
        });
        if let Some(folder) = self.export.as_ref().filter(|folder| folder.is_file()) {
            return refuse(format!(
                "--export needs a folder, but {} is a file",
                files::name(folder)
            ));
        }
        let files = self.files.iter().chain(&exported).map(PathBuf::as_path);
        check_outputs(inputs, save.into_iter().chain(files))?;
        match self.files.iter().find(|path| !ENDINGS.contains(&ending(path).as_str())) {
            Some(path) => refuse(format!(
                "--out writes .html, .csv, .json or .svg, so not {}",
                files::name(path)
            )),
            None => Ok(()),
        }
    }

    /// One destination that fails does not keep the report from the others.
    pub fn send(&self, report: &dyn Report, out: Output) -> Result {
        let mut written = Ok(());
        for path in &self.files {
            written = written.and(report.write(path));
        }
        if let Some(folder) = &self.export {
            written = written.and(report.export(folder));
        }
        written.and(self.print(report, out))
    }

    fn print(&self, report: &dyn Report, out: Output) -> Result {
        if out.json {
            out.print_json(&report.json()?)
        } else if self.csv {
            out.say(report.csv()?)
        } else {
            out.say(report.text(out.screen.width))
        }
    }
}
