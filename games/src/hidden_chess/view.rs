//! The player's view, as a board, as JSON and as a circuit. It is made from their knowledge alone.

use std::{collections::BTreeMap, sync::Arc};

use ketboard_circuits::compile::Mode;
use ketboard_support::text::counted;
use serde_json::{Map, Value, json};

use super::{
    belief::{Belief, Knowledge, Method},
    report::{Cause, News, targets},
    world::Possibility,
};
use crate::{
    Board, Outcome, Piece, Readout,
    chess::{
        self, Kind, Man, Square,
        duel::{self, Spoils},
        evaluation::material,
        view::{self, Ending},
    },
    object,
};

impl Knowledge {
    pub fn refused(&self) -> impl Iterator<Item = chess::Move> {
        self.latest().filter_map(|news| {
            if let News::Refused(refused) = news { Some(*refused) } else { None }
        })
    }

    /// The moves of the sight board, whatever becomes of the king, but for those known to be illegal.
    pub fn tries(&self) -> Vec<chess::Move> {
        let board = self.last.sight_board(self.player);
        let barred = Vec::from_iter(self.refused());
        let all = board
            .reaches(self.player, chess::BitBoard::EMPTY)
            .flat_map(|reach| reach.moves(reach.all));
        all.filter(|own| !self.last.lost.contains(own) && !barred.contains(own)).collect()
    }
}

/// One of the opponent's pieces that has not been taken.
struct Suspect {
    name: Square,
    in_sight: bool,
    possibilities: Vec<(Possibility, f64)>,
}

impl Suspect {
    fn bits(&self) -> f64 {
        duel::bits(self.possibilities.iter().map(|entry| entry.1))
    }

    fn is_uncertain(&self) -> bool {
        self.possibilities.len() > 1
    }

    /// What tells one of its possibilities from every other piece on that square.
    fn tag(&self, own: Possibility) -> String {
        format!("{}{}", duel::letter(own.kind), self.name)
    }
}

pub struct View<'a> {
    knowledge: &'a Knowledge,
    belief: Arc<Belief>,
    names: &'a [Square],
    suspects: Vec<Suspect>,
    spoils: &'a Spoils,
}

fn texts(moves: impl IntoIterator<Item = chess::Move>) -> Vec<String> {
    let mut texts = Vec::from_iter(moves.into_iter().map(|own| own.to_string()));
    texts.sort_unstable();
    texts
}

impl<'a> View<'a> {
    pub fn new(knowledge: &'a Knowledge, names: &'a [Square], spoils: &'a Spoils) -> Self {
        let belief = knowledge.belief();
        let sight = &knowledge.last.sight;
        let pieces = names.iter().zip(belief.possibilities()).enumerate();
        let suspects = pieces.map(|(place, (&name, possibilities))| Suspect {
            name,
            in_sight: sight.get(place).is_some(),
            possibilities,
        });
        let suspects = suspects.filter(|suspect| !suspect.possibilities.is_empty()).collect();
        Self { knowledge, belief, names, suspects, spoils }
    }

    fn uncertain(&self) -> impl Iterator<Item = &Suspect> {
        self.suspects.iter().filter(|suspect| suspect.is_uncertain())
    }

    fn bits(&self) -> f64 {
        self.suspects.iter().fold(0.0, |sum, suspect| sum + suspect.bits())
    }

    /// A hidden promotion makes the opponent's material uncertain, so this is its mean.
    fn lead(&self) -> f64 {
        let theirs = self.suspects.iter().flat_map(|suspect| &suspect.possibilities);
        let own: i32 = self.knowledge.last.own.men().map(|(_, man)| material(man.kind)).sum();
        f64::from(own)
            - theirs.map(|(own, chance)| chance * f64::from(material(own.kind))).sum::<f64>()
    }

    fn worlds(&self) -> usize {
        if self.belief.method() == Method::Rough { 0 } else { self.belief.worlds.len() }
    }

    fn man(&self, kind: Kind) -> Man {
        Man { side: !self.knowledge.player, kind }
    }

    pub fn board(&self, clock: u32) -> Board {
        let report = &self.knowledge.last;
        let player = self.knowledge.player;
        let mut pieces =
            Vec::from_iter(report.own.men().map(|(square, man)| view::piece(square, man, None)));
        // All the worlds of a sample can agree, and be wrong.
        let is_guess = self.belief.method() != Method::Exact;
        for suspect in &self.suspects {
            pieces.extend(suspect.possibilities.iter().map(|&(own, chance)| Piece {
                name: Some(suspect.tag(own)),
                ..view::piece(
                    own.square,
                    self.man(own.kind),
                    (suspect.is_uncertain() || is_guess && !suspect.in_sight).then_some(chance),
                )
            }));
        }
        let card = |suspect: &Suspect| {
            view::card(
                &format!("from {}", suspect.name),
                suspect
                    .possibilities
                    .iter()
                    .map(|(own, chance)| (own.to_string(), *chance))
                    .collect(),
            )
        };
        let mut notes = Vec::from_iter(self.uncertain().map(card));
        let basis = match self.belief.method() {
            Method::Exact => format!("exact odds over {}", counted(self.worlds(), "world")),
            Method::Sampled => format!(
                "odds sampled from {}, which may miss the truth",
                counted(self.worlds(), "world")
            ),
            Method::Rough => "rough odds, because no sampled world fits the reports".into(),
        };
        if is_guess || !notes.is_empty() {
            notes.push(format!("{} uncertain, {:.1} bits; {basis}", notes.len(), self.bits()));
        }
        let lists = [
            ("Moves gained", texts(report.gained.clone())),
            ("Moves lost", texts(report.lost.clone())),
            ("Refused", texts(self.knowledge.refused())),
        ];
        notes.extend(
            lists
                .into_iter()
                .filter(|list| !list.1.is_empty())
                .map(|(name, moves)| format!("{name}: {}", moves.join(" "))),
        );
        if let Some(note) = self.spoils.note(player, self.lead()) {
            notes.push(note);
        }
        if report.check {
            notes.push(format!("{player} is in check"));
        }
        view::board(pieces, notes, clock)
    }

