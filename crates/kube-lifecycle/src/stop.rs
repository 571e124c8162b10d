//! Asking work to end.

use std::fmt;

use tokio::sync::watch;

/// Why a daemon, timer or handler is asked to stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StopReason {
    /// The object is being deleted, or is gone.
    Deleted,
    /// The object no longer matches the filter.
    Unmatched,
    /// This replica has lost the Lease, and waits to lead again.
    Paused,
    /// The operator is exiting.
    Exiting,
}

impl fmt::Display for StopReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Deleted => "the object was deleted",
            Self::Unmatched => "the object no longer matches",
            Self::Paused => "this replica is no longer the leader",
            Self::Exiting => "the operator is exiting",
        })
    }
}

/// A request to stop, shared by its clones. The first reason stands.
#[derive(Clone, Default)]
pub(crate) struct Stop(watch::Sender<Option<StopReason>>);

impl Stop {
    pub(crate) fn request(&self, reason: StopReason) {
        self.0.send_if_modified(|current| {
            let is_first = current.is_none();
            current.get_or_insert(reason);
            is_first
        });
    }

    pub(crate) fn reason(&self) -> Option<StopReason> {
        *self.0.borrow()
    }

    pub(crate) async fn requested(&self) -> StopReason {
        let mut changes = self.0.subscribe();
        // It cannot close while `self` is borrowed.
        changes
            .wait_for(Option::is_some)
            .await
            .ok()
            .and_then(|reason| *reason)
            .unwrap_or(StopReason::Exiting)
    }

    /// Runs `work` to its end, unless a stop is requested first.
    pub(crate) async fn unless_requested<T>(
        &self,
        work: impl Future<Output = T>,
    ) -> Result<T, StopReason> {
        tokio::select! {
            biased;
            reason = self.requested() => Err(reason),
            output = work => Ok(output),
        }
    }
}
