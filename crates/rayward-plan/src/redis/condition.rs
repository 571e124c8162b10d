//! A cluster's `RedisCleanup` condition.

use jiff::Timestamp;
use rayward_api::RayCluster;

use crate::conditions;

pub(crate) const CLEANUP: &str = "RedisCleanup";

/// What a cluster's status says of its keys in Redis.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cleanup {
    /// The condition's reason, which also decides its status.
    pub reason: CleanupReason,
    /// The condition's message.
    pub message: String,
}

/// The reasons of the `RedisCleanup` condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CleanupReason {
    /// The keys will be erased.
    Recorded,
    /// The keys will be erased by a Job, which cannot be made in a namespace that is being deleted.
    RecordedForJob,
    /// The storage namespace is pinned, so the keys will stay.
    Retained,
    /// The user has asked for the keys to stay.
    Kept,
    /// The keys are to be erased, and that would fail now.
    CannotErase,
    /// The debt is not in the ledger.
    NotRecorded,
    /// The first head waits while the operator looks at who else uses the storage namespace.
    Checking,
    /// The first head waits, for a bounded time, so that it starts clean.
    WaitingForEarlierCleanup,
    /// The first head waits for a payment that has begun, since some keys may be gone and others not.
    StorageBeingErased,
    /// The first head waits because of an `erasing` marker in Redis, which any installation or tool
    /// may have written.
    StorageMarkedAsErasing,
}

impl CleanupReason {
    const ALL: [Self; 10] = [
        Self::Recorded,
        Self::RecordedForJob,
        Self::Retained,
        Self::Kept,
        Self::CannotErase,
        Self::NotRecorded,
        Self::Checking,
        Self::WaitingForEarlierCleanup,
        Self::StorageBeingErased,
        Self::StorageMarkedAsErasing,
    ];

    /// The condition with this reason and a message.
    pub fn because(self, message: impl Into<String>) -> Cleanup {
        Cleanup { reason: self, message: message.into() }
    }

    /// Whether the condition is `True`.
    pub fn promises_erasure(self) -> bool {
        matches!(self, Self::Recorded | Self::RecordedForJob)
    }

    /// Whether no head may be created.
    pub fn holds_head(self) -> bool {
        matches!(
            self,
            Self::Checking
                | Self::WaitingForEarlierCleanup
                | Self::StorageBeingErased
                | Self::StorageMarkedAsErasing
        )
    }

    pub(crate) fn word(self) -> String {
        format!("{self:?}")
    }
}

impl Cleanup {
    /// The condition in a cluster's status, and its `lastTransitionTime`.
    pub fn stored_on(cluster: &RayCluster) -> Option<(Self, Timestamp)> {
        let stored = conditions::find(&cluster.status.as_ref()?.conditions, CLEANUP)?;
        let reason = CleanupReason::ALL.into_iter().find(|it| it.word() == stored.reason)?;
        Some((reason.because(&stored.message), stored.last_transition_time.0))
    }
}
