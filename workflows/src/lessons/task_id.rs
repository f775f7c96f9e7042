//! Names one student's copy of a task. A starter carries it, so that the file grades itself.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TaskId<'a> {
    pub lesson: &'a str,
    pub step: usize,
    pub seed: u64,
}

impl fmt::Display for TaskId<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "// ketboard lesson {} step {} seed {}", self.lesson, self.step, self.seed)
    }
}

impl<'a> TaskId<'a> {
    /// The first one in a program.
    pub fn find(program: &'a str) -> Option<Self> {
        program.lines().find_map(|line| {
            let words: Vec<&str> = line.split_once("//")?.1.split_whitespace().take(7).collect();
            let ["ketboard", "lesson", lesson, "step", step, "seed", seed] = words[..] else {
                return None;
            };
            Some(Self { lesson, step: step.parse().ok()?, seed: seed.parse().ok()? })
        })
    }
}
