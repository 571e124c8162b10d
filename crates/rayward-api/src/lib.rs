#![doc = include_str!("../README.md")]
#![allow(
    clippy::duplicated_attributes,
    reason = "it takes two printer columns of the same type for a repeat"
)]

pub mod cluster;
pub mod job;
pub mod keys;
pub mod limits;
pub mod pod;
pub mod service;

mod constructors;
mod durations;
mod embedded;
mod gates;
mod lenient;
mod managed_by;
mod quantity;
mod schema;
mod validate;
mod version;
mod yaml;

pub use cluster::{HeadGroupSpec, RayCluster, RayClusterSpec, RayClusterStatus, WorkerGroupSpec};
pub use durations::{duration_annotation, parse_duration};
pub use embedded::Embedded;
pub use gates::{FeatureGates, Gate, ParseGatesError};
pub use job::{RayCronJob, RayJob};
pub use managed_by::ManagedBy;
pub use pod::PodTemplate;
pub use quantity::{ParseQuantityError, Quantity};
pub use schema::{CrdFile, crd_files, crds};
pub use service::RayService;
pub use validate::{Problem, validate_cluster, validate_cron_job, validate_job, validate_service};
pub use version::{ParseVersionError, RayVersion};
