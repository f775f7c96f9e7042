//! Split chess, after Christopher Cantwell (arXiv 1906.05836). `docs/split-chess.md` has the rules.
//!
//! `moves` lists what is legal, `action` says what a move asks and does, and `state` plays a turn
//! on the amplitudes in `superposition`. `passages` writes the moves as the textbook's gates, and `wires`
//! in few gates. `readouts` makes circuits of them, for a question or for each of the position's `parts`.

mod action;
mod moves;
mod notation;
mod parts;
mod passages;
mod readouts;
mod state;
mod story;
mod superposition;
mod wires;

use action::{Action, Question};
use ketboard_circuits::{Bits, Circuit, compile::Mode};
use ketboard_support::format::percent;
use moves::Move;
use passages::Occupancy;
use readouts::Readouts;
use serde_json::{Map, Value, json};
use state::{Phase, Position};
use wires::{Wires, agreement};

use super::{
    About, Board, BuiltIn, Game, Gesture, Group, HiddenInformation, Measurable, Measurement, Merge,
    OptionSpec, Options, Outcome, Played, Presentation, Readout, Side, State, Status, Story, Term,
    Tool,
    chess::{self, Kind, SIDES, fen, view},
    object,
    textbook::{Passage, Reading, Textbook, TextbookHistory},
};

/// Split chess: pieces split and merge by iSWAP gates, in one superposition of boards.
#[derive(Clone)]
pub struct SplitChess {
    position: Position,
    wires: Wires,
    textbook: TextbookHistory,
    /// The move that the last step made, if it made one, and the board before it.
    made: Option<(Action, Occupancy)>,
    /// How many moves have been begun.
    moves: usize,
    fen: Option<fen::Setup>,
}

impl BuiltIn for SplitChess {
    const ABOUT: About = About {
        name: "split-chess",
        summary: "chess whose pieces split, merge and interfere; take the king to win",
        notation: &[
            ("g1f3 or Nf3", "a standard move"),
            ("b1^a3c3", "split a piece between two squares"),
            ("a3c3^b5", "merge two pieces of one kind; their order matters"),
        ],
        options: &[
            fen::OPTION,
            OptionSpec {
                name: "terms",
                default: "1024",
                meaning: "the most terms between turns, 1 to 65536",
                choices: &[],
            },
        ],
    };

    fn new(options: &Options) -> Result<Self, String> {
        let fen = fen::option(options, "fen", |_| Ok(()))?;
        let cap = options.number("terms", 1024, 1..=65536)?;
        let position = Position::new(fen.unwrap_or_else(fen::Setup::start), cap);
        let wires = Wires::new(position.superposition.full);
        Ok(Self {
            wires,
            textbook: TextbookHistory::default(),
            made: None,
            position,
            moves: 0,
            fen,
        })
    }

    fn option_for_tag(name: &str, value: &str) -> Result<Option<(&'static str, String)>, String> {
        fen::option_for_tag(name, value)
    }
}

impl Game for SplitChess {
    type State = Position;

    fn options(&self) -> Options {
        Options::from_iter([("terms", self.position.cap)]).and("fen", self.fen)
    }

    fn state(&self) -> &Position {
        &self.position
    }

    fn read_move(&self, text: &str) -> Result<Vec<Move>, String> {
        Ok(vec![self.position.read(text)?])
    }

    fn tell(&self, played: Played<Self>, story: &mut Story) {
        story::tell(self, played, story);
    }

    fn play(&mut self, chosen: Move) {
        let superposition = &self.position.superposition;
        self.wires.settle(superposition.full, superposition.uncertain());
        let board = Occupancy::of(superposition);
        self.textbook.begin_move(|wire| board.known(wire));
        self.moves += 1;
        let goes_ahead = |action: &Action| {
            action.question.is_none_or(|question| superposition.sure(question) == Some(true))
        };
        self.add_gates(Action::of(chosen, self.position.kinds()).filter(goes_ahead), board);
        self.position.play(chosen);
    }

    fn merge(&self, chosen: Move, mode: Mode) -> Option<Merge> {
        self.circuits(mode).of_merge(Action::of(chosen, self.position.kinds())?)
    }
}

impl Measurable for SplitChess {
    fn measurements(&self) -> Vec<Measurement> {
        let Some(question) = self.position.question() else { return Vec::new() };
        vec![self.measurement(question)]
    }

