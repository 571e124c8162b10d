//! Gives Kueue its quota back while a cluster is suspended by an expiry or by `idleSuspend`.
//!
//! Kueue reads only `spec.suspend`, and sets that itself. So the cluster's Workload is deactivated,
//! and activated again on a resume, after which the cluster waits for admission like a new one.

use jiff::SignedDuration;
use rayward_api::keys;
use serde_json::{Value, json};

use super::suspension::Suspension;
use super::{Observed, Plan, Planner, has_expired};
use crate::conditions::{self, Conditions};
use crate::json::JsonExt;
use crate::parent::is_queued;
use crate::{Part, Write, merged};

/// The condition that is stored before a Workload is deactivated, and stays until it is active again.
const DEACTIVATED: &str = "WorkloadDeactivated";
/// The reason of [`DEACTIVATED`] while no read has worked, and so nothing was deactivated.
const NEVER_READ: &str = "WorkloadNotRead";
/// Workloads are not watched, so they are read again after this long while their state may change.
const RETRY: SignedDuration = SignedDuration::from_secs(30);

/// The Kueue Workloads of one cluster, or why they cannot be read.
pub type Workloads = Result<Vec<Value>, String>;

fn is_suspended_outside_kueue(planner: &Planner) -> bool {
    let cluster = planner.cluster;
    is_queued(&cluster.metadata) && (cluster.spec.idle_suspend || has_expired(&cluster.metadata))
}

fn may_have_deactivated(planner: &Planner) -> bool {
    conditions::find(planner.conditions(), DEACTIVATED).is_some_and(|it| it.reason != NEVER_READ)
}

pub(super) fn needs_workloads(planner: &Planner) -> bool {
    is_suspended_outside_kueue(planner) || may_have_deactivated(planner)
}

/// An elastic cluster leaves a finished Workload behind each time that it grows.
fn holds_or_awaits_quota(workload: &Value) -> bool {
    let is_finished = |it: &Value| it["type"] == "Finished" && it["status"] == "True";
    workload["spec"]["active"] != false
        && !workload["status"]["conditions"].items().iter().any(is_finished)
}

/// Whether Rayward deactivated it. One that a person or Kueue deactivated is not activated again.
fn is_marked(workload: &Value) -> bool {
    workload["metadata"]["annotations"][keys::DEACTIVATED] == "true"
}

pub(super) fn plan(planner: &Planner, observed: &Observed, plan: &mut Plan) {
    let workloads = match observed.workloads {
        None => return,
        Some(Err(_)) => return plan.wake_by(planner.now + RETRY),
        Some(Ok(workloads)) => workloads.iter(),
    };
    let set_active = |workload: &Value, active: bool, why: &str| {
        let mark = json!({keys::DEACTIVATED: (!active).then_some("true")});
        let patch = json!({"metadata": {"annotations": mark}, "spec": {"active": active}});
        Write::replace(Part::Workload, merged(workload.clone(), patch)).because(why)
    };
    if !is_suspended_outside_kueue(planner) {
        let why = "it is active again, since the cluster is resumed";
        plan.writes
            .extend(workloads.filter(|it| is_marked(it)).map(|it| set_active(it, true, why)));
    } else if Suspension::of(planner) == Suspension::Complete && may_have_deactivated(planner) {
        // Until Kueue has set `suspend`, it may replace an elastic cluster's Workloads with a new one.
        if !planner.cluster.spec.suspend {
            plan.wake_by(planner.now + RETRY);
        }
        let why = "it is deactivated, so that the suspended cluster holds no quota";
        let active = workloads.filter(|it| holds_or_awaits_quota(it));
        plan.writes.extend(active.map(|it| set_active(it, false, why)));
    }
}

pub(super) fn report(planner: &Planner, observed: &Observed, conditions: &mut Conditions) {
    match observed.workloads {
        Some(Err(error)) => conditions.set_unknown(
            DEACTIVATED,
            if may_have_deactivated(planner) { "WorkloadReadFailed" } else { NEVER_READ },
            &format!(
                "the cluster's Kueue Workload cannot be read, so it is left as it is: {error}"
            ),
        ),
        Some(Ok(workloads))
            if is_suspended_outside_kueue(planner)
                && workloads.iter().any(holds_or_awaits_quota) =>
        {
            let message = "Kueue keeps the cluster's quota until its pods are gone and its Workload is deactivated";
            conditions.set(DEACTIVATED, false, "WorkloadActive", message);
        }
        Some(Ok(workloads)) if workloads.iter().any(is_marked) => {
            let message = "the cluster's Kueue Workload is deactivated until the cluster is resumed, which frees its quota";
            conditions.set(DEACTIVATED, true, "ClusterSuspended", message);
        }
        _ => conditions.remove(DEACTIVATED),
    }
}
