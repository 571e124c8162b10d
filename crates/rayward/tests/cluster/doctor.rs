//! `rayward doctor`. Dead APIs and webhooks reach every namespace, so it has a sandbox of its own.

mod callouts;
mod chains;
mod plugin;
mod scale;

use std::process::Output;

use rayward_sandbox::Sandbox;
use serde_json::{Value, json};
use tokio::process::Command;

use crate::rig::{CRDS, RAYWARD, Rig, eventually};

const HOLD: &str = "example.com/hold";

#[tokio::test]
async fn doctor_explains_each_wedge_and_its_commands_free_them() {
    let sandbox = Sandbox::builder(RAYWARD).crds(CRDS).start().await.unwrap();
    let rig = async || Rig::on(&sandbox).await;
    chains::nothing_stuck(&rig().await).await;
    chains::lost_node(&rig().await).await;
    chains::controller(&rig().await).await;
    chains::narrow_rights(&rig().await).await;
    chains::stray_cluster_and_old_crd(&rig().await).await;
    callouts::admission(&rig().await, &rig().await).await;
    callouts::aggregation(&rig().await).await;
    callouts::conversion(&rig().await).await;
    scale::requests(&rig().await).await;
}

/// Runs it on the rig's namespace.
pub(crate) async fn doctor(rig: &Rig<'_>, args: &[&str]) -> Output {
    let mut command = Command::new(RAYWARD);
    command.args(["doctor", "-n", &rig.namespace]).args(args);
    command.env("KUBECONFIG", rig.sandbox.kubeconfig()).output().await.unwrap()
}

fn report(output: &Output) -> Value {
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}

/// The findings from the top down to the first with this cause.
fn path_to(findings: &Value, cause: &str) -> Option<Vec<Value>> {
    findings.as_array()?.iter().find_map(|finding| {
        let below = if finding["cause"] == cause {
            Vec::new()
        } else {
            path_to(&finding["blockers"], cause)?
        };
        Some([vec![finding.clone()], below].concat())
    })
}

/// Waits until it reports this cause, and gives the kinds on the way there and the finding.
pub(crate) async fn finds(rig: &Rig<'_>, args: &[&str], cause: &str) -> (String, Value) {
    let probe = async || {
        let output = doctor(rig, &[args, &["-o", "json"]].concat()).await;
        let path = path_to(&report(&output)["findings"], cause)?;
        assert_eq!(output.status.code(), Some((path[0]["severity"] == "problem").into()));
        Some(path)
    };
    let mut path = eventually(cause, probe).await;
    let kinds: Vec<_> = path.iter().map(|it| it["subject"]["kind"].as_str().unwrap()).collect();
    (kinds.join(" > "), path.pop().unwrap())
}

/// Pastes a finding's last command into a shell.
async fn fix(rig: &Rig<'_>, finding: &Value) {
    let command = finding["fixes"].as_array().unwrap().last().unwrap()["command"].as_str().unwrap();
    let folders =
        [rig.sandbox.kubectl_path(), RAYWARD.as_ref()].map(|it| it.parent().unwrap().display());
    let path = format!("{}:{}:{}", folders[0], folders[1], std::env::var("PATH").unwrap());
    let mut shell = Command::new("bash");
    shell.args(["-o", "pipefail", "-c", command]).env("PATH", path);
    shell.env("KUBECACHEDIR", rig.sandbox.log_folder().join("doctor-cache"));
    let output = shell.env("KUBECONFIG", rig.sandbox.kubeconfig()).output().await.unwrap();
    assert!(output.status.success(), "{command}: {output:?}");
}

async fn delete(rig: &Rig<'_>, args: &[&str]) {
    rig.kubectl(&[&["delete", "--wait=false"], args].concat()).await.unwrap();
}

async fn namespace_goes(rig: &Rig<'_>) {
    rig.kubectl(&["wait", "--for=delete", "namespace", &rig.namespace, "--timeout=2m"])
        .await
        .unwrap();
}

fn config_map(name: &str, finalizers: &[&str]) -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name, "finalizers": finalizers}})
}
