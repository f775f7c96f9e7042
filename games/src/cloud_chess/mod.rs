//! Cloud chess, after Joël Abrahams. `docs/cloud-chess.md` has the rules.
//!
//! `cloud` is one piece's amplitudes and their walk, `army` holds them all beside the board, and
//! `state` plays a round. `batch` groups its measurements into jobs.

mod army;
mod batch;
mod cloud;
mod evaluation;
mod state;
mod story;

use cloud::Cloud;
use ketboard_circuits::{
    Bits, Circuit,
    compile::{Mode, light_cone, prepare_from_top},
};
use ketboard_support::text::counted;
use serde_json::{Map, Value, json};
use state::{Phase, Position, Question, Settings};

use super::{
    About, Board, BuiltIn, Game, Gesture, HiddenInformation, Measurable, Measurement, OptionSpec,
    Options, Outcome, Piece, Played, Presentation, Readout, Side, State, Status, Story, Term,
    chess::{
        BitBoard, Kind, NO_PROGRESS_LIMIT, SIDES, Square,
        duel::{self, BACK_RANKS, Duel, Move, Start},
        fen, notation,
        refusal::OVER,
        view,
    },
    object, plain_gestures,
};

/// The outcome of a cloud that is on none of the squares asked about.
const MISS: &str = "miss";

/// Cloud chess: one side's pieces spread over the board by quantum walks.
#[derive(Clone)]
pub struct CloudChess {
    position: Position,
    /// How many moves have been begun.
    moves: usize,
}

impl BuiltIn for CloudChess {
    const ABOUT: About = About {
        name: "cloud-chess",
        summary: "chess against pieces that spread into clouds by a quantum walk",
        notation: &[
            ("g1f3 or Nf3", "a move; it measures the clouds in its way"),
            ("d4e5 or dxe5", "a pawn may step diagonally into a cloud"),
            ("deal", "the first move of a shuffled start"),
        ],
        options: &[
            fen::OPTION,
            duel::START,
            OptionSpec {
                name: "player",
                default: "white",
                meaning: "the colour with ordinary pieces",
                choices: &["white", "black"],
            },
            OptionSpec {
                name: "growth",
                default: "0.5",
                meaning: "the time of each walk, 0 to 4",
                choices: &[],
            },
            OptionSpec {
                name: "settle",
                default: "0.5",
                meaning: "a cloud with this chance on one square is measured whole; 0 to 1, or off",
                choices: &[],
            },
        ],
    };

    fn new(options: &Options) -> Result<Self, String> {
        let is_off = options.get("settle").is_some_and(|text| text.eq_ignore_ascii_case("off"));
        let settle = (!is_off).then(|| options.real("settle", 0.5, 1.0)).transpose()?;
        let settings = Settings {
            duel: Duel::read(options)?,
            growth: options.real("growth", 0.5, 4.0)?,
            settle,
        };
        Ok(Self { position: Position::new(settings), moves: 0 })
    }

    fn option_for_tag(name: &str, value: &str) -> Result<Option<(&'static str, String)>, String> {
        fen::option_for_tag(name, value)
    }
}

impl Game for CloudChess {
    type State = Position;

    fn options(&self) -> Options {
        let Settings { duel, growth, settle } = self.position.settings;
        duel.options()
            .and("growth", Some(growth))
            .and("settle", Some(settle.map_or("off".into(), |settle| settle.to_string())))
    }

    fn state(&self) -> &Position {
        &self.position
    }

    fn read_move(&self, text: &str) -> Result<Vec<Move>, String> {
        let position = &self.position;
        let board = &self.position.army.board;
        let on_board = || match position.phase {
            Phase::Choose => notation::find(
                text,
                board,
                position.side(),
                board.occupied(),
                position.legal().collect(),
                "it leaves the king in check",
            ),
            _ => Err(OVER.into()),
        };
        Ok(vec![Move::read(text, position.phase == Phase::Undealt, on_board)?])
    }

    fn tell(&self, played: Played<Self>, story: &mut Story) {
        story::tell(self, played, story);
    }

    fn play(&mut self, chosen: Move) {
        self.moves += 1;
        self.position.play(chosen);
    }
}

impl Measurable for CloudChess {
    fn measurements(&self) -> Vec<Measurement> {
        let Phase::Deal(first) = self.position.phase else {
            return self
                .position
                .questions()
                .into_iter()
                .map(|question| self.measurement(question))
                .collect();
        };
        let deal = |side| {
            duel::dealing(
                side,
                BACK_RANKS.iter().map(|&rank| (rank, 1.0 / BACK_RANKS.len() as f64)),
            )
        };
        match self.position.settings.duel.start {
            Start::DoublyShuffled => {
                SIDES[first as usize..].iter().map(|&side| deal(Some(side))).collect()
            }
            _ => vec![deal(None)],
        }
    }

