//! A stuck cluster's head pods. The garbage collector waits for the finalizer, and the keys for the head.

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use k8s_openapi::api::core::v1::Pod;
use kube::api::ListParams;
use kube_lifecycle::ApiError;
use rayward_api::keys;
use rayward_operator::Live;
use rayward_plan::redis::Heads;
use serde_json::Value;
use tokio::time::{Instant, sleep};

use super::guard::Claim;
use crate::rescue::free::{POLL, Rescuer};
use crate::rescue::stuck::Stuck;

/// The heads that the cluster owns.
pub(super) async fn list(rescuer: &Rescuer, stuck: &Stuck) -> Result<Vec<Value>, ApiError> {
    // Not by the cluster's name, which may be too long for a label.
    let params = ListParams::default().labels(&format!("{}=head", keys::NODE_TYPE));
    let mut heads = Live::of::<Pod>(&rescuer.client, Some(stuck.namespace())).list(&params).await?;
    heads.retain(|head| {
        let mut owners = head["metadata"]["ownerReferences"].as_array().into_iter().flatten();
        owners.any(|owner| owner["uid"] == stuck.uid())
    });
    Ok(heads)
}

/// Deletes them with their own grace period, and waits until none can still run.
pub(super) async fn remove(rescuer: &Rescuer, stuck: &Stuck, claim: &Claim) -> Result<()> {
    let deadline = Instant::now() + rescuer.patience;
    loop {
        let mut heads = list(rescuer, stuck).await.context("cannot list its head pods")?;
        heads.retain(|head| claim.state_of(head, Timestamp::now()) != Heads::Gone);
        if heads.is_empty() {
            return Ok(());
        }
        for head in heads.iter().filter(|head| head["metadata"]["deletionTimestamp"].is_null()) {
            let pods = Live::of::<Pod>(&rescuer.client, Some(stuck.namespace()));
            pods.delete(head).await.context("cannot delete its head pod")?;
        }
        ensure!(
            Instant::now() < deadline,
            "its head pod is still terminating, and counts as gone only a minute after its grace period"
        );
        sleep(POLL).await;
    }
}
