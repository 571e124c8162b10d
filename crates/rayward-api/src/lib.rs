//! The `ray.io` Kubernetes types, with their schemas and validation. Nothing here does I/O.
//!
//! [`RayCluster`], [`RayJob`], [`RayService`] and [`RayCronJob`] have every field of KubeRay v1.7.0 and work with
//! `kube::Api`. Install them with [`crds`], which finishes what each type's own `crd()` starts.
//!
//! ```
//! use rayward_api::{FeatureGates, RayCluster, validate_cluster};
//!
//! let template = serde_json::json!({ "spec": { "containers": [{ "name": "ray", "image": "rayproject/ray" }] } });
//! let cluster: RayCluster = serde_json::from_value(serde_json::json!({
//!     "metadata": { "name": "demo" },
//!     "spec": {
//!         "headGroupSpec": { "template": template },
//!         "workerGroupSpecs": [{ "groupName": "cpu", "minReplicas": 3, "maxReplicas": 2, "template": template }],
//!     },
//! }))?;
//!
//! let problems = validate_cluster(&cluster, &FeatureGates::default());
//! assert_eq!(
//!     problems[0].to_string(),
//!     "spec.workerGroupSpecs[0].minReplicas: 3 is above maxReplicas (2); lower it or raise maxReplicas",
//! );
//! # Ok::<(), serde_json::Error>(())
//! ```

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
