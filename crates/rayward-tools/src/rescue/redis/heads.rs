//! Deletes a stuck cluster's head pods. The keys cannot be erased while a head runs, and the
//! garbage collector would wait for the finalizer.

use anyhow::{Context, Result, ensure};
use k8s_openapi::api::core::v1::Pod;
use kube::api::ListParams;
use kube_lifecycle::ApiError;
use kube_lifecycle::Objects;
use rayward_api::keys;
use serde::Deserialize;
use serde_json::Value;
use tokio::time::{Instant, sleep};

use crate::rescue::free::{POLL, Rescuer};
use crate::rescue::stuck::Stuck;

/// The heads that the cluster owns.
pub(super) async fn list(rescuer: &Rescuer, stuck: &Stuck) -> Result<Vec<Value>, ApiError> {
    // Not by the cluster's name, which may be too long for a label.
    let params = ListParams::default().labels(&format!("{}=head", keys::NODE_TYPE));
    let mut heads =
        Objects::of::<Pod>(&rescuer.client, Some(stuck.namespace())).list(&params).await?;
    heads.retain(|head| {
        let mut owners = head["metadata"]["ownerReferences"].as_array().into_iter().flatten();
        owners.any(|owner| owner["uid"] == stuck.uid())
    });
    Ok(heads)
}

/// Deletes the heads with their own grace period, and waits until they are gone or have shut down.
pub(super) async fn remove(rescuer: &Rescuer, stuck: &Stuck) -> Result<()> {
    let deadline = Instant::now() + rescuer.patience;
    loop {
        let heads = list(rescuer, stuck).await.context("cannot list its head pods")?;
        if heads
            .iter()
            .all(|head| rayward_plan::Pod::deserialize(head).is_ok_and(|it| it.has_shut_down()))
        {
            return Ok(());
        }
        for head in heads.iter().filter(|head| head["metadata"]["deletionTimestamp"].is_null()) {
            let pods = Objects::of::<Pod>(&rescuer.client, Some(stuck.namespace()));
            let [name, uid] =
                ["name", "uid"].map(|key| head["metadata"][key].as_str().unwrap_or_default());
            pods.delete(name, uid).await.context("cannot delete its head pod")?;
        }
        ensure!(
            Instant::now() < deadline,
            "its head pod is still terminating, and may write to Redis until it has gone"
        );
        sleep(POLL).await;
    }
}