    /// For each square that may hold one of the opponent's pieces, the two columns of its card.
    fn cards(&self) -> Map<String, Value> {
        let mut squares = BTreeMap::<Square, BTreeMap<String, f64>>::new();
        for (own, chance) in self.suspects.iter().flat_map(|suspect| &suspect.possibilities) {
            *squares
                .entry(own.square)
                .or_default()
                .entry(duel::letter(own.kind).into())
                .or_default() += chance;
        }
        let card = |(square, kinds): (Square, BTreeMap<String, f64>)| {
            let occupied: f64 = kinds.values().sum();
            let scaled = |total: f64| {
                Map::from_iter(
                    kinds.iter().map(|(kind, chance)| (kind.clone(), json!(chance / total))),
                )
            };
            // Rough odds treat the pieces as independent, so they can add up to more than 1.
            let mut chances = scaled(occupied.max(1.0));
            chances.insert(
                "empty".into(),
                json!(if occupied > 1.0 - 1e-12 { 0.0 } else { 1.0 - occupied }),
            );
            (square.to_string(), json!({"chances": chances, "if_occupied": scaled(occupied)}))
        };
        squares.into_iter().map(card).collect()
    }

    /// Each try with its chance of being legal.
    fn tries(&self) -> BTreeMap<String, f64> {
        let player = self.knowledge.player;
        let mut tries = Vec::from_iter(self.knowledge.tries().into_iter().map(|own| (own, 0.0)));
        let mut total = 0.0;
        for (world, weight) in &self.belief.worlds {
            let legal = targets(&world.beside(self.knowledge.last.own, !player), player);
            for entry in tries.iter_mut().filter(|(own, _)| legal[own.from as usize].has(own.to)) {
                entry.1 += weight;
            }
            total += weight;
        }
        tries.into_iter().map(|(own, weight)| (own.to_string(), weight / total)).collect()
    }

    fn report(&self, ending: Option<Ending>) -> Value {
        let report = &self.knowledge.last;
        let name = |place: usize| self.names[place].to_string();
        let shown = self
            .knowledge
            .latest()
            .find_map(|news| if let News::Shown(_, shown) = news { Some(shown) } else { None });
        json!({
            "in_sight": Map::from_iter(report.sight.pieces().map(|(place, own)| (name(place), own.to_string().into()))),
            "taken": Vec::from_iter((0..self.names.len()).filter(|&place| !report.standing[place]).map(name)),
            "check": report.check,
            "ending": ending,
            "moved": if let Cause::Opponent(mover) = report.cause { mover.map(name) } else { None },
            "gained": texts(report.gained.clone()),
            "lost": texts(report.lost.clone()),
            "shown": shown.map(|shown| Vec::from_iter(shown.iter().map(Possibility::to_string))),
        })
    }

    /// `ending` says how the game has ended, if it has.
    pub fn fields(
        &self,
        clock: u32,
        is_own_turn: bool,
        ending: Option<Ending>,
    ) -> Map<String, Value> {
        let piece = |suspect: &Suspect| {
            let possibilities = Map::from_iter(
                suspect.possibilities.iter().map(|(own, chance)| (own.to_string(), json!(chance))),
            );
            (
                suspect.name.to_string(),
                json!({"in_sight": suspect.in_sight, "possibilities": possibilities, "bits": suspect.bits()}),
            )
        };
        let mut fields = object(json!({
            "pieces": Map::from_iter(self.suspects.iter().map(piece)),
            "cards": self.cards(),
            "uncertain": self.uncertain().count(),
            "bits": self.bits(),
            "tries": if is_own_turn { self.tries() } else { BTreeMap::new() },
            "report": self.report(ending),
            "refused": Vec::from_iter(self.knowledge.refused().map(|own| own.to_string())),
            "method": self.belief.method(),
            "worlds": self.worlds(),
            "clock": clock,
        }));
        fields.extend(self.spoils.fields(self.lead()));
        fields
    }

    /// A guess at one piece, by name or else the one with most bits. It tells nothing of the truth.
    pub fn readout(&self, name: Option<&str>, mode: Mode) -> Option<Readout> {
        let named = self
            .uncertain()
            .filter(|suspect| name.is_none_or(|name| suspect.name.to_string() == name));
        let suspect = duel::most_uncertain(named.map(|suspect| (suspect, suspect.bits())))?;
        let outcome = |&(own, chance): &(Possibility, f64)| Outcome {
            occupied: vec![own.square.to_string()],
            pieces: vec![suspect.tag(own)],
            ..Outcome::new(
                own,
                chance,
                format!("a {} on {}", self.man(own.kind).name(), own.square),
            )
        };
        let squares =
            view::names(suspect.possibilities.iter().map(|entry| entry.0.square).collect());
        let title = format!("hidden-chess: a guess at the piece from {}", suspect.name);
        Some(Readout::numbered(
            &title,
            mode,
            squares,
            suspect.possibilities.iter().map(outcome).collect(),
        ))
    }

    /// The board when every piece has been deduced.
    pub fn deduced(&self) -> chess::Position {
        let mut board = self.knowledge.last.own;
        let all = self.suspects.iter().flat_map(|suspect| &suspect.possibilities);
        for (own, _) in all {
            board.put(own.square, self.man(own.kind));
        }
        board
    }
}
