//! Which circuits a comparison runs, before any is compiled.

use std::{collections::BTreeMap, f64::consts::TAU};

use ketboard_backends::sim;
use ketboard_circuits::{Applied, Bits, Circuit, Kind as Gate, Op, compile::Mode};
use ketboard_games::{Outcome, Readout, Side};
use ketboard_support::text::{counted, quote};

use super::{
    Mitigation,
    mitigation::FOLDS,
    study::{Case, Compared, Kind, Point},
    witness,
};
use crate::{
    circuits::Compiler,
    error::{Result, refuse},
    session::Session,
    tolerance::Tolerance,
};

/// Past this, far more shots would be needed than anyone takes.
const MOST_OUTCOMES: usize = 1 << 16;

pub struct Design {
    pub(super) subject: Compared,
    /// One for each case.
    pub(super) sources: Vec<Readout>,
    pub(super) mode: Mode,
    pub(super) tolerance: Tolerance,
    pub(super) mitigations: Vec<Mitigation>,
    /// For each witness, the circuit that prepares its state.
    pub(super) states: Vec<Circuit>,
}

fn title_of(session: &Session, viewer: Option<Side>) -> String {
    let game = session.about().name;
    let moves = session.moves_known_to(viewer);
    match moves {
        [] => format!("{game} at the start"),
        [.., last] if moves.len() > 8 => {
            format!("{game} after {} moves, the last {last}", moves.len())
        }
        _ => format!("{game} after {}", moves.join(" ")),
    }
}

impl Design {
    fn new(title: String, kind: Kind, mode: Mode) -> Self {
        Self {
            subject: Compared {
                title,
                kind,
                board: None,
                cases: Vec::new(),
                points: Vec::new(),
                witnesses: Vec::new(),
            },
            sources: Vec::new(),
            mode,
            tolerance: Tolerance::default(),
            mitigations: Vec::new(),
            states: Vec::new(),
        }
    }

    /// The circuits of one repeat.
    pub(super) fn batch(&self) -> &[Readout] {
        &self.sources[..self.subject.cases.iter().filter(|case| case.repeat == 0).count()]
    }

