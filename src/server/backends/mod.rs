//! The backends on offer. The page picks from this list, and can never name another.
//!
//! A free one is `bounded` in its work. A paid one is a `pool` that all games share, and `ledger`
//! remembers who has had what.

mod bounded;
mod ledger;
mod pool;

use std::{path::Path, sync::Arc};

use bounded::Bounded;
use ketboard_backends::{Backend, BackendKind, BackendName, Terms};
use ketboard_circuits::Device;
use ketboard_support::text::quote;
use ketboard_workflows::{Result, refuse};
pub use ledger::Quota;
pub use pool::LeaveSignal;
use pool::{Pool, PoolClient};
use serde_json::{Value, json};

pub struct Backends {
    free: Vec<String>,
    paid: Vec<Arc<Pool>>,
    terms: Terms,
}

impl Backends {
    /// The built-in simulators, and the `added` backends. Paid ones keep their ledgers in `folder`.
    pub fn new(
        added: Vec<Box<dyn Backend>>,
        terms: Terms,
        quota: Quota,
        folder: &Path,
    ) -> Result<Self> {
        let noisy = Device::built_in_names().map(|device| format!("noisy:{device}"));
        let mut all = Self {
            free: ["sim".into()].into_iter().chain(noisy).collect(),
            paid: Vec::new(),
            terms,
        };
        for backend in added {
            match backend.name() {
                name if all.offers(name) => {}
                _ if backend.is_paid() => {
                    all.paid.push(Arc::new(Pool::open(backend, quota, folder)?))
                }
                name => all.free.push(name.into()),
            }
        }
        Ok(all)
    }

    fn pool(&self, name: &str) -> Option<&Arc<Pool>> {
        self.paid.iter().find(|pool| pool.name == name)
    }

    pub fn is_paid(&self, name: &str) -> bool {
        self.pool(name).is_some()
    }

    fn offers(&self, name: &str) -> bool {
        self.is_paid(name) || self.free.iter().any(|own| own == name)
    }

    pub fn check(&self, name: &str) -> Result {
        if self.offers(name) {
            Ok(())
        } else {
            refuse(format!("this server does not offer the backend `{}`", quote(name)))
        }
    }

    /// Its paid jobs count against the `account`'s quota. One that is not on offer refuses every job.
    pub fn open(&self, name: &str, account: &str, leave: &LeaveSignal) -> Box<dyn Backend> {
        match self.pool(name) {
            Some(pool) => Box::new(PoolClient::new(pool.clone(), account, leave.clone())),
            None => Box::new(Bounded::new(name, self.offers(name).then(|| self.terms.clone()))),
        }
    }

    /// The same, with a noisy simulator's errors scaled.
    pub fn open_scaled(
        &self,
        name: &str,
        scale: f64,
        account: &str,
        leave: &LeaveSignal,
    ) -> Result<Box<dyn Backend>> {
        self.check(name)?;
        if !(0.0..=super::limits::NOISE_SCALE).contains(&scale) {
            return refuse(format!(
                "the noise scale must be from 0 to {}",
                super::limits::NOISE_SCALE
            ));
        }
        let parsed: BackendName = name.parse()?;
        let has_own_scale = parsed.device_and_settings().1.contains("scale=");
        if parsed.kind() != BackendKind::Noisy || has_own_scale || scale == 1.0 {
            return Ok(self.open(name, account, leave));
        }
        Ok(Box::new(Bounded::new(&format!("{name},scale={scale}"), Some(self.terms.clone()))))
    }

    pub fn to_json(&self) -> Value {
        let names = self.free.iter().chain(self.paid.iter().map(|pool| &pool.name));
        names.map(|name| json!({"name": name, "paid": self.is_paid(name)})).collect()
    }
}
