//! Hidden chess, after Joël Abrahams. `docs/hidden-chess.md` has the rules.
//!
//! `state` plays chess on the true board, and `report` says what the player is told of it. From
//! that alone `belief` keeps the odds over each `world`, by `inference`. When the worlds are too
//! many it keeps a sample, which `rebuild` renews, and beside it each piece's `candidates`. `view`
//! shows each piece's `spread`. `draws` and `prior` hold what is left to chance.

mod belief;
mod candidates;
mod draws;
mod inference;
mod prior;
mod rebuild;
mod report;
mod spread;
mod state;
mod story;
#[cfg(test)]
mod tests;
mod view;
mod world;

use belief::{Knowledge, MOST_WORLDS};
use draws::Draw;
use ketboard_circuits::compile::Mode;
use report::{Cause, Observation, Referee};
use serde_json::{Map, Value};
use state::{Position, REFUSAL};
use view::View;
use world::World;

use super::{
    About, Board, BuiltIn, Game, Gesture, HiddenInformation, Measurable, Measurement, OptionSpec,
    Options, Played, Presentation, Readout, Side, State, Status, Story, Turn,
    chess::{
        self, Square,
        duel::{self, Captures, Duel, Move, Start},
        fen::{self, Setup},
        notation,
        refusal::OVER,
    },
    plain_gestures,
};

#[derive(Clone)]
struct Settings {
    duel: Duel,
    hyper: bool,
    cap: Option<usize>,
    prior: Option<String>,
    seed: u64,
    /// More worlds than this are thinned.
    most: usize,
}

impl Settings {
    fn read(options: &Options) -> Result<Self, String> {
        let unless = |name: &str, word: &str| {
            options.get(name).filter(|text| !text.is_empty() && !text.eq_ignore_ascii_case(word))
        };
        let duel = Duel::read(options)?;
        let hyper = options.flag("hyper")?;
        let prior = unless("prior", "even");
        let cap =
            unless("cap", "none").map(|_| options.number("cap", 0, 0..=1_000_000)).transpose()?;
        if hyper && cap.is_some() {
            return Err(
                "a cap cannot go with hyper mode, because it would tell which piece moved".into()
            );
        } else if prior.is_some() && duel.start != Start::DoublyShuffled {
            return Err(
                "a prior is for the opponent's secret back rank, so it needs start=double960"
                    .into(),
            );
        }
        prior.map(prior::read).transpose()?;
        let seed = options.number("seed", 0, 0..=u64::MAX)?;
        let most = if cap.is_some() { usize::MAX } else { MOST_WORLDS };
        Ok(Self { duel, hyper, cap, prior: prior.map(str::to_owned), seed, most })
    }

    fn referee(&self) -> Referee {
        Referee { player: self.duel.player, hyper: self.hyper }
    }

    fn position(&self, setup: Setup) -> Position {
        Position::new(setup, self.hyper.then_some(!self.duel.player))
    }
}

/// Hidden chess: one side sees only a referee's reports, and the odds that follow from them.
#[derive(Clone)]
pub struct HiddenChess {
    settings: Settings,
    /// The secrets: the true board, its pieces by name, and a draw that waits.
    position: Position,
    truth: World,
    draw: Option<Draw>,
    /// What the player may know.
    knowledge: Knowledge,
    names: Vec<Square>,
    captures: Captures,
    /// The moves so far, with `?` for the opponent's.
    known_moves: Vec<String>,
    /// How many of them came before the player's last played one.
    undo_point: Option<usize>,
}

impl HiddenChess {
    fn ending_as(&self, status: Status) -> chess::view::Ending {
        let Setup { position, clock, .. } = &self.position.setup;
        chess::view::Ending::of(status, position, *clock, self.knowledge.last.is_stuck)
    }

    /// A game at its first position, in which the opponent has one of these `worlds`, or else the true one.
    fn starting(settings: Settings, setup: Setup, worlds: Option<inference::Worlds>) -> Self {
        let player = settings.duel.player;
        let truth = World::of(&setup.position, !settings.duel.player);
        let first = settings.referee().start(&truth, &setup.position, setup.side);
        let mut game = Self {
            position: settings.position(setup),
            truth,
            draw: None,
            knowledge: Knowledge::new(
                player,
                settings.seed,
                settings.most,
                worlds.unwrap_or(vec![(truth, 1.0)]),
                first,
            ),
            names: setup.position.side(!player).into_iter().collect(),
            captures: Captures::default(),
            known_moves: Vec::new(),
            undo_point: None,
            settings,
        };
        game.offer_tries();
        game
    }

    fn with_settings(settings: Settings) -> Self {
        let duel = settings.duel;
        let mut game = Self::starting(settings.clone(), settings.duel.setup(), None);
        if duel.start != Start::Standard {
            game.position.offer = Some([Move::Deal].into());
        }
        game
    }

