//! A position as the page draws it.

use ketboard_games::{Board, Piece, Spot, Term};
use serde_json::{Map, Value, json};

use super::Scene;

/// The games' own fields that the page has a picture for.
const DRAWN: [&str; 13] = [
    "clouds",
    "cards",
    "tries",
    "refused",
    "report",
    "method",
    "uncertain",
    "bits",
    "taken",
    "lost",
    "lead",
    "alerts",
    "displaced",
];

/// The chance of each other square of a part if a piece is really there, where that differs.
fn given(piece: &Piece, part: &[Term]) -> Map<String, Value> {
    let (mut all, mut with, mut total) = ([0.0; 256], [0.0; 256], 0.0);
    for term in part {
        let chance = term.amplitude.norm_sqr();
        let own = if term.has(piece) { chance } else { 0.0 };
        total += own;
        for spot in &term.spots {
            all[spot.index] += chance;
            with[spot.index] += own;
        }
    }
    let moved = (0..256).filter(|&index| (with[index] / total - all[index]).abs() > 1e-9);
    moved
        .map(|index| (Spot::name(index), json!(with[index] / total)))
        .filter(|entry| entry.0 != piece.square())
        .collect()
}

/// The phase of the likeliest term that has the piece. Only differences between these matter.
fn phase(piece: &Piece, part: &[Term]) -> Option<f64> {
    let own = part.iter().filter(|term| term.has(piece)).map(|term| term.amplitude);
    own.reduce(|best, next| if next.norm_sqr() > best.norm_sqr() + 1e-9 { next } else { best })
        .map(|amplitude| amplitude.arg())
}

/// A board, with each uncertain piece's phase and what it is bound up with.
pub fn drawn_board(board: &Board, parts: &[Vec<Term>]) -> Value {
    let drawn = |piece: &Piece| {
        let mut fields = json!(piece);
        let is_own = |part: &&Vec<Term>| piece.quantum && part.iter().any(|term| term.has(piece));
        if let Some(part) = parts.iter().find(is_own) {
            fields["phase"] = json!(phase(piece, part));
            // A named piece is alone in its part, and its name already shows which that is.
            fields["given"] = json!(piece.name.is_none().then(|| given(piece, part)));
        }
        fields["square"] = piece.square().into();
        fields
    };
    json!({"size": board.size, "pieces": board.pieces.iter().map(drawn).collect::<Value>(), "notes": board.notes})
}

impl Scene {
    pub fn view(&self) -> Value {
        let session = &self.session;
        let view = session.view(Some(self.viewer));
        let pending = view.pending_text();
        let mut fields = view.fields;
        // Checkers has a field of this name too, which only repeats its board.
        let suspects = fields.remove("pieces").filter(|_| view.is_blind);
        fields.retain(|name, _| DRAWN.contains(&name.as_str()));
        if let Some(suspects) = suspects {
            fields.insert("suspects".to_owned(), suspects);
        }
        json!({
            "game": view.game,
            "options": view.options,
            // A position that the page has set up is drawn blind, but the page knows its moves.
            "moves": self.open_session().map_or(&view.moves[..], |open| open.moves()),
            "movers": view.movers,
            "told": view.last_move,
            "pending": pending,
            "turn": view.turn,
            "status": view.status,
            "ending": view.ending,
            "player": view.player,
            "secret": self.is_secret,
            "blind": view.is_blind,
            "board": drawn_board(&view.board, &session.terms()),
            "gestures": if self.may_move() { session.gestures() } else { Vec::new() },
            "fields": fields,
        })
    }
}
