//! Runs the cleanup Job once, for a Redis that only a pod can reach.

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use ray_client::redis::Error;
use rayward_cleanup::{JobDriver, Outcome, marker_of};
use rayward_plan::redis::CleanupJob;
use tokio::time::sleep;

use super::Keys;
use crate::rescue::free::{POLL, Rescuer};

/// Whether to try a Job after this connection error. Never for a pinned name: a Job may start
/// minutes late, and by then a new cluster may use it.
pub(super) fn might_do_better(rescuer: &Rescuer, keys: &Keys, error: Error) -> bool {
    let is_not_from_here = error.is_unreachable() || keys.storage.certificates.ca_file.is_some();
    is_not_from_here && rescuer.redis.may_use_job && !keys.is_pinned()
}

/// The driver for a new Job. Each has a new name, so that one left by an interrupted run is not in the way.
pub(super) fn driver<'a>(rescuer: &'a Rescuer, keys: &'a Keys) -> JobDriver<'a> {
    let id = format!("{} {}", keys.cluster.uid, Timestamp::now());
    JobDriver::new(&rescuer.client, &keys.cluster, &keys.storage, &id)
}

pub(super) async fn run(rescuer: &Rescuer, keys: &Keys) -> Result<Outcome> {
    let driver = driver(rescuer, keys);
    let job = driver.create().await.context("cannot create it")?;
    let follow = async {
        driver.create_order(&job, &marker_of(&keys.cluster, &keys.storage), &[], false).await?;
        loop {
            if let Some(outcome) = driver.poll().await?.context("it was deleted")?.outcome {
                return Ok(outcome);
            }
            ensure!(Timestamp::now() < CleanupJob::not_after(&job), "it did not finish");
            sleep(POLL).await;
        }
    };
    let outcome = follow.await;
    driver.remove(&job).await;
    outcome
}
