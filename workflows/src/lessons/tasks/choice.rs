//! One right option among wrong ones.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::task::{Task, TaskView};
use crate::{
    error::{Result, refuse},
    lessons::{markdown::Renderer, task_id::TaskId, verdict::Verdict},
    seed::digest,
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Choice {
    right: String,
    wrong: Vec<String>,
    /// Each option as HTML.
    #[serde(skip)]
    html: BTreeMap<String, String>,
}

impl Choice {
    pub fn checked(mut self, renderer: &mut Renderer) -> Result<Self> {
        if self.wrong.is_empty() || self.wrong.contains(&self.right) {
            return refuse("`wrong` must list at least one option, and not the right one");
        }
        let options = self.wrong.iter().chain([&self.right]);
        self.html = options.map(|option| (option.clone(), renderer.plain_text(option))).collect();
        Ok(self)
    }

    /// The order depends on the seed alone, so that another version grades the same index alike.
    fn options(&self, seed: u64) -> Vec<&String> {
        let mut options: Vec<_> = self.wrong.iter().chain([&self.right]).collect();
        options.sort_by_cached_key(|option| digest(&format!("{seed} {option}")));
        options
    }
}

impl Task for Choice {
    fn view(&self, task_id: TaskId) -> TaskView {
        let options = Vec::from_iter(self.options(task_id.seed).into_iter().cloned());
        let options_html = options.iter().map(|option| self.html[option].clone()).collect();
        TaskView::Choice { options, options_html }
    }

    fn judge(&self, task_id: TaskId, answer: &str) -> Verdict {
        let options = self.options(task_id.seed);
        match answer.trim().parse().ok().and_then(|index: usize| options.get(index)) {
            Some(&option) if *option == self.right => Verdict::pass("Right."),
            Some(_) => Verdict::fail("Not that one."),
            None => Verdict::fail(format!("Choose an option from 0 to {}.", self.wrong.len())),
        }
    }

    fn model(&self, task_id: TaskId) -> Result<String> {
        let before = self.options(task_id.seed).into_iter().take_while(|&own| *own != self.right);
        Ok(before.count().to_string())
    }
}
