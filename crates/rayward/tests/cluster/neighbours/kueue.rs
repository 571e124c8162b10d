//! Kueue with a quota of two CPUs, and real Ray.

use rayward_api::keys;
use rayward_sandbox::Node;
use serde_json::{Value, json};

use super::{apply_when_served, sandbox_with};
use crate::rig::{Rig, cluster, eventually, groups, merged, template, turn_for_real_ray};
use crate::scheduling::shows;

fn object(api_version: &str, kind: &str, name: &str, rest: Value) -> Value {
    merged(json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}}), rest)
}

fn queued(kind: &str, name: &str, spec: &Value) -> Value {
    let labels = json!({"kueue.x-k8s.io/queue-name": "ml"});
    object("ray.io/v1", kind, name, json!({"metadata": {"labels": labels}, "spec": spec}))
}

fn pod(cpu: &str) -> Value {
    template(json!({"image": "rayproject/ray:2.61.0", "resources": {"requests": {"cpu": cpu}}}))
}

/// The spec of a cluster that takes the whole quota.
fn whole() -> Value {
    cluster(merged(groups([]), json!({"spec": {"headGroupSpec": {"template": pod("2")}}})))["spec"]
        .take()
}

async fn create_queue(rig: &Rig<'_>) {
    let flavors = json!([{"name": "any", "resources": [{"name": "cpu", "nominalQuota": 2}, {"name": "memory", "nominalQuota": "9Gi"}]}]);
    let quota = json!({
        "namespaceSelector": {}, "preemption": {"withinClusterQueue": "LowerPriority"},
        "resourceGroups": [{"coveredResources": ["cpu", "memory"], "flavors": flavors}],
    });
    for (kind, name, rest) in [
        ("ResourceFlavor", "any", json!({})),
        ("ClusterQueue", "all", json!({"spec": quota})),
        ("LocalQueue", "ml", json!({"spec": {"clusterQueue": "all"}})),
        ("WorkloadPriorityClass", "urgent", json!({"value": 100})),
    ] {
        apply_when_served(rig, &object("kueue.x-k8s.io/v1beta2", kind, name, rest)).await;
    }
}

/// Waits until the only head is a ready one of this object's.
async fn runs_alone(rig: &Rig<'_>, name: &str) {
    let output =
        "-o=jsonpath={range .items[*]}{.metadata.name}={.status.containerStatuses[0].ready} {end}";
    let probe = async || {
        let heads =
            rig.kubectl(&["get", "pods", "-l=ray.io/node-type=head", output]).await.unwrap();
        (heads.starts_with(name) && heads.ends_with("=true ") && heads.matches('=').count() == 1)
            .then_some(())
    };
    eventually(&format!("{name} to run alone"), probe).await;
}

async fn quota_is_free(rig: &Rig<'_>) {
    shows(rig, "clusterqueue/all", ".status.reservingWorkloads", "0").await;
    shows(rig, "pods", ".items[*].metadata.name", "").await;
}

async fn each_kind_is_preempted_and_comes_back(rig: &Rig<'_>) {
    let job = json!({"entrypoint": "sleep 900", "submissionMode": "HTTPMode", "shutdownAfterJobFinishes": true, "rayClusterSpec": whole()});
    let priority = json!({"metadata": {"labels": {"kueue.x-k8s.io/priority-class": "urgent"}}});
    for (kind, spec) in [
        ("RayCluster", whole()),
        ("RayJob", job),
        ("RayService", json!({"rayClusterConfig": whole()})),
    ] {
        rig.apply(&queued(kind, "low", &spec)).await.unwrap();
        runs_alone(rig, "low").await;
        rig.apply(&merged(queued("RayCluster", "high", &whole()), priority.clone())).await.unwrap();
        runs_alone(rig, "high").await;
        rig.kubectl(&["delete", "raycluster/high"]).await.unwrap();
        runs_alone(rig, "low").await;
        if kind == "RayJob" {
            assert_eq!(rig.is("low", "Running/RUNNING").await.failed, 0);
        }
        rig.kubectl(&["delete", kind, "low"]).await.unwrap();
        quota_is_free(rig).await;
    }
}

async fn a_retry_runs_under_the_same_admission(rig: &Rig<'_>) {
    let job = json!({"entrypoint": "false", "submissionMode": "HTTPMode", "backoffLimit": 1, "shutdownAfterJobFinishes": true, "rayClusterSpec": whole()});
    rig.apply(&queued("RayJob", "failing", &job)).await.unwrap();
    assert_eq!(rig.is("failing", "Failed").await.attempts.len(), 2);
    quota_is_free(rig).await;
}

async fn an_elastic_cluster_grows_within_the_quota_and_expires(rig: &Rig<'_>) {
    let workers = |replicas: i32| {
        groups([json!({"replicas": replicas, "maxReplicas": 9, "template": pod("500m")})])
    };
    let spec = merged(workers(1), json!({"spec": {"headGroupSpec": {"template": pod("1")}}}));
    let elastic = json!({"metadata": {"annotations": {"kueue.x-k8s.io/elastic-job": "true"}}});
    rig.apply(&merged(queued("RayCluster", "demo", &spec["spec"]), elastic)).await.unwrap();
    rig.reaches("Running").await;
    let scale = async |replicas: i32| {
        let patch = json!([{"op": "replace", "path": "/spec/workerGroupSpecs/0/replicas", "value": replicas}]);
        rig.kubectl(&["patch", "raycluster/demo", "--type=json", "-p", &patch.to_string()])
            .await
            .unwrap();
    };
    scale(2).await;
    assert_eq!(rig.reaches("Running").await.ready_worker_replicas, 2);
    scale(3).await;
    shows(rig, "clusterqueue/all", ".status.pendingWorkloads", "1").await;
    shows(rig, "pods", ".items[*].spec.schedulingGates[*].name", "kueue.x-k8s.io/elastic-job")
        .await;
    scale(2).await;
    rig.reaches("Running").await;
    let worker = rig.workers().await.remove(0);
    crate::drains::evict(rig, &worker).await.unwrap();
    eventually("the worker to go", async || (!rig.workers().await.contains(&worker)).then_some(()))
        .await;
    assert_eq!(rig.reaches("Running").await.ready_worker_replicas, 2);

    rig.edit(json!({"metadata": {"annotations": {keys::MAX_AGE: "2s"}}})).await;
    rig.reaches("Suspended").await;
    shows(rig, "clusterqueue/all", ".status.reservingWorkloads", "1").await;
    rig.edit(json!({"metadata": {"annotations": {keys::ON_EXPIRY: "delete"}}})).await;
    quota_is_free(rig).await;
}

#[tokio::test]
#[ignore = "it needs Kueue, in the folder that KUEUE names"]
async fn real_ray_is_admitted_preempted_retried_scaled_and_expired() {
    let _turn = turn_for_real_ray().await;
    let sandbox = sandbox_with("KUEUE", Node::Process).await;
    let mut rig = Rig::on(&sandbox).await;
    rig.start_operator_on_node(&[]);
    create_queue(&rig).await;
    an_elastic_cluster_grows_within_the_quota_and_expires(&rig).await;
    a_retry_runs_under_the_same_admission(&rig).await;
    each_kind_is_preempted_and_comes_back(&rig).await;
}