    fn resolve(&mut self, outcome: usize) {
        let Some(question) = self.position.question() else { return };
        let mut after = self.position.superposition.clone();
        self.wires.observe(question, outcome == 1, after.full, after.uncertain());
        let board = Occupancy::of(&after);
        let read = question.squares() & board.uncertain;
        self.textbook
            .observe(&view::names(read), agreement(question, outcome == 1, board.full, read));
        after.collapse(question, outcome == 1);
        self.wires.settle(after.full, after.uncertain());
        match self.position.phase {
            Phase::Ask(action) if outcome == 1 => self.add_gates(Some(action), board),
            _ => self.add_gates(None, board),
        }
        self.position.resolve(outcome);
    }

    fn readouts(&self, mode: Mode) -> Vec<Readout> {
        let readouts = self.circuits(mode);
        match self.position.question() {
            Some(question) => vec![readouts.of_question(question, self.measurement(question))],
            None => readouts.of_position(),
        }
    }

    fn true_parts(&self) -> Vec<Circuit> {
        self.circuits(Mode::Literal).true_parts()
    }

    fn true_state(&self) -> Option<Circuit> {
        self.circuits(Mode::Literal).true_state(self.wires.with_qubits())
    }

    fn textbook(&self) -> Option<&dyn Textbook> {
        Some(self)
    }

    fn implied_outcome(&self, text: &str) -> Result<Option<String>, String> {
        self.position.implied_outcome(text)
    }
}

impl Textbook for SplitChess {
    fn known(&self, wire: &str) -> Option<bool> {
        Occupancy::of(&self.position.superposition).known(wire)
    }

    fn last_gates(&self) -> Option<Passage> {
        let (action, board) = self.made?;
        board.move_passage(self.moves, action)
    }

    fn question(&self, outcome: usize) -> Option<(Passage, Bits)> {
        let board = Occupancy::of(&self.position.superposition);
        let passage = board.question_passage(self.moves, self.position.question()?);
        Some((passage, Bits::from_number(1, outcome as u64)))
    }

    fn reading(&self) -> Option<Reading> {
        self.circuits(Mode::Literal).of_board()
    }
}

impl Presentation for SplitChess {
    fn board(&self, _viewer: Option<Side>) -> Board {
        let superposition = &self.position.superposition;
        let kinds = self.position.kinds();
        let chances = superposition.chances();
        let piece = |(square, man)| {
            view::piece(
                square,
                man,
                (!superposition.full.has(square)).then(|| chances[square as usize]),
            )
        };
        let mut notes = Vec::new();
        if superposition.all().len() > 1 {
            let layers = ketboard_support::text::counted(superposition.layers().count(), "layer");
            notes.push(format!("{} terms in {layers}", superposition.all().len()));
        }
        for (side, [gone, present]) in SIDES
            .map(|side| (side, superposition.odds(Question::Present(kinds.of(side, Kind::King)))))
        {
            if gone > 0.0 && present > 0.0 {
                notes.push(format!("{side}'s king is already taken with chance {}", percent(gone)));
            }
        }
        view::board(kinds.men().map(piece).collect(), notes, self.position.setup.clock)
    }

    fn gestures(&self) -> Vec<Gesture> {
        let tool = |chosen| match chosen {
            Move::Standard(_) => Tool::Move,
            Move::Split { .. } => Tool::Split,
            Move::Merge { .. } => Tool::Merge,
        };
        self.position
            .legal_moves()
            .into_iter()
            .map(|chosen| Gesture::of(tool(chosen), chosen))
            .collect()
    }

    fn guide(&self) -> Vec<Group> {
        let position = &self.position;
        let kinds = self.position.kinds();
        let standard = position
            .standard_moves()
            .filter_map(|legal| Some((legal.from, kinds.at(legal.from)?, legal.to_string())));
        let splits = position.movers().filter_map(|(from, man)| {
            let targets = view::names(position.basic_targets(from, man));
            (targets.len() > 1).then(|| (from, man, format!("{from}^[{}]", targets.join(" "))))
        });
        let mut groups = view::by_piece("", standard.chain(splits));
        let merges = position
            .merges()
            .filter(|merge| matches!(merge, Move::Merge { from: [a, b], .. } if a < b));
        groups.push(Group {
            heading: "merges".into(),
            words: merges.map(|merge| merge.to_string()).collect(),
        });
        groups.push(Group::note(
            "A split takes any two of the squares in brackets. Splits and merges have two orders.",
        ));
        groups
    }

