//! When an edit to the spec replaces pods that exist. Otherwise it reaches new pods only.

use rayward_api::cluster::UpgradeType;
use rayward_api::keys;
use serde_json::json;

use super::build::{Blueprint, OWN_RELEASE, SPEC_HASH};
use super::members::Members;
use super::start::MayStart;
use super::status::PROVISIONED;
use super::{Plan, Planner};
use crate::pod::Pod;
use crate::{Part, conditions};

pub(super) const SPEC_CHANGED: &str = "the spec has changed";

/// Replaces the pods when the head is outdated, and either the strategy is `Recreate` or the head
/// has never started. Returns whether that is under way, in which case no pod may be created.
pub(super) fn plan_recreate(
    planner: &Planner,
    blueprint: &Blueprint,
    members: &Members,
    may_start: &MayStart,
    plan: &mut Plan,
) -> bool {
    let Some(head) = members.head() else { return false };
    let is_ours = head.pod.annotation(SPEC_HASH).is_some()
        && head.pod.annotation(keys::KUBERAY_VERSION) == Some(OWN_RELEASE);
    if wants_recreate(planner) && head.is_live() && !is_ours && !is_outdated(head.pod, blueprint) {
        // KubeRay last managed this head. Assume that it matches the current spec, and restart
        // nothing. KubeRay's own hash may go stale by an edit that we ignore, so it must not trust
        // that if it returns.
        let stamps = json!({SPEC_HASH: blueprint.spec_hash(), keys::KUBERAY_VERSION: OWN_RELEASE});
        plan.patch(head.pod, json!({"annotations": stamps}));
    }
    // A cluster that has never come up, and whose head cannot start, has next to nothing to lose.
    let never_worked = !conditions::is_true(planner.conditions(), PROVISIONED)
        && (head.pod.cannot_start() || head.pod.has_ended());
    let is_due = (wants_recreate(planner) || never_worked) && is_outdated(head.pod, blueprint);
    if !is_due || !may_start.successors {
        return false;
    }
    let mut workers = members
        .live_workers()
        .filter(|pod| wants_recreate(planner) || !pod.is_running())
        .peekable();
    // The head goes last: while it is there, an interrupted upgrade is taken up again.
    if workers.peek().is_some() {
        plan.delete(Part::AllPods, SPEC_CHANGED, workers);
    } else {
        plan.delete(Part::AllPods, SPEC_CHANGED, super::members::live(&members.heads));
    }
    true
}

/// Whether a worker should be replaced by one built from the current spec.
pub(super) fn replaces_worker(planner: &Planner, blueprint: &Blueprint, pod: &Pod) -> bool {
    // One that cannot start holds no work, and the edit is likely the fix.
    (wants_recreate(planner) || pod.cannot_start()) && is_outdated(pod, blueprint)
}

/// Whether a pod was built from another spec. Check this last: the hash costs more than all else in
/// a reconcile that has nothing to do.
pub(super) fn is_outdated(pod: &Pod, blueprint: &Blueprint) -> bool {
    pod.annotation(SPEC_HASH).is_some_and(|hash| hash != blueprint.spec_hash())
}

fn wants_recreate(planner: &Planner) -> bool {
    let strategy = planner.cluster.spec.upgrade_strategy.as_ref();
    strategy.and_then(|strategy| strategy.type_) == Some(UpgradeType::Recreate)
}
