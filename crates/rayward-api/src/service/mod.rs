//! RayService: Ray Serve applications on a cluster that is replaced without downtime.
//!
//! The comments on fields are also their descriptions in `kubectl explain`.

mod config;
mod spec;
mod status;
mod timeouts;

pub use config::ServeConfig;
pub use spec::{
    ClusterUpgradeOptions, RayService, RayServiceSpec, ServiceUpgradeStrategy, ServiceUpgradeType,
};
pub use status::{
    ApplicationStatus, RayServiceStatus, ServeDeploymentStatus, ServingClusterStatus,
};
