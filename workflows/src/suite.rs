//! What every game must hold to, checked over seeded random play. Our own games pass the same checks.

use std::{collections::BTreeMap, sync::Arc};

use ketboard_backends::{Error as BackendError, sim};
use ketboard_circuits::{Device, compile::Mode, history::Size};
use ketboard_games::{AnyGame, Outcome, Readout, Status};
use ketboard_support::text::quote;
use rand::{SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;

use crate::{
    circuits::{Compiler, decoding::program_of},
    error::{Result, refuse},
    session::Session,
};

const MODES: [Mode; 3] = [Mode::Literal, Mode::Compact, Mode::Faithful];
const ROUNDING: f64 = 1e-9;
const LARGEST_CUT: Size = Size { wires: 18, terms: 64, cnots: 150 };

/// One thing that every game must hold to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Check {
    /// A position's circuits give its exact odds in every mode, and fit every built-in device.
    Positions,
    /// So does each measurement's circuit, at every cut, and one flipped bit makes its shot invalid.
    Measurements,
    /// Each legal move is listed once, reads back as itself, and can be taken back.
    MoveText,
    /// A move that is refused changes nothing.
    Refusals,
    /// A saved game opens as it was.
    Records,
}

fn ensure(holds: bool, fault: impl FnOnce() -> String) -> Result {
    if holds { Ok(()) } else { refuse(fault()) }
}

/// Whether a circuit, written out and read back, gives these outcomes their odds.
fn check_odds(readout: &Readout, outcomes: &[Outcome]) -> Result {
    let title = &readout.circuit.title;
    let whole: f64 = outcomes.iter().map(|outcome| outcome.chance).sum();
    ensure((whole - 1.0).abs() < ROUNDING, || format!("the odds of `{title}` add up to {whole}"))?;
    let mut decoded = BTreeMap::<Option<&str>, f64>::new();
    for (bits, chance) in sim::odds(program_of(readout)?.circuit())? {
        *decoded.entry(readout.decode(&bits).map(|own| own.name.as_str())).or_default() += chance;
    }
    for Outcome { name, chance, .. } in outcomes {
        let found = decoded.remove(&Some(name.as_str())).unwrap_or(0.0);
        ensure((found - chance).abs() < ROUNDING, || {
            format!(
                "in {} mode, `{title}` gives @{name} the chance {found}, not {chance}",
                readout.mode
            )
        })?;
    }
    let rest: f64 = decoded.values().sum();
    ensure(rest < ROUNDING, || format!("`{title}` gives no outcome with chance {rest}"))
}

fn check_deciding(readout: &Readout, outcomes: &[Outcome]) -> Result {
    for bits in readout.valid.keys() {
        for place in 0..bits.width() {
            let mut flipped = bits.clone();
            flipped.set(place, !bits.get(place));
            ensure(readout.decode(&flipped).is_none(), || {
                format!("{bits} and {flipped} are both valid")
            })?;
        }
    }
    check_odds(readout, outcomes)
}

fn check_position(game: &Session) -> Result<usize> {
    let mut devices = vec![None];
    if game.moves().len().is_multiple_of(9) {
        devices.extend(Device::built_in_names().map(Device::built_in));
    }
    let mut checked = 0;
    for mode in MODES {
        let game = game.copy().with_mode(mode);
        for device in devices.iter().map(Option::as_deref) {
            let compiled = game.circuits(device);
            let is_too_wide = |own: &Readout| {
                device.is_some_and(|device| own.circuit.active_qubits().len() > device.qubits.len())
            };
            if compiled.is_err() && game.circuits(None)?.iter().any(is_too_wide) {
                continue;
            }
            for readout in compiled? {
                let fits = device.is_none_or(|device| device.fits(&readout.circuit));
                ensure(fits, || format!("`{}` does not fit its device", readout.circuit.title))?;
                check_odds(&readout, &readout.outcomes)?;
                checked += 1;
            }
        }
    }
    Ok(checked)
}

