//! Multi-host groups, rolling updates, resizes and lost nodes, on the real API server.

use k8s_openapi::api::core::v1::{Pod, Service};
use rayward_api::{RayCluster, keys};
use rayward_sandbox::Simulate;
use serde_json::{Value, json};

use crate::rig::{Rig, eventually, groups, merged, template};

const IDLE_FINALIZER: &str = "ray.io/idle-termination-cleanup-finalizer";

fn tpu_slices(tag: &str) -> Value {
    let resources = json!({"limits": {"cpu": "1", "google.com/tpu": "4"}});
    let template =
        template(json!({"image": format!("rayproject/ray:{tag}"), "resources": resources}));
    let strategy =
        json!({"spec": {"upgradeStrategy": {"type": "RollingUpdate", "maxUnavailable": "50%"}}});
    merged(groups([json!({"numOfHosts": 2, "template": template})]), strategy)
}

#[tokio::test]
async fn multi_host_replicas_roll_whole_and_a_bad_image_stops_the_update() {
    let rig = Rig::running(tpu_slices("2.56.0")).await;
    let (head, old) = (rig.head().await, rig.workers().await);
    rig.api::<Service>().get("demo-headless").await.unwrap();
    let first = rig.pods(&format!("{}=0", keys::REPLICA_INDEX)).await;

    rig.edit(tpu_slices("missing")).await;
    rig.status_where("a stall", |status| {
        status.conditions.iter().any(|it| it.reason == "RollingUpdateStalled")
    })
    .await;
    let left: Vec<_> = rig.workers().await.into_iter().filter(|it| old.contains(it)).collect();
    assert_eq!((left.len(), &left), (2, &first));

    rig.edit(tpu_slices("2.56.1")).await;
    rig.kubectl(&["wait", "--for=condition=WorkersUpToDate", "raycluster/demo", "--timeout=2m"])
        .await
        .unwrap();
    assert!(rig.workers().await.iter().all(|it| !old.contains(it)));
    for (replica, host) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
        let place = format!("{}={replica},{}={host}", keys::REPLICA_INDEX, keys::HOST_INDEX);
        assert_eq!(rig.pods(&place).await.len(), 1, "{place}");
    }
    assert_eq!(rig.head().await, head);
}

#[tokio::test]
async fn a_worker_that_the_autoscaler_resized_is_left_alone() {
    let sized = |replicas| {
        let template = template(json!({"resources": {"requests": {"cpu": "1"}}}));
        groups([json!({"replicas": replicas, "template": template})])
    };
    let spec =
        json!({"enableInTreeAutoscaling": true, "upgradeStrategy": {"type": "RollingUpdate"}});
    let rig = Rig::running(merged(sized(1), json!({"spec": spec}))).await;
    let worker = rig.workers().await.remove(0);
    let as_autoscaler = format!("--as=system:serviceaccount:{}:demo", rig.namespace);
    let resize =
        json!({"spec": {"containers": [{"name": "ray", "resources": {"requests": {"cpu": "2"}}}]}})
            .to_string();
    let note = json!({"metadata": {"annotations": {"ray.io/ippr-status": "{}"}}}).to_string();
    rig.kubectl(&["auth", "can-i", "patch", "pods", "--subresource=resize", &as_autoscaler])
        .await
        .unwrap();
    rig.kubectl(&["patch", "pod", &worker, "--subresource=resize", "-p", &resize]).await.unwrap();
    rig.kubectl(&["patch", "pod", &worker, &as_autoscaler, "-p", &note]).await.unwrap();

    rig.edit(sized(2)).await;
    rig.reaches("Running").await;
    let pod = json!(rig.api::<Pod>().get(&worker).await.unwrap());
    assert_eq!(pod["spec"]["containers"][0]["resources"]["requests"]["cpu"], "2");
    assert_eq!(rig.count_writes("patch pods") + rig.count_writes("delete pods"), 0);
}

#[tokio::test]
async fn a_head_and_a_worker_on_a_lost_node_are_replaced() {
    let rig = Rig::running(json!({})).await;
    let lost = [rig.head().await, rig.workers().await.remove(0)];
    for pod in &lost {
        rig.simulate(pod, &Simulate::StuckTerminating).await;
        rig.kubectl(&["delete", "pod", pod, "--grace-period=1", "--wait=false"]).await.unwrap();
    }
    rig.reaches("Degraded").await;
    assert_eq!(rig.pods("").await.len(), 3, "they keep their places at first");
    assert_ne!(rig.reaches("Running").await.head.pod_name.as_ref(), Some(&lost[0]));
    assert_eq!(rig.pods("").await.len(), 5);
}

#[tokio::test]
async fn the_idle_finalizer_is_released_from_any_cluster_and_others_stay() {
    let mut rig = Rig::idle().await;
    let invalid = groups([json!({"minReplicas": 2, "maxReplicas": 1})]);
    let finalizers = json!({"metadata": {"finalizers": ["example.com/hold", IDLE_FINALIZER]}});
    rig.create(merged(invalid, finalizers)).await;
    rig.kubectl(&["delete", "raycluster/demo", "--wait=false"]).await.unwrap();
    rig.start_operator();
    eventually("the release", async || {
        let finalizers = rig.api::<RayCluster>().get("demo").await.unwrap().metadata.finalizers;
        finalizers.filter(|names| *names == ["example.com/hold"])
    })
    .await;
}
