//! The operator's cleanup Job, run once, for a Redis that only a pod can reach.

use anyhow::{Context, Result, bail};
use jiff::Timestamp;
use k8s_openapi::api::batch::v1::Job;
use k8s_openapi::api::core::v1::{Pod, Secret, ServiceAccount};
use kube::api::ListParams;
use ray_client::redis::job::{Exit, ORDER_VARIABLE, Order, SCRIPT};
use ray_client::redis::{Error, Marker};
use rayward_operator::{Live, RedisKeys};
use rayward_plan::redis::{CleanupJob, JobProgress};
use serde_json::Value;
use tokio::time::sleep;

use super::guard::Claim;
use crate::rescue::free::{POLL, Rescuer};

/// Never for a pinned name: a Job may start minutes late, and by then a new cluster may use it.
pub(super) fn might_do_better(rescuer: &Rescuer, claim: &Claim, error: Error) -> bool {
    let is_not_from_here = error.is_unreachable() || claim.storage().certificates.ca_file.is_some();
    is_not_from_here && rescuer.redis.may_use_job && !claim.is_pinned()
}

/// Fails unless the namespace would take the Job and its Secret.
pub(super) async fn rehearse(rescuer: &Rescuer, claim: &Claim) -> Result<()> {
    let (client, namespace) = (&rescuer.client, Some(claim.storage().namespace.as_str()));
    let plan = plan(claim);
    Live::of::<Job>(client, namespace).rehearse(&manifest(rescuer, claim, &plan).await).await?;
    let stand_in = serde_json::json!({"metadata": {"uid": claim.uid()}});
    Ok(Live::of::<Secret>(client, namespace).rehearse(&plan.secret(&stand_in, "")).await?)
}

pub(super) async fn run(rescuer: &Rescuer, claim: &Claim) -> Result<()> {
    let (storage, plan) = (claim.storage(), plan(claim));
    let (client, namespace) = (&rescuer.client, Some(storage.namespace.as_str()));
    let jobs = Live::of::<Job>(client, namespace);
    let job = jobs.create(&manifest(rescuer, claim, &plan).await).await;
    let job = job.context("cannot create a cleanup Job")?;
    let marker = Marker {
        installation: String::new(),
        cluster_uid: claim.uid().to_owned(),
        storage_namespace: storage.storage_namespace.clone(),
        namespace: storage.namespace.clone(),
        name: claim.name().to_owned(),
        kubernetes: None,
        keep: false,
        erasing: false,
    };
    let order = Order {
        target: &RedisKeys::target(storage),
        marker: &marker,
        not_after: CleanupJob::not_after(&job).as_second(),
        despite_markers: false,
        ca_file: storage.certificates.ca_file.as_deref(),
    };
    let outcome = async {
        Live::of::<Secret>(client, namespace).create(&plan.secret(&job, &order.to_json())).await?;
        wait(rescuer, claim, &plan).await
    };
    let outcome = outcome.await.context("the cleanup Job failed");
    // Its Secret goes with it. If this fails, both expire.
    let _ = jobs.delete(&job).await;
    outcome
}

/// The Job's own deadlines bound this.
async fn wait(rescuer: &Rescuer, claim: &Claim, plan: &CleanupJob<'_>) -> Result<()> {
    let (client, namespace) = (&rescuer.client, Some(claim.storage().namespace.as_str()));
    let its_pods = ListParams::default().labels(&plan.selector());
    loop {
        let job = Live::of::<Job>(client, namespace).get(&plan.name).await?;
        let job = job.context("it was deleted")?;
        let pods = Live::of::<Pod>(client, namespace).list(&its_pods).await?;
        match CleanupJob::progress(&job, &pods, Timestamp::now()) {
            JobProgress::Underway if Timestamp::now() < CleanupJob::not_after(&job) => {
                sleep(POLL).await
            }
            JobProgress::Stalled(_) | JobProgress::NeverStarted => bail!("its pod did not start"),
            JobProgress::Underway | JobProgress::Lost => bail!("it did not finish"),
            JobProgress::Exited(code) => match Exit::from_code(code) {
                Exit::Erased => return Ok(()),
                Exit::InUseElsewhere => bail!("another cluster has marked the storage namespace"),
                Exit::Untouched(why) => bail!(why),
                Exit::Unknown => bail!("it exited with {code}, and some keys may be gone"),
            },
        }
    }
}

/// Each has a new name, so that none that an interrupted run left is in the way.
fn plan(claim: &Claim) -> CleanupJob<'_> {
    CleanupJob::new(claim.storage(), claim.name(), &format!("{} {}", claim.uid(), Timestamp::now()))
}

/// The head's ServiceAccount may have gone with the cluster's other children.
async fn manifest(rescuer: &Rescuer, claim: &Claim, plan: &CleanupJob<'_>) -> Value {
    let storage = claim.storage();
    let mut account = storage.runner.service_account.as_deref();
    if let Some(name) = account {
        let accounts = Live::of::<ServiceAccount>(&rescuer.client, Some(&storage.namespace));
        let is_gone = matches!(accounts.get(name).await, Ok(None));
        account = account.filter(|_| !is_gone);
    }
    plan.job(SCRIPT, ORDER_VARIABLE, account)
}
