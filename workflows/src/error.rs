//! What can go wrong, sorted by what the user should do about it.

use std::{fmt, io, path::PathBuf};

use ketboard_backends::{Error as BackendError, Overrun};
use ketboard_circuits::{
    InvalidCircuit,
    compile::{CompileError, Mode},
    qasm::ReadError,
};
use ketboard_games::WorldError;
use ketboard_support::files::{self, Unreadable};

/// Why something was not done.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input is wrong. Nothing has changed.
    #[error("{0}")]
    Input(String),
    /// No shot was valid. The game waits at that measurement, and can be resumed.
    #[error("{0}")]
    NoValidShot(String),
    /// A paid backend lacks credentials or consent, or a limit was reached. Nothing was bought.
    #[error("{0}")]
    Declined(String),
    /// No result came in the time allowed, or a bank has none. The game can be resumed.
    #[error("{0}")]
    Unavailable(String),
    /// This is a dry run, and these are the requests that would have been sent.
    #[error("this is a dry run, so nothing was sent")]
    DryRun(Vec<serde_json::Value>),
    /// A backend failed.
    #[error("{0}")]
    Backend(String),
    /// The front end asked for the work to stop.
    #[error("{0}")]
    Interrupted(String),
    /// A file or the terminal could not be written.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// One of the other errors, and a way out. [`Error::worded`] makes it that other error again.
    #[error("{error}; {remedy}")]
    WithRemedy {
        /// What went wrong.
        error: Box<Error>,
        /// What the user can do about it.
        remedy: Remedy,
    },
}

/// What a user can do about an error. A front end words it as a flag, a keyword or a button; it
/// displays in words that suit any.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Remedy {
    /// Finish the move that waits for its measurement.
    Resume,
    /// Compile in compact mode, which gives the same odds on fewer qubits.
    CompactMode,
    /// Compile in this mode.
    UseMode(Mode),
    /// Take a position's circuits one at a time.
    OneCircuitAtATime,
    /// Name another backend to measure on.
    Fallback,
    /// Raise these limits.
    RaiseLimits(Vec<Overrun>),
    /// Name the game that some move text is of.
    NameTheGame,
    /// Give the rules of a game that is not built in.
    NameTheRules,
    /// Give a setting again, since it is not taken from a saved game.
    NameAgain(&'static str),
    /// Give a setting, or change it.
    Setting {
        /// Its name, such as `max_moves`.
        name: &'static str,
        /// The rest of a sentence that begins with that name.
        rule: String,
    },
    /// Go on with the game in this file, or save to another.
    ContinueGame(PathBuf),
    /// Use the journal that a game was played with, measure elsewhere, or knowingly buy a new job.
    FindJournal,
    /// Compare again, with or without the backends that failed.
    RetryOrDropBackend,
    /// Make the same call again, with this file to save to if there is one.
    CallAgain(Option<PathBuf>),
}

impl fmt::Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Resume => write!(f, "resuming the game finishes it"),
            Self::CompactMode => write!(f, "compact mode gives the same odds on fewer qubits"),
            Self::UseMode(mode) => write!(f, "use {mode} mode"),
            Self::OneCircuitAtATime => write!(f, "take one at a time"),
            Self::Fallback => write!(f, "another backend can measure instead"),
            Self::RaiseLimits(overruns) => {
                f.write_str(&Overrun::describe(overruns, |setting| format!("`{setting}`")))
            }
            Self::NameTheGame => write!(f, "to read it as move text, name the game too"),
            Self::NameTheRules => write!(f, "give its rules too"),
            Self::NameAgain(setting) => write!(f, "name it again as `{setting}`"),
            Self::Setting { name, rule } => write!(f, "`{name}` {rule}"),
            Self::ContinueGame(path) => {
                write!(f, "go on with the game in {}, or save to another file", files::name(path))
            }
            Self::FindJournal => write!(
                f,
                "set KETBOARD_HOME to the data folder that it was played with, or measure on a simulator, or remove `run` from the saved game to buy a new job"
            ),
            Self::RetryOrDropBackend => write!(
                f,
                "the others' results are kept, so make the same call again, with or without what failed"
            ),
            Self::CallAgain(None) => write!(f, "to go on, make the same call again"),
            Self::CallAgain(Some(path)) => {
                write!(f, "to go on, make the same call again, saving to {}", files::name(path))
            }
        }
    }
}

/// A value, or an [`Error`].
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

impl Error {
    /// What the user can do about it, if that is known.
    pub fn remedy(&self) -> Option<&Remedy> {
        match self {
            Self::WithRemedy { remedy, .. } => Some(remedy),
            _ => None,
        }
    }

