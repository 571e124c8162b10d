//! The chart's alerts and dashboard, on a real Prometheus that scrapes the operator.

use std::collections::BTreeSet;
use std::process::Stdio;

use rayward_sandbox::{Simulate, Tool};
use serde_json::{Value, json};
use tokio::process::{Child, Command};

use crate::install::{CHART, helm, run};
use crate::process::exporter::Exporter;
use crate::proxy::Proxy;
use crate::rig::{Rig, cluster, eventually, groups};
use crate::trouble::service;

const RUNBOOKS: &str = include_str!("../../../../docs/monitoring.md");

struct Prometheus {
    address: String,
    _process: Child,
    _folder: tempfile::TempDir,
}

impl Prometheus {
    /// Starts it with these rules, whose waits and windows are cut to seconds.
    async fn start(target: &str, mut rules: Value) -> Self {
        for rule in rules["groups"][0]["rules"].as_array_mut().unwrap() {
            rule["for"] = "0s".into();
            rule["expr"] =
                rule["expr"].as_str().unwrap().replace("30m", "30s").replace("1h", "30s").into();
        }
        let (folder, address) = (tempfile::tempdir().unwrap(), Exporter::new().address);
        let config = json!({
            "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
            "rule_files": ["rules.yaml"],
            "scrape_configs": [{"job_name": "rayward", "static_configs": [{"targets": [target]}]}],
        });
        std::fs::write(folder.path().join("rules.yaml"), rules.to_string()).unwrap();
        std::fs::write(folder.path().join("prometheus.yml"), config.to_string()).unwrap();
        let mut command = Command::new(Tool::Prometheus.program().await.unwrap());
        command.arg(format!("--web.listen-address={address}")).current_dir(&folder);
        let process = command.stderr(Stdio::null()).kill_on_drop(true).spawn().unwrap();
        Self { address, _process: process, _folder: folder }
    }

    async fn query(&self, expression: &str) -> Option<Vec<Value>> {
        let mut url =
            reqwest::Url::parse(&format!("http://{}/api/v1/query", self.address)).unwrap();
        url.query_pairs_mut().append_pair("query", expression);
        let client = reqwest::Client::builder().no_proxy().build().unwrap();
        let answer: Value = client.get(url).send().await.ok()?.json().await.ok()?;
        answer["data"]["result"].as_array().cloned()
    }

    /// Waits until these alerts have fired, whether or not they still do.
    async fn fires(&self, names: &BTreeSet<&str>) {
        for name in names {
            let fired = format!("count_over_time(ALERTS{{alertname={name:?}}}[10m])");
            eventually(name, async || self.query(&fired).await?.pop()).await;
        }
    }

    async fn is_quiet(&self) {
        let firing =
            async || self.query("ALERTS or absent(rayward_leader)").await.filter(Vec::is_empty);
        eventually("every alert to clear", firing).await;
    }
}

/// The PrometheusRule's spec and the Grafana dashboard.
async fn render() -> (Value, Value) {
    let mut command = helm(Tool::Helm3).await;
    command.args(["template", "rayward", CHART, "--show-only=templates/monitoring.yaml"]);
    command.args(
        ["podMonitor", "prometheusRule", "grafanaDashboard"]
            .map(|it| format!("--set=metrics.{it}.enabled=true")),
    );
    let yaml = run(&mut command).await.unwrap().0;
    let objects: Vec<Value> =
        yaml.split("\n---").map(|it| serde_saphyr::from_str(it).unwrap()).collect();
    let of_kind = |kind: &str| objects.iter().find(|it| it["kind"] == kind).unwrap();
    assert_eq!(of_kind("PodMonitor")["spec"]["podMetricsEndpoints"][0]["port"], "metrics");
    let dashboard =
        serde_json::from_str(of_kind("ConfigMap")["data"]["rayward.json"].as_str().unwrap());
    (of_kind("PrometheusRule")["spec"].clone(), dashboard.unwrap())
}

#[tokio::test]
async fn each_alert_fires_and_clears_and_each_panel_has_data() {
    let (rules, dashboard) = render().await;
    let mut alerts = BTreeSet::new();
    for rule in rules["groups"][0]["rules"].as_array().unwrap() {
        let name = rule["alert"].as_str().unwrap();
        assert!(RUNBOOKS.contains(&format!("\n### {name}\n")), "{name} has no runbook");
        assert_eq!(
            rule["annotations"]["runbook_url"],
            format!("docs/monitoring.md#{}", name.to_lowercase())
        );
        alerts.insert(name);
    }
    let (mut rig, exporter) = (Rig::idle().await, Exporter::new());
    let prometheus = Prometheus::start(&exporter.address, rules.clone()).await;
    prometheus.fires(&["RaywardNotRunning"].into()).await;
    let proxy = Proxy::start(&rig).await;
    proxy.restart_operator(&mut rig, &["--metrics-addr", &exporter.address]);
    exporter.shows("rayward_build_info{").await;
    prometheus.is_quiet().await;

    rig.create(
        json!({"spec": {"gcsFaultToleranceOptions": {"redisAddress": "redis.invalid:6379"}}}),
    )
    .await;
    let brief =
        json!({"metadata": {"name": "brief", "annotations": {"rayward.dev/max-age": "20s"}}});
    rig.create(brief).await;
    prometheus.fires(&["RayClusterExpiring"].into()).await;
    rig.kubectl(&["delete", "raycluster/brief", "--cascade=foreground"]).await.unwrap();
    rig.reaches("Running").await;
    // With cleanup off, the debt that has been recorded is held.
    rig.operator().kill().await.unwrap();
    proxy.restart_operator(&mut rig, &["--metrics-addr", &exporter.address, "--redis-cleanup=off"]);
    rig.apply(&service("broken:app", &cluster(groups([])))).await.unwrap();
    rig.submit("train", json!({"entrypoint": "refused"})).await;
    let restarts = async || prometheus.query("rayward_cluster_restarts{name='demo'}").await?.pop();
    eventually("a first sample", restarts).await;
    let head = rig.pods("ray.io/cluster=demo,ray.io/node-type=head").await.remove(0);
    rig.simulate(&head, &Simulate::Restarted(5)).await;
    rig.simulate(&rig.workers().await[0], &Simulate::NeverReady).await;
    prometheus.fires(&["RayHeadRestarting", "RayObjectNotReady"].into()).await;
    rig.kubectl(&["delete", "raycluster/demo"]).await.unwrap();
    prometheus.fires(&alerts).await;
    for panel in dashboard["panels"].as_array().unwrap() {
        let expression = panel["targets"][0]["expr"].as_str().unwrap();
        eventually(expression, async || prometheus.query(expression).await?.pop()).await;
    }

    rig.apply(&service("v1:app", &cluster(groups([])))).await.unwrap();
    let (code, said) =
        rig.tool(&["debts", "forgive", &format!("{}/demo", rig.namespace), "--yes"]).await;
    assert_eq!(code, 0, "{said}");
    prometheus.is_quiet().await;
}
