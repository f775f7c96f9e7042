//! AWS's credentials, signatures and addresses, and the bucket that results go to.

use std::{
    sync::{Mutex, OnceLock},
    time::{Duration, SystemTime},
};

use aws_config::SdkConfig;
use aws_credential_types::{
    Credentials,
    provider::{ProvideCredentials, error::CredentialsError},
};
use aws_sigv4::{
    http_request::{
        PayloadChecksumKind, PercentEncodingMode, SignableBody, SignableRequest, SigningSettings,
        UriPathNormalizationMode, sign,
    },
    sign::v4::SigningParams,
};
use ketboard_backends::{Error, Terms};
use ketboard_support::sync::locked;
use reqwest::Method;

use super::connector;
use crate::protocol::{
    address::{self, Address, env_var},
    error::{ErrorKind, ProviderError, ProviderResult},
    http::{self, Call, Http, Signer, block_on, element},
};

const ADVICE: &str = "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, or run `aws configure` or `aws sso login`";

const NO_CREDENTIALS: &str = "there are no AWS credentials";

pub struct Aws {
    pub http: Http,
    config: SdkConfig,
    credentials: Mutex<Option<Credentials>>,
    account: OnceLock<String>,
    buckets_made: Mutex<Vec<String>>,
}

/// One of AWS's services in one region.
pub struct Service<'a> {
    aws: &'a Aws,
    name: &'static str,
    region: String,
    pub address: Address,
}

/// Where in S3 the results go.
pub struct Output {
    pub bucket: String,
    pub folder: String,
}

impl Aws {
    pub fn new(terms: &Terms) -> Result<Self, Error> {
        // The chain itself may call STS at these addresses, so they are checked first.
        for name in ["AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_STS"] {
            Address::from_env(&[name])?;
        }
        let aws = Self {
            http: Http::new("Braket", ADVICE, terms)?,
            config: block_on(aws_config::from_env().http_client(connector::client()).load())?,
            credentials: Mutex::default(),
            account: OnceLock::new(),
            buckets_made: Mutex::default(),
        };
        match aws.credentials() {
            Err(error) if error.message.starts_with(NO_CREDENTIALS) => {
                Err(Error::NoCredentials(error.message))
            }
            found => Ok(found.map(|_| aws)?),
        }
    }

    fn credentials(&self) -> ProviderResult<Credentials> {
        let mut held = locked(&self.credentials);
        let soon = SystemTime::now() + Duration::from_secs(120);
        if let Some(fresh) = held.as_ref()
            && fresh.expiry().is_none_or(|end| end > soon)
        {
            return Ok(fresh.clone());
        }
        let chain = self.config.credentials_provider();
        let limit = http::timeout()?;
        let found = match (env_var("AWS_ACCESS_KEY_ID"), env_var("AWS_SECRET_ACCESS_KEY")) {
            // The chain would also take these first, but with any line end that was pasted along.
            (Some(id), Some(key)) => {
                Some(Ok(Credentials::new(id, key, env_var("AWS_SESSION_TOKEN"), None, "variables")))
            }
            _ => block_on(async {
                tokio::time::timeout(limit, chain?.provide_credentials()).await.ok()
            })?,
        };
        // The chain's own words may quote a line of the credentials file, so they are not passed on.
        let cause = match found {
            Some(Ok(found)) => {
                self.http.secret(found.secret_access_key());
                if let Some(token) = found.session_token() {
                    self.http.secret(token);
                }
                return Ok(held.insert(found).clone());
            }
            Some(Err(CredentialsError::CredentialsNotLoaded(_))) => NO_CREDENTIALS,
            Some(Err(CredentialsError::InvalidConfiguration(_))) => {
                "the AWS profile is missing or malformed"
            }
            Some(Err(_)) => {
                "the AWS credentials could not be fetched, so their login may have expired"
            }
            None => "the AWS credentials took too long to fetch",
        };
        Err(ProviderError::new(ErrorKind::Login, format!("{cause}; {ADVICE}")))
    }

    /// The user's own region, if Braket's simulators are there.
    pub fn home_region(&self) -> &str {
        let own = self.config.region().map(AsRef::as_ref);
        own.filter(|own| super::REGIONS.contains(own) && *own != "eu-north-1")
            .unwrap_or("us-east-1")
    }

