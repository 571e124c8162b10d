//! A namespace and a Redis that have the same names each time, since a snapshot refers to them.

use std::ffi::OsStr;
use std::ops::Deref;
use std::sync::Arc;

use serde_json::Value;

use crate::proxy::Proxy;
use crate::rig::{Rig, eventually, simulated_node};
use crate::teardown::redis::Redis;

/// What was going on when a snapshot was taken.
#[derive(Clone, Copy, Debug)]
pub(super) enum Scenario {
    Clusters,
    Jobs,
    Service,
    Finalizer,
}

pub(super) struct UpgradeFixture {
    rig: Rig<'static>,
    pub(super) proxy: Arc<Proxy>,
    pub(super) redis: Arc<Redis>,
    scenario: Scenario,
}

impl Deref for UpgradeFixture {
    type Target = Rig<'static>;

    fn deref(&self) -> &Self::Target {
        &self.rig
    }
}

impl UpgradeFixture {
    pub(super) async fn new(scenario: Scenario) -> Self {
        let rig = Rig::named(simulated_node().await, format!("{scenario:?}").to_lowercase()).await;
        let redis = Arc::new(Redis::on_port(rig.sandbox, 19_000 + scenario as u16).await);
        Self { proxy: Proxy::on_node(&rig, redis.clone()).await, rig, redis, scenario }
    }

    pub(super) fn start_operator(&mut self, program: impl AsRef<OsStr>) {
        let command = self.rig.sandbox.on_node(program).unwrap();
        let mode = if matches!(self.scenario, Scenario::Finalizer) { "persistent" } else { "none" };
        let flags = ["--finalizers", mode, "--redis-cleanup=direct"];
        self.rig.launch(command, |operator| self.proxy.admit(operator.args(flags)));
    }

    pub(super) async fn kill_operator(&mut self) {
        self.rig.operator().kill().await.unwrap();
    }

    /// The text that a JSONPath selects.
    pub(super) async fn read(&self, objects: &str, path: &str) -> String {
        self.kubectl(&["get", objects, "-o", &format!("jsonpath={{{path}}}")]).await.unwrap()
    }

    pub(super) async fn becomes(&self, objects: &str, path: &str, expected: &str) {
        let probe = async || (self.read(objects, path).await == expected).then_some(());
        eventually(&format!("{path} of {objects} to be {expected:?}"), probe).await;
    }

    /// Waits until a RayJob has a cluster's name in its status.
    pub(super) async fn cluster_of(&self, job: &str) -> String {
        let (job, path) = (format!("rayjob/{job}"), ".status.rayClusterName");
        let probe = async || Some(self.read(&job, path).await).filter(|name| !name.is_empty());
        eventually("a cluster's name", probe).await
    }

    pub(super) async fn patch(&self, object: &str, patch: &Value) {
        self.kubectl(&["patch", object, "--type=merge", "-p", &patch.to_string()]).await.unwrap();
    }

    /// Waits until the ledgers hold just these, each as `owner standing`.
    pub(super) async fn owes(&self, expected: &[&str]) {
        let template = r#"go-template={{range .items}}{{index .metadata.labels "rayward.dev/standing"}} {{.data.debt | base64decode}}{{"\n"}}{{end}}"#;
        let probe = async || {
            let args = ["get", "secrets", "-l", "rayward.dev/standing", "-o", template];
            let listed = self.kubectl(&args).await.unwrap();
            let describe = |line: &str| {
                let (standing, record) = line.split_once(' ').unwrap();
                let record: Value = serde_json::from_str(record).unwrap();
                format!("{} {standing}", record["owner"]["name"].as_str().unwrap())
            };
            let mut debts: Vec<_> = listed.lines().map(describe).collect();
            debts.sort();
            (debts == expected).then_some(())
        };
        eventually(&format!("the debts {expected:?}"), probe).await;
    }
}
