//! Kueue with a quota of two CPUs, and real Ray.

use rayward_api::keys;
use rayward_sandbox::{Node, Sandbox};
use serde_json::{Value, json};

use super::{apply_when_served, object, sandbox_with};
use crate::drains::{budget_covers, drain_node, evict, protect_for};
use crate::rig::{CRDS, Rig, cluster, eventually, groups, merged, template, turn_for_real_ray};
use crate::scheduling::shows;

fn queued(kind: &str, name: &str, spec: &Value) -> Value {
    let labels = json!({"kueue.x-k8s.io/queue-name": "ml"});
    object("ray.io/v1", kind, name, json!({"metadata": {"labels": labels}, "spec": spec}))
}

fn elastic(object: Value) -> Value {
    merged(object, json!({"metadata": {"annotations": {"kueue.x-k8s.io/elastic-job": "true"}}}))
}

fn urgent_cluster() -> Value {
    let priority = json!({"metadata": {"labels": {"kueue.x-k8s.io/priority-class": "urgent"}}});
    merged(queued("RayCluster", "high", &whole()), priority)
}

fn pod(cpu: &str) -> Value {
    template(json!({"image": "rayproject/ray:2.61.0", "resources": {"requests": {"cpu": cpu}}}))
}

/// The spec of a cluster that takes the whole quota.
fn whole() -> Value {
    cluster(merged(groups([]), json!({"spec": {"headGroupSpec": {"template": pod("2")}}})))["spec"]
        .take()
}

/// A namespace with an operator and the queue `ml`.
async fn rig_with_queue(sandbox: &Sandbox) -> Rig<'_> {
    let mut rig = Rig::on(sandbox).await;
    rig.start_operator_on_node(&[]);
    let flavors = json!([{"name": "any", "resources": [{"name": "cpu", "nominalQuota": 2}, {"name": "memory", "nominalQuota": "9Gi"}]}]);
    let quota = json!({
        "namespaceSelector": {}, "preemption": {"withinClusterQueue": "LowerPriority"},
        "resourceGroups": [{"coveredResources": ["cpu", "memory"], "flavors": flavors}],
    });
    let stored = ["get", "crd/workloads.kueue.x-k8s.io", "-o=jsonpath={.status.storedVersions[0]}"];
    let api_version = format!("kueue.x-k8s.io/{}", rig.kubectl(&stored).await.unwrap());
    for (kind, name, rest) in [
        ("ResourceFlavor", "any", json!({})),
        ("ClusterQueue", "all", json!({"spec": quota})),
        ("LocalQueue", "ml", json!({"spec": {"clusterQueue": "all"}})),
        ("WorkloadPriorityClass", "urgent", json!({"value": 100})),
    ] {
        apply_when_served(&rig, &object(&api_version, kind, name, rest)).await;
    }
    rig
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
    for (kind, spec) in [
        ("RayCluster", whole()),
        ("RayJob", job),
        ("RayService", json!({"rayClusterConfig": whole()})),
    ] {
        rig.apply(&queued(kind, "low", &spec)).await.unwrap();
        runs_alone(rig, "low").await;
        rig.apply(&urgent_cluster()).await.unwrap();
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
    rig.apply(&elastic(queued("RayCluster", "demo", &spec["spec"]))).await.unwrap();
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
    evict(rig, &worker).await.unwrap();
    eventually("the worker to go", async || (!rig.workers().await.contains(&worker)).then_some(()))
        .await;
    assert_eq!(rig.reaches("Running").await.ready_worker_replicas, 2);

    rig.edit(json!({"metadata": {"annotations": {keys::MAX_AGE: "2s"}}})).await;
    rig.reaches("Suspended").await;
    quota_is_free(rig).await;
    rig.apply(&urgent_cluster()).await.unwrap();
    runs_alone(rig, "high").await;
    rig.edit(json!({"metadata": {"annotations": {keys::MAX_AGE: "1d"}}})).await;
    shows(rig, "clusterqueue/all", ".status.pendingWorkloads", "1").await;
    runs_alone(rig, "high").await;
    rig.kubectl(&["delete", "raycluster/high"]).await.unwrap();
    rig.reaches("Running").await;

    rig.edit(json!({"spec": {"idleSuspend": true}})).await;
    quota_is_free(rig).await;
    rig.edit(json!({"spec": {"idleSuspend": false}})).await;
    rig.reaches("Running").await;
    rig.kubectl(&["delete", "raycluster/demo"]).await.unwrap();
    quota_is_free(rig).await;
}

