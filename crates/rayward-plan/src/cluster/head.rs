//! Keeps exactly one head.

use jiff::{SignedDuration, Timestamp};
use rayward_api::job::SubmissionMode;
use rayward_api::{RayCluster, keys};
use serde_json::json;

use super::build::{Blueprint, EARLIER_RESTARTS};
use super::members::{self, Members};
use super::status::{HEAD_READY, PROVISIONED, SUSPENDED};
use super::suspension::Suspension;
use super::{Action, Pass, Plan, Pods, upgrade};
use crate::json::JsonExt;
use crate::parent::{annotation, label};
use crate::pod::Pod;
use crate::{Child, conditions};

/// Without these labels a pod would not be recognised, and would be made again and again.
const MEMBERSHIP: [&str; 3] = [keys::CLUSTER, keys::NODE_TYPE, keys::GROUP];
pub(super) const NO_OTHER: &str =
    "the head is gone, and the annotation ray.io/disable-provisioned-head-restart forbids another";
const FIRST_BACKOFF: SignedDuration = SignedDuration::from_secs(10);
const LONGEST_BACKOFF: SignedDuration = SignedDuration::from_mins(5);

pub(super) fn plan(
    pass: &Pass,
    blueprint: &Blueprint,
    members: &Members,
    service: Option<&Child>,
    plan: &mut Plan,
) {
    plan.delete(Pods::Head, "a cluster has one head", members::live(&members.heads).skip(1));
    for lost in members
        .heads
        .iter()
        .filter(|head| head.is_lost() && head.pod.label(keys::IDENTIFIER).is_some())
    {
        // The head Service publishes unready pods too, and would send workers to the dead address.
        plan.patch(lost.pod, json!({"labels": {keys::IDENTIFIER: null}}));
    }
    match members.head() {
        None if is_final(pass) || members::lost_beyond_allowance(&members.heads, 1) > 0 => {}
        None if members.unfit_claim.is_some() => {}
        None => {
            let mut pod = blueprint.head_pod(restarts(pass, members));
            // The Service is never updated, and may date from another spec or another operator.
            let spec = service.map(Child::spec).unwrap_or_default();
            for (key, value) in spec["selector"]
                .as_object()
                .into_iter()
                .flatten()
                .filter(|(key, _)| !MEMBERSHIP.contains(&key.as_str()))
            {
                pod.set_at(&["metadata", "labels", key], value.clone());
            }
            plan.actions.push(Action::CreatePods { which: Pods::Head, pods: vec![pod] });
        }
        Some(head) if head.is_live() && head.pod.has_ended() => match held_until(pass, head.pod) {
            Some(time) => plan.wake_by(time),
            None => plan.delete(Pods::Head, "Ray has ended there", [head.pod]),
        },
        Some(_) => {}
    }
}

/// Whether the cluster has had the only head that it may have.
pub(super) fn is_final(pass: &Pass) -> bool {
    is_the_only(pass)
        && (conditions::is_true(pass.conditions(), PROVISIONED) || may_have_run_job(pass.cluster))
}

/// Whether a head that has done its work is not to be replaced.
pub(super) fn is_the_only(pass: &Pass) -> bool {
    annotation(&pass.cluster.metadata, keys::DISABLE_PROVISIONED_HEAD_RESTART) == Some("true")
}

/// A sidecar submits its job without waiting for workers, and another head would do so again.
fn may_have_run_job(cluster: &RayCluster) -> bool {
    let has_head = cluster.status.as_ref().is_some_and(|status| status.head.pod_name.is_some());
    label(&cluster.metadata, keys::JOB_SUBMISSION_MODE) == Some(SubmissionMode::Sidecar.as_str())
        && (has_head || has_lost_head(cluster))
}

/// Whether the status says that the head is gone for good.
pub(crate) fn has_lost_head(cluster: &RayCluster) -> bool {
    let readiness =
        cluster.status.as_ref().and_then(|it| conditions::find(&it.conditions, HEAD_READY));
    readiness.is_some_and(|condition| condition.message == NO_OTHER)
}

/// Until when a head that has ended stays, with its logs, before it is replaced.
pub(super) fn held_until(pass: &Pass, head: &Pod) -> Option<Timestamp> {
    let spec_changed =
        pass.blueprint.as_ref().is_ok_and(|blueprint| upgrade::is_outdated(head, blueprint));
    let backoff = if spec_changed { None } else { backoff_end(pass, head) };
    Some(members::replaceable_at(head)).max(backoff).filter(|time| *time > pass.now)
}

/// A head waits as long as the cluster had been without a working one when it was made. That
/// doubles the pause with each failure, and needs no counter that a restart could lose.
pub(super) fn backoff_end(pass: &Pass, head: &Pod) -> Option<Timestamp> {
    let unready_since = conditions::false_since(pass.conditions(), HEAD_READY)?;
    let resumed = conditions::false_since(pass.conditions(), SUSPENDED)?;
    let failing_for = head.created().duration_since(unready_since.max(resumed));
    let ended =
        head.ray_container().and_then(|ray| ray.exit()?.finished_at).unwrap_or(head.created());
    // The first head is made in the pass that sets the conditions, though maybe a moment later.
    (failing_for > SignedDuration::from_secs(2))
        .then(|| members::later(ended, failing_for.clamp(FIRST_BACKOFF, LONGEST_BACKOFF)))
}

/// Restarts of the head's Ray container, plus replacements of the head pod.
///
/// Each head carries the count from before it was made, so no crash between two writes can lose a
/// restart or count it twice.
pub(super) fn restarts(pass: &Pass, members: &Members) -> i32 {
    let status = pass.cluster.status.as_ref();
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
    let will_be_replaced = Suspension::of(pass) == Suspension::Off && !is_final(pass);
    stored.saturating_add((just_lost && will_be_replaced).into())
}
