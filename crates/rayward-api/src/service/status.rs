//! What is observed of a RayService.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::RayClusterStatus;
use crate::lenient::is_default;
use crate::schema::shapes;

/// What the operator last observed of the service.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct RayServiceStatus {
    /// Details of the service's state, such as Ready and UpgradeInProgress.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(schema_with = "shapes::conditions")]
    pub conditions: Vec<Condition>,
    /// `Running` while the Ready condition is true, and otherwise absent.
    #[serde(skip_serializing_if = "is_default")]
    pub service_status: Option<String>,
    /// The number of pods that are ready for the applications' traffic.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(extend("default" = 0))]
    pub num_serve_endpoints: i32,
    /// The cluster that serves now.
    #[serde(skip_serializing_if = "is_default")]
    pub active_service_status: ServingClusterStatus,
    /// The cluster that is being prepared to take over.
    #[serde(skip_serializing_if = "is_default")]
    pub pending_service_status: ServingClusterStatus,
    /// When this status was last written.
    #[serde(skip_serializing_if = "is_default")]
    pub last_update_time: Option<Time>,
    /// The `metadata.generation` that this status was computed from. That change may not be rolled out yet.
    #[serde(skip_serializing_if = "is_default")]
    pub observed_generation: Option<i64>,
}

/// One of a RayService's clusters.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct ServingClusterStatus {
    /// The RayCluster's name.
    #[serde(skip_serializing_if = "is_default")]
    pub ray_cluster_name: Option<String>,
    /// A copy of the RayCluster's status.
    #[serde(skip_serializing_if = "is_default")]
    pub ray_cluster_status: RayClusterStatus,
    /// What Ray Serve reports of each application, by name.
    #[serde(skip_serializing_if = "is_default")]
    pub application_statuses: BTreeMap<String, ApplicationStatus>,
    /// In an incremental upgrade, the percentage of full capacity that this cluster should have.
    #[serde(skip_serializing_if = "is_default")]
    pub target_capacity: Option<i32>,
    /// In an incremental upgrade, the percentage of traffic that this cluster gets.
    #[serde(skip_serializing_if = "is_default")]
    pub traffic_routed_percent: Option<i32>,
    /// In an incremental upgrade, when traffic was last moved.
    #[serde(skip_serializing_if = "is_default")]
    pub last_traffic_migrated_time: Option<Time>,
}

/// What Ray Serve reports of an application.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct ApplicationStatus {
    /// The application's state, such as DEPLOYING, RUNNING or DEPLOY_FAILED.
    #[serde(skip_serializing_if = "is_default")]
    pub status: Option<String>,
    /// Ray Serve's explanation of that state.
    #[serde(skip_serializing_if = "is_default")]
    pub message: Option<String>,
    /// The application's deployments, by name.
    #[serde(skip_serializing_if = "is_default")]
    pub serve_deployment_statuses: BTreeMap<String, ServeDeploymentStatus>,
}

/// What Ray Serve reports of a deployment.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct ServeDeploymentStatus {
    /// The deployment's state, such as UPDATING, HEALTHY or UNHEALTHY.
    #[serde(skip_serializing_if = "is_default")]
    pub status: Option<String>,
    /// Ray Serve's explanation of that state.
    #[serde(skip_serializing_if = "is_default")]
    pub message: Option<String>,
}
