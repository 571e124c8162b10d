//! Janitors for one test, and what they leave in its namespace.

use std::process::Stdio;

use rayward_sandbox::Tool;
use serde_json::Value;
use tokio::process::Child;

use crate::install::{CHART, helm, run};
use crate::rig::{Rig, eventually};

impl Rig<'_> {
    /// It ends when it is dropped. Its log is shown as the operator's.
    pub(super) fn start_janitor(&self, args: &[&str]) -> Child {
        let log = self.sandbox.log_folder().join(format!("operator-{}.log", self.namespace));
        let log = std::fs::File::options().create(true).append(true).open(log).unwrap();
        let mut command = self.on_host();
        command.args(["janitor", "--interval=1s", "--health-probe-bind-address=0"]);
        command.args(["--operator-namespace", &self.namespace]).args(args);
        command.stdin(Stdio::null()).stderr(log.try_clone().unwrap()).stdout(log);
        command.kill_on_drop(true).spawn().unwrap()
    }

    /// Applies the janitor's part of the chart alone, and waits until its pod is ready.
    pub(super) async fn install_janitor(&self, values: &str) {
        let mut helm = helm(Tool::Helm4).await;
        helm.args(["template", "rayward", CHART, "--show-only=templates/janitor.yaml"]);
        helm.args(["--namespace", &self.namespace, "--set=janitor.enabled=true", "--set", values]);
        let manifests = run(&mut helm).await.unwrap().0;
        self.kubectl_with_input(&["apply", "-f", "-"], &manifests).await.unwrap();
        self.kubectl(&["rollout", "status", "deployment/rayward-janitor"]).await.unwrap();
    }

    /// Waits for this many records with this value of their label, and gives them.
    pub(super) async fn rescue_records(&self, label: &str, count: usize) -> Vec<Value> {
        let selector = format!("--selector=rayward.dev/rescue={label}");
        let probe = async || {
            let texts = r"-o=jsonpath={.items[*].data.record\.json}";
            let texts = self.kubectl(&["get", "configmaps", &selector, texts]).await.unwrap();
            let records = serde_json::Deserializer::from_str(&texts).into_iter();
            Some(records.map(Result::unwrap).collect::<Vec<Value>>()).filter(|it| it.len() == count)
        };
        eventually(&format!("{count} records"), probe).await
    }
}
