//! The circuits of one position, or of a measurement that a move would make in it.

use std::{num::NonZeroUsize, path::Path};

use ketboard_backends::Terms;
use ketboard_circuits::{Circuit, Device, compile::Mode};
use ketboard_games::{AnyGame, Board, Measurable, Readout};
use ketboard_support::{
    files,
    text::{counted, quote},
};

use super::{Compiler, Tally, decoding};
use crate::{
    backends::counts_reader,
    error::{Error, Result, refuse},
};

/// Which of a position's circuits.
#[derive(Clone, Debug, Default)]
pub enum Selection {
    /// One for each independent part.
    #[default]
    All,
    /// One of those, counted from 1.
    Part(NonZeroUsize),
    /// That of the piece that may be on this square or, in a game whose pieces have names, that started on it.
    Piece(String),
}

/// A position, with the way to compile its circuits.
pub struct PositionCircuits {
    game: Box<dyn AnyGame>,
    /// How they are compiled.
    pub compiler: Compiler,
    /// Whether to add the circuits of the measurements that may follow in the same move. A backend
    /// that has a queue gets those in the same job.
    pub looks_ahead: bool,
}

/// What some counts say of a position.
pub struct Decoded {
    /// Each circuit, with its counts sorted into outcomes.
    pub circuits: Vec<(Readout, Tally)>,
    /// The board, with the chances that its pieces have among the valid shots.
    pub board: Board,
}

/// A game's circuits before compiling. If it `looks_ahead`, those that may be needed follow the rest.
pub(crate) fn sources_of(game: &dyn Measurable, mode: Mode, looks_ahead: bool) -> Vec<Readout> {
    let mut sources = game.readouts(mode);
    if looks_ahead {
        sources.extend(game.readouts_ahead(mode));
    }
    sources
}

impl PositionCircuits {
    pub(crate) fn new(game: Box<dyn AnyGame>, compiler: Compiler) -> Self {
        Self { game, compiler, looks_ahead: false }
    }

    /// The device that they are compiled for, if any.
    pub fn device(&self) -> Option<&Device> {
        self.compiler.device.as_deref()
    }

    /// The circuits as the rules give them in a mode, before compiling.
    pub fn sources(&self, selection: &Selection, mode: Mode) -> Result<Vec<Readout>> {
        match selection {
            Selection::All => Ok(sources_of(&*self.game, mode, self.looks_ahead)),
            Selection::Part(part) => {
                let mut all = sources_of(&*self.game, mode, self.looks_ahead);
                if part.get() > all.len() {
                    let circuits = counted(all.len(), "circuit");
                    return refuse(format!("there is no part {part}: the position has {circuits}"));
                }
                Ok(vec![all.swap_remove(part.get() - 1)])
            }
            Selection::Piece(name) => {
                let name = name.trim().to_lowercase();
                let on_square = || {
                    let holds_it = |readout: &Readout| readout.squares.contains(&name);
                    self.game.readouts(mode).into_iter().find(holds_it)
                };
                let has_names = self.game.board(None).pieces.iter().any(|own| own.name.is_some());
                match self.game.readout_of(&name, mode) {
                    Some(readout) => Ok(vec![readout]),
                    None if has_names => refuse(format!(
                        "no uncertain piece is named `{}`; a name is a starting square",
                        quote(&name)
                    )),
                    None => on_square().map(|own| vec![own]).ok_or_else(|| {
                        Error::Input(format!("no uncertain piece may be on `{}`", quote(&name)))
                    }),
                }
            }
        }
    }

    /// Each circuit compiled by itself, as a backend gets it.
    pub fn compiled(&self, selection: &Selection) -> Result<Vec<Readout>> {
        let sources = self.sources(selection, self.compiler.mode)?;
        sources.into_iter().map(|source| self.compiler.readout(source)).collect()
    }

    /// The circuits compiled onto separate qubits, so that they can be joined into one program.
    pub fn side_by_side(&self, selection: &Selection) -> Result<Vec<Readout>> {
        self.compiler.clone().side_by_side(self.sources(selection, self.compiler.mode)?)
    }

    /// All the circuits side by side, as one. The first one's bits are the lowest.
    pub fn joined(&self) -> Result<Circuit> {
        let parts = self.side_by_side(&Selection::All)?;
        Ok(Circuit::joined(&parts.iter().map(Readout::circuit).collect::<Vec<_>>()))
    }

    /// Reads a file of counts that were obtained elsewhere. `saved_circuits` is the file of the
    /// circuits that gave them, if it was kept.
    pub fn decode(
        &self,
        counts: &Path,
        saved_circuits: Option<&Path>,
        terms: &Terms,
    ) -> Result<Decoded> {
        let mut readouts = self.compiled(&Selection::All)?;
        if let Some(path) = saved_circuits {
            decoding::adopt(&files::read_text(path)?, &mut readouts)
                .map_err(|error| error.within(files::name(path)))?;
        }
        let programs = readouts.iter().map(decoding::program_of).collect::<Result<Vec<_>>>()?;
        let all_counts = counts_reader(terms)
            .read(&files::read_text(counts)?, &programs)
            .map_err(|error| Error::from(error).within(files::name(counts)))?;
        let mut decoded = Decoded { circuits: Vec::new(), board: self.game.board(None) };
        for (readout, counts) in readouts.into_iter().zip(&all_counts) {
            let tally = Tally::of(&readout, &counts.counts());
            let shares = decoding::shares(&tally.outcomes);
            decoded.board.reweigh(&readout.squares, &readout.outcomes, &shares);
            decoded.circuits.push((readout, tally));
        }
        Ok(decoded)
    }
}
