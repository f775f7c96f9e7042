//! What a world, or the rules over one, refuse.

use std::fmt;

use ketboard_circuits::history::TooLarge;

/// Why a world did not do something. It is then as it was.
///
/// [`Rules`](crate::Rules) pass it on with `?`, and can make their own from any text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WorldError(String);

pub type Result<T = ()> = std::result::Result<T, WorldError>;

pub fn refuse<T>(cause: impl Into<String>) -> Result<T> {
    Err(WorldError(cause.into()))
}

impl fmt::Display for WorldError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for WorldError {}

impl From<String> for WorldError {
    fn from(cause: String) -> Self {
        Self(cause)
    }
}

impl From<&str> for WorldError {
    fn from(cause: &str) -> Self {
        Self(cause.to_owned())
    }
}

impl From<TooLarge> for WorldError {
    fn from(limit: TooLarge) -> Self {
        Self(limit.to_string())
    }
}
