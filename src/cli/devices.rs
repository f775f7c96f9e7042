//! `ketboard devices`

use std::path::PathBuf;

use ketboard_backends::{BackendKind, Origin, Terms};
use ketboard_circuits::Device;
use ketboard_support::{
    files,
    format::{headed, percent, text_table},
};
use ketboard_workflows::{
    Error, Result,
    backends::{BackendChain, open_device},
    outputs::keep_aside,
    refuse,
    run::{KNOWN_ANSWER, check_backend},
};
use serde_json::json;

use super::{
    output::{Output, bold, note},
    paying::Paying,
    providers,
};

#[derive(clap::Args)]
pub struct Args {
    /// A built-in device, a device file, a cloud backend such as ibm:ibm_fez, or a provider to list:
    /// ibm, ionq, braket or iqm. With --json a device is printed as a device file
    device: Option<String>,
    /// Keep the device's calibration in a device file [default: its name, with .json]
    #[arg(long, value_name = "FILE", requires = "device", conflicts_with_all = ["check", "check_job"])]
    save: Option<Option<PathBuf>>,
    /// Test the login at one provider, or at all that have credentials. It runs no job
    #[arg(long)]
    check: bool,
    /// Run one tiny paid job whose answer is known
    #[arg(long, requires = "device", conflicts_with = "check")]
    check_job: bool,
    #[command(flatten)]
    paying: Paying,
}

fn save(device: &Device, path: Option<PathBuf>, terms: &Terms) -> Result {
    let name = device.name.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "_");
    let path = path.unwrap_or_else(|| format!("{name}.json").into());
    keep_aside(&path, &*terms.user)?;
    files::write_json(&path, device)?;
    note(format!("Saved to {}.", files::name(&path)));
    Ok(())
}

/// The lowest, median and highest of the finite values.
fn spread(values: impl Iterator<Item = f64>) -> Option<[f64; 3]> {
    let mut values: Vec<f64> = values.filter(|value| value.is_finite()).collect();
    values.sort_by(f64::total_cmp);
    let last = values.len().checked_sub(1)?;
    Some([values[0], (values[last / 2] + values[last.div_ceil(2)]) / 2.0, values[last]])
}

/// Each figure's name, its JSON name, and its spread over the parts that work.
fn figures(device: &Device) -> [(&'static str, &'static str, Option<[f64; 3]>); 8] {
    let qubits = || device.qubits.iter().filter(|qubit| !qubit.is_broken());
    let couplings = || device.couplings.iter().filter(|coupling| !coupling.is_broken());
    [
        (
            "two-qubit gate error",
            "two_qubit_error",
            spread(couplings().map(|coupling| coupling.error)),
        ),
        ("readout error", "readout_error", spread(qubits().map(|qubit| qubit.readout_error))),
        ("one-qubit gate error", "one_qubit_error", spread(qubits().map(|qubit| qubit.gate_error))),
        ("T1 (µs)", "t1_us", spread(qubits().map(|qubit| qubit.t1_us))),
        ("T2 (µs)", "t2_us", spread(qubits().map(|qubit| qubit.t2_us))),
        (
            "two-qubit gate (ns)",
            "two_qubit_ns",
            spread(couplings().map(|coupling| coupling.gate_ns)),
        ),
        ("one-qubit gate (ns)", "one_qubit_ns", spread(qubits().map(|qubit| qubit.gate_ns))),
        ("readout (ns)", "readout_ns", spread(qubits().map(|qubit| qubit.readout_ns))),
    ]
}

fn shown(name: &str, value: Option<f64>) -> String {
    match value {
        Some(error) if name.ends_with("error") => format!("{:.3}%", error * 100.0),
        Some(time) if time > 0.0 => format!("{time:.0}"),
        _ => "-".into(),
    }
}

fn dated(device: &Device) -> String {
    format!("{}{}", device.date, if device.approximate { " (approximate)" } else { "" })
}

