//! HTTP with bounds on time and size, that repeats only what is safe and keeps secrets out of
//! all that it returns.

use std::{
    error::Error as _,
    sync::{Arc, Mutex, OnceLock},
    time::{Duration, SystemTime},
};

use ketboard_backends::{Error, Terms, User};
use ketboard_support::{sync::locked, text::plain};
use reqwest::{Client, Method, Response, Url, header::HeaderValue};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use tokio::runtime::Runtime;

use super::{
    address::{self, is_loopback},
    client,
    error::{ErrorKind, ProviderError, ProviderResult},
};

/// With the backoff, this many tries take about eight seconds.
pub const TRIES: u32 = 6;
/// A longer `Retry-After` goes up to the caller, who can show the wait and cut it short.
const LONGEST_RETRY_WAIT: Duration = Duration::from_secs(30);

/// Runs a future on the one runtime that all clients share.
pub fn block_on<T>(future: impl Future<Output = T>) -> ProviderResult<T> {
    static RUNTIME: OnceLock<std::io::Result<Runtime>> = OnceLock::new();
    let build =
        || tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build();
    match RUNTIME.get_or_init(build) {
        Ok(runtime) => Ok(runtime.block_on(future)),
        Err(error) => Err(ProviderError::new(
            ErrorKind::Unreached,
            format!("cannot start the network: {error}"),
        )),
    }
}

#[derive(Clone)]
pub struct Call {
    pub method: Method,
    pub url: Url,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

impl Call {
    pub fn new(method: Method, url: Url) -> Self {
        Self { method, url, headers: Vec::new(), body: Vec::new() }
    }

    pub fn get(url: Url) -> Self {
        Self::new(Method::GET, url)
    }

    pub fn post(url: Url, body: &Value) -> Self {
        Self::new(Method::POST, url).json(body)
    }

    pub fn json(self, body: &Value) -> Self {
        self.body("application/json", body.to_string())
    }

    pub fn body(self, kind: &str, body: String) -> Self {
        Self { body: body.into_bytes(), ..self.header("content-type", kind) }
    }

    pub fn header(mut self, name: &str, value: impl Into<String>) -> Self {
        self.headers.push((name.to_owned(), value.into()));
        self
    }

    pub fn query(mut self, pairs: &[(&str, &str)]) -> Self {
        if !pairs.is_empty() {
            self.url.set_query(Some(&address::pairs(pairs)));
        }
        self
    }
}

/// Puts credentials on a call, afresh for each try.
pub trait Signer {
    fn sign(&self, call: Call) -> ProviderResult<Call>;

