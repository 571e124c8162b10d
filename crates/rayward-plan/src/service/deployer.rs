//! Decides when Ray Serve is sent a config, and which.

use std::collections::BTreeMap;

use rayward_api::service::ServeConfig;
use serde_json::json;

use super::{DesiredServe, PollRequest, ServeState};
use crate::json::JsonExt;

/// A Serve config, with each top-level field as JSON text. That takes far less memory than a tree.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Config(BTreeMap<String, String>);

impl Config {
    fn of(config: &ServeConfig) -> Self {
        Self(config.json().fields().map(|(key, value)| (key.clone(), value.to_string())).collect())
    }

    /// The body for Ray's API.
    pub fn to_json(&self) -> String {
        let fields: Vec<_> =
            self.0.iter().map(|(key, value)| format!("{}:{value}", json!(key))).collect();
        format!("{{{}}}", fields.join(","))
    }

    pub(super) fn set(&mut self, field: &str, json: String) {
        self.0.insert(field.to_owned(), json);
    }

    pub(super) fn set_capacity(&mut self, percent: f64) {
        self.set("target_capacity", json!(percent).to_string());
    }

    pub(super) fn size(&self) -> usize {
        self.0.values().map(String::len).sum()
    }

    fn has_applications(&self) -> bool {
        self.0.get("applications").is_some_and(|list| list != "[]")
    }
}

/// What a poller remembers of one cluster. Losing it costs one config that is sent again.
#[derive(Default)]
pub struct Deployer {
    /// The last config that Ray took, or was found running.
    running: Option<Config>,
    /// The digest of the applications at the last poll, unless a config has been sent since.
    applications: Option<[u8; 32]>,
    /// Whether a later config was sent that Ray may have taken.
    is_in_doubt: bool,
    /// The last desired state that Ray rejected, and why.
    rejected: Option<(DesiredServe, String)>,
}

impl Deployer {
    /// The config to send, given what Serve says now.
    pub fn next(&mut self, poll: &PollRequest, state: &ServeState) -> Option<Config> {
        let desired = &poll.desired;
        self.rejected.take_if(|(rejected, _)| rejected != desired);
        let given = desired.config.as_ref().filter(|_| self.rejected.is_none());
        let was_edited =
            self.applications.replace(state.digest()).is_some_and(|it| it != state.digest());
        if given.is_none() && (self.running.is_none() || was_edited) {
            // Ray knows best what it was given before the operator started, or by hand.
            self.running = state.config().or(self.running.take().filter(|_| !desired.is_by_hand));
        }
        // Where Ray and the operator have both forgotten the config, the cluster's annotation has it.
        let is_untried = |it: &&ServeConfig| {
            self.rejected.is_none() || desired.config.as_ref().is_some_and(|new| new != *it)
        };
        let fallback = poll.fallback.as_ref().filter(|_| state.is_empty()).filter(is_untried);
        let mut config = given
            .map(Config::of)
            .or_else(|| self.running.clone())
            .or_else(|| fallback.map(Config::of))?;
        if let Some(capacity) = desired.capacity.filter(|_| self.rejected.is_none()) {
            config.set_capacity(capacity.into());
        }
        let has_lost_it = state.is_empty() && config.has_applications();
        (has_lost_it || self.is_in_doubt || self.running.as_ref() != Some(&config))
            .then_some(config)
    }

    /// Notes that Ray took this config.
    pub fn accepted(&mut self, config: Config) {
        (self.running, self.applications, self.is_in_doubt) = (Some(config), None, false);
    }

    /// Notes that a config was sent, and no clear answer came.
    pub fn unconfirmed(&mut self) {
        self.is_in_doubt = true;
    }

    /// Notes that Ray rejected the config for this desired state, so it is not sent again for now.
    pub fn refused(&mut self, desired: DesiredServe, why: String) {
        (self.rejected, self.is_in_doubt) = (Some((desired, why)), false);
    }

    /// Lets a rejected config be sent once more, since Ray also blames the config for faults of its
    /// own.
    pub fn reconsider(&mut self) {
        self.rejected = None;
    }

    /// The desired state that Ray rejects, and why.
    pub fn rejected(&self) -> Option<&(DesiredServe, String)> {
        self.rejected.as_ref()
    }
}
