//! Errors as the page gets them: a status and a sentence.

use std::io::Write;

use axum::{
    http::StatusCode,
    response::{IntoResponse, Response},
};
use ketboard_workflows::{Error, Remedy};

#[derive(Clone)]
pub struct Refusal {
    status: StatusCode,
    pub message: String,
}

pub type Reply<T> = Result<T, Refusal>;

impl Refusal {
    fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, message: message.into() }
    }

    pub fn missing(what: &str) -> Self {
        Self::gone(&format!("there is no such {what} on this server"))
    }

    pub fn gone(cause: &str) -> Self {
        Self::new(StatusCode::NOT_FOUND, cause)
    }

    pub fn forbidden(cause: &str) -> Self {
        Self::new(StatusCode::FORBIDDEN, cause)
    }

    pub fn too_many(cause: &str) -> Self {
        Self::new(StatusCode::TOO_MANY_REQUESTS, format!("{cause}; try again later"))
    }

    pub fn busy(cause: &str) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, cause)
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        // The page has no flags to name, and offers its own buttons.
        let error = error.worded(Remedy::to_string);
        let private = |status, what: &str| {
            _ = writeln!(std::io::stderr(), "error: {error}");
            Self::new(status, format!("{what}; the server's terminal says why"))
        };
        // A provider's or the disk's own words may hold addresses and paths.
        match &error {
            Error::Input(cause) => Self::new(StatusCode::BAD_REQUEST, cause),
            Error::NoValidShot(cause) | Error::Declined(cause) | Error::Unavailable(cause) => {
                Self::new(StatusCode::CONFLICT, cause)
            }
            Error::Io(_) => {
                private(StatusCode::INTERNAL_SERVER_ERROR, "the server could not do that")
            }
            _ => private(StatusCode::BAD_GATEWAY, "the backend failed"),
        }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.status, self.message).into_response()
    }
}
