//! What is observed of a RayCluster.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use litemap::LiteMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Quantity;
use crate::lenient::{self, is_default, open_enum};
use crate::schema::shapes;

/// What the operator last observed of the cluster.
// An empty `LiteMap` would be written as a list, so each must be skipped.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct RayClusterStatus {
    /// How the cluster is now: Provisioning, Running, Updating, Degraded, Suspending, Suspended, Invalid, Terminating, or the
    /// reason that the head is not running, such as ImagePullBackOff or CrashLoopBackOff.
    #[serde(skip_serializing_if = "is_default")]
    pub phase: Option<String>,
    /// Restarts of the head's Ray container, plus replacements of the head pod.
    #[serde(skip_serializing_if = "is_default")]
    pub restarts: Option<i32>,
    /// The last milestone reached, `ready` or `suspended`. It stays `ready` when pods fail later; `phase` tells how
    /// the cluster is now.
    #[serde(skip_serializing_if = "is_default")]
    pub state: Option<ClusterState>,
    /// Unused. The conditions give the reasons.
    #[serde(skip_serializing_if = "is_default")]
    pub reason: Option<String>,
    /// When each `state` was last entered.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(schema_with = "shapes::times")]
    pub state_transition_times: LiteMap<ClusterState, Time>,
    /// When the cluster will be suspended or deleted, unless its limits change or it becomes busy.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "lenient::or_none")]
    pub expiry_time: Option<Time>,
    /// When this status was last written.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "lenient::or_none")]
    pub last_update_time: Option<Time>,
    /// The `metadata.generation` that this status was computed from.
    #[serde(skip_serializing_if = "is_default")]
    pub observed_generation: Option<i64>,
    /// Details of the cluster's state, such as HeadPodReady and RayClusterProvisioned. Whatever waits says on what.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "crate::lenient::tight")]
    #[schemars(schema_with = "shapes::conditions")]
    pub conditions: Vec<Condition>,
    /// The worker groups whose rolling update has yet to end.
    #[serde(skip_serializing_if = "is_default")]
    pub updating_groups: Vec<String>,
    /// The number of worker pods wanted, over the groups that are not suspended.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(extend("default" = 0))]
    pub desired_worker_replicas: i32,
    /// The fewest worker pods that the groups allow.
    #[serde(skip_serializing_if = "is_default")]
    pub min_worker_replicas: i32,
    /// The most worker pods that the groups allow.
    #[serde(skip_serializing_if = "is_default")]
    pub max_worker_replicas: i32,
    /// The number of worker pods that are running.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(extend("default" = 0))]
    pub available_worker_replicas: i32,
    /// The number of worker pods that are running and ready.
    #[serde(skip_serializing_if = "is_default")]
    pub ready_worker_replicas: i32,
    /// The CPU that the templates of the head and the wanted workers ask for.
    #[serde(
        rename = "desiredCPU",
        skip_serializing_if = "is_default",
        deserialize_with = "lenient::or_none"
    )]
    pub desired_cpu: Option<Quantity>,
    /// The memory that the templates of the head and the wanted workers ask for.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "lenient::or_none")]
    pub desired_memory: Option<Quantity>,
    /// The GPUs that the templates of the head and the wanted workers ask for.
    #[serde(
        rename = "desiredGPU",
        skip_serializing_if = "is_default",
        deserialize_with = "lenient::or_none"
    )]
    pub desired_gpu: Option<Quantity>,
    /// The TPUs that the templates of the head and the wanted workers ask for.
    #[serde(
        rename = "desiredTPU",
        skip_serializing_if = "is_default",
        deserialize_with = "lenient::or_none"
    )]
    pub desired_tpu: Option<Quantity>,
    /// The head Service's ports by name: the node port where there is one, else the target port.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(with = "BTreeMap<String, String>")]
    pub endpoints: LiteMap<String, String>,
    /// Where the head is.
    #[serde(skip_serializing_if = "is_default")]
    pub head: HeadInfo,
}

open_enum! {
    /// The last milestone that a cluster reached. Kueue and kubectl-ray wait on it.
    ClusterState {
        /// All pods have been running and ready.
        Ready = "ready",
        /// The cluster was suspended and its pods are gone.
        Suspended = "suspended",
    }
}

/// Where a cluster's head is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct HeadInfo {
    /// The head pod's name.
    #[serde(skip_serializing_if = "is_default")]
    pub pod_name: Option<String>,
    /// The head pod's IP address.
    #[serde(rename = "podIP", skip_serializing_if = "is_default")]
    pub pod_ip: Option<String>,
    /// The head Service's name.
    #[serde(skip_serializing_if = "is_default")]
    pub service_name: Option<String>,
    /// The head Service's IP address, or the pod's when the Service is headless.
    #[serde(rename = "serviceIP", skip_serializing_if = "is_default")]
    pub service_ip: Option<String>,
}
