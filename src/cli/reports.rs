//! The flags `--out`, `--csv` and `--json` of the commands that make a report.

use std::path::{Path, PathBuf};

use ketboard_support::files;
use ketboard_workflows::{
    Result,
    outputs::check_outputs,
    refuse,
    report::{Report, ending},
};

use super::output::Output;

/// Where a report is to go.
pub struct Destinations<'a> {
    pub files: &'a [PathBuf],
    pub csv: bool,
    pub out: Output,
}

impl Destinations<'_> {
    /// Refuses, before any work is done, what could not be written or would replace an input.
    pub fn check(&self, inputs: Vec<&Path>, save: Option<&Path>, endings: &[&str]) -> Result {
        self.out.check_csv(self.csv)?;
        check_outputs(inputs, save.into_iter().chain(self.files.iter().map(PathBuf::as_path)))?;
        let unknown = self.files.iter().find(|path| !endings.contains(&ending(path).as_str()));
        if let Some(path) = unknown
            && let Some((last, others)) = endings.split_last()
        {
            let name = files::name(path);
            return refuse(format!(
                "--out writes .{} or .{last}, so not {name}",
                others.join(", .")
            ));
        }
        Ok(())
    }

    /// One destination that fails does not keep the report from the others.
    pub fn send(&self, report: &dyn Report) -> Result {
        let mut written = Ok(());
        for path in self.files {
            written = written.and(report.write(path));
        }
        written.and(self.print(report))
    }

    fn print(&self, report: &dyn Report) -> Result {
        if self.out.json {
            self.out.print_json(&report.json()?)
        } else if self.csv {
            self.out.say(report.csv()?)
        } else {
            self.out.say(report.text(self.out.screen.width))
        }
    }
}
