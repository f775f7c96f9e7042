//! The name of a cloud backend, such as `ibm:ibm_fez,twirling=on`.

use std::fmt;

use ketboard_backends::{BackendKind, BackendName, Error};
use ketboard_support::text::{quote, suggestion};

/// A provider's settings, each with its values, the default first. A last value in capitals
/// stands for any.
type Settings = &'static [(&'static str, &'static [&'static str])];

/// There are none for a backend that is not in the cloud.
fn settings_of(kind: BackendKind) -> Option<Settings> {
    const OFF_OR_ON: &[&str] = &["off", "on"];
    match kind {
        BackendKind::Ibm => Some(&[
            ("program", &["sampler", "executor"]),
            ("decoupling", OFF_OR_ON),
            ("twirling", OFF_OR_ON),
        ]),
        BackendKind::Ionq => Some(&[("noise", &["ideal", "MODEL"])]),
        BackendKind::Braket => Some(&[("verbatim", &["on", "off"])]),
        BackendKind::Iqm => Some(&[("decoupling", OFF_OR_ON)]),
        BackendKind::Qiskit => Some(&[]),
        _ => None,
    }
}

/// A provider, one of its devices, and settings. It is written in one way only.
#[derive(Clone)]
pub struct CloudBackendName {
    pub(crate) provider: BackendKind,
    pub(crate) device: String,
    settings: Settings,
    /// A value for each of the settings.
    values: Vec<String>,
}

impl CloudBackendName {
    /// Reads a name that was stored. It is refused unless it is a cloud backend's.
    pub fn read(text: &str) -> Result<Self, Error> {
        Self::of(&text.parse()?)
    }

    /// Checks the device and the settings of a name.
    pub fn of(name: &BackendName) -> Result<Self, Error> {
        let refuse =
            |cause: String| Error::Refused(format!("`{}`: {cause}", quote(&name.to_string())));
        let provider = name.kind();
        let Some(settings) = settings_of(provider) else {
            return Err(refuse("this is not a provider's backend".into()));
        };
        let mut words = name.argument().split(',').map(str::trim);
        let device = words.next().unwrap_or_default().to_owned();
        if !is_word(&device) {
            return Err(refuse(format!(
                "name one of the devices that `ketboard devices {}` lists",
                provider.word()
            )));
        }
        let mut values: Vec<_> = settings.iter().map(|(_, all)| all[0].to_owned()).collect();
        for word in words.filter(|word| !word.is_empty()).map(str::to_lowercase) {
            let (name, value) = word.split_once('=').unwrap_or((&word, ""));
            let names = || settings.iter().map(|setting| setting.0);
            let Some(index) = names().position(|known| known == name) else {
                let known = Vec::from_iter(names()).join(", ");
                let known = if known.is_empty() { "none" } else { &known };
                return Err(refuse(format!(
                    "there is no setting `{}` (there are: {}){}",
                    quote(name),
                    known,
                    suggestion(name, names())
                )));
            };
            let all = settings[index].1;
            let is_open = all.iter().any(|value| value.starts_with(char::is_uppercase));
            if !(all.contains(&value) || is_open && is_word(value)) {
                return Err(refuse(format!("`{name}` is {}", all.join(" or "))));
            }
            values[index] = value.to_owned();
        }
        Ok(Self { provider, device, settings, values })
    }

    pub(crate) fn setting(&self, name: &str) -> &str {
        let mut settings = self.settings.iter().zip(&self.values);
        settings.find(|(setting, _)| setting.0 == name).map_or("", |(_, value)| value)
    }

    pub(crate) fn is_on(&self, setting: &str) -> bool {
        self.setting(setting) == "on"
    }

    pub(crate) fn is_least_busy(&self) -> bool {
        self.device.eq_ignore_ascii_case("least-busy")
    }

    /// Whether a job on another backend is as good as one on this: it is on the same device.
    pub fn covers(&self, backend: &str) -> bool {
        // A Braket device may be named by the end of its ARN.
        let ends_with = |long: &str, short: &str| {
            format!("/{long}").to_lowercase().ends_with(&format!("/{short}").to_lowercase())
        };
        Self::read(backend).is_ok_and(|other| {
            other.provider == self.provider
                && (self.is_least_busy() || ends_with(&other.device, &self.device))
        })
    }
}

fn is_word(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_.:/".contains(c))
}

impl fmt::Display for CloudBackendName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.provider.word(), self.device)?;
        for ((name, all), value) in self.settings.iter().zip(&self.values) {
            if value != all[0] {
                write!(f, ",{name}={value}")?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_written_in_one_way() {
        let name =
            CloudBackendName::read(" IBM:ibm_fez, Twirling=ON,decoupling=off,program=executor")
                .unwrap();
        assert_eq!(name.to_string(), "ibm:ibm_fez,program=executor,twirling=on");
        assert!(name.covers("ibm:ibm_fez") && !name.covers("ibm:ibm_torino"));
        assert!(CloudBackendName::read("ibm:least-busy").unwrap().covers("ibm:ibm_torino"));
    }
}
