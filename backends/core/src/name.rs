//! Backends' names, such as `noisy:ibm_fez,scale=2`, and the one table of what each kind can do.

use std::{fmt, path::Path, str::FromStr};

use ketboard_support::text::{quote, suggestion};

use crate::{Error, NoiseOptions};

/// What comes before the colon in a backend's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BackendKind {
    /// The exact simulator.
    Sim,
    /// A simulator with a device's errors.
    Noisy,
    /// IBM Quantum.
    Ibm,
    /// IonQ.
    Ionq,
    /// Amazon Braket.
    Braket,
    /// IQM Resonance.
    Iqm,
    /// Whatever the user's Qiskit can reach.
    Qiskit,
    /// Shots that were taken ahead of play.
    Bank,
    /// A person, who carries each program to a machine.
    Manual,
}

/// What is known of a kind of backend before one is opened.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Capabilities {
    /// The ways to write its name, with capitals for what the user fills in.
    pub usages: &'static [&'static str],
    /// Whether it is a cloud service that ketboard has a client for.
    pub is_provider: bool,
    /// Whether it can be a free simulator, and so decide any number of games.
    pub may_be_simulator: bool,
    /// Whether it answers a game's circuit with next to no work.
    pub is_instant: bool,
    /// Whether it has its shots at hand, so that one more job costs no wait.
    pub has_no_queue: bool,
    /// Whether its name may hold the path of a device file.
    pub reads_device_file: bool,
    /// Whether it reads its results from standard input.
    pub needs_terminal: bool,
    /// Whether it must be called on the caller's own thread.
    pub needs_callers_thread: bool,
}

const NONE: Capabilities = Capabilities {
    usages: &[],
    is_provider: false,
    may_be_simulator: false,
    is_instant: false,
    has_no_queue: false,
    reads_device_file: false,
    needs_terminal: false,
    needs_callers_thread: false,
};

impl BackendKind {
    /// Every kind, in the order that lists show them.
    pub const ALL: [Self; 9] = [
        Self::Sim,
        Self::Noisy,
        Self::Ibm,
        Self::Ionq,
        Self::Braket,
        Self::Iqm,
        Self::Qiskit,
        Self::Bank,
        Self::Manual,
    ];

    /// Its row of the table.
    pub const fn capabilities(self) -> Capabilities {
        match self {
            Self::Sim => Capabilities {
                usages: &["sim"],
                may_be_simulator: true,
                is_instant: true,
                has_no_queue: true,
                ..NONE
            },
            Self::Noisy => Capabilities {
                usages: &["noisy:DEVICE"],
                may_be_simulator: true,
                has_no_queue: true,
                reads_device_file: true,
                ..NONE
            },
            Self::Ibm => Capabilities { usages: &["ibm:NAME"], is_provider: true, ..NONE },
            Self::Ionq => Capabilities { usages: &["ionq:NAME"], is_provider: true, ..NONE },
            Self::Braket => Capabilities { usages: &["braket:ARN"], is_provider: true, ..NONE },
            Self::Iqm => Capabilities { usages: &["iqm:NAME"], is_provider: true, ..NONE },
            // Qiskit can crash the process once a thread that has used it ends.
            Self::Qiskit => Capabilities {
                usages: &["qiskit:NAME"],
                may_be_simulator: true,
                needs_callers_thread: true,
                ..NONE
            },
            Self::Bank => Capabilities {
                usages: &["bank:BACKEND"],
                is_instant: true,
                has_no_queue: true,
                ..NONE
            },
            Self::Manual => Capabilities {
                usages: &["manual", "manual:DEVICE"],
                reads_device_file: true,
                needs_terminal: true,
                ..NONE
            },
        }
    }

    /// The word that its names begin with.
    pub fn word(self) -> &'static str {
        split(self.capabilities().usages[0]).0
    }

    /// The kind that text such as `ibm` or `IBM:ibm_fez` begins with.
    pub fn named_by(text: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.word().eq_ignore_ascii_case(split(text).0))
    }
}