    pub fn service(&self, name: &'static str, region: &str) -> ProviderResult<Service<'_>> {
        if !address::is_label(region) {
            return Err(ProviderError::unsupported("the device's ARN names no proper region"));
        }
        let replaced = Address::from_env(&[&format!("AWS_ENDPOINT_URL_{}", name.to_uppercase())])?;
        let address = match (replaced, self.config.endpoint_url()) {
            (Some(address), _) => address,
            (_, Some(url)) => Address::given(url, "AWS's endpoint_url")?,
            _ => Address::own(&format!("https://{name}.{region}.amazonaws.com"))?,
        };
        Ok(Service { aws: self, name, region: region.to_owned(), address })
    }

    /// The account's number or, where STS cannot be reached, another name that is ours alone.
    fn account(&self, region: &str) -> ProviderResult<&str> {
        let credentials = self.credentials()?;
        let sts = self.service("sts", region)?;
        let asked = || {
            let form =
                address::pairs(&[("Action", "GetCallerIdentity"), ("Version", "2011-06-15")]);
            let call = Call::new(Method::POST, sts.address.at(&[""; 0]))
                .body("application/x-www-form-urlencoded", form);
            element(&self.http.with_retries(|| self.http.text_once(&call, &sts)).ok()?, "Account")
                .map(String::from)
        };
        Ok(self.account.get_or_init(|| {
            let known = credentials.account_id().map(|id| id.as_str().to_owned()).or_else(asked);
            known.filter(|number| address::is_label(number)).unwrap_or_else(|| {
                let digest =
                    uuid::Uuid::new_v5(&uuid::Uuid::nil(), credentials.access_key_id().as_bytes());
                format!("{:.20}", digest.simple().to_string())
            })
        }))
    }

    /// Where results go: where the user says, or else to the bucket that Amazon's own SDK uses.
    pub fn output(&self, region: &str) -> ProviderResult<Output> {
        let Some(place) = chosen_output() else {
            let bucket = format!("amazon-braket-{region}-{}", self.account(region)?);
            return Ok(Output { bucket, folder: "ketboard".into() });
        };
        let place = place.trim_start_matches("s3://").trim_end_matches('/');
        let (bucket, folder) = place.split_once('/').unwrap_or((place, "ketboard"));
        Ok(Output { bucket: bucket.into(), folder: folder.into() })
    }

    /// Makes the default bucket, unless it is there already.
    pub fn make_bucket(&self, region: &str, bucket: &str) -> ProviderResult<()> {
        let mut made = locked(&self.buckets_made);
        if chosen_output().is_some() || made.iter().any(|known| known == bucket) {
            return Ok(());
        }
        let s3 = self.service("s3", region)?;
        let mut call = Call::new(Method::PUT, s3.address.at(&[bucket]));
        if region != "us-east-1" {
            let body = format!(
                r#"<CreateBucketConfiguration xmlns="http://s3.amazonaws.com/doc/2006-03-01/"><LocationConstraint>{region}</LocationConstraint></CreateBucketConfiguration>"#
            );
            call = call.body("application/xml", body);
        }
        match self.http.with_retries(|| self.http.text_once(&call, &s3)) {
            Err(error) if error.message.contains("BucketAlreadyExists") => {
                return Err(ProviderError::new(
                    ErrorKind::Login,
                    format!(
                        "the bucket {bucket} is another account's; set KETBOARD_BRAKET_BUCKET to one of yours"
                    ),
                ));
            }
            // The user may lack the right to make a bucket that exists. If it does not, Braket says so.
            Err(error) if !error.message.contains("BucketAlreadyOwnedByYou") => {
                self.http.user.tell(&format!(
                    "warning: could not make sure of the bucket {bucket}: {}",
                    error.message
                ));
            }
            _ => {}
        }
        made.push(bucket.to_owned());
        Ok(())
    }
}

fn chosen_output() -> Option<String> {
    ["KETBOARD_BRAKET_BUCKET", "AMZN_BRAKET_TASK_RESULTS_S3_URI"].into_iter().find_map(env_var)
}

impl Signer for Service<'_> {
    fn sign(&self, call: Call) -> ProviderResult<Call> {
        let identity = self.aws.credentials()?.into();
        let mut settings = SigningSettings::default();
        if self.name == "s3" {
            settings.percent_encoding_mode = PercentEncodingMode::Single;
            settings.payload_checksum_kind = PayloadChecksumKind::XAmzSha256;
            settings.uri_path_normalization_mode = UriPathNormalizationMode::Disabled;
        }
        let unusable =
            |_| self.aws.http.error(ErrorKind::Login, "the credentials cannot sign a request");
        let params = SigningParams::builder()
            .identity(&identity)
            .region(&self.region)
            .name(self.name)
            .time(SystemTime::now())
            .settings(settings)
            .build();
        let params = params.map_err(drop).map_err(unusable)?.into();
        let headers = call.headers.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        let signed = SignableRequest::new(
            call.method.as_str(),
            call.url.as_str(),
            headers,
            SignableBody::Bytes(&call.body),
        )
        .and_then(|request| sign(request, &params))
        .map_err(drop)
        .map_err(unusable)?;
        Ok(signed.output().headers().fold(call, |call, (name, value)| call.header(name, value)))
    }

    fn renew(&self) -> bool {
        locked(&self.aws.credentials).take().is_some()
    }
}
