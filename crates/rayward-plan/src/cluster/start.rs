//! The one place that says whether a head or a worker group may get new pods.

use std::collections::BTreeSet;

use rayward_api::keys;

use super::members::{self, Members};
use super::safeguards::Safeguards;
use super::suspension::Suspension;
use super::{Observed, Planner, children, head};
use crate::gang::plan::GangPlan;
use crate::parent::is_queued;

/// Which pods of a cluster may be created in this reconcile.
#[expect(clippy::struct_excessive_bools, reason = "each answers a question of its own")]
pub(super) struct MayStart {
    /// Whether the cluster should have pods at all: it is not suspended or paused, and waits for no
    /// predecessor.
    pub(super) any: bool,
    /// Whether a head is missing, and nothing holds it back.
    pub(super) head: bool,
    /// Whether a pod that is deleted for an edit can be replaced at once.
    pub(super) successors: bool,
    /// Whether a group may briefly have more pods than it wants. Kueue and gang schedulers reserve no room for that.
    pub(super) surge: bool,
    workers: bool,
    /// The groups that wait for a certificate or a NetworkPolicy.
    held_groups: BTreeSet<String>,
}

impl MayStart {
    pub(super) fn of(
        planner: &Planner,
        observed: &Observed,
        members: &Members,
        safeguards: &Safeguards,
        gang: &GangPlan,
    ) -> Self {
        let any = !planner.is_deleting()
            && !crate::pause::is_paused(&planner.cluster.metadata)
            && Suspension::of(planner) == Suspension::Off
            && members.leftover.is_none();
        let held_groups = safeguards.held_groups();
        let head = any
            && !gang.holds_pods
            && members.head().is_none()
            && !head::is_final(planner)
            && members::lost_beyond_allowance(&members.heads, 1) == 0
            && members.unfit_claim.is_none()
            && members.serving_lost_head.is_none()
            && !held_groups.contains(keys::HEAD_GROUP_NAME)
            && !observed.cleanup.is_some_and(|it| it.reason.holds_head())
            && !children::head_awaits_selector(planner, observed);
        // Under a quota, a worker that came first would take the head's place and wait for it for ever.
        let has_head = head || members::live(&members.heads).next().is_some();
        Self {
            any,
            head,
            successors: !gang.holds_pods && held_groups.is_empty(),
            surge: !is_queued(&planner.cluster.metadata)
                && crate::gang::scheduler(planner.settings).is_none(),
            workers: any && !gang.holds_pods && has_head,
            held_groups,
        }
    }

    pub(super) fn group(&self, name: &str) -> bool {
        self.workers && !self.held_groups.contains(name)
    }
}
