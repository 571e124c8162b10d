//! Finds the objects that a person wants freed, and keeps their copies on disk.

pub mod activity;
mod folder;
mod search;

use std::collections::BTreeSet;

use anyhow::{Result, ensure};

pub use self::folder::Folder;
pub use self::search::{Found, Search};
use crate::rescue::free::Rescuer;
use crate::rescue::redis;
use crate::rescue::stuck::Stuck;

/// Fails if these clusters use more than one Redis.
/// In the wrong Redis, a cluster's keys would seem gone, and a pinned name would be someone else's.
pub async fn ensure_one_redis(rescuer: &Rescuer, all: &[Stuck]) -> Result<()> {
    let mut addresses = BTreeSet::new();
    for stuck in all.iter().filter(|it| it.kind.is("ray.io", "RayCluster")) {
        if let Ok(Some(storage)) = redis::storage(rescuer, stuck).await {
            addresses.insert(if storage.own_service().is_some() {
                format!("{} in {}", storage.address, storage.namespace)
            } else {
                storage.address.to_string()
            });
        }
    }
    let addresses: Vec<_> = addresses.into_iter().collect();
    ensure!(
        addresses.len() < 2,
        "--redis names one Redis, but these clusters have several ({}); give one cluster as KIND/NAME",
        addresses.join(", ")
    );
    Ok(())
}
