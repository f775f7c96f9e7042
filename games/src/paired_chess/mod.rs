//! Paired chess, after Tommaso Dorigo. `docs/paired-chess.md` has the rules.
//!
//! `worlds` holds the state, `halves` finds the legal turns in it, and `state` plays one. `passages`
//! writes a turn as gates, and `readouts` makes the circuits.

mod halves;
mod notation;
mod passages;
mod readouts;
mod state;
mod story;
mod worlds;

use std::collections::{BTreeMap, BTreeSet};

use halves::{Half, Move, candidates};
use ketboard_circuits::{Bits, Circuit, compile::Mode};
use ketboard_support::{format::percent, text::counted};
use passages::Stretch;
use serde_json::{Map, Value, json};
use state::{CAPTURE_OUTCOMES, Phase, Position};
use worlds::{Coin, World, Worlds};

use super::{
    About, Board, BuiltIn, Game, Gesture, Group, HiddenInformation, Measurable, Measurement,
    OptionSpec, Options, Outcome, Piece, Played, Presentation, Readout, Side, State, Status, Story,
    Term, Tool, Turn,
    chess::{self, BitBoard, Man, Repetitions, Square, fen, view},
    object,
    textbook::{Passage, Reading, Textbook, TextbookHistory},
};

/// Paired chess: a turn may be two moves, and a qubit holds which of them happened.
#[derive(Clone)]
pub struct PairedChess {
    position: Position,
    fen: Option<fen::Setup>,
    textbook: TextbookHistory,
    /// The gates of the last step.
    last: Option<Passage>,
    /// How many moves have been begun.
    moves: usize,
}

impl BuiltIn for PairedChess {
    const ABOUT: About = About {
        name: "paired-chess",
        summary: "chess with pairs of moves, of which only one really happens",
        notation: &[
            ("g1f3 or Nf3", "one move, which every world must be able to play"),
            ("g1f3+e2e4", "a pair of moves, in either order"),
            ("Ng5", "gather a piece from wherever it is"),
        ],
        options: &[
            fen::OPTION,
            OptionSpec {
                name: "coins",
                default: "6",
                meaning: "the most unresolved pairs between turns, 0 to 10",
                choices: &[],
            },
            Repetitions::OPTION,
        ],
    };

    fn new(options: &Options) -> Result<Self, String> {
        let fen = fen::option(options, "fen", fen::is_legal)?;
        let cap = options.number("coins", 6, 0..=10)?;
        Ok(Self {
            position: Position::new(
                fen.unwrap_or_else(fen::Setup::start),
                cap,
                Repetitions::new(options)?,
            ),
            fen,
            textbook: TextbookHistory::default(),
            last: None,
            moves: 0,
        })
    }

    fn option_for_tag(name: &str, value: &str) -> Result<Option<(&'static str, String)>, String> {
        fen::option_for_tag(name, value)
    }
}

impl Game for PairedChess {
    type State = Position;

    fn options(&self) -> Options {
        Options::from_iter([("coins", self.position.cap)])
            .and("fen", self.fen)
            .and("repetition", self.position.seen.option())
    }

    fn state(&self) -> &Position {
        &self.position
    }

    fn read_move(&self, text: &str) -> Result<Vec<Move>, String> {
        match self.position.turn() {
            Turn::Over(status) => Err(Repetitions::refusal(self.describe_ending(status))),
            _ => Ok(vec![self.position.read(text)?]),
        }
    }

    fn other_spelling(&self, Move(first, second): Move) -> Option<String> {
        Some(format!("{}+{first}", second?))
    }

    fn tell(&self, played: Played<Self>, story: &mut Story) {
        story::tell(self, played, story);
    }

    fn play(&mut self, chosen: Move) {
        self.moves += 1;
        self.textbook.begin_move(|wire| self.position.worlds.known(wire));
        let mut assigned = self.position.clone();
        assigned.assign_moves(chosen);
        let tosses = assigned.worlds.coins.len() > self.position.worlds.coins.len();
        self.position.play(chosen);
        self.add_gates(chosen, assigned.worlds, tosses, false);
    }
}

impl Measurable for PairedChess {
    fn measurements(&self) -> Vec<Measurement> {
        let position = &self.position;
        let outcomes = |describe: &dyn Fn(usize) -> [String; 2]| {
            let outcome = |(answer, chance)| {
                let [name, meaning] = describe(answer);
                Outcome::new(name, chance, meaning)
            };
            position.answers().into_iter().map(outcome).collect()
        };
        let half = |pair: Move, answer: usize| pair.half(answer == 1).to_string();
        let taken = ["Nothing is taken", "A piece is taken", "The king is taken"];
        let (question, outcomes) = match (position.phase, position.worlds.coins.first()) {
            (Phase::Half(pair), _) => (
                format!("Which half of {pair} is played?"),
                outcomes(&|answer| [half(pair, answer), half(pair, answer) + " is played"]),
            ),
            (Phase::Capture(_), _) => (
                "What is taken?".into(),
                outcomes(&|answer| [CAPTURE_OUTCOMES[answer].into(), taken[answer].into()]),
            ),
            (Phase::Coin, Some(&Coin { pair, .. })) => (
                format!("How did the oldest coin fall, that of {pair}?"),
                outcomes(&|answer| {
                    [answer.to_string(), format!("It picks {}", half(pair, answer))]
                }),
            ),
            _ => return Vec::new(),
        };
        vec![Measurement { question, outcomes }]
    }

