//! Clusters that end by themselves.

mod real_ray;

use rayward_api::{RayCluster, keys};
use serde_json::{Value, json};

use crate::proxy::Proxy;
use crate::rig::{Rig, eventually, groups};

async fn annotate(rig: &Rig<'_>, cluster: &str, annotation: &str) {
    rig.kubectl(&["annotate", "--overwrite", "raycluster", cluster, annotation]).await.unwrap();
}

async fn is_deleted(rig: &Rig<'_>, name: &str) {
    let probe =
        async || rig.api::<RayCluster>().get_opt(name).await.unwrap().is_none().then_some(());
    eventually(&format!("{name} to expire"), probe).await;
}

#[tokio::test]
async fn an_old_cluster_is_suspended_with_its_spec_untouched_and_can_be_resumed() {
    let rig = Rig::running(json!({"metadata": {"annotations": {keys::MAX_AGE: "7d"}}})).await;
    let (code, list) = rig.tool(&["status"]).await;
    let row: Vec<_> = list.lines().nth(1).unwrap().split_whitespace().collect();
    assert_eq!(
        (code, &row[1..3], &row[6..8]),
        (0, &["demo", "Running"][..], &["unknown", "in"][..]),
        "{list}"
    );

    annotate(&rig, "demo", "rayward.dev/max-age=4s").await;
    rig.reaches("Suspended").await;
    assert_eq!(rig.pods("ray.io/cluster").await, [""; 0]);
    assert_eq!(rig.events("Expired").await.len(), 1);
    assert!(rig.events("Expiring").await[0].contains("its maximum age is 4s"));
    rig.assert_at_rest("rayclusters").await;

    annotate(&rig, "demo", "rayward.dev/max-age=1d").await;
    assert!(rig.reaches("Running").await.expiry_time.is_some());
    assert_eq!(rig.api::<RayCluster>().get("demo").await.unwrap().metadata.generation, Some(1));
}

#[tokio::test]
async fn a_policy_follows_a_namespaces_labels_and_ends_a_finished_jobs_cluster() {
    let mut rig = Rig::idle().await;
    let policies = json!({"expiryPolicies": [
        {"namespaceSelector": {"matchLabels": {"tier": "dev"}}, "maxAge": {"cap": "4s"}, "onExpiry": "delete"},
        {"finishedJobTTL": {"default": "2s"}},
    ]});
    let file = tempfile::NamedTempFile::new().unwrap();
    let settings = json!({
        "watchNamespace": rig.namespace, "metricsAddr": "0", "probeAddr": "0",
        "enableLeaderElection": false, "useKubernetesProxy": true,
    });
    std::fs::write(&file, crate::rig::merged(policies, settings).to_string()).unwrap();
    let proxy = Proxy::start(&rig).await;
    proxy.restart_operator(&mut rig, &["--config", file.path().to_str().unwrap()]);

    rig.create(groups([])).await;
    rig.submit("train", json!({})).await;
    let job = rig.is("train", "Running/RUNNING").await;
    let cluster = job.ray_cluster_name.unwrap();
    proxy.ray.cluster(&cluster, |it| it.jobs.set(job.job_id.as_deref().unwrap(), "SUCCEEDED"));
    is_deleted(&rig, &cluster).await;
    rig.is("train", "Complete/SUCCEEDED").await;
    assert_eq!(rig.reaches("Running").await.expiry_time, None);

    rig.kubectl(&["label", "namespace", &rig.namespace, "tier=dev"]).await.unwrap();
    is_deleted(&rig, "demo").await;
    let list: Value = serde_json::from_str(&rig.tool(&["status", "-o", "json"]).await.1).unwrap();
    assert_eq!(list["clusters"], json!([]));
}
