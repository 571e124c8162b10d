//! Writes the count of ready workers at most once a second, which spares the API server.

use jiff::{SignedDuration, Timestamp};
use rayward_api::RayClusterStatus;

use super::{PROVISIONED, READY};
use crate::cluster::Planner;
use crate::cluster::members::later;

const SECOND: SignedDuration = SignedDuration::from_secs(1);

/// Returns the time until which a status that only counts more ready workers may go unwritten.
pub(in crate::cluster) fn deferred_until(
    planner: &Planner,
    new: &RayClusterStatus,
) -> Option<Timestamp> {
    let stored = planner.cluster.status.as_ref().filter(|it| differs_in_counts_alone(it, new))?;
    let since = stored.last_update_time.as_ref()?.0;
    // A time that is far ahead comes from another clock, and is not waited for.
    let until = later(since, SECOND);
    (planner.now < until && since <= later(planner.now, SECOND)).then_some(until)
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
