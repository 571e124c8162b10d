//! The conditions that exist only while something is wrong, and the warnings that announce them.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use rayward_api::service::RayServiceStatus;

use super::{INITIALIZING_TIMEOUT, UPGRADE_TIMEOUT, VALIDATION_FAILED};
use crate::built_from::{CHILD_OUTDATED, NEEDS_RECREATION};
use crate::conditions::{self, Conditions};
use crate::redis::pinned_storage_namespace;
use crate::service::{Observed, Plan, Planner, Strategy};
use crate::{Event, Written};

const INVALID_CONFIG: &str = "InvalidServeConfig";
const DEGRADED: &str = "Degraded";
const SHARED_STORAGE: &str = "SharedStorageNamespace";

const REJECTED: &str = "RejectedByRay";
const SILENT: &str = "DashboardUnreachable";

pub(super) fn report(
    planner: &Planner,
    seen: &Observed,
    plan: &Plan,
    written: &[Written],
    conditions: &mut Conditions,
) {
    let mut flag = |kind, problem: Option<(String, String)>| {
        conditions.flag(
            kind,
            problem.as_ref().map(|(reason, message)| (reason.as_str(), message.as_str())),
        );
    };
    flag(INVALID_CONFIG, invalid_config(planner, seen, plan));
    flag(DEGRADED, written.iter().find_map(Written::problem).or_else(|| unreachable(seen, plan)));
    flag(CHILD_OUTDATED, plan.outdated_service.clone().map(|it| (NEEDS_RECREATION.to_owned(), it)));
    flag(SHARED_STORAGE, shared_storage(planner));
}

fn invalid_config(planner: &Planner, seen: &Observed, plan: &Plan) -> Option<(String, String)> {
    if let Err(problem) = &planner.config {
        return Some(("Malformed".to_owned(), problem.to_string()));
    }
    let goal = plan.roles.goal()?;
    let polled =
        seen.live(goal)?.polled.filter(|it| it.fulfilled.is_some() || it.rejected.is_some());
    let Some(polled) = polled else {
        // Ray has not been heard since the operator started, so what it said before still holds.
        let earlier = planner.condition(INVALID_CONFIG)?;
        return (earlier.observed_generation == planner.service.metadata.generation)
            .then(|| (earlier.reason.clone(), earlier.message.clone()));
    };
    let why = polled.rejection_of(&plan.roles.desired(planner, goal))?;
    Some((
        REJECTED.to_owned(),
        format!("spec.serveConfigV2: Ray refuses it, and keeps running the previous config: {why}"),
    ))
}

/// Reports a dashboard or a Gateway that fails the active cluster. A rollout has a condition of its
/// own for such things.
fn unreachable(seen: &Observed, plan: &Plan) -> Option<(String, String)> {
    let roles = &plan.roles;
    let active = seen.live(&roles.active)?;
    let silence = active.polled.and_then(|polled| polled.error.as_ref());
    let silence = silence.map(|why| (SILENT.to_owned(), format!("{}: {why}", active.name())));
    let gateway =
        roles.gateway_problem.clone().filter(|_| roles.pending.ray_cluster_name.is_none());
    silence.or(gateway.map(|why| ("GatewayNotReady".to_owned(), why)))
}

fn shared_storage(planner: &Planner) -> Option<(String, String)> {
    let service = planner.service;
    let name = pinned_storage_namespace(&service.metadata, &service.spec.ray_cluster_config)?;
    let message = format!(
        "the storage namespace {name:?} is pinned, so during an upgrade two clusters share their state in Redis, \
         and the new one may take the old one's applications for its own; remove externalStorageNamespace, \
         or the annotation or variable that sets it, so that each cluster gets its own"
    );
    (planner.strategy() != Strategy::None).then(|| (SHARED_STORAGE.to_owned(), message))
}

/// A warning for each problem that the stored status did not have.
pub(in crate::service) fn new_warnings(planner: &Planner, status: &RayServiceStatus) -> Vec<Event> {
    let is_new = |it: &&Condition| {
        let old = conditions::find(&planner.stored.conditions, &it.type_);
        old.is_none_or(|old| old.reason != it.reason || old.message != it.message)
    };
    status.conditions.iter().filter(is_new).filter_map(|it| warning(planner, it)).collect()
}

fn warning(planner: &Planner, condition: &Condition) -> Option<Event> {
    let message = condition.message.as_str();
    let (action, reason, note) = match (condition.type_.as_str(), condition.reason.as_str()) {
        (_, VALIDATION_FAILED)
            if planner.problems.first().is_some_and(|it| it.field.starts_with("metadata.")) =>
        {
            ("Validate", "InvalidRayServiceMetadata", message)
        }
        (_, VALIDATION_FAILED) => ("Validate", "InvalidRayServiceSpec", message),
        (_, INITIALIZING_TIMEOUT) => ("Reconcile", "RayServiceInitializingTimeout", message),
        (_, UPGRADE_TIMEOUT) => ("Reconcile", "RayServiceUpgradeTimeout", message),
        // Ray may quote the config, which more people can see in an event or a log.
        (_, REJECTED) => (
            "Update",
            "FailedToUpdateServeApplications",
            "Ray refuses serveConfigV2; see the InvalidServeConfig condition",
        ),
        (INVALID_CONFIG, _) => ("Validate", "FailedToUpdateServeApplications", message),
        (SHARED_STORAGE, _) => ("Validate", SHARED_STORAGE, message),
        (_, SILENT) => ("Reconcile", SILENT, message),
        _ => return None,
    };
    Some(Event::warning(action, reason, note))
}
