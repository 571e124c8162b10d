//! Decisions about what a RayCluster leaves in Redis.

mod address;
mod usage;

pub use self::address::{Address, AddressError, Login};
pub use self::usage::storage_namespaces_of;
