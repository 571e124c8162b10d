//! Turns the legacy Ray operator's clusters into `ray.io/v1` ones.

mod cluster;
mod commands;
mod group;
mod notes;
pub mod shell;
#[cfg(test)]
mod tests;

pub use self::cluster::convert;
pub use self::notes::Notes;

/// This is the API group of the legacy operator's RayCluster.
pub const LEGACY_GROUP: &str = "cluster.ray.io";
