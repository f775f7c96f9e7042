//! A report, as the package's `Report` holds it.

use ketboard::{COUNTS_FILE, Error, Report};

const WIDTH: usize = 100;

/// Each form of a report by its file ending, and each of the files that it exports by its name.
pub type Forms = (Vec<(&'static str, String)>, Vec<(String, String)>);

pub fn forms(report: &dyn Report) -> Result<Forms, Error> {
    let mut forms = Vec::new();
    if let Some(page) = report.html() {
        forms.push(("html", page));
    }
    if let Some(sheet) = report.svg() {
        forms.push(("svg", sheet));
    }
    forms.push(("csv", report.csv()?));
    forms.push(("json", format!("{}\n", report.json()?)));
    forms.push(("txt", format!("{}\n", report.text(WIDTH).trim_end())));
    let mut exported = report.plot_files();
    exported.extend(report.counts()?.map(|text| (COUNTS_FILE.to_owned(), text)));
    Ok((forms, exported))
}
