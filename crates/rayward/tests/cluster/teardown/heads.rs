//! Clusters whose head is a shell script that uses Redis as Ray would.

use serde_json::{Value, json};

use super::axes::State;
use super::redis::{PASSWORD, Redis};

/// It writes its key once. On SIGTERM it lives on a little, and its last act is to note whether
/// the key is still there, so no erasure during its life can slip between two polls.
const SCRIPT: &str = r#"
ns=$RAY_external_storage_namespace
redis() { REDISCLI_AUTH=$REDIS_PASSWORD redis-cli -e -h "${RAY_REDIS_ADDRESS%:*}" -p "${RAY_REDIS_ADDRESS##*:}" "$@"; }
last_look() { redis EVAL "redis.call('SET', 'last-look:' .. redis.call('EXISTS', KEYS[1]) .. ':$ns', '')" 1 "RAY$ns@KV"; }
trap 'sleep 3; last_look; exit 0' TERM
until redis HSET "RAY$ns@KV" field value; do sleep 1; done
sleep 86400 & wait
"#;

pub(super) fn key(uid: &str) -> String {
    format!("RAY{uid}@KV")
}

/// Whether the head found its key as it ended, if it has ended and could reach Redis.
pub(super) fn last_look(redis: &Redis, uid: &str) -> Option<bool> {
    [false, true]
        .into_iter()
        .find(|&found| redis.has(&format!("last-look:{}:{uid}", u8::from(found))))
}

pub(super) fn password_secret() -> Value {
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "redis"}, "stringData": {"password": PASSWORD}})
}

pub(super) fn cluster(state: State, redis: &Redis) -> Value {
    let image = if state == State::NeverStarted { "redis:missing" } else { "redis" };
    let head = json!({"name": "ray", "image": image, "command": ["sh", "-c"], "args": [SCRIPT]});
    json!({
        "apiVersion": "ray.io/v1",
        "kind": "RayCluster",
        "metadata": {"name": state.cluster_name(), "annotations": {"ray.io/overwrite-container-cmd": "true"}},
        "spec": {
            "gcsFaultToleranceOptions": {
                "redisAddress": redis.address(),
                "redisPassword": {"valueFrom": {"secretKeyRef": {"name": "redis", "key": "password"}}},
            },
            "headGroupSpec": {"template": {"spec": {"terminationGracePeriodSeconds": 10, "containers": [head]}}},
        },
    })
}

/// A patch that the API server accepts and the operator does not.
pub(super) fn invalid_patch() -> Value {
    let template = crate::rig::template(json!({}));
    json!({"spec": {"workerGroupSpecs": [{"groupName": "bad", "minReplicas": 2, "maxReplicas": 1, "template": template}]}})
}