fn describe(device: &Device) -> String {
    let qubits = (0..)
        .zip(&device.qubits)
        .filter(|(_, qubit)| qubit.is_broken())
        .map(|(index, _): (usize, _)| index.to_string());
    let couplings = device
        .couplings
        .iter()
        .filter(|coupling| coupling.is_broken())
        .map(|coupling| format!("{}-{}", coupling.qubits[0], coupling.qubits[1]));
    let broken = qubits
        .chain(couplings)
        .reduce(|list, next| list + ", " + &next)
        .unwrap_or("nothing".into());
    let rows = figures(device).map(|(name, _, spread)| {
        [name.to_owned()]
            .into_iter()
            .chain((0..3).map(|place| shown(name, spread.map(|spread| spread[place]))))
            .collect()
    });
    let said = |lead: &str, text: &str| {
        if text.is_empty() { String::new() } else { format!("{lead}{text}") }
    };
    format!(
        "{}{}\n{} qubits, {} couplings; gates {}\nBroken: {broken}{}{}\n\n{}",
        bold(&device.name),
        said(": ", &device.description),
        device.qubits.len(),
        device.couplings.len(),
        device.gates.join(", "),
        said("\nSource: ", &device.source),
        said("\nDate: ", &dated(device)),
        text_table("<>>>", headed(&["", "lowest", "median", "highest"], rows)),
    )
}

/// The provider that text such as `ibm` or `ibm:` names, if it names none of its devices.
fn provider_named(text: &str) -> Option<BackendKind> {
    let word = text.trim().trim_end_matches(':');
    BackendKind::named_by(word)
        .filter(|kind| kind.capabilities().is_provider && !word.contains(':'))
}

fn check_job(backend: &str, terms: &Terms, out: Output) -> Result {
    let (result, share) =
        check_backend(BackendChain::open(&backend.parse()?, None, terms)?, terms)?;
    let backend = &result.backend;
    let counts = result.shots.counts();
    let is_mock = result.shots.source.origin == Origin::Mock;
    let works = is_mock || share > 0.5;
    let words = format!(
        "{} of {} shots ({}) gave the known answer {KNOWN_ANSWER}",
        percent(share),
        result.shots.iter().len(),
        result.shots.source.origin.words()
    );
    if out.json {
        out.print_json(&json!({
            "backend": backend,
            "job": result.shots.source.job,
            "ok": works,
            "origin": result.shots.source.origin,
            "expected": KNOWN_ANSWER,
            "counts": counts,
        }))?;
    }
    if !works {
        let backend = result.confirm()?.backend;
        return Err(Error::Backend(format!(
            "{backend} failed the check: only {words}; the counts are {counts:?}"
        )));
    }
    if is_mock {
        out.say(format!(
            "{backend} accepted the job. A mock device's bits are random, so they were not checked."
        ))?;
    } else {
        out.say(format!("{backend} works: {words}."))?;
    }
    result.confirm().map(drop)
}

pub fn run(args: Args, out: Output) -> Result {
    if args.check {
        return providers::check(args.device.as_deref(), out);
    }
    if let Some(name) = args.device {
        let terms = args.paying.terms();
        match provider_named(&name) {
            Some(_) if args.check_job || args.save.is_some() => {
                return refuse(format!(
                    "name one of the devices that `ketboard devices {name}` lists"
                ));
            }
            Some(provider) => return providers::list(provider, out),
            None if args.check_job => return check_job(&name, &terms, out),
            None => {}
        }
        let device = open_device(&name, &terms)?;
        if let Some(path) = args.save {
            save(&device, path, &terms)?;
        }
        return if out.json { out.print_json(&*device) } else { out.say(describe(&device)) };
    }
    let devices: Vec<_> = Device::built_in_names().filter_map(Device::built_in).collect();
    if out.json {
        let summary = |device: &Device| {
            let medians: serde_json::Map<_, _> = figures(device)
                .into_iter()
                .map(|(_, key, spread)| (key.to_owned(), json!(spread.map(|spread| spread[1]))))
                .collect();
            json!({
                "name": device.name, "description": device.description, "qubits": device.qubits.len(),
                "couplings": device.couplings.len(), "gates": device.gates, "source": device.source,
                "date": device.date, "approximate": device.approximate, "medians": medians,
            })
        };
        return out.print_json(
            &json!({ "devices": devices.iter().map(|device| summary(device)).collect::<Vec<_>>() }),
        );
    }
    let header = ["device", "qubits", "gates", "2q error", "readout", "date"];
    let rows = devices.iter().map(|device| {
        let [gate, readout, ..] =
            figures(device).map(|(name, _, spread)| shown(name, spread.map(|spread| spread[1])));
        vec![
            device.name.clone(),
            device.qubits.len().to_string(),
            device.gates.join(" "),
            gate,
            readout,
            dated(device),
        ]
    });
    out.say(
        text_table("<><>><", headed(&header, rows))
            + "\nErrors are medians. `ketboard devices NAME` gives the details and the source,\nand `ketboard devices ibm` lists a provider's devices; likewise ionq, braket and iqm.",
    )
}
