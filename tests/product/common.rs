use std::{
    collections::BTreeMap,
    io::Write,
    path::PathBuf,
    process::{Command, Stdio},
};

use ketboard::{Readout, Session, Status};
use rand::{SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use serde_json::Value;

pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

/// A folder of its own in which to run the command.
pub struct Folder(tempfile::TempDir, Vec<(&'static str, String)>);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap(), Vec::new())
    }

    pub fn with_variable(mut self, name: &'static str, value: &str) -> Self {
        self.1.push((name, value.into()));
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Runs the command with these words as arguments, and types some lines to it. A no-break
    /// space stands for a space within a word.
    pub fn typing(&self, words: &str, typed: &str) -> Ran {
        let mut child = Command::new(env!("CARGO_BIN_EXE_ketboard"))
            .args(words.split_ascii_whitespace().map(|word| word.replace('\u{a0}', " ")))
            .current_dir(self.0.path())
            .env_remove("CLICOLOR_FORCE")
            .env("KETBOARD_HOME", self.path("home"))
            .env("AWS_EC2_METADATA_DISABLED", "true")
            .env_remove("KETBOARD_STOCKFISH")
            .envs(self.1.iter().cloned())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(typed.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran {
            code: output.status.code().unwrap(),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }

    #[track_caller]
    pub fn text(&self, words: &str) -> String {
        let ran = self.typing(words, "");
        assert_eq!(ran.code, 0, "{words}: {}", ran.err);
        ran.out
    }

    #[track_caller]
    pub fn json(&self, words: &str) -> Value {
        serde_json::from_str(&self.text(&format!("{words} --json"))).unwrap()
    }

    #[track_caller]
    pub fn refuses(&self, words: &str, cause: &str) {
        let ran = self.typing(words, "");
        assert_eq!((ran.code, ran.out.as_str()), (2, ""), "{words}: {}", ran.err);
        assert!(ran.err.contains(cause), "{words}: wanted `{cause}` in: {}", ran.err);
        assert!(ran.err.len() < 2000, "{words}: the message is {} bytes long", ran.err.len());
    }
}

#[track_caller]
pub fn json(words: &str) -> Value {
    Folder::new().json(words)
}

#[track_caller]
pub fn text(words: &str) -> String {
    Folder::new().text(words)
}

pub fn fixture(name: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR")))
        .unwrap()
}

pub fn fixture_lines(name: &str) -> Vec<Value> {
    fixture(name).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

pub fn strings(list: &Value) -> Vec<String> {
    serde_json::from_value(list.clone()).unwrap()
}

#[track_caller]
pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

pub fn covers(interval: &Value, truth: f64) -> bool {
    (number(&interval[0])..=number(&interval[1])).contains(&truth)
}

pub fn chances(map: &Value) -> BTreeMap<String, f64> {
    serde_json::from_value(map.clone()).unwrap()
}

/// Asserts that two tables of chances agree to 1e-9, counting what is missing as 0.
#[track_caller]
pub fn assert_close(got: &BTreeMap<String, f64>, want: &BTreeMap<String, f64>, context: &str) {
    for key in got.keys().chain(want.keys()) {
        let [a, b] = [got, want].map(|table| table.get(key).copied().unwrap_or(0.0));
        assert!((a - b).abs() < 1e-9, "{context}: {key} has {a}, not {b}");
    }
}

/// Checkers with options such as `level=2 size=6`, after some moves.
#[track_caller]
pub fn checkers(options: &str, moves: &str) -> Session {
    let options = options.split_whitespace().map(|option| option.split_once('=').unwrap());
    let mut game = Session::new("checkers", options).unwrap().with_seed(1);
    for text in moves.split_whitespace() {
        game.play(text).unwrap();
    }
    game
}

/// Plays a seeded random game, visiting each position. It favours splits and merges.
pub fn play_out(
    mut game: Session,
    seed: u64,
    most: usize,
    mut visit: impl FnMut(Session) -> Session,
) -> Session {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    game = game.with_seed(seed);
    while game.status() == Status::Ongoing && game.moves().len() < most {
        let weight =
            |text: &String| text.find('^').map_or(1, |place| if place > 3 { 8 } else { 2 });
        let chosen = game.legal().choose_weighted(&mut rng, weight).unwrap().clone();
        game.play(&chosen).unwrap();
        game = visit(game);
    }
    game
}

/// Asserts that a circuit, written out and read back, gives its outcomes their odds.
#[track_caller]
pub fn assert_gives_its_odds(readout: &Readout, context: &str) {
    let program = ketboard::Program::of(readout.circuit()).unwrap();
    let mut decoded = BTreeMap::new();
    for (bits, chance) in ketboard::sim::odds(program.circuit()).unwrap() {
        *decoded
            .entry(readout.decode(&bits).map_or("invalid".into(), |outcome| outcome.name.clone()))
            .or_default() += chance;
    }
    let odds: BTreeMap<_, _> =
        readout.outcomes().iter().map(|outcome| (outcome.name.clone(), outcome.chance)).collect();
    assert!((odds.values().sum::<f64>() - 1.0).abs() < 1e-9, "{context}");
    assert_close(&decoded, &odds, &format!("{context}\n{}", program.qasm()));
}

fn fraction(text: &str) -> Option<f64> {
    let (top, bottom) = text.split_once('/').unwrap_or((text, "1"));
    Some(top.parse::<f64>().ok()? / bottom.parse::<f64>().ok()?)
}

/// Asserts facts such as `a3=1/2 legal=59 alerts.white=check` of some JSON. A square stands for its
/// chance, and a list for its length. A decimal must agree to four places.
#[track_caller]
pub fn assert_facts(shown: &Value, facts: &str, context: &str) {
    for (name, want) in facts.split_whitespace().map(|fact| fact.split_once('=').unwrap()) {
        let found =
            shown.pointer(&format!("/{}", name.replace('.', "/"))).or(shown["squares"].get(name));
        let got = match found {
            Some(Value::Array(list)) => list.len().to_string(),
            Some(Value::String(text)) => text.replace(' ', "_"),
            Some(other) => other.to_string(),
            None => "0".into(),
        };
        let tolerance = if want.contains('.') { 5.1e-5 } else { 1e-9 };
        let agrees = fraction(&got)
            .zip(fraction(want))
            .map_or(got == want, |(a, b)| (a - b).abs() < tolerance);
        assert!(agrees, "{context}: {name} is {got}, not {want}");
    }
}

/// A position on the command line, to play on from and make claims about.
#[derive(Clone)]
pub struct Line(pub String);

impl Line {
    pub fn of(game: &str) -> Self {
        Self(game.into())
    }

    pub fn fen(&self, fen: &str) -> Self {
        self.then(&format!("-o fen={}", fen.replace(' ', "_")))
    }

    pub fn then(&self, words: &str) -> Self {
        Self(format!("{} {words}", self.0))
    }

    #[track_caller]
    pub fn shown(&self) -> Value {
        json(&format!("show {}", self.0))
    }

    /// Also asserts that the moves carry all their outcomes.
    #[track_caller]
    pub fn has(&self, facts: &str) -> &Self {
        let shown = self.shown();
        let given = self.0.matches('@').count() + self.0.matches(".m").count();
        assert!(
            shown["moves"].to_string().matches('@').count() <= given,
            "{}: {}",
            self.0,
            shown["moves"]
        );
        assert_facts(&shown, facts, &self.0);
        self
    }

    /// Asserts the odds of the first measurement that a move leaves open.
    #[track_caller]
    pub fn odds(&self, next: &str, odds: &str) -> &Self {
        assert_facts(&self.circuit(&format!("--next {next}"))["odds"], odds, next);
        self
    }

    #[track_caller]
    pub fn circuit(&self, flags: &str) -> Value {
        json(&format!("circuit {} {flags}", self.0))["circuits"][0].take()
    }

    #[track_caller]
    pub fn refuses(&self, words: &str, cause: &str) -> &Self {
        Folder::new().refuses(&format!("show {} {words}", self.0), cause);
        self
    }
}