    fn resolve(&mut self, outcome: usize) {
        let mut found = self.position.clone();
        if !found.collapse(outcome) {
            return;
        }
        let Worlds { coins, list } = &found.worlds;
        let agrees = |values| list.binary_search_by_key(&values, |world| world.bits.into()).is_ok();
        self.textbook.observe(&Vec::from_iter(coins.iter().map(Coin::label)), agrees);
        self.position.resolve(outcome);
        self.last = None;
        if let Phase::Half(chosen) | Phase::Capture(chosen) = found.phase {
            self.add_gates(chosen, found.worlds, false, true);
        }
    }

    fn readouts(&self, mode: Mode) -> Vec<Readout> {
        let is_textbook = mode == Mode::Literal && self.position.turn() != Turn::Measure;
        let literal = if is_textbook { self.readout_of_moves() } else { None };
        vec![literal.unwrap_or_else(|| self.readout_of_coins(mode))]
    }

    fn true_parts(&self) -> Vec<Circuit> {
        vec![self.readout_of_coins(Mode::Literal).reading_squares()]
    }

    fn textbook(&self) -> Option<&dyn Textbook> {
        Some(self)
    }
}

impl Textbook for PairedChess {
    fn known(&self, wire: &str) -> Option<bool> {
        self.position.worlds.known(wire)
    }

    fn last_gates(&self) -> Option<Passage> {
        self.last.clone()
    }

    fn question(&self, outcome: usize) -> Option<(Passage, Bits)> {
        let position = &self.position;
        let (answer, _) = *position.answers().get(outcome)?;
        let passage =
            position.worlds.question_passage(self.moves, |world| position.answer(world) == answer);
        Some((passage, Bits::from_number(1, 1)))
    }

    fn reading(&self) -> Option<Reading> {
        let (passage, bits) = self.position.worlds.reading_passage(self.moves);
        let (outcomes, places) = self.boards();
        let squares = view::names(self.uncertain());
        Some(Reading { passage, squares, outcomes, valid: bits.into_iter().zip(places).collect() })
    }
}

impl Presentation for PairedChess {
    fn board(&self, _viewer: Option<Side>) -> Board {
        let worlds = &self.position.worlds;
        let uncertain = self.uncertain();
        let mut counts = BTreeMap::<(Square, char), (Man, f64)>::new();
        for (square, man) in worlds.positions().flat_map(|position| position.men()) {
            counts.entry((square, man.letter())).or_insert((man, 0.0)).1 += 1.0;
        }
        let piece = |((square, _), (man, count)): ((Square, char), (Man, f64))| {
            view::piece(
                square,
                man,
                uncertain.has(square).then_some(count / worlds.list.len() as f64),
            )
        };
        let pieces = Vec::from_iter(counts.into_iter().map(piece));
        let shared =
            pieces.chunk_by(|a, b| a.square() == b.square()).filter(|shared| shared.len() > 1);
        let card = |shared: &[Piece]| {
            view::card(
                &shared[0].square(),
                shared.iter().map(|piece| (piece.letter.into(), piece.chance)).collect(),
            )
        };
        let mut notes = Vec::from_iter(shared.map(card));
        if !worlds.coins.is_empty() {
            let coins: Vec<String> =
                worlds.coins.iter().map(|coin| coin.pair.to_string()).collect();
            notes.push(format!(
                "{}, from {}",
                counted(worlds.list.len(), "world"),
                coins.join(", ")
            ));
        }
        let check = self.position.check();
        if check > 0.0 && self.position.turn() != Turn::Measure {
            notes.push(format!(
                "{}'s king is attacked with chance {}",
                self.position.side(),
                percent(check)
            ));
        }
        view::board(pieces, notes, self.position.setup.clock)
    }

