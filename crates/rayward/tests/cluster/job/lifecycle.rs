//! A job's life, in each mode.

use k8s_openapi::api::batch::v1::Job;
use k8s_openapi::api::core::v1::Service;
use rayward_api::{RayCluster, keys};
use rayward_sandbox::Simulate;
use serde_json::json;

use super::lab::{JobFixture, cluster_of};
use crate::rig::{cluster, eventually, merged, template};

#[tokio::test]
async fn a_submitter_is_waited_for_but_ray_decides_the_outcome() {
    let lab = JobFixture::open().await;
    let mode = json!({"submissionMode": "K8sJobMode", "submitterConfig": {"backoffLimit": 0}});
    for name in ["plain", "evicted", "broken"] {
        lab.submit(name, mode.clone()).await;
    }
    let plain = lab.is("plain", "Running").await;
    let address =
        format!("{}-head-svc.{}.svc.cluster.local:8265", cluster_of(&plain), lab.namespace);
    assert_eq!(plain.dashboard_url, Some(address));
    assert_eq!(json!(plain.ray_cluster_status)["state"], "ready");
    lab.ray_says(&plain, "SUCCEEDED");
    lab.is("plain", "Running/SUCCEEDED").await;
    lab.end_submitter("plain", 0).await;
    lab.kubectl(&["wait", "--for=condition=Complete", "--timeout=2m", "rayjob/plain"])
        .await
        .unwrap();
    assert_eq!(lab.is("plain", "Complete/SUCCEEDED").await.succeeded, 1);

    let evicted = lab.is("evicted", "Running").await;
    lab.ray_says(&evicted, "RUNNING");
    lab.end_submitter("evicted", 1).await;
    lab.kubectl(&["wait", "--for=condition=Failed", "--timeout=2m", "job/evicted"]).await.unwrap();
    lab.ray_says(&evicted, "SUCCEEDED");
    lab.is("evicted", "Complete/SUCCEEDED").await;

    lab.end_submitter("broken", 1).await;
    lab.is("broken", "Failed//SubmissionFailed").await;
    assert_eq!(lab.events("CreatedRayJobSubmitter").await.len(), 3);
    assert_eq!(lab.count_writes("create rayclusters"), 3);
}

#[tokio::test]
async fn a_retry_gets_a_new_cluster_and_id_and_the_service_follows() {
    let lab = JobFixture::open().await;
    let entrypoint = "echo \"$A\" && echo 'b' # c\n";
    let mut spec =
        json!({"backoffLimit": 1, "entrypoint": entrypoint, "runtimeEnvYAML": "pip: [a]"});
    spec["rayClusterSpec"] = json!({"rayVersion": "2.61.0"});
    let first = lab.running("train", spec).await;
    let request = json!({"entrypoint": entrypoint, "submission_id": first.job_id, "runtime_env": {"pip": ["a"]}});
    assert_eq!(lab.started(&first), [request]);
    assert!(lab.proxy.ray.cluster(cluster_of(&first), |it| it.token.is_some()));

    lab.ray_says(&first, "FAILED");
    lab.loses::<RayCluster>(cluster_of(&first)).await;
    let second = lab.is("train", "Running/RUNNING").await;
    assert!(second.failed == 1 && second.job_id != first.job_id && second.end_time.is_none());
    let service = json!(lab.api::<Service>().get("train-head-svc").await.unwrap());
    assert_eq!(service["spec"]["selector"][keys::CLUSTER], cluster_of(&second));
    lab.ray_says(&second, "FAILED");
    assert_eq!(lab.is("train", "Failed/FAILED/AppFailed").await.failed, 2);
}

