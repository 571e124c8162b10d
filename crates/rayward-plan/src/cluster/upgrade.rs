//! When an edit to the spec replaces pods that exist. Otherwise it reaches new pods only.

use rayward_api::cluster::UpgradeType;
use serde_json::json;

use super::build::{Blueprint, SPEC_HASH};
use super::members::{Member, Members};
use super::status::PROVISIONED;
use super::{Pass, Plan, Pods};
use crate::conditions;
use crate::pod::Pod;
use crate::trouble::Trouble;

pub(super) const SPEC_CHANGED: &str = "the spec has changed";

/// Replaces every pod when the head is outdated and the strategy, or common sense, calls for it.
/// Returns whether that is under way, in which case no pod may be created.
pub(super) fn plan_recreate(
    pass: &Pass,
    blueprint: &Blueprint,
    members: &Members,
    plan: &mut Plan,
) -> bool {
    let Some(head) = members.head() else { return false };
    if wants_recreate(pass) && head.is_live() && head.pod.annotation(SPEC_HASH).is_none() {
        // Another operator made this head. Take it to match today's spec, and restart nothing.
        plan.patch(head.pod, json!({"annotations": {SPEC_HASH: blueprint.spec_hash()}}));
    }
    if !is_outdated(head.pod, blueprint)
        || !(wants_recreate(pass) || never_worked(pass, head, members))
    {
        return false;
    }
    // The head goes last: while it is there, an interrupted upgrade is taken up again.
    if members.live_workers().next().is_some() {
        plan.delete(Pods::All, SPEC_CHANGED, members.live_workers());
    } else {
        plan.delete(Pods::All, SPEC_CHANGED, super::members::live(&members.heads));
    }
    true
}

/// Whether a worker should make way for one built from today's spec.
pub(super) fn replaces_worker(pass: &Pass, blueprint: &Blueprint, pod: &Pod) -> bool {
    // Such as with a misspelt image. It holds no work, and the edit is likely the fix.
    let cannot_start = || {
        let mut containers = pod.init_containers().chain(pod.ray_container());
        !pod.is_running() && containers.any(|container| container.obstacle().is_some())
    };
    is_outdated(pod, blueprint) && (wants_recreate(pass) || cannot_start())
}

pub(super) fn is_outdated(pod: &Pod, blueprint: &Blueprint) -> bool {
    pod.annotation(SPEC_HASH).is_some_and(|hash| hash != blueprint.spec_hash())
}

fn wants_recreate(pass: &Pass) -> bool {
    let strategy = pass.cluster.spec.upgrade_strategy.as_ref();
    strategy.and_then(|strategy| strategy.type_) == Some(UpgradeType::Recreate)
}

/// A cluster that has never come up, and whose head cannot start, has nothing to lose.
fn never_worked(pass: &Pass, head: Member, members: &Members) -> bool {
    let ray_is_up =
        head.pod.is_running() && head.pod.ray_container().is_none_or(|ray| !ray.is_down());
    !conditions::is_true(pass.conditions(), PROVISIONED)
        && !ray_is_up
        && Trouble::of(head.pod).is_some()
        && !members.live_workers().any(Pod::is_running)
}
