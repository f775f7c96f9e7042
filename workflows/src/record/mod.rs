//! Saved games, format 1. `docs/records.md` describes the fields.

mod evidence;
pub(crate) mod move_text;
pub(crate) mod picking;

pub(crate) use evidence::Ran;
pub use evidence::{Evidence, KeptCircuit, Shared, VerifiedMerge};
use ketboard_backends::{BackendName, Origin, Shots};
use ketboard_circuits::{Bits, compile::Mode};
use ketboard_games::{
    Options, Side, Status,
    agents::{Agent, AgentKind},
};
use ketboard_support::{
    json,
    text::{counted, plain},
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{
    error::{Error, Result},
    tolerance::Tolerance,
};

/// The format that this version writes.
pub const FORMAT: u64 = 1;

/// A saved game.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(expecting = "a saved game")]
pub struct Record {
    /// Always [`FORMAT`].
    pub format: u64,
    /// The game's name.
    pub game: String,
    /// Its options.
    #[serde(default)]
    pub options: Options,
    /// Canonical, each with its outcomes.
    pub moves: Vec<String>,
    /// How each outcome was decided.
    #[serde(default)]
    pub measurements: Vec<Measured>,
    /// What it is played on.
    #[serde(default)]
    pub backend: Option<String>,
    /// How it is compiled.
    #[serde(default)]
    pub mode: Mode,
    /// The only physical qubits to use.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub qubits: Option<Vec<usize>>,
    /// The most bias that a deciding circuit may have, if one was set.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tolerance: Option<Tolerance>,
    /// Who plays.
    #[serde(default)]
    pub agents: Agents,
    /// The game's name in the job journal, which totals its paid jobs under it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<String>,
    /// The move that waits for a measurement.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pending: Option<Pending>,
    /// Who gave the game away, if a bot did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub forfeit: Option<Forfeit>,
    /// How its players ended it, if the rules did not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ended_by_players: Option<Concession>,
    /// The shots that it takes and keeps for a review.
    #[serde(default, skip_serializing_if = "Evidence::is_empty")]
    pub evidence: Evidence,
    /// In a game of one's own: a checksum of the start, and of what each move did.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rule_checksums: Vec<String>,
    /// Fields that someone added, kept when the game is saved again.
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

/// The names of the two agents.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "_typescript", derive(ts_rs::TS))]
pub struct Agents {
    /// White's.
    pub white: Option<String>,
    /// Black's.
    pub black: Option<String>,
}

/// A game that a bot lost by crashing, stalling or cheating.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Forfeit {
    /// The side that lost.
    pub side: Side,
    /// What its bot did.
    pub reason: String,
}

/// A way for people to end a game.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Concession {
    /// White gave up.
    WhiteResigned,
    /// Black gave up.
    BlackResigned,
    /// Both agreed to a draw.
    DrawAgreed,
}

impl Concession {
    /// That of a side that gives up.
    pub fn resignation(side: Side) -> Self {
        [Self::WhiteResigned, Self::BlackResigned][side as usize]
    }

    /// The game's result.
    pub fn status(self) -> Status {
        [Status::Black, Status::White, Status::Draw][self as usize]
    }

    /// Why the game has ended.
    pub fn words(self) -> &'static str {
        ["White resigned", "Black resigned", "the players agreed to a draw"][self as usize]
    }
}

/// How one outcome was decided.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Measured {
    /// The number of its move, from 1.
    #[serde(rename = "move")]
    pub number: usize,
    /// As in move text, without the `@`.
    pub outcome: String,
    /// There is none if the outcome came with the move's text.
    pub backend: Option<String>,
    /// The provider's name for the job.
    pub job: Option<String>,
    /// How its circuit was compiled.
    pub mode: Option<Mode>,
    /// The numbers of the moves whose gates its circuit ran.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moves_run: Option<Vec<usize>>,
    /// The number of the move whose state its circuit prepared directly.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checkpoint: Option<usize>,
    /// On a device: the bias that the circuit was expected to have.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected_bias: Option<f64>,
    /// On a device, whose calibration chose the circuit: what each bit read, from bit 0.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub bits: Vec<String>,
    /// The shot that decided.
    pub bitstring: Option<Bits>,
    /// The invalid shots before the one that decided.
    pub rejected: usize,
    /// Whether the backend gave only counts, so that their order was made up.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub shuffled: bool,
    /// Whether another compiler rewrote the circuit.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub recompiled: bool,
    /// The job's shots that the provider marked as spoiled.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spoiled: Option<usize>,
    /// For a provider's or a bank's shots: when they came.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date: Option<String>,
    /// Likewise, what kind of thing took them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<Origin>,
    /// Whether a bank lacked its circuit, and gave a shot of a later cut with the same odds.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub later_cut: bool,
    /// Its circuit and all its shots. `sim` keeps them only if a game asks for more than it needs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub circuit: Option<Shared<KeptCircuit>>,
}