#[tokio::test]
async fn a_job_is_admitted_and_evicted_as_kueue_does_it() {
    let lab = JobFixture::open().await;
    let spec =
        json!({"submissionMode": "K8sJobMode", "suspend": true, "shutdownAfterJobFinishes": true});
    lab.submit("train", spec).await;
    lab.is("train", "Suspended").await;
    assert_eq!(lab.count_writes("create rayclusters"), 0);

    let placed = merged(template(json!({})), json!({"metadata": {"labels": {"flavor": "spot"}}}));
    let head = json!({"headGroupSpec": {"template": placed}});
    lab.change_job(
        "train",
        json!({"spec": {"suspend": false, "rayClusterSpec": head, "submitterPodTemplate": placed}}),
    )
    .await;
    let running = lab.is("train", "Running").await;
    eventually("both pods", async || (lab.pods("flavor=spot").await.len() == 2).then_some(()))
        .await;

    lab.change_job("train", json!({"spec": {"suspend": true}})).await;
    let suspended = lab.is("train", "Suspended").await;
    assert!(lab.api::<RayCluster>().get_opt(cluster_of(&running)).await.unwrap().is_none());
    assert!(lab.api::<Job>().get_opt("train").await.unwrap().is_none());
    assert_eq!((suspended.ray_cluster_name, suspended.job_id, suspended.failed), (None, None, 0));
}

#[tokio::test]
async fn what_cannot_start_says_why_and_starts_once_corrected() {
    let lab = JobFixture::sharing().await;
    lab.submit("elsewhere", json!({"managedBy": "kueue.x-k8s.io/multikueue"})).await;
    lab.submit("invalid", json!({"runtimeEnvYAML": "pip: [a"})).await;
    lab.submit("lost", json!({"clusterSelector": {"ray.io/cluster": "dmeo"}})).await;
    lab.submit("refused", json!({"entrypoint": "refused"})).await;
    lab.kubectl(&["create", "job", "taken", "--image=other"]).await.unwrap();
    lab.submit("taken", json!({"submissionMode": "K8sJobMode"})).await;

    let invalid = lab.is("invalid", "ValidationFailed//ValidationFailed").await;
    assert!(invalid.message.unwrap().starts_with("spec.runtimeEnvYAML: "));
    lab.events("InvalidRayJobSpec").await;
    lab.change_job("invalid", json!({"spec": {"runtimeEnvYAML": null}})).await;
    assert_eq!(lab.is("invalid", "Running/RUNNING").await.reason, None);

    assert!(lab.events("RayClusterNotFound").await[0].contains("dmeo"));
    lab.change_job("lost", json!({"spec": {"clusterSelector": {"ray.io/cluster": "demo"}}})).await;
    lab.is("lost", "Running/RUNNING").await;

    let refused = lab.is("refused", "Failed//SubmissionFailed").await;
    assert!(refused.message.unwrap().contains("TypeError"));
    let taken = lab.is("taken", "Failed//SubmissionFailed").await;
    assert!(taken.message.unwrap().contains("the Job taken belongs to something else"));
    assert_eq!(
        lab.kubectl(&["get", "rayjob/elsewhere", "-o=jsonpath={.status}"]).await.unwrap(),
        ""
    );
}

#[tokio::test]
async fn a_sidecars_cluster_never_gets_a_second_head_even_before_its_workers_are_up() {
    let lab = JobFixture::open().await;
    let mut own = cluster(json!({}))["spec"].take();
    own["workerGroupSpecs"][0]["template"]["metadata"] =
        json!({"annotations": Simulate::Pending.annotations()});
    lab.submit("train", json!({"submissionMode": "SidecarMode", "rayClusterSpec": own})).await;
    let status =
        lab.job_where("train", "started", |it| it.ray_cluster_status.head.pod_ip.is_some()).await;
    lab.kubectl(&["delete", "pod", &status.ray_cluster_status.head.pod_name.unwrap()])
        .await
        .unwrap();
    lab.is("train", "Failed//AppFailed").await;
    eventually("the cluster's last word", async || {
        let clusters = lab.kubectl(&["get", "rayclusters", "-o=json"]).await.unwrap();
        clusters.contains("HeadPodNotReplaced").then_some(())
    })
    .await;
    assert_eq!(lab.pods(&format!("{}=head", keys::NODE_TYPE)).await, [""; 0]);
}
