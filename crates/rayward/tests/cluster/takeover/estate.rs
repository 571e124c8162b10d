//! Objects in the shape in which KubeRay v1.7.0 leaves them, made by hand.

use kube::Api;
use kube::api::{ApiResource, DynamicObject, GroupVersionKind, Patch, PatchParams, PostParams};
use serde_json::{Value, json};

use crate::rig::{Rig, cluster, merged, template};

/// Rayward never works one out, so any will do.
const HASH: &str = "0123456789ABCDEFGHIJKLMNOPQRSTUV";
pub(super) const EARLIER: &str = "2025-01-01T00:00:00Z";

pub(super) struct TakeoverFixture<'a>(pub(super) &'a Rig<'static>);

impl TakeoverFixture<'_> {
    /// Creates an object, then gives it the status that it came with.
    pub(super) async fn put(&self, api_version: &str, kind: &str, object: Value) -> Value {
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        let resource = ApiResource::from_gvk(&GroupVersionKind::gvk(group, version, kind));
        let api = Api::<DynamicObject>::namespaced_with(
            self.0.client.clone(),
            &self.0.namespace,
            &resource,
        );
        let object = merged(object, json!({"apiVersion": api_version, "kind": kind}));
        let made = api
            .create(&PostParams::default(), &serde_json::from_value(object.clone()).unwrap())
            .await
            .unwrap();
        if object["status"].is_object() {
            let patch = Patch::Merge(json!({"status": object["status"]}));
            api.patch_status(made.metadata.name.as_ref().unwrap(), &PatchParams::default(), &patch)
                .await
                .unwrap();
        }
        json!(made)
    }

    /// A running cluster with a head and two workers, after a JSON merge patch.
    pub(super) async fn cluster(&self, name: &str, patch: Value) -> Value {
        let status = json!({"state": "ready", "conditions": [condition("HeadPodReady"), condition("RayClusterProvisioned")]});
        let manifest =
            merged(cluster(json!({"metadata": {"name": name}, "status": status})), patch);
        let made = self.put("ray.io/v1", "RayCluster", manifest).await;
        let identity = |node_type: &str| {
            json!({
                "app.kubernetes.io/created-by": "kuberay-operator",
                "app.kubernetes.io/name": "kuberay",
                "ray.io/cluster": name,
                "ray.io/identifier": format!("{name}-{node_type}"),
                "ray.io/node-type": node_type,
            })
        };
        let ports = json!([{"name": "dashboard", "port": 8265}, {"name": "serve", "port": 8000}]);
        let service = json!({
            "metadata": owned(&made, &format!("{name}-head-svc"), identity("head")),
            "spec": {"clusterIP": "None", "publishNotReadyAddresses": true, "selector": identity("head"), "ports": ports},
        });
        self.put("v1", "Service", service).await;

        let serves = (made["metadata"]["labels"]["ray.io/originated-from-crd"] == "RayService")
            .then_some("true");
        let pod = |suffix: &str, node_type, labels| {
            let common = merged(
                identity(node_type),
                json!({"ray.io/is-ray-node": "yes", "ray.io/serve": serves}),
            );
            let metadata = owned(&made, &format!("{name}-{suffix}"), merged(common, labels));
            merged(template(json!({})), json!({"metadata": metadata}))
        };
        let stamps = json!({"ray.io/kuberay-version": "v1.7.0", "ray.io/upgrade-strategy-recreate-hash": HASH});
        let mut head = merged(
            pod("head-aaaaa", "head", json!({"ray.io/group": "headgroup"})),
            json!({"metadata": {"annotations": stamps}, "spec": made["spec"]["headGroupSpec"]["template"]["spec"]}),
        );
        if let Some(address) = made["spec"]["gcsFaultToleranceOptions"]["redisAddress"].as_str() {
            let uid = &made["metadata"]["uid"];
            let annotations =
                json!({"ray.io/ft-enabled": "true", "ray.io/external-storage-namespace": uid});
            let env = json!([{"name": "RAY_external_storage_namespace", "value": uid}, {"name": "RAY_REDIS_ADDRESS", "value": address}]);
            head = merged(
                merged(head, template(json!({"env": env}))),
                json!({"metadata": {"annotations": annotations}}),
            );
        }
        self.put("v1", "Pod", head).await;
        for index in ["0", "1"] {
            let labels =
                json!({"ray.io/group": "small", "ray.io/worker-group-replica-index": index});
            self.put("v1", "Pod", pod(&format!("small-worker-aaaa{index}"), "worker", labels))
                .await;
        }
        made
    }

    /// The same, for a RayJob or a RayService.
    pub(super) async fn cluster_of(&self, parent: &Value, name: &str, patch: Value) {
        let mut metadata = child_of(parent, name);
        if parent["kind"] == "RayService" {
            metadata["annotations"] = json!({
                "ray.io/hash-without-replicas-and-workers-to-delete": HASH,
                "ray.io/kuberay-version": "v1.7.0",
                "ray.io/num-worker-groups": "1",
            });
        }
        self.cluster(name, merged(json!({"metadata": metadata}), patch)).await;
    }

    /// A batch Job, whose pod runs on.
    pub(super) async fn batch_job(&self, metadata: Value) {
        let pod = merged(
            template(json!({})),
            json!({"metadata": {"labels": metadata["labels"]}, "spec": {"restartPolicy": "Never"}}),
        );
        let metadata = merged(
            metadata,
            json!({"labels": {"app.kubernetes.io/created-by": "kuberay-operator"}}),
        );
        self.put("batch/v1", "Job", json!({"metadata": metadata, "spec": {"template": pod}})).await;
    }
}

#[expect(clippy::needless_pass_by_value, reason = "callers pass literals")]
pub(super) fn owned(owner: &Value, name: &str, labels: Value) -> Value {
    let reference = json!({
        "apiVersion": "ray.io/v1", "kind": owner["kind"], "name": owner["metadata"]["name"], "uid": owner["metadata"]["uid"],
        "controller": true, "blockOwnerDeletion": true,
    });
    json!({"name": name, "labels": labels, "ownerReferences": [reference]})
}

pub(super) fn child_of(parent: &Value, name: &str) -> Value {
    let labels = json!({"ray.io/originated-from-crd": parent["kind"], "ray.io/originated-from-cr-name": parent["metadata"]["name"]});
    owned(parent, name, labels)
}

pub(super) fn condition(kind: &str) -> Value {
    json!({"type": kind, "status": "True", "reason": "Earlier", "message": "", "lastTransitionTime": EARLIER})
}
