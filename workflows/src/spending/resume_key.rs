//! What makes two paid calls the same call, so that the second takes up the first one's jobs.
//!
//! **This text is a stored format.** The journal keeps only its digest, so a change to any
//! character of it makes an interrupted command buy its jobs again after an upgrade. A new setting
//! must add nothing to the text while it has its default. Consent, limits, waiting and where the
//! output goes are left out, since a user may change those before going on.

use std::{fmt::Display, path::Path};

use ketboard_circuits::compile::Mode;
use ketboard_support::files;

use crate::request::{Measuring, Position, Subject};

/// All that the user chose and that shapes a call's jobs.
#[cfg_attr(not(feature = "cloud"), allow(dead_code))]
pub enum ResumeKey<'a> {
    Position {
        position: &'a Position,
        backend: &'a str,
        measuring: &'a Measuring,
    },
    Run {
        qasm: &'a str,
        backend: &'a str,
        shots: usize,
        measuring: &'a Measuring,
    },
    Compare {
        subject: &'a Subject,
        /// Only the paid ones, in any order.
        backends: &'a [&'a str],
        shots: usize,
        repeat: u16,
        calibrate: bool,
        /// The names of the settings that add circuits, other than `calibrate`.
        extras: &'a [&'a str],
        measuring: &'a Measuring,
    },
    Bank {
        game: &'a str,
        options: &'a [(String, String)],
        backend: &'a str,
        games: usize,
        circuits: Option<usize>,
        shots: usize,
        measuring: &'a Measuring,
    },
    CheckJob {
        backend: &'a str,
    },
}

