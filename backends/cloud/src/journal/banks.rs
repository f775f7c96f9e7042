//! The journal's part in banks: the shots that were deposited, and which job each one went to.

use std::sync::Arc;

use ketboard_backends::{Error, Job, Shots};
use ketboard_circuits::Device;
use rusqlite::params;

use super::{Journal, from_json, to_json};

/// The shots that one program of one job left in a bank.
pub struct Deposit {
    pub id: String,
    pub shots: Shots,
    /// How many of them, from the first, have been used.
    pub used: usize,
}

impl Journal {
    /// The backends that have a bank.
    pub(crate) fn banks(&self) -> Result<Vec<String>, Error> {
        let rows = self.rows("SELECT backend FROM banks ORDER BY backend", [])?;
        Ok(rows.into_iter().map(|(backend,)| backend).collect())
    }

    pub(crate) fn bank_calibration(&self, backend: &str) -> Result<Option<Arc<Device>>, Error> {
        self.calibration("SELECT calibration FROM banks WHERE backend = ?", backend)
    }

    pub(crate) fn open_bank(&self, backend: &str, device: Option<&Device>) -> Result<(), Error> {
        let calibration = self.keep_calibration(device)?;
        self.change("INSERT OR REPLACE INTO banks VALUES (?, ?)", params![backend, calibration])
    }

    /// Shots that are deposited again under the same `id` are not added twice.
    pub(crate) fn deposit(
        &self,
        id: &str,
        backend: &str,
        circuit: &str,
        shots: &Shots,
    ) -> Result<(), Error> {
        self.change(
            "INSERT OR IGNORE INTO stock VALUES (?, ?, ?, ?, ?, 0)",
            params![id, backend, circuit, to_json(shots)?, shots.iter().len() as i64],
        )
    }

    /// The oldest deposit of a circuit that has shots left.
    pub(crate) fn next_deposit(
        &self,
        backend: &str,
        circuit: &str,
    ) -> Result<Option<Deposit>, Error> {
        let query = "SELECT id, shots, used FROM stock
            WHERE backend = ? AND circuit = ? AND used < total ORDER BY rowid LIMIT 1";
        let deposit = |(id, shots, used): (String, String, u32)| {
            Ok(Deposit { id, shots: from_json(&shots)?, used: used as usize })
        };
        self.rows(query, [backend, circuit])?.pop().map(deposit).transpose()
    }

    /// Notes that a deposit's first `used` shots are gone. Past its last, it is empty.
    pub(crate) fn mark_used(&self, id: &str, used: Option<usize>) -> Result<(), Error> {
        let statement = "UPDATE stock SET used = coalesce(?, total) WHERE id = ?";
        self.change(statement, params![used.map(|used| used as i64), id])
    }

    /// Each circuit of a bank, with its shots in all and those that are left.
    pub(crate) fn holdings(&self, backend: &str) -> Result<Vec<(String, u32, u32)>, Error> {
        let query = "SELECT circuit, sum(total), sum(total - used) FROM stock
            WHERE backend = ? GROUP BY circuit";
        self.rows(query, [backend])
    }

    /// The job with this key and the shots that it got, if it has had any.
    pub(crate) fn withdrawal(
        &self,
        backend: &str,
        key: &str,
    ) -> Result<Option<(Job, Vec<Shots>)>, Error> {
        let query = "SELECT job, shots FROM withdrawals WHERE backend = ? AND key = ?";
        let read = |(job, shots): (String, String)| Ok((from_json(&job)?, from_json(&shots)?));
        self.rows(query, [backend, key])?.pop().map(read).transpose()
    }

    pub(crate) fn withdraw(&self, backend: &str, job: &Job, shots: &[Shots]) -> Result<(), Error> {
        let values = [&job.key, backend, &to_json(job)?, &to_json(&shots)?];
        self.change("INSERT INTO withdrawals VALUES (?, ?, ?, ?)", values)
    }
}