async fn run_on_head(rig: &Rig<'_>, python: &str) {
    let program = format!("import ray; ray.init(); {python}");
    let exec = ["exec", &rig.head().await, "-c=ray", "--", "python", "-c", &program];
    rig.kubectl(&exec).await.unwrap();
}

async fn autoscaled_jobs_and_services_grow_within_the_quota(rig: &Rig<'_>) {
    let app = "--from-literal=app.py=from ray import serve
app = serve.deployment(lambda: 'hello', ray_actor_options={'num_cpus': 0}).bind()";
    rig.kubectl(&["create", "configmap", "app", app]).await.unwrap();
    let mut head = pod("500m");
    head["spec"]["volumes"] = json!([{"name": "app", "configMap": {"name": "app"}}]);
    let container = &mut head["spec"]["containers"][0];
    container["volumeMounts"] = json!([{"name": "app", "mountPath": "/opt/app"}]);
    container["env"] = json!([{"name": "PYTHONPATH", "value": "/opt/app"}]);
    // The head and its autoscaler leave room for two workers.
    let spec = json!({
        "rayVersion": "2.61.0",
        "enableInTreeAutoscaling": true,
        "headGroupSpec": {"rayStartParams": {"num-cpus": "0"}, "template": head},
        "workerGroupSpecs": [{"groupName": "cpu", "replicas": 1, "minReplicas": 1, "maxReplicas": 9, "template": pod("500m")}],
    });
    let job = json!({"entrypoint": "sleep 900", "submissionMode": "HTTPMode", "shutdownAfterJobFinishes": true, "rayClusterSpec": spec});
    let service = json!({"serveConfigV2": "applications: [{import_path: 'app:app'}]", "rayClusterConfig": spec});
    for (kind, spec, path, running) in [
        ("RayJob", job, ".status.jobStatus", "RUNNING"),
        ("RayService", service, ".status.serviceStatus", "Running"),
    ] {
        let name = format!("{kind}/elastic");
        rig.apply(&elastic(queued(kind, "elastic", &spec))).await.unwrap();
        shows(rig, &name, path, running).await;
        let head = rig.head().await;
        let ask = |cpus| format!("import ray.autoscaler.sdk as it; it.request_resources({cpus})");
        run_on_head(rig, &ask(2)).await;
        shows(rig, "rayclusters", ".items[*].status.availableWorkerReplicas", "2").await;
        run_on_head(rig, &ask(3)).await;
        shows(rig, "clusterqueue/all", ".status.pendingWorkloads", "1").await;
        shows(rig, "pods", ".items[*].spec.schedulingGates[*].name", "kueue.x-k8s.io/elastic-job")
            .await;
        shows(rig, &name, path, running).await;
        assert_eq!(rig.pods("ray.io/node-type=head").await, [head]);
        rig.kubectl(&["delete", &name]).await.unwrap();
        quota_is_free(rig).await;
    }
}

