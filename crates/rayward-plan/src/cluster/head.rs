//! Keeps exactly one head.

use rayward_api::job::SubmissionMode;
use rayward_api::{RayCluster, keys};
use serde_json::Value;

use super::build::{Blueprint, EARLIER_RESTARTS};
use super::members::{self, Members};
use super::start::MayStart;
use super::status::{HEAD_READY, PROVISIONED, REPLICA_FAILURE};
use super::suspension::Suspension;
use super::{Plan, Planner, backoff};
use crate::json::JsonExt;
use crate::parent::{annotation, label};
use crate::{Child, Part, Write, conditions};

/// The labels that make a pod a member of its cluster. A pod without them would not be recognised,
/// and would be created again and again.
const MEMBERSHIP: [&str; 3] = [keys::CLUSTER, keys::NODE_TYPE, keys::GROUP];
/// The reason of `HeadPodReady` when the head is gone and may not be replaced.
pub(crate) const NOT_REPLACED: &str = "HeadPodNotReplaced";

pub(super) fn plan(
    planner: &Planner,
    blueprint: &Blueprint,
    members: &Members,
    service: Option<&Child>,
    may_start: &MayStart,
    plan: &mut Plan,
) {
    let surplus = members::live(&members.heads).skip(1);
    plan.delete(Part::HeadPod, "the cluster has another head", surplus);
    if may_start.head {
        plan.writes.push(Write::create(Part::HeadPod, build(planner, blueprint, members, service)));
        make_room(planner, members, plan);
    }
    if let Some(head) = members.head().filter(|it| it.is_live() && it.pod.has_ended()) {
        match backoff::held_until(planner, head.pod) {
            Some(time) => plan.wake_by(time),
            None => plan.delete(Part::HeadPod, "Ray has exited", [head.pod]),
        }
    }
}

/// The next head, with the labels that its Service selects. That Service may be the user's own.
pub(super) fn build(
    planner: &Planner,
    blueprint: &Blueprint,
    members: &Members,
    service: Option<&Child>,
) -> Value {
    let mut pod = blueprint.head_pod(restarts(planner, members));
    let spec = service.map(Child::spec).unwrap_or_default();
    for (key, value) in spec["selector"].fields() {
        if !MEMBERSHIP.contains(&key.as_str()) {
            pod.set_at(&["metadata", "labels", key], value.clone());
        }
    }
    pod
}

/// Deletes the workers that only wait for the head, after its creation has failed. They may be
/// filling the quota.
fn make_room(planner: &Planner, members: &Members, plan: &mut Plan) {
    let failure = conditions::find(planner.conditions(), REPLICA_FAILURE);
    if failure.is_some_and(|it| it.reason == "FailedCreateHeadPod") {
        let waiting = members.live_workers().filter(|pod| !pod.is_running() || pod.cannot_start());
        let why = "the head cannot be created, and these workers cannot start without it";
        plan.delete(Part::WorkerPod, why, waiting);
    }
}

/// Whether the cluster has had the only head that it may have.
pub(super) fn is_final(planner: &Planner) -> bool {
    annotation(&planner.cluster.metadata, keys::DISABLE_PROVISIONED_HEAD_RESTART) == Some("true")
        && (conditions::is_true(planner.conditions(), PROVISIONED)
            || may_have_run_job(planner.cluster))
}

/// Whether a SidecarMode job may have run on this cluster. A sidecar submits its job without
/// waiting for workers, and a new head would submit it again.
fn may_have_run_job(cluster: &RayCluster) -> bool {
    let has_head = cluster.status.as_ref().is_some_and(|status| status.head.pod_name.is_some());
    label(&cluster.metadata, keys::JOB_SUBMISSION_MODE) == Some(SubmissionMode::Sidecar.as_str())
        && (has_head || has_lost_head(cluster))
}

/// Whether the status says that the head is gone for good.
pub(crate) fn has_lost_head(cluster: &RayCluster) -> bool {
    let readiness =
        cluster.status.as_ref().and_then(|it| conditions::find(&it.conditions, HEAD_READY));
    readiness.is_some_and(|it| crate::migration::head_ready_reason(it) == NOT_REPLACED)
}

/// Restarts of the head's Ray container, plus replacements of the head pod.
///
/// Each head carries the count from before it was made, so no crash between two writes can lose a
/// restart or count it twice.
pub(super) fn restarts(planner: &Planner, members: &Members) -> i32 {
    let status = planner.cluster.status.as_ref();
    let stored = status.and_then(|status| status.restarts).unwrap_or(0);
    if let Some(head) = members.head() {
        let earlier = head
            .pod
            .annotation(EARLIER_RESTARTS)
            .and_then(|count| count.parse().ok())
            .unwrap_or(0_i32);
        return stored.max(earlier.saturating_add(head.pod.restarts()));
    }
    let just_lost = status.is_some_and(|status| status.head.pod_name.is_some());
    let will_be_replaced = Suspension::of(planner) == Suspension::Off && !is_final(planner);
    stored.saturating_add((just_lost && will_be_replaced).into())
}
