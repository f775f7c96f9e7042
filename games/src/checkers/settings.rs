//! The options of checkers, and what the three dialects disagree on.

use std::f64::consts::FRAC_1_SQRT_2;

use num_complex::Complex64;

use super::squares::{Square, Squares};
use crate::{OptionSpec, Options, Side};

pub const OPTIONS: &[OptionSpec] = &[
    OptionSpec {
        name: "level",
        default: "3",
        meaning: "0 draughts, 1 adds splits, 2 entanglement, 3 merges",
        choices: &["0", "1", "2", "3"],
    },
    OptionSpec {
        name: "size",
        default: "8",
        meaning: "squares along a side, 4 to 16",
        choices: &[],
    },
    OptionSpec {
        name: "rows",
        default: "3",
        meaning: "rows of men a side, at most (size - 1)/2",
        choices: &[],
    },
    OptionSpec {
        name: "draw",
        default: "40",
        meaning: "moves without a capture that draw; 0 for no limit",
        choices: &[],
    },
    OptionSpec {
        name: "rules",
        default: "standard",
        meaning: "the dialect: standard, cheqqers or paper",
        choices: &["standard", "cheqqers", "paper"],
    },
    OptionSpec {
        name: "fen",
        default: "the start",
        meaning: "side to move and pieces, such as W:Wc3,Ke3:Bd4",
        choices: &[],
    },
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Standard,
    Cheqqers,
    Paper,
}

const DIALECTS: [&str; 3] = ["standard", "cheqqers", "paper"];

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub level: u8,
    pub size: u8,
    rows: u8,
    pub draw: u32,
    pub dialect: Dialect,
}

/// Where the pieces stand before the first move.
pub struct Setup {
    pub sides: [Squares; 2],
    pub kings: Squares,
    pub side: Side,
}

impl Settings {
    pub fn read(options: &Options) -> Result<Self, String> {
        let size = options.number("size", 8, 4..=16)?;
        let most_rows = (size - 1) / 2;
        Ok(Self {
            level: options.number("level", 3, 0..=3)? as u8,
            size: size as u8,
            rows: options.number("rows", most_rows.min(3), 1..=most_rows)? as u8,
            draw: options.number("draw", 40, 0..=1_000_000_000)?,
            dialect: [Dialect::Standard, Dialect::Cheqqers, Dialect::Paper]
                [options.choice("rules", &DIALECTS)?],
        })
    }

    pub fn options(&self) -> Options {
        let numbers = [
            ("level", self.level.into()),
            ("size", self.size.into()),
            ("rows", self.rows.into()),
            ("draw", self.draw),
        ];
        let mut options: Options = numbers.into_iter().collect();
        options.set("rules", DIALECTS[self.dialect as usize]);
        options
    }

    pub fn start(&self) -> Setup {
        let homes = [0..self.rows, self.size - self.rows..self.size];
        Setup {
            sides: homes.map(|ranks| Squares::on_ranks(ranks, self.size)),
            kings: Squares::NONE,
            side: Side::White,
        }
    }

    pub fn is_far_rank(&self, square: Square, side: Side) -> bool {
        square.rank() == if side == Side::White { self.size - 1 } else { 0 }
    }
}

impl Dialect {
    /// Two squares in board order, as the rules' *first* and *second*.
    pub fn first_and_second(self, [earlier, later]: [Square; 2], mover: Side) -> [Square; 2] {
        if self == Self::Standard && mover == Side::Black {
            [later, earlier]
        } else {
            [earlier, later]
        }
    }

    /// What a split gives to first and second.
    pub fn split(self) -> [Complex64; 2] {
        match self {
            Self::Standard => [Complex64::new(0.5, 0.5), Complex64::new(0.5, -0.5)],
            _ => [Complex64::new(0.0, FRAC_1_SQRT_2); 2],
        }
    }

    /// From the amplitudes on first and second, those of first, second and a merge's target.
    pub fn merge(self, a: Complex64, b: Complex64) -> [Complex64; 3] {
        let [to_first, to_second] = self.split();
        let arrives = to_first.conj() * a + to_second.conj() * b;
        match self {
            Self::Standard => [(a - Complex64::I * b) * FRAC_1_SQRT_2, Complex64::ZERO, arrives],
            _ => [Complex64::ZERO, (b - a) * FRAC_1_SQRT_2, arrives],
        }
    }
}