    /// For each more copy of a circuit that is to run, how often its gates are folded.
    pub(super) fn folds(&self) -> &'static [usize] {
        if self.mitigations.contains(&Mitigation::Zne) { &FOLDS } else { &[] }
    }

    /// Adds a point, if it has any circuits. A circuit that an earlier point has is run once.
    fn add(&mut self, label: String, x: f64, sources: Vec<Readout>) {
        let mut case_of = |source: Readout| {
            let same = |known: &Readout| {
                (&known.circuit, &known.outcomes) == (&source.circuit, &source.outcomes)
            };
            self.sources.iter().position(same).unwrap_or_else(|| {
                self.subject.cases.push(Case::of(&source));
                self.sources.push(source);
                self.sources.len() - 1
            })
        };
        let cases: Vec<usize> =
            sources.into_iter().map(Readout::with_failed_merge).map(&mut case_of).collect();
        if !cases.is_empty() {
            self.subject.points.push(Point { label, x, cases });
        }
    }

    fn checked(self) -> Result<Self> {
        if self.sources.is_empty() {
            refuse("no square is quantum here, so there is no circuit to compare")
        } else {
            Ok(self)
        }
    }

    /// The circuits of a position or, with `next`, of the first measurement that this move would make.
    pub fn position(
        session: &Session,
        next: Option<&str>,
        viewer: Option<Side>,
        mode: Mode,
    ) -> Result<Self> {
        let waiting = next.map(|text| session.at_measurement_of(text)).transpose()?;
        let game = waiting.as_deref().unwrap_or(session.game());
        let mut design = Self::new(title_of(session, viewer), Kind::Position, mode);
        design.add("the position".into(), 0.0, game.readouts(mode));
        design.tolerance = session.as_record().tolerance.unwrap_or_default();
        design.subject.board = Some(game.board(None));
        design.checked()
    }

    /// Also tests each group of the position's squares that are entangled.
    pub fn with_witnesses(mut self, session: &Session) -> Result<Self> {
        if self.mode == Mode::Compact {
            return refuse("`compact` mode prepares only the odds, so it has no state to witness");
        }
        (self.subject.witnesses, self.states) =
            witness::of_game(session.game())?.into_iter().unzip();
        Ok(self)
    }

    /// A point for each of a game's [circuits](crate::session::PlayedMove::readouts).
    pub fn game(session: &Session) -> Result<Self> {
        let record = session.as_record();
        let mut design = Self::new(title_of(session, None), Kind::Trace, record.mode);
        design.tolerance = record.tolerance.unwrap_or_default();
        for played in session.timeline()? {
            for readout in played.readouts() {
                let label = format!("{}. {}", played.number, played.text);
                design.add(label, played.number as f64, vec![readout.clone()]);
            }
        }
        if design.sources.is_empty() {
            return refuse("this game has no measurement and no merge, so there is nothing to run");
        }
        Ok(design)
    }

    /// A whole game as one program. Even a perfect machine often meets other outcomes than the game
    /// did. Those shots are an outcome of their own, so that only errors are invalid.
    pub fn from_start(session: &Session) -> Result<Self> {
        let mode = session.as_record().mode;
        let mut readout =
            Compiler { mode, ..Compiler::default() }.whole_game(session.whole_game()?)?;
        readout.mode = mode;
        let mut others = sim::odds(&readout.circuit)?;
        others.retain(|bits, chance| *chance > 1e-18 && !readout.valid.contains_key(bits));
        if others.len() > MOST_OUTCOMES {
            return refuse(format!(
                "the game can end in more than the limit of {MOST_OUTCOMES} bitstrings for a comparison"
            ));
        }
        if !others.is_empty() {
            let chance: f64 = others.values().sum();
            for outcome in &mut readout.outcomes {
                outcome.chance *= 1.0 - chance;
            }
            let place = readout.outcomes.len();
            readout.valid.extend(others.into_keys().map(|bits| (bits, place)));
            let meaning = "an earlier measurement came out otherwise".into();
            readout.outcomes.push(Outcome::new("another game", chance, meaning));
        }
        let title = format!("{}, from the start", title_of(session, None));
        let mut design = Self::new(title, Kind::Position, mode);
        design.add("the whole game".into(), 0.0, vec![readout]);
        Ok(design)
    }

    pub fn set(title: &str, positions: &[(String, Session)], mode: Mode) -> Result<Self> {
        let mut design = Self::new(
            format!("{} from {title}", counted(positions.len(), "position")),
            Kind::Set,
            mode,
        );
        for (index, (label, session)) in positions.iter().enumerate() {
            design.add(label.clone(), index as f64, session.game().readouts(mode));
            if design.subject.points.len() <= index {
                return refuse(format!(
                    "no square is quantum in `{}`, so it has no circuit to compare",
                    quote(label)
                ));
            }
        }
        design.checked()
    }

    pub fn trace(session: &Session, mode: Mode) -> Result<Self> {
        let mut design =
            Self::new(format!("{}, move by move", title_of(session, None)), Kind::Trace, mode);
        session.trace(session.moves().len(), |earlier| {
            let number = earlier.moves().len();
            let last = earlier.moves().last().map_or("start", String::as_str);
            design.add(format!("{number}. {last}"), number as f64, earlier.game().readouts(mode));
            Ok(())
        })?;
        design.checked()
    }

    /// Any program. Its outcomes are its possible bitstrings.
    pub fn program(title: &str, mut circuit: Circuit, mode: Mode) -> Result<Self> {
        let mut odds = sim::odds(&circuit)?;
        odds.retain(|_, chance| *chance > 1e-18);
        if odds.len() > MOST_OUTCOMES {
            return refuse(format!(
                "the program has {} possible bitstrings, more than the limit of {MOST_OUTCOMES} for a comparison",
                odds.len()
            ));
        }
        circuit.title = title.to_owned();
        let mut results = BTreeMap::<_, f64>::new();
        for (bits, chance) in &odds {
            *results.entry(circuit.result(bits)).or_default() += chance;
        }
        let places = BTreeMap::from_iter(results.keys().zip(0..));
        let valid =
            Vec::from_iter(odds.keys().map(|bits| (bits.clone(), places[&circuit.result(bits)])));
        let outcomes = results
            .iter()
            .map(|(bits, &chance)| Outcome::new(bits, chance, String::new()))
            .collect();
        let mut readout = Readout::new(circuit, mode, Vec::new(), outcomes, valid);
        readout.is_program = true;
        let mut design = Self::new(title.to_owned(), Kind::Program, mode);
        design.add(title.to_owned(), 0.0, vec![readout]);
        Ok(design)
    }

    /// A piece is split, one part's phase is turned, and the parts are merged. A quantum piece
    /// arrives with chance cos²(phase/2). If the split were a coin flip, it would always be half.
    pub fn fringe(steps: usize, mode: Mode) -> Result<Self> {
        if mode == Mode::Compact {
            return refuse(
                "nothing interferes in `compact` mode, so a fringe in it would prove nothing",
            );
        }
        let mut design = Self::new(
            "Is it really quantum? A split, a phase and a merge".into(),
            Kind::Fringe,
            mode,
        );
        for step in 0..steps {
            let phase = TAU * step as f64 / steps as f64;
            design.add(
                format!("{:.0}°", phase.to_degrees()),
                phase,
                vec![interferometer(phase, mode)],
            );
        }
        Ok(design)
    }

    /// Runs everything this many times, each time in a job of its own.
    pub fn repeated(mut self, times: usize) -> Self {
        let cases = self.subject.cases.clone();
        let points = self.subject.points.clone();
        let sources = self.sources.clone();
        for repeat in 1..times {
            let shifted = |point: &Point| Point {
                cases: point.cases.iter().map(|case| case + repeat * cases.len()).collect(),
                ..point.clone()
            };
            self.subject.points.extend(points.iter().map(shifted));
            self.subject.cases.extend(cases.iter().map(|case| Case { repeat, ..case.clone() }));
            self.sources.extend_from_slice(&sources);
        }
        if times > 1 && self.subject.kind.is_single() {
            self.subject.kind = Kind::Repeats;
            for (number, point) in (1..).zip(&mut self.subject.points) {
                point.label = format!("repeat {number}");
                point.x = number.into();
            }
        }
        self
    }
}

