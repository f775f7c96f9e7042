//! A report, as the package's `Report` holds it.

use ketboard::{Error, Report};

const WIDTH: usize = 100;

/// Each form of a report, by its file ending.
pub type Forms = Vec<(&'static str, String)>;

pub fn forms(report: &dyn Report) -> Result<Forms, Error> {
    let mut forms = Forms::new();
    if let Some(page) = report.html() {
        forms.push(("html", page));
    }
    forms.push(("csv", report.csv()?));
    forms.push(("json", format!("{}\n", report.json()?)));
    forms.push(("txt", format!("{}\n", report.text(WIDTH).trim_end())));
    Ok(forms)
}
