//! The backend `bank:BACKEND`: shots that were taken ahead of play, each to be used once.
//!
//! A bank keeps the calibration that it was filled with. The compiler is deterministic, so the same
//! moves on other squares then compile to the very same gates on the very same qubits.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt::Write,
    sync::Arc,
};

use ketboard_backends::{
    Backend, BackendKind, BackendName, Error, Job, Program, Progress, Shots, Terms,
};
use ketboard_circuits::{Applied, Bits, Circuit, Device, Op, final_measurements};
use ketboard_support::text::quote;
use uuid::Uuid;

use crate::{
    journal::{self, Deposit, Journal},
    protocol::name::CloudBackendName,
};

/// A circuit with its names taken off. Two with one `fingerprint` do the same things to the same qubits.
pub struct Pattern {
    /// Names what each qubit undergoes, in order. Banks store it, so its text must never change.
    pub fingerprint: String,
    /// The circuit's bits in the order of their qubits, which is how a bank keeps shots.
    order: Vec<usize>,
}

fn gate_text(gate: &Applied) -> String {
    // Rounding errors in an angle are far below what any device can tell apart.
    let angles = gate.gate.angles().iter().map(|angle| (angle * 1e9).round() as i64);
    let controls = gate.controls.iter().map(|control| i64::from(control.on));
    let numbers = angles.chain(controls).chain(gate.qubits().map(|at| at as i64));
    numbers.fold(gate.name(), |text, number| format!("{text} {number}"))
}

fn fence_text(qubits: &[usize]) -> String {
    let qubits = BTreeSet::from_iter(qubits).into_iter().map(usize::to_string);
    format!("barrier {{{}}}", qubits.collect::<Vec<_>>().join(", "))
}

fn fingerprint_of(text: &str) -> String {
    Uuid::new_v5(&Uuid::nil(), text.as_bytes()).to_string()
}

impl Pattern {
    /// The pattern of a program. Games make only gates, fences and final measurements. Any other
    /// program matches nothing but its own text.
    pub fn of(program: &Program) -> Self {
        Self::of_gates(program.circuit()).unwrap_or_else(|| Self {
            fingerprint: fingerprint_of(program.qasm()),
            order: (0..program.circuit().bits.len()).collect(),
        })
    }

    fn of_gates(circuit: &Circuit) -> Option<Self> {
        let ops = || circuit.instructions.iter().map(|instruction| &instruction.op);
        let mut lines = BTreeMap::<_, String>::new();
        let mut read_from = vec![None; circuit.bits.len()];
        for (op, is_final) in ops().zip(final_measurements(ops())) {
            let text = match op {
                &Op::Measure { qubit, bit } if is_final => {
                    read_from[bit] = Some(qubit);
                    "measure".to_owned()
                }
                Op::Gate(gate) => gate_text(gate),
                Op::Fence(qubits) => fence_text(qubits),
                _ => return None,
            };
            for qubit in op.qubits() {
                _ = write!(lines.entry(qubit).or_default(), "{text};");
            }
        }
        let mut order = Vec::from_iter(0..read_from.len());
        order.sort_by_key(|&bit| read_from[bit]);
        let text = lines.iter().fold(order.len().to_string(), |text, (qubit, line)| {
            format!("{text}\n{qubit}: {line}")
        });
        Some(Self { fingerprint: fingerprint_of(&text), order })
    }

    fn as_banked(&self, bits: &Bits) -> Bits {
        bits.select(&self.order)
    }

    fn as_measured(&self, banked: &Bits) -> Bits {
        let places = self.order.iter().take(banked.width()).enumerate();
        Bits::with_ones(
            self.order.len(),
            places.filter(|&(at, _)| banked.get(at)).map(|(_, &bit)| bit),
        )
    }
}

/// The shots of one circuit in a bank.
#[derive(Clone, Copy, Debug, Default)]
pub struct Holding {
    /// All that were ever deposited.
    pub total: usize,
    /// Those not yet used.
    pub left: usize,
}

/// The store of one backend's shots.
pub struct Bank {
    name: String,
    /// The backend whose shots it holds.
    backend: String,
    journal: Journal,
}

impl Bank {
    /// The bank of a backend, which may be empty. The backend itself is not opened.
    pub fn of(backend: &str) -> Result<Self, Error> {
        let backend = CloudBackendName::read(backend)
            .map_or_else(|_| backend.trim().to_owned(), |name| name.to_string());
        Ok(Self { name: format!("bank:{backend}"), backend, journal: Journal::open()? })
    }

