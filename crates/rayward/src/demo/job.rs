//! Runs a job through the cluster's dashboard, and checks that a worker did the work.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use k8s_openapi::api::core::v1::{Pod, Secret};
use kube::Api;
use kube::api::ListParams;
use ray_client::{Dashboard, JobStatus, Submission, Token};
use rayward_api::{RayClusterStatus, keys};
use rayward_sandbox::{Sandbox, Target};
use tokio::time::{sleep, timeout};

use super::{CLUSTER, NAMESPACE, PATIENCE};
use crate::progress::Progress;

const ID: &str = "squares";
const ENTRYPOINT: &str = r#"python - <<'END'
import socket
import ray

@ray.remote
def square(number: int) -> str:
    return f"{number} squared is {number * number}, says {socket.gethostname()}"

print(*ray.get([square.remote(number) for number in (2, 3, 4)]), sep="\n")
END"#;

pub(super) async fn run(
    sandbox: &Sandbox,
    status: &RayClusterStatus,
    progress: &Progress,
) -> Result<()> {
    progress.step("Running a Ray job");
    let name = status.head.service_name.clone().context("the cluster has no head Service")?;
    let forward = sandbox
        .forward(&Target::Service { namespace: NAMESPACE.to_owned(), name, port: 8265 }, None)?;
    let dashboard = Dashboard::new(&forward.address().to_string(), Some(token(sandbox).await?))?;
    let logs =
        timeout(PATIENCE, run_to_end(&dashboard)).await.context("the job did not finish")??;
    progress.finish();

    // The log also repeats the program.
    let printed =
        logs.lines().filter(|line| line.starts_with(|first: char| first.is_ascii_digit()));
    let answers: Vec<_> = printed.filter_map(|line| line.split_once(", says ")).collect();
    let selector = ListParams::default().labels(&format!("{}=worker", keys::NODE_TYPE));
    let workers =
        Api::<Pod>::namespaced(sandbox.client()?, NAMESPACE).list_metadata(&selector).await?;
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

/// Returns what the job printed.
async fn run_to_end(dashboard: &Dashboard) -> Result<String> {
    dashboard.submit_job(&Submission { id: ID, entrypoint: ENTRYPOINT }).await?;
    loop {
        let job = dashboard.job(ID).await?;
        match job.status {
            JobStatus::Pending | JobStatus::Running => sleep(Duration::from_millis(250)).await,
            JobStatus::Succeeded => return Ok(dashboard.job_logs(ID).await?),
            JobStatus::Failed | JobStatus::Stopped => {
                bail!("the job failed: {}", job.message.unwrap_or_default())
            }
        }
    }
}

async fn token(sandbox: &Sandbox) -> Result<Token> {
    let secret = Api::<Secret>::namespaced(sandbox.client()?, NAMESPACE).get(CLUSTER).await?;
    let stored = secret
        .data
        .unwrap_or_default()
        .remove("auth_token")
        .context("the cluster's Secret has no token")?;
    Ok(Token::new(&stored.0)?)
}
