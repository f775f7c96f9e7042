//! How every connection is made: TLS, proxies and redirects.

use std::sync::Arc;

use reqwest::{Client, ClientBuilder, Url, redirect::Policy};
use rustls::{ClientConfig, RootCertStore};
use rustls_platform_verifier::BuilderVerifierExt;

use super::address::is_loopback;

/// The settings of a client for `url`, apart from its timeouts.
pub fn builder(url: &Url) -> Result<ClientBuilder, rustls::Error> {
    let builder = Client::builder()
        .tls_backend_preconfigured(tls_config(url)?)
        .user_agent(concat!("ketboard/", env!("CARGO_PKG_VERSION")))
        .redirect(Policy::none())
        .retry(reqwest::retry::never())
        // A kept connection may die just as a submit goes out, which puts the job in doubt.
        .pool_max_idle_per_host(0);
    // Loopback may be plain HTTP, which a proxy could read.
    if is_loopback(url) {
        return Ok(builder.no_proxy());
    }
    Ok(builder)
}

/// This names its own cryptography. The default for the process belongs to the program that we
/// may be a library in, so it is neither read nor set.
fn tls_config(url: &Url) -> Result<ClientConfig, rustls::Error> {
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds far sooner")]
    let ring = Arc::new(rustls::crypto::ring::default_provider());
    let builder =
        ClientConfig::builder_with_provider(ring).with_safe_default_protocol_versions()?;
    let builder = if url.scheme() == "http" {
        // Plain HTTP must also work on a system that has no certificates.
        builder.with_root_certificates(RootCertStore::empty())
    } else {
        builder.with_platform_verifier()?
    };
    let mut config = builder.with_no_client_auth();
    config.alpn_protocols = vec![b"http/1.1".to_vec()];
    Ok(config)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_client_leaves_the_default_cryptography_of_the_process_unset() {
        let url = Url::parse("http://127.0.0.1").unwrap();
        builder(&url).unwrap().build().unwrap();
        assert!(rustls::crypto::CryptoProvider::get_default().is_none());
    }
}
