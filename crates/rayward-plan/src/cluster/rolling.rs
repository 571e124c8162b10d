//! `RollingUpdate`: the workers of a changed group are replaced a few replicas at a time.
//!
//! Each worker carries a hash of its group, and a replica may go only while
//! enough of the others are ready, so an update whose pods do not become ready stops by itself.

use std::cmp::Reverse;

use jiff::{SignedDuration, Timestamp};
use rayward_api::WorkerGroupSpec;
use rayward_api::cluster::{UpgradeStrategy, UpgradeType};

use super::Planner;
use super::backoff::WORKER_BACKOFF;
use super::build::{Blueprint, GROUP_HASH};
use super::members::{self, Member, Members};
use super::replicas::Replica;
use crate::conditions;
use crate::pod::Pod;
use crate::pod_problem::{PodProblem, waiting_for};

pub(super) const UP_TO_DATE: &str = "WorkersUpToDate";
pub(super) const STALLED: &str = "RollingUpdateStalled";
/// How long a new worker with no visible problem may take to become ready. It is a Deployment's
/// default too.
const PATIENCE: SignedDuration = SignedDuration::from_mins(10);

/// The update of one group.
pub(super) struct Roll<'a> {
    strategy: &'a UpgradeStrategy,
    hash: &'a str,
}

impl<'a> Roll<'a> {
    /// Returns the group's update, or `None` unless the cluster asks for rolling updates.
    pub(super) fn of(
        planner: &'a Planner,
        blueprint: &'a Blueprint,
        group: &WorkerGroupSpec,
    ) -> Option<Self> {
        Some(Self { strategy: strategy(planner)?, hash: blueprint.group_hash(group)? })
    }

    /// The replicas to replace now, of those that stay in a group which wants `wanted`.
    pub(super) fn next<'r, 'p>(
        &self,
        staying: &[&'r Replica<'p>],
        wanted: usize,
        surge: usize,
        hosts: usize,
    ) -> Vec<&'r Replica<'p>> {
        let is_available = |it: &Replica| it.members.len() == hosts && it.pods().all(Pod::is_ready);
        let (mut outdated, current): (Vec<_>, Vec<_>) =
            staying.iter().partition(|it| it.pods().any(|pod| self.is_outdated(pod)));
        let size = wanted.max(staying.len().saturating_sub(surge));
        let unready = current.iter().filter(|it: &&&Replica| !is_available(it)).count();
        let allowed = self.strategy.max_unavailable_of(size).unwrap_or(1).max((surge == 0).into());
        // Outdated replicas that are unready come first, so they use up the allowance too.
        outdated.sort_by_key(|it| (is_available(it), Reverse(it.index())));
        outdated.truncate((allowed + staying.len()).saturating_sub(size + unready));
        outdated
    }

    pub(super) fn max_surge(&self, wanted: usize) -> usize {
        self.strategy.max_surge_of(wanted).unwrap_or(0)
    }

    /// Whether a worker needs replacing. One without a hash was created by KubeRay from an unknown
    /// spec. It is replaced too, or the edit that came with the strategy would be lost.
    pub(super) fn is_outdated(&self, pod: &Pod) -> bool {
        pod.annotation(GROUP_HASH) != Some(self.hash)
    }
}

/// How far the update of a cluster has come.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Progress {
    Done,
    /// The update's tally, and the time at which it stalls if nothing changes.
    Underway(String, Option<Timestamp>),
    Stalled(String),
}

impl Progress {
    /// The progress and the groups that are being updated, or `None` unless the cluster asks for rolling updates.
    pub(super) fn of(
        planner: &Planner,
        members: &Members,
        create_error: Option<&str>,
    ) -> Option<(Self, Vec<String>)> {
        let blueprint = planner.blueprint.as_ref().ok()?;
        strategy(planner)?;
        let stored = conditions::find(planner.conditions(), UP_TO_DATE);
        let (mut groups, mut tallies, mut unready) = (Vec::new(), Vec::new(), Vec::new());
        for group in &planner.cluster.spec.worker_group_specs {
            let (name, roll) = (&group.group_name, Roll::of(planner, blueprint, group)?);
            let own = members.workers.iter().filter(|it| it.group() == name && !it.is_lost());
            let (outdated, current): (Vec<Member>, Vec<_>) =
                own.partition(|it| roll.is_outdated(it.pod));
            let ready = members::live(&current).filter(|pod| pod.is_ready()).count();
            let wanted = group.wanted_replicas().saturating_mul(group.hosts());
            let wanted = usize::try_from(wanted).unwrap_or(0);
            // A group's update ends once its last pods are ready, and later trouble is not the update's.
            let status = planner.cluster.status.as_ref();
            let has_begun = status.is_some_and(|it| it.updating_groups.contains(name));
            if !outdated.is_empty() || (has_begun && ready < wanted) {
                groups.push(name.clone());
                tallies.push(format!(
                    "{ready} of {wanted} workers of group {name} are updated and ready"
                ));
                unready.extend(members::live(&current).filter(|pod| !pod.is_ready()));
            }
        }
        if tallies.is_empty() {
            return Some((Self::Done, groups));
        }

        let tally = tallies.join("; ");
        let stalls_at = |pod: &Pod| members::later(pod.created(), PATIENCE);
        let hindered = unready.iter().find(|pod| {
            PodProblem::of(pod).is_some() || pod.cannot_start() || stalls_at(pod) <= planner.now
        });
        let obstacle = match hindered {
            Some(pod) => Some(waiting_for(pod)),
            None if !has_ready_head(members) => Some("the head is not ready".to_owned()),
            None => create_error.map(str::to_owned),
        };
        // A pod that fails and is replaced looks new for a while. That is no progress.
        let unmoved = stored.filter(|it| {
            it.reason == STALLED
                && it.observed_generation == planner.cluster.metadata.generation
                && conditions::find(planner.conditions(), WORKER_BACKOFF).is_some()
                && !has_progressed(planner, members)
        });
        let progress = match (obstacle, unmoved) {
            (Some(why), _) => Self::Stalled(format!("{tally}, and the update has stopped: {why}")),
            (None, Some(stored)) => Self::Stalled(stored.message.clone()),
            (None, None) => Self::Underway(tally, unready.into_iter().map(stalls_at).min()),
        };
        Some((progress, groups))
    }
}

/// Whether more workers are ready than the stored status counts.
fn has_progressed(planner: &Planner, members: &Members) -> bool {
    let stored = planner.cluster.status.as_ref().map_or(0, |it| it.ready_worker_replicas);
    let ready = members.live_workers().filter(|pod| pod.is_ready()).count();
    usize::try_from(stored).is_ok_and(|stored| ready > stored)
}

/// Whether a head is ready. Without one, no new worker could join.
pub(super) fn has_ready_head(members: &Members) -> bool {
    members::live(&members.heads).any(Pod::is_ready)
}

fn strategy<'a>(planner: &'a Planner) -> Option<&'a UpgradeStrategy> {
    let strategy = planner.cluster.spec.upgrade_strategy.as_ref();
    strategy.filter(|it| it.type_ == Some(UpgradeType::RollingUpdate))
}
