//! Quantum checkers, after Cheqqers (arXiv 2506.05962). `docs/checkers.md` has the rules.
//!
//! `position` holds the rules on `squares`' bitboards, with the amplitudes in `clusters`.
//! `history` keeps the moves as gates, and `readouts` makes circuits of them. `evaluation` is for
//! search, and `planes` for learning. `notation`, `refusal`, `story` and `fen` deal in text.

mod clusters;
mod evaluation;
mod fen;
mod history;
mod moves;
mod notation;
mod passages;
mod planes;
mod position;
mod readouts;
mod refusal;
mod settings;
mod squares;
mod story;

use clusters::{Cluster, Term};
use history::Histories;
use ketboard_circuits::compile::Mode;
use ketboard_support::{format::percent, text::quote};
use moves::Move;
pub use planes::{ACTIONS, PLANES};
use position::Position;
use serde_json::{Map, Value, json};
use settings::Settings;

use super::{
    About, Board, BuiltIn, Game, Gesture, HiddenInformation, Measurable, Measurement, Merge,
    Options, Outcome, Piece, Played, Presentation, Readout, Side, Spot, State, Status, Story, Tool,
    object, textbook::Textbook,
};

/// Quantum checkers: pieces split, become entangled through captures, and interfere when they merge.
#[derive(Clone)]
pub struct Checkers {
    position: Position,
    histories: Histories,
    fen: Option<String>,
}

impl BuiltIn for Checkers {
    const ABOUT: About = About {
        name: "checkers",
        summary: "English draughts with superposition, entanglement and interference",
        notation: &[
            ("c3-d4", "step"),
            ("c3xe5", "jump; a chain may be typed whole, as c3xe5xg7"),
            ("c3^b4d4", "split a piece between two squares (level 1 and up)"),
            ("b4d4^c5", "merge two parts of one piece (level 3)"),
        ],
        options: settings::OPTIONS,
    };

    const RESULTS: &[&str] = &["0-0"];

    fn new(options: &Options) -> Result<Self, String> {
        let settings = Settings::read(options)?;
        let fen = options.get("fen").map(str::to_owned);
        let setup = match &fen {
            Some(fen) => fen::read(fen, settings.size)
                .map_err(|cause| format!("bad fen `{}`: {cause}", quote(fen)))?,
            None => settings.start(),
        };
        Ok(Self { position: Position::new(settings, setup), histories: Histories::default(), fen })
    }

    fn option_for_tag(name: &str, value: &str) -> Result<Option<(&'static str, String)>, String> {
        match name.to_lowercase().as_str() {
            "fen" => Ok(Some(("fen", value.to_owned()))),
            "gametype" if !value.trim().starts_with("21") => Err(format!(
                "GameType {} is another kind of draughts; only English draughts (21) can be read",
                quote(value)
            )),
            _ => Ok(None),
        }
    }
}

impl Game for Checkers {
    type State = Position;

    fn options(&self) -> Options {
        self.position.settings.options().and("fen", self.fen.as_ref())
    }

    fn state(&self) -> &Position {
        &self.position
    }

    fn read_move(&self, text: &str) -> Result<Vec<Move>, String> {
        notation::read_move(&self.position, text)
    }

    fn tell(&self, played: Played<Self>, story: &mut Story) {
        story::tell(self, played, story);
    }

    fn play(&mut self, chosen: Move) {
        let before = self.position.clone();
        self.position.play(chosen);
        self.histories.note(chosen, &before, &self.position);
    }

    fn merge(&self, chosen: Move, mode: Mode) -> Option<Merge> {
        self.merge_of(chosen, mode)
    }
}

impl Measurable for Checkers {
    fn measurements(&self) -> Vec<Measurement> {
        let Some((square, cluster)) = self.position.looked_at() else { return Vec::new() };
        let mut odds = Vec::new();
        self.position.odds(&mut odds);
        let terms = self.position.clusters.terms(cluster);
        let outcomes = terms
            .zip(odds)
            .map(|(term, chance)| Outcome { chance, ..self.outcome(term) })
            .collect();
        vec![Measurement {
            question: format!("Is {}'s piece on {square}?", self.position.owner(square)),
            outcomes,
        }]
    }

    fn resolve(&mut self, outcome: usize) {
        self.position.resolve(outcome);
        self.histories.note_outcome();
    }

    fn textbook(&self) -> Option<&dyn Textbook> {
        Some(self)
    }

    fn readouts(&self, mode: Mode) -> Vec<Readout> {
        match self.position.looked_at() {
            Some((_, cluster)) => vec![self.readout_of_question(cluster, mode)],
            None => self.readouts_of_position(mode),
        }
    }

    /// A jump measures its victim only once it has found its captor.
    fn readouts_ahead(&self, mode: Mode) -> Vec<Readout> {
        let Some((square, cluster)) = self.position.looked_at() else { return Vec::new() };
        let Some(found) =
            self.position.clusters.terms(cluster).position(|term| term.squares.has(square))
        else {
            return Vec::new();
        };
        let mut next = self.clone();
        next.resolve(found);
        if next.position.jump.is_some() { next.readouts(mode) } else { Vec::new() }
    }

    fn option_to_measure(&self) -> Option<&'static str> {
        (self.position.settings.level == 0).then_some("level=3")
    }

    fn outcome_name(&self, text: &str) -> String {
        notation::read_term(text, self.position.settings.size)
            .map_or_else(|| text.to_owned(), |squares| squares.names().join("+"))
    }
}

