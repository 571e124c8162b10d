//! RayCluster: a head pod and groups of worker pods.
//!
//! The comments on fields are also their descriptions in `kubectl explain`.

mod auth;
mod autoscaler;
mod fault_tolerance;
mod gated;
mod groups;
mod idle;
mod spec;
mod status;
#[cfg(test)]
mod tests;
mod upgrade;

pub use auth::{AuthMode, AuthOptions};
pub use autoscaler::{AutoscalerOptions, AutoscalerVersion, UpscalingMode};
pub use fault_tolerance::{
    GcsBackend, GcsFaultToleranceOptions, GcsStorage, RedisCredential, StorageDeletionPolicy,
};
pub use gated::{
    CollectorOptions, GroupNetworkRules, HistoryServerOptions, NetworkPolicy, NetworkPolicyMode,
    NetworkRules, TlsOptions,
};
pub use groups::{
    HeadGroupSpec, IngressOptions, PathType, ScaleGate, ScaleStrategy, ServiceType, WorkerGroupSpec,
};
pub use idle::{IdleTerminationOptions, IdleTerminationPolicy};
pub use spec::{RayCluster, RayClusterSpec};
pub use status::{ClusterState, HeadInfo, RayClusterStatus};
pub use upgrade::{UpgradeStrategy, UpgradeType};
