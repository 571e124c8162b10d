//! The conditions that exist only while something is wrong, and the warnings that announce them.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use rayward_api::service::{RayServiceStatus, ServingClusterStatus};

use super::{INITIALIZING_TIMEOUT, UPGRADE_TIMEOUT, VALIDATION_FAILED};
use crate::built_from::{CHILD_OUTDATED, NEEDS_RECREATION};
use crate::conditions::{self, Conditions};
use crate::output::last_error_line;
use crate::redis::pinned_storage_namespace;
use crate::service::{Observed, Plan, Planner, Strategy};
use crate::{Event, PodProblem, Written};

const INVALID_CONFIG: &str = "InvalidServeConfig";
const DEGRADED: &str = "Degraded";
const SHARED_STORAGE: &str = "SharedStorageNamespace";

const APPLICATION_FAILED: &str = "ApplicationFailed";
const REJECTED: &str = "RejectedByRay";
const SILENT: &str = "DashboardUnreachable";

pub(super) fn report(
    planner: &Planner,
    seen: &Observed,
    plan: &Plan,
    status: &RayServiceStatus,
    written: &[Written],
    conditions: &mut Conditions,
) {
    let blocks = [&status.active_service_status, &status.pending_service_status];
    let pod_problem =
        blocks.iter().find_map(|it| PodProblem::stored_in(&it.ray_cluster_status.conditions));
    PodProblem::report(pod_problem.as_ref(), conditions);
    let mut flag = |kind, problem: Option<(String, String)>| {
        conditions.flag(
            kind,
            problem.as_ref().map(|(reason, message)| (reason.as_str(), message.as_str())),
        );
    };
    flag(INVALID_CONFIG, invalid_config(planner, seen, plan));
    // Until Ray has taken an edited config, what it reports is about the one before.
    let was_reported = planner
        .condition(DEGRADED)
        .is_some_and(|it| it.observed_generation == status.observed_generation);
    let is_about_this_spec = |block: &&ServingClusterStatus| {
        let desired = plan.roles.desired(planner, block);
        let polled = seen.live(block).and_then(|it| it.polled);
        was_reported || desired.config.is_none() || polled.is_some_and(|it| it.fulfils(&desired))
    };
    let failure = written.iter().find_map(Written::problem).or_else(|| unreachable(seen, plan));
    flag(
        DEGRADED,
        failure
            .or_else(|| blocks.into_iter().filter(is_about_this_spec).find_map(failed_application)),
    );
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

/// Reports the first application of a cluster that has failed, with its exception.
fn failed_application(block: &ServingClusterStatus) -> Option<(String, String)> {
    block.application_statuses.iter().find_map(|(name, application)| {
        let state = application
            .status
            .as_deref()
            .filter(|it| ["DEPLOY_FAILED", "UNHEALTHY"].contains(it))?;
        // An application's own message may only name its deployments.
        let deployments = application.serve_deployment_statuses.values();
        let failed = deployments
            .filter(|it| matches!(it.status.as_deref(), Some("DEPLOY_FAILED" | "UNHEALTHY")));
        let mut messages = failed.map(|it| &it.message).chain([&application.message]).flatten();
        let why = messages.find_map(|it| last_error_line(it)).map(|it| format!(": {it}"));
        let cluster = block.ray_cluster_name.as_deref()?;
        let message =
            format!("the application {name} on {cluster} is {state}{}", why.unwrap_or_default());
        Some((APPLICATION_FAILED.to_owned(), message))
    })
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
    let own = status.conditions.iter().filter(is_new).filter_map(|it| warning(planner, it));
    own.chain(PodProblem::warning(&planner.stored.conditions, &status.conditions)).collect()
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
        (_, APPLICATION_FAILED) => ("Observe", APPLICATION_FAILED, message),
        (_, SILENT) => ("Reconcile", SILENT, message),
        _ => return None,
    };
    Some(Event::warning(action, reason, note))
}
