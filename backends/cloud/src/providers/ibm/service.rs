//! IBM's addresses, tokens and instances.

use std::{
    sync::{Mutex, OnceLock, PoisonError},
    time::{Duration, SystemTime},
};

use ketboard_backends::{Error, Terms};
use ketboard_support::text::{counted, quote};
use reqwest::Method;
use secrecy::{ExposeSecret, SecretString};
use serde_json::{Value, json};

use super::account::{ADVICE, Account};
use crate::protocol::{
    address::{self, Address},
    error::{ErrorKind, ProviderError, ProviderResult},
    http::{Call, Http, Signer},
    provider::{Listing, amount, items, list, text},
};

/// From the free plan to the dearest, as Qiskit ranks them.
const PRICINGS: [&str; 5] = ["free", "trial", "paygo", "paid", "subscription"];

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

pub fn listings(reply: &Value) -> ProviderResult<Vec<(Listing, Value)>> {
    list(&reply["devices"], "the list of devices")?;
    let listing = |device: &Value| {
        let mut listing = Listing::new("ibm", device["name"].as_str()?, &device["status"]["name"]);
        listing.qubits = device["qubits"].as_u64();
        listing.queue =
            device["queue_length"].as_u64().map(|length| counted(length as usize, "job"));
        Some((listing, device.clone()))
    };
    Ok(items(&reply["devices"]).filter_map(listing).collect())
}

impl Ibm {
    pub fn new(terms: &Terms) -> Result<Self, Error> {
        let (account, http) = (Account::find()?, Http::new("IBM", ADVICE, terms)?);
        http.secret(account.key.expose_secret());
        let api = Address::from_env(&["KETBOARD_IBM_URL"])?;
        let iam = Address::from_env(&["KETBOARD_IBM_IAM_URL", "IAM_URL"])?;
        // Once any address is replaced, none of IBM's own is used.
        let replaced = Address::from_env(&["KETBOARD_IBM_IAM_URL", "KETBOARD_IBM_URL"])?;
        let or_own = |given: Option<Address>, path: &str, own: &str| {
            given
                .or(replaced.as_ref().map(|other| other.beside(path)))
                .map_or_else(|| Address::own(own), Ok)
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
        let own = || Address::own(&format!("https://{host}.cloud.ibm.com/api/v1"));
        Ok(self.api.clone().map_or_else(own, Ok)?)
    }

    pub fn call(&self, method: Method, crn: &str, path: &[&str]) -> ProviderResult<Call> {
        let call = Call::new(method, self.api(crn)?.at(path)).header("accept", "application/json");
        Ok(call.header("service-crn", crn).header("ibm-api-version", "2026-04-15"))
    }

    pub fn get(&self, crn: &str, path: &[&str]) -> ProviderResult<Value> {
        self.http.fetch(&self.call(Method::GET, crn, path)?, self)
    }

    /// For what is only nice to know.
    pub fn try_get(&self, crn: &str, path: &[&str]) -> Option<Value> {
        self.http.once(&self.call(Method::GET, crn, path).ok()?, self).ok()
    }

    pub fn token(&self) -> ProviderResult<SecretString> {
        let mut held = self.token.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((token, _)) = held.as_ref().filter(|(_, until)| SystemTime::now() < *until) {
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
        let token = self.http.secret(text(&reply["access_token"], "the access token")?);
        let life = amount(&reply["expires_in"]).unwrap_or(3600.0).min(86_400.0);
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
            let reply = self.http.fetch(&call.query(&[("limit", "100")]), self)?;
            let page = list(&reply["items"], "the list of instances")?;
            // One with no extensions has no time allocated.
            let allocated = |item: &&Value| {
                item["doc"]["extensions"].as_object().is_some_and(|all| !all.is_empty())
            };
            found.extend(page.iter().filter(allocated).map(|item| self.instance(item)));
            if page.is_empty() || !reply["search_cursor"].is_string() {
                break;
            }
            body["search_cursor"] = reply["search_cursor"].clone();
        }
        Ok(self.listed.get_or_init(|| found))
    }

    fn instance(&self, item: &Value) -> Instance {
        let words = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let call = Call::get(self.catalog.at(&[&words(&item["service_plan_unique_id"])]));
        let plan = self.http.fetch(&call, self).unwrap_or_default();
        Instance {
            crn: words(&item["crn"]),
            name: words(&item["name"]),
            plan: words(&plan["overview_ui"]["en"]["display_name"]).to_lowercase(),
            pricing: words(&plan["metadata"]["pricing"]["type"]).to_lowercase(),
        }
    }

    /// The instances that may be used, the best first.
    pub fn instances(&self) -> ProviderResult<Vec<Instance>> {
        let Account { instance: wanted, region: only, plans, .. } = &self.account;
        if let Some(crn) = wanted.as_ref().filter(|wanted| wanted.starts_with("crn:")) {
            return Ok(vec![Instance { crn: crn.clone(), ..Instance::default() }]);
        }
        let (all, rank) = (self.listed()?, |instance: &Instance| match plans.is_empty() {
            true => Some(
                PRICINGS
                    .iter()
                    .position(|&known| known == instance.pricing)
                    .unwrap_or(PRICINGS.len()),
            ),
            false => plans.iter().position(|plan| *plan == instance.plan),
        });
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
        (!plan.is_empty()).then(|| {
            format!("{} ({}), on the instance {}", quote(plan), quote(pricing), quote(name))
        })
    }

    /// Each device of an instance, with all that IBM says of it.
    pub fn devices(&self, instance: &Instance) -> ProviderResult<Vec<(Listing, Value)>> {
        listings(&self.get(&instance.crn, &["backends"])?)
    }
}

impl Signer for Ibm {
    fn sign(&self, call: Call) -> ProviderResult<Call> {
        Ok(call.header("authorization", format!("Bearer {}", self.token()?.expose_secret())))
    }

    fn renew(&self) -> bool {
        self.token.lock().unwrap_or_else(PoisonError::into_inner).take().is_some()
    }
}
