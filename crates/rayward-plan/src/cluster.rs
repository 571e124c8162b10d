//! RayCluster.

mod build;
#[cfg(test)]
mod fixtures;

pub use build::TOKEN_KEY;
