//! Grades what students hand in: downloaded answers, or one program.

use std::path::{Path, PathBuf};

use ketboard_backends::{Error as BackendError, User};
use ketboard_support::{files, json, text::quote};

use super::{
    answers::Answers,
    grades::{Grade, Grades},
    lesson::Lesson,
    task_id::TaskId,
};
use crate::error::{Result, refuse};

const MOST_BYTES: usize = 1 << 20;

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
            .filter(|(task_id, _)| self.step.is_none_or(|step| step == task_id.step))
            .filter_map(|(task_id, task)| Some((task_id.step, task.starter(task_id)?)))
    }

    /// The starter of its first program step.
    pub fn starter(&self, seed: u64) -> Result<String> {
        match self.starters(seed).next() {
            Some((_, starter)) => Ok(starter),
            None => self.no_program(),
        }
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
        if text.trim().is_empty() {
            return refuse("the file is empty");
        }
        let (answers, steps) = if is_json || json::opening(&text).starts_with('{') {
            (Answers::read(&text)?, self.steps()?)
        } else {
            let TaskId { lesson, step, seed } = self.task_of(&text, user)?;
            (Answers::new(lesson, seed).with([(step, text.clone())]), vec![step])
        };
        let Answers { lesson, seed, student, .. } = &answers;
        grade.student = quote(student.trim());
        grade.seed = Some(*seed);
        if lesson.trim().to_lowercase() != self.lesson.id {
            let theirs = quote(lesson);
            let ours = &self.lesson.id;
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
    fn task_of<'a>(&'a self, program: &'a str, user: &dyn User) -> Result<TaskId<'a>> {
        if let Some(task_id) = TaskId::find(program) {
            return match self.step.filter(|&set| set != task_id.step) {
                Some(set) => refuse(format!("it answers step {}, not {set}", task_id.step)),
                None => Ok(task_id),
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
        match self.seed {
            Some(seed) => Ok(TaskId { lesson: &self.lesson.id, step, seed }),
            None if self.lesson.variants.len() == 1 => {
                Ok(TaskId { lesson: &self.lesson.id, step, seed: 0 })
            }
            None => {
                let setting = user.setting_name("seed");
                refuse(format!("{lacks} {setting} must say which variant it answers"))
            }
        }
    }
}
