//! The status of a RayService.

mod flags;
mod patch;

use rayward_api::Problem;
use rayward_api::service::{RayServiceStatus, ServingClusterStatus};

pub(super) use self::flags::new_warnings;
pub use self::patch::status_patch;
use super::observed::is_for_serve;
use super::roles::{Roles, UpgradeState};
use super::serve_state::fit_in_status;
use super::suspension::Suspension;
use super::{Observed, Plan, Planner, wait};
use crate::conditions::{self, Conditions};
use crate::parent::leads_to;
use crate::{Written, pause};

pub(super) const READY: &str = "Ready";
pub(super) const UPGRADE: &str = "UpgradeInProgress";
pub(super) const ROLLBACK: &str = "RollbackInProgress";
pub(super) const SUSPENDING: &str = "Suspending";
pub(super) const SUSPENDED: &str = "Suspended";

pub(super) const INITIALIZING: &str = "Initializing";
pub(super) const INITIALIZING_TIMEOUT: &str = "InitializingTimeout";
pub(super) const UPGRADE_TIMEOUT: &str = "UpgradeTimeout";
const VALIDATION_FAILED: &str = "ValidationFailed";
const SUSPEND_IN_PROGRESS: &str = "SuspendInProgress";
const SUSPEND_COMPLETE: &str = "SuspendComplete";

pub(super) fn compute(
    planner: &Planner,
    seen: &Observed,
    plan: &Plan,
    written: &[Written],
) -> RayServiceStatus {
    let roles = &plan.roles;
    let mut status = planner.stored.clone();
    status.active_service_status = filled_in(seen, &roles.active);
    status.pending_service_status = filled_in(seen, &roles.pending);
    status.num_serve_endpoints = endpoints(seen, roles).try_into().unwrap_or(i32::MAX);
    status.observed_generation = planner.service.metadata.generation;
    status.last_update_time = Some(planner.second());

    let mut list = std::mem::take(&mut status.conditions);
    let mut conditions = Conditions {
        list: &mut list,
        generation: status.observed_generation,
        now: planner.second().0,
    };
    if let Some(suspension) = &plan.suspension {
        report_suspension(suspension, &mut conditions);
    } else if pause::is_paused(&planner.service.metadata) {
        if !conditions::is_true(conditions.list, SUSPENDED) {
            report_readiness(planner, seen, roles, status.num_serve_endpoints, &mut conditions);
        }
    } else {
        report_resumption(&mut conditions);
        report_readiness(planner, seen, roles, status.num_serve_endpoints, &mut conditions);
        report_upgrade(roles, &mut conditions);
    }
    pause::report(&planner.service.metadata, &mut conditions);
    flags::report(planner, seen, plan, &status, written, &mut conditions);
    status.conditions = list;
    // An invalid spec stops no traffic, so it does not change this summary.
    if planner.is_valid() || status.num_serve_endpoints == 0 {
        let is_ready = conditions::is_true(&status.conditions, READY);
        status.service_status = is_ready.then(|| "Running".to_owned());
    }
    status
}

/// Fills in a block of the status from its cluster. While Ray does not answer, the applications
/// stay as they were last seen.
fn filled_in(seen: &Observed, block: &ServingClusterStatus) -> ServingClusterStatus {
    let mut block = block.clone();
    let Some(member) = seen.named(&block) else { return block };
    block.ray_cluster_status = member.cluster.status.clone().unwrap_or_default();
    if member.pods.is_empty() {
        block.application_statuses.clear();
    } else if let Some(applications) = member.polled.and_then(|polled| polled.applications.as_ref())
    {
        block.application_statuses.clone_from(applications);
    } else {
        // KubeRay may have stored more than leaves room for anything else.
        fit_in_status(&mut block.application_statuses);
    }
    block
}

/// The pods that clients can reach.
fn endpoints(seen: &Observed, roles: &Roles) -> usize {
    let members = [&roles.active, &roles.pending].into_iter().filter_map(|block| seen.live(block));
    let reachable = members.filter(|member| {
        let mut stable = seen.services.iter().filter(|service| is_for_serve(service));
        (roles.is_routed
            && roles.active.ray_cluster_name.is_some()
            && member.own_service().is_some())
            || stable.any(|service| leads_to(service, member.name()))
    });
    reachable.map(super::Member::endpoints).sum()
}

