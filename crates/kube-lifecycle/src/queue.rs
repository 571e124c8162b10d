//! Decides which object is worked on next. No I/O and no clock.
//!
//! An object is queued at most once and never runs twice at a time. A turn is one run of its work, such as
//! a reconcile, after which it goes to the back, so a busy object cannot starve a quiet one.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use tokio::time::Instant;

use crate::Uid;
use crate::backoff::Backoff;

const RETRY: Backoff =
    Backoff { first: Duration::from_millis(250), longest: Duration::from_mins(1) };
/// The shortest pause before a failing object runs again. A change cuts its backoff short, but only
/// to this, since the change may be its own report of the failure.
const FAILING_PAUSE: Duration = Duration::from_secs(1);

/// An object's priority. Deletions go before all other work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lane {
    Deletion,
    Ordinary,
}

/// How a turn ended, and when the next is due at the latest.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Turn {
    Succeeded { again_in: Duration },
    Failed { again_in: Duration },
}

#[derive(Default)]
pub(crate) struct Queue {
    entries: HashMap<Uid, Entry>,
    deletions: BTreeSet<(Instant, Uid)>,
    ordinary: BTreeSet<(Instant, Uid)>,
}

struct Entry {
    lane: Lane,
    state: State,
    failures: u32,
    /// The earliest that a change may start the next turn.
    not_before: Instant,
}

#[derive(Clone, Copy)]
enum State {
    Due(Instant),
    Running { changed: bool },
}

impl Queue {
    /// Notes that an object changed, and says whether that may start a turn sooner. A place that it
    /// already holds is kept.
    pub(crate) fn add(&mut self, uid: &Uid, lane: Lane, now: Instant) -> bool {
        let is_noted = |entry: &Entry| match entry.state {
            State::Due(due) => due <= now,
            State::Running { changed } => changed,
        };
        if self.entries.get(uid).is_some_and(|entry| entry.lane == lane && is_noted(entry)) {
            return false;
        }
        let fresh = Entry { lane, state: State::Due(now), failures: 0, not_before: now };
        let mut entry = self.take(uid).unwrap_or(fresh);
        entry.lane = lane;
        entry.state = match entry.state {
            State::Due(due) => State::Due(due.min(now.max(entry.not_before))),
            State::Running { .. } => State::Running { changed: true },
        };
        let is_waiting = matches!(entry.state, State::Due(_));
        self.put(uid, entry);
        is_waiting
    }

    /// Drops all that is known of an object that is gone.
    pub(crate) fn forget(&mut self, uid: &Uid) {
        self.take(uid);
    }

    /// Whether an object that is having its turn will get another straight after.
    pub(crate) fn has_changed(&self, uid: &Uid) -> bool {
        self.entries
            .get(uid)
            .is_some_and(|entry| matches!(entry.state, State::Running { changed: true }))
    }

    /// Starts the turn of the object that has waited longest in a lane.
    pub(crate) fn start(&mut self, lane: Lane, now: Instant) -> Option<Uid> {
        let (_, uid) = self.lane(lane).first().filter(|(due, _)| *due <= now)?.clone();
        let entry = self.take(&uid)?;
        self.put(&uid, Entry { state: State::Running { changed: false }, ..entry });
        Some(uid)
    }

    pub(crate) fn finish(&mut self, uid: &Uid, turn: Turn, now: Instant) {
        let Some(mut entry) = self.take(uid) else { return };
        let (pause, shortest) = match turn {
            Turn::Succeeded { again_in } => {
                entry.failures = 0;
                (again_in, Duration::ZERO)
            }
            Turn::Failed { again_in } => {
                entry.failures += 1;
                let backoff = RETRY.after(entry.failures);
                let shortest = backoff.min(FAILING_PAUSE);
                (backoff.min(again_in).max(shortest), shortest)
            }
        };
        let changed = !matches!(entry.state, State::Running { changed: false });
        entry.not_before = now + shortest;
        entry.state = State::Due(now + if changed { shortest } else { pause });
        self.put(uid, entry);
    }

    /// How many objects are due and waiting for a turn.
    pub(crate) fn depth(&self, now: Instant) -> usize {
        let waiting = |lane: &BTreeSet<(Instant, Uid)>| {
            lane.iter().take_while(|(due, _)| *due <= now).count()
        };
        waiting(&self.deletions) + waiting(&self.ordinary)
    }

    pub(crate) fn next_due(&mut self, lane: Lane) -> Option<Instant> {
        self.lane(lane).first().map(|(due, _)| *due)
    }

    fn take(&mut self, uid: &Uid) -> Option<Entry> {
        let entry = self.entries.remove(uid)?;
        if let State::Due(due) = entry.state {
            self.lane(entry.lane).remove(&(due, uid.clone()));
        }
        Some(entry)
    }

    fn put(&mut self, uid: &Uid, entry: Entry) {
        if let State::Due(due) = entry.state {
            self.lane(entry.lane).insert((due, uid.clone()));
        }
        self.entries.insert(uid.clone(), entry);
    }

    fn lane(&mut self, lane: Lane) -> &mut BTreeSet<(Instant, Uid)> {
        match lane {
            Lane::Deletion => &mut self.deletions,
            Lane::Ordinary => &mut self.ordinary,
        }
    }
}

#[cfg(test)]
mod tests;
