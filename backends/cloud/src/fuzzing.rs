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
        calibration::Calibration,
        error::{ProviderError, ProviderResult},
        http,
        measurements::BitLayout,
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
    let line_end = input.iter().position(|&byte| byte == b'\n')?;
    let head = str::from_utf8(&input[..line_end]).ok()?;
    let body = &input[line_end + 1..];
    let (reader, flags) = head.split_once(' ').unwrap_or((head, ""));
    let circuits = if flags.contains('2') { 2 } else { 1 };
    let other = flags.contains('+');
    let text = String::from_utf8_lossy(body);
    match reader {
        "counts" => drop(counts::read(&files::decode(body).ok()?, &vec![3; circuits]).ok()?),
        "error" => drop((http::error_body_text(&text), http::retry_after(&text))),
        // Few mutations survive zlib and base64, so the array is packed afterwards.
        "ibm-array" => {
            let mut packed = ZlibEncoder::new(Vec::new(), Compression::none());
            packed.write_all(body).unwrap();
            let array = STANDARD.encode(packed.finish().unwrap());
            let reply = json!({"results": [{"data": {"c": {"array": array}}}]});
            read("ibm-results", &[reply], &submission(1, false), false).ok()?;
        }
        _ => {
            let replies = text.lines().map(|line| serde_json::from_str(line).ok());
            read(
                reader,
                &replies.collect::<Option<Vec<_>>>()?,
                &submission(circuits, other),
                other,
            )
            .ok()?;
        }
    }
    Some(())
}

fn submission(circuits: usize, other: bool) -> Submission {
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

fn read(
    reader: &str,
    replies: &[Value],
    submission: &Submission,
    other: bool,
) -> ProviderResult<()> {
    let [first, second] = [0, 1].map(|index| replies.get(index).unwrap_or(&Value::Null));
    match reader {
        "status" => {
            let ibm = ibm::status(first, |_| Some(second.clone()));
            ibm.or(ionq::status(first)).or(braket::status(first)).or(iqm::status(first))?;
        }
        "devices" => drop(ibm::service::listings(first).or(ionq::listings(first))?),
        "ibm-results" => check(&ibm::results::read(first, &submission.job.programs)?),
        "ionq-results" => {
            let layout = BitLayout::new(PROGRAM.circuit(), &[0, 1, 2])?;
            check(&[ionq::results::decode(first, &layout, submission, 0)?]);
        }
        // A second reply is the files that the first refers to, by their paths.
        "braket-results" => check(&braket::results::read(submission, &|path| {
            Ok(if path == "results.json" { first } else { &second[path] }.clone())
        })?),
        "iqm-results" => check(&iqm::results(first, submission)?),
        "ibm-device" => drop(compiled(ibm::calibration::calibration("ibm", first, second)?)?),
        "ionq-device" => {
            let name = if other { "simulator" } else { "qpu" };
            compiled(ionq::device::calibration(name, first, || second.clone())?)?;
        }
        "braket-device" => {
            let action = &first["action"]["braket.ir.openqasm.program"];
            let dialect =
                braket::dialect::Dialect::of(action, &first["paradigm"]["nativeGateSet"], !other);
            let calibration = Calibration {
                gates: dialect.gates(),
                ..braket::capabilities::calibration("braket", first)?
            };
            dialect.write(&compiled(if dialect.verbatim {
                calibration
            } else {
                calibration.averaged()
            })?)?;
        }
        "iqm-device" => {
            let chip = iqm::device::Chip::of(first)?;
            let observations =
                Vec::from_iter(crate::protocol::provider::items(&second["observations"]));
            chip.instructions(&compiled(chip.calibration("iqm", &observations))?)?;
        }
        _ => return Err(ProviderError::unsupported("there is no such reader")),
    }
    Ok(())
}

fn check(results: &[Shots]) {
    for shots in results {
        assert!(shots.counts().keys().all(|bits| bits.width() == 3));
    }
}

fn compiled(calibration: Calibration) -> ProviderResult<Circuit> {
    let device = calibration.device(&*Terms::default().user)?;
    let compiled = compile(PROGRAM.circuit(), Mode::Faithful, Some(Target::new(&device, None)));
    let circuit = compiled.map_err(|error| ProviderError::unsupported(error.to_string()))?.circuit;
    assert!(device.fits(&circuit));
    Ok(circuit)
}