impl Measured {
    /// What some shots say of themselves. The `backend` that was asked is credited if they name none.
    pub fn of(backend: &str, shots: &Shots) -> Self {
        let source = &shots.source;
        Self {
            backend: Some(source.backend.as_deref().unwrap_or(backend).to_owned()),
            job: source.job.clone(),
            shuffled: shots.were_shuffled(),
            recompiled: source.recompiled,
            spoiled: Some(source.spoiled).filter(|&spoiled| spoiled > 0),
            date: source.date.clone(),
            origin: Some(source.origin)
                .filter(|&origin| source.date.is_some() || origin == Origin::Unverified),
            ..Self::default()
        }
    }

    /// Who decided, with any details.
    pub fn credit(&self) -> Option<String> {
        let details = self.details().map_or(String::new(), |details| format!(" ({details})"));
        Some(plain(self.backend.as_ref()?) + &details)
    }

    /// All that a sceptic would ask of the deciding shot.
    pub fn details(&self) -> Option<String> {
        let mut details = Vec::new();
        if let Some(job) = &self.job {
            details.push(format!("job {job}"));
        }
        if let Some(date) = &self.date {
            details.push(date.replace('T', " ").replace('Z', " UTC"));
        }
        if let Some(origin) = self.origin.filter(|&origin| origin != Origin::Device) {
            details.push(origin.words().to_owned());
        }
        if self.recompiled {
            details.push("recompiled by the provider".to_owned());
        }
        if self.later_cut {
            details.push("a later cut with the same odds".to_owned());
        }
        if let Some(shots) = self.spoiled {
            details.push(counted(shots, "spoiled shot"));
        }
        if details.is_empty() { None } else { Some(plain(&details.join(", "))) }
    }
}

/// A move that waits for a measurement.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pending {
    /// The move, with no outcome.
    #[serde(rename = "move")]
    pub text: String,
    /// Those that it has had so far.
    #[serde(default)]
    pub outcomes: Vec<String>,
    /// The key of the job that is to decide it.
    #[serde(default = "crate::seed::job_key")]
    pub key: String,
    /// The invalid shots of earlier jobs for the same measurement.
    #[serde(default)]
    pub rejected: usize,
}

impl Pending {
    /// The move with its outcomes so far.
    pub fn text_so_far(&self) -> String {
        self.outcomes.iter().fold(self.text.clone(), |text, outcome| text + "@" + outcome)
    }
}

impl Record {
    /// Whether text is meant as a record. Move text can also open with a brace, for a comment.
    pub fn is_meant_by(text: &str) -> bool {
        let inside = json::opening(text).strip_prefix('{').map(str::trim_start);
        let Some(key) = inside.and_then(|inside| inside.strip_prefix('"')) else {
            return inside == Some("");
        };
        key.split_once('"').is_none_or(|(_, after)| {
            after.trim_start().chars().next().is_none_or(|next| next == ':')
        })
    }

    /// Its result, if it ended by a forfeit or by its players' choice.
    pub fn early_status(&self) -> Option<Status> {
        let forfeited = self.forfeit.as_ref().map(|forfeit| Status::won_by(!forfeit.side));
        forfeited.or(self.ended_by_players.map(Concession::status))
    }

    /// The key of the job that it waits for. A job of merges comes before that of any move.
    pub fn waiting_job(&self) -> Option<&String> {
        self.evidence.waiting.as_ref().or(self.pending.as_ref().map(|pending| &pending.key))
    }

    /// The agents and the backend that it names, each with the name of its setting.
    pub fn names(&self) -> impl Iterator<Item = (&'static str, String)> {
        let names = [
            ("white", &self.agents.white),
            ("black", &self.agents.black),
            ("backend", &self.backend),
        ];
        names.into_iter().filter_map(|(setting, name)| Some((setting, name.clone()?)))
    }

    /// Those of its [`Record::names`] that would run a command or import a package. A record is
    /// data, so they are never taken from it.
    pub fn code_to_name_again(&self) -> impl Iterator<Item = (&'static str, String)> {
        self.names().filter(|(_, name)| {
            matches!(name.parse(), Ok(Agent { kind: AgentKind::Command(_), .. }))
                || name.parse::<BackendName>().is_ok_and(|name| name.imports_package())
        })
    }

    /// Reads the text of a saved game, but does not yet replay it.
    pub fn read(text: &str) -> Result<Self> {
        json::read_format(text, "saved game", FORMAT).map_err(Error::Input)
    }
}
