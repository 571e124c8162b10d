//! The objects for gang schedulers, under stand-ins for their CRDs.

use rayward_api::keys;
use serde_json::json;

use super::{install_crd, job, operated, patch, shows};
use crate::rig::{Rig, groups};

const VOLCANO: &str = "podgroups.scheduling.volcano.sh";
const FAILURE: &str = r#".status.conditions[?(@.type=="ChildFailure")].reason"#;

#[tokio::test]
async fn volcano_gangs_wait_for_the_crd_and_hold_capacity_only_while_they_run() {
    let rig = operated(&["--enable-batch-scheduler"]).await;
    let (of_cluster, of_job) =
        (&format!("{VOLCANO}/ray-demo-pg"), &format!("{VOLCANO}/ray-train-pg"));
    rig.create(json!({})).await;
    rig.apply(&job(json!({}))).await.unwrap();
    assert!(rig.condition("ChildFailure", "True").await.message.contains("scheduling.volcano.sh"));
    shows(&rig, "rayjob/train", FAILURE, "FailedToCreatePodGroup").await;
    assert_eq!((rig.count_writes("create pods"), rig.count_writes("create rayclusters")), (0, 0));

    install_crd(&rig, "PodGroup", "scheduling.volcano.sh", "v1beta1").await;
    rig.reaches("Running").await;
    shows(&rig, "rayjob/train", ".status.jobDeploymentStatus", "Running").await;
    shows(&rig, VOLCANO, ".items[*].metadata.ownerReferences[*].kind", "RayCluster RayJob").await;
    shows(&rig, of_job, ".spec.minResources.cpu", "500m").await;
    // The job's submitter and its three Ray pods.
    let members = ["ray-demo-pg"; 3].into_iter().chain(["ray-train-pg"; 4]).collect::<Vec<_>>();
    let path = r".items[*].metadata.annotations.scheduling\.k8s\.io/group-name";
    shows(&rig, "pods", path, &members.join(" ")).await;

    patch(&rig, "rayjob/train", json!({"spec": {"suspend": true}})).await;
    rig.edit(groups([json!({"replicas": 3})])).await;
    shows(&rig, VOLCANO, ".items[*].spec.minMember", "4").await;
    rig.edit(json!({"spec": {"suspend": true}})).await;
    shows(&rig, VOLCANO, ".items[*].metadata.name", "").await;
    rig.edit(json!({"spec": {"suspend": false}})).await;
    rig.reaches("Running").await;

    patch(&rig, of_cluster, json!({"metadata": {"finalizers": ["example.com/hold"]}})).await;
    rig.kubectl(&["delete", of_cluster, "--wait=false"]).await.unwrap();
    shows(&rig, "raycluster/demo", FAILURE, "GangSchedulingBlocked").await;
    rig.edit(groups([json!({"replicas": 1})])).await;
    shows(&rig, "pods", ".items[*].spec.schedulerName", "volcano volcano").await;
    rig.kubectl(&["delete", "raycluster/demo"]).await.unwrap();
}

#[tokio::test]
async fn a_gang_that_kuberay_made_is_taken_over_with_no_write_and_then_kept_up() {
    let mut rig = Rig::idle().await;
    install_crd(&rig, "PodGroup", "scheduling.x-k8s.io", "v1alpha1").await;
    let group = "podgroups.scheduling.x-k8s.io";
    shows(&rig, group, ".items[*]", "").await;
    rig.create(json!({"metadata": {"labels": {keys::GANG_SCHEDULING_ENABLED: ""}}})).await;
    let uid =
        rig.kubectl(&["get", "raycluster/demo", "-o=jsonpath={.metadata.uid}"]).await.unwrap();
    let owner =
        json!({"apiVersion": "ray.io/v1", "kind": "RayCluster", "name": "demo", "uid": uid});
    let theirs = json!({
        "apiVersion": "scheduling.x-k8s.io/v1alpha1", "kind": "PodGroup",
        "metadata": {"name": "demo", "ownerReferences": [owner]}, "spec": {"minMember": 3},
    });
    rig.apply(&theirs).await.unwrap();
    rig.start_operator_with(|operator| {
        operator.arg("--batch-scheduler=scheduler-plugins");
    });
    rig.reaches("Running").await;
    assert_eq!(rig.pods("scheduling.x-k8s.io/pod-group=demo").await.len(), 3);
    assert!(!rig.writes().iter().any(|write| write.ends_with("podgroups")));
    rig.edit(groups([json!({"replicas": 1})])).await;
    shows(&rig, group, ".items[*].spec.minMember", "2").await;
}

#[tokio::test]
async fn without_the_workload_api_only_a_cluster_that_asks_for_a_gang_waits() {
    let rig = operated(&["--feature-gates=KubernetesWAS=true"]).await;
    rig.create(json!({"metadata": {"labels": {keys::GANG_SCHEDULING_ENABLED: "true"}}})).await;
    let failure = rig.condition("ChildFailure", "True").await;
    assert!(
        failure.message.contains("no kind Workload in scheduling.k8s.io/v1alpha2"),
        "{failure:?}"
    );
    assert_eq!(rig.count_writes("create pods"), 0);
    rig.edit(json!({"metadata": {"labels": {keys::GANG_SCHEDULING_ENABLED: null}}})).await;
    rig.reaches("Running").await;
}
