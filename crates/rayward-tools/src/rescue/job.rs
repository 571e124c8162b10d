//! Stops the job that a stuck RayJob has running on a shared cluster.

use std::fmt;

use anyhow::{Result, anyhow, bail, ensure};
use kube::api::ListParams;
use kube_lifecycle::Objects;
use rayward_api::job::JobStatus;
use rayward_api::{RayCluster, RayJob};
use rayward_operator::{RunningJob, Stopping};
use rayward_plan::job::SharedJob;
use serde::Deserialize;
use tokio::time::{Instant, sleep};

use super::free::{POLL, Rescuer};
use super::stuck::Stuck;
use super::task::{CleanupTask, Leak};
use crate::text::quote;

/// A stop is the plan to stop a job that runs on a shared cluster.
pub struct Stop(RunningJob);

pub(super) async fn plan(rescuer: &Rescuer, stuck: &Stuck) -> CleanupTask {
    examine(rescuer, stuck).await.unwrap_or_else(|error| {
        let id = stuck.object["status"]["jobId"].as_str().unwrap_or("JOB-ID");
        CleanupTask::Leave(
            leak("its job, if that still runs".to_owned(), id, &format!("{error:#}")).passing(),
        )
    })
}

async fn examine(rescuer: &Rescuer, stuck: &Stuck) -> Result<CleanupTask> {
    if rescuer.is_terminating(stuck.namespace()).await {
        return Ok(CleanupTask::nothing("its cluster goes with the namespace"));
    }
    // The decoder's error may quote a password.
    let job = RayJob::deserialize(&stuck.object).map_err(|_| anyhow!("its spec cannot be read"))?;
    let status = job.status.clone().unwrap_or_default();
    if status.job_status.as_ref().is_some_and(JobStatus::is_final) {
        return Ok(CleanupTask::nothing("its job has ended"));
    }
    let Some(name) = job.spec.selected_cluster() else {
        return Ok(CleanupTask::nothing(
            "its own cluster is deleted after it, and may get stuck in its turn",
        ));
    };
    let name = status.ray_cluster_name.as_deref().unwrap_or(name);
    let cluster =
        Objects::of::<RayCluster>(&rescuer.client, Some(stuck.namespace())).get(name).await?;
    let cluster = cluster.map(RayCluster::deserialize).transpose();
    let cluster = cluster.map_err(|_| anyhow!("its cluster's spec cannot be read"))?;
    // A later cluster with the same name runs other people's jobs.
    let cluster =
        cluster.filter(|it| it.metadata.creation_timestamp <= job.metadata.deletion_timestamp);
    let Some(cluster) = cluster else { return Ok(CleanupTask::nothing("its cluster is gone")) };
    let Some(shared) = SharedJob::of(&job, &cluster) else {
        return Ok(CleanupTask::nothing("it never submitted a job"));
    };
    Ok(match claimant(rescuer, &shared).await? {
        Some(heir) => CleanupTask::Nothing(format!("RayJob {heir} has taken its job over")),
        None => CleanupTask::Stop(Stop(RunningJob(shared))),
    })
}

impl Stop {
    pub(super) async fn carry_out(&self, rescuer: &Rescuer) -> Result<String> {
        let (Self(running), deadline) = (self, Instant::now() + rescuer.patience);
        let job = &running.0;
        loop {
            if let Some(heir) = claimant(rescuer, job).await? {
                bail!("RayJob {heir} has taken {job} over");
            }
            let stopping = running.stop(&rescuer.client).await;
            match stopping.map_err(|failure| anyhow!("cannot stop {job}: {failure}"))? {
                Stopping::Ended => return Ok(format!("{job} has stopped")),
                Stopping::Unknown => return Ok(format!("Ray has no {job}")),
                Stopping::NoCluster => return Ok(format!("{job} goes with its cluster")),
                Stopping::Underway => {
                    ensure!(Instant::now() < deadline, "{job} has not stopped yet")
                }
            }
            sleep(POLL).await;
        }
    }

    pub(super) fn leak(&self, why: &str) -> Leak {
        let Self(RunningJob(job)) = self;
        leak(job.to_string(), &job.job_id, why)
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "stop {}", self.0.0)
    }
}

/// The name of another RayJob that follows the same job in Ray.
async fn claimant(rescuer: &Rescuer, job: &SharedJob) -> Result<Option<String>> {
    let jobs = Objects::of::<RayJob>(&rescuer.client, Some(&job.namespace));
    let jobs = jobs.list(&ListParams::default()).await?;
    let mut jobs = jobs.iter().filter_map(|it| RayJob::deserialize(it).ok());
    Ok(jobs.find(|it| job.is_claimed_by(it)).and_then(|it| it.metadata.name))
}

fn leak(what: String, id: &str, why: &str) -> Leak {
    let remedy = format!("in the cluster's head pod: ray job stop -- {}", quote(id));
    Leak { what, why: why.to_owned(), remedy, may_pass: false }
}
