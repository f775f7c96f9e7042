//! Agents' names, such as `mcts:800` or `classical:search:5ms`.

use std::{fmt, str::FromStr, time::Duration};

use ketboard_support::text::{quote, suggestion};

use super::{Agent, Budget, Kind, Method, STRONGEST_LEVEL, Strategy, search::DEEPEST};

const ROLLOUTS: u32 = 800;
/// A tree takes some hundred bytes for each rollout.
const MOST_ROLLOUTS: u32 = 2_000_000;
const FAMILIES: [&str; 7] = ["human", "random", "mcts", "search", "stockfish", "cmd", "classical"];

fn budget(text: &str) -> Option<Budget> {
    match text.split_once('=') {
        Some(("depth", depth)) => {
            depth.parse().ok().filter(|depth| (1..=DEEPEST).contains(depth)).map(Budget::Depth)
        }
        Some(("nodes", nodes)) => nodes.parse().ok().filter(|&nodes| nodes > 0).map(Budget::Nodes),
        _ => {
            let time = ketboard_support::format::duration(text).ok();
            time.filter(|time| {
                (Duration::from_micros(1)..=Duration::from_secs(86_400)).contains(time)
            })
            .map(Budget::Time)
        }
    }
}

impl FromStr for Agent {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        const CLASSICAL: &str = "classical:";
        let classical = name
            .trim()
            .get(..CLASSICAL.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(CLASSICAL));
        let plain = &name.trim()[if classical { CLASSICAL.len() } else { 0 }..];
        let (family, argument) = plain
            .split_once(':')
            .map_or((plain, None), |(family, rest)| (family, Some(rest.trim())));
        let kind = match (family.to_lowercase().as_str(), argument) {
            ("human", None) => Kind::Human,
            ("random", None) => Kind::BuiltIn(Method::Random),
            ("mcts", None) => Kind::BuiltIn(Method::Mcts { rollouts: ROLLOUTS }),
            ("mcts", Some(text)) => {
                let rollouts = text.parse().ok().filter(|rollouts| (1..=MOST_ROLLOUTS).contains(rollouts));
                let wrong = || format!("mcts takes from 1 to {MOST_ROLLOUTS} rollouts, not `{}`", quote(text));
                Kind::BuiltIn(Method::Mcts { rollouts: rollouts.ok_or_else(wrong)? })
            }
            ("search", None) => Kind::BuiltIn(Strategy::SEARCH.method),
            ("search", Some(text)) => Kind::BuiltIn(Method::Search(budget(&text.to_lowercase()).ok_or_else(|| {
                format!("search takes a time such as 5ms, or depth=N from 1 to {DEEPEST}, or nodes=N; not `{}`", quote(text))
            })?)),
            ("stockfish", None) => Kind::Stockfish(STRONGEST_LEVEL),
            ("stockfish", Some(text)) => {
                let wrong = || format!("stockfish takes a level from 0 to {STRONGEST_LEVEL}, not `{}`", quote(text));
                Kind::Stockfish(text.parse().ok().filter(|&level| level <= STRONGEST_LEVEL).ok_or_else(wrong)?)
            }
            ("cmd", Some(command)) if shlex::split(command).is_some_and(|words| !words.is_empty()) => Kind::Command(command.to_owned()),
            ("python", Some(name)) if name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c)) => Kind::Function(name.to_owned()),
            ("cmd", _) => return Err("cmd takes a command with its quotation marks closed, as in `cmd:python3 bot.py`".into()),
            _ => {
                return Err(format!(
                    "there is no agent `{}` (there are human, random, mcts[:ROLLOUTS], search[:TIME], stockfish[:LEVEL], cmd:COMMAND and classical:AGENT){}",
                    quote(name),
                    suggestion(family, FAMILIES.into_iter().filter(|known| *known != family))
                ));
            }
        };
        Ok(Self { kind, classical })
    }
}

impl fmt::Display for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.classical { "classical:" } else { "" })?;
        match &self.kind {
            Kind::Human => write!(f, "human"),
            Kind::Command(command) => write!(f, "cmd:{command}"),
            Kind::Function(name) => write!(f, "python:{name}"),
            Kind::Stockfish(STRONGEST_LEVEL) => write!(f, "stockfish"),
            Kind::Stockfish(level) => write!(f, "stockfish:{level}"),
            Kind::BuiltIn(Method::Random) => write!(f, "random"),
            Kind::BuiltIn(Method::Mcts { rollouts }) => write!(f, "mcts:{rollouts}"),
            Kind::BuiltIn(method) if *method == Strategy::SEARCH.method => write!(f, "search"),
            Kind::BuiltIn(Method::Search(Budget::Depth(depth))) => {
                write!(f, "search:depth={depth}")
            }
            Kind::BuiltIn(Method::Search(Budget::Nodes(nodes))) => {
                write!(f, "search:nodes={nodes}")
            }
            Kind::BuiltIn(Method::Search(Budget::Time(time))) => {
                write!(
                    f,
                    "search:{}",
                    humantime::format_duration(*time).to_string().replace(' ', "")
                )
            }
        }
    }
}

impl serde::Serialize for Agent {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> serde::Deserialize<'de> for Agent {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}
