//! The status of a RayCluster.

mod health;
mod pace;
mod patch;
mod totals;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use rayward_api::RayClusterStatus;
use rayward_api::cluster::ClusterState;
use serde_json::Value;

use self::health::{Health, Phase, Summary};
pub(super) use self::pace::deferred_until;
pub use self::patch::{ExtraStatusFields, status_patch};
use super::expiry::Expiry;
use super::members::Members;
use super::protection::Protection;
use super::rolling::{self, Progress, UP_TO_DATE};
use super::safeguards::Safeguards;
use super::suspension::Suspension;
use super::{Observed, Planner, backoff, children, describe_problems, head, kueue};
use crate::built_from::{CHILD_OUTDATED, NEEDS_RECREATION};
use crate::conditions::{self, Conditions};
use crate::json::JsonExt;
use crate::redis::{CLEANUP, Cleanup};
use crate::{Child, PodProblem, Written, pause};

pub(crate) const HEAD_READY: &str = "HeadPodReady";
pub(crate) const PROVISIONED: &str = "RayClusterProvisioned";
pub(super) const REPLICA_FAILURE: &str = "ReplicaFailure";
pub(super) const SUSPENDING: &str = "RayClusterSuspending";
pub(super) const SUSPENDED: &str = "RayClusterSuspended";
const READY: &str = "Ready";
const INVALID_SPEC: &str = "InvalidSpec";
pub(super) const CHILD_FAILURE: &str = "ChildFailure";

pub(super) fn compute(
    planner: &Planner,
    observed: &Observed,
    written: &[Written],
) -> RayClusterStatus {
    let mut status = planner.cluster.status.clone().unwrap_or_default();
    status.observed_generation = planner.cluster.metadata.generation;
    if planner.is_deleting() {
        summarise(
            planner,
            &mut status,
            &Summary::new(Phase::Terminating, "the cluster is being deleted"),
        );
    } else {
        let members = Members::sort(planner, observed);
        // The totals of an invalid spec are not in force, so the last valid ones stay.
        if planner.blueprint.is_ok() {
            totals::fill(&planner.cluster.spec, &mut status);
        }
        locate(&members, children::head_service(planner, observed), &mut status);
        let mut health = Health::new(planner, &members, written, observed.cleanup);
        health.child_failure = super::gang::obstacle(planner, observed).or(health.child_failure);
        status.available_worker_replicas = health.running_workers();
        status.ready_worker_replicas = health.ready_workers();
        status.updating_groups.clone_from(&health.updating_groups);
        status.restarts = Some(head::restarts(planner, &members));
        let mut report = health.report();
        let safeguards = Safeguards::of(planner, observed, &members);
        if matches!(report.phase, Phase::Provisioning | Phase::Updating | Phase::Degraded) {
            safeguards.explain(&mut report.message);
        }
        set_conditions(planner, &health, &report, &mut status);
        report_cleanup(observed.cleanup, &mut editor(planner, &mut status));
        let is_failing =
            health.suspension == Suspension::Off && backoff::are_workers_failing(planner, &members);
        let message = "a worker exited soon after it was created; replacements that exit too are replaced with a growing backoff";
        editor(planner, &mut status)
            .flag(backoff::WORKER_BACKOFF, is_failing.then_some(("WorkerExited", message)));
        PodProblem::report(health.pod_problem().as_ref(), &mut editor(planner, &mut status));
        pause::report(&planner.cluster.metadata, &mut editor(planner, &mut status));
        let outdated = children::outdated(planner, observed);
        editor(planner, &mut status)
            .flag(CHILD_OUTDATED, outdated.as_deref().map(|it| (NEEDS_RECREATION, it)));
        Protection::of(planner, observed, &members).report(
            planner,
            observed,
            &members,
            &mut editor(planner, &mut status),
        );
        safeguards.report(&mut editor(planner, &mut status));
        let expiry =
            Expiry::of(planner, observed, &members).report(&mut editor(planner, &mut status));
        status.expiry_time = expiry.map(Time);
        kueue::report(planner, observed, &mut editor(planner, &mut status));
        summarise(planner, &mut status, &report);
    }
    if Some(&status) != planner.cluster.status.as_ref() {
        status.last_update_time = Some(Time(planner.now));
    }
    status
}

fn editor<'a>(planner: &Planner, status: &'a mut RayClusterStatus) -> Conditions<'a> {
    Conditions {
        list: &mut status.conditions,
        generation: planner.cluster.metadata.generation,
        now: planner.now,
    }
}

