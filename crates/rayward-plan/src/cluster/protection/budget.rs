//! The PodDisruptionBudget of a protected cluster.

use rayward_api::keys;
use serde_json::json;

use crate::child::Ownership;
use crate::cluster::{Observed, Planner, children};
use crate::parent::{Parent, label};
use crate::{ChildKind, Part, Write};

const PART: Part = Part::Child(ChildKind::DisruptionBudget);

/// The write that leaves a budget for this many pods, or with `None` no budget.
///
/// A RayCluster has no scale subresource, so only a whole `minAvailable` works. It follows the pods
/// as they were observed, and so never allows an eviction ahead of a pod's label.
pub(super) fn write(planner: &Planner, observed: &Observed, pods: Option<usize>) -> Option<Write> {
    let mut all = children::of_kind(observed, ChildKind::DisruptionBudget);
    let stored = all.find(|it| label(&it.metadata, keys::BUDGET).is_some());
    let Some(budget) = stored else { return Some(create(planner, pods?)) };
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

fn create(planner: &Planner, pods: usize) -> Write {
    let parent = Parent::cluster_itself(planner.cluster);
    let name = parent.name();
    let budget = json!({
        "metadata": {"name": format!("{name}-protect"), "labels": {keys::CLUSTER: name, keys::BUDGET: "true"}},
        "spec": {
            "minAvailable": pods,
            "unhealthyPodEvictionPolicy": "AlwaysAllow",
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
