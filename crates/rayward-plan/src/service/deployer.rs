//! When Ray Serve is sent a config, and which.

use std::collections::BTreeMap;

use rayward_api::service::{ApplicationStatus, ServeConfig, ServeDeploymentStatus};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Order;
use crate::Event;
use crate::json::JsonExt;

/// A traceback's end says the most, and the status has to fit in etcd.
const LONGEST_MESSAGE: usize = 4096;

/// What Ray Serve says of itself, as far as it is needed.
#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct ServeState {
    applications: BTreeMap<String, Application>,
    target_capacity: Option<f64>,
    proxy_location: Value,
    http_options: Value,
    grpc_options: Value,
}

#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
struct Application {
    status: Option<String>,
    message: Option<String>,
    deployed_app_config: Value,
    deployments: BTreeMap<String, Deployment>,
}

#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
struct Deployment {
    status: Option<String>,
    message: Option<String>,
}

impl ServeState {
    /// The applications, as a RayService's status shows them.
    pub fn applications(&self) -> BTreeMap<String, ApplicationStatus> {
        let deployment = |(name, it): (&String, &Deployment)| {
            let mut status = ServeDeploymentStatus::default();
            (status.status, status.message) =
                (ending(it.status.as_ref()), ending(it.message.as_ref()));
            (name.clone(), status)
        };
        let application = |(name, it): (&String, &Application)| {
            let mut status = ApplicationStatus::default();
            (status.status, status.message) =
                (ending(it.status.as_ref()), ending(it.message.as_ref()));
            status.serve_deployment_statuses = it.deployments.iter().map(deployment).collect();
            (if name.is_empty() { "default".to_owned() } else { name.clone() }, status)
        };
        self.applications.iter().map(application).collect()
    }

    /// What a config changed since `before`. One that is only sent again after a restart is no news.
    pub fn news(&self, before: &Self, cluster: &str) -> Option<Event> {
        if self.app_configs() != before.app_configs() {
            let note = format!("Sent the Serve config to {cluster}");
            return Some(Event::normal("Update", "UpdatedServeApplications", note));
        }
        let capacity =
            self.target_capacity.filter(|_| self.target_capacity != before.target_capacity)?;
        let note = format!("Set the capacity of {cluster} to {capacity}%");
        Some(Event::normal("Update", "UpdatedServeTargetCapacity", note))
    }

    fn app_configs(&self) -> Vec<&Value> {
        self.applications
            .values()
            .map(|it| &it.deployed_app_config)
            .filter(|it| !it.is_null())
            .collect()
    }

    /// The config that Serve runs, put together from what it says.
    fn config(&self) -> Option<Value> {
        let applications = Some(self.app_configs()).filter(|all| !all.is_empty())?;
        let mut config = json!({
            "applications": applications,
            "target_capacity": self.target_capacity,
            "proxy_location": self.proxy_location,
            "http_options": self.http_options,
            "grpc_options": self.grpc_options,
        });
        config.as_object_mut()?.retain(|_, value| !value.is_null());
        Some(config)
    }
}

fn ending(text: Option<&String>) -> Option<String> {
    let text = text.filter(|text| !text.is_empty())?;
    Some(text[text.ceil_char_boundary(text.len().saturating_sub(LONGEST_MESSAGE))..].to_owned())
}

/// What a daemon remembers of one cluster. Losing it costs one config that is sent again.
#[derive(Default)]
pub struct Deployer {
    /// The last config that Ray took, or was found running.
    running: Option<Value>,
    /// The applications' configs at the last look, unless we have sent one since.
    applications: Option<Vec<Value>>,
    /// Whether a later config was sent that Ray may have taken.
    is_in_doubt: bool,
    /// The last order that Ray refused, and why.
    rejected: Option<(Order, String)>,
}

impl Deployer {
    /// The config to send, given what Serve says now.
    pub fn next(&mut self, order: &Order, state: &ServeState) -> Option<Value> {
        self.rejected.take_if(|(refused, _)| refused != order);
        let given = order.config.as_ref().filter(|_| self.rejected.is_none());
        let now: Vec<_> = state.app_configs().into_iter().cloned().collect();
        let was_edited = self.applications.as_ref().is_some_and(|before| *before != now);
        self.applications = Some(now);
        if given.is_none() && (self.running.is_none() || was_edited) {
            // Only Ray knows a config from before the operator started, or one deployed by hand.
            self.running = state.config().or(self.running.take().filter(|_| !order.is_by_hand));
        }
        let mut config = given.map(ServeConfig::json).or(self.running.as_ref())?.clone();
        let capacity = order.capacity.filter(|_| self.rejected.is_none());
        if let Some(capacity) = capacity {
            config.set_at(&["target_capacity"], f64::from(capacity));
        }
        let has_lost_it =
            state.applications.is_empty() && !config["applications"].items().is_empty();
        (has_lost_it || self.is_in_doubt || self.running.as_ref() != Some(&config))
            .then_some(config)
    }

    /// Ray took this config.
    pub fn accepted(&mut self, config: Value) {
        (self.running, self.applications, self.is_in_doubt) = (Some(config), None, false);
    }

    /// A config was sent, and no clear answer came.
    pub fn doubt(&mut self) {
        self.is_in_doubt = true;
    }

    /// Ray found fault with the config for this order, so it is not sent again for now.
    pub fn refused(&mut self, order: Order, why: String) {
        (self.rejected, self.is_in_doubt) = (Some((order, why)), false);
    }

    /// Has a refused config sent once more, since Ray also blames the config for faults of its own.
    pub fn reconsider(&mut self) {
        self.rejected = None;
    }

    /// The order that Ray refuses, and why.
    pub fn rejected(&self) -> Option<&(Order, String)> {
        self.rejected.as_ref()
    }
}
