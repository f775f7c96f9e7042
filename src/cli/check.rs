//! `ketboard check`

use std::path::PathBuf;

use anstyle::Style;
use ketboard_support::{files, text::counted};
use ketboard_workflows::{
    Result,
    lessons::{Assignment, Library},
    refuse,
    report::Report,
};
use serde_json::json;

use super::{
    output::{Output, note},
    paying,
};

#[derive(clap::Args)]
pub struct Args {
    /// A built-in lesson, such as circuit, or a lesson file
    lesson: PathBuf,
    /// Downloaded answers or OpenQASM programs; with none, the lesson itself is checked
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Print a row for each file, for a spreadsheet
    #[arg(long, requires = "files", conflicts_with_all = ["starter", "key"])]
    csv: bool,
    /// The variant, for programs that do not name theirs; files that name another are refused
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Only this step
    #[arg(long, value_name = "N")]
    step: Option<usize>,
    /// Print the starter file of --step, or else of the first program
    #[arg(long, conflicts_with_all = ["files", "key"])]
    starter: bool,
    /// Print a file of model answers or, with --handout, put them on the sheet
    #[arg(long, alias = "answers", conflicts_with_all = ["files", "step"])]
    key: bool,
    /// Write a sheet to print
    #[arg(long, value_name = "FILE.html", conflicts_with_all = ["files", "step", "starter"])]
    handout: Option<PathBuf>,
}

pub fn run(args: Args, out: Output) -> Result {
    out.check_csv(args.csv)?;
    let lesson = &Library::open(&args.lesson)?;
    let assignment = Assignment { lesson, seed: args.seed, step: args.step };
    let steps = assignment.steps()?;
    let seed = args.seed.unwrap_or(1);
    for warning in &lesson.warnings {
        note(format!("Warning: {warning}."));
    }
    if let Some(path) = &args.handout {
        if !path
            .extension()
            .is_some_and(|own| own.eq_ignore_ascii_case("html") || own.eq_ignore_ascii_case("htm"))
        {
            return refuse("a handout is a web page, so give a file whose name ends in .html");
        }
        let name = files::name(path);
        let written = files::write_atomically(path, &lesson.handout(seed, args.key)?);
        written.or_else(|error| refuse(error.to_string()))?;
        return if out.json {
            out.print_json(&json!({"handout": name}))
        } else {
            out.say(format!("Wrote {name}."))
        };
    }
    if args.key {
        return out.print_json(&lesson.key(seed)?);
    }
    if args.starter {
        let starter = assignment.starter(seed)?;
        return if out.json {
            out.print_json(&json!({"starter": starter}))
        } else {
            out.say(starter)
        };
    }
    if args.files.is_empty() {
        let sound =
            format!("The lesson `{}` is sound: {}.", lesson.id, counted(steps.len(), "task"));
        return if out.json { out.print_json(&lesson.view(seed)) } else { out.say(sound) };
    }
    let grades = assignment.grade(&args.files, &*paying::unpaid().user)?;
    if out.json {
        out.print_json(&grades.json()?)?;
    } else if args.csv {
        out.say(grades.csv()?)?;
    } else {
        out.say(grades.styled_text(Style::new().bold()))?;
    }
    match grades.files.iter().filter(|grade| grade.error.is_some()).count() {
        0 => Ok(()),
        bad => {
            refuse(format!("{bad} of {} could not be graded", counted(args.files.len(), "file")))
        }
    }
}
