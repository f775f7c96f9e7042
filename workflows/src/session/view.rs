//! A position as one side may know it. This is the one place that decides what is secret.

use std::{collections::BTreeMap, fmt};

use ketboard_games::{
    Board, Options, Side, Status,
    pictures::text::{Screen, draw},
};
use ketboard_support::text::plain;
use serde_json::{Map, Value, json};

use super::Session;
use crate::record::{Concession, Forfeit, Pending};

const HIDDEN: &str = "(hidden)";

/// A position as one side may know it. It is plain data with no way back to the game, and what
/// that side must not know is never put in.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct View {
    /// The game's name.
    pub game: &'static str,
    /// Every option, defaults included.
    pub options: Options,
    /// Whose view it is. Without a side it has the true moves, and the board that anyone may see.
    pub viewer: Option<Side>,
    /// Whether something is kept from that side.
    pub is_blind: bool,
    /// The moves so far, as that side knows them.
    pub moves: Vec<String>,
    /// Who made each.
    pub movers: Vec<Side>,
    /// What each move did, if the session [keeps stories](Session::keep_stories).
    pub stories: Vec<String>,
    /// The chance that the side to move is in check.
    pub check: f64,
    /// What the side to move must do, if a rule leaves it only a few moves.
    pub duty: Option<String>,
    /// The move that waits for its measurement, in words that either side may hear.
    pub waiting_move: Option<String>,
    /// The side to move.
    pub turn: Side,
    /// The side that a person takes by default.
    pub player: Side,
    /// Whether the game has ended, and how.
    pub status: Status,
    /// Why it has ended, in a few words.
    pub ending: Option<&'static str>,
    /// The board.
    pub board: Board,
    /// The chance that each square is occupied, as anyone may know it.
    pub squares: BTreeMap<String, f64>,
    /// The legal moves, unless they are the hidden side's.
    pub legal: Vec<String>,
    /// The game's own fields in `show --json`.
    pub fields: Map<String, Value>,
    pending: Option<Pending>,
    forfeit: Option<Forfeit>,
    concession: Option<Concession>,
    /// The last measured move's number and backend, unless all is on the default simulator.
    credit: Option<(usize, String)>,
}

impl Session {
    /// The side that must not see the true state. A game's secrets end with it.
    pub fn blind_side(&self) -> Option<Side> {
        self.game.blind_side().filter(|_| self.record.early_status().is_none())
    }

    /// Whether something must be kept from a viewer.
    pub fn hides_from(&self, viewer: Option<Side>) -> bool {
        viewer.is_some() && viewer == self.blind_side()
    }

    /// Whose view to show to someone who plays these sides. A watcher knows only what the blind
    /// side does.
    pub fn viewer_for(&self, sides: &[Side]) -> Side {
        match self.blind_side() {
            Some(blind) if !sides.contains(&!blind) => blind,
            _ => !self.player(),
        }
    }

    /// The side of the people at the front end. Its [`Event`](super::Event)s hold nothing that they
    /// must not know.
    pub fn audience(&self) -> Option<Side> {
        self.audience
    }

    pub(crate) fn set_audience(&mut self, audience: Option<Side>) {
        self.audience = audience;
    }

    /// Whether something must be kept from the audience.
    pub fn has_secrets(&self) -> bool {
        self.hides_from(self.audience)
    }

    /// Whether the move to be made is one that the audience must not see.
    pub fn is_secret_turn(&self) -> bool {
        self.has_secrets() && self.audience != Some(self.turn())
    }

    /// The move that waits for a measurement, in words that any audience may hear.
    pub(super) fn public_words(&self, text: String) -> String {
        if self.game.blind_side().is_some() { HIDDEN.into() } else { text }
    }

    /// The moves so far, as a viewer knows them.
    pub(crate) fn moves_known_to(&self, viewer: Option<Side>) -> &[String] {
        if self.hides_from(viewer) { self.game.known_moves() } else { self.moves() }
    }

    /// The position as a viewer may know it.
    pub fn view(&self, viewer: Option<Side>) -> View {
        let may_know_legal = !self.hides_from(viewer) || viewer == Some(self.turn());
        let legal = if may_know_legal { self.legal() } else { Vec::new() };
        View { legal, ..self.view_without_legal(viewer) }
    }

