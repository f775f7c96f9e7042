//! The parts of `ketboard devices` that talk to providers: listing, and checking a login or a job.

use ketboard_backends::{
    Error as BackendError, Program,
    cloud::{Listing, PROVIDERS, Row},
};
use ketboard_circuits::text::{counted, quote};
use serde_json::json;

use super::{
    output::Output,
    paying::{self, Paying},
    run::Sampling,
};
use crate::{
    compiler::Compiler,
    error::{Error, Result, refuse},
    format::{percent, table},
    lineup::Lineup,
    report::headed,
};

/// The provider that text such as `ibm` or `ibm:` names, if it names none of its devices.
pub fn named(text: &str) -> Option<&'static Row> {
    PROVIDERS.iter().find(|row| row.name.eq_ignore_ascii_case(text.trim().trim_end_matches(':')))
}

fn listed(devices: &[Listing]) -> String {
    let row = |device: &Listing| {
        let qubits = device.qubits.map(|qubits| qubits.to_string());
        vec![
            device.backend.clone(),
            qubits.unwrap_or_default(),
            device.status.clone(),
            device.queue.clone().unwrap_or_default(),
        ]
    };
    table("<><<", headed(&["backend", "qubits", "status", "queue"], devices.iter().map(row)))
}

pub fn list(provider: &Row, out: Output) -> Result {
    let devices = provider.list(&paying::unpaid())?;
    if out.json {
        out.print_json(&json!({ "devices": devices }))
    } else {
        out.say(listed(&devices))
    }
}

/// Tests the login at one provider, or at each that has credentials.
pub fn check(name: Option<&str>, out: Output) -> Result {
    let rows: Vec<&Row> =
        PROVIDERS.iter().filter(|row| name.is_none_or(|name| row.is_named_by(name))).collect();
    if rows.is_empty() {
        return refuse(format!(
            "`{}` names no provider; there are ibm, ionq, braket and iqm",
            quote(name.unwrap_or_default())
        ));
    }
    let (mut results, mut text, mut failure, mut passed) = (Vec::new(), String::new(), None, 0);
    for row in rows {
        let tried = row.list(&paying::unpaid()).and_then(|devices| {
            match name.filter(|name| named(name).is_none()) {
                Some(device) => {
                    ketboard_backends::device(device, &paying::unpaid()).map(|_| devices)
                }
                None => Ok(devices),
            }
        });
        let words = match &tried {
            Ok(devices) => {
                format!("the login works, and reaches {}", counted(devices.len(), "device"))
            }
            Err(error) => error.to_string(),
        };
        text += &format!("{}: {words}\n", row.name);
        results.push(json!({"provider": row.name, "ok": tried.is_ok(), "message": words, "devices": tried.as_ref().ok()}));
        match tried {
            Ok(_) => passed += 1,
            // Nobody has an account with all four.
            Err(BackendError::NoCredentials(_)) if name.is_none() => {}
            Err(error) => failure = Some(error),
        }
    }
    match (out.json, name.is_some() && failure.is_some()) {
        (true, _) => out.print_json(&json!({ "providers": results }))?,
        (_, false) => out.say(text)?,
        _ => {}
    }
    match failure {
        Some(error) => Err(error.into()),
        None if passed == 0 => Err(Error::Declined("no provider has credentials".into())),
        None => Ok(()),
    }
}

/// Its answer is not its own mirror image, so it shows a reversed bit order. The barriers keep the
/// gates from being worked out in advance, and the last qubit returns to 0 only by interference.
const KNOWN_PROGRAM: &str = "qubit[3] q; bit[3] c;
    x q[0]; h q[2]; barrier q; cx q[0], q[1]; barrier q; h q[2]; c = measure q;";
const KNOWN_ANSWER: &str = "011";

/// Runs one tiny job whose answer is known.
pub fn check_job(backend: &str, paying: &Paying, out: Output) -> Result {
    let program =
        Program::read(KNOWN_PROGRAM).map_err(|error| Error::Backend(error.to_string()))?;
    let mut lineup = Lineup {
        max_wait: paying.max_wait,
        ..Lineup::of(ketboard_backends::open(backend, &paying.terms())?)
    };
    let run = paying.begin(lineup.may_pay(), ("check", backend), None)?;
    let sampling = Sampling {
        program,
        title: "the live check".into(),
        shots: 50,
        compiler: Compiler::default(),
    };
    let sampled = sampling.on(&mut lineup, &run)?;
    run.finish()?;
    let (counts, shots) = (sampled.shots.counts(), sampled.shots.iter().len());
    let share = sampled.shots.iter().filter(|bits| bits.to_string() == KNOWN_ANSWER).count() as f64
        / shots as f64;
    let words = format!(
        "{} of {shots} shots ({}) gave the known answer {KNOWN_ANSWER}",
        percent(share),
        sampled.shots.source.origin.words()
    );
    if out.json {
        out.print_json(&json!({"backend": sampled.backend, "job": sampled.shots.source.job, "ok": share > 0.5, "expected": KNOWN_ANSWER, "counts": counts}))?;
    }
    match share > 0.5 {
        true => out.say(format!("{} works: {words}.", sampled.backend)),
        false => Err(Error::Backend(format!(
            "{} failed the check: only {words}; the counts are {counts:?}",
            sampled.backend
        ))),
    }
}
