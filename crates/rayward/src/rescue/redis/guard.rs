//! Whether a stuck cluster's keys may be erased. A leak is better than a loss.

#[cfg(test)]
pub(super) mod tests;

use anyhow::{Context, Result};
use jiff::Timestamp;
use k8s_openapi::api::core::v1::Pod as WholePod;
use kube::api::{ListParams, ObjectMeta};
use kube_lifecycle::ApiError;
use ray_client::redis::Marker;
use rayward_api::{RayCluster, keys};
use rayward_plan::Pod;
use rayward_plan::redis::{DebtView, Heads, Stage, Storage, is_kept, storage_namespaces_of};
use serde::Deserialize;
use serde_json::Value;

use crate::rescue::free::Rescuer;
use crate::rescue::kinds::Kind;

/// The debt that the ledger would have for the cluster.
pub(super) struct Claim(DebtView);

/// The RayClusters and head pods that exist.
pub(super) struct Survey {
    clusters: Vec<Value>,
    heads: Vec<Value>,
    /// Only the cluster's own namespace could be read.
    pub(super) is_partial: bool,
    now: Timestamp,
}

impl Survey {
    pub(super) async fn take(rescuer: &Rescuer, claim: &Claim) -> Result<Self> {
        match Self::within(rescuer, None).await {
            Err(error) if error.is_denial() => {
                Self::within(rescuer, Some(&claim.storage().namespace)).await
            }
            survey => survey,
        }
        .context("the clusters and heads that may use it cannot be listed")
    }

    async fn within(rescuer: &Rescuer, namespace: Option<&str>) -> Result<Self, ApiError> {
        let (client, all) = (&rescuer.client, ListParams::default());
        let heads = ListParams::default().labels(&format!("{}=head", keys::NODE_TYPE));
        Ok(Self {
            clusters: Kind::of::<RayCluster>().list(client, namespace, &all).await?,
            heads: Kind::of::<WholePod>().list(client, namespace, &heads).await?,
            is_partial: namespace.is_some(),
            now: Timestamp::now(),
        })
    }
}

impl Claim {
    pub(super) fn new(uid: &str, name: &str, storage: Storage) -> Self {
        Self(DebtView {
            uid: uid.to_owned(),
            name: name.to_owned(),
            storage,
            stage: Stage::Pending,
            deleted: None,
            asked: None,
            head_deleted: None,
        })
    }

    pub(super) fn storage(&self) -> &Storage {
        &self.0.storage
    }

    pub(super) fn uid(&self) -> &str {
        &self.0.uid
    }

    pub(super) fn name(&self) -> &str {
        &self.0.name
    }

    pub(super) fn is_pinned(&self) -> bool {
        self.storage().is_pinned(self.uid())
    }

    /// Says why not, unless only the cluster's own heads stand in the way.
    pub(super) fn check(&self, survey: &Survey, named: &[String]) -> Result<(), String> {
        let name = &self.storage().storage_namespace;
        let uses_it = |object: &&Value| storage_namespaces_of(object).contains(name);
        let is_other = |cluster: &&Value| {
            let Ok(meta) = ObjectMeta::deserialize(&cluster["metadata"]) else { return true };
            meta.uid.as_deref() != Some(self.uid())
                && (meta.deletion_timestamp.is_none() || is_kept(&meta))
        };
        let is_own = |head: &&Value| {
            let has_lost = |pod| self.0.has_lost_head([&pod], survey.now);
            self.state_of(head, survey.now) != Heads::Gone
                || Pod::deserialize(*head).is_ok_and(has_lost)
        };
        if let Some(cluster) = survey.clusters.iter().filter(is_other).find(uses_it) {
            return Err(format!("RayCluster {} has the same storage namespace", path(cluster)));
        }
        if let Some(head) = survey.heads.iter().filter(|it| !is_own(it)).find(uses_it) {
            return Err(format!("the head pod {} uses it", path(head)));
        }
        if let Some(head) =
            survey.heads.iter().find(|it| self.state_of(it, survey.now) == Heads::Staying)
        {
            return Err(format!("the head pod {} has no owner, and lives on", path(head)));
        }
        if self.is_pinned() && survey.is_partial {
            return Err(
                "it is pinned, and the clusters of other namespaces cannot be read".to_owned()
            );
        }
        if self.is_pinned() && !named.contains(name) {
            return Err("it is pinned, so it is erased only when a person names it with --storage-namespace".to_owned());
        }
        Ok(())
    }

    /// Takes the markers of its storage namespace.
    pub(super) fn check_markers(&self, markers: &[Marker]) -> Result<(), String> {
        if markers.iter().any(|marker| marker.cluster_uid != self.uid()) {
            Err("another cluster has marked it in that Redis, and may live elsewhere".to_owned())
        } else if markers.iter().any(|marker| marker.keep) {
            Err("a marker in that Redis asks to keep it".to_owned())
        } else {
            Ok(())
        }
    }

    /// How many of the cluster's own heads may still run.
    pub(super) fn count_heads(&self, survey: &Survey) -> usize {
        survey.heads.iter().filter(|it| self.state_of(it, survey.now) != Heads::Gone).count()
    }

    /// Another cluster's head counts as gone, and a pod that cannot be read as one that stays.
    pub(super) fn state_of(&self, head: &Value, now: Timestamp) -> Heads {
        Pod::deserialize(head).map_or(Heads::Staying, |pod| self.0.heads([&pod], now))
    }
}

fn path(object: &Value) -> String {
    let part = |key: &str| object["metadata"][key].as_str().unwrap_or_default();
    format!("{}/{}", part("namespace"), part("name"))
}
