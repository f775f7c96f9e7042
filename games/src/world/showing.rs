//! A world's board and circuits.

use std::fmt;

use ketboard_circuits::{Circuit, compile::Mode};

use super::{NO_GAME, World, error::Result};
use crate::{
    Board, Measurable, Outcome, Piece, Readout, Side,
    pictures::text::{Screen, draw},
};

impl World {
    /// Its cells, and what may stand on them.
    pub(crate) fn board(&self) -> Board {
        let names = &self.contents.names;
        let mut pieces = Vec::new();
        let mut cell = 0;
        for (rank, row) in names.rows.iter().enumerate() {
            for file in (0..row.len()).filter(|&file| !row[file].is_empty()) {
                let ways = self.contents.ways(&[cell]).unwrap_or_default();
                for (kind, chance) in ways.iter().filter_map(|(way, own)| Some((way[0]?, *own))) {
                    let letter = names.letters[kind];
                    pieces.push(Piece {
                        file,
                        rank,
                        side: if kind % 2 == 0 { Side::White } else { Side::Black },
                        glyph: letter,
                        letter,
                        chance,
                        quantum: ways.len() > 1,
                        mark: None,
                        name: None,
                    });
                }
                cell += 1;
            }
        }
        let is_shortened = |(letter, kind): &(&char, &String)| {
            names.kinds.len() > 1 && letter.to_string() != **kind
        };
        let legend = names.letters.iter().zip(&names.kinds).filter(is_shortened);
        Board {
            size: names.rows.iter().map(Vec::len).fold(names.rows.len(), usize::max),
            pieces,
            notes: legend.map(|(letter, kind)| format!("{letter} is {kind}")).collect(),
            layout: Some(names.layout()),
        }
    }

    /// It as an SVG picture.
    pub fn svg(&self) -> String {
        self.board().svg()
    }

    /// A circuit for each independent part of it. They decide nothing.
    pub(crate) fn showing(
        &self,
        game: &str,
        cells: impl IntoIterator<Item = usize>,
        mode: Mode,
    ) -> Vec<Readout> {
        let parts = self.contents.parts(cells);
        if parts.is_empty() {
            let only = Outcome::new("certain", 1.0, "nothing here is uncertain".into());
            return vec![Readout::numbered(
                &format!("{game}: the position"),
                mode,
                Vec::new(),
                vec![only],
            )];
        }
        parts.iter().map(|part| part.showing(game, self.next_number() - 1, mode)).collect()
    }

    /// For each independent part, gates that leave its true state, unless they would be too many.
    pub(crate) fn true_parts(&self, game: &str) -> Vec<Option<Circuit>> {
        let parts = self.contents.parts(0..self.cells().len());
        parts.iter().map(|part| part.true_state(game, self.next_number() - 1)).collect()
    }

    /// What measuring some cells would run, before compiling. If they are all certain, it is the
    /// circuit that shows how they came to be.
    #[doc(hidden)]
    pub fn readouts(&self, cells: &[&str], mode: Mode) -> Result<Vec<Readout>> {
        let asking = self.asking(cells)?;
        Ok(if asking.is_answered() {
            self.showing(NO_GAME, asking.cells, mode)
        } else {
            asking.readouts(mode)
        })
    }
}

impl fmt::Display for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(
            draw(&self.board(), Side::White, Screen { colour: false, width: 88 }).trim_end(),
        )
    }
}
