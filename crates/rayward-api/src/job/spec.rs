//! The top of a RayJob's spec.

use std::collections::BTreeMap;

use kube_derive::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{DeletionStrategy, RayJobStatus};
use crate::lenient::{self, is_default, open_enum};
use crate::schema::shapes;
use crate::{ManagedBy, PodTemplate, RayClusterSpec, keys};

/// The job that is wanted.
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
#[kube(kind = "RayJob", status = "RayJobStatus")]
#[kube(
    doc = "A program that runs to completion on a Ray cluster, made for it or shared with others."
)]
#[kube(printcolumn(name = "status", type_ = "string", json_path = ".status.jobDeploymentStatus"))]
#[kube(printcolumn(
    name = "reason",
    type_ = "string",
    json_path = r#".status.conditions[?(@.status=="True")].reason"#
))]
#[kube(printcolumn(name = "failed", type_ = "integer", json_path = ".status.failed"))]
#[kube(printcolumn(name = "age", type_ = "date", json_path = ".metadata.creationTimestamp"))]
#[kube(printcolumn(
    name = "job status",
    type_ = "string",
    json_path = ".status.jobStatus",
    priority = 1
))]
#[kube(printcolumn(
    name = "ray cluster name",
    type_ = "string",
    json_path = ".status.rayClusterName",
    priority = 1
))]
#[kube(printcolumn(
    name = "start time",
    type_ = "string",
    json_path = ".status.startTime",
    priority = 1
))]
#[kube(printcolumn(
    name = "end time",
    type_ = "string",
    json_path = ".status.endTime",
    priority = 1
))]
pub struct RayJobSpec {
    /// The shell command to run on the cluster.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "lenient::non_empty")]
    pub entrypoint: Option<String>,
    /// The CPUs to reserve for the entrypoint.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(schema_with = "shapes::number")]
    pub entrypoint_num_cpus: Option<f64>,
    /// The GPUs to reserve for the entrypoint.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(schema_with = "shapes::number")]
    pub entrypoint_num_gpus: Option<f64>,
    /// Other Ray resources to reserve for the entrypoint, as a JSON object of names and amounts.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "lenient::non_empty")]
    pub entrypoint_resources: Option<String>,
    /// Ray's runtime environment for the job (packages, working directory, variables), as YAML.
    #[serde(
        rename = "runtimeEnvYAML",
        skip_serializing_if = "is_default",
        deserialize_with = "lenient::non_empty"
    )]
    pub runtime_env_yaml: Option<String>,
    /// Keys and values that Ray stores with the job.
    #[serde(skip_serializing_if = "is_default")]
    pub metadata: BTreeMap<String, String>,
    /// The job's submission ID in Ray. When unset, one is generated for each attempt. In InteractiveMode, set it to
    /// the ID of the job that you submitted.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "lenient::non_empty")]
    pub job_id: Option<String>,
    /// The cluster to create for the job. Give this or `clusterSelector`.
    #[serde(skip_serializing_if = "is_default")]
    pub ray_cluster_spec: Option<RayClusterSpec>,
    /// An existing RayCluster to run on, named by the key `ray.io/cluster`. It wins over `rayClusterSpec`.
    #[serde(skip_serializing_if = "is_default")]
    pub cluster_selector: BTreeMap<String, String>,
    /// Who submits the job to Ray: a Kubernetes Job (K8sJobMode), the operator (HTTPMode), a container in the head
    /// pod (SidecarMode), or you (InteractiveMode).
    pub submission_mode: SubmissionMode,
    /// The pod that submits the job in K8sJobMode.
    #[serde(skip_serializing_if = "is_default")]
    pub submitter_pod_template: Option<PodTemplate>,
    /// Settings for the Kubernetes Job that submits the job in K8sJobMode.
    #[serde(skip_serializing_if = "is_default")]
    pub submitter_config: Option<SubmitterConfig>,
    /// How many times a failed job is tried again, each time on a new cluster.
    #[serde(deserialize_with = "lenient::int")]
    pub backoff_limit: i32,
    /// How long an attempt may take, from its start, before the job fails without a retry.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "lenient::optional_int")]
    pub active_deadline_seconds: Option<i32>,
    /// How long an attempt may take to reach Running before it fails.
    #[schemars(range(min = 1))]
    #[serde(skip_serializing_if = "is_default", deserialize_with = "lenient::optional_int")]
    pub pre_running_deadline_seconds: Option<i32>,
    /// Deletes the job's cluster once the job has finished and `ttlSecondsAfterFinished` has passed.
    #[serde(skip_serializing_if = "is_default")]
    pub shutdown_after_job_finishes: bool,
    /// How long the cluster stays after the job has finished. Needs `shutdownAfterJobFinishes`.
    #[serde(deserialize_with = "lenient::int")]
    pub ttl_seconds_after_finished: i32,
    /// What to delete after the job has finished, depending on how it ended.
    #[serde(skip_serializing_if = "is_default")]
    pub deletion_strategy: Option<DeletionStrategy>,
    /// Deletes the job's cluster, or holds back its creation. The job starts afresh when resumed. Needs
    /// `shutdownAfterJobFinishes`.
    #[serde(skip_serializing_if = "is_default")]
    pub suspend: bool,
    /// The controller responsible for this job: `ray.io/kuberay-operator` (the same as unset), or
    /// `kueue.x-k8s.io/multikueue`, which makes the operator leave the job alone. It cannot be changed.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(schema_with = "shapes::managed_by")]
    pub managed_by: Option<ManagedBy>,
}

impl RayJobSpec {
    /// Whether another controller is responsible, so that the operator must not run the job.
    pub fn is_managed_elsewhere(&self) -> bool {
        self.managed_by.as_ref().is_some_and(ManagedBy::is_elsewhere)
    }

    /// The name of the shared cluster that the job runs on, if it has none of its own.
    pub fn selected_cluster(&self) -> Option<&str> {
        self.cluster_selector.get(keys::CLUSTER).map(String::as_str).filter(|it| !it.is_empty())
    }

    /// Whether the spec says what becomes of the cluster once the job has finished.
    pub fn has_deletion_rule(&self) -> bool {
        self.shutdown_after_job_finishes || self.deletion_strategy.is_some()
    }

    /// Whether `entrypoint` and its options are used, and not a command of the user's own.
    pub fn is_submitted_from_spec(&self) -> bool {
        match self.submission_mode {
            SubmissionMode::K8sJob => self.submitter_pod_template.as_ref().is_none_or(|template| {
                let command = &template.to_value()["spec"]["containers"][0]["command"];
                command.as_array().is_none_or(Vec::is_empty)
            }),
            SubmissionMode::Http | SubmissionMode::Sidecar => true,
            SubmissionMode::Interactive | SubmissionMode::Other(_) => false,
        }
    }
}

open_enum! {
    /// Who submits a job to Ray.
    #[derive(Default)]
    SubmissionMode {
        /// A Kubernetes Job.
        #[default]
        K8sJob = "K8sJobMode",
        /// The operator, through Ray's REST API.
        Http = "HTTPMode",
        /// The user.
        Interactive = "InteractiveMode",
        /// A container in the head pod.
        Sidecar = "SidecarMode",
    }
}

/// Settings for the Kubernetes Job that submits a job.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct SubmitterConfig {
    /// How many times a failed submitter pod is tried again. The default is 2.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "lenient::optional_int")]
    pub backoff_limit: Option<i32>,
}
