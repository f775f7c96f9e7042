//! The one table of backends.

use std::{path::Path, sync::Arc};

use ketboard_circuits::{
    Device,
    text::{quote, suggestion},
};

use crate::{Backend, Error, files, manual::Manual, noise::NoisySimulator, sim::Simulator};

struct Row {
    /// The name, with capitals for what a colon brings.
    usage: &'static str,
    /// Takes what follows the colon.
    open: fn(&str) -> Result<Box<dyn Backend>, Error>,
}

const BACKENDS: &[Row] = &[
    Row { usage: "sim", open: |_| Ok(Box::new(Simulator)) },
    Row { usage: "noisy:DEVICE", open: |device| Ok(Box::new(NoisySimulator::open(device)?)) },
    Row { usage: "manual", open: |_| Ok(Box::new(Manual::new("manual".into(), None))) },
    Row {
        usage: "manual:DEVICE",
        open: |name| Ok(Box::new(Manual::new(format!("manual:{name}"), Some(device(name)?)))),
    },
];

fn parts(name: &str) -> (&str, &str) {
    name.split_once(':').unwrap_or((name, ""))
}

/// The backend with this name, such as `sim`.
pub fn open(name: &str) -> Result<Box<dyn Backend>, Error> {
    let (family, argument) = parts(name);
    let fits = |row: &&Row| {
        parts(row.usage).0.eq_ignore_ascii_case(family)
            && parts(row.usage).1.is_empty() == argument.is_empty()
    };
    let Some(row) = BACKENDS.iter().find(fits) else {
        let known: Vec<&str> = BACKENDS.iter().map(|row| row.usage).collect();
        let hint = suggestion(name, known.iter().copied());
        return Err(Error::Refused(format!(
            "there is no backend `{}` (there are: {}){hint}",
            quote(name),
            known.join(", ")
        )));
    };
    (row.open)(argument)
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
