//! The built-in lessons, and a teacher's.

use std::{
    fs,
    path::{Path, PathBuf},
};

use ketboard_support::{
    files,
    text::{quote, suggestion},
};

use super::{
    file,
    lesson::{Lesson, Listing},
};
use crate::error::{Error, Result, refuse};

macro_rules! embedded {
    ($($id:literal)*) => { &[$(($id, include_str!(concat!("../../lessons/", $id, ".toml")))),*] };
}

/// In the order of a course.
const BUILT_IN: &[(&str, &str)] = embedded!(
    "qubit" "split" "measure" "entangle" "merge" "circuit" "slide" "compile" "noise"
    "entropy" "cloud-or-hidden"
    "bb84" "bell-test"
);

/// Lessons that have passed all their checks.
pub struct Library(Vec<Lesson>);

impl Library {
    /// Those that come with ketboard.
    pub fn built_in() -> Result<Self> {
        BUILT_IN.iter().map(read_built_in).collect::<Result<_>>().map(Self)
    }

    /// Adds every `.toml` file in a folder, in the order of their names.
    pub fn with_folder(mut self, folder: &Path) -> Result<Self> {
        let mut paths: Vec<PathBuf> = fs::read_dir(folder)
            .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect())
            .or_else(|error| refuse(format!("cannot read {}: {error}", files::name(folder))))?;
        paths.retain(|path| is_lesson_file(path));
        paths.sort();
        if paths.is_empty() {
            return refuse(format!("{} holds no .toml lesson", files::name(folder)));
        }
        for path in paths {
            let lesson = file::open(&path)?;
            if self.lesson(&lesson.id).is_ok() {
                let name = files::name(&path);
                let id = lesson.id;
                return refuse(format!(
                    "{name}: there is a lesson `{id}` already; rename the file"
                ));
            }
            self.0.push(lesson);
        }
        Ok(self)
    }

    /// One lesson, by a built-in id or the path of its file, without loading the others.
    pub fn open(name: &Path) -> Result<Lesson> {
        let word = name.to_string_lossy();
        match BUILT_IN.iter().find(|(id, _)| id.eq_ignore_ascii_case(&word)) {
            Some(row) => read_built_in(row),
            None if name.exists() || is_lesson_file(name) => file::open(name),
            None => Err(unknown(&word, BUILT_IN.iter().map(|(id, _)| *id).collect())),
        }
    }

    /// The [warnings](Lesson::warnings) of them all, each with its lesson's id.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.0
            .iter()
            .flat_map(|lesson| lesson.warnings.iter().map(|own| format!("{}: {own}", lesson.id)))
    }

    /// Each one's title and summary.
    pub fn list(&self) -> Vec<Listing<'_>> {
        self.0.iter().map(Lesson::listing).collect()
    }

    /// The one with this id.
    pub fn lesson(&self, id: &str) -> Result<&Lesson> {
        let found = self.0.iter().find(|lesson| lesson.id == id);
        found.ok_or_else(|| unknown(id, self.0.iter().map(|lesson| lesson.id.as_str()).collect()))
    }
}

fn read_built_in((id, text): &(&str, &str)) -> Result<Lesson> {
    file::read(id, text).map_err(|error| error.within(format!("{id}.toml")))
}

/// Editors and file managers leave hidden files beside the real ones.
fn is_lesson_file(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml"))
        && path.file_name().is_some_and(|name| !name.to_string_lossy().starts_with('.'))
}

fn unknown(id: &str, known: Vec<&str>) -> Error {
    let all = known.join(", ");
    let hint = suggestion(id, known);
    Error::Input(format!("there is no lesson `{}` (there are: {all}){hint}", quote(id)))
}
