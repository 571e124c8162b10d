//! Every decision about keys in Redis, as pure functions. The operator, the tools and the model
//! checker gather the facts, and call these.

pub mod admission;
pub mod condition;
mod inventory;
pub mod location;
pub mod markers;
pub mod payment;
pub mod rescue;
pub mod sweep;
#[cfg(test)]
mod tests;

use rayward_plan::redis::Storage;

pub use self::inventory::{
    Arrival, Cluster, DebtFacts, DebtProgress, Head, Heads, Inventory, Life, Server, User,
};

/// Ray's default storage namespace. Any Ray that is given a Redis and no storage namespace uses it,
/// and writes no marker.
const RAYS_DEFAULT: &str = "default";

/// How debts are paid, as `--redis-cleanup` says.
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

/// What becomes of a pinned storage namespace whose cluster has no annotation, as `--pinned-storage` says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PinnedStorage {
    /// It stays, and is listed.
    #[default]
    Retain,
    /// It is erased.
    Erase,
}

/// What is to become of one cluster's keys when it has gone, unless a person says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Policy {
    /// They are erased, once nothing else uses them.
    Erase,
    /// They stay, since a user named them. A later cluster on that name decides anew.
    Retain,
    /// They stay, whatever any other cluster asks for.
    Keep,
}

impl Policy {
    /// The policy for the storage of the cluster with this UID.
    pub fn of(storage: &Storage, cluster_uid: &str, pinned: PinnedStorage) -> Self {
        let is_asked = storage.erase || pinned == PinnedStorage::Erase;
        if storage.keep {
            Self::Keep
        } else if !storage.is_pinned(cluster_uid)
            || (is_asked && !storage.headless && storage.storage_namespace != RAYS_DEFAULT)
        {
            Self::Erase
        } else {
            Self::Retain
        }
    }
}