    fn obstacle(&self, _square: &str) -> &'static str {
        "Pieces that are certainly there block all its moves."
    }

    fn describe_ending(&self, status: Status) -> &'static str {
        let has_king = |side| !self.position.kinds().of(side, Kind::King).is_empty();
        match status {
            Status::Draw if has_king(Side::White) => {
                "no progress is being made, and both kings stand"
            }
            Status::Draw => "both kings are gone",
            _ => "the other king is gone",
        }
    }

    fn superpositions(&self) -> Vec<Vec<Term>> {
        let superposition = &self.position.superposition;
        let shown = |term: &superposition::Term| {
            Term::new(
                (term.board - superposition.full)
                    .into_iter()
                    .map(|square| view::spot(square, None)),
                term.amplitude,
            )
        };
        vec![superposition.all().iter().map(shown).collect()]
    }

    fn fields(&self) -> Map<String, Value> {
        let superposition = &self.position.superposition;
        let kinds = self.position.kinds();
        let term = |term: &superposition::Term| json!({"board": format!("{:016x}", term.board.0), "re": term.amplitude.re, "im": term.amplitude.im});
        object(json!({
            "kinds": Map::from_iter(kinds.men().map(|(square, man)| (square.to_string(), json!(man.letter())))),
            "layers": superposition.layers().map(|layer| layer.iter().map(term).collect::<Value>()).collect::<Value>(),
            "castling": kinds.rights_text(),
            "en_passant": kinds.en_passant.map(|square| square.to_string()),
            "clock": self.position.setup.clock,
        }))
    }
}

impl HiddenInformation for SplitChess {}

impl SplitChess {
    /// Adds the gates of the present move, if it is made, to both histories.
    fn add_gates(&mut self, made: Option<Action>, board: Occupancy) {
        self.made = made.map(|action| (action, board));
        if let Some(action) = made {
            self.wires.add(self.moves, action);
        }
        if let Some(passage) = self.last_gates() {
            self.textbook.add(&passage);
        }
    }

    fn circuits(&self, mode: Mode) -> Readouts<'_> {
        let Self { position, wires, textbook, .. } = self;
        Readouts { position, wires, textbook, number: self.moves, mode }
    }

    fn measurement(&self, question: Question) -> Measurement {
        let position = &self.position;
        let read = question.squares() & position.superposition.uncertain();
        let list = view::names(read);
        let whose = |square: chess::Square| {
            position.kinds().at(square).map_or(String::new(), |man| man.to_string())
        };
        let by_answer = |no: &str, yes: &str| [no.to_owned(), yes.to_owned()];
        let (text, meanings) = match (position.phase, question) {
            (Phase::CountKings(side), _) => (
                format!("The game ends. Has {side} a king?"),
                [format!("{side}'s king is gone"), format!("{side} has a king")],
            ),
            (_, Question::Vacant(_)) => (
                format!(
                    "{} {} unoccupied?",
                    if list.len() == 1 { "Is" } else { "Are" },
                    list.join(" and ")
                ),
                by_answer("No, so the turn is spent", "Yes, so the move is made"),
            ),
            (_, Question::Arrives { from, path }) => (
                format!(
                    "Is {} on {from}{}?",
                    whose(from),
                    if path.is_disjoint(read) { "" } else { ", with a clear path" }
                ),
                by_answer("No, so the turn is spent", "Yes, so the capture is tried"),
            ),
            (_, Question::Present(_)) => (
                format!(
                    "There are too many terms. Is {} on {}?",
                    read.into_iter().map(whose).collect::<String>(),
                    list.concat()
                ),
                by_answer("It is not there", "It is there"),
            ),
        };
        let outcome = |((answer, chance), meaning): ((bool, f64), String)| Outcome {
            occupied: if list.len() == 1
                && question.holds(read | position.superposition.full) == answer
            {
                list.clone()
            } else {
                Vec::new()
            },
            ..Outcome::new(u8::from(answer), chance, meaning)
        };
        let outcomes = [false, true]
            .into_iter()
            .zip(position.superposition.odds(question))
            .zip(meanings)
            .map(outcome);
        Measurement { question: text, outcomes: outcomes.collect() }
    }
}
