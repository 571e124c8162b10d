//! Lets a status that only tells of progress wait, since the next may soon replace it.

use jiff::{SignedDuration, Timestamp};
use rayward_api::RayClusterStatus;

use super::health::Phase;
use super::{CHILD_FAILURE, CLEANUP, PROVISIONED, READY, REPLICA_FAILURE};
use crate::cluster::members::{Members, later};
use crate::cluster::{Observed, Pass, head};

const SECOND: SignedDuration = SignedDuration::from_secs(1);
/// From the creation of the head.
const LONGEST_SILENCE: SignedDuration = SignedDuration::from_secs(5);

/// Whether other clusters are waiting for the operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backlog {
    /// None is.
    Empty,
    /// Their pods matter more than this cluster's first status.
    Waiting,
}

pub(in crate::cluster) fn deferred_until(
    pass: &Pass,
    observed: &Observed,
    new: &RayClusterStatus,
    backlog: Backlog,
) -> Option<Timestamp> {
    let (since, wait) = match &pass.cluster.status {
        Some(stored) if differs_in_counts_alone(stored, new) => {
            (stored.last_update_time.as_ref()?.0, SECOND)
        }
        // That there has been a head must be stored at once where there may be no other.
        None if backlog == Backlog::Waiting
            && is_just_starting(new)
            && !head::is_the_only(pass) =>
        {
            (Members::sort(pass, observed).head()?.pod.created(), LONGEST_SILENCE)
        }
        _ => return None,
    };
    // A time that is far ahead comes from another clock, and is not waited for.
    let until = later(since, wait);
    (pass.now < until && since <= later(pass.now, SECOND)).then_some(until)
}

fn is_just_starting(status: &RayClusterStatus) -> bool {
    // A cluster with a debt gets its marker and any finalizer when it next changes.
    let is_urgent = |kind: &str| [REPLICA_FAILURE, CHILD_FAILURE, CLEANUP].contains(&kind);
    status.phase.as_deref() == Some(Phase::Provisioning.name())
        && !status.conditions.iter().any(|it| is_urgent(&it.type_))
}

/// Whether more workers have come up, and nothing else has happened.
fn differs_in_counts_alone(stored: &RayClusterStatus, new: &RayClusterStatus) -> bool {
    let counts = |it: &RayClusterStatus| (it.available_worker_replicas, it.ready_worker_replicas);
    let rest = |status: &RayClusterStatus| {
        let mut status = status.clone();
        (status.available_worker_replicas, status.ready_worker_replicas) = (0, 0);
        status.last_update_time = None;
        let quotes_counts = |kind: &str| [READY, PROVISIONED].contains(&kind);
        for condition in status.conditions.iter_mut().filter(|it| quotes_counts(&it.type_)) {
            condition.message.clear();
        }
        status
    };
    counts(new) > counts(stored) && rest(stored) == rest(new)
}