    fn gestures(&self) -> Vec<Gesture> {
        let scans = self.position.scans();
        // A piece is gathered from any square on which it may stand.
        let legs = |half| {
            BTreeSet::from_iter(
                scans.iter().filter_map(|scan| scan.fit(half)).map(|(own, _)| [own.from, own.to]),
            )
        };
        let known =
            Vec::from_iter(candidates(&scans).iter().map(|found| (found.half, legs(found.half))));
        let legs =
            |half: Half| known.iter().filter(move |own| own.0 == half).flat_map(|own| &own.1);
        let gestures = |chosen: Move| -> Vec<Gesture> {
            let Some(second) = chosen.1 else {
                return legs(chosen.0).map(|leg| Gesture::of(Tool::Move, chosen).by(leg)).collect();
            };
            let written = Gesture::of(Tool::Pair, chosen);
            let pairs =
                legs(chosen.0).flat_map(|a| legs(second).flat_map(move |b| [[a, b], [b, a]]));
            pairs.map(|legs| written.by(legs.into_iter().flatten())).collect()
        };
        self.position.legal_moves().into_iter().flat_map(gestures).collect()
    }

    fn guide(&self) -> Vec<Group> {
        let all = candidates(&self.position.scans());
        let side = self.position.setup.side;
        let plain = all.iter().filter_map(|candidate| {
            let Half::Plain(plain) = candidate.half else { return None };
            let man = self
                .position
                .worlds
                .positions()
                .find_map(|position| position.at(plain.from).filter(|man| man.side == side))?;
            Some((
                plain.from,
                man,
                if candidate.is_sure { plain.to_string() } else { format!("({plain})") },
            ))
        });
        let mut groups = view::by_piece("", plain);
        let gathering =
            all.iter().filter(|candidate| matches!(candidate.half, Half::Gathering { .. }));
        groups.push(Group {
            heading: "gathering".into(),
            words: gathering.map(|found| found.half.to_string()).collect(),
        });
        groups.push(Group::note("Play one, or two joined by +. A move in brackets needs a partner for the worlds that cannot play it."));
        groups
    }

    fn check(&self) -> f64 {
        if self.position.worlds.list[0].position.king(self.position.side()).is_some() {
            self.position.check()
        } else {
            0.0
        }
    }

    fn obstacle(&self, square: &str) -> &'static str {
        chess::refusal::obstacle(self.position.worlds.positions(), self.position.side(), square)
    }

    fn describe_ending(&self, status: Status) -> &'static str {
        let position = &self.position;
        let worlds = &self.position.worlds;
        view::Ending::of(
            status,
            &worlds.list[0].position,
            position.setup.clock,
            candidates(&position.scans()).is_empty(),
        )
        .words()
    }

    fn superpositions(&self) -> Vec<Vec<Term>> {
        view::terms(self.position.worlds.positions(), self.uncertain())
    }

    fn fields(&self) -> Map<String, Value> {
        let position = &self.position;
        let worlds = &self.position.worlds;
        let spelt = |world: &World| {
            let bits: String =
                (0..worlds.coins.len()).map(|coin| (world.bits >> coin & 1).to_string()).collect();
            (bits, fen::Setup { position: world.position, ..position.setup }.to_string())
        };
        let sorted = BTreeMap::from_iter(worlds.list.iter().map(spelt));
        object(json!({
            "coins": worlds.coins.iter().map(|coin| coin.pair.to_string()).collect::<Value>(),
            "worlds": sorted.into_iter().map(|(bits, fen)| json!({"bits": bits, "fen": fen})).collect::<Value>(),
            "check": position.check(),
            "clock": position.setup.clock,
        }))
    }
}

impl HiddenInformation for PairedChess {}

impl PairedChess {
    /// Notes the gates of the step that has just led from these worlds to the present ones.
    fn add_gates(&mut self, chosen: Move, worlds: Worlds, tosses: bool, follows_outcome: bool) {
        let moves = self.position.worlds.list[0].assigned.is_none();
        self.last = Stretch { chosen, worlds, tosses, moves, follows_outcome }.passage(self.moves);
        if let Some(passage) = &self.last {
            self.textbook.add(passage);
        }
    }

    /// The squares on which some worlds differ.
    fn uncertain(&self) -> BitBoard {
        let first = &self.position.worlds.list[0].position;
        let differs = |other: &chess::Position| {
            (first.occupied() | other.occupied()) - first.shared_with(other)
        };
        self.position.worlds.positions().map(differs).fold(BitBoard::EMPTY, |all, more| all | more)
    }

    /// The different boards, and the place of each world's among them.
    fn boards(&self) -> (Vec<Outcome>, Vec<usize>) {
        let worlds = &self.position.worlds;
        let uncertain = self.uncertain();
        let mut outcomes = Vec::<Outcome>::new();
        let mut places = BTreeMap::new();
        let place = |position: &chess::Position| {
            let place = *places.entry(position.placement()).or_insert_with(|| {
                outcomes.push(view::outcome(position, uncertain, 0.0));
                outcomes.len() - 1
            });
            outcomes[place].chance =
                (outcomes[place].chance + 1.0 / worlds.list.len() as f64).min(1.0);
            place
        };
        let places = worlds.positions().map(place).collect();
        (outcomes, places)
    }
}
