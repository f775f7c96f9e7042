//! The types of the games' own fields, for the page. Games give these as plain JSON, which the server
//! passes on unread, so a test checks that it fits.

#![expect(dead_code, reason = "the fields are parsed and described, but never read")]

use std::collections::BTreeMap;

use serde::Deserialize;
use ts_rs::TS;

type Chances = BTreeMap<String, f64>;

/// What only some games have. Each game's page in the manual describes its fields.
#[derive(Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct GameFields {
    clouds: Option<Vec<Cloud>>,
    suspects: Option<BTreeMap<String, HiddenPiece>>,
    cards: Option<BTreeMap<String, SquareOdds>>,
    tries: Option<Chances>,
    refused: Option<Vec<String>>,
    report: Option<TurnReport>,
    method: Option<String>,
    uncertain: Option<usize>,
    bits: Option<f64>,
    taken: Option<Vec<String>>,
    lost: Option<Vec<String>>,
    lead: Option<f64>,
    alerts: Option<Alerts>,
    #[ts(optional = nullable)]
    displaced: Option<DisplacedGhost>,
}

#[derive(Deserialize, TS)]
struct Cloud {
    name: String,
    kind: String,
    chances: Chances,
    bits: f64,
}

#[derive(Deserialize, TS)]
struct HiddenPiece {
    possibilities: Chances,
    bits: f64,
}

#[derive(Deserialize, TS)]
struct SquareOdds {
    chances: Chances,
    if_occupied: Chances,
}

#[derive(Deserialize, TS)]
struct TurnReport {
    moved: Option<String>,
    check: bool,
    gained: Vec<String>,
    lost: Vec<String>,
}

#[derive(Deserialize, TS)]
struct Alerts {
    white: Alert,
    black: Alert,
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "lowercase")]
enum Alert {
    None,
    Threat,
    Check,
}

#[derive(Deserialize, TS)]
struct DisplacedGhost {
    board: String,
    piece: String,
    square: String,
}
