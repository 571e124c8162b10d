//! Decides whether a status needs writing, and what to write.

use rayward_api::service::RayServiceStatus;
use serde_json::{Value, json};

use crate::merge_patch;

/// The merge patch that turns the stored status into the new one, or `None` when nothing that
/// matters has changed.
pub fn status_patch(stored: Option<&RayServiceStatus>, new: &RayServiceStatus) -> Option<Value> {
    let stored = stored.cloned().unwrap_or_default();
    (comparable(&stored) != comparable(new))
        .then(|| merge_patch::between(&json!(stored), &json!(new)))?
}

/// Leaves out times of writing, and the fields that KubeRay's CRD drops.
fn comparable(status: &RayServiceStatus) -> RayServiceStatus {
    let mut status = status.clone();
    status.last_update_time = None;
    for block in [&mut status.active_service_status, &mut status.pending_service_status] {
        let cluster = &mut block.ray_cluster_status;
        (cluster.last_update_time, cluster.phase, cluster.restarts) = (None, None, None);
    }
    status
}
