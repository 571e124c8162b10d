//! Ray objects whose heads are stand-ins, with a real Redis.

use serde_json::{Value, json};

use crate::rig::merged;
use crate::teardown::redis::{PASSWORD, Redis};

pub(crate) fn object(kind: &str, name: &str, spec: Value) -> Value {
    let mut object = json!({"apiVersion": "ray.io/v1", "kind": kind, "metadata": {"name": name}});
    object["spec"] = spec;
    object
}

pub(crate) fn with_metadata(object: Value, metadata: Value) -> Value {
    merged(object, Value::from_iter([("metadata", metadata)]))
}

/// Its head lives on for so many seconds after SIGTERM.
pub(crate) fn cluster_spec(redis: &Redis, linger: u32) -> Value {
    let probe = json!({"tcpSocket": {"port": 8265}, "periodSeconds": 1, "failureThreshold": 600});
    let head = json!({
        "name": "ray",
        "image": "rayproject/ray",
        // Ray's own command is appended to this, and never reached.
        "command": ["exec python -c \"$PROGRAM\""],
        "env": [{"name": "PROGRAM", "value": include_str!("head.py")}, {"name": "LINGER", "value": linger.to_string()}],
        "readinessProbe": probe,
        "livenessProbe": probe,
    });
    json!({
        "gcsFaultToleranceOptions": {"redisAddress": redis.address(), "redisPassword": {"value": PASSWORD}},
        "headGroupSpec": {"template": {"spec": {"containers": [head]}}},
    })
}

pub(crate) fn cluster(name: &str, redis: &Redis) -> Value {
    object("RayCluster", name, cluster_spec(redis, 3))
}

/// A cluster that never starts, and so costs nothing.
pub(crate) fn idle_spec() -> Value {
    let template = json!({"spec": {"containers": [{"name": "ray", "image": "redis:missing"}]}});
    json!({"headGroupSpec": {"template": template}})
}

/// `true` succeeds, `false` fails, and any other entrypoint runs until it is stopped.
pub(crate) fn job_on(cluster: &str, name: &str, entrypoint: &str) -> Value {
    let selector = json!({"ray.io/cluster": cluster});
    let spec = json!({"submissionMode": "HTTPMode", "jobId": name, "entrypoint": entrypoint, "clusterSelector": selector});
    object("RayJob", name, spec)
}

pub(crate) fn service(name: &str, cluster: &Value, import_path: &str) -> Value {
    let config = format!("applications:\n- name: till\n  import_path: {import_path}\n");
    object("RayService", name, json!({"serveConfigV2": config, "rayClusterConfig": cluster}))
}
