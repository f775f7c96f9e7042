//! IBM's addresses, tokens and instances.

use std::{
    sync::{Mutex, OnceLock},
    time::{Duration, SystemTime},
};

use ketboard_backends::{Error, Terms};
use ketboard_support::{
    sync::locked,
    text::{counted, quote},
};
use reqwest::Method;
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};

use super::account::{ADVICE, Account};
use crate::protocol::{
    address::{self, Address},
    error::{ErrorKind, ProviderError, ProviderResult},
    http::{Call, Http, Signer},
    provider::Listing,
    reply::{self, Amount, Lenient, Optional, RequiredList, Text, required, required_list},
};

/// From the free plan to the dearest, as Qiskit ranks them.
const PRICINGS: [&str; 5] = ["free", "trial", "paygo", "paid", "subscription"];

/// Without this, IBM lists neither its mock devices nor their jobs.
pub const INCLUDE_MOCKS: (&str, &str) = ("include_mocks", "true");

pub struct Ibm {
    pub http: Http,
    account: Account,
    /// The API of every region, if it was replaced.
    api: Option<Address>,
    iam: Address,
    search: Address,
    catalog: Address,
    /// With the time to renew it. A clock that stops while a laptop sleeps would not do.
    token: Mutex<Option<(SecretString, SystemTime)>>,
    listed: OnceLock<Vec<Instance>>,
}

#[derive(Clone, Default)]
pub struct Instance {
    pub crn: String,
    pub name: String,
    pub plan: String,
    pub pricing: String,
}

fn region(crn: &str) -> &str {
    crn.split(':').nth(5).unwrap_or_default()
}

#[derive(Default, Deserialize)]
struct TokenReply {
    access_token: Text,
    expires_in: Amount,
}

#[derive(Default, Deserialize)]
struct ResourcePage {
    items: RequiredList<Resource>,
    search_cursor: Optional<String>,
}

#[derive(Default, Deserialize)]
struct Resource {
    crn: Text,
    name: Text,
    service_plan_unique_id: Text,
    doc: Lenient<ResourceDoc>,
}

#[derive(Default, Deserialize)]
struct ResourceDoc {
    /// An instance with none has no time allocated.
    extensions: Lenient<Map<String, Value>>,
}

#[derive(Default, Deserialize)]
pub struct DeviceList {
    devices: RequiredList<ListedDevice>,
}

#[derive(Default, Deserialize)]
pub struct ListedDevice {
    name: Optional<String>,
    status: Lenient<ListedStatus>,
    qubits: Optional<u64>,
    pub queue_length: Optional<u64>,
    class: Text,
    pub is_simulator: Lenient<bool>,
}

#[derive(Default, Deserialize)]
struct ListedStatus {
    name: Text,
}

impl DeviceList {
    /// The devices that have a name.
    pub fn named(self) -> ProviderResult<Vec<ListedDevice>> {
        let mut devices = required_list(self.devices, "the list of devices")?;
        devices.retain(|device| device.name.is_some());
        Ok(devices)
    }
}

impl ListedDevice {
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or_default()
    }

    pub fn is_mock(&self) -> bool {
        *self.class == "mock" || self.name().starts_with("mock_")
    }

    pub fn listing(&self) -> Listing {
        let mut listing = Listing::new("ibm", self.name(), &self.status.name);
        listing.qubits = *self.qubits;
        listing.queue = self.queue_length.map(|length| counted(length as usize, "job"));
        listing
    }
}

