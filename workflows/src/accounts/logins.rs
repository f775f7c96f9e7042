//! Tests the user's credentials by listing what they reach. It runs no job.

use ketboard_backends::{BackendKind, BackendName, Error as BackendError, Terms};
use ketboard_cloud::Listing;
use ketboard_support::text::quote;

use crate::{
    backends::open_device,
    error::{Result, refuse},
};

/// The devices that the user's credentials reach at a provider.
pub fn list_devices(provider: BackendKind, terms: &Terms) -> Result<Vec<Listing>> {
    Ok(ketboard_cloud::list_devices(provider, terms)?)
}

/// A try at one provider.
pub struct Login {
    /// Which.
    pub provider: BackendKind,
    /// The devices that it reaches, or why it reaches none.
    pub devices: Result<Vec<Listing>, BackendError>,
}

/// Tries the provider that is named, or else each one. A name may also be that of a device, which
/// must then be reached too.
pub fn check_logins(name: Option<&str>, terms: &Terms) -> Result<Vec<Login>> {
    let mut providers = BackendKind::ALL.to_vec();
    providers.retain(|kind| kind.capabilities().is_provider);
    if let Some(name) = name {
        providers.retain(|&kind| BackendKind::named_by(name) == Some(kind));
        if providers.is_empty() {
            return refuse(format!(
                "`{}` names no provider; there are ibm, ionq, braket and iqm",
                quote(name)
            ));
        }
    }
    let device = name.filter(|name| name.parse::<BackendName>().is_ok());
    let reach = |provider| {
        let devices = ketboard_cloud::list_devices(provider, terms)?;
        if let Some(device) = device {
            open_device(device, terms)?;
        }
        Ok(devices)
    };
    Ok(providers.into_iter().map(|provider| Login { provider, devices: reach(provider) }).collect())
}