impl ResumeKey<'_> {
    pub fn seed(&self) -> Option<u64> {
        match self {
            Self::Position { measuring, .. }
            | Self::Run { measuring, .. }
            | Self::Compare { measuring, .. }
            | Self::Bank { measuring, .. } => measuring.seed,
            Self::CheckJob { .. } => None,
        }
    }

    /// For a comparison on several paid backends, the keys of the same on each of them alone.
    pub fn parts(&self) -> Vec<Self> {
        match *self {
            Self::Compare { subject, backends, shots, repeat, calibrate, extras, measuring }
                if backends.len() > 1 =>
            {
                let alone = |backends| Self::Compare {
                    subject,
                    backends,
                    shots,
                    repeat,
                    calibrate,
                    extras,
                    measuring,
                };
                backends.chunks(1).map(alone).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The key of the call when it is made in a `folder`, which its relative paths depend on.
    pub fn text(&self, folder: Option<&Path>) -> String {
        tuple([optional(folder.map(quoted_path)), self.call(), optional(self.seed())])
    }

    fn call(&self) -> String {
        match *self {
            Self::Position { position, backend, measuring } => tuple([
                quoted("position"),
                position_text(position),
                quoted(backend),
                measuring_text(measuring),
            ]),
            Self::Run { qasm, backend, shots, measuring } => tuple([
                quoted("run"),
                quoted(qasm),
                quoted(backend),
                shots.to_string(),
                measuring_text(measuring),
            ]),
            Self::Compare { subject, backends, shots, repeat, calibrate, extras, measuring } => {
                let mut backends = backends.to_vec();
                backends.sort_unstable();
                tuple([
                    quoted("compare"),
                    subject_text(subject),
                    list(backends.into_iter().map(quoted)),
                    shots.to_string(),
                    repeat.to_string(),
                    calibrate.to_string(),
                    measuring_text(measuring),
                ]) + &extras.join(",")
            }
            Self::Bank { game, options, backend, games, circuits, shots, measuring } => tuple([
                quoted("bank"),
                quoted(game),
                options_text(options),
                quoted(backend),
                // The default is written as it was in the first release.
                list([games, circuits.unwrap_or(50), shots]),
                measuring_text(measuring),
            ]),
            Self::CheckJob { backend } => tuple([quoted("check"), quoted(backend)]),
        }
    }
}

/// What a server's spending scope is named after.
pub fn server_scope(folder: &Path) -> String {
    format!("serve {}", quoted_path(folder))
}

fn subject_text(subject: &Subject) -> String {
    let no_position = Position::default();
    let mut position = &no_position;
    let mut next = None;
    let mut program = None;
    let mut positions = None;
    let mut fringe = None;
    match subject {
        Subject::Position(own) | Subject::Trace(own) => position = own,
        Subject::Game(own) => {
            position = own;
            next = Some("every move".to_owned());
        }
        Subject::FromStart(own) => {
            position = own;
            next = Some("from the start".to_owned());
        }
        Subject::Move(own, text) => {
            position = own;
            next = Some(quoted(text));
        }
        // A job's own key covers its programs, so a program may move to another folder.
        Subject::Program(name, _) => program = Some(quoted(name)),
        Subject::ProgramFile(path) => program = Some(quoted(&files::file_name(path))),
        Subject::Positions(path) => positions = Some(quoted_path(path)),
        Subject::Fringe(steps) => fringe = Some(steps),
    }
    tuple([
        position_text(position),
        optional(next),
        matches!(subject, Subject::Trace(_)).to_string(),
        optional(program),
        optional(positions),
        optional(fringe),
    ])
}

fn position_text(Position { game, options, file, pick, moves, .. }: &Position) -> String {
    let words = list(game.iter().chain(moves).map(|word| quoted(word)));
    let options = options_text(options);
    let file = optional(file.as_deref().map(quoted_path));
    let pick = pick.map(|number| format!(", pick: {number}")).unwrap_or_default();
    format!("Position {{ words: {words}, options: {options}, file: {file}{pick} }}")
}

fn measuring_text(Measuring { seed, mode, qubits, tolerance }: &Measuring) -> String {
    let seed = optional(*seed);
    let mode = optional(mode.map(mode_text));
    let qubits = optional(qubits.as_ref().map(list));
    let tolerance =
        tolerance.map_or(String::new(), |tolerance| format!(", tolerance: {tolerance}"));
    format!("Measuring {{ seed: {seed}, mode: {mode}, qubits: {qubits}{tolerance} }}")
}

/// Its name, with a capital.
fn mode_text(mode: Mode) -> String {
    let name = mode.to_string();
    name[..1].to_uppercase() + &name[1..]
}

fn options_text(options: &[(String, String)]) -> String {
    list(options.iter().map(|(name, value)| tuple([quoted(name), quoted(value)])))
}

/// As a Rust string literal. The tests pin the escapes.
fn quoted(text: &str) -> String {
    format!("{text:?}")
}

fn quoted_path(path: &Path) -> String {
    format!("{:?}", path.as_os_str())
}

fn optional(value: Option<impl Display>) -> String {
    value.map_or("None".to_owned(), |value| format!("Some({value})"))
}

fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    format!("[{}]", joined(items))
}

fn tuple(items: impl IntoIterator<Item = String>) -> String {
    format!("({})", joined(items))
}

fn joined(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// `tests/python/test_upgrading.py` checks the same keys against a journal of the first release.
#[cfg(test)]
mod tests {
    use super::*;

    const DEFAULTS: &str = "Measuring { seed: None, mode: None, qubits: None }";

    #[test]
    fn a_key_spells_out_every_setting_and_escape() {
        let measuring = &Measuring {
            seed: Some(7),
            mode: Some(Mode::Compact),
            qubits: Some(vec![2, 1]),
            tolerance: None,
        };
        let qasm = "// é ψ 'a' \"b\" \\ \t\u{1}\u{301}\n";
        assert_eq!(
            ResumeKey::Run { qasm, backend: "ibm:x", shots: 5, measuring }
                .text(Some(Path::new("/a b"))),
            r#"(Some("/a b"), ("run", "// é ψ 'a' \"b\" \\ \t\u{1}\u{301}\n", "ibm:x", 5, Measuring { seed: Some(7), mode: Some(Compact), qubits: Some([2, 1]) }), Some(7))"#
        );
        let measuring = Measuring { tolerance: "0.50".parse().ok(), ..Measuring::default() };
        assert!(measuring_text(&measuring).ends_with("qubits: None, tolerance: 0.5 }"));
        assert_eq!(server_scope(Path::new("/a \"b\"")), r#"serve "/a \"b\"""#);
    }

    #[test]
    fn a_comparison_is_the_same_whatever_the_order_of_its_backends() {
        let position = Position {
            pick: None,
            own_games: Vec::new(),
            game: Some("checkers".into()),
            options: vec![("level".into(), "2".into())],
            file: Some("a.pdn".into()),
            moves: vec!["c3^b4d4".into()],
        };
        let key = ResumeKey::Compare {
            subject: &Subject::Move(position, "f6-e5".into()),
            backends: &["iqm:b", "ibm:a"],
            shots: 9,
            repeat: 2,
            calibrate: true,
            extras: &[],
            measuring: &Measuring::default(),
        };
        let subject = r#"(Position { words: ["checkers", "c3^b4d4"], options: [("level", "2")], file: Some("a.pdn") }, Some("f6-e5"), false, None, None, None)"#;
        assert_eq!(
            key.text(None),
            format!(
                r#"(None, ("compare", {subject}, ["ibm:a", "iqm:b"], 9, 2, true, {DEFAULTS}), None)"#
            )
        );
    }
}
