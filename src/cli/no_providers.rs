//! What `providers` does in a build that leaves the cloud out.

use ketboard_backends::BackendKind;
use ketboard_workflows::{Result, refuse};

use super::output::Output;

const ABSENT: &str = "this ketboard was built without the feature `cloud`, so it has no providers";

pub fn list(_provider: BackendKind, _out: Output) -> Result {
    refuse(ABSENT)
}

pub fn check(_name: Option<&str>, _out: Output) -> Result {
    refuse(ABSENT)
}
