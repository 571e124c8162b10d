//! What both acts do: run the real kubectl in plain sight, and wait for a cluster.

use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use kube::Api;
use rayward_api::{RayCluster, RayClusterStatus};
use rayward_sandbox::Sandbox;
use tokio::io::AsyncWriteExt;
use tokio::time::{Instant, sleep};

use super::{NAMESPACE, PATIENCE};
use crate::progress::Progress;

pub(super) struct DemoCluster<'a> {
    pub(super) sandbox: &'a Sandbox,
    pub(super) progress: &'a Progress,
}

impl DemoCluster<'_> {
    /// Runs kubectl, and returns its standard output.
    pub(super) async fn kubectl(&self, args: &[&str]) -> Result<String> {
        self.show(&args.join(" "), args, "").await
    }

    /// Applies a manifest. Manifests are built into this binary, so that the demo needs no checkout.
    pub(super) async fn apply(&self, namespace: &str, file: &str, manifest: &str) -> Result<()> {
        let args = ["apply", "-n", namespace, "-f", "-"];
        self.show(&format!("apply -n {namespace} -f {file}"), &args, manifest).await.map(drop)
    }

    pub(super) async fn delete_namespace(&self) -> Result<()> {
        let timeout = format!("--timeout={}s", PATIENCE.as_secs());
        self.show(
            &format!("delete namespace {NAMESPACE}"),
            &["delete", "namespace", NAMESPACE, &timeout],
            "",
        )
        .await
        .map(drop)
    }

    /// Waits until the cluster is ready, after this many restarts of its head.
    pub(super) async fn await_ready(
        &self,
        cluster: &str,
        restarts: i32,
    ) -> Result<RayClusterStatus> {
        let clusters = Api::<RayCluster>::namespaced(self.sandbox.client()?, NAMESPACE);
        let (mut shown, deadline) = (None, Instant::now() + PATIENCE);
        loop {
            let status = clusters.get(cluster).await?.status.unwrap_or_default();
            let condition = |kind| status.conditions.iter().find(|it| it.type_ == kind);
            let is_true = |kind| {
                status.restarts >= Some(restarts)
                    && condition(kind).is_some_and(|it| it.status == "True")
            };
            if is_true("Ready") {
                return Ok(status);
            }
            let step = if is_true("HeadPodReady") {
                "Waiting for the worker to join"
            } else {
                "Waiting for the head to start"
            };
            if shown.replace(step) != Some(step) {
                self.progress.step(step);
            }
            let why = condition("Ready").map_or("it has no status", |it| &it.message);
            ensure!(
                Instant::now() < deadline,
                "the cluster did not become ready: {}",
                why.escape_debug()
            );
            sleep(Duration::from_millis(250)).await;
        }
    }

    async fn show(&self, shown: &str, args: &[&str], input: &str) -> Result<String> {
        self.progress.finish();
        println!("\n$ kubectl {shown}");
        let mut kubectl = self.sandbox.kubectl();
        let mut child = kubectl
            .args(args)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        child.stdin.take().context("kubectl has no input")?.write_all(input.as_bytes()).await?;
        let output = child.wait_with_output().await?;
        let (printed, remarks) =
            (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
        ensure!(output.status.success(), "kubectl {shown} failed: {}", remarks.trim());
        print!("{printed}{remarks}");
        Ok(printed.into_owned())
    }
}
