//! The player's view, as a board, as JSON and as a circuit. It is made from their knowledge alone.

use std::{collections::BTreeMap, sync::Arc};

use ketboard_circuits::compile::Mode;
use ketboard_support::text::counted;
use serde_json::{Map, Value, json};

use super::{
    belief::{Belief, Knowledge, Method},
    report::{Cause, Observation, targets},
    world::Possibility,
};
use crate::{
    Board, Outcome, Piece, Readout,
    chess::{
        self, Kind, Man, Square,
        duel::{self, Captures},
        evaluation::material,
        view::{self, Ending},
    },
    object,
};

impl Knowledge {
    pub fn refused(&self) -> impl Iterator<Item = chess::Move> {
        self.latest().filter_map(|observation| {
            if let Observation::Refused(refused) = observation { Some(*refused) } else { None }
        })
    }

    /// The moves of the visible board, whatever becomes of the king, but for those known to be illegal.
    pub fn tries(&self) -> Vec<chess::Move> {
        let board = self.last.visible_board(self.player);
        let barred = Vec::from_iter(self.refused());
        let all = board
            .reaches(self.player, chess::BitBoard::EMPTY)
            .flat_map(|reach| reach.moves(reach.all));
        all.filter(|own| !self.last.lost.contains(own) && !barred.contains(own)).collect()
    }
}

/// One of the opponent's pieces that has not been taken.
struct EnemyPiece {
    name: Square,
    in_sight: bool,
    possibilities: Vec<(Possibility, f64)>,
}

impl EnemyPiece {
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
    enemies: Vec<EnemyPiece>,
    captures: &'a Captures,
}

fn texts(moves: impl IntoIterator<Item = chess::Move>) -> Vec<String> {
    let mut texts = Vec::from_iter(moves.into_iter().map(|own| own.to_string()));
    texts.sort_unstable();
    texts
}

impl<'a> View<'a> {
    pub fn new(knowledge: &'a Knowledge, names: &'a [Square], captures: &'a Captures) -> Self {
        let belief = knowledge.belief();
        let visible = &knowledge.last.visible;
        let pieces = names.iter().zip(belief.spreads()).enumerate();
        let enemies = pieces.map(|(place, (&name, spread))| EnemyPiece {
            name,
            in_sight: visible.get(place).is_some(),
            possibilities: spread.entries().to_vec(),
        });
        let enemies = enemies.filter(|enemy| !enemy.possibilities.is_empty()).collect();
        Self { knowledge, belief, names, enemies, captures }
    }

    fn uncertain(&self) -> impl Iterator<Item = &EnemyPiece> {
        self.enemies.iter().filter(|enemy| enemy.is_uncertain())
    }

    fn bits(&self) -> f64 {
        self.enemies.iter().fold(0.0, |sum, enemy| sum + enemy.bits())
    }

    /// A hidden promotion makes the opponent's material uncertain, so this is its mean.
    fn lead(&self) -> f64 {
        let theirs = self.enemies.iter().flat_map(|enemy| &enemy.possibilities);
        let own: i32 = self.knowledge.last.own.men().map(|(_, man)| material(man.kind)).sum();
        f64::from(own)
            - theirs.map(|(own, chance)| chance * f64::from(material(own.kind))).sum::<f64>()
    }

    fn worlds(&self) -> usize {
        self.belief.worlds.len()
    }

    fn man(&self, kind: Kind) -> Man {
        Man { side: !self.knowledge.player, kind }
    }

    pub fn board(&self, clock: u32) -> Board {
        let report = &self.knowledge.last;
        let player = self.knowledge.player;
        let mut pieces =
            Vec::from_iter(report.own.men().map(|(square, man)| view::piece(square, man, None)));
        for enemy in &self.enemies {
            pieces.extend(enemy.possibilities.iter().map(|&(own, chance)| Piece {
                name: Some(enemy.tag(own)),
                ..view::piece(
                    own.square,
                    self.man(own.kind),
                    enemy.is_uncertain().then_some(chance),
                )
            }));
        }
        let card = |enemy: &EnemyPiece| {
            view::card(
                &format!("from {}", enemy.name),
                enemy
                    .possibilities
                    .iter()
                    .map(|(own, chance)| (own.to_string(), *chance))
                    .collect(),
            )
        };
        let mut notes = Vec::from_iter(self.uncertain().map(card));
        let basis = match self.belief.method() {
            Method::Exact => format!("exact odds over {}", counted(self.worlds(), "world")),
            Method::Sampled => format!("odds sampled from {}", counted(self.worlds(), "world")),
            Method::Rough => "rough odds, because no sampled world fits the reports".into(),
        };
        if !notes.is_empty() {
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
        if let Some(note) = self.captures.note(player, self.lead()) {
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
        for (own, chance) in self.enemies.iter().flat_map(|enemy| &enemy.possibilities) {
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
            // Odds that are not exact can add up to a little more than 1.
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
        for (world, weight) in self.belief.likely_worlds() {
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
        let shown = self.knowledge.latest().find_map(|observation| {
            if let Observation::Shown(_, shown) = observation { Some(shown) } else { None }
        });
        json!({
            "in_sight": Map::from_iter(report.visible.pieces().map(|(place, own)| (name(place), own.to_string().into()))),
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
        let piece = |enemy: &EnemyPiece| {
            let possibilities = Map::from_iter(
                enemy.possibilities.iter().map(|(own, chance)| (own.to_string(), json!(chance))),
            );
            (
                enemy.name.to_string(),
                json!({"in_sight": enemy.in_sight, "possibilities": possibilities, "bits": enemy.bits()}),
            )
        };
        let mut fields = object(json!({
            "pieces": Map::from_iter(self.enemies.iter().map(piece)),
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
        fields.extend(self.captures.fields(self.lead()));
        fields
    }

    /// A guess at one piece, by name or else the one with most bits. It tells nothing of the truth.
    pub fn readout(&self, name: Option<&str>, mode: Mode) -> Option<Readout> {
        let named =
            self.uncertain().filter(|enemy| name.is_none_or(|name| enemy.name.to_string() == name));
        let enemy = duel::most_uncertain(named.map(|enemy| (enemy, enemy.bits())))?;
        let outcome = |&(own, chance): &(Possibility, f64)| Outcome {
            occupied: vec![own.square.to_string()],
            pieces: vec![enemy.tag(own)],
            ..Outcome::new(
                own,
                chance,
                format!("a {} on {}", self.man(own.kind).name(), own.square),
            )
        };
        let squares = view::names(enemy.possibilities.iter().map(|entry| entry.0.square).collect());
        let title = format!("hidden-chess: a guess at the piece from {}", enemy.name);
        Some(Readout::numbered(
            &title,
            mode,
            squares,
            enemy.possibilities.iter().map(outcome).collect(),
        ))
    }

    /// The board when every piece has been deduced.
    pub fn deduced(&self) -> chess::Position {
        let mut board = self.knowledge.last.own;
        let all = self.enemies.iter().flat_map(|enemy| &enemy.possibilities);
        for (own, _) in all {
            board.put(own.square, self.man(own.kind));
        }
        board
    }
}
