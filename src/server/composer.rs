//! The composer's routes. The page keeps a program as text, and edits it statement by statement.

use std::{collections::BTreeSet, sync::Arc};

use axum::{
    Extension, Json, Router,
    extract::{Query, State},
    routing::{get, post},
};
use ketboard_circuits::{
    Applied, Circuit, Instruction, Kind, Op,
    draw::{Mark, gate_marks},
    qasm,
};
use ketboard_games::Options;
use ketboard_support::text::quote;
use ketboard_workflows::{Result, lessons::Experiment, refuse, spending::SpendingScope};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    connections::Visitor,
    limits,
    position::{CircuitState, amplitudes_after, check_size, read_program},
    refusal::Reply,
    state::{ServerState, SharedState},
    tasks::{PaidRequest, Resuming, Task, TaskReply, task_result},
    workload::Workload,
};

pub fn router() -> Router<Arc<ServerState>> {
    Router::new().route("/", post(compose)).route("/gates", get(gates)).route("/run", post(run))
}

/// A row of the gate table.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct GateKind {
    name: &'static str,
    symbol: &'static str,
    qubits: usize,
    angles: usize,
    /// What a program must have for other tools to read the gate. It may be empty.
    definition: String,
}

async fn gates() -> Json<Vec<GateKind>> {
    let row = |&kind: &Kind| GateKind {
        name: kind.name(),
        symbol: kind.symbol(),
        qubits: kind.qubits(),
        angles: kind.angles(),
        definition: if matches!(kind, Kind::Swap | Kind::Sx) {
            String::new()
        } else {
            qasm::definition(kind)
        },
    };
    Json(Kind::ALL.iter().map(row).collect())
}

/// Asks for a program's statements, and for its state.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ComposeRequest {
    qasm: String,
    /// The wires that start as 1.
    ones: Vec<usize>,
    /// How many statements have acted, if not all.
    done: Option<usize>,
}

/// A program as the composer draws it.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Composition {
    /// As statements name them.
    wires: Vec<String>,
    statements: Vec<Statement>,
    state: CircuitState,
    /// Whether a measurement or a reset kept the state from going as far as was asked.
    is_stopped: bool,
}

/// A statement that acts on qubits.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Statement {
    /// Where it is in the text, counted as JavaScript does.
    start: usize,
    end: usize,
    /// What it shows on each wire. Those of one gate are its controls, and then its targets.
    marks: Vec<(usize, Mark)>,
    /// There is one if it is a single gate, which the page can write again.
    gate: Option<WrittenGate>,
    is_measurement: bool,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct WrittenGate {
    name: &'static str,
    angles: String,
    targets: Vec<usize>,
    controls: Vec<(usize, bool)>,
}

impl WrittenGate {
    fn of(gate: &Applied) -> Self {
        let angles =
            Vec::from_iter(gate.gate.angles().iter().map(|&angle| qasm::angle_text(angle)));
        Self {
            name: gate.gate.kind().name(),
            angles: angles.join(", "),
            targets: gate.targets.to_vec(),
            controls: gate.controls.iter().map(|control| (control.qubit, control.on)).collect(),
        }
    }
}

impl Statement {
    fn of(text: &str, start: usize, block: &[Instruction]) -> Self {
        let source = &text[start..start + qasm::statement_length(&text[start..])];
        let qubits = BTreeSet::from_iter(block.iter().flat_map(|own| own.op.qubits()));
        let on_each =
            |mark: Mark| Vec::from_iter(qubits.iter().map(|&qubit| (qubit, mark.clone())));
        let is_measurement = block.iter().all(|own| matches!(own.op, Op::Measure { .. }));
        let (marks, gate) = match block {
            [Instruction { op: Op::Gate(gate), .. }] if !source.contains('{') => {
                (gate_marks(gate), Some(WrittenGate::of(gate)))
            }
            [Instruction { op: Op::Fence(_), .. }] => (on_each(Mark::Fence), None),
            _ if is_measurement => (on_each(Mark::Measure(quote(source))), None),
            _ => {
                let name = source.split([' ', '(', '[']).next().unwrap_or_default();
                (on_each(Mark::Gate(name.chars().take(12).collect(), String::new())), None)
            }
        };
        let start = text[..start].encode_utf16().count();
        Self { start, end: start + source.encode_utf16().count(), marks, gate, is_measurement }
    }
}

