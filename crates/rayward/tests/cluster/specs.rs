//! Objects of the four kinds as JSON, and whether each has become what it asks for.

use futures::future::join_all;
use kube::Api;
use kube::api::{ApiResource, DynamicObject, GroupVersionKind, ListParams};
use rayward_api::keys;
use serde_json::{Value, json};

use crate::rig::{Rig, cluster, merged, template};
use crate::teardown::redis::{PASSWORD, Redis};

pub(crate) const RAY_KINDS: [&str; 4] = ["RayCluster", "RayJob", "RayService", "RayCronJob"];
/// What the operator makes for these specs. Debts are Secrets.
pub(crate) const CHILD_KINDS: [&str; 3] = ["Pod", "Service", "Secret"];

impl Rig<'_> {
    pub(crate) fn api_of(&self, kind: &str) -> Api<DynamicObject> {
        let group = if RAY_KINDS.contains(&kind) { "ray.io" } else { "" };
        let resource = ApiResource::from_gvk(&GroupVersionKind::gvk(group, "v1", kind));
        Api::namespaced_with(self.client.clone(), &self.namespace, &resource)
    }

    /// Every Ray object, child and debt in the namespace.
    pub(crate) async fn everything(&self) -> Vec<Value> {
        let lists = RAY_KINDS.into_iter().chain(CHILD_KINDS).map(|kind| async move {
            let listed = self.api_of(kind).list(&ListParams::default()).await.unwrap();
            listed.iter().map(|it| merged(json!(it), json!({"kind": kind}))).collect::<Vec<_>>()
        });
        join_all(lists).await.concat()
    }
}

/// One of the keys that a head writes.
pub(crate) fn key(storage_namespace: &str) -> String {
    format!("RAY{storage_namespace}@KV")
}

/// A cluster's spec, which is fault-tolerant if there is a Redis.
pub(crate) fn cluster_spec(workers: u8, redis: Option<&Redis>) -> Value {
    let options = redis.map(
        |redis| json!({"redisAddress": redis.address(), "redisPassword": {"value": PASSWORD}}),
    );
    let spec = merged(cluster(json!({}))["spec"].take(), group(workers, "2.56.0"));
    merged(spec, json!({"gcsFaultToleranceOptions": options}))
}

/// A patch to a cluster's spec.
pub(crate) fn group(workers: u8, tag: &str) -> Value {
    let template = template(json!({"image": format!("rayproject/ray:{tag}")}));
    json!({"workerGroupSpecs": [{"groupName": "small", "replicas": workers, "template": template}]})
}

/// A job's spec, on a cluster of its own that goes when the job ends.
pub(crate) fn job_spec(cluster_spec: &Value) -> Value {
    json!({"entrypoint": "true", "submissionMode": "HTTPMode", "shutdownAfterJobFinishes": true, "rayClusterSpec": cluster_spec})
}

pub(crate) fn shared_job_spec(cluster: &str) -> Value {
    json!({"entrypoint": "true", "submissionMode": "HTTPMode", "clusterSelector": {keys::CLUSTER: cluster}})
}

pub(crate) fn service_spec(cluster_spec: &Value) -> Value {
    let spec = json!({"rayClusterConfig": cluster_spec, "rayClusterDeletionDelaySeconds": 1});
    merged(spec, application("v1:app"))
}

/// A patch to a service's spec.
pub(crate) fn application(import_path: &str) -> Value {
    json!({"serveConfigV2": format!("applications:\n- name: till\n  import_path: {import_path}\n")})
}

pub(crate) fn object(kind: &str, name: &str, spec: &Value) -> DynamicObject {
    let object =
        json!({"apiVersion": "ray.io/v1", "kind": kind, "metadata": {"name": name}, "spec": spec});
    serde_json::from_value(object).unwrap()
}

/// Such as `RayJob/train`.
pub(crate) fn title(object: &Value) -> String {
    format!("{}/{}", object["kind"], object["metadata"]["name"]).replace('"', "")
}

/// Whether nothing is left to do for this object, which is one of `all`.
pub(crate) fn is_settled(object: &Value, all: &[Value]) -> bool {
    let Value::Object(metadata) = &object["metadata"] else { return false };
    let (spec, status) = (&object["spec"], &object["status"]);
    let is_current = metadata.get("generation") == status.get("observedGeneration");
    let says = |kind: &str, value: &str| {
        let mut conditions = status["conditions"].as_array().into_iter().flatten();
        conditions.any(|it| it["type"] == kind && it["status"] == value)
    };
    let children = |kind: &str| {
        let is_child = |it: &&Value| it["metadata"]["ownerReferences"][0]["uid"] == metadata["uid"];
        all.iter().filter(|it| it["kind"] == kind).filter(is_child).count() as u64
    };
    let is_suspended = spec["suspend"] == true;
    let is_done = match object["kind"].as_str().unwrap() {
        "RayCluster" if is_suspended => status["phase"] == "Suspended" && children("Pod") == 0,
        "RayCluster" => {
            let workers = spec["workerGroupSpecs"][0]["replicas"].as_u64().unwrap_or(0);
            is_current && status["phase"] == "Running" && children("Pod") == 1 + workers
        }
        "RayJob" => match status["jobDeploymentStatus"].as_str() {
            Some("Running") => !is_suspended && status["jobStatus"] == "RUNNING",
            Some("Suspended") => is_suspended && children("RayCluster") == 0,
            Some("Complete" | "Failed") => children("RayCluster") == 0,
            _ => false,
        },
        "RayService" if is_suspended => says("Suspended", "True") && children("RayCluster") == 0,
        "RayService" => {
            let serves = says("Ready", "True") && says("UpgradeInProgress", "False");
            is_current && serves && children("RayCluster") == 1
        }
        "RayCronJob" => is_current,
        _ => true,
    };
    is_done && !metadata.contains_key("deletionTimestamp")
}

/// A setting of a run from the environment.
pub(crate) fn setting<T: std::str::FromStr>(name: &str) -> Option<T> {
    let text = std::env::var(name).ok()?;
    Some(text.parse().unwrap_or_else(|_| panic!("{name} cannot be {text:?}")))
}
