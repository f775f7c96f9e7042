//! All that the workflows ask of the providers and the job journal. Without the feature `cloud`,
//! the same functions know of no provider and no job.

#[cfg(not(feature = "cloud"))]
mod absent;
#[cfg(feature = "cloud")]
mod present;

#[cfg(not(feature = "cloud"))]
pub use absent::*;
#[cfg(feature = "cloud")]
pub use present::*;

/// A job of the journal that has given results, or may yet.
pub struct LiveJob {
    /// The provider's name for it, or ours.
    pub name: String,
    /// The key of the job that it is a part of.
    pub key: String,
    pub backend: String,
    /// Whether it may have reached its provider.
    pub was_sent: bool,
}
