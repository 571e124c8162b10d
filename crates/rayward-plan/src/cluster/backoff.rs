//! The pause before a pod that has ended is replaced.
//!
//! A pod stays as long as its role had been failing when it was created. That doubles the pause with
//! each failure, and needs no counter that a restart of the operator could lose.

use jiff::{SignedDuration, Timestamp};

use super::Pass;
use super::members::{self, Members, later};
use super::status::{HEAD_READY, SUSPENDED};
use super::upgrade;
use crate::conditions;
use crate::pod::Pod;

/// The condition whose transition time says since when workers have been failing.
pub(super) const WORKER_BACKOFF: &str = "WorkerBackOff";

/// No pod is replaced younger than this.
const SHORTEST_LIFE: SignedDuration = SignedDuration::from_secs(5);
const FIRST_HEAD_PAUSE: SignedDuration = SignedDuration::from_secs(10);
const LONGEST_PAUSE: SignedDuration = SignedDuration::from_mins(5);
/// A worker that is ready at this age has started well.
const SETTLED_AFTER: SignedDuration = SignedDuration::from_secs(30);

/// Until when a pod that has ended stays, with its logs, or `None` if it may be replaced now.
pub(super) fn held_until(pass: &Pass, pod: &Pod) -> Option<Timestamp> {
    let is_outdated = pass.blueprint.as_ref().is_ok_and(|it| upgrade::is_outdated(pod, it));
    let pause_end = match pod.is_head() {
        // The edit may be the fix.
        _ if is_outdated => None,
        true => head_pause_end(pass, pod),
        // The worker stays until the status has recorded its failure, or its successor would get no pause.
        false if has_ended_young(pass, pod) && workers_failing_since(pass).is_none() => {
            Some(later(pass.now, SignedDuration::from_secs(1)))
        }
        false => worker_pause_end(pass, pod),
    };
    Some(later(pod.created(), SHORTEST_LIFE)).max(pause_end).filter(|time| *time > pass.now)
}

/// When the pause of a head that keeps failing ends. The first head to fail has none.
pub(super) fn head_pause_end(pass: &Pass, head: &Pod) -> Option<Timestamp> {
    let unready_since = conditions::false_since(pass.conditions(), HEAD_READY)?;
    let resumed = conditions::false_since(pass.conditions(), SUSPENDED)?;
    let failing_for = head.created().duration_since(unready_since.max(resumed));
    let ended =
        head.ray_container().and_then(|ray| ray.exit()?.finished_at).unwrap_or(head.created());
    // The first head is made in the reconcile that sets the conditions, though maybe a moment later.
    (failing_for > SignedDuration::from_secs(2))
        .then(|| later(ended, failing_for.clamp(FIRST_HEAD_PAUSE, LONGEST_PAUSE)))
}

/// A worker's pause counts from its creation, so one that has run for long is replaced at once.
fn worker_pause_end(pass: &Pass, worker: &Pod) -> Option<Timestamp> {
    let failing_for = worker.created().duration_since(workers_failing_since(pass)?);
    Some(later(worker.created(), failing_for.min(LONGEST_PAUSE)))
}

fn workers_failing_since(pass: &Pass) -> Option<Timestamp> {
    conditions::find(pass.conditions(), WORKER_BACKOFF).map(|it| it.last_transition_time.0)
}

fn has_ended_young(pass: &Pass, worker: &Pod) -> bool {
    worker.has_ended() && pass.now < later(worker.created(), LONGEST_PAUSE + SETTLED_AFTER)
}

/// Whether a young worker has ended, or the successors of one have yet to start well.
pub(super) fn are_workers_failing(pass: &Pass, members: &Members) -> bool {
    if members.live_workers().any(|pod| has_ended_young(pass, pod)) {
        return true;
    }
    let Some(since) = workers_failing_since(pass) else { return false };
    let groups = pass.cluster.spec.worker_group_specs.iter();
    let wanted: i64 =
        groups.map(|it| i64::from(it.wanted_replicas()) * i64::from(it.hosts())).sum();
    let is_short = i64::try_from(members.live_workers().count()).is_ok_and(|live| live < wanted);
    let is_unproven =
        |pod: &Pod| pod.created() >= since && (!pod.is_ready() || pass.now < settled_at(pod));
    is_short || members.live_workers().any(is_unproven)
}

/// When time alone may end the workers' backoff.
pub(super) fn next_review(pass: &Pass, members: &Members) -> Option<Timestamp> {
    workers_failing_since(pass)?;
    members::live(&members.workers).map(settled_at).filter(|time| *time > pass.now).max()
}

fn settled_at(worker: &Pod) -> Timestamp {
    later(worker.created(), SETTLED_AFTER)
}
