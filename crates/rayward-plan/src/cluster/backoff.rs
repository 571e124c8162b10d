//! The pause before a pod that has ended is replaced.
//!
//! A pod stays as long as its role had been failing when it was created. That doubles the pause with
//! each failure, and needs no counter that a restart of the operator could lose.

use jiff::{SignedDuration, Timestamp};

use super::Planner;
use super::members::{self, Members, later};
use super::status::{HEAD_READY, SUSPENDED};
use super::upgrade;
use crate::conditions;
use crate::pod::Pod;

/// The condition whose transition time says since when workers have been failing.
pub(super) const WORKER_BACKOFF: &str = "WorkerBackOff";

/// The minimum age at which a pod is replaced.
const SHORTEST_LIFE: SignedDuration = SignedDuration::from_secs(5);
const FIRST_HEAD_PAUSE: SignedDuration = SignedDuration::from_secs(10);
const LONGEST_PAUSE: SignedDuration = SignedDuration::from_mins(5);
/// The age at which a ready worker counts as having started successfully.
const SETTLED_AFTER: SignedDuration = SignedDuration::from_secs(30);

/// Returns the time until which an exited pod is kept, with its logs, or `None` if it may be
/// replaced now.
pub(super) fn held_until(planner: &Planner, pod: &Pod) -> Option<Timestamp> {
    let is_outdated = planner.blueprint.as_ref().is_ok_and(|it| upgrade::is_outdated(pod, it));
    let pause_end = match pod.is_head() {
        // The edit may be the fix.
        _ if is_outdated => None,
        true => head_pause_end(planner, pod),
        // The worker stays until the status has recorded its failure, or its successor would get no pause.
        false if has_ended_young(planner, pod) && workers_failing_since(planner).is_none() => {
            Some(later(planner.now, SignedDuration::from_secs(1)))
        }
        false => worker_pause_end(planner, pod),
    };
    Some(later(pod.created(), SHORTEST_LIFE)).max(pause_end).filter(|time| *time > planner.now)
}

/// When the pause of a head that keeps failing ends. The first head to fail has none.
pub(super) fn head_pause_end(planner: &Planner, head: &Pod) -> Option<Timestamp> {
    let unready_since = conditions::false_since(planner.conditions(), HEAD_READY)?;
    let resumed = conditions::false_since(planner.conditions(), SUSPENDED)?;
    let failing_for = head.created().duration_since(unready_since.max(resumed));
    let ended =
        head.ray_container().and_then(|ray| ray.exit()?.finished_at).unwrap_or(head.created());
    // The first head is made in the reconcile that sets the conditions, though maybe a moment later.
    (failing_for > SignedDuration::from_secs(2))
        .then(|| later(ended, failing_for.clamp(FIRST_HEAD_PAUSE, LONGEST_PAUSE)))
}

/// When an exited worker's pause ends. A worker's pause counts from its creation, so one that has
/// run for long is replaced at once.
fn worker_pause_end(planner: &Planner, worker: &Pod) -> Option<Timestamp> {
    let failing_for = worker.created().duration_since(workers_failing_since(planner)?);
    Some(later(worker.created(), failing_for.min(LONGEST_PAUSE)))
}

fn workers_failing_since(planner: &Planner) -> Option<Timestamp> {
    conditions::find(planner.conditions(), WORKER_BACKOFF).map(|it| it.last_transition_time.0)
}

fn has_ended_young(planner: &Planner, worker: &Pod) -> bool {
    worker.has_ended() && planner.now < later(worker.created(), LONGEST_PAUSE + SETTLED_AFTER)
}

/// Whether a young worker has ended, or its replacements have yet to start successfully.
pub(super) fn are_workers_failing(planner: &Planner, members: &Members) -> bool {
    if members.live_workers().any(|pod| has_ended_young(planner, pod)) {
        return true;
    }
    let Some(since) = workers_failing_since(planner) else { return false };
    let groups = planner.cluster.spec.worker_group_specs.iter();
    let wanted: i64 =
        groups.map(|it| i64::from(it.wanted_replicas()) * i64::from(it.hosts())).sum();
    let is_short = i64::try_from(members.live_workers().count()).is_ok_and(|live| live < wanted);
    let is_unproven =
        |pod: &Pod| pod.created() >= since && (!pod.is_ready() || planner.now < settled_at(pod));
    is_short || members.live_workers().any(is_unproven)
}

/// When time alone may end the workers' backoff.
pub(super) fn next_review(planner: &Planner, members: &Members) -> Option<Timestamp> {
    workers_failing_since(planner)?;
    members::live(&members.workers).map(settled_at).filter(|time| *time > planner.now).max()
}

fn settled_at(worker: &Pod) -> Timestamp {
    later(worker.created(), SETTLED_AFTER)
}
