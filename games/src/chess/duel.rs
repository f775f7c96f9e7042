//! What cloud chess and hidden chess share: a player against an uncertain opponent, a start that
//! may be dealt, and the count of what each has taken.

use std::{fmt, sync::LazyLock};

use serde_json::{Map, Value, json};

use super::{
    File, Kind, Man, Position, Rank, SIDES, Square,
    fen::{self, Setup},
};
use crate::{Measurement, OptionSpec, Options, Outcome, Side, object};

pub const START: OptionSpec = OptionSpec {
    name: "start",
    default: "standard",
    meaning: "960 to deal a back rank, or double960 to deal one for each side",
    choices: &STARTS,
};
const STARTS: [&str; 3] = ["standard", "960", "double960"];
const PLAYERS: [&str; 2] = ["white", "black"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    Standard,
    Shuffled,
    DoublyShuffled,
}

#[derive(Clone, Copy, Debug)]
pub struct Duel {
    pub player: Side,
    pub start: Start,
    fen: Option<Setup>,
}

impl Duel {
    pub fn read(options: &Options) -> Result<Self, String> {
        let start = [Start::Standard, Start::Shuffled, Start::DoublyShuffled]
            [options.choice("start", &STARTS)?];
        let fen = fen::option(options, "fen", fen::is_legal)?;
        if fen.is_some() && start != Start::Standard {
            return Err(
                "the option `fen` needs start=standard, because a deal replaces the position"
                    .into(),
            );
        }
        Ok(Self { player: SIDES[options.choice("player", &PLAYERS)?], start, fen })
    }

    pub fn options(self) -> Options {
        Options::from_iter([
            ("player", PLAYERS[self.player as usize]),
            ("start", STARTS[self.start as usize]),
        ])
        .and("fen", self.fen)
    }

    /// The position before any deal.
    pub fn setup(self) -> Setup {
        let mut setup = self.fen.unwrap_or_else(Setup::start);
        setup.position.drop_idle_en_passant(setup.side);
        setup
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    Deal,
    Board(super::Move),
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Deal => f.write_str("deal"),
            Self::Board(chosen) => chosen.fmt(f),
        }
    }
}

impl Move {
    /// Reads `deal` if it is due, and otherwise a move of chess.
    pub fn read(
        text: &str,
        is_dealing: bool,
        on_board: impl FnOnce() -> Result<super::Move, String>,
    ) -> Result<Self, String> {
        match (text.trim().eq_ignore_ascii_case("deal"), is_dealing) {
            (true, true) => Ok(Self::Deal),
            (true, false) => {
                Err("only the first move of a game with start=960 or double960 is a deal".into())
            }
            (false, true) => Err("the back ranks must be dealt first, with the move `deal`".into()),
            (false, false) => on_board().map(Self::Board),
        }
    }
}

/// A kind's capital letter.
pub fn letter(kind: Kind) -> char {
    Man { side: Side::White, kind }.letter()
}

/// From the a-file.
pub type BackRank = [Kind; 8];

/// The back ranks of Chess 960, in ASCII order.
pub static BACK_RANKS: LazyLock<Vec<BackRank>> = LazyLock::new(|| {
    use Kind::*;
    let mut ranks = vec![Vec::new()];
    for _file in File::ALL {
        let longer = |rank: &Vec<Kind>| {
            let count = |kind| rank.iter().filter(|&&other| other == kind).count();
            let fits = |&kind: &Kind| match kind {
                Bishop => {
                    count(Bishop) < 2
                        && rank
                            .iter()
                            .position(|&other| other == Bishop)
                            .is_none_or(|file| (rank.len() - file) % 2 == 1)
                }
                King => count(King) == 0 && count(Rook) == 1,
                Rook => count(Rook) == count(King),
                _ => count(kind) < if kind == Knight { 2 } else { 1 },
            };
            Vec::from_iter(
                [Bishop, King, Knight, Queen, Rook]
                    .into_iter()
                    .filter(fits)
                    .map(|kind| [rank, &[kind][..]].concat()),
            )
        };
        ranks = ranks.iter().flat_map(longer).collect();
    }
    ranks.into_iter().filter_map(|rank| rank.try_into().ok()).collect()
});

/// The deal of one of some back ranks to one side, or with `None` to both.
pub fn dealing(
    side: Option<Side>,
    ranks: impl IntoIterator<Item = (BackRank, f64)>,
) -> Measurement {
    let whose = side.map_or("the".into(), |side| format!("{side}'s"));
    let outcome = |(rank, chance): (BackRank, f64)| {
        let name = String::from_iter(rank.map(letter));
        Outcome::new(&name, chance, format!("It is {name}"))
    };
    Measurement {
        question: format!("What is {whose} back rank?"),
        outcomes: ranks.into_iter().map(outcome).collect(),
    }
}

impl Position {
    /// Replaces a side's back rank.
    pub fn deal(&mut self, side: Side, rank: BackRank) {
        let home = Rank::First.relative_to(side.into());
        for (file, kind) in File::ALL.into_iter().zip(rank) {
            self.put(Square::new(file, home), Man { side, kind });
        }
        self.rights = (self.rights - home.bitboard()) | self.of(side, Kind::Rook);
        self.shuffled = true;
    }
}

/// The entropy of some chances.
pub fn bits(chances: impl IntoIterator<Item = f64>) -> f64 {
    chances
        .into_iter()
        .filter(|&chance| 0.0 < chance && chance < 1.0)
        .fold(0.0, |bits, chance| bits - chance * chance.log2())
}

/// The first thing with the most bits, if any has some.
pub fn most_uncertain<T>(things: impl Iterator<Item = (T, f64)>) -> Option<T> {
    let mut things: Vec<_> = things.collect();
    let most = things.iter().map(|thing| thing.1).fold(0.0, f64::max);
    things.iter().position(|thing| thing.1 >= most - 1e-9).map(|place| things.swap_remove(place).0)
}

/// The kinds that the player has taken and lost.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Captures {
    pub taken: Vec<Kind>,
    pub lost: Vec<Kind>,
}

impl Captures {
    /// With the player's `lead` in material, which is whole unless it is a mean over possibilities.
    pub fn fields(&self, lead: f64) -> Map<String, Value> {
        let [taken, lost] = [&self.taken, &self.lost]
            .map(|kinds| Vec::from_iter(kinds.iter().copied().map(letter)));
        let lead = if (lead - lead.round()).abs() < 1e-9 {
            json!(lead.round() as i64)
        } else {
            json!(lead)
        };
        object(json!({"taken": taken, "lost": lost, "lead": lead}))
    }

    pub fn note(&self, player: Side, lead: f64) -> Option<String> {
        let [taken, lost] = [&self.taken, &self.lost].map(|kinds| match kinds[..] {
            [] => "nothing".to_owned(),
            _ => kinds.iter().copied().map(letter).collect(),
        });
        let lead = (lead * 10.0).round() / 10.0 + 0.0;
        (*self != Self::default())
            .then(|| format!("{player} has taken {taken} and lost {lost}; lead {lead:+}"))
    }
}