/// Checks the circuits of the measurements that wait, and returns how many cuts they have.
fn check_waiting(game: &dyn AnyGame, device: Option<&Arc<Device>>) -> Result<usize> {
    let measurements = game.measurements();
    let mut checked = 0;
    for mode in MODES {
        let device = device.filter(|_| mode != Mode::Literal).cloned();
        let readouts = Compiler { mode, device, ..Compiler::default() }.readouts(game)?;
        ensure(readouts.len() == measurements.len(), || "a measurement has no circuit".into())?;
        for (readout, asked) in readouts.iter().zip(&measurements) {
            check_deciding(readout, &asked.outcomes)?;
        }
        for source in game.readouts(mode) {
            let Some(cone) = source.cone() else { continue };
            let mut cuts = cone.cuts();
            while let Some(cut) = cuts.next_within(LARGEST_CUT) {
                check_deciding(
                    &Compiler::default().readout(source.with_cut(cut))?,
                    &source.outcomes,
                )?;
                checked += 1;
            }
        }
    }
    Ok(checked)
}

/// Checks each job of a move, given with its outcomes.
fn check_measurements(before: &Session, text: &str) -> Result<usize> {
    let mut parts = text.split('@');
    let mut game = before.game().copy();
    game.play(parts.next().unwrap_or_default()).or_else(refuse)?;
    let device = Device::built_in("ibm_fez");
    let mut checked = 0;
    let mut jobs = 0;
    while let measurements @ [first, ..] = &game.measurements()[..] {
        // A circuit that has no history to cut is much like the last, and slow to compile.
        let has_history = game.readouts(Mode::Faithful).iter().any(|own| own.cone().is_some());
        let on_device = has_history
            || first.outcomes.len() <= 2
            || (before.moves().len() + jobs).is_multiple_of(8);
        checked += 1 + check_waiting(&*game, device.as_ref().filter(|_| on_device))?;
        jobs += 1;
        for asked in measurements {
            // One job holds them all, so the earlier outcomes must have changed nothing.
            let now =
                game.measurements().into_iter().next().map(|own| own.outcomes).unwrap_or_default();
            let agree = |(a, b): (&Outcome, &Outcome)| {
                a.name == b.name && (a.chance - b.chance).abs() < 1e-12
            };
            let is_same =
                now.len() == asked.outcomes.len() && now.iter().zip(&asked.outcomes).all(agree);
            ensure(is_same && now.len() > 1, || {
                format!("`{}` is not an open question", asked.question)
            })?;
            let name = parts.next();
            match now.iter().position(|own| Some(own.name.as_str()) == name) {
                Some(outcome) => game.resolve(outcome),
                None => {
                    return refuse(format!("`{}` has other outcomes than before", asked.question));
                }
            }
        }
    }
    Ok(checked)
}

/// An undo in hidden chess may go back further than one move.
fn take_back(game: &mut Session, kept: &[String]) -> Result {
    game.undo()?;
    kept.iter().skip(game.moves().len()).try_for_each(|text| game.play(text))
}

fn check_unchanged(game: &Session, before: &Session, what: &str) -> Result {
    let facts =
        |game: &Session| (game.legal(), game.squares(), game.moves().to_vec(), game.status());
    ensure(facts(game) == facts(before), || format!("{what} changed the position"))
}

fn check_move_text(before: &Session) -> Result<usize> {
    let legal = before.legal();
    ensure(legal.is_sorted_by(|a, b| a < b), || "a move is listed twice".into())?;
    let mut game = before.copy();
    // A turn of chess has hundreds, so those are sampled.
    let sample = legal.iter().step_by(legal.len() / 60 + 1);
    for text in sample.clone() {
        let alike = legal.iter().filter(|other| other.eq_ignore_ascii_case(text)).count();
        game.play(&if alike == 1 { text.to_ascii_uppercase() } else { text.clone() })?;
        let played = game.moves().get(before.moves().len()).and_then(|own| own.split('@').next());
        ensure(played == Some(text), || format!("{text} reads back as another move"))?;
        take_back(&mut game, before.moves())?;
    }
    check_unchanged(&game, before, "taking moves back")?;
    Ok(sample.count())
}

