//! The operator as a process: its command line, logs, metrics and rights.

pub(crate) mod exporter;
mod stock;

use std::fs;

use k8s_openapi::api::coordination::v1::Lease;
use k8s_openapi::api::core::v1::Pod;
use serde_json::{Value, json};
use tokio::process::Command;

use self::exporter::Exporter;
use crate::rig::{RAYWARD, Rig, eventually};

#[tokio::test]
async fn as_manager_it_follows_a_config_file_in_several_namespaces() {
    let (rig, second, unwatched) = tokio::join!(Rig::idle(), Rig::idle(), Rig::idle());
    let (folder, exporter) = (tempfile::tempdir().unwrap(), Exporter::new());
    let at = |name| folder.path().join(name);
    let config = json!({
        "apiVersion": "config.ray.io/v1alpha1",
        "kind": "Configuration",
        "watchNamespace": format!("{},{}", rig.namespace, second.namespace),
        "metricsAddr": exporter.address,
        "probeAddr": "0",
        "enableMetrics": true,
        "logFile": at("logs/operator.log"),
        "workerSidecarContainers": [{"name": "shipper", "image": "shipper"}],
        "defaultContainerEnvs": [{"name": "SITE", "value": "oslo"}],
        "defaultPodLabels": {"team": "ml"},
    });
    fs::write(at("config.yaml"), serde_saphyr::to_string(&config).unwrap()).unwrap();
    std::os::unix::fs::symlink(RAYWARD, at("manager")).unwrap();
    let mut manager = Command::new(at("manager"));
    manager.arg("-config").arg(at("config.yaml")).arg("-kubeconfig").arg(rig.sandbox.kubeconfig());
    manager.args(["-operator-namespace", &rig.namespace, "-watch-namespace", &unwatched.namespace]);
    manager.args(["-log-stdout-encoder", "json", "--log-file-encoder", "console"]);
    manager.env("ENABLE_WEBHOOKS", "true").stdout(fs::File::create(at("stdout")).unwrap());
    let mut manager = manager.kill_on_drop(true).spawn().unwrap();

    unwatched.create(json!({})).await;
    for watched in [&rig, &second] {
        watched.create(json!({})).await;
        watched.reaches("Running").await;
    }
    assert_eq!(unwatched.pods("").await, [""; 0]);
    assert_eq!(rig.pods("team=ml").await.len(), 3);
    let worker = rig.api::<Pod>().get(&rig.workers().await[0]).await.unwrap().spec.unwrap();
    assert_eq!(worker.containers[1].name, "shipper");
    assert!(worker.containers[0].env.iter().flatten().any(|it| it.name == "SITE"));

    let series = |rig: &Rig| format!(r#"seconds{{name="demo",namespace="{}","#, rig.namespace);
    exporter.shows(&format!("kuberay_cluster_provisioned_duration_{}", series(&second))).await;
    exporter.shows(r#"rayward_queue_work_seconds_count{queue="RayCluster"}"#).await;
    second.kubectl(&["delete", "raycluster", "demo"]).await.unwrap();
    let is_gone = |text: &String| text.contains(&series(&rig)) && !text.contains(&series(&second));
    eventually("the series to go", async || exporter.scrape().await.filter(is_gone)).await;

    rayward_sandbox::terminate(&manager).unwrap();
    assert!(manager.wait().await.unwrap().success());
    let stdout = fs::read_to_string(at("stdout")).unwrap();
    let lines: Vec<Value> =
        stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let saying =
        |text| lines.iter().filter(move |line| line["msg"].as_str().unwrap().contains(text));
    for warning in ["serves no webhook", "--watch-namespace is ignored"] {
        assert_eq!(saying(warning).map(|line| &line["level"]).collect::<Vec<_>>(), ["warn"]);
    }
    let object = format!("{}/demo", rig.namespace);
    assert!(
        lines.iter().any(|line| line["kind"] == "RayCluster" && line["object"] == object),
        "{stdout}"
    );
    assert!(
        fs::read_to_string(at("logs/operator.log")).unwrap().contains("INFO Rayward is running")
    );
}

#[tokio::test]
async fn a_spent_rate_limit_stops_work_but_not_the_lease_and_a_standby_serves_metrics() {
    let (mut leader, mut standby) = tokio::join!(Rig::idle(), Rig::idle());
    let home = leader.namespace.clone();
    let start = |rig: &mut Rig, flags: &[&str]| {
        let exporter = Exporter::new();
        rig.start_operator_with(|operator| {
            operator.args(["--enable-leader-election", "--leader-election-namespace", &home]);
            operator.args(["--metrics-addr", &exporter.address]).args(flags);
        });
        exporter
    };
    leader.create(json!({})).await;
    // Enough to start on, and not for the first lists.
    let exporter = start(&mut leader, &["--qps=0.001", "--burst=8"]);
    exporter.shows("rayward_leader 1").await;
    let waiting = start(&mut standby, &["--enable-metrics=false"]);
    assert!(!waiting.shows("rayward_leader 0").await.contains("kuberay_"));

    let lease =
        async || leader.api::<Lease>().get("ray-operator-leader").await.unwrap().spec.unwrap();
    for _ in 0..3 {
        let before = lease().await;
        let renewed = async || Some(lease().await).filter(|it| it.renew_time != before.renew_time);
        assert_eq!(eventually("a renewal", renewed).await.holder_identity, before.holder_identity);
    }
    assert_eq!(leader.pods("").await, [""; 0]);
}
