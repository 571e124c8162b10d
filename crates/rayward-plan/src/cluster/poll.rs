//! The questions that a RayCluster's plan has for Ray. Pollers ask them, so no reconcile waits.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;

use super::{Observed, Plan, Planner};
use crate::{DashboardAccess, Endpoint};

const ACTIVITY: &str = "activity";

/// A question that a poller keeps asking.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PollRequest {
    /// Whether anything answers HTTP requests at this endpoint.
    Probe(Endpoint),
    /// What runs on the cluster, and where.
    Activity(DashboardAccess),
    /// Whether the cluster is idle. This is asked at the given interval.
    Usage(DashboardAccess, Duration),
}

/// The latest answer to a [`PollRequest`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum PollResult {
    /// The poller has no answer yet.
    #[default]
    Pending,
    /// The endpoint answers.
    Reachable,
    /// The endpoint has missed several requests in a row.
    Unreachable,
    /// The dashboard has said what runs.
    Activity(Activity),
    /// The cluster is in use. The word says for what, and is a condition's reason.
    Busy(String),
    /// Nothing runs.
    Idle {
        /// When the poller began to ask.
        asked_at: Timestamp,
        /// The jobs that Ray remembers.
        jobs: u64,
        /// The actors that Ray remembers.
        actors: u64,
    },
}

/// The work on a cluster.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Activity {
    /// The number of running tasks and living actors, by the IP address of their pod.
    pub work_by_ip: BTreeMap<String, usize>,
    /// Whether a job is pending or running, or a driver is connected.
    pub has_job: bool,
}

/// Has a poller ask what runs on the cluster, and returns its latest result.
pub(super) fn activity<'o>(
    planner: &Planner,
    observed: &'o Observed,
    plan: &mut Plan,
) -> &'o PollResult {
    let Some(access) = planner.blueprint.as_ref().ok().and_then(super::Blueprint::dashboard_access)
    else {
        return &PollResult::Unreachable;
    };
    plan.polls.insert(ACTIVITY.to_owned(), PollRequest::Activity(access));
    observed.polls.get(ACTIVITY).unwrap_or(&PollResult::Pending)
}