impl Ibm {
    pub fn new(terms: &Terms) -> Result<Self, Error> {
        let account = Account::find()?;
        let http = Http::new("IBM", ADVICE, terms)?;
        http.secret(account.key.expose_secret());
        let api = Address::from_env(&["KETBOARD_IBM_URL"])?;
        let iam = Address::from_env(&["KETBOARD_IBM_IAM_URL", "IAM_URL"])?;
        // Once any address is replaced, none of IBM's own is used.
        let replaced = Address::from_env(&["KETBOARD_IBM_IAM_URL", "KETBOARD_IBM_URL"])?;
        let or_own = |given: Option<Address>, path: &str, own: &str| match (given, &replaced) {
            (Some(given), _) => Ok(given),
            (None, Some(replaced)) => Ok(replaced.beside(path)),
            (None, None) => Address::own(own),
        };
        let private = if account.private_endpoint { "private." } else { "" };
        Ok(Self {
            api: api.or(replaced.as_ref().map(|other| other.beside("/api/v1"))),
            iam: or_own(iam, "", &format!("https://{private}iam.cloud.ibm.com"))?,
            search: or_own(
                Address::from_env(&["GLOBAL_SEARCH_URL"])?,
                "",
                "https://api.global-search-tagging.cloud.ibm.com",
            )?,
            catalog: or_own(
                Address::from_env(&["GLOBAL_CATALOG_URL"])?,
                "/catalog",
                "https://globalcatalog.cloud.ibm.com/api/v1",
            )?,
            token: Mutex::default(),
            listed: OnceLock::new(),
            http,
            account,
        })
    }

    pub fn api(&self, crn: &str) -> ProviderResult<Address> {
        let host = match region(crn) {
            region if !address::is_label(region) => {
                return Err(self.http.error(
                    ErrorKind::Login,
                    "the instance's CRN names no region, so check QISKIT_IBM_INSTANCE",
                ));
            }
            region if self.account.private_endpoint => format!("private.{region}.quantum"),
            "us-east" => "quantum".into(),
            region => format!("{region}.quantum"),
        };
        match &self.api {
            Some(replaced) => Ok(replaced.clone()),
            None => Ok(Address::own(&format!("https://{host}.cloud.ibm.com/api/v1"))?),
        }
    }

    pub fn call(&self, method: Method, crn: &str, path: &[&str]) -> ProviderResult<Call> {
        let call = Call::new(method, self.api(crn)?.at(path)).header("accept", "application/json");
        Ok(call.header("service-crn", crn).header("ibm-api-version", "2026-04-15"))
    }

    pub fn get<T: DeserializeOwned + Default>(
        &self,
        crn: &str,
        path: &[&str],
    ) -> ProviderResult<T> {
        self.http.fetch(&self.call(Method::GET, crn, path)?, self).map(reply::read)
    }

    /// For what is only nice to know.
    pub fn try_get<T: DeserializeOwned + Default>(&self, crn: &str, path: &[&str]) -> Option<T> {
        self.http.once(&self.call(Method::GET, crn, path).ok()?, self).ok().map(reply::read)
    }

    pub fn token(&self) -> ProviderResult<SecretString> {
        let mut held = locked(&self.token);
        if let Some((token, until)) = held.as_ref()
            && SystemTime::now() < *until
        {
            return Ok(token.clone());
        }
        let form = address::pairs(&[
            ("grant_type", "urn:ibm:params:oauth:grant-type:apikey"),
            ("apikey", self.account.key.expose_secret()),
        ]);
        let call = Call::new(Method::POST, self.iam.at(&["identity", "token"]))
            .header("accept", "application/json")
            .body("application/x-www-form-urlencoded", form);
        let reply = self.http.login(&call).map_err(|error| match error.kind {
            ErrorKind::Rejected(400) => {
                ProviderError::new(ErrorKind::Login, format!("{}; {ADVICE}", error.message))
            }
            ErrorKind::Rejected(403) => ProviderError { kind: ErrorKind::Login, ..error },
            _ => error,
        })?;
        let reply: TokenReply = reply::read(reply);
        let token = self.http.secret(required(&reply.access_token, "the access token")?);
        let life = reply.expires_in.get().unwrap_or(3600.0).min(86_400.0);
        *held = Some((token.clone(), SystemTime::now() + Duration::from_secs_f64(life * 0.8)));
        Ok(token)
    }

