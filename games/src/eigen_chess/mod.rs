//! EigenChess, after Sean Hyde-Moyer's Schrödinger's Pawn. `docs/eigen-chess.md` has the rules.
//!
//! `boards` holds the two boards, `moves` finds what is legal on them, and `state` plays a turn.

mod boards;
mod moves;
mod notation;
mod state;
mod story;

use std::collections::BTreeSet;

use boards::{Alert, BOTH, Boards, Which};
use ketboard_circuits::{Applied, Bits, Circuit, Kind, Step, compile::Mode};
use moves::Move;
use serde_json::{Map, Value, json};
use state::Position;

use super::{
    About, Board, BuiltIn, Game, Gesture, Group, HiddenInformation, Measurable, Measurement,
    OptionSpec, Options, Outcome, Piece, Played, Presentation, Readout, Side, State, Status, Story,
    Term, Tool, Turn,
    chess::{BitBoard, Repetitions, SIDES, Square, fen, view},
    object,
};

/// Further squares get no qubit. They follow the one that says which board it is.
const MOST_SQUARES: usize = 15;
const COLLAPSES: [&str; 2] = ["choose", "measure"];

/// EigenChess: an equal superposition of two boards.
#[derive(Clone)]
pub struct EigenChess {
    position: Position,
    fens: [Option<fen::Setup>; 2],
    numbered: bool,
    /// How many moves have been begun.
    moves: usize,
}

impl BuiltIn for EigenChess {
    const ABOUT: About = About {
        name: "eigen-chess",
        summary: "two chess boards laid over each other; where they differ, pieces are ghosts",
        notation: &[
            ("e2e4 or e4", "the same move on both boards"),
            ("g1f3+g1h3", "a move on board A, and one on board B"),
            ("A:f3h3", "collapse, save or forfeit: shift the ghost on f3 of board A to h3"),
            ("f3=h3", "the same with collapse=measure: A's ghost, then B's"),
        ],
        options: &[
            fen::OPTION,
            OptionSpec {
                name: "fen_b",
                default: "as fen",
                meaning: "the first position of board B",
                choices: &[],
            },
            OptionSpec {
                name: "numbered",
                default: "false",
                meaning: "true if partners must share a number",
                choices: &["false", "true"],
            },
            OptionSpec {
                name: "collapse",
                default: "choose",
                meaning: "measure to let a measurement pick the square",
                choices: &COLLAPSES,
            },
            Repetitions::OPTION,
        ],
    };

    fn new(options: &Options) -> Result<Self, String> {
        let first = fen::option(options, "fen", |_| Ok(()))?;
        let setup = first.unwrap_or_else(fen::Setup::start);
        let second = fen::option(options, "fen_b", |other| match other.side == setup.side {
            true => Ok(()),
            false => Err(format!("it is {}'s move on board A, so it must be on B too", setup.side)),
        })?;
        let numbered = options.flag("numbered")?;
        let measures = options.choice("collapse", &COLLAPSES)? == 1;
        let boards = Boards::new([setup.position, second.unwrap_or(setup).position], numbered);
        Ok(Self {
            position: Position::new(boards, setup, measures, Repetitions::new(options)?),
            fens: [first, second],
            numbered,
            moves: 0,
        })
    }

    fn option_for_tag(name: &str, value: &str) -> Result<Option<(&'static str, String)>, String> {
        fen::option_for_tag(name, value)
    }
}

impl Game for EigenChess {
    type State = Position;