    /// The error itself, without any remedy.
    pub fn cause(&self) -> &Self {
        match self {
            Self::WithRemedy { error, .. } => error.cause(),
            other => other,
        }
    }

    /// The error itself, with any remedy added to its message in a front end's own `words`.
    pub fn worded(self, words: impl Fn(&Remedy) -> String) -> Self {
        match self {
            Self::WithRemedy { error, remedy } => {
                error.with_message(&|message| format!("{message}; {}", words(&remedy)))
            }
            other => other,
        }
    }

    /// Whether the input was wrong.
    pub fn is_input(&self) -> bool {
        matches!(self.cause(), Self::Input(_))
    }

    /// Says where bad input came from.
    pub fn within(self, place: impl fmt::Display) -> Self {
        if self.is_input() { self.with_message(&|cause| format!("{place}: {cause}")) } else { self }
    }

    /// For the calls that have no front end to word a remedy.
    pub(crate) fn in_plain_words(self) -> Self {
        self.worded(Remedy::to_string)
    }

    /// Adds a remedy, unless it has one.
    pub(crate) fn with_remedy(self, remedy: Remedy) -> Self {
        match self {
            Self::WithRemedy { .. } => self,
            error => Self::WithRemedy { error: Box::new(error), remedy },
        }
    }

    /// Bad input that a setting can mend, as in "there are no shots; `shots` must be at least 1".
    pub(crate) fn of_setting(
        cause: impl Into<String>,
        name: &'static str,
        rule: impl Into<String>,
    ) -> Self {
        Self::Input(cause.into()).with_remedy(Remedy::Setting { name, rule: rule.into() })
    }

    pub(crate) fn with_message(self, change: &dyn Fn(String) -> String) -> Self {
        match self {
            Self::Input(message) => Self::Input(change(message)),
            Self::NoValidShot(message) => Self::NoValidShot(change(message)),
            Self::Declined(message) => Self::Declined(change(message)),
            Self::Unavailable(message) => Self::Unavailable(change(message)),
            Self::Backend(message) => Self::Backend(change(message)),
            Self::Interrupted(message) => Self::Interrupted(change(message)),
            Self::WithRemedy { error, remedy } => error.with_message(change).with_remedy(remedy),
            Self::Io(error) => Self::Io(io::Error::new(error.kind(), change(error.to_string()))),
            Self::DryRun(_) => self,
        }
    }
}

/// Refuses bad input.
pub fn refuse<T>(cause: impl Into<String>) -> Result<T> {
    Err(Error::Input(cause.into()))
}

/// Refuses a setting that is outside its range.
pub(crate) fn check_range<N: PartialOrd + fmt::Display>(
    name: &'static str,
    value: N,
    range: std::ops::RangeInclusive<N>,
) -> Result {
    if range.contains(&value) {
        return Ok(());
    }
    let rule = format!("must be a whole number from {} to {}", range.start(), range.end());
    Err(Error::of_setting(format!("{value} is out of range"), name, rule))
}

impl From<BackendError> for Error {
    fn from(error: BackendError) -> Self {
        match error {
            BackendError::Refused(cause) => Self::Input(cause),
            BackendError::NoCredentials(cause) | BackendError::Declined(cause) => {
                Self::Declined(cause)
            }
            BackendError::OverLimit(overruns) => {
                Self::Declined("the job was not sent, because it would pass a limit".into())
                    .with_remedy(Remedy::RaiseLimits(overruns))
            }
            BackendError::UnknownRun(_) => {
                Self::Declined(error.to_string()).with_remedy(Remedy::FindJournal)
            }
            BackendError::Unavailable(cause) => Self::Unavailable(cause),
            BackendError::DryRun(requests) => Self::DryRun(requests),
            BackendError::Interrupted => Self::Interrupted(error.to_string()),
            other => Self::Backend(other.to_string()),
        }
    }
}

impl From<CompileError> for Error {
    fn from(error: CompileError) -> Self {
        Self::Input(error.to_string())
    }
}

impl From<InvalidCircuit> for Error {
    fn from(error: InvalidCircuit) -> Self {
        Self::Input(error.to_string())
    }
}

impl From<ReadError> for Error {
    fn from(error: ReadError) -> Self {
        Self::Input(error.to_string())
    }
}

impl From<Unreadable> for Error {
    fn from(error: Unreadable) -> Self {
        Self::Input(error.to_string())
    }
}

impl From<WorldError> for Error {
    fn from(error: WorldError) -> Self {
        Self::Input(error.to_string())
    }
}
