//! Agents' names, such as `mcts:800` or `classical:search:5ms`.

use std::{fmt, str::FromStr, time::Duration};

use ketboard_support::text::{quote, suggestion};

use super::{Agent, AgentKind, Algorithm, STRONGEST_LEVEL, SearchLimit, Strategy, search::DEEPEST};

const ROLLOUTS: u32 = 800;
/// A tree takes some hundred bytes for each rollout.
const MOST_ROLLOUTS: u32 = 2_000_000;
const FAMILIES: [&str; 7] = ["human", "random", "mcts", "search", "stockfish", "cmd", "classical"];

fn search_limit(text: &str) -> Option<SearchLimit> {
    match text.split_once('=') {
        Some(("depth", depth)) => {
            depth.parse().ok().filter(|depth| (1..=DEEPEST).contains(depth)).map(SearchLimit::Depth)
        }
        Some(("nodes", nodes)) => {
            nodes.parse().ok().filter(|&nodes| nodes > 0).map(SearchLimit::Nodes)
        }
        _ => {
            let time = ketboard_support::format::duration(text).ok();
            time.filter(|time| {
                (Duration::from_micros(1)..=Duration::from_secs(86_400)).contains(time)
            })
            .map(SearchLimit::Time)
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
            ("human", None) => AgentKind::Human,
            ("random", None) => AgentKind::BuiltIn(Algorithm::Random),
            ("mcts", None) => AgentKind::BuiltIn(Algorithm::Mcts { rollouts: ROLLOUTS }),
            ("mcts", Some(text)) => {
                let rollouts = text.parse().ok().filter(|rollouts| (1..=MOST_ROLLOUTS).contains(rollouts));
                let wrong = || format!("mcts takes from 1 to {MOST_ROLLOUTS} rollouts, not `{}`", quote(text));
                AgentKind::BuiltIn(Algorithm::Mcts { rollouts: rollouts.ok_or_else(wrong)? })
            }
            ("search", None) => AgentKind::BuiltIn(Strategy::SEARCH.algorithm),
            ("search", Some(text)) => AgentKind::BuiltIn(Algorithm::Search(search_limit(&text.to_lowercase()).ok_or_else(|| {
                format!("search takes a time such as 5ms, or depth=N from 1 to {DEEPEST}, or nodes=N; not `{}`", quote(text))
            })?)),
            ("stockfish", None) => AgentKind::Stockfish(STRONGEST_LEVEL),
            ("stockfish", Some(text)) => {
                let wrong = || format!("stockfish takes a level from 0 to {STRONGEST_LEVEL}, not `{}`", quote(text));
                AgentKind::Stockfish(text.parse().ok().filter(|&level| level <= STRONGEST_LEVEL).ok_or_else(wrong)?)
            }
            ("cmd", Some(command)) if shlex::split(command).is_some_and(|words| !words.is_empty()) => AgentKind::Command(command.to_owned()),
            ("python", Some(name)) if name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c)) => AgentKind::Function(name.to_owned()),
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
            AgentKind::Human => write!(f, "human"),
            AgentKind::Command(command) => write!(f, "cmd:{command}"),
            AgentKind::Function(name) => write!(f, "python:{name}"),
            AgentKind::Stockfish(STRONGEST_LEVEL) => write!(f, "stockfish"),
            AgentKind::Stockfish(level) => write!(f, "stockfish:{level}"),
            AgentKind::BuiltIn(Algorithm::Random) => write!(f, "random"),
            AgentKind::BuiltIn(Algorithm::Mcts { rollouts }) => write!(f, "mcts:{rollouts}"),
            AgentKind::BuiltIn(algorithm) if *algorithm == Strategy::SEARCH.algorithm => {
                write!(f, "search")
            }
            AgentKind::BuiltIn(Algorithm::Search(SearchLimit::Depth(depth))) => {
                write!(f, "search:depth={depth}")
            }
            AgentKind::BuiltIn(Algorithm::Search(SearchLimit::Nodes(nodes))) => {
                write!(f, "search:nodes={nodes}")
            }
            AgentKind::BuiltIn(Algorithm::Search(SearchLimit::Time(time))) => {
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
