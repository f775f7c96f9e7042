//! `ketboard check`

use std::path::PathBuf;

use ketboard_circuits::text::counted;
use serde_json::json;

use super::output::{Output, bold};
use crate::{
    error::{Result, refuse},
    lessons::{Assignment, Grade, Library},
    report::csv,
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
    /// Print a file of model answers
    #[arg(long, conflicts_with_all = ["files", "step"])]
    key: bool,
}

pub fn run(args: Args, out: Output) -> Result {
    out.check_csv(args.csv)?;
    let lesson = &Library::open(&args.lesson)?;
    let assignment = Assignment { lesson, seed: args.seed, step: args.step };
    let (steps, seed) = (assignment.steps()?, args.seed.unwrap_or(1));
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
    let grades: Vec<Grade> = args.files.iter().map(|path| assignment.grade(path)).collect();
    if out.json {
        out.print_json(&json!({"lesson": lesson.id, "files": grades}))?;
    } else if args.csv {
        out.say(csv::write(grades.iter().map(|grade| row(grade, &steps)))?)?;
    } else {
        grades.iter().try_for_each(|grade| out.say(paragraph(grade)))?;
    }
    match grades.iter().filter(|grade| grade.error.is_some()).count() {
        0 => Ok(()),
        bad => refuse(format!("{bad} of {} could not be graded", counted(grades.len(), "file"))),
    }
}

/// A line for the file's own fault, or for each step that it does not pass.
fn faults(grade: &Grade) -> Vec<String> {
    let steps = grade.steps.iter().filter_map(|(step, verdict)| match verdict {
        Some(verdict) if verdict.passed => None,
        Some(verdict) => Some(format!("step {step}: {}", verdict.message)),
        None => Some(format!("step {step}: No answer.")),
    });
    grade.error.iter().cloned().chain(steps).collect()
}

fn paragraph(grade: &Grade) -> String {
    let Grade { file, student, passed, total, error, .. } = grade;
    let who = if student.is_empty() { file.clone() } else { format!("{file} ({student})") };
    let score = if error.is_some() { "not graded".into() } else { format!("{passed} of {total}") };
    [vec![format!("{}: {score}", bold(who))], faults(grade)].concat().join("\n  ")
}

fn row(grade: &Grade, steps: &[usize]) -> Vec<(String, String)> {
    let score =
        |count: usize| if grade.error.is_some() { String::new() } else { count.to_string() };
    let marks = steps.iter().map(|step| {
        let mark = match grade.steps.get(step) {
            Some(Some(verdict)) if verdict.passed => "pass",
            Some(Some(_)) => "fail",
            Some(None) => "missing",
            None => "",
        };
        (format!("step_{step}"), mark.to_owned())
    });
    let cells = [
        ("file", csv::inert(&grade.file)),
        ("student", csv::inert(&grade.student)),
        ("seed", grade.seed.map(|seed| seed.to_string()).unwrap_or_default()),
        ("passed", score(grade.passed)),
        ("total", score(grade.total)),
    ];
    // A fault's later lines only point at its place.
    let faults = faults(grade);
    let notes: Vec<&str> = faults.iter().filter_map(|fault| fault.lines().next()).collect();
    let notes = ("notes".to_owned(), csv::inert(&notes.join(" ")));
    cells
        .into_iter()
        .map(|(name, cell)| (name.to_owned(), cell))
        .chain(marks)
        .chain([notes])
        .collect()
}