async fn protection_holds_a_drain_within_the_quota_but_no_preemption(rig: &Rig<'_>) {
    let workers = groups([json!({"replicas": 1, "template": pod("1")})]);
    let head = json!({"rayStartParams": {"num-cpus": "0"}, "template": pod("1")});
    let spec = merged(workers["spec"].clone(), json!({"headGroupSpec": head}));
    rig.apply(&queued("RayCluster", "demo", &spec)).await.unwrap();
    rig.reaches("Running").await;
    // The worker moves to the second node, and the head stays on the first.
    rig.kubectl(&["cordon", "sandbox"]).await.unwrap();
    rig.kubectl(&["delete", "pods", "-l=ray.io/node-type=worker"]).await.unwrap();
    shows(rig, "pods", ".items[*].spec.nodeName", "sandbox sandbox-2").await;
    rig.kubectl(&["uncordon", "sandbox"]).await.unwrap();
    rig.edit(protect_for("1h")).await;
    budget_covers(rig, 2).await;
    let actor = "ray.remote(num_cpus=1)(type('A', (), {})).options(name='a', namespace='a', lifetime='detached')";
    run_on_head(rig, &format!("ray.get({actor}.remote().__ray_ready__.remote())")).await;

    let busy = rig.workers().await;
    let end_work = async {
        let holds = r#".status.conditions[?(@.type=="Protected")].reason"#;
        shows(rig, "raycluster/demo", holds, "HoldingDrain").await;
        assert!(evict(rig, &busy[0]).await.unwrap_err().contains("disruption budget"));
        rig.reconcile_all("rayclusters").await;
        assert_eq!(rig.workers().await, busy);
        run_on_head(rig, "ray.kill(ray.get_actor('a', 'a'))").await;
    };
    tokio::join!(drain_node(rig, "sandbox-2"), end_work);
    shows(rig, "pods", ".items[*].spec.nodeName", "sandbox sandbox").await;
    budget_covers(rig, 2).await;

    rig.apply(&urgent_cluster()).await.unwrap();
    runs_alone(rig, "high").await;
    rig.kubectl(&["delete", "rayclusters", "--all"]).await.unwrap();
    quota_is_free(rig).await;
}

#[tokio::test]
#[ignore = "it needs Kueue, in the folder that KUEUE names"]
async fn real_ray_holds_no_quota_while_it_is_expired() {
    let _turn = turn_for_real_ray().await;
    let sandbox = sandbox_with("KUEUE", Node::Process, Some(CRDS)).await;
    let rig = rig_with_queue(&sandbox).await;
    rig.apply(&queued("RayCluster", "demo", &whole())).await.unwrap();
    for _ in 0..2 {
        rig.edit(json!({"metadata": {"annotations": {keys::MAX_AGE: "1d"}}})).await;
        rig.reaches("Running").await;
        shows(&rig, "clusterqueue/all", ".status.reservingWorkloads", "1").await;
        rig.edit(json!({"metadata": {"annotations": {keys::MAX_AGE: "2s"}}})).await;
        rig.reaches("Suspended").await;
        quota_is_free(&rig).await;
    }
    rig.edit(json!({"metadata": {"annotations": {keys::ON_EXPIRY: "delete"}}})).await;
    shows(&rig, "rayclusters,workloads.kueue.x-k8s.io", ".items[*].metadata.name", "").await;
}

#[tokio::test]
#[ignore = "it needs Kueue, in the folder that KUEUE names"]
async fn real_ray_is_admitted_preempted_retried_scaled_and_expired() {
    let _turn = turn_for_real_ray().await;
    let sandbox = sandbox_with("KUEUE", Node::Process, Some(CRDS)).await;
    let rig = rig_with_queue(&sandbox).await;
    an_elastic_cluster_grows_within_the_quota_and_expires(&rig).await;
    a_retry_runs_under_the_same_admission(&rig).await;
    each_kind_is_preempted_and_comes_back(&rig).await;
}

#[tokio::test]
#[ignore = "it needs Kueue, in the folder that KUEUE names"]
async fn real_ray_is_autoscaled_and_drained() {
    let _turn = turn_for_real_ray().await;
    let sandbox = sandbox_with("KUEUE", Node::Process, Some(CRDS)).await;
    let rig = rig_with_queue(&sandbox).await;
    autoscaled_jobs_and_services_grow_within_the_quota(&rig).await;
    protection_holds_a_drain_within_the_quota_but_no_preemption(&rig).await;
}
