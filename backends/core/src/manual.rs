//! The backend `manual`: a person carries each program to a machine, and brings back its shots.

use std::{
    io::{self, BufRead, Read, Write},
    sync::Arc,
};

use ketboard_circuits::Device;
use ketboard_support::{files, text::counted};

use crate::{Backend, BackendKind, BitOrder, Error, Job, Program, Progress, Shots, counts::Reader};

/// A person at the terminal, who runs each program elsewhere.
pub struct Manual {
    name: String,
    device: Option<Arc<Device>>,
    reader: Reader,
}

impl Manual {
    /// With a device, the programs are compiled for it.
    pub fn new(name: String, device: Option<Arc<Device>>, reader: Reader) -> Self {
        Self { name, device, reader }
    }
}

impl Backend for Manual {
    fn name(&self) -> &str {
        &self.name
    }

    fn kind(&self) -> Option<BackendKind> {
        Some(BackendKind::Manual)
    }

    fn device(&mut self) -> Result<Option<Arc<Device>>, Error> {
        Ok(self.device.clone())
    }

    fn advance(&mut self, job: &Job) -> Result<Progress, Error> {
        let shots = job.programs.iter().map(|program| ask(program, job, &self.reader));
        shots
            .collect::<io::Result<_>>()
            .map(Progress::Done)
            .map_err(|error| Error::Failed(format!("manual: {error}")))
    }
}

/// The next line, or all the lines of a pasted table. There is none at the end of input.
fn entry() -> io::Result<Option<String>> {
    let mut bytes = Vec::new();
    let mut input = io::stdin().lock().take(files::MOST_BYTES as u64);
    let mut open = 0;
    loop {
        let start = bytes.len();
        input.read_until(b'\n', &mut bytes)?;
        open += bytes[start..]
            .iter()
            .map(|&byte| i64::from(b"{[".contains(&byte)) - i64::from(b"}]".contains(&byte)))
            .sum::<i64>();
        if open <= 0 || bytes.len() == start {
            return Ok((!bytes.is_empty()).then(|| files::decode_line(&bytes).trim().to_owned()));
        }
    }
}

fn ask(program: &Program, job: &Job, reader: &Reader) -> io::Result<Shots> {
    let width = program.circuit().bits.len();
    let mut out = io::stderr();
    let bits = counted(width, "bit");
    let end = if job.decides { "" } else { " End with an empty line." };
    let side = if reader.order() == BitOrder::Left { "leftmost" } else { "rightmost" };
    writeln!(
        out,
        "\n{}\nRun this. Type each result as {bits}, with c[0] {side}, or paste the counts.{end}",
        program.qasm()
    )?;
    let mut shots = Shots::default();
    while let Some(text) = entry()? {
        let is_table = text.contains(['{', '[']);
        let more = match is_table {
            _ if text.is_empty() && !job.decides && shots.iter().len() > 0 => break,
            _ if text.is_empty() => continue,
            true => reader
                .read(&text, std::slice::from_ref(program))
                .and_then(|read| read[0].shots(job.seed)),
            false => reader.one_shot(&text, width).map(|bits| Shots::from_iter([bits])),
        };
        // A slip of the finger is no shot, so it is not counted as a rejected one.
        let Ok(more) = more.inspect_err(|error| _ = writeln!(out, "{error}\nTry again.")) else {
            continue;
        };
        shots.append(&more);
        match job.decides {
            true if more.iter().any(|bits| program.is_valid(bits)) => break,
            true => writeln!(
                out,
                "That names no possible outcome, so it is rejected. Take another shot."
            )?,
            false if is_table || shots.iter().len() >= job.shots => break,
            false => {}
        }
    }
    Ok(shots)
}
