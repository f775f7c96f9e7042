//! Backends of the tests' own.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use ketboard::{
    Backend, BackendError, Job, Program, Progress,
    gates::{Applied, Op},
    sim::Simulator,
};

/// `sim`, as if it had a queue. It counts its jobs.
pub struct Queued(pub Arc<AtomicUsize>);

impl Backend for Queued {
    fn name(&self) -> &str {
        "queued"
    }

    fn advance(&mut self, job: &Job) -> Result<Progress, BackendError> {
        self.0.fetch_add(1, Ordering::SeqCst);
        Simulator.advance(job)
    }
}

/// `sim`, but every qubit loses its phase at each barrier. So a split is a coin flip.
pub struct Dephasing;

impl Backend for Dephasing {
    fn name(&self) -> &str {
        "dephasing"
    }

    fn advance(&mut self, job: &Job) -> Result<Progress, BackendError> {
        let mut job = job.clone();
        for program in &mut job.programs {
            let mut circuit = program.circuit().with_instructions(Vec::new());
            for instruction in &program.circuit().instructions {
                if let Op::Fence(qubits) = &instruction.op {
                    for &qubit in qubits {
                        let onlooker = circuit.add_qubit("");
                        circuit.push(Applied::cx(qubit, onlooker));
                    }
                }
                circuit.push(instruction.op.clone());
            }
            *program = Program::of(&circuit)?;
        }
        Simulator.advance(&job)
    }
}
