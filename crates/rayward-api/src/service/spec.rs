//! A RayService's spec.

use kube_derive::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::RayServiceStatus;
use crate::lenient::{self, is_default, open_enum};
use crate::schema::shapes;
use crate::{Embedded, ManagedBy, RayClusterSpec};

/// The applications and the cluster that are wanted.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "ray.io",
    version = "v1",
    namespaced,
    category = "all",
    crates(kube_core = "::kube_core")
)]
#[kube(derive = "Default", derive = "PartialEq")]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
#[kube(kind = "RayService", status = "RayServiceStatus")]
#[kube(
    doc = "Ray Serve applications behind a stable Service, on a Ray cluster that is replaced without downtime."
)]
#[kube(printcolumn(
    name = "ready",
    type_ = "string",
    json_path = r#".status.conditions[?(@.type=="Ready")].status"#
))]
#[kube(printcolumn(
    name = "reason",
    type_ = "string",
    json_path = r#".status.conditions[?(@.type=="Ready")].reason"#
))]
#[kube(printcolumn(
    name = "endpoints",
    type_ = "integer",
    json_path = ".status.numServeEndpoints"
))]
#[kube(printcolumn(name = "age", type_ = "date", json_path = ".metadata.creationTimestamp"))]
#[schemars(extend("required" = ["rayClusterConfig"]))]
pub struct RayServiceSpec {
    /// The cluster to serve from. Most changes to it bring up a new cluster, as `upgradeStrategy` says.
    #[schemars(transform = shapes::without_default)]
    pub ray_cluster_config: RayClusterSpec,
    /// Ray Serve's configuration of the applications, as YAML. A change is applied to the running cluster.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "lenient::non_empty")]
    pub serve_config_v2: Option<String>,
    /// A Service to use as the base of the one that carries the applications' traffic.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(schema_with = "shapes::service")]
    pub serve_service: Option<Embedded>,
    /// Sends the applications' traffic to workers only.
    #[serde(skip_serializing_if = "is_default")]
    pub exclude_head_pod_from_serve_svc: bool,
    /// How a change to `rayClusterConfig` is rolled out.
    #[serde(skip_serializing_if = "is_default")]
    pub upgrade_strategy: Option<ServiceUpgradeStrategy>,
    /// How long a replaced cluster stays, to finish its requests. The default is 60.
    #[schemars(range(min = 0))]
    #[serde(skip_serializing_if = "is_default", deserialize_with = "lenient::optional_int")]
    pub ray_cluster_deletion_delay_seconds: Option<i32>,
    /// Takes the service down, clusters included, until it is resumed.
    #[serde(skip_serializing_if = "is_default")]
    pub suspend: bool,
    /// The controller responsible for this service: `ray.io/kuberay-operator` (the same as unset), or
    /// `kueue.x-k8s.io/multikueue`, which makes the operator leave the service alone. It cannot be changed.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(schema_with = "shapes::managed_by")]
    pub managed_by: Option<ManagedBy>,
    /// Accepted for old manifests. It has no effect.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "lenient::optional_int")]
    pub service_unhealthy_second_threshold: Option<i32>,
    /// Accepted for old manifests. It has no effect.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "lenient::optional_int")]
    pub deployment_unhealthy_second_threshold: Option<i32>,
}

impl RayServiceSpec {
    /// Whether another controller is responsible, so that the operator must not touch the service.
    pub fn is_managed_elsewhere(&self) -> bool {
        self.managed_by.as_ref().is_some_and(ManagedBy::is_elsewhere)
    }
}

/// How a change to a RayService's cluster is rolled out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct ServiceUpgradeStrategy {
    /// `NewCluster`, the default, switches all traffic once a new cluster is ready.
    /// `NewClusterWithIncrementalUpgrade` moves capacity and traffic to it in steps. `None` makes no new cluster.
    #[serde(rename = "type", skip_serializing_if = "is_default")]
    pub type_: Option<ServiceUpgradeType>,
    /// The steps of an incremental upgrade, which also needs autoscaling.
    #[serde(skip_serializing_if = "is_default")]
    pub cluster_upgrade_options: Option<ClusterUpgradeOptions>,
}

open_enum! {
    /// The ways to roll out a change to a RayService's cluster.
    ServiceUpgradeType {
        /// Switch all traffic to a new cluster once it is ready.
        NewCluster = "NewCluster",
        /// Move capacity and traffic to a new cluster in steps.
        Incremental = "NewClusterWithIncrementalUpgrade",
        /// Keep the running cluster.
        None = "None",
    }
}

/// The steps of an incremental upgrade.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
#[schemars(extend("required" = ["gatewayClassName", "intervalSeconds", "stepSizePercent"]))]
pub struct ClusterUpgradeOptions {
    /// The GatewayClass of the Gateway that splits traffic between the two clusters.
    #[schemars(transform = shapes::without_default)]
    pub gateway_class_name: String,
    /// The share of full capacity that each step adds to the new cluster, from 0 to 100.
    #[serde(deserialize_with = "lenient::int")]
    pub max_surge_percent: i32,
    /// The share of traffic that each step moves, from 0 to `maxSurgePercent`.
    #[serde(deserialize_with = "lenient::int")]
    #[schemars(transform = shapes::without_default)]
    pub step_size_percent: i32,
    /// The least time between two moves of traffic.
    #[serde(deserialize_with = "lenient::int")]
    #[schemars(transform = shapes::without_default)]
    pub interval_seconds: i32,
}

/// The schema's defaults.
impl Default for ClusterUpgradeOptions {
    fn default() -> Self {
        Self {
            gateway_class_name: String::new(),
            max_surge_percent: 100,
            step_size_percent: 0,
            interval_seconds: 0,
        }
    }
}