fn report_readiness(
    planner: &Planner,
    seen: &Observed,
    roles: &Roles,
    endpoints: i32,
    conditions: &mut Conditions,
) {
    let earlier = planner.condition(READY).map(|it| it.reason.as_str());
    let is_first_rollout = match earlier {
        None | Some(INITIALIZING | SUSPEND_IN_PROGRESS | SUSPEND_COMPLETE) => true,
        Some(VALIDATION_FAILED) => roles.active.ray_cluster_name.is_none(),
        Some(_) => false,
    };
    let why = || {
        let active = seen.live(&roles.active);
        let own =
            active.and_then(|active| wait::for_head(active).or_else(|| wait::for_endpoint(active)));
        own.as_ref().or(roles.wait.as_ref()).map_or_else(
            || "waiting for the Service that leads to the cluster".to_owned(),
            ToString::to_string,
        )
    };
    if roles.upgrade_state == UpgradeState::InitializingTimedOut {
        // Kept as it was first written, since it says what was being waited for.
        let last = planner.condition(READY).map_or("", |it| it.message.as_str());
        let message = if earlier == Some(INITIALIZING_TIMEOUT) {
            last.to_owned()
        } else {
            format!(
                "the service did not become ready in time, while {last}. To try again, suspend and resume the service, or recreate it"
            )
        };
        conditions.set(READY, false, INITIALIZING_TIMEOUT, &message);
    } else if !planner.is_valid() {
        let problems: Vec<_> = planner.problems.iter().map(Problem::to_string).collect();
        conditions.set(READY, false, VALIDATION_FAILED, &problems.join(". "));
    } else if endpoints > 0 {
        conditions.set(READY, true, "NonZeroServeEndpoints", "at least one pod takes requests");
    } else if is_first_rollout {
        if earlier != Some(INITIALIZING) {
            // The timeout counts from here.
            conditions.remove(READY);
        }
        conditions.set(READY, false, INITIALIZING, &why());
    } else {
        conditions.set(READY, false, "ZeroServeEndpoints", &why());
    }
}

fn report_upgrade(roles: &Roles, conditions: &mut Conditions) {
    let wait = roles.wait.as_ref().map(ToString::to_string).unwrap_or_default();
    let is_new =
        conditions::find(conditions.list, READY).is_some_and(|it| it.reason == INITIALIZING);
    match (&roles.active.ray_cluster_name, &roles.pending.ray_cluster_name) {
        (Some(_), Some(_)) => {
            conditions.set(UPGRADE, true, "BothActivePendingClustersExist", &wait)
        }
        (Some(_), None) if roles.upgrade_state == UpgradeState::UpgradeTimedOut => conditions.set(
            UPGRADE,
            false,
            UPGRADE_TIMEOUT,
            "the upgrade took longer than rayward.dev/upgrade-timeout allows, and was given up; \
             edit the spec, or remove the annotation, to try again",
        ),
        (Some(_), None) if roles.upgrade_state == UpgradeState::Outdated => conditions.set(
            UPGRADE,
            false,
            "NoPendingCluster",
            "rayClusterConfig has changed, but the upgrade strategy allows no new cluster; \
             set upgradeStrategy.type to NewCluster to roll it out",
        ),
        (Some(_), None) => {
            conditions.set(UPGRADE, false, "NoPendingCluster", "no upgrade is under way")
        }
        (None, _) if is_new => {
            conditions.set(UPGRADE, false, INITIALIZING, "this is the first deployment")
        }
        (None, _) => conditions.set_unknown(UPGRADE, "NoActiveCluster", "no cluster is serving"),
    }
    match roles.upgrade_state {
        UpgradeState::Back { .. } => {
            conditions.set(ROLLBACK, true, "DesiredClusterSpecChanged", &wait)
        }
        UpgradeState::Held => {}
        _ => conditions.remove(ROLLBACK),
    }
}

fn report_suspension(Suspension { going, stuck }: &Suspension, conditions: &mut Conditions) {
    let (reason, message) = match (going.is_empty(), stuck.is_empty()) {
        (false, _) => (
            SUSPEND_IN_PROGRESS,
            format!("waiting for these objects to be deleted: {}", going.join(", ")),
        ),
        (true, true) => (SUSPEND_COMPLETE, "the clusters and Services are gone".to_owned()),
        (true, false) => (
            SUSPEND_COMPLETE,
            format!("everything is deleted, but finalizers still block {}", stuck.join(", ")),
        ),
    };
    let has_begun = conditions::is_true(conditions.list, SUSPENDING);
    let own_reason = if going.is_empty() || has_begun { reason } else { "SuspendRequested" };
    conditions.set(SUSPENDING, !going.is_empty(), own_reason, &message);
    if going.is_empty() {
        conditions.set(SUSPENDED, true, reason, &message);
    }
    for kind in [READY, UPGRADE, ROLLBACK] {
        conditions.set(kind, false, reason, &message);
    }
}

fn report_resumption(conditions: &mut Conditions) {
    for (kind, reason) in [(SUSPENDING, SUSPEND_COMPLETE), (SUSPENDED, "RayServiceResumed")] {
        if conditions::is_true(conditions.list, kind) {
            conditions.set(kind, false, reason, "the service was resumed");
        }
    }
}
