//! Keeps other sites out. A page elsewhere must not reach this server through its visitor's browser.

use std::{net::IpAddr, sync::Arc};

use axum::{
    extract::{Request, State},
    http::{HeaderMap, HeaderValue, StatusCode, header, uri::Authority},
    middleware::Next,
    response::{IntoResponse, Response},
};

/// A lesson's MathML lays out its tables with `style` attributes.
const POLICY: &str = "default-src 'self'; img-src 'self' data:; style-src-attr 'unsafe-inline'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/// What the server may be called.
pub struct HostNames {
    /// Whether it listens beyond this machine.
    pub is_open: bool,
    pub given: Vec<String>,
}

impl HostNames {
    /// Another site can point its own name at us, but never an address.
    fn has(&self, host: &str) -> bool {
        if host.contains('@') {
            return false;
        }
        let Ok(host) = host.parse::<Authority>() else { return false };
        let name = host.host().trim_matches(['[', ']']);
        match name.parse::<IpAddr>() {
            Ok(address) if self.is_open || address.is_loopback() => true,
            _ => {
                name.eq_ignore_ascii_case("localhost")
                    || self.given.iter().any(|own| own.eq_ignore_ascii_case(name))
            }
        }
    }

    fn objection(&self, headers: &HeaderMap) -> Option<&'static str> {
        let text = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
        let Some(host) = text(header::HOST).filter(|host| self.has(host)) else {
            return Some("this server does not go by that name; `serve --name` adds one");
        };
        let is_own = |origin: &str| {
            origin.split_once("://").is_some_and(|(_, site)| site.eq_ignore_ascii_case(host))
        };
        match text(header::ORIGIN) {
            Some(origin) if !is_own(origin) => Some("requests from other sites are refused"),
            _ => None,
        }
    }
}

pub async fn check(State(names): State<Arc<HostNames>>, request: Request, next: Next) -> Response {
    let mut response = match names.objection(request.headers()) {
        Some(objection) => (StatusCode::FORBIDDEN, objection).into_response(),
        None => next.run(request).await,
    };
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ] {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
