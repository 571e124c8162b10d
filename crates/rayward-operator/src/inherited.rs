//! Removes the finalizers that KubeRay left, without waiting for a deletion.

use kube_lifecycle::{Cache, Controller, Kind, Next, Term};

/// Removes `finalizer` from every object. This needs only metadata, so no spec or setting can leave
/// the finalizer stuck.
pub(crate) async fn release<K: Kind>(term: Term, objects: Cache<K>, finalizer: &'static str) {
    let controller = Controller::new(&term, objects.clone());
    let release = move |object: std::sync::Arc<_>| {
        let objects = objects.clone();
        async move {
            let Err(error) = objects.remove_finalizers(&object, &[finalizer]).await else {
                return Next::Idle;
            };
            tracing::warn!(%error, "cannot remove the finalizer {finalizer}; retrying");
            Next::Retry { within: None }
        }
    };
    controller.run(release).await;
}
