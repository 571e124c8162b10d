//! When a timer fires.

use std::time::Duration;

use tokio::time::Instant;

/// When a timer fires.
///
/// ```
/// use std::time::Duration;
/// use kube_lifecycle::Schedule;
///
/// let minute = Duration::from_mins(1);
/// let on_the_dot = Schedule::every(minute).sharp();
/// let while_nobody_edits = Schedule::every(minute).idle(5 * minute);
/// let once_after_each_edit = Schedule::when_idle(5 * minute);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Schedule {
    interval: Option<Duration>,
    sharp: bool,
    idle: Option<Duration>,
}

/// When a timer's latest successful run began and ended.
#[derive(Clone, Copy, Debug)]
pub(super) struct Run {
    pub(super) due: Instant,
    pub(super) ended: Instant,
}

impl Schedule {
    /// Fires at once, and then this long after the end of each run.
    pub fn every(interval: Duration) -> Self {
        Self { interval: Some(interval.max(Duration::from_millis(1))), sharp: false, idle: None }
    }

    /// Fires once each time that the object has gone unchanged for this long. Its status does not count.
    pub fn when_idle(idle: Duration) -> Self {
        Self { interval: None, sharp: false, idle: Some(idle) }
    }

    /// Keeps to a fixed grid however long runs take, and skips the ticks that a run outlasts.
    pub fn sharp(self) -> Self {
        Self { sharp: true, ..self }
    }

    /// Fires only while the object has gone unchanged for this long.
    pub fn idle(self, idle: Duration) -> Self {
        Self { idle: Some(idle), ..self }
    }

    pub(super) fn minds_changes(self) -> bool {
        self.idle.is_some()
    }

    /// When to fire next, or `None` if the object must change first.
    pub(super) fn next(
        self,
        last: Option<Run>,
        changed: Instant,
        started: Instant,
    ) -> Option<Instant> {
        let by_interval = match (last, self.interval) {
            (None, _) => started,
            (Some(last), None) => return Some(changed + self.idle?).filter(|due| *due > last.due),
            (Some(last), Some(interval)) if self.sharp => {
                let past_tick = (last.ended - last.due).as_nanos() % interval.as_nanos();
                last.ended + interval.saturating_sub(Duration::from_nanos_u128(past_tick))
            }
            (Some(last), Some(interval)) => last.ended + interval,
        };
        Some(self.idle.map_or(by_interval, |idle| by_interval.max(changed + idle)))
    }
}
