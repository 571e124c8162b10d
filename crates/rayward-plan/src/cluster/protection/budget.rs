//! The PodDisruptionBudget of a protected cluster.

use rayward_api::keys;
use serde_json::json;

use crate::child::Ownership;
use crate::cluster::{Observed, Planner, children};
use crate::parent::{Parent, label};
use crate::{Child, ChildKind, Part, Write};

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
        (Some(pods), Ownership::Ours) => (budget.spec()["minAvailable"] != pods)
            .then(|| Write::patch(PART, metadata, json!({"spec": {"minAvailable": pods}}))),
    }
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
