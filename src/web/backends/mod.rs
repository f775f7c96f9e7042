//! The backends on offer. The page picks from this list, and can never name another.
//!
//! A free one is `bounded` in its work. A paid one is a `pool` that all games share, and `ledger`
//! remembers who has had what.

mod bounded;
mod ledger;
mod pool;

use std::{path::Path, sync::Arc};

use ketboard_backends::{Backend, Terms};
use ketboard_circuits::{Device, text::quote};
use serde_json::{Value, json};

use crate::error::{Result, refuse};
use bounded::Bounded;
pub use ledger::Quota;
pub use pool::Exit;
use pool::{Pool, Rider};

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
    pub fn open(&self, name: &str, account: &str, exit: &Exit) -> Box<dyn Backend> {
        match self.pool(name) {
            Some(pool) => Box::new(Rider::new(pool.clone(), account, exit.clone())),
            None => Box::new(Bounded::new(name, self.offers(name).then(|| self.terms.clone()))),
        }
    }

    /// The same, with a noisy simulator's errors scaled.
    pub fn open_scaled(
        &self,
        name: &str,
        scale: f64,
        account: &str,
        exit: &Exit,
    ) -> Result<Box<dyn Backend>> {
        self.check(name)?;
        if !(0.0..=super::limits::NOISE_SCALE).contains(&scale) {
            return refuse(format!(
                "the noise scale must be from 0 to {}",
                super::limits::NOISE_SCALE
            ));
        }
        Ok(match name.starts_with("noisy:") && !name.contains("scale=") && scale != 1.0 {
            true => {
                Box::new(Bounded::new(&format!("{name},scale={scale}"), Some(self.terms.clone())))
            }
            false => self.open(name, account, exit),
        })
    }

    pub fn to_json(&self) -> Value {
        let names = self.free.iter().chain(self.paid.iter().map(|pool| &pool.name));
        names.map(|name| json!({"name": name, "paid": self.is_paid(name)})).collect()
    }
}