impl Composition {
    fn of(ComposeRequest { qasm: text, ones, done }: &ComposeRequest) -> Result<Self> {
        let (circuit, starts) = match qasm::read_within(text, limits::GATES) {
            Ok(read) => read,
            Err(error) => return refuse(format!("line {}: {}", error.place.line, error.message)),
        };
        check_size(&circuit)?;
        if circuit.qubits.len() > limits::QUBITS {
            return refuse(format!("the composer takes up to {} wires", limits::QUBITS));
        }
        let mut statements = Vec::new();
        let mut begun = prepared(&circuit, ones);
        let mut measured = BTreeSet::new();
        let mut is_stopped = false;
        let mut rest = &circuit.instructions[..];
        for same in starts.chunk_by(|a, b| a == b) {
            let (block, later) = rest.split_at(same.len());
            rest = later;
            for own in block.iter().filter(|_| done.is_none_or(|done| statements.len() < done)) {
                match &own.op {
                    Op::Gate(gate)
                        if !is_stopped && !gate.qubits().any(|own| measured.contains(&own)) =>
                    {
                        begun.push(gate.clone());
                    }
                    Op::Measure { qubit, .. } => _ = measured.insert(*qubit),
                    Op::Fence(_) | Op::Delay(..) => {}
                    _ => is_stopped = true,
                }
            }
            statements.push(Statement::of(text, same[0], block));
        }
        let state = amplitudes_after(&begun, usize::MAX)?;
        Ok(Self { wires: circuit.qubits, statements, state, is_stopped })
    }
}

/// The same wires, each set to 0 or 1. An idle one would be left out of the state.
fn prepared(circuit: &Circuit, ones: &[usize]) -> Circuit {
    let mut prepared = circuit.with_instructions(Vec::new());
    for qubit in 0..circuit.qubits.len() {
        prepared
            .push(Applied::new(if ones.contains(&qubit) { Kind::X } else { Kind::Id }, &[qubit]));
    }
    prepared
}

async fn compose(Json(request): Json<ComposeRequest>) -> Reply<Json<Composition>> {
    Workload::Positions.run(move || Composition::of(&request)).await.map(Json)
}

/// Runs a program on one of the server's backends.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct RunRequest {
    qasm: String,
    backend: String,
    #[cfg_attr(test, ts(type = "Record<string, string | number | boolean>"))]
    controls: Options,
}

async fn run(
    State(server): SharedState,
    Extension(visitor): Extension<Visitor>,
    Query(Resuming { resume }): Query<Resuming>,
    Json(RunRequest { qasm, backend, controls }): Json<RunRequest>,
) -> Reply<Json<TaskReply<Value>>> {
    server.backends.check(&backend)?;
    // The journal keeps this text's digest, so it must not change.
    let text = format!("composer {}", json!([qasm, backend, controls]));
    let paid =
        server.backends.is_paid(&backend).then_some(PaidRequest { text, only_resumes: resume });
    let state = server.clone();
    let work = move |task: &Task, scope: &SpendingScope| {
        let experiment = Experiment::of_circuit(read_program(&qasm)?, &controls)?;
        // Visitors have no accounts, so they all share one quota here.
        let mut backend = state.backends.open(&backend, "composer", &task.cancel);
        let mut waiting = |status: &str, _| task.set_status(status);
        task_result(experiment.run_in(scope, &mut *backend, &mut waiting)?)
    };
    let task = server.tasks.start(visitor, paid, server.games.next_seed(), work)?;
    task.poll().await.map(Json)
}
