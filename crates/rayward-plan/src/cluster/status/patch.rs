//! Decides whether a status needs writing, and what to write.

use rayward_api::RayClusterStatus;
use serde_json::{Value, json};

use crate::merge_patch;

/// Whether the installed CRD stores `phase` and `restarts`. KubeRay's drops them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ExtraStatusFields {
    /// They are stored, or nothing has been written yet.
    #[default]
    Kept,
    /// They are dropped, so their absence is no reason to write.
    Pruned,
}

impl ExtraStatusFields {
    /// Infers this from the status that came back from a write.
    pub fn after_write(stored: Option<&RayClusterStatus>) -> Self {
        if stored.is_some_and(|status| status.phase.is_some()) { Self::Kept } else { Self::Pruned }
    }
}

/// The merge patch that turns the stored status into the new one, or `None` when that would change
/// nothing.
pub fn status_patch(
    stored: Option<&RayClusterStatus>,
    new: &RayClusterStatus,
    extra_fields: ExtraStatusFields,
) -> Option<Value> {
    if stored == Some(new) {
        return None;
    }
    let stored = stored.cloned().unwrap_or_default();
    let mut effective = new.clone();
    effective.last_update_time.clone_from(&stored.last_update_time);
    // An older CRD prunes this field. A condition changes along with it, so it needs no write of its own.
    if effective.expiry_time.is_some() && stored.expiry_time.is_none() {
        effective.expiry_time = None;
    }
    if extra_fields == ExtraStatusFields::Pruned && stored.phase.is_none() {
        (effective.phase, effective.restarts) = (None, None);
    }
    // Own fields are sent even where they were pruned, so that an upgraded CRD is noticed.
    (effective != stored).then(|| merge_patch::between(&json!(stored), &json!(new))).flatten()
}