fn set_conditions(
    planner: &Planner,
    health: &Health,
    report: &Summary,
    status: &mut RayClusterStatus,
) {
    let mut conditions = editor(planner, status);
    let (head_is_ready, reason, message) = health.head_readiness();
    conditions.set(HEAD_READY, head_is_ready, &reason, &message);

    let was_provisioned = conditions::is_true(planner.conditions(), PROVISIONED);
    if health.suspension == Suspension::Complete {
        conditions.set(PROVISIONED, false, "RayClusterPodsProvisioning", &report.message);
    } else if was_provisioned || (health.suspension == Suspension::Off && health.lacks().is_none())
    {
        conditions.set(
            PROVISIONED,
            true,
            "AllPodRunningAndReadyFirstTime",
            "all pods have been ready once",
        );
    } else {
        conditions.set(PROVISIONED, false, "RayClusterPodsProvisioning", &report.message);
    }

    let underway = health.suspension == Suspension::Underway;
    conditions.set(SUSPENDING, underway, SUSPENDING, if underway { &report.message } else { "" });
    conditions.set(SUSPENDED, health.suspension == Suspension::Complete, SUSPENDED, "");

    match &health.update {
        None => conditions.remove(UP_TO_DATE),
        Some(Progress::Done) => conditions.set(UP_TO_DATE, true, "AllWorkersUpdated", ""),
        Some(Progress::Underway(tally, _)) => {
            conditions.set(UP_TO_DATE, false, "RollingUpdate", tally)
        }
        Some(Progress::Stalled(why)) => conditions.set(UP_TO_DATE, false, rolling::STALLED, why),
    }

    let invalid = planner.blueprint.as_ref().err().map(|problems| describe_problems(problems));
    conditions
        .flag(INVALID_SPEC, invalid.as_ref().map(|(reason, message)| (*reason, message.as_str())));
    for (kind, problem) in
        [(REPLICA_FAILURE, &health.pod_failure), (CHILD_FAILURE, &health.child_failure)]
    {
        conditions.flag(
            kind,
            problem.as_ref().map(|(reason, message)| (reason.as_str(), message.as_str())),
        );
    }
}

fn report_cleanup(cleanup: Option<&Cleanup>, conditions: &mut Conditions) {
    match cleanup {
        None => conditions.flag(CLEANUP, None),
        Some(Cleanup { reason, message }) => {
            conditions.set(CLEANUP, reason.promises_erasure(), &reason.word(), message)
        }
    }
}

fn summarise(planner: &Planner, status: &mut RayClusterStatus, report: &Summary) {
    status.phase = Some(report.phase.name().to_owned());
    editor(planner, status).set(
        READY,
        report.phase == Phase::Running,
        report.phase.name(),
        &report.message,
    );
    // `state` keeps its last value in every other phase: Kueue reads `ready` as "holds its quota".
    let state = match report.phase {
        Phase::Running => ClusterState::Ready,
        Phase::Suspended => ClusterState::Suspended,
        _ => return,
    };
    status.reason = None;
    if status.state.as_ref() != Some(&state) {
        status.state_transition_times.insert(state.clone(), Time(planner.now));
        status.state = Some(state);
    }
}

/// Writes into the status where the head can be reached.
fn locate(members: &Members, service: Option<&Child>, status: &mut RayClusterStatus) {
    let pod = members.head().map(|head| head.pod);
    let spec = service.map(Child::spec).unwrap_or_default();
    let head = &mut status.head;
    head.pod_name = pod.map(|pod| pod.name().to_owned());
    head.pod_ip = pod.and_then(|pod| pod.ip()).map(str::to_owned);
    head.service_name = service.and_then(|service| service.metadata.name.clone());
    head.service_ip = match spec["clusterIP"].as_str() {
        Some("None") => head.pod_ip.clone(),
        address => address.map(str::to_owned),
    };
    let endpoint = |port: &Value| {
        let number = [&port["nodePort"], &port["targetPort"]]
            .into_iter()
            .find(|number| !number.is_null())?;
        Some((
            port["name"].as_str()?.to_owned(),
            number.as_str().map_or_else(|| number.to_string(), str::to_owned),
        ))
    };
    status.endpoints = spec["ports"].items().iter().filter_map(endpoint).collect();
}

/// Returns the message in which a cluster says why it is not ready, for its parent to pass on.
pub(crate) fn why_not_ready(status: Option<&RayClusterStatus>) -> Option<&str> {
    let conditions = &status?.conditions;
    let found = [READY, HEAD_READY].into_iter().find_map(|kind| conditions::find(conditions, kind));
    found.filter(|it| it.status != "True" && !it.message.is_empty()).map(|it| it.message.as_str())
}
