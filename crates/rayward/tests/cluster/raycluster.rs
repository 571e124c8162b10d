//! The RayCluster controller, on the real API server with the simulated node.

use k8s_openapi::api::core::v1::{Pod, Secret};
use k8s_openapi::api::networking::v1::Ingress;
use rayward_api::cluster::ClusterState;
use rayward_api::keys;
use rayward_sandbox::{Simulate, simulate, terminate};
use serde_json::{Value, json};

use crate::rig::{Rig, eventually, groups, merged, template};

const CHILD_KINDS: &str = "pods,services,secrets,ingresses,serviceaccounts,roles,rolebindings";

/// A cluster with a child of every kind.
fn with_everything() -> Value {
    let cluster = json!({
        "metadata": {"annotations": {keys::ENABLE_SERVE_SERVICE: "true"}},
        "spec": {"rayVersion": "2.61.0", "enableInTreeAutoscaling": true, "headGroupSpec": {"enableIngress": true}},
    });
    merged(groups([json!({"replicas": 1, "numOfHosts": 2})]), cluster)
}

async fn children(rig: &Rig<'_>) -> Vec<String> {
    let names = rig.kubectl(&["get", CHILD_KINDS, "-o", "name"]).await.unwrap();
    names.lines().filter(|name| *name != "serviceaccount/default").map(str::to_owned).collect()
}

/// The STATUS and RESTARTS that `kubectl get rayclusters` shows.
async fn columns(rig: &Rig<'_>) -> [String; 2] {
    let table = rig.kubectl(&["get", "rayclusters"]).await.unwrap();
    let (header, row) = table.split_once('\n').unwrap();
    ["STATUS", "RESTARTS"]
        .map(|title| row[header.find(title).unwrap()..].split(' ').next().unwrap().to_owned())
}

#[tokio::test]
async fn a_cluster_gets_its_children_and_they_go_with_it_while_the_operator_is_dead() {
    let mut rig = Rig::running(with_everything()).await;
    let made = children(&rig).await;
    assert_eq!(
        made[3..],
        [
            "service/demo-head-svc",
            "service/demo-headless",
            "service/demo-serve-svc",
            "secret/demo",
            "ingress.networking.k8s.io/demo-head-ingress",
            "serviceaccount/demo",
            "role.rbac.authorization.k8s.io/demo",
            "rolebinding.rbac.authorization.k8s.io/demo",
        ]
    );
    let status = rig.reaches("Running").await;
    assert_eq!((status.state, status.ready_worker_replicas), (Some(ClusterState::Ready), 2));
    assert!(status.head.pod_ip.is_some() && status.head.service_ip == status.head.pod_ip);
    assert_eq!(status.endpoints.get("dashboard").unwrap(), "8265");
    assert_eq!(rig.events("CreatedHeadPod").await.len(), 1);

    rig.operator().kill().await.unwrap();
    rig.kubectl(&["delete", "raycluster", "demo"]).await.unwrap();
    eventually("the children to go", async || children(&rig).await.is_empty().then_some(())).await;
}

#[tokio::test]
async fn nothing_is_made_again_during_a_foreground_deletion() {
    let rig = Rig::running(json!({})).await;
    let worker = rig.workers().await.remove(0);
    rig.simulate(&worker, &Simulate::StuckTerminating).await;
    rig.kubectl(&["delete", "raycluster", "demo", "--cascade=foreground", "--wait=false"])
        .await
        .unwrap();
    rig.reaches("Terminating").await;
    eventually("the other pods to go", async || (rig.pods("").await.len() == 1).then_some(()))
        .await;
    rig.simulate(&worker, &Simulate::Ready).await;
    rig.kubectl(&["wait", "--for=delete", "raycluster/demo", "--timeout=2m"]).await.unwrap();
    assert_eq!(rig.count_writes("create pods"), 3);
}

#[tokio::test]
async fn a_cluster_made_again_adopts_its_orphans() {
    let rig = Rig::running(with_everything()).await;
    let pods = rig.pods("").await;
    rig.kubectl(&["delete", "raycluster", "demo", "--cascade=orphan"]).await.unwrap();
    rig.create(with_everything()).await;
    rig.reaches("Running").await;
    assert_eq!(rig.pods("").await, pods);
    rig.kubectl(&["delete", "raycluster", "demo"]).await.unwrap();
    eventually("all but the token to go", async || {
        (children(&rig).await == ["secret/demo"]).then_some(())
    })
    .await;
}

