//! What Ray Serve says of itself, read in bounded memory.
//!
//! A tenant's code writes this answer. Configs therefore stay JSON text, and whatever is copied into
//! a status is cut to fit in etcd.

use std::collections::BTreeMap;
use std::fmt;

use rayward_api::limits::{MOST_APPLICATIONS, MOST_DEPLOYMENTS};
use rayward_api::service::{ApplicationStatus, ServeDeploymentStatus};
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};

use super::deployer::Config;
use crate::Event;

/// The bytes kept of one message. Its start is cut, since a traceback's end says the most.
const LONGEST_MESSAGE: usize = 4096;
/// The bytes that the messages of one cluster share.
const ALL_MESSAGES: usize = 64 << 10;
/// The bytes that the names and states of one cluster's deployments share.
const ALL_DEPLOYMENTS: usize = 128 << 10;
/// What a deployment takes in the status besides its name.
const DEPLOYMENT_SIZE: usize = 64;
const LONGEST_STATE: usize = 32;
const LONGEST_NAME: usize = 253;
/// The largest config that is remembered when only Ray knows it.
const LARGEST_CONFIG: usize = 1 << 20;

/// The state of Serve on one cluster.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct ServeState {
    #[serde(deserialize_with = "read_applications")]
    applications: BTreeMap<String, Application>,
    target_capacity: Option<f64>,
    proxy_location: Option<Box<RawValue>>,
    http_options: Option<Box<RawValue>>,
    grpc_options: Option<Box<RawValue>>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Application {
    status: Option<String>,
    message: Option<String>,
    deployed_app_config: Option<Box<RawValue>>,
    #[serde(deserialize_with = "read_deployments")]
    deployments: BTreeMap<String, Deployment>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Deployment {
    status: Option<String>,
    message: Option<String>,
}

/// Reads a map, and stops at the entry with which it passes a limit.
struct LimitedMap<T> {
    most_entries: usize,
    count_deployments: fn(&T) -> usize,
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for LimitedMap<T> {
    type Value = BTreeMap<String, T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let (mut entries, mut deployments) = (BTreeMap::new(), 0);
        while let Some((name, entry)) = map.next_entry::<String, T>()? {
            deployments += (self.count_deployments)(&entry);
            if entries.len() == self.most_entries
                || deployments > MOST_DEPLOYMENTS
                || name.len() > LONGEST_NAME
            {
                return Err(A::Error::custom("the answer is over a limit"));
            }
            entries.insert(name, entry);
        }
        Ok(entries)
    }
}

fn read_applications<'de, D: Deserializer<'de>>(
    map: D,
) -> Result<BTreeMap<String, Application>, D::Error> {
    let count_deployments = |it: &Application| it.deployments.len();
    map.deserialize_map(LimitedMap { most_entries: MOST_APPLICATIONS, count_deployments })
}

fn read_deployments<'de, D: Deserializer<'de>>(
    map: D,
) -> Result<BTreeMap<String, Deployment>, D::Error> {
    map.deserialize_map(LimitedMap { most_entries: MOST_DEPLOYMENTS, count_deployments: |_| 0 })
}

impl ServeState {
    /// The applications, as a RayService's status shows them.
    pub fn applications(&self) -> BTreeMap<String, ApplicationStatus> {
        let deployment = |(name, it): (&String, &Deployment)| {
            let mut status = ServeDeploymentStatus::default();
            (status.status, status.message) = (it.status.clone(), it.message.clone());
            (name.clone(), status)
        };
        let application = |(name, it): (&String, &Application)| {
            let mut status = ApplicationStatus::default();
            (status.status, status.message) = (it.status.clone(), it.message.clone());
            status.serve_deployment_statuses = it.deployments.iter().map(deployment).collect();
            (if name.is_empty() { "default".to_owned() } else { name.clone() }, status)
        };
        let mut applications = self.applications.iter().map(application).collect();
        fit_in_status(&mut applications);
        applications
    }

    /// Reduces the state to what is needed of it after a config has been sent.
    pub fn summary(self) -> ServeSummary {
        ServeSummary {
            applications: self.applications(),
            digest: self.digest(),
            target_capacity: self.target_capacity,
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.applications.is_empty()
    }

    /// A digest of the applications' configs.
    pub(super) fn digest(&self) -> [u8; 32] {
        self.app_configs().fold(Sha256::new(), Sha256::chain_update).finalize().into()
    }

    /// The config that Serve runs, put together from what it says.
    pub(super) fn config(&self) -> Option<Config> {
        let applications: Vec<_> = self.app_configs().collect();
        let mut config = Config::default();
        config.set("applications", format!("[{}]", applications.join(",")));
        for (field, value) in [
            ("proxy_location", &self.proxy_location),
            ("http_options", &self.http_options),
            ("grpc_options", &self.grpc_options),
        ] {
            if let Some(json) = value {
                config.set(field, json.get().to_owned());
            }
        }
        if let Some(percent) = self.target_capacity {
            config.set_capacity(percent);
        }
        (!applications.is_empty() && config.size() <= LARGEST_CONFIG).then_some(config)
    }

    fn app_configs(&self) -> impl Iterator<Item = &str> {
        self.applications.values().filter_map(|it| Some(it.deployed_app_config.as_ref()?.get()))
    }
}

/// A [`ServeState`] without its configs, which may take megabytes.
pub struct ServeSummary {
    /// The applications, as a RayService's status shows them.
    pub applications: BTreeMap<String, ApplicationStatus>,
    digest: [u8; 32],
    target_capacity: Option<f64>,
}

impl ServeSummary {
    /// The event for what a config changed since `before`. A config that is only sent again has none.
    pub fn change_event(&self, before: &Self, cluster: &str) -> Option<Event> {
        if self.digest != before.digest {
            let note = format!("Sent the Serve config to RayCluster {cluster}");
            return Some(Event::normal("Update", "UpdatedServeApplications", note));
        }
        let capacity =
            self.target_capacity.filter(|_| self.target_capacity != before.target_capacity)?;
        let note = format!("Set the capacity of RayCluster {cluster} to {capacity}%");
        Some(Event::normal("Update", "UpdatedServeTargetCapacity", note))
    }
}

/// Cuts one cluster's applications down so that a status with two clusters fits in etcd. Every
/// application keeps its state. Past their share, healthy deployments are left out first.
pub(super) fn fit_in_status(applications: &mut BTreeMap<String, ApplicationStatus>) {
    let is_healthy = |it: &ServeDeploymentStatus| it.status.as_deref() == Some("HEALTHY");
    let mut room = ALL_DEPLOYMENTS;
    for healthy in [false, true] {
        for application in applications.values_mut() {
            application.serve_deployment_statuses.retain(|name, deployment| {
                let left = room.checked_sub(name.len() + DEPLOYMENT_SIZE);
                if is_healthy(deployment) != healthy {
                    return true;
                }
                room = left.unwrap_or(0);
                left.is_some()
            });
        }
    }
    let mut messages = Vec::new();
    for ApplicationStatus { status, message, serve_deployment_statuses, .. } in
        applications.values_mut()
    {
        let deployments = serve_deployment_statuses.values_mut();
        let entries = deployments.map(|it| (&mut it.status, &mut it.message));
        for (status, message) in entries.chain([(status, message)]) {
            keep_end(status, LONGEST_STATE);
            message.take_if(|text| text.is_empty());
            messages.extend(message.is_some().then_some(message));
        }
    }
    let share = (ALL_MESSAGES / messages.len().max(1)).min(LONGEST_MESSAGE);
    for message in messages {
        keep_end(message, share);
    }
}

fn keep_end(text: &mut Option<String>, bytes: usize) {
    let end =
        |text: String| text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..].to_owned();
    *text = text.take().map(end).filter(|text| !text.is_empty());
}
