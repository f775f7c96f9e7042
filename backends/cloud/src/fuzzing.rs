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
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{
    journal::{Request, Submission},
    protocol::{
        calibration::Calibration,
        error::{ProviderError, ProviderResult},
        http,
        measurements::BitLayout,
        reply,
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
        "counts" => {
            let reader = counts::Reader::new(&Terms::default(), crate::read_download);
            let all =
                reader.read(&files::decode(body).ok()?, &vec![PROGRAM.clone(); circuits]).ok()?;
            assert!(all.iter().flat_map(|own| own.counts()).all(|(bits, _)| bits.width() == 3));
        }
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
    let mut source = Source::default();
    source.recompiled = other;
    Submission {
        job: Job::new("key", vec![PROGRAM.clone(); circuits], 4, 1),
        first: 0,
        backend: String::new(),
        source,
        request: Request { tag: String::new(), place: String::new(), body },
        created: 0.0,
    }
}

fn typed<T: DeserializeOwned + Default>(value: &Value) -> T {
    reply::read(value.clone())
}

fn read(
    reader: &str,
    replies: &[Value],
    submission: &Submission,
    other: bool,
) -> ProviderResult<()> {
    let first = replies.first().unwrap_or(&Value::Null);
    let second = replies.get(1).unwrap_or(&Value::Null);
    match reader {
        "status" => {
            ibm::status(&typed(first), |_| Some(typed(second)))
                .or(ionq::status(&typed(first)))
                .or(braket::status(&typed(first)))
                .or(iqm::status(&typed(first)))?;
        }
        "devices" => {
            let _listings: Vec<_> = match typed::<ibm::service::DeviceList>(first).named() {
                Ok(devices) => devices.iter().map(|device| device.listing()).collect(),
                Err(_) => {
                    ionq::named_devices(first)?.iter().map(|device| device.listing()).collect()
                }
            };
        }
        "ibm-results" => check(&ibm::results::read(first, &submission.job.programs)?),
        "ionq-results" => {
            let layout = BitLayout::new(PROGRAM.circuit(), &[0, 1, 2])?;
            check(&[ionq::results::decode(first, &layout, submission, 0)?]);
        }
        // A second reply is the files that the first refers to, by their paths.
        "braket-results" => {
            let results = braket::results::read(submission, &|path| {
                Ok(if path == "results.json" { first } else { &second[path] }.clone())
            })?;
            check(&Vec::from_iter(results.into_iter().flatten()));
        }
        "iqm-results" => check(&iqm::results(first, submission)?),
        "ibm-device" => {
            compiled(ibm::calibration::read("ibm", &typed(first), &typed(second))?)?;
        }
        "ionq-device" => {
            let name = if other { "simulator" } else { "qpu" };
            compiled(ionq::device::calibration(name, &typed(first), || typed(second))?)?;
        }
        "braket-device" => {
            let capabilities: braket::capabilities::Capabilities = typed(first);
            let action =
                capabilities.action.program.as_ref().ok_or_else(|| reply::missing("the action"))?;
            let dialect = braket::dialect::Dialect::of(
                action,
                &capabilities.paradigm.native_gate_set,
                !other,
            );
            let mut calibration = capabilities.calibration("braket")?;
            calibration.gates = dialect.gates();
            if !dialect.verbatim {
                calibration = calibration.averaged();
            }
            dialect.write(&compiled(calibration)?)?;
        }
        "iqm-device" => {
            let chip = iqm::device::Chip::of(&typed(first))?;
            let metrics: iqm::device::ObservationSet = typed(second);
            chip.instructions(&compiled(chip.calibration("iqm", &metrics.observations))?)?;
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
