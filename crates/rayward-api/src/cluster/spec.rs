//! The top of a RayCluster's spec.

use std::collections::BTreeMap;

use kube_derive::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    AuthOptions, AutoscalerOptions, GcsFaultToleranceOptions, HeadGroupSpec, HistoryServerOptions,
    IdleTerminationOptions, NetworkPolicy, RayClusterStatus, TlsOptions, UpgradeStrategy,
    WorkerGroupSpec,
};
use crate::ManagedBy;
use crate::lenient::{self, is_default};
use crate::schema::shapes;

/// The Ray cluster that is wanted.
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
#[kube(kind = "RayCluster", status = "RayClusterStatus")]
#[kube(
    doc = "A Ray cluster: one head pod, groups of worker pods, and the Services that reach them."
)]
#[kube(printcolumn(
    name = "desired workers",
    type_ = "integer",
    json_path = ".status.desiredWorkerReplicas"
))]
#[kube(printcolumn(
    name = "available workers",
    type_ = "integer",
    json_path = ".status.availableWorkerReplicas"
))]
#[kube(printcolumn(name = "cpus", type_ = "string", json_path = ".status.desiredCPU"))]
#[kube(printcolumn(name = "memory", type_ = "string", json_path = ".status.desiredMemory"))]
#[kube(printcolumn(name = "gpus", type_ = "string", json_path = ".status.desiredGPU"))]
#[kube(printcolumn(
    name = "tpus",
    type_ = "string",
    json_path = ".status.desiredTPU",
    priority = 1
))]
#[kube(printcolumn(name = "status", type_ = "string", json_path = ".status.phase"))]
#[kube(printcolumn(name = "restarts", type_ = "integer", json_path = ".status.restarts"))]
#[kube(printcolumn(name = "age", type_ = "date", json_path = ".metadata.creationTimestamp"))]
#[kube(printcolumn(
    name = "head pod IP",
    type_ = "string",
    json_path = ".status.head.podIP",
    priority = 1
))]
#[kube(printcolumn(
    name = "head service IP",
    type_ = "string",
    json_path = ".status.head.serviceIP",
    priority = 1
))]
#[schemars(extend("required" = ["headGroupSpec"]))]
pub struct RayClusterSpec {
    /// The head pod, which runs Ray's control plane (GCS) and the dashboard.
    #[schemars(transform = shapes::without_default)]
    pub head_group_spec: HeadGroupSpec,
    /// The groups of worker pods. Ray's autoscaler addresses a group by its position, so add new ones at the end.
    // Written even when empty, and defaulted in the schema: Ray's autoscaler fails when the key is missing.
    #[serde(deserialize_with = "crate::lenient::tight")]
    pub worker_group_specs: Vec<WorkerGroupSpec>,
    /// The version of Ray in the images, such as 2.61.0. It selects health probes and authentication defaults, and
    /// never an image.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "lenient::non_empty")]
    pub ray_version: Option<String>,
    /// Deletes all of the cluster's pods and keeps everything else. Set it to false, or remove it, to resume.
    #[serde(skip_serializing_if = "is_default")]
    pub suspend: bool,
    /// The controller responsible for this cluster: `ray.io/kuberay-operator` (the same as unset), or
    /// `kueue.x-k8s.io/multikueue`, which makes the operator leave the cluster alone. It cannot be changed.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(schema_with = "shapes::managed_by")]
    pub managed_by: Option<ManagedBy>,
    /// What happens to running pods when the spec changes.
    #[serde(skip_serializing_if = "is_default")]
    pub upgrade_strategy: Option<UpgradeStrategy>,
    /// Runs Ray's autoscaler beside the head. It then sets each group's `replicas` and chooses the workers to remove.
    #[serde(skip_serializing_if = "is_default")]
    pub enable_in_tree_autoscaling: bool,
    /// Settings for the autoscaler. They apply when `enableInTreeAutoscaling` is true.
    #[serde(skip_serializing_if = "is_default")]
    pub autoscaler_options: Option<Box<AutoscalerOptions>>,
    /// Has the autoscaler suspend or delete the cluster once it is idle. Needs autoscaler v2 and Ray 2.61 or later.
    /// Not allowed in a RayJob or RayService.
    #[serde(skip_serializing_if = "is_default")]
    pub idle_termination_options: Option<IdleTerminationOptions>,
    /// Acts as `suspend`. The autoscaler sets it on an idle cluster; set it to false to resume.
    #[serde(skip_serializing_if = "is_default")]
    pub idle_suspend: bool,
    /// Annotations for the head Service. They win over those in `headGroupSpec.headService`.
    #[serde(skip_serializing_if = "is_default")]
    pub head_service_annotations: BTreeMap<String, String>,
    /// Keeps the cluster's state outside the head pod, so that workers survive the loss of the head. Any value, even
    /// an empty one, turns this on.
    #[serde(skip_serializing_if = "is_default")]
    pub gcs_fault_tolerance_options: Option<Box<GcsFaultToleranceOptions>>,
    /// How clients and nodes authenticate to Ray. With no mode, Ray 2.61 or later gets a generated token;
    /// `mode: disabled` turns authentication off.
    #[serde(skip_serializing_if = "is_default")]
    pub auth_options: Option<AuthOptions>,
    /// Mutual TLS between Ray's nodes. Needs the RayClusterMTLS feature gate.
    #[serde(skip_serializing_if = "is_default")]
    pub tls_options: Option<TlsOptions>,
    /// NetworkPolicies that isolate the cluster. Needs the RayClusterNetworkPolicy feature gate.
    #[serde(skip_serializing_if = "is_default")]
    pub network_policy: Option<Box<NetworkPolicy>>,
    /// Collection of logs and events for Ray's history server. Needs the RayClusterHistoryServer feature gate.
    #[serde(skip_serializing_if = "is_default")]
    pub history_server_options: Option<Box<HistoryServerOptions>>,
}

impl RayClusterSpec {
    /// Whether the cluster should have no pods.
    pub fn is_suspended(&self) -> bool {
        self.suspend || self.idle_suspend
    }

    /// Whether Ray's autoscaler decides the number of workers.
    pub fn is_autoscaling(&self) -> bool {
        self.enable_in_tree_autoscaling
    }

    /// Whether another controller is responsible, so that the operator must not touch the cluster.
    pub fn is_managed_elsewhere(&self) -> bool {
        self.managed_by.as_ref().is_some_and(ManagedBy::is_elsewhere)
    }
}
