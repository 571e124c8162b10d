//! Upgrades that go wrong, on a real API server.

use rayward_api::RayCluster;
use serde_json::json;

use super::shop::{ServiceFixture, app, image};
use crate::rig::{eventually, groups, merged};

#[tokio::test]
async fn bad_specs_never_pile_up_or_wait_for_a_cluster_that_cannot_be_deleted() {
    let (shop, active) = ServiceFixture::serving(json!({})).await;
    let mut abandoned = Vec::new();
    for attempt in ["1", "2", "3"] {
        let marked =
            json!({"spec": {"rayClusterConfig": {"headServiceAnnotations": {"try": attempt}}}});
        shop.change(merged(merged(image("missing"), app("v2:app")), marked)).await;
        let status = shop.says("UpgradeInProgress", "rayproject/ray:missing").await;
        assert_eq!(
            status.active_service_status.application_statuses["till"].status.as_deref(),
            Some("RUNNING")
        );
        let pending = status.pending_service_status.ray_cluster_name.unwrap();
        assert!(!abandoned.contains(&pending));
        assert_eq!(shop.clusters().await.len(), 2);
        let stuck = r#"{"metadata": {"finalizers": ["example.com/stuck"]}}"#;
        shop.kubectl(&["patch", "raycluster", &pending, "--type=merge", "-p", stuck])
            .await
            .unwrap();
        abandoned.push(pending);
    }
    assert_eq!(
        (shop.selected_by("shop-serve-svc").await, shop.runs(&active)),
        (active.clone(), json!("v1:app"))
    );

    let unmarked = json!({"spec": {"rayClusterConfig": {"headServiceAnnotations": null}}});
    shop.change(merged(merged(unmarked, image("2.56.0")), app("v1:app"))).await;
    assert_eq!(shop.settled().await, active);
    shop.is_left_with(&[&active]).await;
    assert_eq!(shop.count_writes("create rayclusters"), 4);
}

#[tokio::test]
async fn a_replaced_cluster_keeps_its_deadline_across_restarts() {
    let (mut shop, old) =
        ServiceFixture::serving(json!({"spec": {"rayClusterDeletionDelaySeconds": 3600}})).await;
    shop.change(image("2.57.0")).await;
    let new = shop.settled().await;
    assert_ne!(new, old);
    assert_eq!(
        [shop.selected_by("shop-serve-svc").await, shop.selected_by("shop-head-svc").await],
        [new.as_str(); 2]
    );
    let retired_at = async || {
        shop.api::<RayCluster>()
            .get(&old)
            .await
            .unwrap()
            .metadata
            .annotations?
            .remove("rayward.dev/retired-at")
    };
    eventually("the retirement", retired_at).await;

    // Only an operator that counts from the stored time deletes it within the test's patience.
    let long_ago = "rayward.dev/retired-at=2020-01-01T00:00:00Z";
    shop.restart_operator(&[]);
    shop.kubectl(&["annotate", "raycluster", &old, "--overwrite", long_ago]).await.unwrap();
    shop.is_left_with(&[&new]).await;
}

#[tokio::test]
async fn new_bounds_are_applied_in_place_and_leave_the_autoscalers_replicas() {
    let config = |group| json!({"spec": {"rayClusterConfig": merged(groups([group])["spec"].take(), json!({"enableInTreeAutoscaling": true}))}});
    let (shop, active) = ServiceFixture::serving(config(json!({"maxReplicas": 5}))).await;
    let scale = r#"[{"op": "replace", "path": "/spec/workerGroupSpecs/0/replicas", "value": 4}]"#;
    shop.kubectl(&["patch", "raycluster", &active, "--type=json", "-p", scale]).await.unwrap();
    shop.change(config(json!({"replicas": 1, "minReplicas": 1, "maxReplicas": 9}))).await;
    assert_eq!(shop.settled().await, active);
    let group = eventually("the new bounds", async || {
        let cluster = shop.api::<RayCluster>().get(&active).await.unwrap();
        cluster.spec.worker_group_specs.into_iter().find(|group| group.max_replicas == 9)
    })
    .await;
    assert_eq!((group.replicas, group.min_replicas), (4, 1));
}

#[tokio::test]
async fn missing_gateway_crds_are_named_and_stop_no_suspension() {
    let options = json!({"gatewayClassName": "any", "stepSizePercent": 10, "intervalSeconds": 1});
    let strategy =
        json!({"type": "NewClusterWithIncrementalUpgrade", "clusterUpgradeOptions": options});
    let spec =
        json!({"upgradeStrategy": strategy, "rayClusterConfig": {"enableInTreeAutoscaling": true}});
    let shop = ServiceFixture::open(json!({"spec": spec})).await;
    shop.says("Degraded", "has no kind Gateway; install its CRD").await;
    shop.change(json!({"spec": {"suspend": true}})).await;
    shop.says("Suspended", "True/SuspendComplete").await;
    shop.is_left_with(&[]).await;
}
