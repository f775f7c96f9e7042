//! Errors as the package's exceptions, with each remedy in Python's words.

use ketboard::{Error, Overrun, Remedy};
use pyo3::prelude::*;

/// What Python calls a setting.
pub fn keyword(setting: &str) -> String {
    match setting {
        "max_jobs" => "the budget's `jobs`".into(),
        "max_shots" => "the budget's `shots`".into(),
        "max_seconds" => "the budget's `seconds`".into(),
        "max_cost" => "the budget's `cost`".into(),
        other => format!("`{other}`"),
    }
}

pub fn words(remedy: &Remedy) -> String {
    match remedy {
        Remedy::Resume => "`resume()` finishes it".into(),
        Remedy::CompactMode => r#"`mode="compact"` gives the same odds on fewer qubits"#.into(),
        Remedy::OneCircuitAtATime => "`circuits()` gives one at a time".into(),
        Remedy::NameTheRules => "pass its class as `rules`".into(),
        Remedy::Fallback => "`use` sets another backend".into(),
        Remedy::RaiseLimits(overruns) => Overrun::describe(overruns, keyword),
        Remedy::CallAgain(Some(path)) => {
            format!("to go on, make the same call again with `save={path:?}`")
        }
        other => other.to_string(),
    }
}

pub fn exception(py: Python<'_>, error: Error) -> PyErr {
    let (class, message) = match error.worded(words) {
        Error::Io(error) => return error.into(),
        Error::Input(message) | Error::Declined(message) => ("InputError", message),
        Error::NoValidShot(message) => ("NoValidShot", message),
        other => ("BackendError", other.to_string()),
    };
    raised(py, class, message)
}

/// One of the package's own exceptions.
pub fn raised(py: Python<'_>, class: &str, message: String) -> PyErr {
    let errors = py.import("ketboard._errors");
    let made = errors.and_then(|errors| errors.getattr(class)?.call1((message,)));
    made.map_or_else(|other| other, PyErr::from_value)
}
