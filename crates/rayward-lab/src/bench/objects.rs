//! The objects that the benchmark creates.

use serde_json::{Value, json};

/// An ordinary template. This release of Ray needs no token, so a cluster has no Secret.
fn template() -> Value {
    let resources = json!({"cpu": "1", "memory": "2Gi"});
    let container = json!({"name": "ray", "image": "rayproject/ray:2.56.0", "resources": {"requests": resources, "limits": resources}});
    json!({"spec": {"containers": [container]}})
}

pub(super) fn cluster_spec(workers: u32) -> Value {
    let group = json!({"groupName": "cpu", "replicas": workers, "template": template()});
    json!({"rayVersion": "2.56.0", "headGroupSpec": {"template": template()}, "workerGroupSpecs": [group]})
}

pub(super) fn ray_object(kind: &str, name: &str, spec: &Value) -> Value {
    json!({"apiVersion": "ray.io/v1", "kind": kind, "metadata": {"name": name}, "spec": spec})
}

/// A head and three workers.
pub(super) fn small_cluster(name: &str) -> Value {
    ray_object("RayCluster", name, &cluster_spec(3))
}

/// A pod, a Secret or a Service, in turn. No node or controller does anything for them.
pub(super) fn bystander(number: u32) -> Value {
    let (kind, field, body) = match number % 3 {
        0 => (
            "Pod",
            "spec",
            json!({"containers": template()["spec"]["containers"], "schedulingGates": [{"name": "example.com/never"}]}),
        ),
        1 => ("Secret", "stringData", json!({"key": "x".repeat(1024)})),
        _ => ("Service", "spec", json!({"clusterIP": "None", "ports": [{"port": 80}]})),
    };
    json!({"apiVersion": "v1", "kind": kind, "metadata": {"name": format!("other-{number}"), "labels": {"app": "other"}}, field: body})
}