    /// The same with no legal moves, of which some games have thousands.
    pub fn view_without_legal(&self, viewer: Option<Side>) -> View {
        let record = &self.record;
        let is_blind = self.hides_from(viewer);
        let moves = self.moves_known_to(viewer);
        // After a resignation the rules still take the game to be going on.
        let is_revealed = !is_blind && viewer.is_some() && viewer == self.game.blind_side();
        let board = self.game.board(viewer.map(|side| if is_revealed { !side } else { side }));
        View {
            game: self.about().name,
            options: record.options.clone(),
            viewer,
            is_blind,
            moves: moves.to_vec(),
            movers: self.movers.clone(),
            stories: self.stories_for(viewer).map(str::to_owned).collect(),
            check: self.game.check(),
            duty: self
                .game
                .duty()
                .filter(|_| self.status() == Status::Ongoing && !self.is_waiting()),
            waiting_move: record.pending.as_ref().map(|own| self.public_words(own.text_so_far())),
            turn: self.turn(),
            player: self.player(),
            status: self.status(),
            ending: self.game.ending().or(record.ended_by_players.map(Concession::words)),
            squares: if viewer.is_none() { board.squares() } else { self.squares() },
            board,
            legal: Vec::new(),
            fields: self.game.fields(),
            pending: record.pending.clone().filter(|_| !is_blind),
            forfeit: record.forfeit.clone(),
            concession: record.ended_by_players,
            credit: self.last_credit(),
        }
    }

    fn last_credit(&self) -> Option<(usize, String)> {
        let last = self.record.measurements.last()?;
        let backend = last.backend.clone()?;
        let is_all_default =
            backend == "sim" && self.record.backend.as_deref().is_none_or(|name| name == "sim");
        (!is_all_default).then_some((last.number, backend))
    }

    /// The position as `show --json` prints it.
    pub fn to_json(&self) -> Map<String, Value> {
        self.view(None).into_json()
    }
}

impl View {
    /// The waiting move with its outcomes so far, as far as the viewer may know it.
    pub fn pending_text(&self) -> Option<String> {
        self.pending.as_ref().map(Pending::text_so_far).or_else(|| self.waiting_move.clone())
    }

    /// The fields of `show --json`.
    pub fn into_json(self) -> Map<String, Value> {
        let mut fields = Map::new();
        let mut add = |name: &str, value: Value| fields.insert(name.to_owned(), value);
        add("game", json!(self.game));
        add("options", json!(self.options));
        add("moves", self.moves.into());
        add("turn", json!(self.turn));
        add("status", json!(self.status));
        add("squares", json!(self.squares));
        add("legal", self.legal.into());
        if self.waiting_move.is_some() {
            add("pending", self.pending.map_or(json!({}), |pending| json!(pending)));
        }
        if let Some(forfeit) = self.forfeit {
            add("forfeit", json!(forfeit));
        }
        if let Some(concession) = self.concession {
            add("ended_by_players", json!(concession));
        }
        fields.extend(self.fields);
        fields
    }

    /// The board for a terminal, and under it whose turn it is.
    pub fn text(&self, screen: Screen) -> String {
        let state = match (&self.waiting_move, self.status) {
            (Some(text), _) => format!("{}'s move {text} waits for its measurement.", self.turn),
            (_, Status::Ongoing) => format!("{} to move.", self.turn),
            (_, Status::White) => "White wins.".to_owned(),
            (_, Status::Black) => "Black wins.".to_owned(),
            (_, Status::Draw) => "The game is drawn.".to_owned(),
        };
        let mut board = self.board.clone();
        if let Some(Forfeit { side, reason }) = &self.forfeit {
            board.notes.push(format!("{side} forfeits: {}.", plain(reason)));
        }
        board.notes.extend(self.duty.clone());
        board
            .notes
            .extend(self.concession.map(|own| format!("The game ended because {}.", own.words())));
        if let Some((number, backend)) = &self.credit {
            board.notes.push(format!("Move {number} was decided by {}.", plain(backend)));
        }
        draw(&board, self.viewer.unwrap_or(self.player), screen) + &state
    }
}

impl fmt::Display for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.view(None).text(Screen { colour: false, width: 88 }))
    }
}
