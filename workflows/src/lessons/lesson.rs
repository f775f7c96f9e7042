//! A checked lesson, and all that a front end may ask of it.

use ketboard_games::Options;
use serde::Serialize;

use super::{
    answers::Answers,
    experiment::Experiment,
    position::StepPosition,
    task_id::TaskId,
    tasks::{MOST_ANSWER_BYTES, Task, TaskView},
    verdict::Verdict,
};
use crate::error::{Result, refuse};

/// A lesson that has passed all its checks.
pub struct Lesson {
    /// The name of its file, without the ending.
    pub id: String,
    /// Its title.
    pub title: String,
    /// What it teaches, in a sentence.
    pub summary: String,
    /// What of its text cannot be shown as it was meant, such as an image that is missing.
    pub warnings: Vec<String>,
    /// The steps of each variant. There is at least one, and all have the same kinds of step.
    pub(super) variants: Vec<Vec<Step>>,
}

pub(super) struct Step {
    pub html: String,
    pub position: Option<StepPosition>,
    pub qasm: Option<String>,
    pub task: Option<Box<dyn Task>>,
    /// Follows the verdict on a wrong answer.
    pub hint: Remark,
    /// Follows the verdict on a right one.
    pub explanation: Remark,
}

pub(super) struct Remark {
    pub text: String,
    pub html: String,
}

/// `{"id": "split", "title": "Split", "summary": "…", "steps": 4}`
#[derive(Serialize)]
#[cfg_attr(feature = "_typescript", derive(ts_rs::TS))]
pub struct Listing<'a> {
    id: &'a str,
    title: &'a str,
    summary: &'a str,
    steps: usize,
}

/// A lesson as one student sees it, with no answers.
///
/// ```json
/// {"id": "split", "title": "Split", "summary": "…", "seed": 1,
///  "steps": [{"number": 1, "html": "<p>…</p>",
///             "position": {"game": "checkers", "options": {"level": "3"}, "moves": ["c3^b4d4"]},
///             "qasm": null, "task": {"kind": "number"}}],
///  "download": {"format": 1, "lesson": "split", "seed": 1, "student": "", "answers": {}}}
/// ```
///
/// `position`, `qasm` and `task` may be null. `docs/lessons.md` has the shapes of tasks.
#[derive(Serialize)]
#[cfg_attr(feature = "_typescript", derive(ts_rs::TS))]
pub struct LessonView<'a> {
    id: &'a str,
    title: &'a str,
    summary: &'a str,
    seed: u64,
    steps: Vec<StepView<'a>>,
    download: Answers,
}

#[derive(Serialize)]
#[cfg_attr(feature = "_typescript", derive(ts_rs::TS))]
struct StepView<'a> {
    number: usize,
    html: &'a str,
    position: Option<&'a StepPosition>,
    qasm: Option<&'a str>,
    task: Option<TaskView>,
}

impl Lesson {
    pub(super) fn listing(&self) -> Listing<'_> {
        let Self { id, title, summary, .. } = self;
        Listing { id, title, summary, steps: self.steps(0).count() }
    }

    pub(super) fn steps(&self, seed: u64) -> impl Iterator<Item = (TaskId<'_>, &Step)> {
        let steps = &self.variants[(seed % self.variants.len() as u64) as usize];
        (1..).map(move |step| TaskId { lesson: &self.id, step, seed }).zip(steps)
    }

    pub(super) fn tasks(&self, seed: u64) -> impl Iterator<Item = (TaskId<'_>, &dyn Task)> {
        self.steps(seed).filter_map(|(task_id, step)| Some((task_id, step.task.as_deref()?)))
    }

    fn task(&self, number: usize, seed: u64) -> Result<(TaskId<'_>, &Step, &dyn Task)> {
        match self.steps(seed).find(|(task_id, _)| task_id.step == number) {
            Some((task_id, step @ Step { task: Some(task), .. })) => Ok((task_id, step, &**task)),
            _ => refuse(format!("the lesson `{}` has no task at step {number}", self.id)),
        }
    }

    /// The numbers of the steps that have a task.
    pub fn graded_steps(&self) -> Vec<usize> {
        self.tasks(0).map(|(task_id, _)| task_id.step).collect()
    }

    /// The variant that a seed chooses, with no answers.
    pub fn view(&self, seed: u64) -> LessonView<'_> {
        let steps = self.steps(seed).map(|(task_id, step)| StepView {
            number: task_id.step,
            html: &step.html,
            position: step.position.as_ref(),
            qasm: step.qasm.as_deref(),
            task: step.task.as_ref().map(|task| task.view(task_id)),
        });
        let Self { id, title, summary, .. } = self;
        LessonView {
            id,
            title,
            summary,
            seed,
            steps: steps.collect(),
            download: Answers::new(id, seed),
        }
    }

    /// Any answer gets a verdict. It is an error only if the step has no task.
    pub fn judge(&self, step: usize, seed: u64, answer: &str) -> Result<Verdict> {
        let (task_id, step, task) = self.task(step, seed)?;
        if answer.len() > MOST_ANSWER_BYTES {
            let most = MOST_ANSWER_BYTES >> 10;
            return Ok(Verdict::fail(format!("The answer is over the limit of {most} KiB.")));
        }
        let mut verdict = task.judge(task_id, answer);
        let remark = if verdict.passed { &step.explanation } else { &step.hint };
        verdict.remark.clone_from(&remark.text);
        verdict.remark_html.clone_from(&remark.html);
        Ok(verdict)
    }

    /// A step's experiment, with the controls as the student has set them.
    pub fn experiment(&self, step: usize, seed: u64, controls: &Options) -> Result<Experiment> {
        match self.task(step, seed)?.2.experiment() {
            Some(setup) => Experiment::new(setup, controls),
            None => refuse(format!("step {step} of `{}` is not an experiment", self.id)),
        }
    }

    /// Every variant's experiments, with their controls as they start and as they are solved.
    #[cfg(feature = "cloud")]
    pub(crate) fn experiments(&self) -> Result<Vec<Experiment>> {
        let mut experiments = Vec::new();
        for setup in
            self.variants.iter().flatten().filter_map(|step| step.task.as_ref()?.experiment())
        {
            for controls in [&Options::default(), &setup.solution] {
                experiments.push(Experiment::new(setup, controls)?);
            }
        }
        Ok(experiments)
    }

    /// A file of model answers.
    pub fn key(&self, seed: u64) -> Result<Answers> {
        let models =
            self.tasks(seed).map(|(task_id, task)| Ok((task_id.step, task.model(task_id)?)));
        Ok(Answers::new(&self.id, seed).with(models.collect::<Result<Vec<_>>>()?))
    }
}