#[tokio::test]
async fn a_cluster_at_rest_costs_no_writes_across_resyncs_and_a_restart() {
    let mut rig = Rig::running(with_everything()).await;
    rig.reconcile_all("rayclusters").await;
    terminate(rig.operator()).unwrap();
    assert!(rig.operator().wait().await.unwrap().success());
    let reconciles = |rig: &Rig| rig.operator_log().matches(": reconciled").count();
    let (writes, before) = (rig.writes(), reconciles(&rig));
    rig.start_operator_with(|operator| {
        operator.env("RAYCLUSTER_DEFAULT_REQUEUE_SECONDS_ENV", "1");
    });
    eventually("three resyncs", async || (reconciles(&rig) > before + 3).then_some(())).await;
    assert_eq!(rig.writes(), writes);

    // It was awake all along.
    rig.kubectl(&["delete", "service", "demo-head-svc"]).await.unwrap();
    rig.kubectl(&["wait", "--for=create", "service/demo-head-svc", "--timeout=2m"]).await.unwrap();
}

#[tokio::test]
async fn kubectl_shows_the_truth_and_restarts_survive_the_operator() {
    let mut rig = Rig::running(json!({})).await;
    assert_eq!(columns(&rig).await, ["Running", "0"]);
    let head = rig.head().await;
    simulate::restart(&rig.api(), &head).await.unwrap();
    rig.simulate(&head, &Simulate::CrashLoopBackOff(None)).await;
    rig.reaches("CrashLoopBackOff").await;
    assert_eq!(columns(&rig).await, ["CrashLoopBackOff", "2"]);

    rig.operator().kill().await.unwrap();
    rig.kubectl(&["delete", "pod", &head]).await.unwrap();
    rig.start_operator();
    rig.reaches("Running").await;
    assert_eq!(columns(&rig).await, ["Running", "3"]);

    rig.simulate(&rig.workers().await[0], &Simulate::NeverReady).await;
    rig.reaches("Degraded").await;
}

#[tokio::test]
async fn a_misspelt_image_is_shown_and_correcting_it_is_enough() {
    let rig = Rig::new().await;
    let head = |image: &str| json!({"spec": {"headGroupSpec": {"template": template(json!({"image": image}))}}});
    rig.create(head("rayproject/ray:missing")).await;
    rig.reaches("ImagePullBackOff").await;
    rig.create(head("rayproject/ray:2.56.0")).await;
    rig.reaches("Running").await;
}

#[tokio::test]
async fn groups_scale_and_pods_that_fail_are_replaced() {
    let rig = Rig::running(groups([json!({"replicas": 60})])).await;
    assert_eq!((rig.workers().await.len(), rig.count_writes("create pods")), (60, 61));
    rig.edit(groups([json!({"replicas": 2})])).await;
    let workers =
        eventually("two workers", async || Some(rig.workers().await).filter(|all| all.len() == 2))
            .await;

    let head = rig.head().await;
    rig.simulate(&head, &Simulate::Exited(1)).await;
    rig.simulate(&workers[0], &Simulate::Exited(1)).await;
    rig.events("DeletedHeadPod").await;
    eventually("the worker to go", async || {
        (!rig.workers().await.contains(&workers[0])).then_some(())
    })
    .await;
    let status = rig.reaches("Running").await;
    assert!(status.head.pod_name != Some(head) && status.restarts == Some(1));
    assert!(rig.workers().await.contains(&workers[1]));
}

#[tokio::test]
async fn recreate_replaces_every_pod() {
    let rig = Rig::running(json!({"spec": {"upgradeStrategy": {"type": "Recreate"}}})).await;
    let old = rig.pods("").await;
    rig.edit(groups([json!({"template": template(json!({"image": "rayproject/ray:2.57.0"}))})]))
        .await;
    rig.reaches("Running").await;
    let new = rig.pods("").await;
    assert!(new.len() == 3 && new.iter().all(|pod| !old.contains(pod)), "{old:?} became {new:?}");
}

#[tokio::test]
async fn an_invalid_cluster_keeps_its_pods_and_can_be_suspended_and_mended() {
    let rig = Rig::running(json!({})).await;
    let pods = rig.pods("").await;
    rig.edit(groups([json!({"minReplicas": 3, "maxReplicas": 1})])).await;
    rig.reaches("Invalid").await;
    let message = rig.condition("InvalidSpec", "True").await.message;
    assert!(message.starts_with("spec.workerGroupSpecs[0].minReplicas"), "{message}");
    assert_eq!(
        (rig.events("InvalidRayClusterSpec").await, rig.pods("").await),
        (vec![message], pods)
    );

    rig.edit(json!({"spec": {"suspend": true}})).await;
    assert_eq!(rig.reaches("Suspended").await.state, Some(ClusterState::Suspended));
    assert_eq!(children(&rig).await, ["service/demo-head-svc"]);

    rig.edit(merged(groups([json!({})]), json!({"spec": {"suspend": false}}))).await;
    assert_eq!(rig.reaches("Running").await.restarts, Some(0));
}

