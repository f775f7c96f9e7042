//! Errors as the page gets them: a status and a sentence.

use std::io::Write;

use axum::{
    Json,
    http::StatusCode,
    response::{IntoResponse, Response},
};
use ketboard_workflows::{Error, Remedy};
use serde_json::Value;

#[derive(Clone)]
pub struct Refusal(pub StatusCode, pub String);

pub type Reply<T = Json<Value>> = Result<T, Refusal>;

impl Refusal {
    pub fn missing(what: &str) -> Self {
        Self(StatusCode::NOT_FOUND, format!("there is no such {what} on this server"))
    }

    pub fn forbidden(cause: &str) -> Self {
        Self(StatusCode::FORBIDDEN, cause.into())
    }

    pub fn busy(cause: impl Into<String>) -> Self {
        Self(StatusCode::SERVICE_UNAVAILABLE, cause.into())
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        // The page has no flags to name, and offers its own buttons.
        let error = error.worded(Remedy::to_string);
        let private = |status, what: &str| {
            _ = writeln!(std::io::stderr(), "error: {error}");
            Self(status, format!("{what}; the server's terminal says why"))
        };
        // A provider's or the disk's own words may hold addresses and paths.
        match &error {
            Error::Input(cause) => Self(StatusCode::BAD_REQUEST, cause.clone()),
            Error::NoValidShot(cause) | Error::Declined(cause) | Error::Unavailable(cause) => {
                Self(StatusCode::CONFLICT, cause.clone())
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
        (self.0, self.1).into_response()
    }
}