    fn resolve(&mut self, outcome: usize) {
        self.position.resolve(outcome);
    }

    fn readouts(&self, mode: Mode) -> Vec<Readout> {
        let army = &self.position.army;
        let asked = self.measurements();
        if !asked.is_empty() {
            return asked
                .into_iter()
                .map(|asked| asked.prepared(Self::ABOUT.name, self.moves, mode))
                .collect();
        }
        let widest = duel::most_uncertain(
            army.clouds().map(|(place, cloud)| ((place, cloud), cloud.bits())),
        );
        vec![widest.map_or_else(
            || view::idle(Self::ABOUT.name, &army.board, mode),
            |(place, cloud)| self.readout(place, cloud, mode),
        )]
    }

    fn readouts_ahead(&self, mode: Mode) -> Vec<Readout> {
        let readout = |question: Question| {
            let army::Piece { name, man, .. } = self.position.army.pieces[question.place];
            let mut asked = self.measurement(question);
            asked.question = format!("Where is {man} from {name}, in case that is asked?");
            let mut readout = asked.prepared(Self::ABOUT.name, self.moves, mode);
            if let Some(deciding) = &mut readout.deciding {
                deciding.subject = name.to_string();
            }
            readout
        };
        self.position.questions_ahead().into_iter().map(readout).collect()
    }

    /// A cloud that has lost a square keeps its odds on the others, so a shot on that square is skipped.
    fn reread(&self, ahead: &Readout) -> Option<Vec<Option<String>>> {
        let Question { place, cloud, squares } = self.position.question()?;
        let name = self.position.army.pieces[place].name.to_string();
        let answer = |outcome: &Outcome| match outcome.name.parse::<Square>() {
            Ok(square) if !cloud.squares.has(square) => None,
            Ok(square) if squares.has(square) => Some(outcome.name.clone()),
            _ => Some(MISS.to_owned()),
        };
        (ahead.deciding.as_ref()?.subject == name)
            .then(|| ahead.outcomes.iter().map(answer).collect())
    }

    fn readout_of(&self, piece: &str, mode: Mode) -> Option<Readout> {
        let army = &self.position.army;
        let (place, cloud) =
            army.clouds().find(|&(place, _)| army.pieces[place].name.to_string() == piece)?;
        Some(self.readout(place, cloud, mode))
    }
}

impl Presentation for CloudChess {
    fn board(&self, _viewer: Option<Side>) -> Board {
        let position = &self.position;
        let army = &self.position.army;
        let mut pieces =
            Vec::from_iter(army.board.men().map(|(square, man)| view::piece(square, man, None)));
        let mut notes = Vec::new();
        for (place, cloud) in army.clouds() {
            let army::Piece { name, man, .. } = army.pieces[place];
            let part = |(square, chance)| Piece {
                name: Some(name.to_string()),
                ..view::piece(square, man, Some(chance))
            };
            pieces.extend(cloud.chances().map(part));
            notes.push(view::card(
                &format!("{} {name}", man.name()),
                cloud.chances().map(|(square, chance)| (square.to_string(), chance)).collect(),
            ));
        }
        if !notes.is_empty() {
            notes.push(format!("{}, {:.1} bits", counted(notes.len(), "cloud"), self.bits()));
        }
        if let Some(note) = army.captures.note(position.player(), army.lead().into()) {
            notes.push(note);
        }
        notes.extend(
            SIDES
                .into_iter()
                .filter(|&side| army.board.is_in_check(side))
                .map(|side| format!("{side}'s king is attacked")),
        );
        view::board(pieces, notes, position.setup.clock)
    }

    fn gestures(&self) -> Vec<Gesture> {
        plain_gestures(&self.position)
    }

    fn player(&self) -> Side {
        self.position.player()
    }

    fn describe_move(&self, text: &str, _is_blind: bool) -> String {
        if self.position.event() == Some(1) {
            format!("{text}, which is blocked")
        } else {
            text.into()
        }
    }

    fn check(&self) -> f64 {
        self.position.army.board.is_in_check(self.position.side()).into()
    }

