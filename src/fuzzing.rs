//! The hooks of the fuzz targets in `fuzz/`. Each returns `None` for input that is refused.
//!
//! They use only the built-in simulators, and open nothing that the input names.

use std::sync::{Arc, LazyLock};

use ketboard_backends::{Job, Program, Terms, noise::NoisySimulator, sim};
use ketboard_circuits::{
    Circuit, Device,
    compile::{Mode, Target, compile},
    draw,
    qasm::{self, Version},
};
use ketboard_games::{GAMES, GameType, Options, Side};
use ketboard_support::files::decode;
pub use ketboard_workflows::fuzz_provider_reply as provider_reply;
use ketboard_workflows::{position::GameFile, record::Record, session::Session};

/// The usual limit lets a short loop take seconds, which would starve the fuzzer.
const MOST_GATES: usize = 2_000;

/// A program, which is written and read again and, if it is small, drawn, simulated and compiled.
pub fn openqasm(input: &[u8]) -> Option<()> {
    let (circuit, _) = qasm::read_within(str::from_utf8(input).ok()?, MOST_GATES).ok()?;
    let versions = [Version::Two, Version::Braket, Version::Three];
    let [.., again] = versions.map(|version| rewritten(&circuit, version));
    if circuit.qubits.len() > 8 || circuit.bits.len() > 8 || circuit.ops().count() > 40 {
        return Some(());
    }
    draw::text(&circuit, 80).unwrap();
    draw::svg([&circuit], 800).unwrap();
    draw::latex([&circuit]).unwrap();
    let odds = sim::odds(&circuit).ok()?;
    assert!((odds.values().sum::<f64>() - 1.0).abs() < 1e-6);
    // Physical qubits that end up with no gate are not written.
    if let Some(again) = again.filter(|again| again.qubits.len() == circuit.qubits.len()) {
        let other = sim::odds(&again).unwrap();
        for (bits, chance) in odds {
            assert!((chance - other.get(&bits).unwrap_or(&0.0)).abs() < 1e-6, "the odds changed");
        }
    }
    // Compiling is slow, so only some inputs get it.
    if circuit.qubits.len() <= 4 && input.len().is_multiple_of(4) {
        let device = Device::built_in("iqm_garnet").unwrap();
        let compiled = compile(&circuit, Mode::Faithful, Some(Target::new(&device, None))).ok()?;
        assert!(device.fits(&compiled.circuit));
        rewritten(&compiled.circuit, Version::Three);
    }
    Some(())
}

/// What is written must read, unless its brackets take it past a limit.
fn rewritten(circuit: &Circuit, version: Version) -> Option<Circuit> {
    let text = qasm::write(circuit, version).ok()?;
    let check = |error: &qasm::ReadError| assert!(error.message.contains("limit"), "{error}");
    qasm::read(&text).inspect_err(check).ok()
}

/// A saved game, which is shown, saved again, resumed and taken back.
pub fn record(input: &[u8]) -> Option<()> {
    let text = decode(input).ok()?;
    Record::is_meant_by(&text);
    let mut session = Session::from_record(Record::read(&text).ok()?, &[]).ok()?.with_seed(1);
    show(&session);
    for measured in session.as_record().measurements.iter() {
        drop(measured.credit());
    }
    reopen(&session);
    _ = session.resume();
    session.undo().ok()?;
    show(&session);
    Some(())
}

/// A line for [`game`], then move text, then typed moves, each on a line that opens with `>`.
pub fn move_text(input: &[u8]) -> Option<()> {
    let (head, rest) = str::from_utf8(input).ok()?.split_once('\n')?;
    let (game_type, options) = game(head)?;
    let mut parts = rest.split("\n>");
    let text = parts.next()?;
    let opened = GameFile::read(text, Some(1), Some(game_type.about.name), &options, &[])
        .and_then(GameFile::open)
        .ok()?;
    let mut session = opened.with_seed(1).finish(&*Terms::default().user).ok()?;
    for typed in parts {
        _ = session.play(typed);
    }
    Some(())
}

/// A [`game`], whose first position is shown and played from.
pub fn fen(input: &[u8]) -> Option<()> {
    let (game_type, options) = game(str::from_utf8(input).ok()?)?;
    let mut session = Session::new(game_type.about.name, options.iter()).ok()?.with_seed(1);
    show(&session);
    let choice = input.iter().map(|&byte| usize::from(byte)).sum::<usize>();
    for turn in 1..=4 {
        let legal = session.legal();
        let Some(chosen) = legal.get(choice * turn % legal.len().max(1)) else { break };
        session.play(chosen).expect("a legal move plays");
    }
    reopen(&session);
    Some(())
}

/// A device file, which is written and read again, compiled for, and run with its noise.
pub fn device(input: &[u8]) -> Option<()> {
    // A triangle needs routing on most devices.
    static CIRCUIT: LazyLock<Circuit> = LazyLock::new(|| {
        let text = "qubit[3] q; bit[3] c; h q; cz q[0], q[1]; cz q[1], q[2]; cz q[2], q[0];
            h q; c = measure q;";
        qasm::read(text).unwrap()
    });
    let device = Arc::new(Device::from_json(&decode(input).ok()?).ok()?);
    if device.qubits.len() <= 32 {
        let again = Device::from_json(&serde_json::to_string(&*device).unwrap()).unwrap();
        assert_eq!((&again.qubits, &again.couplings), (&device.qubits, &device.couplings));
    }
    let compiled = compile(&CIRCUIT, Mode::Faithful, Some(Target::new(&device, None))).ok()?;
    assert!(device.fits(&compiled.circuit));
    let job = Job::new("key", vec![Program::of(&compiled.circuit).unwrap()], 4, 1);
    let options = [",idle=on,method=trajectories", ",idle=on", ""][input.len() % 3];
    let mut backend = NoisySimulator::new("noisy", device, options.parse().unwrap());
    let shots = job.finish(&mut backend, None, &mut |_, _| {}).ok()?;
    assert_eq!(shots[0].iter().len(), 4);
    Some(())
}

/// A digit for a row of the table of games, then options such as `size=6&rows=2`.
fn game(text: &str) -> Option<(&'static GameType, Options)> {
    let (digit, options) = text.split_at_checked(1)?;
    let game_type = GAMES.get(digit.parse::<usize>().ok()?)?;
    Some((game_type, options.split('&').filter_map(|option| option.split_once('=')).collect()))
}

fn show(session: &Session) {
    drop([Side::White, Side::Black].map(|side| session.view(Some(side)).into_json()));
}

/// A game that is saved must open as the same game.
fn reopen(session: &Session) {
    let text = serde_json::to_string(session.as_record()).unwrap();
    let again = Record::read(&text)
        .and_then(|own| Session::from_record(own, &[]))
        .expect("a saved game opens");
    assert_eq!((again.moves(), again.squares()), (session.moves(), session.squares()));
}
