//! Admission by Kueue, which clears `rayClusterConfig.suspend` and sets where the pods may run in
//! the same edit.

use rayward_api::keys::KUEUE_PREFIX;

use super::source::{Fit, Source};
use super::{Member, Planner};

/// Whether a cluster was evicted from other nodes than the service is now admitted to. If it came
/// back until its successor served, it would run there on no quota.
pub(super) fn is_displaced(planner: &Planner, member: &Member) -> bool {
    let wanted = &planner.service.spec.ray_cluster_config;
    let is_queued = || {
        let on_pods = wanted.head_group_spec.template.view().labels;
        let mut labels = planner.service.metadata.labels.iter().flatten().chain(&on_pods);
        labels.any(|(key, _)| key.starts_with(KUEUE_PREFIX))
    };
    member.cluster.spec.suspend
        && !wanted.suspend
        && is_queued()
        && Source::behind(planner, member).fit(wanted) == Fit::Different
}
