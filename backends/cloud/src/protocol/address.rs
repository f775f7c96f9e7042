//! Addresses that credentials may go to, and the environment's settings.

use std::{net::IpAddr, time::Duration};

use ketboard_backends::{Error, Origin};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::Url;

/// A variable's value, without the spaces and quotation marks that pasting brings along.
pub fn env_var(name: &str) -> Option<String> {
    trimmed(&std::env::var_os(name)?.to_string_lossy())
}

pub fn trimmed(value: &str) -> Option<String> {
    let clutter = |c: char| c.is_whitespace() || matches!(c, '"' | '\'' | '\u{feff}');
    let value = value.trim_matches(clutter);
    if value.is_empty() { None } else { Some(value.to_owned()) }
}

pub fn seconds(name: &str, default: u64) -> Result<Duration, Error> {
    let Some(text) = env_var(name) else { return Ok(Duration::from_secs(default)) };
    let seconds = text.parse().ok().filter(|seconds| (0.01..=86_400.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or_else(|| {
        Error::Refused(format!("{name} must be a number of seconds, from 0.01 to 86400"))
    })
}

/// Whether text, such as a region from an ARN, can go into a host's name without changing its domain.
pub fn is_label(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
}

pub fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

const ALL_BUT_UNRESERVED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub fn encoded(text: &str) -> String {
    utf8_percent_encode(text, ALL_BUT_UNRESERVED).to_string()
}

/// `name=value&…`, for a query or a form.
pub fn pairs(pairs: &[(&str, &str)]) -> String {
    let pair = |(name, value): &(&str, &str)| format!("{}={}", encoded(name), encoded(value));
    pairs.iter().map(pair).collect::<Vec<_>>().join("&")
}

/// The base of an API. It has TLS unless it is loopback.
#[derive(Clone, Debug)]
pub struct Address {
    base: Url,
    replaced: bool,
}

impl Address {
    /// One of a provider's own addresses.
    pub fn own(text: &str) -> Result<Self, Error> {
        Ok(Self { replaced: false, ..Self::given(text, "the provider's address")? })
    }

    /// An address from the user. It may hold a password, so messages name only its `source`.
    pub fn given(text: &str, source: &str) -> Result<Self, Error> {
        let refuse = |cause: &str| Error::Refused(format!("{source} {cause}"));
        let base = Url::parse(text).map_err(|error| refuse(&format!("is not a URL: {error}")))?;
        if !(base.scheme() == "https" || base.scheme() == "http" && is_loopback(&base)) {
            return Err(refuse(
                "must begin with https://, since credentials go there; http:// is only for loopback",
            ));
        }
        if !base.username().is_empty() || base.password().is_some() || base.query().is_some() {
            return Err(refuse("must not hold a user name, a password or a query"));
        }
        Ok(Self { base, replaced: true })
    }

    /// The address in the first of these variables that is set.
    pub fn from_env(names: &[&str]) -> Result<Option<Self>, Error> {
        let given = |name: &&str| Some(Self::given(&env_var(name)?, name));
        names.iter().find_map(given).transpose()
    }

    /// Another base on the same server.
    pub fn beside(&self, path: &str) -> Self {
        let mut other = self.clone();
        other.base.set_path(path);
        other
    }

    pub fn has_path(&self) -> bool {
        self.base.path() != "/"
    }

    /// Each segment stays one segment, whatever it holds.
    pub fn at(&self, segments: &[&str]) -> Url {
        let mut path = self.base.path().trim_end_matches('/').to_owned();
        for segment in segments {
            let is_dots = segment.trim_matches('.').is_empty();
            path = format!("{path}/{}", if is_dots { "-".into() } else { encoded(segment) });
        }
        self.beside(&path).base
    }

    /// A link from a reply, unless it leads to another server.
    pub fn follow(&self, link: &str) -> Option<Url> {
        self.base.join(link).ok().filter(|url| url.origin() == self.base.origin())
    }

    /// What shots from here are. Only the provider's own address vouches for a real processor.
    pub fn origin(&self, is_simulator: bool) -> Origin {
        if is_simulator {
            Origin::Simulated
        } else if self.replaced {
            Origin::Unverified
        } else {
            Origin::Device
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_need_tls_except_on_loopback() {
        for good in
            ["https://example.com/v1", "http://127.0.0.1:8", "http://localhost", "http://[::1]:8"]
        {
            assert!(Address::given(good, "it").is_ok(), "{good}");
        }
        for bad in [
            "http://example.com",
            "http://127.0.0.1.example.com",
            "http://localhost@example.com",
            "https://a:b@example.com",
            "ftp://localhost",
            "nonsense",
        ] {
            assert!(Address::given(bad, "it").is_err(), "{bad}");
        }
    }

    #[test]
    fn text_from_a_reply_cannot_steer_a_request() {
        let base = Address::own("https://example.com/v1/").unwrap();
        assert_eq!(
            base.at(&["jobs", "a/b:c?d#e", ".."]).as_str(),
            "https://example.com/v1/jobs/a%2Fb%3Ac%3Fd%23e/-"
        );
        assert_eq!(base.follow("/v1/shots").unwrap().as_str(), "https://example.com/v1/shots");
        for link in ["//example.org/x", "https://example.org/x", "http://example.com/x"] {
            assert!(base.follow(link).is_none(), "{link}");
        }
    }
}
