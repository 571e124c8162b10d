//! `rayward demo`: the life of one Ray cluster, on a throwaway Kubernetes.

mod job;
mod kubectl;

use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use kube::Api;
use rayward_api::{RayCluster, RayClusterStatus};
use rayward_sandbox::{Node, Sandbox};
use tokio::time::{Instant, sleep};

use self::kubectl::Kubectl;
use crate::progress::Progress;
use crate::stack::{self, Operator};

const MANIFEST: &str = include_str!("demo/raycluster.yaml");
const CLUSTER: &str = "hello";
const NAMESPACE: &str = "demo";
/// For each wait. It only bounds a failure, so it allows for a very slow machine.
const PATIENCE: Duration = Duration::from_mins(5);

pub(crate) async fn run() -> Result<ExitCode> {
    let progress = Progress::default();
    tokio::select! {
        biased;
        signal = stack::interrupted() => signal.and(Err(anyhow!("interrupted; the sandbox is gone"))),
        result = stage(&progress) => result.map(|()| ExitCode::SUCCESS),
    }
}

async fn stage(progress: &Progress) -> Result<()> {
    let sandbox = stack::start_sandbox(
        Sandbox::builder(stack::this_program()?).node(Node::Process),
        progress,
    )
    .await?;
    progress.step("Starting the operator");
    let mut operator = Operator::start(&sandbox)?;
    tokio::select! {
        result = play(&sandbox, progress) => result?,
        failure = operator.failed() => return Err(failure),
        failure = sandbox.failed() => return Err(failure),
    }
    progress.step("Stopping the sandbox");
    drop(operator);
    sandbox.stop().await;
    progress.finish();
    println!("\nTo keep such a cluster and try things yourself, run `rayward sandbox`.");
    Ok(())
}

async fn play(sandbox: &Sandbox, progress: &Progress) -> Result<()> {
    let kubectl = Kubectl { sandbox, progress };
    kubectl.show(&["create", "namespace", NAMESPACE]).await?;
    kubectl.apply("examples/raycluster.yaml", MANIFEST).await?;
    let status = await_ready(sandbox, progress).await?;

    job::run(sandbox, &status, progress).await?;
    kubectl.show(&["get", "rayclusters", "-n", NAMESPACE]).await?;
    kubectl.show(&["get", "pods,services,secrets", "-n", NAMESPACE]).await?;
    let processes = ray_processes(sandbox).await?;

    kubectl
        .show(&["delete", "namespace", NAMESPACE, &format!("--timeout={}s", PATIENCE.as_secs())])
        .await?;
    let objects = kubectl.show(&["get", "rayclusters,pods,secrets", "--all-namespaces"]).await?;
    let left = ray_processes(sandbox).await?;
    println!("Ray's processes on the node: {processes} before, {left} now.");
    ensure!(objects.is_empty() && processes > 0 && left == 0, "something was left behind");
    println!("Nothing is left.\n");
    Ok(())
}

async fn await_ready(sandbox: &Sandbox, progress: &Progress) -> Result<RayClusterStatus> {
    let clusters = Api::<RayCluster>::namespaced(sandbox.client()?, NAMESPACE);
    let (mut shown, deadline) = (None, Instant::now() + PATIENCE);
    loop {
        let status = clusters.get(CLUSTER).await?.status.unwrap_or_default();
        let is_true =
            |kind| status.conditions.iter().any(|it| it.type_ == kind && it.status == "True");
        if is_true("Ready") {
            return Ok(status);
        }
        let step = if is_true("HeadPodReady") {
            "Waiting for the worker to join"
        } else {
            "Waiting for the head to start"
        };
        if shown.replace(step) != Some(step) {
            progress.step(step);
        }
        let why = status
            .conditions
            .iter()
            .find(|it| it.type_ == "Ready")
            .map_or("it has no status", |it| &it.message);
        ensure!(
            Instant::now() < deadline,
            "the cluster did not become ready: {}",
            why.escape_debug()
        );
        sleep(Duration::from_millis(250)).await;
    }
}

/// The node has a PID namespace of its own, so no Ray that runs on the host is counted.
async fn ray_processes(sandbox: &Sandbox) -> Result<usize> {
    let names = sandbox.on_node("sh")?.args(["-c", "cat /proc/[0-9]*/comm"]).output().await?.stdout;
    let is_rays = |name: &&str| {
        ["ray", "raylet", "gcs_server"].contains(name)
            || name.starts_with("ray::")
            || name.starts_with("ray-")
    };
    Ok(String::from_utf8_lossy(&names).lines().filter(is_rays).count())
}
