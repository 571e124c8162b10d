//! Finds the Ray object that a `KIND/NAME` means.

use anyhow::{Context, Result};
use kube::Client;
use kube::core::ApiResource;
use kube_lifecycle::Objects;
use rayward_api::{RayCluster, RayCronJob, RayJob, RayService};
use rayward_plan::job::SharedJob;
use rayward_plan::{DashboardAccess, Settings};
use serde::Deserialize;
use serde_json::Value;

use crate::rescue::kinds::Reference;
use crate::text::safe;

pub(crate) fn kinds() -> [ApiResource; 4] {
    [
        ApiResource::erase::<RayCluster>(&()),
        ApiResource::erase::<RayJob>(&()),
        ApiResource::erase::<RayService>(&()),
        ApiResource::erase::<RayCronJob>(&()),
    ]
}

/// Reads the object, and fails with a remedy if there is none.
pub async fn get(client: &Client, namespace: &str, reference: &Reference) -> Result<Value> {
    let typed = reference.kind.to_lowercase();
    let typed = typed.trim_end_matches(".ray.io");
    let kind =
        kinds().into_iter().find(|it| it.plural == typed || it.kind.eq_ignore_ascii_case(typed));
    let kind = kind.with_context(|| {
        format!(
            "{} is not one of Ray's kinds; give raycluster, rayjob, rayservice or raycronjob",
            safe(typed)
        )
    })?;
    let title = format!("{} {namespace}/{}", kind.kind, safe(&reference.name));
    let found = Objects::new(client, kind, Some(namespace)).get(&reference.name).await;
    found
        .with_context(|| format!("cannot read {title}"))?
        .with_context(|| format!("there is no {title}; check the name and -n"))
}

/// Where a cluster's dashboard is, once its head has an address.
pub(crate) fn dashboard_access(cluster: &Value) -> Option<DashboardAccess> {
    SharedJob::access(&RayCluster::deserialize(cluster).ok()?, &Settings::default())
}

pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub(crate) fn condition<'a>(status: &'a Value, kind: &str) -> Option<&'a Value> {
    items(&status["conditions"]).iter().find(|it| it["type"] == kind)
}

pub(crate) fn true_condition<'a>(status: &'a Value, kind: &str) -> Option<&'a Value> {
    items(&status["conditions"]).iter().find(|it| it["type"] == kind && it["status"] == "True")
}

pub(crate) fn time(value: &Value) -> Option<jiff::Timestamp> {
    value.as_str()?.parse().ok()
}
