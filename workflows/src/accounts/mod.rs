//! The user's dealings with providers: their `jobs` in the journal, and their `logins`.

mod jobs;
mod logins;

pub use jobs::{Handled, JobAction, JobResults, JobSummary, handle_jobs, list_jobs};
pub use ketboard_cloud::Listing;
pub use logins::{Login, check_logins, list_devices};