    fn start_dealt(&mut self, board: chess::Position) {
        let opponent = !self.player();
        let (secret, ranks) = self.ranks_for(opponent);
        let world = |(rank, chance)| {
            let mut other = board;
            other.deal(opponent, rank);
            (World::of(&other, opponent), chance)
        };
        let worlds = secret.map(|_| ranks.into_iter().map(world).collect());
        let setup = Setup { position: board, ..self.position.setup };
        *self = Self {
            known_moves: vec![Move::Deal.to_string()],
            ..Self::starting(self.settings.clone(), setup, worlds)
        };
    }

    fn offer_tries(&mut self) {
        if self.position.side() == self.player() {
            self.position.offer =
                Some(self.knowledge.tries().into_iter().map(Move::Board).collect());
        }
    }

    fn is_undealt(&self) -> bool {
        self.position.offer.as_deref() == Some(&[Move::Deal])
    }

    fn view(&self) -> View<'_> {
        View::new(&self.knowledge, &self.names, &self.captures)
    }

    fn read_try(&self, text: &str) -> Result<chess::Move, String> {
        let board = self.knowledge.last.visible_board(self.player());
        let knowledge = &self.knowledge;
        let find = |moves: Vec<_>| {
            notation::find(
                text,
                &board,
                self.player(),
                board.occupied(),
                moves,
                "it is not on offer",
            )
        };
        find(knowledge.tries()).map_err(|rule| {
            match (find(knowledge.refused().collect()), find(knowledge.last.lost.clone())) {
                (Ok(_), _) => "it has already been refused this turn".into(),
                (_, Ok(_)) if !rule.contains("in the way") => {
                    "the last report lists it as lost".into()
                }
                _ => rule,
            }
        })
    }
}

impl BuiltIn for HiddenChess {
    const ABOUT: About = About {
        name: "hidden-chess",
        summary: "chess against pieces that you cannot see, with the odds of where they are",
        notation: &[
            ("g1f3 or Nf3", "a try; if it is illegal on the true board, you try again"),
            ("deal", "the first move of a shuffled start"),
        ],
        options: &[
            fen::OPTION,
            duel::START,
            OptionSpec {
                name: "player",
                default: "white",
                meaning: "the side that gets only reports",
                choices: &["white", "black"],
            },
            OptionSpec {
                name: "hyper",
                default: "false",
                meaning: "true to hide pawns too, and which piece moved",
                choices: &["false", "true"],
            },
            OptionSpec {
                name: "cap",
                default: "none",
                meaning: "the most phantoms that a move shows",
                choices: &[],
            },
            OptionSpec {
                name: "prior",
                default: "even",
                meaning: "odds of the secret back rank, such as Kg,Qc:3",
                choices: &[],
            },
            OptionSpec {
                name: "seed",
                default: "0",
                meaning: "for sampling the odds",
                choices: &[],
            },
        ],
    };

    fn new(options: &Options) -> Result<Self, String> {
        Settings::read(options).map(Self::with_settings)
    }

    fn option_for_tag(name: &str, value: &str) -> Result<Option<(&'static str, String)>, String> {
        fen::option_for_tag(name, value)
    }
}

impl Game for HiddenChess {
    type State = Position;

    fn options(&self) -> Options {
        let Settings { duel, hyper, cap, prior, seed, .. } = &self.settings;
        let cap = cap.map_or("none".into(), |cap| cap.to_string());
        duel.options()
            .and("hyper", Some(hyper))
            .and("cap", Some(cap))
            .and("prior", prior.as_ref())
            .and("seed", Some(seed))
    }

    fn state(&self) -> &Position {
        &self.position
    }

    fn determinize(&self, side: Side, mut draw: f64) -> Position {
        if side != self.player() || self.is_undealt() {
            return self.position.clone();
        }
        let mut world = self.knowledge.last.visible;
        for (likely, weight) in self.knowledge.belief().likely_worlds() {
            world = likely;
            draw -= weight;
            if draw < 0.0 {
                break;
            }
        }
        let setup =
            Setup { position: world.beside(self.knowledge.last.own, !side), ..self.position.setup };
        let mut sample = self.settings.position(setup);
        sample.offer.clone_from(&self.position.offer);
        sample.without_refusals()
    }

    fn read_move(&self, text: &str) -> Result<Vec<Move>, String> {
        let Setup { position, side, .. } = &self.position.setup;
        let on_board = || match self.position.turn() {
            Turn::Choose if *side == self.player() => self.read_try(text),
            Turn::Choose => notation::find(
                text,
                position,
                *side,
                position.occupied(),
                position.legal(*side).collect(),
                "it leaves the king in check",
            ),
            _ => Err(OVER.into()),
        };
        Ok(vec![Move::read(text, self.is_undealt(), on_board)?])
    }

    fn tell(&self, played: Played<Self>, story: &mut Story) {
        story::tell(self, played, story);
    }

