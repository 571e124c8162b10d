//! Ray's autoscaler puts a finalizer on an idle cluster just before it deletes it.

use kube_lifecycle::{ApiError, Event, Object};
use rayward_api::RayCluster;
use rayward_api::keys::IDLE_FINALIZER;

use super::Reconciler;

impl Reconciler {
    /// Removes the idle finalizer as soon as it is seen, so that it is not left behind if the
    /// deletion is denied. This needs only metadata. Returns whether the finalizer was there.
    pub(super) async fn remove_idle_finalizer(
        &self,
        object: &Object<RayCluster>,
    ) -> Result<bool, ApiError> {
        if !object.meta().finalizers.iter().flatten().any(|name| name == IDLE_FINALIZER) {
            return Ok(false);
        }
        self.clusters.remove_finalizers(object, &[IDLE_FINALIZER]).await?;
        let note = "Ray's autoscaler found the cluster idle, and deletes it";
        self.recorder.publish(object, &Event::normal("Delete", "IdleTermination", note)).await;
        Ok(true)
    }
}
