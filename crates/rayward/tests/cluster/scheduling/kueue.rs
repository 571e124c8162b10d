//! Kueue's edits, and the fields that it then reads.

use rayward_api::keys;
use rayward_sandbox::Sandbox;
use serde_json::{Value, json};

use super::{install_crd, job, operated, patch, shows};
use crate::rig::{CRDS, RAYWARD, Rig, cluster, eventually, groups, merged, template};

const QUEUE: &str = "kueue.x-k8s.io/queue-name";

/// The groups of a cluster as Kueue leaves them: placed on a flavor's nodes, or restored.
fn placed(flavor: Option<&str>) -> Value {
    let placement = json!({
        "metadata": {"labels": {"kueue.x-k8s.io/podset": flavor.map(|_| "set")}},
        "spec": {
            "nodeSelector": flavor.map(|it| json!({"flavor": it})),
            "tolerations": flavor.map(|it| json!([{"key": it, "operator": "Exists"}])),
        },
    });
    let worker = merged(template(json!({})), placement.clone());
    let mut spec = groups([json!({"template": worker})])["spec"].take();
    spec["headGroupSpec"] = json!({"template": placement});
    spec
}

/// Admits, evicts and admits elsewhere. `edit` gives the patch, and `state` is where Kueue reads
/// whether the object holds its quota, with the values for yes and no.
async fn admit_twice(
    rig: &Rig<'_>,
    object: Value,
    edit: fn(bool, Value) -> Value,
    state: [&str; 3],
) {
    let [path, active, inactive] = state;
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let name = &format!("{}/{}", text(&object["kind"]), text(&object["metadata"]["name"]));
    let queued = merged(object, json!({"metadata": {"labels": {QUEUE: "ml"}}}));
    rig.apply(&merged(queued, edit(true, json!({})))).await.unwrap();
    shows(rig, name, path, inactive).await;
    assert_eq!(rig.count_writes("create pods"), 0);

    for flavor in ["spot", "reserved"] {
        patch(rig, name, edit(false, placed(Some(flavor)))).await;
        shows(rig, name, path, active).await;
        shows(rig, "pods", ".items[*].spec.nodeSelector.flavor", &[flavor; 3].join(" ")).await;
        patch(rig, name, edit(true, placed(None))).await;
        shows(rig, name, path, inactive).await;
        shows(rig, "pods", ".items[*].metadata.name", "").await;
    }
    // No pod came up, even for a moment, outside an admission.
    assert_eq!(rig.count_writes("create pods"), 6);
}

fn with_suspend(suspend: bool, mut spec: Value) -> Value {
    spec["suspend"] = suspend.into();
    spec
}

#[tokio::test]
async fn a_cluster_runs_only_where_it_is_admitted_and_scales_behind_gates() {
    let rig = operated(&[]).await;
    let edit = |suspend, spec| json!({"spec": with_suspend(suspend, spec)});
    admit_twice(&rig, cluster(json!({})), edit, [".status.state", "ready", "suspended"]).await;

    // An elastic workload: each new pod is gated until Kueue has quota for it.
    let gates = json!({"spec": {"schedulingGates": [{"name": "kueue.x-k8s.io/elastic-job"}]}});
    let scale = |replicas: i32| groups([json!({"replicas": replicas, "template": gates})]);
    rig.edit(merged(scale(1), json!({"spec": {"suspend": false}}))).await;
    let workers = async |count| {
        eventually("workers", async || Some(rig.workers().await).filter(|it| it.len() == count))
            .await
    };
    let admitted = workers(1).await;
    patch(&rig, &format!("pod/{}", admitted[0]), json!({"spec": {"schedulingGates": null}})).await;
    rig.reaches("Running").await;
    rig.edit(scale(3)).await;
    workers(3).await;
    assert_eq!(json!(rig.reaches("Degraded").await.state), "ready");
    rig.edit(scale(1)).await;
    assert_eq!(workers(1).await, admitted);
    assert_eq!(rig.pods(&format!("{}=demo", keys::CLUSTER)).await.len(), 2);
}

#[tokio::test]
async fn a_job_runs_only_where_it_is_admitted() {
    let edit = |suspend, spec| json!({"spec": {"suspend": suspend, "rayClusterSpec": spec}});
    let job = job(json!({"spec": {"submissionMode": "HTTPMode"}}));
    let state = [".status.jobDeploymentStatus", "Running", "Suspended"];
    admit_twice(&operated(&[]).await, job, edit, state).await;
}

#[tokio::test]
async fn a_service_runs_only_where_it_is_admitted() {
    let edit = |suspend, spec| json!({"spec": {"rayClusterConfig": with_suspend(suspend, spec)}});
    let config = "applications:\n- name: till\n  import_path: v1:app\n";
    let service = json!({
        "apiVersion": "ray.io/v1", "kind": "RayService", "metadata": {"name": "shop"},
        "spec": {"rayClusterConfig": cluster(json!({}))["spec"], "serveConfigV2": config},
    });
    let state = [r#".status.conditions[?(@.type=="Ready")].status"#, "True", "False"];
    admit_twice(&operated(&[]).await, service, edit, state).await;
}

#[tokio::test]
async fn an_expired_clusters_workload_is_inactive_until_it_is_resumed() {
    // Each version of Kueue's API is the only one that its sandbox serves.
    for version in ["v1beta2", "v1beta1"] {
        let sandbox = Sandbox::builder(RAYWARD).crds(CRDS).start().await.unwrap();
        let mut rig = Rig::on(&sandbox).await;
        install_crd(&rig, "Workload", "kueue.x-k8s.io", version).await;
        rig.start_operator();
        rig.create(json!({"metadata": {"labels": {QUEUE: "ml"}}})).await;
        rig.reaches("Running").await;
        let uid =
            rig.kubectl(&["get", "raycluster/demo", "-o=jsonpath={.metadata.uid}"]).await.unwrap();
        for (name, uid) in [("own", uid.as_str()), ("stranger", "another")] {
            let metadata = json!({"name": name, "labels": {keys::KUEUE_JOB_UID: uid}});
            let workload = json!({"apiVersion": format!("kueue.x-k8s.io/{version}"), "kind": "Workload", "metadata": metadata, "spec": {"active": true}});
            eventually("the CRD", async || rig.apply(&workload).await.ok()).await;
        }
        let max_age = |limit| json!({"metadata": {"annotations": {keys::MAX_AGE: limit}}});
        rig.edit(max_age("2s")).await;
        rig.condition("WorkloadDeactivated", "True").await;
        shows(&rig, "workloads.kueue.x-k8s.io", ".items[*].spec.active", "false true").await;
        rig.assert_at_rest("rayclusters").await;
        rig.edit(max_age("1d")).await;
        shows(&rig, "workloads.kueue.x-k8s.io", ".items[*].spec.active", "true true").await;
    }
}
