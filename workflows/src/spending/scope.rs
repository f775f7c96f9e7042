//! The jobs that share limits and are resumed together. The journal and its JSON call them a `run`.

use std::{
    ops::{Deref, DerefMut},
    path::Path,
};

use ketboard_backends::Terms;

use super::{ResumeKey, server_scope};
use crate::{
    cloud::{self, ResumableCommand},
    error::{Error, Result},
    seed::{Seed, digest, job_key},
};

/// Names a spending scope in the journal.
#[derive(Clone)]
pub struct ScopeId(String);

impl ScopeId {
    /// One that nothing will take up again.
    pub fn fresh() -> Self {
        Self(job_key())
    }

    /// That of the server that keeps its games in a folder, so that its budget holds over restarts.
    pub fn of_server(folder: &Path) -> Result<Self> {
        Ok(Self(digest(&server_scope(&folder.canonicalize()?))))
    }

    /// What a job's `run` holds.
    pub fn run(&self) -> String {
        self.0.clone()
    }

    /// The key of this scope's job on a subject.
    pub(crate) fn job_key(&self, subject: &str) -> String {
        digest(&format!("{} {subject}", self.0))
    }
}

/// The jobs of one call, which the same call takes up again until they are delivered.
pub struct SpendingScope {
    /// What its jobs are named after.
    pub id: ScopeId,
    /// The seed that the call first had.
    pub seed: Seed,
    /// Its entry in the journal, if it may cost money.
    command: Option<ResumableCommand>,
}

impl SpendingScope {
    /// One that is not kept in the journal.
    pub fn unjournalled(seed: Seed) -> Self {
        Self { id: ScopeId::fresh(), seed, command: None }
    }

    /// Takes up the scope that the same call left unfinished, or else begins one.
    pub(crate) fn begin(key: &ResumeKey, may_pay: bool, terms: &Terms) -> Result<Self> {
        let seed = Seed::or_fresh(key.seed());
        if !may_pay || terms.dry_run {
            return Ok(Self::unjournalled(seed));
        }
        let folder = std::env::current_dir().ok();
        let folder = folder.as_deref();
        let parts: Vec<String> = key.parts().iter().map(|part| part.text(folder)).collect();
        let Some(command) = cloud::begin_command(&key.text(folder), &parts, seed.0)? else {
            return Ok(Self::unjournalled(seed));
        };
        if command.resumed {
            terms.user.tell("This command was cut short before, so it takes up the same jobs.");
        }
        terms.user.began_paid_run(&command.run);
        Ok(Self::of(command))
    }

    /// The same, for a paid `request` that a visitor makes of a `server`.
    pub fn begin_served(server: &ScopeId, request: &str, seed: Seed) -> Result<Self> {
        let command = cloud::begin_served(&server.job_key(request), seed.0)?;
        Ok(command.map_or_else(|| Self::unjournalled(seed), Self::of))
    }

    fn of(command: ResumableCommand) -> Self {
        Self { id: ScopeId(command.run.clone()), seed: Seed(command.seed), command: Some(command) }
    }

    /// Whether an earlier call began it.
    pub fn is_resumed(&self) -> bool {
        self.command.as_ref().is_some_and(|command| command.resumed)
    }

    /// After this, the same call takes new shots.
    pub fn finish(self) -> Result {
        if let Some(command) = self.command {
            command.finish()?;
        }
        Ok(())
    }

    pub(crate) fn deliver<T>(self, results: T) -> Delivery<T> {
        self.deliver_part(results, None)
    }

    /// Results that lack a part, if there was a `failure`.
    pub(crate) fn deliver_part<T>(self, results: T, failure: Option<Error>) -> Delivery<T> {
        Delivery { results, scope: self, failure }
    }
}

/// Results that may have been paid for, which it lets you read.
///
/// Until you [`confirm`](Delivery::confirm) that you have them, the same call gets the same shots
/// back from the journal, and buys none. So print or save them first.
#[must_use = "until it is confirmed, the same call gets the same shots back"]
pub struct Delivery<T> {
    results: T,
    scope: SpendingScope,
    /// Why a part of the results is missing.
    failure: Option<Error>,
}

impl<T> Delivery<T> {
    /// Something that is worked out from the results, to be confirmed in their place.
    pub(crate) fn try_map<U>(self, change: impl FnOnce(T) -> Result<U>) -> Result<Delivery<U>> {
        Ok(Delivery { results: change(self.results)?, scope: self.scope, failure: self.failure })
    }

    /// Takes the results. After this, the same call takes new shots.
    ///
    /// If a part of them is missing, this returns the reason. The same call then buys only that part.
    pub fn confirm(self) -> Result<T> {
        if let Some(failure) = self.failure {
            return Err(failure);
        }
        self.scope.finish()?;
        Ok(self.results)
    }
}

impl<T> Deref for Delivery<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.results
    }
}

impl<T> DerefMut for Delivery<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.results
    }
}
