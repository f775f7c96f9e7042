//! Reads a lesson's TOML, fills in each variant, and checks every step of each.

use std::path::Path;

use ketboard_circuits::{Circuit, qasm};
use ketboard_games::Options;
use ketboard_support::{
    files,
    text::{Place, check_encoding, plain, quote},
};
use serde::Deserialize;
use toml::{Table, Value};
use toml_parser::{Source, lexer::TokenKind};

use super::{
    experiment::WrittenExperiment,
    lesson::{Lesson, Remark, Step},
    markdown::Renderer,
    position::{StepPosition, WrittenPosition},
    task_id::TaskId,
    tasks::{
        MOST_GATES, Task, choice::Choice, exercise::WrittenExercise, goal::WrittenGoal,
        number::WrittenNumber,
    },
};
use crate::error::{Error, Result, refuse};

const MOST_BYTES: usize = 1 << 20;
const MOST_STEPS: usize = 100;
const MOST_VARIANTS: usize = 64;
const MOST_VALUE_BYTES: usize = 1000;
/// In a step's `qasm`.
const MOST_QUBITS: usize = 10;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenLesson {
    title: String,
    summary: String,
    #[serde(default)]
    variant: Vec<Options>,
    step: Vec<Table>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenStep {
    text: String,
    position: Option<WrittenPosition>,
    qasm: Option<String>,
    #[serde(default)]
    hint: String,
    #[serde(default)]
    explanation: String,
    #[serde(rename = "move")]
    goal: Option<WrittenGoal>,
    choice: Option<Choice>,
    number: Option<WrittenNumber>,
    program: Option<WrittenExercise>,
    experiment: Option<WrittenExperiment>,
}

/// A lesson's id is its file's name, in a form that suits an address.
pub fn open(path: &Path) -> Result<Lesson> {
    let name = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let id = name.replace(|c: char| !c.is_alphanumeric() && c != '_', "-");
    // Text copied from a web page has no-break spaces, which TOML does not take for spaces.
    let text = files::read_text_within(path, MOST_BYTES)?.replace('\u{a0}', " ");
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    read_in(Some(folder), &id, &text).map_err(|error| error.within(files::name(path)))
}

pub fn read(id: &str, text: &str) -> Result<Lesson> {
    read_in(None, id, text)
}

fn read_in(folder: Option<&Path>, id: &str, text: &str) -> Result<Lesson> {
    for token in Source::new(text).lex().filter(|token| token.kind() != TokenKind::Comment) {
        check_encoding(text, token.span().start()..token.span().end()).map_err(Error::Input)?;
    }
    let WrittenLesson { title, summary, variant: mut variants, step: steps } = toml::from_str(text)
        .or_else(|error: toml::de::Error| {
            let offset = error.span().map_or(0, |span| span.start);
            refuse(Place::of(text, offset).point(&plain(error.message())))
        })?;
    if !(1..=MOST_STEPS).contains(&steps.len()) || variants.len() > MOST_VARIANTS {
        return refuse(format!(
            "a lesson has 1 to {MOST_STEPS} steps, and at most {MOST_VARIANTS} variants"
        ));
    }
    let varies = !variants.is_empty();
    if !varies {
        variants.push(Options::default());
    }
    let mut renderer = Renderer::new(folder);
    let variant = |(seed, values): (u64, &Options)| {
        let step = |(number, written): (usize, &Table)| {
            let place = if varies {
                format!("step {number}, variant {}", seed + 1)
            } else {
                format!("step {number}")
            };
            let task_id = TaskId { lesson: id, step: number, seed };
            checked_step(written, values, task_id, &mut renderer)
                .map_err(|error| error.within(place))
        };
        (1..).zip(&steps).map(step).collect()
    };
    let variants = (0..).zip(&variants).map(variant).collect::<Result<_>>()?;
    Ok(Lesson {
        id: id.to_owned(),
        title,
        summary,
        variants,
        warnings: renderer.warnings.into_iter().collect(),
    })
}

/// Replaces each `{{name}}` in every key and text by the variant's value.
fn filled(value: &Value, values: &Options) -> Result<Value> {
    let entry = |(key, value): (&String, _)| Ok((fill(key, values)?, filled(value, values)?));
    Ok(match value {
        Value::String(text) => Value::String(fill(text, values)?),
        Value::Array(items) => {
            Value::Array(items.iter().map(|item| filled(item, values)).collect::<Result<_>>()?)
        }
        Value::Table(table) => Value::Table(table.iter().map(entry).collect::<Result<_>>()?),
        other => other.clone(),
    })
}

fn fill(text: &str, values: &Options) -> Result<String> {
    let mut whole = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once("{{") {
        whole += before;
        // TeX has double braces too, as in `\frac{{{top}}}{2}` and `{{a+b} \over c}`.
        let name_end = after.find(['{', '}', '\\']).unwrap_or(after.len());
        let is_in_maths =
            whole.matches('$').count() % 2 == 1 || whole.matches("$$").count() % 2 == 1;
        if is_in_maths && !after[name_end..].starts_with("}}") {
            whole.push('{');
            rest = &rest[before.len() + 1..];
            continue;
        }
        let Some((name, after)) = after.split_once("}}") else {
            return refuse(format!("`{{{{{}` is never closed", quote(after)));
        };
        match values.get(&name.trim().to_lowercase()) {
            Some(value) if value.len() <= MOST_VALUE_BYTES => whole += value,
            Some(_) => return refuse(format!("a value is over {MOST_VALUE_BYTES} bytes long")),
            None => return refuse(format!("no [[variant]] value is called `{}`", quote(name))),
        }
        rest = after;
    }
    Ok(whole + rest)
}

fn small_circuit(source: &str) -> Result<Circuit> {
    match qasm::read_within(source, MOST_GATES) {
        Ok((circuit, _)) if circuit.qubits.len().max(circuit.bits.len()) <= MOST_QUBITS => {
            Ok(circuit)
        }
        Ok(_) => refuse(format!("`qasm` has more than the limit of {MOST_QUBITS} qubits or bits")),
        Err(error) => refuse(format!("`qasm`, {error}")),
    }
}

fn boxed(task: Result<impl Task + 'static>) -> Result<Box<dyn Task>> {
    Ok(Box::new(task?))
}

fn checked_step(
    written: &Table,
    values: &Options,
    task_id: TaskId,
    renderer: &mut Renderer,
) -> Result<Step> {
    let written: WrittenStep = filled(&Value::Table(written.clone()), values)?
        .try_into()
        .map_err(|error: toml::de::Error| Error::Input(plain(error.to_string().trim())))?;
    let position = written.position.map(StepPosition::replay).transpose()?;
    let circuit = written.qasm.as_deref().map(small_circuit).transpose()?;
    let board = position.as_ref();
    let circuit = circuit.as_ref();
    let tasks = [
        written.goal.map(|goal| boxed(goal.checked(board))),
        written.choice.map(|choice| boxed(choice.checked(renderer))),
        written.number.map(|number| boxed(number.checked(board, circuit))),
        written.program.map(|exercise| boxed(exercise.checked(task_id))),
        written.experiment.map(|experiment| boxed(experiment.checked(board, circuit))),
    ];
    let mut tasks = tasks.into_iter().flatten();
    let task = tasks.next().transpose()?;
    if tasks.next().is_some() {
        return refuse("a step has one task at most; start another [[step]]");
    }
    if let Some(task) = &task {
        let verdict = task.judge(task_id, &task.model(task_id)?);
        if !verdict.passed {
            return refuse(format!("the model answer does not pass: {}", verdict.message));
        }
    }
    let WrittenStep { text, qasm, hint, explanation, .. } = written;
    let html = renderer.markdown(&text);
    let [hint, explanation] = [hint, explanation].map(|text| {
        let text = text.trim().to_owned();
        Remark { html: renderer.plain_text(&text), text }
    });
    Ok(Step { html, position, qasm, task, hint, explanation })
}
