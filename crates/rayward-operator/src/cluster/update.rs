//! Edits by `update`, for the kinds on which KubeRay's roles give no `patch`.

use kube::Client;
use kube::core::ApiResource;
use kube_lifecycle::{ApiError, Cache, Object};
use rayward_plan::{Child, ChildKind, merged};
use serde_json::Value;

use kube_lifecycle::Objects;

/// Applies a merge patch, unless the child has changed. Returns whether that made a difference.
pub(super) async fn update(
    client: &Client,
    cache: &Cache<Child>,
    kind: ChildKind,
    child: &Object<Child>,
    patch: Value,
) -> Result<bool, ApiError> {
    let (namespace, name) = (child.namespace(), child.name());
    let live = Objects::new(client, ApiResource::from_gvk(&kind.gvk()), namespace);
    let version = child.meta().resource_version.as_deref();
    // The cache may hold its metadata alone.
    let whole = live.get(name).await?;
    let Some(whole) = whole.filter(|it| it["metadata"]["resourceVersion"].as_str() == version)
    else {
        return Ok(false);
    };
    live.replace(name, &merged(whole, patch)).await?;
    // This also shows the write in the cache, ahead of the watch.
    let updated = cache.read(namespace, name).await?;
    Ok(updated.is_some_and(|it| it.meta().resource_version.as_deref() != version))
}
