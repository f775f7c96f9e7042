//! Opens backends and devices by name, and gets a job from a backend only once.

mod chain;

use std::{path::Path, sync::Arc};

pub(crate) use chain::Attempt;
pub use chain::BackendChain;
use ketboard_backends::{
    Backend, BackendKind, BackendName, Error as BackendError, Job, Manual, Terms, counts,
    noise::NoisySimulator, sim::Simulator,
};
use ketboard_circuits::Device;
use ketboard_support::{
    files,
    text::{quote, suggestion},
};

use crate::{cloud, error::Result};

/// The backend with this name, such as `sim` or `ibm:ibm_fez`.
pub fn open_backend(name: &str, terms: &Terms) -> Result<Box<dyn Backend>, BackendError> {
    open(&name.parse()?, terms)
}

/// [`open_backend`], for a name that has been read already.
pub fn open(name: &BackendName, terms: &Terms) -> Result<Box<dyn Backend>, BackendError> {
    let argument = name.argument();
    Ok(match name.kind() {
        BackendKind::Sim => Box::new(Simulator),
        BackendKind::Noisy => {
            let (device, options) = name.device_and_settings();
            let options = options.parse().map_err(BackendError::Refused)?;
            let device = open_device(device, terms)?;
            Box::new(NoisySimulator::new(format!("noisy:{argument}"), device, options))
        }
        BackendKind::Manual if argument.is_empty() => {
            Box::new(Manual::new("manual".into(), None, counts_reader(terms)))
        }
        BackendKind::Manual => {
            let device = Some(open_device(argument, terms)?);
            Box::new(Manual::new(format!("manual:{argument}"), device, counts_reader(terms)))
        }
        _ => cloud::open(name, terms)?,
    })
}

/// What reads the counts that a user brings, providers' own files among them.
pub(crate) fn counts_reader(terms: &Terms) -> counts::Reader {
    counts::Reader::new(terms, cloud::read_download)
}

/// The device with this name: a built-in profile, a device file, or else a cloud backend's live
/// calibration.
pub fn open_device(name: &str, terms: &Terms) -> Result<Arc<Device>, BackendError> {
    if let Some(device) = Device::built_in(name) {
        return Ok(device);
    }
    let path = Path::new(name);
    if path.exists() {
        return Device::from_json(&files::read_text(path)?)
            .map(Arc::new)
            .map_err(|error| BackendError::Refused(format!("{}: {error}", files::name(path))));
    }
    let Some(provider) = BackendKind::named_by(name).filter(|kind| kind.capabilities().is_provider)
    else {
        let known = Device::built_in_names().collect::<Vec<_>>().join(", ");
        let hint = suggestion(name, Device::built_in_names());
        return Err(BackendError::Refused(format!(
            "`{}` is neither a built-in device ({known}) nor a file{hint}",
            quote(name)
        )));
    };
    let Ok(machine) = name.parse() else {
        return Err(BackendError::Refused(format!(
            "`{}`: name one of the devices that `ketboard devices {}` lists",
            quote(name),
            provider.word()
        )));
    };
    let device = cloud::open(&machine, terms)?.device()?;
    device.ok_or_else(|| BackendError::Refused(format!("{name} has no calibration")))
}

/// Whether each job on a backend may mean a wait, so that it should carry circuits for what may follow.
pub(crate) fn has_queue(backend: &dyn Backend) -> bool {
    !backend.kind().is_some_and(|kind| kind.capabilities().has_no_queue)
}

/// The job that a backend already has under this key, or else a new one.
///
/// A job that was begun is never compiled again: the calibration will have moved, and other
/// programs would be bought anew. `compile` is given the device as it is now, and the job keeps that
/// device unless it names another.
pub(crate) fn recall_or_compile(
    backend: &mut dyn Backend,
    key: &str,
    compile: impl FnOnce(Option<Arc<Device>>) -> Result<Job>,
) -> Result<Job> {
    if let Some(job) = backend.recall(key)? {
        return Ok(job);
    }
    let device = backend.device()?;
    let mut job = compile(device.clone())?;
    job.device = job.device.or(device);
    Ok(job)
}
