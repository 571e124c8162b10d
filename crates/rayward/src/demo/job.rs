//! Runs a job through a cluster's dashboard.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use k8s_openapi::api::core::v1::Secret;
use kube::Api;
use ray_client::{Dashboard, JobStatus, Submission, Token};
use rayward_plan::cluster::TOKEN_KEY;
use rayward_sandbox::{Sandbox, Target};
use tokio::time::{sleep, timeout};

use super::{NAMESPACE, PATIENCE};

const POLL: Duration = Duration::from_millis(250);

/// Runs a job to its end, and returns what it printed.
pub(super) async fn run(
    sandbox: &Sandbox,
    cluster: &str,
    id: &str,
    entrypoint: &str,
) -> Result<String> {
    let service = Target::Service {
        namespace: NAMESPACE.to_owned(),
        name: format!("{cluster}-head-svc"),
        port: 8265,
    };
    let forward = sandbox.forward(&service, None)?;
    let dashboard =
        Dashboard::new(&forward.address().to_string(), Some(token(sandbox, cluster).await?))?;
    timeout(PATIENCE, run_to_end(&dashboard, &Submission { id, entrypoint }))
        .await
        .context("the job did not finish")?
}

async fn run_to_end(dashboard: &Dashboard, submission: &Submission<'_>) -> Result<String> {
    // A new head is ready a moment before its Service leads to it.
    while let Err(ray_client::Error::Unreachable(_)) = dashboard.job(submission.id).await {
        sleep(POLL).await;
    }
    dashboard.submit_job(submission).await?;
    loop {
        let job = dashboard.job(submission.id).await?;
        match job.status {
            JobStatus::Pending | JobStatus::Running => sleep(POLL).await,
            JobStatus::Succeeded => return Ok(dashboard.job_logs(submission.id).await?),
            JobStatus::Failed | JobStatus::Stopped => {
                bail!("the job failed: {}", job.message.unwrap_or_default())
            }
        }
    }
}

async fn token(sandbox: &Sandbox, cluster: &str) -> Result<Token> {
    let secret = Api::<Secret>::namespaced(sandbox.client()?, NAMESPACE).get(cluster).await?;
    let stored = secret
        .data
        .unwrap_or_default()
        .remove(TOKEN_KEY)
        .context("the cluster's Secret has no token")?;
    Ok(Token::new(&stored.0)?)
}
