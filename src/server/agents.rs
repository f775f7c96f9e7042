//! The agents on offer. The page picks from this list, and can never name another.

use std::time::Duration;

use ketboard_games::agents::{Agent, AgentKind, Algorithm, SearchLimit};
use ketboard_workflows::session::Session;

/// Each one's name and label. All are bounded in their time.
pub const AGENTS: [(&str, &str); 8] = [
    ("random", "Random moves"),
    ("search:20ms", "Search, a glance"),
    ("search:300ms", "Search"),
    ("search:2s", "Search, two seconds"),
    ("mcts:200", "Monte Carlo tree search"),
    ("stockfish:0", "Stockfish, gentle"),
    ("stockfish:8", "Stockfish, club player"),
    ("stockfish", "Stockfish, full strength"),
];

/// What stands in for a chess engine that fails or has gone.
pub const FALLBACK_AGENT: Agent = Agent {
    kind: AgentKind::BuiltIn(Algorithm::Search(SearchLimit::Time(Duration::from_millis(300)))),
    classical: false,
};

/// The agent of that name, if it is on offer for a game.
pub fn offered_agent(name: &str, session: &Session) -> Option<Agent> {
    let (name, _) = AGENTS.iter().find(|agent| agent.0 == name)?;
    name.parse().ok().filter(|agent| session.suits(agent))
}