    fn options(&self) -> Options {
        let options =
            Options::from_iter([("collapse", COLLAPSES[usize::from(self.position.measures)])]);
        options
            .and("numbered", Some(self.numbered))
            .and("fen", self.fens[0])
            .and("fen_b", self.fens[1])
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

    fn other_spelling(&self, chosen: Move) -> Option<String> {
        Position::is_classical(chosen).then(|| format!("{chosen}+{chosen}"))
    }

    fn tell(&self, played: Played<Self>, story: &mut Story) {
        story::tell(self, played, story);
    }

    fn play(&mut self, chosen: Move) {
        self.moves += 1;
        self.position.play(chosen);
    }
}

impl Measurable for EigenChess {
    fn measurements(&self) -> Vec<Measurement> {
        let position = &self.position;
        let Some(squares @ [a, b]) = position.toss else {
            return Vec::new();
        };
        let Some(ghost) = position.displaced.or(position.boards.at(Which::A, a)) else {
            return Vec::new();
        };
        let outcome = |square: Square| {
            let fate = match position.displaced {
                Some(displaced) if displaced.square == square => "is forfeited",
                Some(_) => "is saved",
                None => "Exists",
            };
            Outcome::new(square, 0.5, format!("{} {fate} on {square}", ghost.man))
        };
        vec![Measurement {
            question: format!("Is {} on {a} or on {b}?", ghost.man),
            outcomes: squares.map(outcome).into(),
        }]
    }

    fn resolve(&mut self, outcome: usize) {
        self.position.resolve(outcome);
    }

    fn readouts(&self, mode: Mode) -> Vec<Readout> {
        let boards = &self.position.boards;
        let differing = self.position.boards.differing();
        let (title, squares, decided, outcomes): (_, Vec<Square>, _, _) =
            match self.measurements().pop().zip(self.position.toss) {
                Some((asked, squares)) => {
                    (asked.question, squares.into(), BitBoard::EMPTY, asked.outcomes)
                }
                None => {
                    let different = &boards.positions[..if differing.is_empty() { 1 } else { 2 }];
                    let outcome =
                        |position| view::outcome(position, differing, 1.0 / different.len() as f64);
                    (
                        "which board?".into(),
                        differing.into_iter().take(MOST_SQUARES).collect(),
                        differing,
                        different.iter().map(outcome).collect(),
                    )
                }
            };
        let mut circuit = Circuit::new(format!("eigen-chess: {title}"));
        circuit.begin_step(self.moves, Step::CHECKPOINT);
        let which = circuit.add_qubit("board");
        circuit.push(Applied::new(Kind::H, &[which]));
        for square in squares {
            let qubit = circuit.add_qubit(square.to_string());
            circuit.push(Applied::cx(which, qubit));
        }
        circuit.measure_all();
        let width = circuit.bits.len();
        let valid =
            [(Bits::zeros(width), 0), (Bits::with_ones(width, 0..width), outcomes.len() - 1)];
        let readout = Readout::new(circuit, mode, view::names(decided), outcomes, valid);
        vec![readout.asked_by(self.position.toss.map(|_| self.moves))]
    }

    fn option_to_measure(&self) -> Option<&'static str> {
        (!self.position.measures).then_some("collapse=measure")
    }
}

impl Presentation for EigenChess {
    fn board(&self, _viewer: Option<Side>) -> Board {
        let boards = &self.position.boards;
        let existing = self.position.boards.existing();
        let whole = boards[Which::A]
            .men()
            .filter(|&(square, _)| existing.has(square))
            .map(|(square, man)| view::piece(square, man, None));
        let ghosts = BOTH
            .into_iter()
            .flat_map(|board| SIDES.into_iter().flat_map(move |side| boards.ghosts(board, side)));
        let ghosts = ghosts.map(|ghost| {
            let number = if ghost.number > 0 { ghost.number.to_string() } else { String::new() };
            Piece {
                mark: Some(format!("{}{number}", ghost.board)),
                ..view::piece(ghost.square, ghost.man, Some(0.5))
            }
        });
        let mut notes =
            Vec::from_iter(SIDES.into_iter().filter_map(|side| match boards.alert(side) {
                Alert::None => None,
                Alert::Threat => Some(format!("{side}'s king is threatened")),
                Alert::Check => Some(format!("{side} is in check")),
            }));
        if let Some(ghost) = self.position.displaced {
            let ways: Vec<String> = self.position.shifts().map(|way| way.to_string()).collect();
            notes.push(format!(
                "{} is displaced from {} of board {}; resolve it with {}",
                ghost.man,
                ghost.square,
                ghost.board,
                ways.join(" or ")
            ));
        }
        view::board(whole.chain(ghosts).collect(), notes, self.position.setup.clock)
    }