/// `earlier` has the legal moves of the position before.
fn check_refusals(before: &Session, earlier: Vec<String>) -> Result<usize> {
    let legal = before.legal();
    let mut junk = Vec::from_iter(["", "é", "^", "+", "A:"].map(String::from));
    junk.retain(|text| !legal.iter().any(|own| own.eq_ignore_ascii_case(text)));
    junk.extend(legal.iter().take(3).map(|text| format!("{text}@no such outcome")));
    let doubtful = Vec::from_iter(earlier.into_iter().take(3).chain(["a1a1".to_owned()]));
    let mut game = before.copy();
    for text in junk.iter().chain(&doubtful) {
        if game.play(text).is_ok() {
            ensure(!junk.contains(text), || format!("`{text}` was taken for a move"))?;
            take_back(&mut game, before.moves())?;
        }
        check_unchanged(&game, before, &format!("refusing `{text}`"))?;
    }
    Ok(junk.len() + doubtful.len())
}

fn check_record(game: &Session) -> Result<usize> {
    let record = game.record()?;
    let opened = Session::read_among(&record, game.own_game().as_slice())?;
    check_unchanged(&opened, game, "saving and opening it")?;
    ensure(opened.record()? == record, || "its record changed when it was saved again".into())?;
    Ok(1)
}

impl Check {
    /// Every one.
    pub const ALL: [Self; 5] =
        [Self::Positions, Self::Measurements, Self::MoveText, Self::Refusals, Self::Records];

    /// In lower case.
    pub fn name(self) -> &'static str {
        ["positions", "measurements", "move text", "refusals", "records"][self as usize]
    }

    /// Plays one random game of up to so many `moves` on `sim`, and returns how many things it checked.
    /// An error names the moves that led to it.
    pub fn run(self, start: &Session, seed: u64, moves: usize) -> Result<usize> {
        let mut game = start.copy().with_seed(seed);
        game.set_backends(Default::default());
        let checked = self.play(&mut game, &mut ChaCha8Rng::seed_from_u64(seed), moves);
        let moves = Vec::from_iter(game.moves().iter().map(|text| quote(text)));
        checked.map_err(|error| {
            error.within(format!("{} after [{}]", game.about().name, moves.join(" ")))
        })
    }

    fn play(self, game: &mut Session, rng: &mut ChaCha8Rng, moves: usize) -> Result<usize> {
        // Splits and merges are rare among the moves of chess.
        let weight =
            |text: &String| text.find('^').map_or(1, |place| if place > 3 { 8 } else { 2 });
        let mut checked = 0;
        while game.status() == Status::Ongoing && game.moves().len() < moves {
            BackendError::if_interrupted()?;
            let before = game.copy();
            let legal = game.legal();
            let Ok(chosen) = legal.choose_weighted(rng, weight) else {
                return refuse("the game goes on, but has no legal move");
            };
            game.play(chosen)?;
            checked += match self {
                Self::Positions => check_position(game)?,
                Self::Measurements => {
                    check_measurements(&before, &game.moves()[before.moves().len()])?
                }
                Self::MoveText => check_move_text(game)?,
                Self::Refusals => check_refusals(game, legal)?,
                Self::Records => 0,
            };
        }
        if self == Self::Records { check_record(game) } else { Ok(checked) }
    }
}

/// Runs every check on so many random `games` of up to so many `moves`, and returns how many things
/// each one checked.
pub fn check_game(start: &Session, games: u64, moves: usize) -> Result<Vec<(Check, usize)>> {
    let total =
        |check: Check| (0..games).map(|seed| check.run(start, seed, moves)).sum::<Result<_>>();
    Check::ALL.into_iter().map(|check| Ok((check, total(check)?))).collect()
}
