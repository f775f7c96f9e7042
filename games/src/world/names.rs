//! A world's cells and kinds of piece. Each pair of them is a slot, which is a qubit: 1 if that cell
//! holds that kind.

use std::ops::Range;

use ketboard_support::text::{plain, quote, suggestion};
use rustc_hash::FxHashMap;

use super::error::{Result, refuse};
use crate::CellLayout;

const MOST_CELLS: usize = 10_000;
const MOST_KINDS: usize = 32;
const LONGEST_NAME: usize = 60;

pub struct Names {
    /// As they are drawn. An empty name is a gap.
    pub rows: Vec<Vec<String>>,
    pub cells: Vec<String>,
    pub kinds: Vec<String>,
    /// What stands for each kind in a picture.
    pub letters: Vec<char>,
    places: FxHashMap<String, usize>,
}

/// Refuses text that could not stand in a move or its outcome.
pub fn check_name(what: &str, name: &str) -> Result {
    if name.is_empty()
        || name.len() > LONGEST_NAME
        || plain(name).trim() != name
        || name.contains('@')
    {
        return refuse(format!(
            "a {what} is one line of 1 to {LONGEST_NAME} bytes, with no `@` and no space at its ends, not `{}`",
            quote(name)
        ));
    }
    Ok(())
}

fn places_of(what: &str, names: &[String], most: usize) -> Result<FxHashMap<String, usize>> {
    if !(1..=most).contains(&names.len()) {
        return refuse(format!("a world has from 1 to {most} {what}s, not {}", names.len()));
    }
    let mut places = FxHashMap::default();
    for (place, name) in names.iter().enumerate() {
        check_name(what, name)?;
        if places.insert(name.clone(), place).is_some() {
            return refuse(format!("the {what} `{name}` is named twice"));
        }
    }
    Ok(places)
}

/// Each kind takes the first of its own letters that is still free.
fn letters_of(kinds: &[String]) -> Vec<char> {
    if kinds == ["piece"] {
        return vec!['●'];
    }
    let mut letters = Vec::new();
    for kind in kinds {
        let mut choices = kind.chars().chain('A'..='Z').chain('a'..='z');
        let free = choices.find(|own| !own.is_whitespace() && !letters.contains(own));
        letters.extend(free);
    }
    letters
}

fn unknown<T>(what: &str, name: &str, known: &[String]) -> Result<T> {
    let hint = suggestion(name, known.iter().map(String::as_str));
    refuse(format!("there is no {what} `{}`{hint}", quote(name)))
}

impl Names {
    pub fn new(rows: Vec<Vec<String>>, kinds: Vec<String>) -> Result<Self> {
        let cells = Vec::from_iter(rows.iter().flatten().filter(|own| !own.is_empty()).cloned());
        let places = places_of("cell", &cells, MOST_CELLS)?;
        places_of("kind", &kinds, MOST_KINDS)?;
        Ok(Self { letters: letters_of(&kinds), rows, cells, kinds, places })
    }

    pub fn cell(&self, name: &str) -> Result<usize> {
        self.places.get(name).map_or_else(|| unknown("cell", name, &self.cells), |&own| Ok(own))
    }

    /// Those of some names, none of which may come twice.
    pub fn distinct_cells(&self, names: &[impl AsRef<str>]) -> Result<Vec<usize>> {
        let mut cells = Vec::new();
        for name in names.iter().map(AsRef::as_ref) {
            let cell = self.cell(name)?;
            if cells.contains(&cell) {
                return refuse(format!("the cell `{name}` is used twice"));
            }
            cells.push(cell);
        }
        Ok(cells)
    }

    /// Without a name it is the first.
    pub fn kind(&self, name: Option<&str>) -> Result<usize> {
        let Some(name) = name else { return Ok(0) };
        let place = self.kinds.iter().position(|own| own == name);
        place.map_or_else(|| unknown("kind", name, &self.kinds), Ok)
    }

    pub fn slot_count(&self) -> usize {
        self.cells.len() * self.kinds.len()
    }

    pub fn slot(&self, cell: usize, kind: usize) -> usize {
        cell * self.kinds.len() + kind
    }

    pub fn slots(&self, cell: usize) -> Range<usize> {
        self.slot(cell, 0)..self.slot(cell + 1, 0)
    }

    pub fn cell_of(&self, slot: usize) -> usize {
        slot / self.kinds.len()
    }

    /// Such as `b2`, or `b2:X` if there are several kinds.
    pub fn slot_name(&self, slot: usize) -> String {
        let cell = &self.cells[self.cell_of(slot)];
        match &self.kinds[..] {
            [_] => cell.clone(),
            kinds => format!("{cell}:{}", kinds[slot % kinds.len()]),
        }
    }

    pub fn layout(&self) -> CellLayout {
        let kinds = self.letters.iter().copied().zip(self.kinds.iter().cloned());
        CellLayout { rows: self.rows.clone(), kinds: kinds.collect() }
    }
}
