//! The backends on offer. The page picks from this list, and can never name another.
//!
//! A free one is `limited` in its work. A paid one is `shared` by all games, and its `ledger`
//! remembers who has had what.

mod ledger;
mod limited;
mod shared;

use std::{path::Path, sync::Arc};

use ketboard_backends::{Backend, BackendKind, BackendName, Terms};
use ketboard_circuits::Device;
use ketboard_support::text::quote;
use ketboard_workflows::{Result, refuse};
pub use ledger::Quota;
use limited::LimitedBackend;
pub use shared::CancelFlag;
use shared::{SharedBackend, SharedBackendClient};

use super::limits;

pub struct Backends {
    free: Vec<String>,
    paid: Vec<Arc<SharedBackend>>,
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
            if all.offers(backend.name()) {
                continue;
            }
            if backend.is_paid() {
                all.paid.push(Arc::new(SharedBackend::open(backend, quota, folder)?));
            } else {
                all.free.push(backend.name().into());
            }
        }
        Ok(all)
    }

    fn shared(&self, name: &str) -> Option<&Arc<SharedBackend>> {
        self.paid.iter().find(|shared| shared.name == name)
    }

    pub fn is_paid(&self, name: &str) -> bool {
        self.shared(name).is_some()
    }

    fn offers(&self, name: &str) -> bool {
        self.names().any(|own| own == name)
    }

    pub fn check(&self, name: &str) -> Result {
        if self.offers(name) {
            Ok(())
        } else {
            refuse(format!("this server does not offer the backend `{}`", quote(name)))
        }
    }

    /// Its paid jobs count against the `account`'s quota. One that is not on offer refuses every job.
    pub fn open(&self, name: &str, account: &str, cancel: &CancelFlag) -> Box<dyn Backend> {
        match self.shared(name) {
            Some(shared) => {
                Box::new(SharedBackendClient::new(shared.clone(), account, cancel.clone()))
            }
            None => {
                Box::new(LimitedBackend::new(name, self.offers(name).then(|| self.terms.clone())))
            }
        }
    }

    /// The same for the noise lab, with a noisy simulator's errors scaled.
    pub fn open_for_lab(
        &self,
        name: &str,
        scale: f64,
        account: &str,
        cancel: &CancelFlag,
    ) -> Result<Box<dyn Backend>> {
        self.check(name)?;
        if !(0.0..=limits::NOISE_SCALE).contains(&scale) {
            return refuse(format!("the noise scale must be from 0 to {}", limits::NOISE_SCALE));
        }
        if self.is_paid(name) {
            return Ok(self.open(name, account, cancel));
        }
        let parsed: BackendName = name.parse()?;
        let has_own_scale = parsed.device_and_settings().1.contains("scale=");
        let is_scaled = parsed.kind() == BackendKind::Noisy && !has_own_scale && scale != 1.0;
        let name = if is_scaled { format!("{name},scale={scale}") } else { name.to_owned() };
        Ok(Box::new(LimitedBackend::for_lab(&name, self.terms.clone())))
    }

    /// The free ones come first.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let paid = self.paid.iter().map(|shared| &shared.name);
        self.free.iter().chain(paid).map(String::as_str)
    }
}
