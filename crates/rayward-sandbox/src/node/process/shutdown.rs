//! The request that containers stop, and the time by which they must have.

use std::time::Duration;

use tokio::{
    sync::watch,
    time::{Instant, sleep_until},
};

/// Even a forced deletion leaves this long between SIGTERM and SIGKILL, as with a kubelet.
pub(super) const LEAST_GRACE: Duration = Duration::from_secs(2);
/// Keeps an absurd grace period from overflowing the clock.
const MOST_GRACE: Duration = Duration::from_hours(24 * 365);

#[derive(Clone, Default)]
pub(super) struct Shutdown(watch::Sender<Option<Instant>>);

impl Shutdown {
    /// Requests it. A later call can bring the deadline forward, but never put it back.
    pub(super) fn within(&self, grace: Duration) {
        let wanted = Instant::now() + grace.min(MOST_GRACE);
        self.0.send_modify(|deadline| {
            *deadline = Some(deadline.map_or(wanted, |deadline| deadline.min(wanted)));
        });
    }

    pub(super) fn remaining(&self) -> Option<Duration> {
        self.0.borrow().map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    pub(super) fn is_requested(&self) -> bool {
        self.0.borrow().is_some()
    }

    pub(super) async fn requested(&self) {
        let _ = self.0.subscribe().wait_for(Option::is_some).await;
    }

    pub(super) async fn unless_requested<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        tokio::select! {
            biased;
            () = self.requested() => None,
            done = work => Some(done),
        }
    }

    /// Resolves when the deadline has passed.
    pub(super) async fn overdue(&self) {
        let mut changes = self.0.subscribe();
        loop {
            let deadline = *changes.borrow_and_update();
            tokio::select! {
                () = sleep_until(deadline.unwrap_or_else(Instant::now)), if deadline.is_some() => return,
                _ = changes.changed() => {}
            }
        }
    }
}