    fn obstacle(&self, square: &str) -> &'static str {
        let side = self.position.side();
        let board = &self.position.army.board;
        if square.parse().is_ok_and(|square| board.side(side).has(square)) {
            super::chess::refusal::obstacle([board], side, square)
        } else {
            "A cloud cannot move until a measurement puts it back on the board."
        }
    }

    fn describe_ending(&self, status: Status) -> &'static str {
        let position = &self.position;
        let player = self.position.player();
        let board = &position.army.board;
        let has_king = position.army.standing().any(|piece| piece.man.kind == Kind::King);
        match status {
            Status::Draw if position.setup.clock >= NO_PROGRESS_LIMIT => {
                "too long without progress"
            }
            Status::Draw if board.has_only_kings() && position.army.standing().count() == 1 => {
                "only kings remain"
            }
            Status::Draw => "stalemate",
            _ if !has_king => "a king is taken",
            _ if status != Status::won_by(player) && board.legal(player).next().is_some() => {
                "the collapse leaves the king attacked"
            }
            _ => "checkmate",
        }
    }

    fn superpositions(&self) -> Vec<Vec<Term>> {
        let army = &self.position.army;
        let of_cloud = |(place, cloud): (usize, &Cloud)| {
            let term = |square: Square| Term {
                name: Some(army.pieces[place].name.to_string()),
                ..Term::new([view::spot(square, None)], cloud.amplitudes[square as usize])
            };
            cloud.squares.into_iter().map(term).collect()
        };
        army.clouds().map(of_cloud).collect()
    }

    fn fields(&self) -> Map<String, Value> {
        let position = &self.position;
        let army = &self.position.army;
        let card = |(place, cloud): (usize, &Cloud)| {
            let by_square = |value: &dyn Fn(Square) -> Value| {
                Map::from_iter(
                    cloud.squares.into_iter().map(|square| (square.to_string(), value(square))),
                )
            };
            let amplitude = |square: Square| cloud.amplitudes[square as usize];
            json!({
                "name": army.pieces[place].name.to_string(),
                "kind": duel::letter(army.pieces[place].man.kind),
                "chances": by_square(&|square| cloud.chance(square).into()),
                "amplitudes": by_square(&|square| json!({"re": amplitude(square).re, "im": amplitude(square).im})),
                "bits": cloud.bits(),
            })
        };
        let mut fields = object(json!({
            "fen": fen::Setup { position: army.board, ..position.setup }.to_string(),
            "clouds": army.clouds().map(card).collect::<Value>(),
            "uncertain": army.clouds().count(),
            "bits": self.bits(),
            "clock": position.setup.clock,
        }));
        fields.extend(army.captures.fields(army.lead().into()));
        fields
    }
}

impl HiddenInformation for CloudChess {}

impl CloudChess {
    /// Clouds are independent, so their bits add up exactly.
    fn bits(&self) -> f64 {
        self.position.army.clouds().fold(0.0, |sum, (_, cloud)| sum + cloud.bits())
    }

    fn measurement(&self, question: Question) -> Measurement {
        let army::Piece { name, man, .. } = self.position.army.pieces[question.place];
        let outcome = |(square, chance): (Option<Square>, f64)| match square {
            Some(square) => Outcome::new(square, chance, format!("It lands on {square}")),
            None => Outcome::new(MISS, chance, "It is not found".into()),
        };
        let text = match (question.squares, self.position.phase) {
            (BitBoard::FULL, _) => format!("Where is {man} from {name}?"),
            (_, Phase::Way(_)) => format!(
                "Is {man} from {name} on {}?",
                view::names(question.squares & question.cloud.squares).join(" or ")
            ),
            _ => format!("Is {man} from {name} on an attacked square?"),
        };
        Measurement { question: text, outcomes: question.outcomes().map(outcome).collect() }
    }

    /// One cloud on six qubits, which hold its file and then its rank.
    fn readout(&self, place: usize, cloud: &Cloud, mode: Mode) -> Readout {
        let army::Piece { name, man, .. } = self.position.army.pieces[place];
        let mut circuit = Circuit::new(format!("cloud-chess: {man} from {name}"));
        let qubits = ["file0", "file1", "file2", "rank0", "rank1", "rank2"]
            .map(|label| circuit.add_qubit(label));
        let terms = cloud
            .squares
            .into_iter()
            .map(|square| (square as u128, cloud.amplitudes[square as usize]));
        prepare_from_top(&mut circuit, &qubits, terms, mode.into());
        circuit.measure_all();
        let outcome = |(square, chance): (Square, f64)| Outcome {
            occupied: vec![square.to_string()],
            pieces: vec![name.to_string()],
            ..Outcome::new(square, chance, format!("it is on {square}"))
        };
        let valid =
            cloud.squares.into_iter().map(|square| Bits::from_number(6, square as u64)).zip(0..);
        // No measurement in this basis can show the phases, so only `literal` keeps them.
        let circuit = if mode == Mode::Literal { circuit } else { light_cone(&circuit) };
        Readout::new(
            circuit,
            mode,
            view::names(cloud.squares),
            cloud.chances().map(outcome).collect(),
            valid,
        )
        .asked_by(None)
    }
}