    /// The bank of a backend, if it has ever been filled.
    pub(crate) fn open(backend: &str, terms: &Terms) -> Result<Self, Error> {
        if terms.dry_run {
            let dry_run = terms.user.setting_name("dry_run");
            return Err(Error::Refused(format!(
                "a bank sends nothing, so {dry_run} would only use up its shots"
            )));
        }
        let bank = Self::of(backend)?;
        if bank.journal.banks()?.iter().any(|known| known == bank.backend()) {
            return Ok(bank);
        }
        Err(Error::Refused(format!(
            "there is no bank of `{}`; `ketboard bank fill` makes one, and `ketboard bank` lists them",
            quote(backend)
        )))
    }

    /// Every bank.
    pub fn all() -> Result<Vec<Self>, Error> {
        let Some(journal) = Journal::existing()? else { return Ok(Vec::new()) };
        journal.banks()?.iter().map(|backend| Self::of(backend)).collect()
    }

    /// The backend whose shots it holds.
    pub fn backend(&self) -> &str {
        &self.backend
    }

    /// What it holds of each circuit, by the fingerprint of its [`Pattern`].
    pub fn holdings(&self) -> Result<BTreeMap<String, Holding>, Error> {
        let holding = |(fingerprint, total, left): (String, u32, u32)| {
            (fingerprint, Holding { total: total as usize, left: left as usize })
        };
        Ok(self.journal.holdings(self.backend())?.into_iter().map(holding).collect())
    }

    /// Adds the shots of a job, once only. From now on play compiles with that job's calibration.
    pub fn deposit(&self, job: &Job, shots: &[Shots]) -> Result<(), Error> {
        self.journal.atomically(|| {
            self.journal.open_bank(self.backend(), job.device.as_deref())?;
            for (index, (program, shots)) in job.programs.iter().zip(shots).enumerate() {
                let pattern = Pattern::of(program);
                let id = format!("{}/{index}", job.key);
                let whole = shots.iter().filter(|bits| bits.width() == pattern.order.len());
                let mut banked = shots.with(whole.map(|bits| pattern.as_banked(bits)));
                let taken_on = shots.source.backend.as_deref().unwrap_or(self.backend());
                banked.source.backend = Some(format!("bank:{taken_on}"));
                banked.source.date.get_or_insert_with(|| journal::date(journal::now()));
                self.journal.deposit(&id, self.backend(), &pattern.fingerprint, &banked)?;
            }
            Ok(())
        })
    }

    /// The first release did not store the noise model of a simulator's shots.
    fn with_their_model(&self, mut shots: Shots) -> Shots {
        if shots.source.noise.is_none()
            && let Ok(name) = self.backend.parse::<BackendName>()
        {
            shots.source.noise = name.as_stored_by_first_release().noise();
        }
        shots
    }

    /// Takes a program's next shots in the order that they were taken: in play, up to the first
    /// valid one.
    fn take(&self, program: &Program, job: &Job) -> Result<Shots, Error> {
        let pattern = Pattern::of(program);
        let mut taken = Vec::new();
        while let Some(Deposit { id, shots, used }) =
            self.journal.next_deposit(self.backend(), &pattern.fingerprint)?
        {
            for (index, banked) in shots.iter().enumerate().skip(used) {
                let bits = pattern.as_measured(banked);
                let is_last = if job.wants_one {
                    program.is_valid(&bits)
                } else {
                    taken.len() + 1 >= job.shots
                };
                taken.push(bits);
                if is_last {
                    self.journal.mark_used(&id, Some(index + 1))?;
                    return Ok(self.with_their_model(shots.with(taken)));
                }
            }
            self.journal.mark_used(&id, None)?;
        }
        let lack = if job.wants_one { "no valid shot" } else { "too few shots" };
        Err(Error::Unavailable(format!("{} has {lack} left for this circuit", self.name)))
    }
}

impl Backend for Bank {
    fn name(&self) -> &str {
        &self.name
    }

    fn kind(&self) -> Option<BackendKind> {
        Some(BackendKind::Bank)
    }

    fn device(&mut self) -> Result<Option<Arc<Device>>, Error> {
        self.journal.bank_calibration(self.backend())
    }

    fn recall(&mut self, key: &str) -> Result<Option<Job>, Error> {
        let Some((mut job, _)) = self.journal.withdrawal(self.backend(), key)? else {
            return Ok(None);
        };
        job.device = self.device()?;
        Ok(Some(job))
    }

    fn advance(&mut self, job: &Job) -> Result<Progress, Error> {
        // A miss on any program undoes the whole withdrawal, so no shot is lost.
        let shots = self.journal.atomically(|| {
            if let Some((_, shots)) = self.journal.withdrawal(self.backend(), &job.key)? {
                return Ok(shots);
            }
            let take = |program| self.take(program, job);
            let shots = job.programs.iter().map(take).collect::<Result<Vec<_>, _>>()?;
            self.journal.withdraw(self.backend(), job, &shots)?;
            Ok(shots)
        });
        shots.map(Progress::Done)
    }
}
