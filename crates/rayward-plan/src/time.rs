//! Times as plans use them.

use std::time::Duration;

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;

/// Drops the fraction of a second. Kubernetes keeps whole seconds, and what we write must equal
/// what we read back.
pub(crate) fn whole_second(time: Timestamp) -> Time {
    Time(Timestamp::from_second(time.as_second()).unwrap_or(time))
}

/// Whether `length` has passed since `start`. If not, `wake_at` is no later than when it has.
pub(crate) fn has_passed(
    now: Timestamp,
    start: Timestamp,
    length: Duration,
    wake_at: &mut Option<Timestamp>,
) -> bool {
    let end = start.checked_add(length).unwrap_or(Timestamp::MAX);
    if now < end {
        *wake_at = Some(wake_at.map_or(end, |planned| planned.min(end)));
    }
    now >= end
}
