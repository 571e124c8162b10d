//! What the operator's configuration adds to every pod.

use super::Blueprint;
use super::draft::Draft;
use super::group::Group;
use crate::json::JsonExt;

impl Blueprint<'_> {
    pub(super) fn add_defaults(&self, draft: &mut Draft, group: &Group) {
        let defaults = &self.settings.pod_defaults;
        for (map, entries) in [("labels", &defaults.labels), ("annotations", &defaults.annotations)]
        {
            for (key, value) in entries {
                draft.pod.default_at(&["metadata", map, key], value.as_str());
            }
        }
        for variable in &defaults.env {
            draft.ray.default_env(variable.clone());
        }
        let sidecars =
            if group.is_head() { &defaults.head_sidecars } else { &defaults.worker_sidecars };
        draft.sidecars.clone_from(sidecars);
    }
}
