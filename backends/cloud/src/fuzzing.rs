//! The hook of the fuzz target `provider_reply`. It makes no client, so it reaches no network.

use std::{io::Write, sync::LazyLock};

use base64::{Engine, engine::general_purpose::STANDARD};
use flate2::{Compression, write::ZlibEncoder};
use ketboard_backends::{Job, Program, Shots, Source, Terms, counts};
use ketboard_circuits::{
    Circuit,
    compile::{Mode, Target, compile},
};
use ketboard_support::files;
use serde_json::{Value, json};

use crate::{
    journal::{Request, Submission},
    protocol::{
        fault::{Fault, Reply},
        http,
        profile::Profile,
        reading::Reading,
    },
    providers::{braket, ibm, ionq, iqm},
};

static PROGRAM: LazyLock<Program> = LazyLock::new(|| {
    let text = "qubit[3] q; bit[3] c; h q[0]; cx q[0], q[1]; x q[2]; c = measure q;";
    Program::read(text).unwrap()
});

/// The first line names a reader, and then has flags. The other lines are replies.
///
/// The flag `2` makes the job one of two circuits, and `+` chooses the reader's other way.
pub fn provider_reply(input: &[u8]) -> Option<()> {
    let (head, body) = input.split_at(input.iter().position(|&byte| byte == b'\n')?);
    let (head, body) = (str::from_utf8(head).ok()?, &body[1..]);
    let (reader, flags) = head.split_once(' ').unwrap_or((head, ""));
    let (circuits, other) = (1 + usize::from(flags.contains('2')), flags.contains('+'));
    let text = String::from_utf8_lossy(body);
    match reader {
        "counts" => drop(counts::read(&files::decode(body).ok()?, &vec![3; circuits]).ok()?),
        "error" => drop((http::complaint(&text), http::retry_after(&text))),
        // Few mutations survive zlib and base64, so the array is packed afterwards.
        "ibm-array" => {
            let mut packed = ZlibEncoder::new(Vec::new(), Compression::none());
            packed.write_all(body).unwrap();
            let array = STANDARD.encode(packed.finish().unwrap());
            let reply = json!({"results": [{"data": {"c": {"array": array}}}]});
            read("ibm-results", &[reply], &plan(1, false), false).ok()?;
        }
        _ => {
            let replies = text.lines().map(|line| serde_json::from_str(line).ok());
            read(reader, &replies.collect::<Option<Vec<_>>>()?, &plan(circuits, other), other)
                .ok()?;
        }
    }
    Some(())
}

fn plan(circuits: usize, other: bool) -> Submission {
    let body = json!({"backend": if other { "simulator" } else { "qpu" }});
    Submission {
        job: Job::new("key", vec![PROGRAM.clone(); circuits], 4, 1),
        first: 0,
        backend: String::new(),
        source: Source { recompiled: other, ..Source::default() },
        request: Request { tag: String::new(), place: String::new(), body },
        created: 0.0,
    }
}

fn read(reader: &str, replies: &[Value], plan: &Submission, other: bool) -> Reply<()> {
    let [first, second] = [0, 1].map(|index| replies.get(index).unwrap_or(&Value::Null));
    match reader {
        "status" => {
            let ibm = ibm::status(first, |_| Some(second.clone()));
            ibm.or(ionq::status(first)).or(braket::status(first)).or(iqm::status(first))?;
        }
        "devices" => drop(ibm::service::listings(first).or(ionq::listings(first))?),
        "ibm-results" => check(&ibm::results::read(first, &plan.job.programs)?),
        "ionq-results" => {
            let reading = Reading::new(PROGRAM.circuit(), &[0, 1, 2])?;
            check(&[ionq::results::decode(first, &reading, plan, 0)?]);
        }
        // A second reply is the files that the first refers to, by their paths.
        "braket-results" => check(&braket::results::read(plan, &|path| {
            Ok(if path == "results.json" { first } else { &second[path] }.clone())
        })?),
        "iqm-results" => check(&iqm::results(first, plan)?),
        "ibm-device" => drop(compiled(ibm::calibration::profile("ibm", first, second)?)?),
        "ionq-device" => {
            let name = if other { "simulator" } else { "qpu" };
            compiled(ionq::machine::profile(name, first, || second.clone())?)?;
        }
        "braket-device" => {
            let action = &first["action"]["braket.ir.openqasm.program"];
            let dialect =
                braket::dialect::Dialect::of(action, &first["paradigm"]["nativeGateSet"], !other);
            let profile = Profile {
                gates: dialect.gates(),
                ..braket::capabilities::profile("braket", first)?
            };
            dialect.write(&compiled(if dialect.verbatim {
                profile
            } else {
                profile.averaged()
            })?)?;
        }
        "iqm-device" => {
            let chip = iqm::machine::Chip::of(first)?;
            let observations =
                Vec::from_iter(crate::protocol::provider::items(&second["observations"]));
            chip.instructions(&compiled(chip.profile("iqm", &observations))?)?;
        }
        _ => return Err(Fault::unsupported("there is no such reader")),
    }
    Ok(())
}

fn check(results: &[Shots]) {
    for shots in results {
        assert!(shots.counts().keys().all(|bits| bits.width() == 3));
    }
}

fn compiled(profile: Profile) -> Reply<Circuit> {
    let device = profile.device(&*Terms::default().user)?;
    let compiled = compile(PROGRAM.circuit(), Mode::Faithful, Some(Target::new(&device, None)));
    let circuit = compiled.map_err(|error| Fault::unsupported(error.to_string()))?.circuit;
    assert!(device.fits(&circuit));
    Ok(circuit)
}
