//! Amazon Braket. Results come from S3, and a submit is safe to repeat under its token.

mod aws;
pub(crate) mod capabilities;
mod connector;
mod device;
pub(crate) mod dialect;
pub(crate) mod results;

use std::{sync::Arc, time::Duration};

use aws::Aws;
use ketboard_backends::{Error, Terms};
use reqwest::Method;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::{
    journal::{self, Entry, ProgramResult, Request, Submission},
    protocol::{
        error::{ErrorKind, ProviderResult},
        http::Call,
        name::CloudBackendName,
        provider::{Listing, Provider, RemoteDevice, Search, Status},
        reply::{self, Lenient, Optional, Text, required},
    },
};

/// Each lists only its own devices.
const REGIONS: [&str; 5] = ["us-east-1", "us-west-1", "us-west-2", "eu-north-1", "eu-west-2"];
/// How long we trust Braket to remember a token. It does not say.
const TOKEN_LIFE: Duration = Duration::from_secs(600);

pub fn connect(terms: &Terms) -> Result<Arc<dyn Provider>, Error> {
    Ok(Arc::new(Aws::new(terms)?))
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Task {
    quantum_task_arn: Text,
    status: Text,
    failure_reason: Text,
    queue_info: Lenient<TaskQueue>,
    output_s3_bucket: Text,
    output_s3_directory: Text,
}

#[derive(Default, Deserialize)]
struct TaskQueue {
    position: Optional<String>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct ListedDevice {
    device_arn: Text,
    device_status: Text,
}

impl Task {
    fn arn(&self) -> ProviderResult<String> {
        Ok(required(&self.quantum_task_arn, "the task's ARN")?.to_owned())
    }
}

pub(crate) fn status(task: &Task) -> ProviderResult<Status> {
    let place = match task.queue_info.position.as_deref() {
        None | Some("None") => None,
        Some(place) => Some(format!("place {place} in the queue")),
    };
    Status::of(&task.status, place, &task.failure_reason)
}

impl Aws {
    fn get<T: DeserializeOwned + Default>(&self, region: &str, path: &[&str]) -> ProviderResult<T> {
        let braket = self.service("braket", region)?;
        self.http.fetch(&Call::get(braket.address.at(path)), &braket).map(reply::read)
    }

    /// What all the pages of a search list under `field`.
    fn search<T: DeserializeOwned + Default>(
        &self,
        region: &str,
        path: &str,
        field: &str,
        filters: Value,
    ) -> ProviderResult<Vec<T>> {
        let braket = self.service("braket", region)?;
        let mut body = json!({ "filters": filters });
        let mut found = Vec::new();
        for _page in 0..200 {
            let page = self.http.fetch(&Call::post(braket.address.at(&[path]), &body), &braket)?;
            found.extend(reply::array(&page[field], "the list")?.iter().cloned().map(reply::read));
            if page["nextToken"].as_str().is_none_or(str::is_empty) {
                break;
            }
            body["nextToken"] = page["nextToken"].clone();
        }
        Ok(found)
    }
}

impl Provider for Aws {
    fn list(&self) -> ProviderResult<Vec<Listing>> {
        let mut all: Vec<Listing> = Vec::new();
        let mut refusal = None;
        for region in REGIONS {
            // A policy may shut a user out of some regions.
            let devices: Vec<ListedDevice> =
                match self.search(region, "devices", "devices", json!([])) {
                    Err(error) if matches!(error.kind, ErrorKind::Rejected(_)) => {
                        refusal = Some(error);
                        continue;
                    }
                    devices => devices?,
                };
            for device in devices.iter().filter(|device| *device.device_status != "RETIRED") {
                let arn = required(&device.device_arn, "a device's ARN")?;
                let listing = Listing::new("braket", arn, &device.device_status);
                if all.iter().all(|known| known.backend != listing.backend) {
                    all.push(listing);
                }
            }
        }
        match refusal {
            Some(error) if all.is_empty() => Err(error),
            _ => Ok(all),
        }
    }

    fn device(self: Arc<Self>, name: &CloudBackendName) -> ProviderResult<Box<dyn RemoteDevice>> {
        Ok(Box::new(device::BraketDevice::find(self, name)?))
    }

    fn destination(&self, request: &Request) -> ProviderResult<String> {
        Ok(self.service("braket", &request.place)?.address.at(&["quantum-task"]).into())
    }

    fn prepare(&self, request: &Request) -> ProviderResult<()> {
        let bucket = request.body["outputS3Bucket"].as_str().unwrap_or_default();
        self.make_bucket(&request.place, required(bucket, "the bucket")?)
    }

    fn submit(&self, request: &Request) -> ProviderResult<String> {
        let braket = self.service("braket", &request.place)?;
        let reply = self
            .http
            .once(&Call::post(braket.address.at(&["quantum-task"]), &request.body), &braket)?;
        reply::read::<Task>(reply).arn()
    }

    fn find(&self, entry: &Entry, repeat: bool) -> ProviderResult<Search> {
        if repeat && journal::now() - entry.submission.created < TOKEN_LIFE.as_secs_f64() {
            return Ok(Search::Repeatable);
        }
        // The tag is also in the folder that the task writes to.
        let since = journal::date(entry.submission.created - 3600.0);
        let filters = json!([{"name": "createdAt", "operator": "GT", "values": [since]}]);
        let Ok(tasks) = self.search::<Task>(
            &entry.submission.request.place,
            "quantum-tasks",
            "quantumTasks",
            filters,
        ) else {
            return Ok(Search::Unknown);
        };
        match tasks.iter().find(|task| task.output_s3_directory.contains(entry.tag())) {
            Some(task) => Ok(Search::Found(task.arn()?)),
            None => Ok(Search::Repeatable),
        }
    }

    fn status(&self, request: &Request, id: &str) -> ProviderResult<Status> {
        let braket = self.service("braket", &request.place)?;
        let call = Call::get(braket.address.at(&["quantum-task", id]));
        let task =
            self.http.once(&call.query(&[("additionalAttributeNames", "QueueInfo")]), &braket)?;
        status(&reply::read(task))
    }

    fn results(&self, submission: &Submission, id: &str) -> ProviderResult<Vec<ProgramResult>> {
        let task: Task = self.get(&submission.request.place, &["quantum-task", id])?;
        let bucket = required(&task.output_s3_bucket, "the bucket")?;
        let folder = required(&task.output_s3_directory, "the results' folder")?;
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
