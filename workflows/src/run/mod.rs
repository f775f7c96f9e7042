//! Runs someone's own program: for shots on a backend, or for its `exact` odds. `known_answer` runs
//! ours, to test a backend.

mod exact;
mod known_answer;

use std::path::Path;

pub use exact::{Exact, exact};
use ketboard_backends::{Job, Program, Shots, Terms, User, limits};
use ketboard_circuits::{Circuit, Op};
use ketboard_support::files;
pub use known_answer::{KNOWN_ANSWER, check_backend};

use crate::{
    backends::{Attempt, BackendChain, recall_or_compile},
    circuits::{Compiler, describe_size},
    error::{Error, Result, check_range, refuse},
    request::Measuring,
    spending::{Delivery, ResumeKey, SpendingScope},
};

/// A program to run, and how.
#[derive(Clone, Debug)]
pub struct RunRequest {
    /// If it measures nothing, every qubit is measured at the end.
    pub program: Program,
    /// What the journal calls its job.
    pub title: String,
    /// How many times to run it.
    pub shots: usize,
    /// How to compile it, where the backend has a device that it does not fit.
    pub measuring: Measuring,
}

impl RunRequest {
    /// With every default.
    pub fn new(program: Program, shots: usize) -> Self {
        Self { program, title: "a program".into(), shots, measuring: Measuring::default() }
    }
}

/// A program's shots.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RunResult {
    /// What took them.
    pub backend: String,
    /// Whether the program had to be compiled for that backend's device.
    pub compiled: bool,
    /// The seed with which a simulator would take them again.
    pub seed: u64,
    /// The shots, and where they come from.
    pub shots: Shots,
}

/// Reads a file of OpenQASM.
pub fn read_program(path: &Path) -> Result<Program> {
    Program::read(files::read_text(path)?)
        .map_err(|error| Error::from(error).within(files::name(path)))
}

/// The program or, if it measures nothing, the same with every qubit measured at the end.
pub(crate) fn with_measurements(program: &Program, user: &dyn User) -> Result<Program> {
    if program.circuit().ops().any(|op| matches!(op, Op::Measure { .. })) {
        return Ok(program.clone());
    }
    let mut circuit = program.circuit().clone();
    if circuit.qubits.is_empty() {
        return refuse("the program has no qubits");
    }
    if !circuit.ops().any(|op| matches!(op, Op::If(_))) {
        circuit.bits.clear();
        circuit.registers.clear();
    }
    let measured = if circuit.physical {
        circuit.active_qubits()
    } else {
        (0..circuit.qubits.len()).collect()
    };
    circuit.registers.push(measured.len());
    circuit.measure(measured);
    user.tell("The program measures nothing, so all its qubits are measured at the end.");
    Ok(Program::of(&circuit)?)
}

/// Runs a program. It is compiled for the backend's device, unless it already fits.
pub fn run(
    request: &RunRequest,
    backends: BackendChain,
    terms: &Terms,
) -> Result<Delivery<RunResult>> {
    check_range("shots", request.shots, 1..=limits::SHOTS)?;
    let program = with_measurements(&request.program, &*terms.user)?;
    let key = ResumeKey::Run {
        qasm: program.qasm(),
        backend: &backends.asked_name,
        shots: request.shots,
        measuring: &request.measuring,
    };
    let scope = SpendingScope::begin(&key, backends.may_pay(), terms)?;
    run_in(scope, &RunRequest { program, ..request.clone() }, backends, terms)
}

fn run_in(
    scope: SpendingScope,
    request: &RunRequest,
    backends: BackendChain,
    terms: &Terms,
) -> Result<Delivery<RunResult>> {
    let user = &*terms.user;
    let key = scope.id.job_key("program");
    let compile = |device| {
        let compiler = Compiler { device, ..Compiler::of(&request.measuring) };
        let program = fitted(&request.program, &compiler, user)?;
        let mut job = Job::new(&key, vec![program], request.shots, scope.seed.for_job([0; 3]));
        job.run = scope.id.run();
        job.title.clone_from(&request.title);
        Ok(job)
    };
    let mut backends = backends.waiting_at_most(terms.max_wait);
    let result = backends.attempt(&key, |Attempt { backend, max_wait, fallback_note }| {
        if let Some(reason) = fallback_note {
            user.tell(reason);
        }
        let job = recall_or_compile(backend, &key, compile)?;
        let mut waiting = |status: &str, elapsed| user.show_status(status, elapsed);
        let shots = job.finish(backend, max_wait, &mut waiting)?.pop().unwrap_or_default();
        Ok(RunResult {
            backend: shots.source.backend.as_deref().unwrap_or(backend.name()).to_owned(),
            compiled: job.programs.iter().any(|sent| sent.qasm() != request.program.qasm()),
            seed: scope.seed.0,
            shots: without_hidden_bits(shots, request.program.circuit()),
        })
    })?;
    if result.shots.iter().len() == 0 {
        scope.finish()?;
        return Err(Error::Backend(format!("{} returned no shots", result.backend)));
    }
    Ok(scope.deliver(result))
}

fn without_hidden_bits(shots: Shots, circuit: &Circuit) -> Shots {
    if circuit.hidden_bits.is_empty() {
        return shots;
    }
    shots.with(shots.iter().map(|bits| circuit.result(bits)))
}

/// The program as a device can run it.
fn fitted(program: &Program, compiler: &Compiler, user: &dyn User) -> Result<Program> {
    let (program, what) = match compiler.program(program.circuit())? {
        Some(compiled) => (Program::of(&compiled)?, "Compiled for"),
        None => (program.clone(), "Left as it is, since it fits"),
    };
    if let Some(device) = &compiler.device {
        let size = describe_size(program.circuit(), Some(device));
        user.tell(&format!("{what} {}: {size}", device.name));
    }
    Ok(program)
}
