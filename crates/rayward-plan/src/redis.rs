//! Decisions about what a RayCluster leaves in Redis.
//!
//! One rule outranks the promise to clean up: a leak is better than a loss.

mod address;
mod head;
mod job;
mod storage;
mod usage;
mod verdict;

pub use self::address::{Address, AddressError, Login};
pub use self::head::{Fetched, Source, Unresolved, is_news, storage_of};
pub use self::job::{CleanupJob, JobProgress};
pub use self::storage::{Certificates, KeyRef, Runner, Storage};
pub(crate) use self::usage::{KEEP, pinned_storage_namespace};
pub use self::usage::{finalizer_deadline, is_fault_tolerant, is_kept, storage_namespaces_of};
pub use self::verdict::{Admission, ClusterView, DebtView, Heads, Scene, Stage, Verdict};

/// How debts are paid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// Directly where that is allowed and possible, and otherwise by a Job.
    #[default]
    Auto,
    /// Only by the operator's own connection.
    Direct,
    /// Only by a Job in the cluster's namespace.
    Job,
    /// Not at all.
    Off,
}

/// What a cluster's status says of its cleanup.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cleanup {
    /// The ledger has these debts.
    Recorded(String),
    /// The user has asked for the data to stay.
    Kept,
    /// The debt is not in the ledger, for this reason.
    Unrecorded(String),
    /// The head must wait, for this reason.
    Waiting(String),
}
