//! The parts that the workflows' requests share. They are plain data, as a user gave them.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use ketboard_backends::Program;
use ketboard_circuits::compile::Mode;
use ketboard_games::GameType;

use crate::tolerance::Tolerance;

/// A position, by what leads to it.
#[derive(Clone, Debug, Default)]
pub struct Position {
    /// The game's name. A saved game needs none.
    pub game: Option<String>,
    /// The game's options, each a name and a value.
    pub options: Vec<(String, String)>,
    /// A saved game to start from or, with `game`, move text such as PDN.
    pub file: Option<PathBuf>,
    /// Which game of that file, counted from 1, if it holds several.
    pub pick: Option<usize>,
    /// The moves to play from there. Each may carry its outcomes, as in `d4xf6@b4`.
    pub moves: Vec<String>,
    /// Games that are not built in, which `game` or the saved game may name.
    pub own_games: Vec<&'static GameType>,
}

/// How measurements are made.
#[derive(Clone, Debug, Default)]
pub struct Measuring {
    /// Makes simulators and agents repeat themselves.
    pub seed: Option<u64>,
    /// How to compile. The default is a saved game's own mode, or else `faithful`.
    pub mode: Option<Mode>,
    /// The only physical qubits to use.
    pub qubits: Option<Vec<usize>>,
    /// The most bias that a deciding circuit may have on a device. The default is a saved game's own.
    pub tolerance: Option<Tolerance>,
}

/// What a game collects for a review, beyond the shots that decide it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Collecting {
    /// Shots of each circuit. The default is a saved game's own number, or else just enough.
    pub shots: Option<usize>,
    /// Whether to run every merge too. A saved game that does so goes on doing so.
    pub verify: bool,
}

/// What a comparison runs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Subject {
    /// The circuits of a position.
    Position(Position),
    /// The first measurement that a move would make in a position.
    Move(Position, String),
    /// The position after each move of a game.
    Trace(Position),
    /// Each measurement and merge of a game.
    Game(Position),
    /// A whole game as one program, with its measurements in mid-circuit.
    FromStart(Position),
    /// A program, with a name for the report.
    Program(String, Arc<Program>),
    /// A file of OpenQASM.
    ProgramFile(PathBuf),
    /// Each position of a file, or of the built-in set `graded`.
    Positions(PathBuf),
    /// A piece that is split, has its phase turned in this many steps, and is merged.
    Fringe(u16),
}

impl Subject {
    /// The file that it reads, if any.
    pub fn file(&self) -> Option<&Path> {
        match self {
            Self::Position(position)
            | Self::Move(position, _)
            | Self::Trace(position)
            | Self::FromStart(position)
            | Self::Game(position) => position.file.as_deref(),
            Self::ProgramFile(path) | Self::Positions(path) => Some(path),
            Self::Program(..) | Self::Fringe(_) => None,
        }
    }
}
