//! Who may see and play a game. Each seat has a secret, and knowing it is all the login there is.

use std::path::Path;

use ketboard_games::Side;
use ketboard_support::{files, json};
use ketboard_workflows::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::server::refusal::{Refusal, Reply};

const FORMAT: u64 = 1;

#[derive(Clone, Serialize, Deserialize)]
pub struct Seat {
    pub secret: String,
    /// None for a watcher, and both for two people at one screen.
    pub sides: Vec<Side>,
    /// An invitation shows nothing. Taking it changes the secret, so its sender cannot look in.
    pub is_invitation: bool,
    /// That invitation's secret, so that whoever opens it again can be told why it fails.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub used_invitation: Option<String>,
}

pub fn secret() -> String {
    uuid::Uuid::new_v4().simple().to_string()
}

impl Seat {
    pub fn new(sides: Vec<Side>) -> Self {
        Self { secret: secret(), sides, is_invitation: false, used_invitation: None }
    }

    pub fn invitation(side: Side) -> Self {
        Self { is_invitation: true, ..Self::new(vec![side]) }
    }

    /// Takes as long for a near miss as for any other.
    fn opens_with(&self, secret: &str) -> bool {
        let differences =
            self.secret.bytes().zip(secret.bytes()).fold(0, |all, (a, b)| all | (a ^ b));
        self.secret.len() == secret.len() && differences == 0
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Seats {
    format: u64,
    pub seats: Vec<Seat>,
}

impl Seats {
    /// These, and one for watchers.
    pub fn new(mut seats: Vec<Seat>) -> Self {
        seats.push(Seat::new(Vec::new()));
        Self { format: FORMAT, seats }
    }

    pub fn read(path: &Path) -> Result<Self> {
        json::read_format(&files::read_text(path)?, "list of seats", FORMAT).map_err(Error::Input)
    }

    pub fn find(&self, secret: &str) -> Reply<&Seat> {
        if self.seats.iter().any(|seat| seat.used_invitation.as_deref() == Some(secret)) {
            return Err(Refusal::gone("this invitation has been used, and it works only once"));
        }
        self.seats
            .iter()
            .find(|seat| seat.opens_with(secret))
            .ok_or_else(|| Refusal::missing("game"))
    }

    /// Whether the two sides are people with a link each.
    pub fn are_apart(&self) -> bool {
        self.seats.iter().filter(|seat| !seat.sides.is_empty()).count() > 1
    }
}