    /// Every instance of the account.
    fn listed(&self) -> ProviderResult<&[Instance]> {
        if let Some(listed) = self.listed.get() {
            return Ok(listed);
        }
        let mut body = json!({"query": "service_name:quantum-computing", "fields": ["crn", "service_plan_unique_id", "name", "doc", "tags"]});
        let mut found = Vec::new();
        for _page in 0..20 {
            let call = Call::post(self.search.at(&["v3", "resources", "search"]), &body);
            let page: ResourcePage =
                reply::read(self.http.fetch(&call.query(&[("limit", "100")]), self)?);
            let resources = required_list(page.items, "the list of instances")?;
            let allocated = resources.iter().filter(|resource| !resource.doc.extensions.is_empty());
            found.extend(allocated.map(|resource| self.instance(resource)));
            if resources.is_empty() || page.search_cursor.is_none() {
                break;
            }
            body["search_cursor"] = json!(*page.search_cursor);
        }
        Ok(self.listed.get_or_init(|| found))
    }

    fn instance(&self, resource: &Resource) -> Instance {
        let call = Call::get(self.catalog.at(&[&resource.service_plan_unique_id]));
        let plan = self.http.fetch(&call, self).unwrap_or_default();
        let lowercase = |value: &Value| value.as_str().unwrap_or_default().to_lowercase();
        Instance {
            crn: resource.crn.to_string(),
            name: resource.name.to_string(),
            plan: lowercase(&plan["overview_ui"]["en"]["display_name"]),
            pricing: lowercase(&plan["metadata"]["pricing"]["type"]),
        }
    }

    /// The instances that may be used, the best first.
    pub fn instances(&self) -> ProviderResult<Vec<Instance>> {
        let Account { instance: wanted, region: only, plans, .. } = &self.account;
        if let Some(crn) = wanted
            && crn.starts_with("crn:")
        {
            return Ok(vec![Instance { crn: crn.clone(), ..Instance::default() }]);
        }
        let all = self.listed()?;
        let rank = |instance: &Instance| {
            if plans.is_empty() {
                let place = PRICINGS.iter().position(|&known| known == instance.pricing);
                Some(place.unwrap_or(PRICINGS.len()))
            } else {
                plans.iter().position(|plan| *plan == instance.plan)
            }
        };
        let fits = |instance: &&Instance| match wanted {
            Some(name) => instance.name == *name,
            None => {
                only.as_ref().is_none_or(|only| region(&instance.crn) == only)
                    && rank(instance).is_some()
            }
        };
        let mut usable: Vec<Instance> = all.iter().filter(fits).cloned().collect();
        usable.sort_by_key(rank);
        if usable.is_empty() {
            let names: Vec<String> =
                all.iter().take(10).map(|instance| quote(&instance.name)).collect();
            let asked = wanted
                .as_ref()
                .map_or("that fits".into(), |name| format!("named `{}`", quote(name)));
            let cause = format!(
                "this account has no instance {asked} (it has {}: {}); set QISKIT_IBM_INSTANCE to a name or a CRN",
                counted(all.len(), "instance"),
                names.join(", ")
            );
            return Err(ProviderError {
                kind: ErrorKind::Login,
                ..self.http.error(ErrorKind::Unsupported, cause)
            });
        }
        Ok(usable)
    }

    /// An instance's name and plan, which a bare CRN does not tell.
    pub fn plan(&self, crn: &str) -> Option<String> {
        let Instance { name, plan, pricing, .. } =
            self.listed().ok()?.iter().find(|known| known.crn == crn)?;
        if plan.is_empty() {
            return None;
        }
        Some(format!("{} ({}), on the instance {}", quote(plan), quote(pricing), quote(name)))
    }

    pub fn devices(&self, instance: &Instance) -> ProviderResult<Vec<ListedDevice>> {
        let call = self.call(Method::GET, &instance.crn, &["backends"])?.query(&[INCLUDE_MOCKS]);
        reply::read::<DeviceList>(self.http.fetch(&call, self)?).named()
    }
}

impl Signer for Ibm {
    fn sign(&self, call: Call) -> ProviderResult<Call> {
        Ok(call.header("authorization", format!("Bearer {}", self.token()?.expose_secret())))
    }

    fn renew(&self) -> bool {
        locked(&self.token).take().is_some()
    }
}
