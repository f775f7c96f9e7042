//! The one table of backends.

use std::{path::Path, sync::Arc};

use ketboard_circuits::{
    Device,
    text::{quote, suggestion},
};

use crate::{Backend, Error, files, noise::NoisySimulator, sim::Simulator};

struct Row {
    /// The name up to any colon.
    family: &'static str,
    usage: &'static str,
    /// Takes what follows the colon.
    open: fn(&str) -> Result<Box<dyn Backend>, Error>,
}

const BACKENDS: &[Row] = &[
    Row { family: "sim", usage: "sim", open: |_| Ok(Box::new(Simulator)) },
    Row {
        family: "noisy",
        usage: "noisy:DEVICE",
        open: |device| Ok(Box::new(NoisySimulator::open(device)?)),
    },
];

/// The backend with this name, such as `sim`.
pub fn open(name: &str) -> Result<Box<dyn Backend>, Error> {
    let (family, argument) = name.split_once(':').unwrap_or((name, ""));
    match BACKENDS.iter().find(|row| row.family.eq_ignore_ascii_case(family)) {
        Some(row) if row.usage.contains(':') != argument.is_empty() => (row.open)(argument),
        Some(row) => Err(Error::Refused(format!(
            "the backend `{}` should be written `{}`",
            quote(name),
            row.usage
        ))),
        None => {
            let known: Vec<&str> = BACKENDS.iter().map(|row| row.usage).collect();
            let hint = suggestion(family, BACKENDS.iter().map(|row| row.family));
            Err(Error::Refused(format!(
                "there is no backend `{}` (there are: {}){hint}",
                quote(name),
                known.join(", ")
            )))
        }
    }
}

/// The device with this name: a built-in profile, or else a device file.
pub fn device(name: &str) -> Result<Arc<Device>, Error> {
    if let Some(device) = Device::built_in(name) {
        return Ok(device);
    }
    let path = Path::new(name);
    if !path.exists() {
        let known = Device::built_in_names().collect::<Vec<_>>().join(", ");
        let hint = suggestion(name, Device::built_in_names());
        return Err(Error::Refused(format!(
            "`{}` is neither a built-in device ({known}) nor a file{hint}",
            quote(name)
        )));
    }
    Device::from_json(&files::read_text(path)?)
        .map(Arc::new)
        .map_err(|error| Error::Refused(format!("{}: {error}", files::name(path))))
}
