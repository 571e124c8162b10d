//! Chooses the replicas that a scale-down removes.

use std::cmp::Reverse;

use super::{Group, Staying};
use crate::Part;
use crate::cluster::replicas::Replica;
use crate::cluster::{Plan, PollResult, poll, rolling};
use crate::pod::{Container, Pod};

impl Group<'_> {
    /// Deletes the surplus, and takes it out of `staying`. Replicas that are not running go first, then
    /// those that would be replaced anyway, and then those with the fewest tasks and actors.
    pub(super) fn scale_down(
        &self,
        staying: &mut Vec<Staying>,
        wanted: usize,
        surge: usize,
        plan: &mut Plan,
    ) {
        let kept = self.ceiling(wanted).saturating_add(surge);
        if staying.len() <= kept {
            return;
        }
        let running = staying.iter().filter(|(it, _)| it.pods().all(Pod::is_running)).count();
        let has_choice = kept > 0 && running > kept && rolling::has_ready_head(self.cluster);
        let activity = match has_choice.then(|| poll::activity(self.planner, self.observed, plan)) {
            // The poller gives up on a silent dashboard within seconds.
            Some(PollResult::Pending) => return,
            Some(PollResult::Activity(activity)) => Some(activity),
            _ => None,
        };
        let work = |replica: &Replica| -> usize {
            replica.pods().filter_map(|pod| activity?.work_by_ip.get(pod.ip()?)).sum()
        };
        staying.sort_by_cached_key(|(replica, vacancies)| {
            let all = |test: fn(&Pod) -> bool| replica.pods().all(test);
            let is_replaced = self.is_moving(replica) || self.is_outdated(replica);
            let worth = (
                vacancies.is_empty(),
                all(Pod::is_running),
                !is_replaced,
                work(replica),
                all(Pod::is_ready),
            );
            (Reverse(worth), replica.index())
        });
        let group = &self.spec.group_name;
        let why = if self.spec.suspend {
            format!("group {group} is suspended")
        } else {
            format!("group {group} is scaled down from {} to {wanted}", staying.len())
        };
        let surplus = staying.split_off(kept);
        plan.delete(Part::WorkerPod, &why, surplus.iter().flat_map(|(replica, _)| replica.pods()));
    }

    /// The most replicas that may stay. Ray's autoscaler knows which workers are idle, and enforces
    /// `maxReplicas` itself. It stalls if a worker that it asked for goes before it has seen it.
    fn ceiling(&self, wanted: usize) -> usize {
        let autoscaler = self.cluster.head().and_then(|head| head.pod.container("autoscaler"));
        let ray_chooses = self.planner.cluster.spec.is_autoscaling()
            && !self.planner.settings.random_pod_delete
            && !autoscaler.is_some_and(Container::is_down);
        if ray_chooses { self.replicas(i32::MAX) } else { wanted }
    }
}
