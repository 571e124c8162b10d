//! The requests to a cluster's poller, its results, and the head's `ray.io/serve` label that
//! follows from them.

use std::collections::BTreeMap;

use rayward_api::keys;
use rayward_api::service::{ApplicationStatus, ServeConfig};
use serde_json::json;

use super::roles::Roles;
use super::{Member, Observed, Plan, Planner, last_config};
use crate::cluster::Blueprint;
use crate::{DashboardAccess, Endpoint, Host, Part, Write};

/// The work for one cluster's poller.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PollRequest {
    /// The cluster's name.
    pub cluster: String,
    /// How to reach the dashboard, or `None` while the head is not ready.
    pub dashboard: Option<DashboardAccess>,
    /// What Serve should run.
    pub desired: DesiredServe,
    /// What Serve should run if it has nothing, and `desired` names no config.
    pub fallback: Option<ServeConfig>,
    /// The UID of the head pod and its Serve proxy, if it may take requests.
    pub head: Option<(String, Endpoint)>,
}

/// What Serve should run.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DesiredServe {
    /// The config, or `None` for whatever Serve was last given.
    pub config: Option<ServeConfig>,
    /// A percentage that overrides the config's `target_capacity`.
    pub capacity: Option<i32>,
    /// Whether the service has no config. Applications are then deployed by hand, and any that
    /// disappear were removed on purpose.
    pub is_by_hand: bool,
}

/// What one cluster's poller last found.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PollResult {
    /// The applications, once Ray has reported them.
    pub applications: Option<BTreeMap<String, ApplicationStatus>>,
    /// The desired state that Ray had accepted when it last reported, or `None` if a call has
    /// failed since.
    pub fulfilled: Option<DesiredServe>,
    /// A desired state that Ray rejects, and Ray's error.
    pub rejected: Option<(DesiredServe, String)>,
    /// Why Ray has not answered for a while.
    pub error: Option<String>,
    /// The last health check of a head's Serve proxy.
    pub head: Option<HeadHealth>,
}

/// Whether one head pod takes requests.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HeadHealth {
    /// The pod's UID.
    pub uid: String,
    /// Its proxy's answer.
    pub is_serving: bool,
}

impl PollResult {
    pub(super) fn fulfils(&self, desired: &DesiredServe) -> bool {
        self.fulfilled.as_ref() == Some(desired)
    }

    pub(super) fn rejection_of(&self, desired: &DesiredServe) -> Option<&str> {
        self.rejected
            .as_ref()
            .filter(|(refused, _)| refused == desired)
            .map(|(_, why)| why.as_str())
    }
}

pub(super) fn plan(planner: &Planner, seen: &Observed, roles: &Roles, plan: &mut Plan) {
    for block in [&roles.active, &roles.pending] {
        let Some(member) = seen.live(block).filter(|member| member.is_readable) else { continue };
        let blueprint = Blueprint::new(member.cluster, planner.settings);
        let head = member.head().filter(|_| !planner.service.spec.exclude_head_pod_from_serve_svc);
        let head = head.and_then(|pod| {
            let host = Host::Pod { name: pod.name().to_owned(), ip: pod.ip()?.to_owned() };
            let namespace = member.metadata().namespace.clone()?;
            Some((pod.uid().to_owned(), Endpoint { namespace, host, port: blueprint.serve_port() }))
        });
        let poll = PollRequest {
            cluster: member.name().to_owned(),
            dashboard: blueprint.dashboard_access().filter(|_| member.has_ready_head()),
            desired: roles.desired(planner, block),
            fallback: last_config::fallback(planner, member),
            head,
        };
        plan.polls.insert(member.metadata().uid.clone().unwrap_or_default(), poll);
        plan.writes.extend(label_head(planner, member).filter(|_| planner.is_decoded));
    }
}

/// Sets the head's `ray.io/serve` label, which lets it into the Service: a head's readiness says
/// nothing of Serve. With no health check of this very pod, as after the operator's restart, the
/// label stays.
fn label_head(planner: &Planner, member: &Member) -> Option<Write> {
    let head = member.head()?;
    let (is_serving, why) = if planner.service.spec.exclude_head_pod_from_serve_svc {
        (false, "excludeHeadPodFromServeSvc is set")
    } else if member.polled?.head.as_ref().filter(|it| it.uid == head.uid())?.is_serving {
        (true, "its Serve proxy is healthy")
    } else {
        (false, "its Serve proxy is not healthy")
    };
    let value = is_serving.to_string();
    let patch = json!({"metadata": {"labels": {keys::SERVE: value}}});
    (head.label(keys::SERVE) != Some(&value))
        .then(|| Write::patch(Part::HeadServeLabel, head.metadata(), patch).because(why))
}
