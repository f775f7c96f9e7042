//! The IBM account that a user has saved for Qiskit, found as Qiskit finds it.

use ketboard_backends::Error;
use ketboard_support::{files, json, text::quote};
use secrecy::SecretString;
use serde_json::{Map, Value};

use crate::protocol::address::{env_var, trimmed};

pub const ADVICE: &str = "set QISKIT_IBM_TOKEN to your IBM Cloud API key, or save an account in ~/.qiskit/qiskit-ibm.json with Qiskit's QiskitRuntimeService.save_account";

pub struct Account {
    pub key: SecretString,
    /// A CRN or an instance's name. Without one, any instance will do.
    pub instance: Option<String>,
    pub region: Option<String>,
    /// The only plans to use, the best first. If it is empty, the free plan is best.
    pub plans: Vec<String>,
    pub private_endpoint: bool,
}

fn missing(cause: &str) -> Error {
    Error::Declined(format!("{cause}; {ADVICE}"))
}

impl Account {
    pub fn find() -> Result<Self, Error> {
        let chosen = env_var("KETBOARD_IBM_ACCOUNT");
        let saved = match env_var("QISKIT_IBM_TOKEN") {
            Some(token) if chosen.is_none() => serde_json::json!({ "token": token }),
            _ => choose(&saved_accounts()?, chosen.as_deref())?.clone(),
        };
        let field = |name: &str| saved[name].as_str().and_then(trimmed);
        let plans =
            saved["plans_preference"].as_array().into_iter().flatten().filter_map(Value::as_str);
        Ok(Self {
            key: field("token")
                .ok_or_else(|| missing("the saved IBM account has no token"))?
                .into(),
            instance: env_var("QISKIT_IBM_INSTANCE")
                .or(field("instance"))
                .filter(|name| name != "auto"),
            region: field("region"),
            plans: plans.map(str::to_lowercase).collect(),
            private_endpoint: saved["private_endpoint"] == true,
        })
    }
}

fn saved_accounts() -> Result<Map<String, Value>, Error> {
    let path = std::env::home_dir().map(|home| home.join(".qiskit").join("qiskit-ibm.json"));
    let Some(path) = path.filter(|path| path.exists()) else { return Ok(Map::new()) };
    let text = files::read_text(&path).map_err(|error| missing(&error.to_string()))?;
    if text.trim().is_empty() {
        return Ok(Map::new());
    }
    // Only the place of an error is told, because its line may hold the key.
    match json::read(&text, "account file") {
        Ok(Value::Object(accounts)) => Ok(accounts),
        other => {
            let error = other.err().unwrap_or_default();
            let place =
                error.split_once(':').map_or(String::new(), |(place, _)| format!(" at {place}"));
            Err(missing(&format!("{} is not valid JSON of accounts{place}", files::name(&path))))
        }
    }
}

fn choose<'a>(accounts: &'a Map<String, Value>, name: Option<&str>) -> Result<&'a Value, Error> {
    if let Some(name) = name {
        let absent = || {
            missing(&format!(
                "KETBOARD_IBM_ACCOUNT names `{}`, but no such account is saved",
                quote(name)
            ))
        };
        return accounts.get(name).ok_or_else(absent);
    }
    // The channel `ibm_quantum` has closed, and its tokens open nothing.
    let usable = || {
        accounts
            .iter()
            .filter(|(_, account)| account.is_object() && account["channel"] != "ibm_quantum")
    };
    let named = |wanted: &str| usable().find(|(name, _)| *name == wanted);
    let found = usable()
        .find(|(_, account)| account["is_default_account"] == true)
        .or_else(|| named("default-ibm-quantum-platform"))
        .or_else(|| named("default-ibm-cloud"))
        .or_else(|| usable().next_back());
    match found {
        Some((_, account)) => Ok(account),
        None if accounts.is_empty() => {
            Err(Error::NoCredentials(format!("there are no IBM credentials; {ADVICE}")))
        }
        None => Err(missing("the saved IBM accounts are all for the closed channel `ibm_quantum`")),
    }
}