#[tokio::test]
async fn a_full_quota_is_reported_once_and_work_resumes_when_it_frees() {
    let rig = Rig::new().await;
    rig.kubectl(&["create", "quota", "few", "--hard=pods=1"]).await.unwrap();
    rig.kubectl(&["wait", "--for=jsonpath={.status.used.pods}=0", "quota/few", "--timeout=2m"])
        .await
        .unwrap();
    rig.create(groups([json!({"replicas": 0})])).await;
    rig.reaches("Running").await;
    rig.edit(groups([json!({"replicas": 40})])).await;
    assert!(rig.condition("ReplicaFailure", "True").await.message.contains("exceeded quota"));
    let status_writes = rig.count_writes("patch rayclusters");
    eventually("a few retries", async || (rig.count_writes("create pods") > 4).then_some(())).await;
    assert!(rig.count_writes("patch rayclusters") <= status_writes + 1);
    assert_eq!(rig.events("FailedToCreateWorkerPod").await.len(), 1);

    rig.kubectl(&["delete", "quota", "few"]).await.unwrap();
    rig.edit(groups([json!({})])).await;
    rig.reaches("Running").await;
}

#[tokio::test]
async fn a_stored_field_reaches_the_pod_and_the_api_servers_warning_becomes_an_event() {
    let deprecated = json!({"spec": {"nodeSelector": {"beta.kubernetes.io/os": "linux"}}});
    let probe = json!({"exec": {"command": ["true"]}});
    let template = merged(template(json!({"startupProbe": probe})), deprecated);
    let rig = Rig::new().await;
    rig.create(groups([json!({"template": template})])).await;
    assert!(rig.events("WorkerPodWarning").await[0].contains("beta.kubernetes.io/os"));
    let pod = rig.api::<Pod>().get(&rig.workers().await[0]).await.unwrap();
    assert_eq!(json!(pod)["spec"]["containers"][0]["startupProbe"]["exec"], probe["exec"]);
}

#[tokio::test]
async fn the_token_is_made_once_or_reused_and_never_logged() {
    let rig = Rig::running(json!({"spec": {"rayVersion": "2.61.0"}})).await;
    let token = async |rig: &Rig<'_>| {
        let mut data = rig.api::<Secret>().get("demo").await.unwrap().data.unwrap();
        String::from_utf8(data.remove("auth_token").unwrap().0).unwrap()
    };
    let generated = token(&rig).await;
    assert!(generated.len() == 44 && !rig.operator_log().contains(&generated));

    let other = Rig::new().await;
    other
        .kubectl(&["create", "secret", "generic", "demo", "--from-literal=auth_token=mine"])
        .await
        .unwrap();
    other.create(json!({"spec": {"rayVersion": "2.61.0"}})).await;
    other.reaches("Running").await;
    assert_eq!((token(&other).await.as_str(), other.count_writes("create secrets")), ("mine", 0));
}

#[tokio::test]
async fn an_edited_ingress_is_put_back() {
    let rig = Rig::running(json!({"spec": {"headGroupSpec": {"enableIngress": true}}})).await;
    let spec = async || rig.api::<Ingress>().get("demo-head-ingress").await.unwrap().spec;
    let wanted = spec().await;
    let edit = r#"[{"op": "add", "path": "/spec/rules/0/host", "value": "example.com"}]"#;
    rig.kubectl(&["patch", "ingress", "demo-head-ingress", "--type=json", "-p", edit])
        .await
        .unwrap();
    rig.events("UpdatedIngress").await;
    assert_eq!(spec().await, wanted);
}

#[tokio::test]
async fn a_cluster_that_multikueue_manages_is_left_alone() {
    let rig = Rig::new().await;
    rig.create(
        json!({"metadata": {"name": "theirs"}, "spec": {"managedBy": "kueue.x-k8s.io/multikueue"}}),
    )
    .await;
    rig.create(json!({})).await;
    rig.reaches("Running").await;
    assert!(children(&rig).await.iter().all(|name| name.contains("/demo-")));
    assert_eq!(
        rig.kubectl(&["get", "raycluster", "theirs", "-o", "jsonpath={.status}"]).await.unwrap(),
        ""
    );
}