/// What comes before a name's first colon, and after it.
fn split(name: &str) -> (&str, &str) {
    name.trim().split_once(':').unwrap_or((name.trim(), ""))
}

/// A name that is of a known kind and has the right shape. It displays as it was typed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BackendName {
    kind: BackendKind,
    typed: String,
}

impl BackendName {
    /// Its kind.
    pub fn kind(&self) -> BackendKind {
        self.kind
    }

    /// All that follows the colon.
    pub fn argument(&self) -> &str {
        split(&self.typed).1
    }

    /// The argument `ibm_fez,scale=2` as `ibm_fez` and `,scale=2`. The first may be a path with
    /// commas in it.
    pub fn device_and_settings(&self) -> (&str, &str) {
        let argument = self.argument();
        let begins_setting = |&comma: &usize| {
            argument[comma..].split(',').nth(1).is_some_and(|setting| setting.contains('='))
        };
        let start = argument.match_indices(',').map(|(comma, _)| comma).find(begins_setting);
        argument.split_at(start.unwrap_or(argument.len()))
    }

    /// The noise model of a noisy simulator.
    pub fn noise(&self) -> Option<NoiseOptions> {
        self.device_and_settings().1.parse().ok().filter(|_| self.kind == BackendKind::Noisy)
    }

    /// Today's name for what it meant in something that the first release stored. The noisy
    /// simulator's defaults were Aer's then.
    pub fn as_stored_by_first_release(self) -> Self {
        if self.kind != BackendKind::Noisy {
            return self;
        }
        let (device, settings) = self.device_and_settings();
        Self { typed: format!("noisy:{device},readout=symmetric,idle=off{settings}"), ..self }
    }

    /// The path that it would read as its device, if there is such a file.
    pub fn device_file(&self) -> Option<&Path> {
        let path = Path::new(self.device_and_settings().0);
        self.kind.capabilities().reads_device_file.then_some(path)
    }

    /// Whether opening it imports a Python package of the name's own choosing. A saved game is
    /// data, so such a name is never taken from one.
    pub fn imports_package(&self) -> bool {
        self.kind == BackendKind::Qiskit && self.argument().contains('/')
    }
}

impl Default for BackendName {
    fn default() -> Self {
        Self { kind: BackendKind::Sim, typed: BackendKind::Sim.word().to_owned() }
    }
}

impl FromStr for BackendName {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let has_its_shape = |usage: &&str| split(usage).1.is_empty() == split(text).1.is_empty();
        match BackendKind::named_by(text) {
            Some(kind) if kind.capabilities().usages.iter().any(has_its_shape) => {
                Ok(Self { kind, typed: text.to_owned() })
            }
            _ => {
                let usages = BackendKind::ALL.map(|kind| kind.capabilities().usages).concat();
                Err(Error::Refused(format!(
                    "there is no backend `{}` (there are: {}){}",
                    quote(text),
                    usages.join(", "),
                    suggestion(text, usages.iter().copied())
                )))
            }
        }
    }
}

impl fmt::Display for BackendName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.typed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usage_reads_as_its_own_kind_and_a_wrong_shape_does_not() {
        for kind in BackendKind::ALL {
            for usage in kind.capabilities().usages {
                let name: BackendName = format!(" {}", usage.to_uppercase()).parse().unwrap();
                assert_eq!(name.kind(), kind);
            }
        }
        for text in ["sim:x", "noisy", "ibm:", "bank", "manually", ""] {
            assert!(text.parse::<BackendName>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_device_file_may_have_commas_in_its_path() {
        let name: BackendName = "noisy:a,b.json,scale=2,idle=on".parse().unwrap();
        assert_eq!(name.device_and_settings(), ("a,b.json", ",scale=2,idle=on"));
        assert_eq!(name.device_file(), Some(Path::new("a,b.json")));
        assert_eq!("ibm:ibm_fez".parse::<BackendName>().unwrap().device_file(), None);
    }
}
