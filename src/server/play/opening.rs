//! A new game as the page asks for it, held to the server's limits.

use ketboard_backends::Terms;
use ketboard_circuits::compile::Mode;
use ketboard_games::{Options, Side, agents::Agent};
use ketboard_support::text::quote;
use ketboard_workflows::{
    Result,
    position::GameFile,
    record::{self, Measured, Record},
    refuse,
    session::Session,
};
use serde::{Deserialize, Serialize};

use super::seats::{Seat, Seats};
use crate::server::limits;

/// The only agents that the page can name. Each is bounded in its time.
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

/// The agent of that name, if it is on offer for a game.
pub fn offered(name: &str, session: &Session) -> Option<Agent> {
    let (name, _) = AGENTS.iter().find(|agent| agent.0 == name)?;
    name.parse().ok().filter(|agent| session.suits(agent))
}

/// A position, by the moves that lead to it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Setup {
    game: String,
    #[serde(default)]
    options: Options,
    #[serde(default)]
    moves: Vec<String>,
    #[serde(default)]
    measurements: Vec<Measured>,
}

fn check_size(options: &Options, moves: usize) -> Result {
    for (name, most) in limits::OPTIONS {
        if options
            .get(name)
            .and_then(|text| text.parse::<f64>().ok())
            .is_some_and(|value| value > most as f64)
        {
            return refuse(format!("on this server the option `{name}` can be at most {most}"));
        }
    }
    match moves > limits::MOVES {
        true => {
            refuse(format!("the game has more than this server's limit of {} moves", limits::MOVES))
        }
        false => Ok(()),
    }
}

impl Setup {
    /// All of a record that says where the game stands, and nothing that says what to run.
    fn of(record: &Record) -> Self {
        let Record { game, options, moves, mut measurements, .. } = record.clone();
        measurements.retain(|measured| measured.number <= moves.len());
        Self { game, options, moves, measurements }
    }

    pub fn replay(self) -> Result<Session> {
        let Self { game, options, moves, measurements } = self;
        check_size(&options, moves.len())?;
        Session::from_record(Record {
            format: record::FORMAT,
            game,
            options,
            moves,
            measurements,
            ..Record::default()
        })
    }
}

/// Reads a saved game, or move text of the named `game`. Outcomes that it lacks are measured on `sim`.
pub fn read_record(bytes: &[u8], game: &str) -> Result<Setup> {
    let text = ketboard_support::files::decode(bytes).or_else(refuse)?;
    if text.trim().is_empty() {
        return refuse("it is empty");
    }
    let file = GameFile::read(&text, Some(game), &Options::default())?;
    let (options, moves) = file.size();
    check_size(options, moves)?;
    let session = file.open()?.finish(&*Terms::default().user)?;
    Ok(Setup::of(session.as_record()))
}

#[derive(Deserialize)]
pub struct Opening {
    #[serde(flatten)]
    setup: Setup,
    /// `human` for someone at this screen, `guest` for someone with a link, or an agent.
    white: String,
    black: String,
    pub backend: String,
    #[serde(default)]
    mode: Mode,
}

impl Opening {
    /// The game, and its seats with its maker's first.
    pub fn arrange(self) -> Result<(Session, Seats)> {
        let mut session = self.setup.replay()?.with_mode(self.mode);
        let players = [(Side::White, self.white), (Side::Black, self.black)];
        let sides = |role: &str| {
            Vec::from_iter(players.iter().filter(|own| own.1 == role).map(|own| own.0))
        };
        let (hosts, guests) = (sides("human"), sides("guest"));
        if hosts.len() == 2 && session.blind_side().is_some() {
            return refuse(
                "one side must not see the other's board, so this game needs a link each",
            );
        }
        let stored = |name: &str| match name {
            "human" | "guest" => Ok(Agent::HUMAN.to_string()),
            _ if offered(name, &session).is_some() => Ok(name.to_owned()),
            _ => refuse(format!(
                "this server does not offer the agent `{}` for this game",
                quote(name)
            )),
        };
        session.set_agents([stored(&players[0].1)?, stored(&players[1].1)?]);
        let invitations = guests.into_iter().map(|side| Seat::new(vec![side], true));
        Ok((
            session,
            Seats::new([Seat::new(hosts, false)].into_iter().chain(invitations).collect()),
        ))
    }
}
