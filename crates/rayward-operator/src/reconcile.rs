//! Helpers that every controller's reconcile uses.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use kube_lifecycle::{ApiError, Cache, Kind, Next, Object};
use rayward_api::Problem;
use serde_json::json;

/// Returns the object's body. If that does not decode, it returns only what reporting and
/// suspending need, and the field at fault.
pub(crate) fn decode_partial<K: Kind + Clone + Default>(
    object: &Object<K>,
) -> (Cow<'_, K>, Option<Problem>) {
    let undecodable = match object.body() {
        Ok(body) => return (Cow::Borrowed(body), None),
        Err(undecodable) => undecodable,
    };
    let (spec, status) = (&undecodable.json()["spec"], &undecodable.json()["status"]);
    let spec = json!({
        "suspend": spec["suspend"] == true, "idleSuspend": spec["idleSuspend"] == true,
        "managedBy": spec["managedBy"].as_str(),
    });
    let with_status = |status| {
        serde_json::from_value(json!({"metadata": {}, "spec": spec, "status": status})).ok()
    };
    let mut body: K = with_status(Some(status)).or_else(|| with_status(None)).unwrap_or_default();
    *body.meta_mut() = object.meta().clone();
    // The decoder's error may quote the value, which could be a password.
    let problem = Problem::new(
        undecodable.path(),
        "the value is not valid for this field",
        "see `kubectl explain` for the field",
    );
    (Cow::Owned(body), Some(problem))
}

/// Returns the bodies of the objects that decode.
pub(crate) fn bodies<K: Kind>(objects: &[Arc<Object<K>>]) -> Vec<&K> {
    objects.iter().filter_map(|object| object.body().ok()).collect()
}

/// Asks the API server whether the cached object has the latest `resourceVersion`.
///
/// Children's watch events can arrive before their parent's. Without this read, the children of a
/// deleted or suspended parent would be created again.
pub(crate) async fn is_current<K: Kind>(
    cache: &Cache<K>,
    cached: &Object<K>,
) -> Result<bool, ApiError> {
    let live = cache.read(cached.namespace(), cached.name()).await?;
    Ok(live.is_some_and(|live| live.meta().resource_version == cached.meta().resource_version))
}

pub(crate) fn until(time: Timestamp) -> Duration {
    Duration::try_from(Timestamp::now().duration_until(time)).unwrap_or_default()
}

pub(crate) fn next(within: Option<Duration>, must_retry: bool) -> Next {
    if must_retry { Next::Retry { within } } else { within.map_or(Next::Idle, Next::After) }
}
