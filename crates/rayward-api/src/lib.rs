//! The `ray.io` Kubernetes types, with their schemas and validation. Nothing here does I/O.

pub mod cluster;
pub mod keys;
pub mod pod;

mod embedded;
mod gates;
mod lenient;
mod managed_by;
mod quantity;
mod schema;
mod validate;
mod version;

pub use cluster::{HeadGroupSpec, RayCluster, RayClusterSpec, RayClusterStatus, WorkerGroupSpec};
pub use embedded::Embedded;
pub use gates::{FeatureGates, Gate, ParseGatesError};
pub use managed_by::ManagedBy;
pub use pod::PodTemplate;
pub use quantity::{ParseQuantityError, Quantity};
pub use validate::{Problem, validate_cluster};
pub use version::{ParseVersionError, RayVersion};