/// The gates of checkers' `c3^b4d4` and `b4d4^c5`, with a phase between. Outcome 0 is arrival.
fn interferometer(phase: f64, mode: Mode) -> Readout {
    let mut circuit = Circuit::new(format!("a phase of {:.0}° on d4", phase.to_degrees()));
    let [c3, b4, d4, c5] = ["c3", "b4", "d4", "c5"].map(|square| circuit.add_qubit(square));
    circuit.begin_step(1, "c3^b4d4");
    for (gate, qubits) in [
        (Gate::X, &[c3][..]),
        (Gate::Tdg, &[c3]),
        (Gate::Swap, &[c3, d4]),
        (Gate::SqrtISwap, &[b4, d4]),
    ] {
        circuit.push(Applied::new(gate, qubits));
    }
    circuit.begin_step(2, "phase");
    circuit.push(Applied::new(Gate::P.with(&[phase]), &[d4]));
    circuit.begin_step(3, "b4d4^c5");
    circuit.push(Op::Fence(vec![b4, d4]));
    for (gate, qubits) in
        [(Gate::SqrtISwapDg, &[b4, d4][..]), (Gate::Swap, &[d4, c5]), (Gate::T, &[c5])]
    {
        circuit.push(Applied::new(gate, qubits));
    }
    circuit.measure([c5, b4]);
    let arrives = (phase / 2.0).cos().powi(2);
    let outcome = |(square, chance): (&str, f64)| {
        let mut outcome = Outcome::new(square, chance, format!("the piece is on {square}"));
        outcome.occupied.push(square.into());
        outcome
    };
    let valid = (0..2).map(|bit| (Bits::with_ones(2, [bit]), bit));
    let outcomes = [("c5", arrives), ("b4", 1.0 - arrives)].map(outcome).to_vec();
    Readout::new(circuit, mode, vec!["c5".into(), "b4".into()], outcomes, valid)
}
