//! Grades what students hand in: downloaded answers, or one program.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use ketboard_backends::{Error as BackendError, User};
use ketboard_support::{files, json, text::quote};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Grade, Grades, lesson::Lesson, stamp::Stamp};
use crate::error::{Error, Result, refuse};

const FORMAT: u32 = 1;
const MOST_BYTES: usize = 1 << 20;

/// `{"format": 1, "lesson": "split", "seed": 1, "student": "Ada", "answers": {"2": "c3^b4d4"}}`
#[derive(Debug, Serialize, Deserialize)]
pub struct Answers {
    format: u32,
    lesson: String,
    seed: u64,
    #[serde(default)]
    student: String,
    /// Text, by step number. Whoever edits the file may leave the quotes off a number.
    answers: BTreeMap<usize, Value>,
}

impl Answers {
    pub(super) fn new(lesson: &str, seed: u64) -> Self {
        let (student, answers) = Default::default();
        Self { format: FORMAT, lesson: lesson.to_owned(), seed, student, answers }
    }

    pub(super) fn with(mut self, answers: impl IntoIterator<Item = (usize, String)>) -> Self {
        self.answers.extend(answers.into_iter().map(|(step, text)| (step, text.into())));
        self
    }

    fn read(text: &str) -> Result<Self> {
        let answers: Self = json::read(text, "file of answers").map_err(Error::Input)?;
        match answers.format {
            FORMAT => Ok(answers),
            other => refuse(format!("it has format {other}, and this version reads {FORMAT}")),
        }
    }

    fn text(&self, step: usize) -> Option<String> {
        let answer = self.answers.get(&step).filter(|answer| !answer.is_null())?;
        Some(answer.as_str().map_or_else(|| answer.to_string(), String::from))
    }
}

/// A lesson, and the seed and step that the teacher has set, if any.
pub struct Assignment<'a> {
    /// The lesson.
    pub lesson: &'a Lesson,
    /// The variant, for programs that do not name theirs. Files that name another are refused.
    pub seed: Option<u64>,
    /// The only step to grade.
    pub step: Option<usize>,
}

impl Assignment<'_> {
    /// The steps that it covers.
    pub fn steps(&self) -> Result<Vec<usize>> {
        let all = self.lesson.graded_steps();
        match self.step {
            None => Ok(all),
            Some(step) if all.contains(&step) => Ok(vec![step]),
            Some(step) => refuse(format!("step {step} has no task; the tasks are at {all:?}")),
        }
    }

    /// Each program step that it covers, with its starter.
    fn starters(&self, seed: u64) -> impl Iterator<Item = (usize, String)> {
        let tasks = self.lesson.tasks(seed);
        tasks
            .filter(|(stamp, _)| self.step.is_none_or(|step| step == stamp.step))
            .filter_map(|(stamp, task)| Some((stamp.step, task.starter(stamp)?)))
    }

    /// The starter of its first program step.
    pub fn starter(&self, seed: u64) -> Result<String> {
        let first = self.starters(seed).next();
        first.map_or_else(|| self.no_program(), |(_, starter)| Ok(starter))
    }

    fn no_program<T>(&self) -> Result<T> {
        let place = self.step.map(|step| format!(" at step {step}")).unwrap_or_default();
        refuse(format!("the lesson `{}` asks for no program{place}", self.lesson.id))
    }

    /// Every file gets a grade, if only one that says what is wrong with the file.
    pub fn grade(&self, paths: &[PathBuf], user: &dyn User) -> Result<Grades> {
        let mut grades =
            Grades { lesson: self.lesson.id.clone(), steps: self.steps()?, files: Vec::new() };
        for path in paths {
            let mut grade = Grade { file: files::name(path), ..Grade::default() };
            if let Err(error) = self.fill_in(&mut grade, path, user) {
                grade.error = Some(error.to_string());
            }
            BackendError::if_interrupted()?;
            grades.files.push(grade);
        }
        Ok(grades)
    }

    fn fill_in(&self, grade: &mut Grade, path: &Path, user: &dyn User) -> Result {
        let text = files::read_text_within(path, MOST_BYTES)?;
        let is_json = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"));
        let (answers, steps) = match is_json || json::opening(&text).starts_with('{') {
            _ if text.trim().is_empty() => return refuse("the file is empty"),
            true => (Answers::read(&text)?, self.steps()?),
            false => {
                let Stamp { lesson, step, seed } = self.stamp_of(&text, user)?;
                (Answers::new(lesson, seed).with([(step, text.clone())]), vec![step])
            }
        };
        let Answers { lesson, seed, student, .. } = &answers;
        (grade.student, grade.seed) = (quote(student.trim()), Some(*seed));
        if lesson.trim().to_lowercase() != self.lesson.id {
            let (theirs, ours) = (quote(lesson), &self.lesson.id);
            return refuse(format!("it answers the lesson `{theirs}`, not `{ours}`"));
        }
        if let Some(set) = self.seed.filter(|set| set != seed) {
            return refuse(format!("it was made for seed {seed}, not {set}"));
        }
        let tasks = self.lesson.graded_steps();
        if let Some(step) = answers.answers.keys().find(|step| !tasks.contains(step)) {
            return refuse(format!("it answers step {step}, which has no task in this lesson"));
        }
        let verdict = |step| {
            let judged = answers.text(step).map(|text| self.lesson.judge(step, *seed, &text));
            Ok((step, judged.transpose()?))
        };
        grade.steps = steps.into_iter().map(verdict).collect::<Result<_>>()?;
        grade.passed = grade.steps.values().flatten().filter(|verdict| verdict.passed).count();
        grade.total = grade.steps.len();
        Ok(())
    }

    /// What a program answers: what its comment says, or else what the teacher has set.
    fn stamp_of<'a>(&'a self, program: &'a str, user: &dyn User) -> Result<Stamp<'a>> {
        if let Some(stamp) = Stamp::find(program) {
            return match self.step.filter(|&set| set != stamp.step) {
                Some(set) => refuse(format!("it answers step {}, not {set}", stamp.step)),
                None => Ok(stamp),
            };
        }
        let lacks = "it lacks its starter's `// ketboard lesson` comment, so";
        let step = match self.starters(0).map(|(step, _)| step).collect::<Vec<_>>()[..] {
            [] => return self.no_program(),
            [only] => only,
            ref steps => {
                let setting = user.setting_name("step");
                return refuse(format!("{lacks} {setting} must name one of {steps:?}"));
            }
        };
        match self.seed.or((self.lesson.variants.len() == 1).then_some(0)) {
            Some(seed) => Ok(Stamp { lesson: &self.lesson.id, step, seed }),
            None => {
                let setting = user.setting_name("seed");
                refuse(format!("{lacks} {setting} must say which variant it answers"))
            }
        }
    }
}