    /// Forgets a token that was refused. Returns whether a new one may do better.
    fn renew(&self) -> bool {
        false
    }
}

/// A fixed `Authorization` header: a scheme and a key.
pub struct Key(pub &'static str, pub SecretString);

impl Signer for Key {
    fn sign(&self, call: Call) -> ProviderResult<Call> {
        Ok(call.header("authorization", format!("{} {}", self.0, self.1.expose_secret())))
    }
}

impl Signer for () {
    fn sign(&self, call: Call) -> ProviderResult<Call> {
        Ok(call)
    }
}

/// One provider's client.
pub struct Http {
    provider: &'static str,
    /// What to set when credentials are refused.
    advice: &'static str,
    timeout: Duration,
    remote_client: OnceLock<Result<Client, String>>,
    loopback_client: OnceLock<Result<Client, String>>,
    secrets: Mutex<Vec<SecretString>>,
    pub user: Arc<dyn User>,
}

/// The time that one request may take.
pub fn timeout() -> Result<Duration, Error> {
    address::seconds("KETBOARD_TIMEOUT", 60)
}

impl Http {
    pub fn new(provider: &'static str, advice: &'static str, terms: &Terms) -> Result<Self, Error> {
        Ok(Self {
            provider,
            advice,
            timeout: timeout()?,
            remote_client: OnceLock::new(),
            loopback_client: OnceLock::new(),
            secrets: Mutex::default(),
            user: terms.user.clone(),
        })
    }

    /// Has a secret struck out of every later reply, in case a server repeats it.
    pub fn secret(&self, secret: &str) -> SecretString {
        let mut known = locked(&self.secrets);
        for spelling in [secret.to_owned(), address::encoded(secret)] {
            if !spelling.is_empty() && known.iter().all(|own| own.expose_secret() != spelling) {
                known.push(spelling.into());
            }
        }
        secret.into()
    }

    /// Text without the secrets of at least `shortest` bytes.
    fn redacted(&self, mut text: String, shortest: usize) -> String {
        let known = locked(&self.secrets);
        for secret in known.iter().map(ExposeSecret::expose_secret) {
            if secret.len() >= shortest && text.contains(secret) {
                text = text.replace(secret, "[secret]");
            }
        }
        text
    }

    pub fn error(&self, kind: ErrorKind, cause: impl std::fmt::Display) -> ProviderError {
        let cause: String = plain(&self.redacted(cause.to_string(), 4)).chars().take(600).collect();
        let advice =
            if kind == ErrorKind::Login { format!("; {}", self.advice) } else { String::new() };
        ProviderError::new(kind, format!("{}: {cause}{advice}", self.provider))
    }

    fn client(&self, url: &Url) -> ProviderResult<&Client> {
        let build = || {
            let builder = client::builder(url).map_err(|error| error.to_string())?;
            let builder = builder.connect_timeout(self.timeout / 3).timeout(self.timeout);
            builder.build().map_err(|error| root_cause(&error))
        };
        let cached = if is_loopback(url) { &self.loopback_client } else { &self.remote_client };
        let client = cached.get_or_init(build).as_ref();
        client.map_err(|cause| {
            self.error(ErrorKind::Unsupported, format!("cannot set up HTTPS: {cause}"))
        })
    }

    fn network_error(&self, url: &Url, error: &reqwest::Error) -> ProviderError {
        let host = url.host_str().unwrap_or_default();
        if error.is_connect() {
            self.error(ErrorKind::Unreached, format!("cannot reach {host}: {}", root_cause(error)))
        } else if error.is_timeout() {
            let limit = humantime::format_duration(self.timeout);
            self.error(ErrorKind::Unsure, format!("no whole reply from {host} within {limit}"))
        } else {
            self.error(ErrorKind::Unsure, format!("the reply was cut off: {}", root_cause(error)))
        }
    }

    async fn exchange(&self, call: Call) -> ProviderResult<(Response, String)> {
        let Call { method, url, headers, body } = call;
        let mut request = self.client(&url)?.request(method.clone(), url.clone());
        for (name, value) in headers {
            let mut value = HeaderValue::try_from(value).map_err(|_| {
                self.error(ErrorKind::Login, "the credentials hold a line break or the like")
            })?;
            value.set_sensitive(true);
            request = request.header(name, value);
        }
        if method != Method::GET {
            // IBM refuses an empty POST that does not say that it is empty.
            request = request.header("content-length", body.len()).body(body);
        }
        let mut response =
            request.send().await.map_err(|error| self.network_error(&url, &error))?;
        let mut bytes = Vec::new();
        while let Some(chunk) =
            response.chunk().await.map_err(|error| self.network_error(&url, &error))?
        {
            if bytes.len() + chunk.len() > crate::protocol::MOST_REPLY_BYTES {
                let limit = crate::protocol::MOST_REPLY_BYTES >> 20;
                return Err(
                    self.error(ErrorKind::Malformed, format!("the reply is over {limit} MiB"))
                );
            }
            bytes.extend_from_slice(&chunk);
        }
        Ok((response, String::from_utf8_lossy(&bytes).into_owned()))
    }

    fn refusal(&self, response: &Response, body: &str) -> ProviderError {
        let header = |name| response.headers().get(name).and_then(|value| value.to_str().ok());
        let status = response.status().as_u16();
        let mut said = format!("HTTP {status}");
        if let Some(kind) = header("x-amzn-errortype").and_then(|kind| kind.split(':').next()) {
            said += &format!(" {kind}");
        }
        said += &format!(" {}", error_body_text(body));
        let (kind, said) = match status {
            300..=399 => {
                (ErrorKind::Malformed, format!("HTTP {status}, a redirect that is not followed"))
            }
            401 => (ErrorKind::Login, format!("the credentials were refused ({})", said.trim())),
            // IQM also answers 403 when credits have run out.
            403 => (
                ErrorKind::Rejected(403),
                format!("{}; if that is about the login, {}", said.trim(), self.advice),
            ),
            429 => (ErrorKind::Throttled, said),
            408 | 500.. => (ErrorKind::Unsure, said),
            _ => (ErrorKind::Rejected(status), said),
        };
        ProviderError {
            retry_after: header("retry-after").and_then(retry_after),
            ..self.error(kind, said.trim())
        }
    }

    /// Only a refused token is replaced and tried again.
    fn send(&self, call: &Call, signer: &dyn Signer) -> ProviderResult<String> {
        let mut call = call.clone();
        let mut may_renew = true;
        let mut redirects = 0;
        loop {
            // Whatever went wrong in getting a token, the call itself never left.
            let signed = signer.sign(call.clone()).map_err(|error| match error.kind {
                ErrorKind::Unsure | ErrorKind::Malformed => {
                    ProviderError { kind: ErrorKind::Unreached, ..error }
                }
                _ => error,
            })?;
            let (response, body) = block_on(self.exchange(signed))??;
            let location = response.headers().get("location").and_then(|value| value.to_str().ok());
            let next = location.and_then(|link| call.url.join(link).ok());
            let status = response.status().as_u16();
            if (200..300).contains(&status) {
                return Ok(body);
            }
            // AWS answers 403 to a token that has expired.
            let is_refused_token = status == 401 || status == 403 && body.contains("xpired");
            if is_refused_token && may_renew && signer.renew() {
                may_renew = false;
            } else if (300..400).contains(&status)
                && call.method == Method::GET
                && redirects < 3
                && let Some(next) = next
                && next.origin() == call.url.origin()
            {
                call.url = next;
                redirects += 1;
            } else {
                return Err(self.refusal(&response, &body));
            }
        }
    }

    /// Makes a call once, as a submit must be made.
    pub fn text_once(&self, call: &Call, signer: &dyn Signer) -> ProviderResult<String> {
        // A toy secret of a few letters could be part of a result by chance.
        Ok(self.redacted(self.send(call, signer)?, 8))
    }

    /// [`Http::text_once`], read as JSON. An empty reply is `null`.
    pub fn once(&self, call: &Call, signer: &dyn Signer) -> ProviderResult<Value> {
        let text = self.text_once(call, signer)?;
        let value = self.parsed(&text)?;
        // A secret may have been spelt with escapes, which writing the value out again undoes.
        if text.contains('\\') {
            self.parsed(&self.redacted(value.to_string(), 8))
        } else {
            Ok(value)
        }
    }

    /// Asks for a token. This is the one reply that keeps its secrets.
    pub fn login(&self, call: &Call) -> ProviderResult<Value> {
        self.parsed(&self.send(call, &())?)
    }

    fn parsed(&self, text: &str) -> ProviderResult<Value> {
        match text.trim_start_matches('\u{feff}').trim() {
            "" => Ok(Value::Null),
            text => serde_json::from_str(text).map_err(|error| {
                let kind = if error.is_eof() { ErrorKind::Unsure } else { ErrorKind::Malformed };
                self.error(kind, format!("the reply is malformed JSON: {error}"))
            }),
        }
    }

    /// Tries again while the error is transient.
    pub fn with_retries<T>(&self, attempt: impl Fn() -> ProviderResult<T>) -> ProviderResult<T> {
        for failures in 1..TRIES {
            match attempt() {
                Err(error)
                    if error.is_transient() && error.backoff(failures) <= LONGEST_RETRY_WAIT =>
                {
                    let pause = error.backoff(failures);
                    if pause >= Duration::from_secs(1) {
                        self.user.tell(&format!(
                            "{}; trying again in {} s",
                            error.message,
                            pause.as_secs()
                        ));
                    }
                    if !ketboard_support::interrupt::sleep(pause) {
                        return Err(error);
                    }
                }
                outcome => return outcome,
            }
        }
        attempt()
    }

    /// Makes a call that is safe to repeat.
    pub fn fetch(&self, call: &Call, signer: &dyn Signer) -> ProviderResult<Value> {
        self.with_retries(|| self.once(call, signer))
    }

    /// Fetches the results of a job that is done. They may take a moment to appear.
    pub fn fetch_results(&self, call: &Call, signer: &dyn Signer) -> ProviderResult<Value> {
        self.with_retries(|| match self.once(call, signer) {
            Ok(Value::Null) => {
                Err(self.error(ErrorKind::Unsure, "the job is done, but has no results"))
            }
            Err(error) if error.kind == ErrorKind::Rejected(404) => {
                Err(ProviderError { kind: ErrorKind::Unsure, ..error })
            }
            outcome => outcome,
        })
    }
}

/// The innermost cause. The outer ones only repeat the URL.
fn root_cause(error: &reqwest::Error) -> String {
    let innermost = std::iter::successors(error.source(), |&cause| cause.source()).last();
    innermost.map_or("no cause was given".into(), ToString::to_string)
}

/// Seconds, or a date.
pub fn retry_after(value: &str) -> Option<Duration> {
    let seconds =
        value.trim().parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let until = || httpdate::parse_http_date(value).ok()?.duration_since(SystemTime::now()).ok();
    Some(seconds.or_else(until)?.min(Duration::from_secs(86_400)))
}

/// The text of an XML element.
pub fn element<'a>(xml: &'a str, name: &str) -> Option<&'a str> {
    Some(xml.split_once(&format!("<{name}>"))?.1.split_once('<')?.0)
}

