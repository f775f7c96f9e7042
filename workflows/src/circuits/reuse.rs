//! Games ask for the same few circuits again and again, on other squares. Each is compiled once.

use std::{
    collections::HashMap,
    hash::{Hash, Hasher},
    sync::{Arc, LazyLock, Mutex},
};

use ketboard_circuits::{
    Circuit, Device, Instruction, Op,
    compile::{CompileError, Compiled, Mode, Target, compile},
};
use ketboard_support::sync::locked;

/// A longer circuit seldom comes back.
const MOST_INSTRUCTIONS: usize = 48;
/// These take some tens of megabytes at most. It then starts afresh.
const MOST_KEPT: usize = 2048;

/// All that the compiler reads of a circuit and of its target. It reads no label.
struct Shape {
    instructions: Vec<Instruction>,
    /// Of qubits, bits and steps.
    counts: [usize; 3],
    mode: Mode,
    device: Option<Arc<Device>>,
    qubits: Option<Vec<usize>>,
}

impl PartialEq for Shape {
    fn eq(&self, other: &Self) -> bool {
        self.instructions == other.instructions
            && self.counts == other.counts
            && self.mode == other.mode
            && self.device.as_ref().map(Arc::as_ptr) == other.device.as_ref().map(Arc::as_ptr)
            && self.qubits == other.qubits
    }
}

impl Eq for Shape {}

impl Hash for Shape {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        for Instruction { op, .. } in &self.instructions {
            op.qubits().hash(hasher);
            if let Op::Gate(gate) = op {
                gate.gate.angles().first().map(|angle| (angle + 0.0).to_bits()).hash(hasher);
            }
        }
    }
}

/// In these circuits each qubit is labelled with its place in the source.
static KNOWN: LazyLock<Mutex<HashMap<Shape, Arc<Compiled>>>> = LazyLock::new(Mutex::default);

/// What [`compile`] gives.
pub fn compiled(
    source: &Circuit,
    mode: Mode,
    device: Option<&Arc<Device>>,
    qubits: Option<&[usize]>,
) -> Result<Compiled, CompileError> {
    let target = device.map(|device| Target::new(device, qubits));
    let is_unchanged = mode == Mode::Literal && device.is_none();
    if is_unchanged || source.instructions.len() > MOST_INSTRUCTIONS {
        return compile(source, mode, target);
    }
    let shape = Shape {
        instructions: source.instructions.clone(),
        counts: [source.qubits.len(), source.bits.len(), source.steps.len()],
        mode,
        device: device.cloned(),
        qubits: qubits.map(Vec::from),
    };
    let known = locked(&KNOWN).get(&shape).cloned();
    if let Some(numbered) = known {
        return Ok(labelled(&numbered, source));
    }
    let mut numbered = source.clone();
    numbered.qubits = (0..source.qubits.len()).map(|place| place.to_string()).collect();
    let numbered = Arc::new(compile(&numbered, mode, target)?);
    let mut known = locked(&KNOWN);
    if known.len() >= MOST_KEPT {
        known.clear();
    }
    known.insert(shape, numbered.clone());
    Ok(labelled(&numbered, source))
}

fn labelled(numbered: &Compiled, source: &Circuit) -> Compiled {
    let label = |numbered: &String| {
        let place = numbered.trim_matches(['(', ')']);
        match place.parse().ok().and_then(|place: usize| source.qubits.get(place)) {
            Some(label) if !label.is_empty() => numbered.replace(place, label),
            _ => String::new(),
        }
    };
    let mut compiled = numbered.clone();
    let circuit = &mut compiled.circuit;
    circuit.qubits = numbered.circuit.qubits.iter().map(label).collect();
    circuit.title.clone_from(&source.title);
    circuit.bits.clone_from(&source.bits);
    circuit.registers.clone_from(&source.registers);
    circuit.hidden_bits.clone_from(&source.hidden_bits);
    circuit.steps.clone_from(&source.steps);
    compiled
}

#[cfg(test)]
mod tests {
    use rand::{SeedableRng, seq::IndexedRandom};
    use rand_chacha::ChaCha8Rng;

    use super::*;
    use crate::session::Session;

    /// They also tell this test's circuits from those of other tests.
    const QUBITS: [usize; 12] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11];

    #[test]
    fn a_circuit_that_is_reused_is_the_one_that_the_compiler_gives() {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let mut circuits = 0;
        for game in ["checkers", "split-chess", "paired-chess"] {
            let mut session = Session::new(game, [("", ""); 0]).unwrap().with_seed(1);
            while let Some(chosen) =
                session.legal().choose(&mut rng).filter(|_| session.moves().len() < 16)
            {
                session.play(chosen).unwrap();
                for source in session.game().readouts(Mode::Faithful) {
                    for device in
                        [None, Device::built_in("iqm_garnet"), Device::built_in("ionq_forte")]
                    {
                        let target =
                            device.as_deref().map(|device| Target::new(device, Some(&QUBITS)));
                        let direct = compile(&source.circuit, Mode::Faithful, target);
                        let reused = compiled(
                            &source.circuit,
                            Mode::Faithful,
                            device.as_ref(),
                            Some(&QUBITS),
                        );
                        let parts = |own: Compiled| (own.circuit, own.savings);
                        assert_eq!(reused.ok().map(parts), direct.ok().map(parts));
                        circuits += 1;
                    }
                }
            }
        }
        let shapes =
            locked(&KNOWN).keys().filter(|own| own.qubits.as_deref() == Some(&QUBITS)).count();
        assert!((1..circuits / 2).contains(&shapes), "{shapes} of {circuits}");
    }
}
