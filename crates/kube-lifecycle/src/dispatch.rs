//! Runs the work for each queued object as an isolated task, within limits.

use std::num::NonZeroUsize;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until, timeout};
use tokio_util::task::AbortOnDropHandle;

use crate::backoff::jittered;
use crate::config::DEFAULT_CONCURRENCY;
use crate::metrics::Stopwatch;
use crate::queue::{Lane, Queue, Turn};
use crate::{Next, Uid};

/// The number of ticks in a resync period. Resyncs are batched on ticks, since waking up for one
/// costs more than the reconcile itself.
const TICKS: u32 = 30;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    /// How many objects of each lane are worked on at a time.
    pub(crate) concurrency: NonZeroUsize,
    pub(crate) resync: Duration,
    pub(crate) deadline: Duration,
    pub(crate) exit_grace: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            concurrency: DEFAULT_CONCURRENCY,
            resync: Duration::from_mins(5),
            deadline: Duration::from_mins(2),
            exit_grace: Duration::from_secs(5),
        }
    }
}

#[derive(Default)]
pub(crate) struct Dispatcher {
    queue: Mutex<Queue>,
    wake: Notify,
}

impl Dispatcher {
    pub(crate) fn add(&self, uid: &Uid, lane: Lane) {
        if self.queue.lock().add(uid, lane, Instant::now()) {
            self.wake.notify_one();
        }
    }

    pub(crate) fn has_changed(&self, uid: &Uid) -> bool {
        self.queue.lock().has_changed(uid)
    }

    pub(crate) fn forget(&self, uid: &Uid) {
        self.queue.lock().forget(uid);
    }

    pub(crate) fn depth(&self) -> usize {
        self.queue.lock().depth(Instant::now())
    }

    /// Works through the queue until `stop`. `job` gives the work for an object, or `None` if it is gone.
    pub(crate) async fn run<Job>(
        self: Arc<Self>,
        limits: Limits,
        stopwatch: Stopwatch,
        job: impl Fn(&Uid) -> Option<Job>,
        stop: impl Future<Output = ()>,
    ) where
        Job: Future<Output = Next> + Send + 'static,
    {
        let capacity = limits.concurrency.get().min(Semaphore::MAX_PERMITS);
        let lanes =
            [Lane::Deletion, Lane::Ordinary].map(|lane| (lane, Arc::new(Semaphore::new(capacity))));
        let (mut turns, began) = (JoinSet::new(), Instant::now());
        let mut stop = pin!(stop);
        loop {
            let mut wake_at = Instant::now() + limits.resync;
            for (lane, slots) in &lanes {
                while let Ok(slot) = slots.clone().try_acquire_owned() {
                    let (due, started) = {
                        let mut queue = self.queue.lock();
                        (queue.next_due(*lane), queue.start(*lane, Instant::now()))
                    };
                    let Some(uid) = started else {
                        wake_at = wake_at.min(due.unwrap_or(wake_at));
                        break;
                    };
                    match job(&uid) {
                        Some(job) => {
                            let turn = self.clone().supervise(uid, job, slot, limits, began);
                            turns.spawn(stopwatch.clone().time(due, turn));
                        }
                        None => self.forget(&uid),
                    }
                }
            }
            tokio::select! {
                biased;
                () = &mut stop => break,
                Some(_) = turns.join_next() => {}
                () = self.wake.notified() => {}
                () = sleep_until(wake_at) => {}
            }
        }
        let drained =
            timeout(limits.exit_grace, async { while turns.join_next().await.is_some() {} }).await;
        if drained.is_err() {
            tracing::warn!(count = turns.len(), "cancelling work that did not finish before exit");
        }
    }

    async fn supervise(
        self: Arc<Self>,
        uid: Uid,
        job: impl Future<Output = Next> + Send + 'static,
        slot: OwnedSemaphorePermit,
        limits: Limits,
        began: Instant,
    ) {
        let mut task = AbortOnDropHandle::new(tokio::spawn(job));
        let ended = timeout(limits.deadline, &mut task).await;
        drop(slot);
        let next = match ended {
            Ok(Ok(next)) => next,
            Ok(Err(panic)) => {
                tracing::error!(%uid, %panic, "reconcile panicked; retrying");
                Next::Retry { within: None }
            }
            Err(_) => {
                tracing::error!(%uid, deadline = ?limits.deadline, "reconcile took too long; cancelling it");
                task.abort();
                // A task that blocks its thread cannot be cancelled. It has lost its slot, and only
                // its own object waits for it.
                self.wake.notify_one();
                let _ = task.await;
                Next::Retry { within: None }
            }
        };
        let now = Instant::now();
        let resync = until_resync(limits.resync, now - began);
        let turn = match next {
            Next::Idle => Turn::Succeeded { again_in: resync },
            Next::After(pause) => Turn::Succeeded { again_in: pause.min(resync) },
            Next::Retry { within } => Turn::Failed { again_in: within.unwrap_or(resync) },
        };
        self.queue.lock().finish(&uid, turn, now);
    }
}

/// The time until an object's next resync: most of a period, ending on a tick. `age` is the time
/// since the first tick.
fn until_resync(period: Duration, age: Duration) -> Duration {
    let (pause, tick) = (jittered(period), period / TICKS);
    let past_tick = age.saturating_add(pause).as_nanos().checked_rem(tick.as_nanos());
    pause.saturating_sub(Duration::from_nanos_u128(past_tick.unwrap_or(0)))
}

#[cfg(test)]
mod tests;
