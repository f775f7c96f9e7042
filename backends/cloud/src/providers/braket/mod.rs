//! Amazon Braket. Results come from S3, and a submit is safe to repeat under its token.

mod aws;
pub(crate) mod capabilities;
mod connector;
mod device;
pub(crate) mod dialect;
pub(crate) mod results;

use std::{sync::Arc, time::Duration};

use aws::Aws;
use ketboard_backends::{Error, Shots, Terms};
use reqwest::Method;
use serde_json::{Value, json};

use crate::{
    journal::{self, Entry, Request, Submission},
    protocol::{
        error::ProviderResult,
        http::Call,
        name::CloudBackendName,
        provider::{Listing, Provider, RemoteDevice, Search, Status, items, list, text},
    },
};

/// Each lists only its own devices.
const REGIONS: [&str; 5] = ["us-east-1", "us-west-1", "us-west-2", "eu-north-1", "eu-west-2"];
/// How long we trust Braket to remember a token. It does not say.
const TOKEN_LIFE: Duration = Duration::from_secs(600);

pub fn connect(terms: &Terms) -> Result<Arc<dyn Provider>, Error> {
    Ok(Arc::new(Aws::new(terms)?))
}

pub(crate) fn status(task: &Value) -> ProviderResult<Status> {
    let place = task["queueInfo"]["position"].as_str().filter(|place| *place != "None");
    let reason = task["failureReason"].as_str().unwrap_or_default();
    Status::of(&task["status"], place.map(|place| format!("place {place} in the queue")), reason)
}

impl Aws {
    fn get(&self, region: &str, path: &[&str]) -> ProviderResult<Value> {
        let braket = self.service("braket", region)?;
        self.http.fetch(&Call::get(braket.address.at(path)), &braket)
    }

    /// All the pages of a search.
    fn search(
        &self,
        region: &str,
        path: &str,
        field: &str,
        filters: Value,
    ) -> ProviderResult<Vec<Value>> {
        let (braket, mut body, mut found) =
            (self.service("braket", region)?, json!({ "filters": filters }), Vec::new());
        for _page in 0..200 {
            let reply = self.http.fetch(&Call::post(braket.address.at(&[path]), &body), &braket)?;
            found.extend_from_slice(list(&reply[field], "the list")?);
            if reply["nextToken"].as_str().is_none_or(str::is_empty) {
                break;
            }
            body["nextToken"] = reply["nextToken"].clone();
        }
        Ok(found)
    }
}

impl Provider for Aws {
    fn list(&self) -> ProviderResult<Vec<Listing>> {
        let (mut all, mut failure) = (Vec::<Listing>::new(), None);
        for region in REGIONS {
            // A policy may shut a user out of some regions.
            let devices = match self.search(region, "devices", "devices", json!([])) {
                Err(error)
                    if matches!(error.kind, crate::protocol::error::ErrorKind::Rejected(_)) =>
                {
                    failure = Some(error);
                    continue;
                }
                devices => devices?,
            };
            for device in devices.iter().filter(|device| device["deviceStatus"] != "RETIRED") {
                let listing = Listing::new(
                    "braket",
                    text(&device["deviceArn"], "a device's ARN")?,
                    &device["deviceStatus"],
                );
                if all.iter().all(|known| known.backend != listing.backend) {
                    all.push(listing);
                }
            }
        }
        failure.filter(|_| all.is_empty()).map_or(Ok(all), Err)
    }

    fn device(self: Arc<Self>, name: &CloudBackendName) -> ProviderResult<Box<dyn RemoteDevice>> {
        Ok(Box::new(device::BraketDevice::find(self, name)?))
    }

    fn destination(&self, request: &Request) -> ProviderResult<String> {
        Ok(self.service("braket", &request.place)?.address.at(&["quantum-task"]).into())
    }

    fn prepare(&self, request: &Request) -> ProviderResult<()> {
        self.make_bucket(&request.place, text(&request.body["outputS3Bucket"], "the bucket")?)
    }

    fn submit(&self, request: &Request) -> ProviderResult<String> {
        let braket = self.service("braket", &request.place)?;
        let reply = self
            .http
            .once(&Call::post(braket.address.at(&["quantum-task"]), &request.body), &braket)?;
        Ok(text(&reply["quantumTaskArn"], "the task's ARN")?.into())
    }

    fn find(&self, entry: &Entry, repeat: bool) -> ProviderResult<Search> {
        if repeat && journal::now() - entry.submission.created < TOKEN_LIFE.as_secs_f64() {
            return Ok(Search::Repeatable);
        }
        // The tag is also in the folder that the task writes to.
        let since = journal::date(entry.submission.created - 3600.0);
        let filters = json!([{"name": "createdAt", "operator": "GT", "values": [since]}]);
        let Ok(tasks) =
            self.search(&entry.submission.request.place, "quantum-tasks", "quantumTasks", filters)
        else {
            return Ok(Search::Unknown);
        };
        let is_ours = |task: &&Value| {
            task["outputS3Directory"].as_str().is_some_and(|folder| folder.contains(entry.tag()))
        };
        match tasks.iter().find(is_ours) {
            Some(task) => {
                Ok(Search::Found(text(&task["quantumTaskArn"], "the task's ARN")?.into()))
            }
            None => Ok(Search::Repeatable),
        }
    }

    fn status(&self, request: &Request, id: &str) -> ProviderResult<Status> {
        let braket = self.service("braket", &request.place)?;
        let call = Call::get(braket.address.at(&["quantum-task", id]));
        let task =
            self.http.once(&call.query(&[("additionalAttributeNames", "QueueInfo")]), &braket)?;
        status(&task)
    }

    fn results(&self, submission: &Submission, id: &str) -> ProviderResult<Vec<Shots>> {
        let task = self.get(&submission.request.place, &["quantum-task", id])?;
        let (bucket, folder) = (
            text(&task["outputS3Bucket"], "the bucket")?,
            text(&task["outputS3Directory"], "the results' folder")?,
        );
        let s3 = self.service("s3", &submission.request.place)?;
        results::read(submission, &|file| {
            let path: Vec<&str> =
                [bucket].into_iter().chain(folder.split('/')).chain(file.split('/')).collect();
            self.http.fetch_results(&Call::get(s3.address.at(&path)), &s3)
        })
    }

    fn cancel(&self, request: &Request, id: &str) -> ProviderResult<()> {
        let braket = self.service("braket", &request.place)?;
        let call = Call::new(Method::PUT, braket.address.at(&["quantum-task", id, "cancel"]));
        self.http
            .fetch(&call.json(&json!({"clientToken": format!("cancel-{}", request.tag)})), &braket)
            .map(drop)
    }
}

/// Whether a list of names holds one, in either case.
fn lists(names: &Value, name: &str) -> bool {
    items(names).any(|own| own.as_str().is_some_and(|own| own.eq_ignore_ascii_case(name)))
}
