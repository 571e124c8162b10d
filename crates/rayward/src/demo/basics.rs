//! The first act: a cluster comes up, runs a job, has its worker evicted, and goes with its namespace.

use anyhow::{Result, ensure};
use k8s_openapi::api::core::v1::Pod;
use kube::Api;
use kube::api::ListParams;
use rayward_api::keys;
use rayward_sandbox::Sandbox;

use super::{DemoCluster, NAMESPACE, eviction, job};

const CLUSTER: &str = "hello";
const SQUARES: &str = r#"python - <<'END'
import socket
import ray

@ray.remote
def square(number: int) -> str:
    return f"{number} squared is {number * number}, says {socket.gethostname()}"

print(*ray.get([square.remote(number) for number in (2, 3, 4)]), sep="\n")
END"#;

pub(super) async fn play(demo: &DemoCluster<'_>) -> Result<()> {
    demo.kubectl(&["create", "namespace", NAMESPACE]).await?;
    demo.apply(NAMESPACE, "examples/raycluster.yaml", include_str!("raycluster.yaml")).await?;
    demo.await_ready(CLUSTER, 0).await?;

    run_squares(demo).await?;
    eviction::play(demo, CLUSTER).await?;
    demo.kubectl(&["get", "rayclusters", "-n", NAMESPACE]).await?;
    demo.kubectl(&["get", "pods,services,secrets", "-n", NAMESPACE]).await?;
    let processes = ray_processes(demo.sandbox).await?;

    demo.delete_namespace().await?;
    let objects = demo.kubectl(&["get", "rayclusters,pods,secrets", "--all-namespaces"]).await?;
    let left = ray_processes(demo.sandbox).await?;
    println!("Ray's processes on the node: {processes} before, {left} now.");
    ensure!(objects.is_empty() && processes > 0 && left == 0, "something was left behind");
    println!("Nothing is left.\n");
    Ok(())
}

async fn run_squares(demo: &DemoCluster<'_>) -> Result<()> {
    demo.progress.step("Running a Ray job");
    let logs = job::run(demo.sandbox, CLUSTER, "squares", SQUARES).await?;
    demo.progress.finish();

    // The log also repeats the program.
    let printed =
        logs.lines().filter(|line| line.starts_with(|first: char| first.is_ascii_digit()));
    let answers: Vec<_> = printed.filter_map(|line| line.split_once(", says ")).collect();
    let selector = ListParams::default().labels(&format!("{}=worker", keys::NODE_TYPE));
    let workers =
        Api::<Pod>::namespaced(demo.sandbox.client()?, NAMESPACE).list_metadata(&selector).await?;
    ensure!(!answers.is_empty(), "the job printed no answer:\n{logs}");
    for (answer, host) in answers {
        ensure!(
            workers.iter().any(|pod| pod.metadata.name.as_deref() == Some(host)),
            "a task ran on {host}, which is no worker"
        );
        println!("  {answer}, says {host}");
    }
    Ok(())
}

/// Counts Ray's processes. The node has a PID namespace of its own, so no Ray that runs on the host
/// is counted.
async fn ray_processes(sandbox: &Sandbox) -> Result<usize> {
    let names = sandbox.on_node("sh")?.args(["-c", "cat /proc/[0-9]*/comm"]).output().await?.stdout;
    let is_rays = |name: &&str| {
        ["ray", "raylet", "gcs_server"].contains(name)
            || name.starts_with("ray::")
            || name.starts_with("ray-")
    };
    Ok(String::from_utf8_lossy(&names).lines().filter(is_rays).count())
}
