//! What a RayCluster leaves in Redis: where its keys are, what its user wants done with them, and
//! the Job that can erase them. `rayward-cleanup` decides when that happens.

mod address;
mod condition;
mod head;
mod job;
mod request;
mod storage;
mod usage;

pub use self::address::{Address, AddressError, Login};
pub(crate) use self::condition::CLEANUP;
pub use self::condition::{Cleanup, CleanupReason};
pub use self::head::{Fetched, Source, Unresolved, may_use_unrecorded_address, storage_of};
pub use self::job::{CleanupJob, JobProgress};
pub use self::request::Request;
pub(crate) use self::request::inherit_request;
pub use self::storage::{Certificates, KeyRef, Location, Parent, Runner, Storage};
pub(crate) use self::usage::pinned_storage_namespace;
pub use self::usage::{finalizer_deadline, is_fault_tolerant, storage_namespaces_of};
