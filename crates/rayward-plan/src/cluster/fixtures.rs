//! RayClusters for tests. Each function takes a JSON merge patch to a minimal valid value.

use rayward_api::RayCluster;
use serde_json::{Value, json};

pub(crate) use crate::merged;

/// The cluster `demo` in namespace `ml`, with the one worker group that [`group`] describes.
pub(crate) fn cluster(patch: Value) -> RayCluster {
    let minimal = json!({
        "apiVersion": "ray.io/v1",
        "kind": "RayCluster",
        "metadata": {"name": "demo", "namespace": "ml", "uid": "demo-uid", "generation": 1},
        "spec": {"headGroupSpec": {"template": template(json!({}))}, "workerGroupSpecs": [group(json!({}))]},
    });
    serde_json::from_value(merged(minimal, patch)).expect("the patched fixture is a RayCluster")
}

/// The worker group `small`: one replica of at most five.
pub(crate) fn group(patch: Value) -> Value {
    let minimal = json!({
        "groupName": "small", "replicas": 1, "minReplicas": 0, "maxReplicas": 5, "numOfHosts": 1,
        "template": template(json!({})),
    });
    merged(minimal, patch)
}

/// A pod template with one container, to which the patch applies.
pub(crate) fn template(container_patch: Value) -> Value {
    let container =
        merged(json!({"name": "ray", "image": "rayproject/ray:2.56.0"}), container_patch);
    json!({"spec": {"containers": [container]}})
}
