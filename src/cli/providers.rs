//! The parts of `ketboard devices` that log in to providers.

use ketboard_backends::{BackendKind, Error as BackendError};
use ketboard_support::{
    format::{headed, text_table},
    text::counted,
};
use ketboard_workflows::{
    Error, Result,
    accounts::{Listing, Login, check_logins, list_devices},
};
use serde_json::json;

use super::{output::Output, paying};

pub fn list(provider: BackendKind, out: Output) -> Result {
    let devices = list_devices(provider, &paying::unpaid())?;
    if out.json {
        return out.print_json(&json!({ "devices": devices }));
    }
    let row = |device: Listing| {
        let qubits = device.qubits.map(|qubits| qubits.to_string());
        vec![
            device.backend,
            qubits.unwrap_or_default(),
            device.status,
            device.queue.unwrap_or_default(),
        ]
    };
    let header = ["backend", "qubits", "status", "queue"];
    out.say(text_table("<><<", headed(&header, devices.into_iter().map(row))))
}

/// Tests the login at one provider, or at each that has credentials.
pub fn check(name: Option<&str>, out: Output) -> Result {
    let mut results = Vec::new();
    let mut text = String::new();
    let mut failure = None;
    let mut any_works = false;
    for Login { provider, devices } in check_logins(name, &paying::unpaid())? {
        let words = match &devices {
            Ok(devices) => {
                format!("the login works, and reaches {}", counted(devices.len(), "device"))
            }
            Err(error) => error.to_string(),
        };
        text += &format!("{}: {words}\n", provider.word());
        results.push(json!({
            "provider": provider.word(),
            "ok": devices.is_ok(),
            "message": words,
            "devices": devices.as_ref().ok(),
        }));
        match devices {
            Ok(_) => any_works = true,
            // Nobody has an account with all four.
            Err(BackendError::NoCredentials(_)) if name.is_none() => {}
            Err(error) => failure = Some(error),
        }
    }
    if out.json {
        out.print_json(&json!({ "providers": results }))?;
    } else if name.is_none() || failure.is_none() {
        out.say(text)?;
    }
    match failure {
        Some(error) => Err(error.into()),
        None if !any_works => Err(Error::Declined("no provider has credentials".into())),
        None => Ok(()),
    }
}