/// The code and message of an error, in any of the providers' forms. A code may be a number.
pub fn error_text(error: &Value) -> String {
    const FIELDS: [&str; 8] = [
        "code",
        "error_code",
        "errorCode",
        "error",
        "message",
        "Message",
        "errorMessage",
        "solution",
    ];
    match error {
        Value::String(text) => text.clone(),
        Value::Number(number) => number.to_string(),
        Value::Array(errors) => errors.iter().map(error_text).collect::<Vec<_>>().join("; "),
        Value::Object(fields) => {
            let parts = ["errors"].iter().chain(&FIELDS).filter_map(|name| fields.get(*name));
            parts.map(error_text).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(": ")
        }
        _ => String::new(),
    }
}

pub fn error_body_text(body: &str) -> String {
    match (serde_json::from_str(body), element(body, "Code")) {
        (Ok(error), _) => error_text(&error),
        (_, Some(code)) => format!("{code}: {}", element(body, "Message").unwrap_or_default()),
        _ if body.trim_start().starts_with('<') => String::new(),
        _ => body.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_providers_error_gives_its_code_and_message() {
        for (body, want) in [
            (
                r#"{"trace": "t", "errors": [{"code": 1217, "message": "no"}, {"code": "a", "message": "b"}]}"#,
                "1217: no; a: b",
            ),
            (r#"{"statusCode": 400, "error": "Bad Request", "message": "no"}"#, "Bad Request: no"),
            (
                r#"{"error_code": "no_credits", "message": "no", "request_id": "r"}"#,
                "no_credits: no",
            ),
            ("<Error><Code>NoSuchKey</Code><Message>no</Message></Error>", "NoSuchKey: no"),
            ("<html>a gateway's page</html>", ""),
        ] {
            assert_eq!(error_body_text(body), want);
        }
    }

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        assert_eq!(retry_after("7"), Some(Duration::from_secs(7)));
        let date = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(1000));
        assert!((900..=1000).contains(&retry_after(&date).unwrap().as_secs()));
        assert_eq!([retry_after("-1"), retry_after("NaN"), retry_after("soon")], [None; 3]);
    }
}
