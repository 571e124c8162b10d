//! The PodDisruptionBudget of a protected cluster.

use rayward_api::keys;
use serde_json::json;

use crate::child::Ownership;
use crate::cluster::{Observed, Planner, children};
use crate::parent::{Parent, annotation, label};
use crate::{Child, ChildKind, Part, Write};

const RECOUNTED_AT: &str = "rayward.dev/recounted-at";
const PART: Part = Part::Child(ChildKind::DisruptionBudget);

/// The write that leaves a budget for this many pods, or with `None` no budget.
///
/// A RayCluster has no scale subresource, so only a whole `minAvailable` works. It follows the pods
/// as they were observed, and so never allows an eviction ahead of a pod's label.
pub(super) fn write(planner: &Planner, observed: &Observed, pods: Option<usize>) -> Option<Write> {
    let Some(budget) = stored(observed) else { return Some(create(planner, pods?)) };
    let metadata = &budget.metadata;
    match (pods, planner.ownership(metadata)) {
        _ if metadata.deletion_timestamp.is_some() => None,
        (_, Ownership::Predecessor | Ownership::SomeoneElse) => None,
        (None, _) | (_, Ownership::Nobody) => {
            Some(Write::delete(PART, metadata, "the cluster no longer uses it"))
        }
        (Some(pods), Ownership::Ours) if budget.spec()["minAvailable"] != pods => {
            Some(Write::patch(PART, metadata, json!({"spec": {"minAvailable": pods}})))
        }
        (Some(_), Ownership::Ours) => recount(planner, budget),
    }
}

/// Whether Kubernetes' count of healthy pods is too high, so that it would allow an eviction. It does
/// not count again when a pod leaves a budget by its label, but only when the budget changes.
pub(super) fn is_miscounted(observed: &Observed) -> bool {
    stored(observed).is_some_and(allows_eviction)
}

fn allows_eviction(budget: &Child) -> bool {
    let status = budget.status();
    status["observedGeneration"].as_i64() == budget.metadata.generation
        && status["disruptionsAllowed"].as_i64().is_some_and(|count| count > 0)
}

/// Touches a miscounted budget, at most once a second.
fn recount(planner: &Planner, budget: &Child) -> Option<Write> {
    let now = planner.now.to_string();
    let is_due =
        allows_eviction(budget) && annotation(&budget.metadata, RECOUNTED_AT) != Some(&now);
    is_due.then(|| {
        Write::patch(
            PART,
            &budget.metadata,
            json!({"metadata": {"annotations": {RECOUNTED_AT: now}}}),
        )
    })
}

pub(super) fn is_in_place(planner: &Planner, observed: &Observed) -> bool {
    stored(observed).is_some_and(|it| planner.ownership(&it.metadata) == Ownership::Ours)
}

fn stored<'a>(observed: &Observed<'a>) -> Option<&'a Child> {
    let mut all = children::of_kind(observed, ChildKind::DisruptionBudget);
    all.find(|it| label(&it.metadata, keys::BUDGET).is_some())
}

fn create(planner: &Planner, pods: usize) -> Write {
    let parent = Parent::cluster_itself(planner.cluster);
    let name = parent.name();
    // A service's pod is unready whenever it has no Serve proxy, and may well be at work.
    let serves = super::origin(planner) == Some("RayService");
    let budget = json!({
        "metadata": {"name": format!("{name}-protect"), "labels": {keys::CLUSTER: name, keys::BUDGET: "true"}},
        "spec": {
            "minAvailable": pods,
            "unhealthyPodEvictionPolicy": if serves { "IfHealthyBudget" } else { "AlwaysAllow" },
            "selector": {
                "matchLabels": {keys::CLUSTER: name},
                "matchExpressions": [
                    {"key": keys::NODE_TYPE, "operator": "In", "values": ["head", "worker"]},
                    {"key": keys::EVICTABLE, "operator": "DoesNotExist"},
                ],
            },
        },
    });
    Write::create(PART, parent.child("policy/v1", "PodDisruptionBudget", budget))
}