    fn gestures(&self) -> Vec<Gesture> {
        let gestures = |chosen| match chosen {
            Move::Movement([a, b]) => {
                vec![Gesture::of(if a == b { Tool::Move } else { Tool::Pair }, chosen)]
            }
            Move::Shift(_) => vec![Gesture::of(Tool::Collapse, chosen)],
            Move::Toss([a, b]) => {
                let written = Gesture::of(Tool::Collapse, chosen);
                vec![written.by([b, a]), written]
            }
        };
        self.position.legal_moves().into_iter().flat_map(gestures).collect()
    }

    fn guide(&self) -> Vec<Group> {
        let position = &self.position;
        let mut groups = Vec::new();
        let legs = position.all_legs();
        let playable = BOTH.map(|board| {
            let mut moves: Vec<_> =
                position.movements(&legs).map(|pair| pair[board as usize].chosen).collect();
            moves.sort_by_cached_key(ToString::to_string);
            moves.dedup();
            moves
        });
        let is_alike = playable[0] == playable[1] && position.boards.differing().is_empty();
        for (board, moves) in BOTH.into_iter().zip(playable).take(if is_alike { 1 } else { 2 }) {
            let moves = moves.into_iter().filter_map(|own| {
                Some((own.from, position.boards[board].at(own.from)?, own.to_string()))
            });
            groups.extend(view::by_piece(
                &if is_alike { String::new() } else { format!("{board} ") },
                moves,
            ));
        }
        let shifts = BTreeSet::from_iter(position.shifts().map(|shift| shift.to_string()));
        groups.push(Group { heading: "collapses".into(), words: shifts.into_iter().collect() });
        groups.push(Group::note(
            "Play one move on both boards, or one on A and one on B, joined by +.",
        ));
        groups
    }

    fn duty(&self) -> Option<String> {
        let ghost = self.position.displaced?;
        Some(format!("{}, displaced from {}, must be dealt with first.", ghost.man, ghost.square))
    }

    fn obstacle(&self, square: &str) -> &'static str {
        let side = self.position.side();
        let board = &self.position.boards[Which::A];
        if square.parse().is_ok_and(|square| board.side(side).has(square)) {
            super::chess::refusal::obstacle([board], side, square)
        } else {
            "This ghost is on board B. Choose board A's move first."
        }
    }

    fn describe_ending(&self, status: Status) -> &'static str {
        let position = &self.position;
        let is_stuck = position.movements(&position.all_legs()).next().is_none()
            && position.shifts().next().is_none();
        view::Ending::of(status, &position.boards[Which::A], position.setup.clock, is_stuck).words()
    }

    fn superpositions(&self) -> Vec<Vec<Term>> {
        let boards = &self.position.boards;
        view::terms(boards.positions.iter(), boards.differing())
    }

    fn fields(&self) -> Map<String, Value> {
        let position = &self.position;
        let boards = &self.position.boards;
        let by_board =
            |value: &dyn Fn(Which) -> Value| json!({"A": value(Which::A), "B": value(Which::B)});
        let fen = |board| {
            fen::Setup { position: boards[board], side: position.side(), ..position.setup }
                .to_string()
                .into()
        };
        let numbers = |board: Which| {
            let numbered = Square::ALL
                .into_iter()
                .zip(boards.numbers[board as usize])
                .filter(|entry| entry.1 > 0);
            Value::Object(
                numbered.map(|(square, number)| (square.to_string(), number.into())).collect(),
            )
        };
        let displaced = position.displaced.map(|ghost| json!({"board": ghost.board, "square": ghost.square.to_string(), "piece": ghost.man.letter()}));
        let mut fields = object(json!({
            "boards": by_board(&fen),
            "phase": if displaced.is_some() { "resolution" } else { "movement" },
            "displaced": displaced,
            "alerts": {"white": boards.alert(Side::White), "black": boards.alert(Side::Black)},
            "clock": position.setup.clock,
        }));
        if self.numbered {
            fields.insert("numbers".to_owned(), by_board(&numbers));
        }
        fields
    }
}

impl HiddenInformation for EigenChess {}
