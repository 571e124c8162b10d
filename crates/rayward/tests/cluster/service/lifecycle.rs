//! A RayService from creation to deletion, on a real API server.

use std::time::Duration;

use k8s_openapi::api::core::v1::{Secret, Service};
use kube::api::ListParams;
use rayward_api::RayService;
use serde_json::json;
use tokio::time::sleep;

use super::shop::{ServiceFixture, app, image, service};
use crate::rig::{eventually, merged};

#[tokio::test]
async fn a_steady_service_causes_no_writes_even_across_a_restart_and_goes_with_the_operator_down() {
    let (mut shop, active) = ServiceFixture::serving(image("2.61.0")).await;
    let status = shop.until("every pod", |it| {
        (it.num_serve_endpoints == 3 && it.active_service_status.ray_cluster_status.state.is_some())
            .then_some(it)
    });
    assert_eq!(status.await.service_status.as_deref(), Some("Running"));
    let secret = shop
        .api::<Secret>()
        .get(&active)
        .await
        .unwrap()
        .data
        .unwrap()
        .remove("auth_token")
        .unwrap();
    assert_eq!(
        shop.proxy.ray.cluster(&active, |it| it.token.clone()).unwrap().as_bytes(),
        secret.0
    );
    shop.events("UpdatedServeApplications").await;
    shop.events("UpdatedHeadPodServeLabel").await;
    // The last events of the rollout follow its status.
    let writes = eventually("quiet", async || {
        let before = shop.writes();
        sleep(Duration::from_secs(2)).await;
        (shop.writes() == before).then_some(before)
    })
    .await;

    shop.restart_operator(&[]);
    for _ in 0..3 {
        shop.proxy.ray.cluster(&active, |it| it.token = None);
        eventually("a poll", async || shop.proxy.ray.cluster(&active, |it| it.token.clone())).await;
    }
    assert_eq!(shop.writes(), writes);

    shop.kill_operator().await;
    shop.kubectl(&["delete", "rayservice", "shop"]).await.unwrap();
    shop.is_left_with(&[]).await;
    let services = async || shop.api::<Service>().list(&ListParams::default()).await.unwrap().items;
    eventually("the Services to go", async || services().await.is_empty().then_some(())).await;
}

#[tokio::test]
async fn a_bad_config_is_explained_and_the_good_one_keeps_running() {
    let (shop, active) = ServiceFixture::serving(json!({})).await;
    shop.change(
        json!({"spec": {"serveConfigV2": "applications:\n- name: till\n   import_path: v2:app\n"}}),
    )
    .await;
    shop.says("InvalidServeConfig", "line 3").await;
    shop.change(app("refused:app")).await;
    shop.says("InvalidServeConfig", "RejectedByRay: spec.serveConfigV2: Ray refuses it").await;
    assert_eq!(shop.settled().await, active);

    // A head that starts afresh gets the last config that worked.
    shop.proxy.ray.cluster(&active, |it| it.serve.config.take());
    eventually("the old config", async || (shop.runs(&active) == "v1:app").then_some(())).await;

    shop.change(app("v2:app")).await;
    eventually("the new config", async || (shop.runs(&active) == "v2:app").then_some(())).await;
    let is_clean = |it: rayward_api::service::RayServiceStatus| {
        it.conditions.iter().all(|it| it.type_ != "InvalidServeConfig")
    };
    shop.until("the condition to go", |status| is_clean(status).then_some(())).await;
}

#[tokio::test]
async fn hung_dashboards_delay_no_other_service_and_no_upgrade() {
    let (mut shop, active) = ServiceFixture::serving(json!({})).await;
    shop.proxy.ray.cluster(&active, |it| it.hangs = true);
    // With one pass at a time, a pass that waited for Ray would hold up everything.
    shop.restart_operator(&["--reconcile-concurrency=1"]);
    shop.apply(&service(json!({"metadata": {"name": "other"}}))).await.unwrap();
    shop.kubectl(&["wait", "--for=condition=Ready", "rayservice/other", "--timeout=2m"])
        .await
        .unwrap();
    shop.change(merged(image("2.57.0"), app("broken:app"))).await;
    let status = shop.says("UpgradeInProgress", "which is DEPLOY_FAILED").await;
    assert!(status.active_service_status.application_statuses.contains_key("till"));
    shop.change(app("v2:app")).await;
    assert_eq!(Some(shop.settled().await), status.pending_service_status.ray_cluster_name);
}

#[tokio::test]
async fn a_service_that_timed_out_starts_again_after_a_suspension() {
    let timeout =
        |text| json!({"metadata": {"annotations": {"ray.io/initializing-timeout": text}}});
    let finalizer = json!({"metadata": {"finalizers": ["ray.io/rayservice-finalizer"]}});
    let shop =
        ServiceFixture::open(merged(merged(image("missing"), timeout(json!("soon"))), finalizer))
            .await;
    shop.says("Ready", "False/ValidationFailed: metadata.annotations[ray.io/initializing-timeout]")
        .await;
    shop.change(timeout(json!("3s"))).await;
    shop.says("Ready", "False/InitializingTimeout").await;
    shop.events("RayServiceInitializingTimeout").await;
    shop.is_left_with(&[]).await;
    assert_eq!(shop.api::<RayService>().get("shop").await.unwrap().metadata.finalizers, None);

    shop.change(merged(
        merged(image("2.56.0"), timeout(json!("1h"))),
        json!({"spec": {"suspend": true}}),
    ))
    .await;
    shop.says("Suspended", "True/").await;
    shop.change(json!({"spec": {"suspend": false}})).await;
    shop.settled().await;
    shop.says("Suspended", "False/RayServiceResumed").await;
}
