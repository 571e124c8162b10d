//! Replaces workers that are at work: those that a rolling update has outdated, and those on a
//! draining node. Where it may, a group starts their successors first.

use super::{Group, Staying};
use crate::cluster::replicas::Replica;
use crate::cluster::rolling::{self, Roll};
use crate::cluster::{Plan, PollResult, poll, protection};
use crate::pod::Pod;

impl Group<'_> {
    /// How many replicas the group should have for now, beyond the `wanted` ones.
    pub(super) fn surge(&self, staying: &[Staying], wanted: usize) -> usize {
        let count = |test: fn(&Self, &Replica) -> bool| {
            staying.iter().filter(|(it, _)| test(self, it)).count()
        };
        let rolling =
            self.roll().map_or(0, |roll| roll.max_surge(wanted).min(count(Self::is_outdated)));
        rolling.max(count(Self::is_moving)).min(self.room_to_surge(wanted))
    }

    /// Evicts the replicas whose successors are far enough along.
    pub(super) fn evict_replaced(
        &self,
        staying: &[Staying],
        wanted: usize,
        surge: usize,
        plan: &mut Plan,
    ) {
        let all: Vec<_> = staying.iter().map(|(replica, _)| *replica).collect();
        let (mut moving, others): (Vec<&Replica>, Vec<_>) =
            all.iter().partition(|it| self.is_moving(it));
        let (why, outgoing) = if !moving.is_empty() {
            if surge > 0 {
                let available = others.iter().filter(|it| self.can_take_work(it)).count();
                moving.truncate((moving.len() + available).saturating_sub(wanted));
            } else if self.may_start.successors {
                // With no room for a successor, a worker stays until Ray says that it is idle.
                let result = poll::activity(self.planner, self.observed, plan);
                let PollResult::Activity(activity) = result else { return };
                let is_busy =
                    |pod: &Pod| pod.ip().is_some_and(|ip| activity.work_by_ip.contains_key(ip));
                moving.retain(|replica| !replica.pods().any(is_busy));
            } else {
                return;
            }
            ("their node is draining", moving)
        } else if let Some(roll) = self
            .roll()
            .filter(|_| self.may_start.successors && rolling::has_ready_head(self.cluster))
        {
            ("the rolling update replaces them", roll.next(&all, wanted, surge, self.hosts()))
        } else {
            return;
        };
        self.protection.evict(self.planner, why, outgoing.iter().flat_map(|it| it.pods()), plan);
    }

    pub(super) fn is_moving(&self, replica: &Replica) -> bool {
        replica.pods().any(|pod| self.protection.is_moving(pod))
    }

    pub(super) fn is_outdated(&self, replica: &Replica) -> bool {
        self.roll().is_some_and(|roll| replica.pods().any(|pod| roll.is_outdated(pod)))
    }

    fn roll(&self) -> Option<Roll<'_>> {
        Roll::of(self.planner, self.blueprint, self.spec)
    }

    /// Ray's autoscaler stops a worker at once, work and all, when a group is past `maxReplicas`.
    fn room_to_surge(&self, wanted: usize) -> usize {
        match self.may_start.surge {
            false => 0,
            true if self.planner.cluster.spec.is_autoscaling() => {
                self.replicas(self.spec.max_replicas).saturating_sub(wanted).min(wanted)
            }
            true => wanted,
        }
    }

    /// A service's worker becomes ready only once it has a Serve replica, so there running is enough.
    fn can_take_work(&self, replica: &Replica) -> bool {
        let serves = protection::origin(self.planner) == Some("RayService");
        let test = if serves { Pod::is_running } else { Pod::is_ready };
        replica.members.len() == self.hosts() && replica.pods().all(test)
    }
}