    fn play(&mut self, chosen: Move) {
        let Setup { position: before, side, .. } = self.position.setup;
        let Move::Board(own) = chosen else { return self.begin(Draw::Deal(Side::White, before)) };
        let is_players = side == self.player();
        self.known_moves.push(if is_players { own.to_string() } else { "?".into() });
        self.position.play(chosen);
        if self.position.event == Some(REFUSAL) {
            return self.knowledge.record(Observation::Refused(own));
        }
        let victim = before.victim(own).and_then(|square| before.at(square)).map(|man| man.kind);
        match victim {
            Some(kind) if is_players => self.captures.taken.push(kind),
            Some(kind) => self.captures.lost.push(kind),
            None => {}
        }
        if is_players {
            self.undo_point = Some(self.known_moves.len() - 1);
        }
        let (report, truth) =
            self.settings.referee().after(&self.knowledge.last, self.truth, &before, own);
        self.truth = truth;
        self.knowledge.record(Observation::Report(Box::new(report)));
        self.offer_tries();
        if let Cause::Opponent(Some(place)) = self.knowledge.last.cause
            && let Some(cap) = self.settings.cap
        {
            self.apply_cap(place, cap);
        }
    }
}

impl Measurable for HiddenChess {
    fn measurements(&self) -> Vec<Measurement> {
        let Some(draw) = &self.draw else { return Vec::new() };
        let mut asked = vec![self.measurement(draw)];
        if let Draw::Deal(Side::White, board) = draw
            && self.settings.duel.start == Start::DoublyShuffled
        {
            let second = self.measurement(&Draw::Deal(Side::Black, *board));
            if second.outcomes.len() > 1 {
                asked.push(second);
            }
        }
        asked
    }

    fn resolve(&mut self, outcome: usize) {
        self.finish_draw(outcome);
    }

    fn readouts(&self, mode: Mode) -> Vec<Readout> {
        if self.draw.is_some() {
            return self
                .measurements()
                .into_iter()
                .map(|asked| asked.prepared(Self::ABOUT.name, self.known_moves.len(), mode))
                .collect();
        }
        let view = self.view();
        vec![
            view.readout(None, mode)
                .unwrap_or_else(|| chess::view::idle(Self::ABOUT.name, &view.deduced(), mode)),
        ]
    }

    fn option_to_measure(&self) -> Option<&'static str> {
        let Settings { duel, cap, .. } = &self.settings;
        (duel.start == Start::Standard && cap.is_none_or(|cap| cap == 0)).then_some("start=960")
    }

    fn readout_of(&self, piece: &str, mode: Mode) -> Option<Readout> {
        self.view().readout(Some(piece), mode)
    }
}

impl Presentation for HiddenChess {
    fn board(&self, viewer: Option<Side>) -> Board {
        let Setup { position, clock, .. } = self.position.setup;
        if viewer.is_none() || viewer == self.blind_side() {
            return self.view().board(clock);
        }
        chess::view::board(
            position.men().map(|(square, man)| chess::view::piece(square, man, None)).collect(),
            Vec::new(),
            clock,
        )
    }

    fn gestures(&self) -> Vec<Gesture> {
        plain_gestures(&self.position)
    }

    fn player(&self) -> Side {
        self.settings.duel.player
    }

    fn describe_move(&self, text: &str, is_blind: bool) -> String {
        let report = &self.knowledge.last;
        match report.cause {
            _ if self.position.event == Some(REFUSAL) => format!("{text}, which is refused"),
            Cause::Start if is_blind => Move::Deal.to_string(),
            Cause::Opponent(None) if is_blind => "a hidden move".into(),
            Cause::Opponent(Some(place)) if is_blind => {
                let sighting = report
                    .visible
                    .get(place)
                    .map_or("out of sight".into(), |own| format!("to {}", own.square));
                format!("the piece that began on {}, {sighting}", self.names[place])
            }
            _ => text.into(),
        }
    }

    /// The player is told of a check, and sees a king that they attack.
    fn check(&self) -> f64 {
        let Setup { position, side, .. } = self.position.setup;
        position.is_in_check(side).into()
    }

    fn obstacle(&self, square: &str) -> &'static str {
        let Setup { position, side, .. } = &self.position.setup;
        if *side == self.player() {
            "Each of its moves is blocked, has been refused, or was reported lost."
        } else {
            chess::refusal::obstacle([position], *side, square)
        }
    }

    fn describe_ending(&self, status: Status) -> &'static str {
        self.ending_as(status).words()
    }

    fn fields(&self) -> Map<String, Value> {
        let position = &self.position;
        let ending = (position.status != Status::Ongoing).then(|| self.ending_as(position.status));
        let is_own_turn =
            ending.is_none() && position.side() == self.player() && !self.is_undealt();
        self.view().fields(position.setup.clock, is_own_turn, ending)
    }
}

impl HiddenInformation for HiddenChess {
    fn blind_side(&self) -> Option<Side> {
        (!matches!(self.position.turn(), Turn::Over(_))).then_some(self.player())
    }

    /// SAN leaves out the file when the other man is pinned, which the player cannot see.
    fn spell_out(&self, text: &str) -> Option<String> {
        let Setup { position, side, .. } = &self.position.setup;
        if self.position.turn() != Turn::Choose || Game::read_move(self, text).is_ok() {
            return None;
        }
        let legal = position.legal(*side).collect();
        notation::find(text, position, *side, position.occupied(), legal, "")
            .ok()
            .map(|own| own.to_string())
    }

    fn known_moves(&self) -> &[String] {
        &self.known_moves
    }

    fn undo_point(&self) -> Option<usize> {
        self.undo_point
    }
}