impl Presentation for Checkers {
    fn board(&self, _viewer: Option<Side>) -> Board {
        let position = &self.position;
        let pieces = position.occupied().map(|square| {
            let side = position.owner(square);
            let king = position.kings.has(square);
            Piece {
                file: square.file().into(),
                rank: square.rank().into(),
                side,
                glyph: if king { '♛' } else { '●' },
                letter: [['w', 'W'], ['b', 'B']][side as usize][usize::from(king)],
                chance: position.clusters.chance(square).min(1.0),
                quantum: position.clusters.squares.has(square),
                mark: None,
                name: None,
            }
        });
        let mut notes: Vec<String> =
            position.clusters.iter().map(|cluster| self.note_on(cluster)).collect();
        if position.settings.draw > 0 && position.clock >= position.settings.draw / 2 {
            notes.push(format!(
                "{} of {} moves without a capture",
                position.clock, position.settings.draw
            ));
        }
        Board { size: position.settings.size.into(), pieces: pieces.collect(), notes, layout: None }
    }

    fn gestures(&self) -> Vec<Gesture> {
        let gestures = |chosen| {
            let (tool, other_order) = match chosen {
                Move::Split { from, to: [a, b] } => (Tool::Split, [from, b, a]),
                Move::Merge { from: [a, b], to } => (Tool::Merge, [b, a, to]),
                _ => return vec![Gesture::of(Tool::Move, chosen)],
            };
            let written = Gesture::of(tool, chosen);
            vec![written.by(other_order), written]
        };
        self.position.legal_moves().into_iter().flat_map(gestures).collect()
    }

    fn duty(&self) -> Option<String> {
        let is_jump = matches!(self.position.legal_moves().first(), Some(Move::Jump(_)));
        is_jump.then(|| match self.position.chain {
            Some(square) => format!("The piece on {square} must jump on."),
            None => "A jump is compulsory.".into(),
        })
    }

    fn obstacle(&self, _square: &str) -> &'static str {
        "Every square that it could step to is occupied, or may be."
    }

    fn describe_ending(&self, status: Status) -> &'static str {
        if status == Status::Draw {
            "too long without a capture"
        } else {
            "the other side has no move"
        }
    }

    fn superpositions(&self) -> Vec<Vec<super::Term>> {
        let clusters = &self.position.clusters;
        let shown = |Term { squares, amplitude }| {
            super::Term::new(
                squares.map(|square| Spot::new(square.file().into(), square.rank().into(), None)),
                amplitude,
            )
        };
        clusters.iter().map(|cluster| clusters.terms(cluster).map(shown).collect()).collect()
    }

    fn fields(&self) -> Map<String, Value> {
        let position = &self.position;
        let clusters = &self.position.clusters;
        let pieces: Map<_, _> = self
            .board(None)
            .pieces
            .iter()
            .map(|piece| (piece.square(), json!(piece.letter)))
            .collect();
        let described = clusters.iter().map(|cluster| {
            let term = |Term { squares, amplitude: z }| json!({"squares": squares.names(), "re": z.re, "im": z.im});
            json!({
                "squares": clusters.squares_of(cluster).names(),
                "entangled": clusters.is_entangled(cluster),
                "terms": clusters.terms(cluster).map(term).collect::<Vec<_>>(),
            })
        });
        object(
            json!({"pieces": pieces, "clusters": described.collect::<Value>(), "clock": position.clock}),
        )
    }
}

impl HiddenInformation for Checkers {}

impl Checkers {
    fn outcome(&self, term: Term) -> Outcome {
        let position = &self.position;
        let places: Vec<String> = term
            .squares
            .map(|square| format!("{}'s piece is on {square}", position.owner(square)))
            .collect();
        let mut meaning = places.join(" and ");
        let entangled = term
            .squares
            .first()
            .and_then(|square| position.clusters.cluster_at(square))
            .is_some_and(|cluster| position.clusters.is_entangled(cluster));
        if entangled {
            meaning += if places.len() == 1 {
                ": its capture happened"
            } else {
                ": the capture did not happen"
            };
        }
        if let Some(jump) = position.jump {
            let mut after = position.clone();
            after.settle(term.squares);
            meaning += &match [jump.from, jump.over()]
                .into_iter()
                .find(|&square| !after.occupied().has(square))
            {
                Some(missing) if !after.occupied().has(jump.to) => {
                    format!("; {missing} is empty, so the jump fails")
                }
                Some(_) => "; the capture is made".to_owned(),
                None => format!("; {} is measured next", jump.over()),
            };
        }
        Outcome {
            occupied: term.squares.names(),
            ..Outcome::new(term.squares.names().join("+"), term.chance(), meaning)
        }
    }

    fn note_on(&self, cluster: Cluster) -> String {
        let clusters = &self.position.clusters;
        let terms: Vec<String> = clusters
            .terms(cluster)
            .map(|term| format!("{} {}", term.squares.names().join("+"), percent(term.chance())))
            .collect();
        let whose = match clusters.squares_of(cluster).first() {
            Some(square) if !clusters.is_entangled(cluster) => {
                format!("{}'s piece", self.position.owner(square))
            }
            _ => "Entangled".to_owned(),
        };
        format!("{whose}: {}", terms.join(", "))
    }
}
