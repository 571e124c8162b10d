//! What is observed of a RayJob.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::RayClusterStatus;
use crate::lenient::{self, is_default, open_enum};
use crate::schema::shapes;

/// What the operator last observed of the job.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct RayJobStatus {
    /// Complete, Failed and Suspended, and Progressing, which names what the job waits for.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(schema_with = "shapes::conditions")]
    pub conditions: Vec<Condition>,
    /// The job's state in Ray: PENDING, RUNNING, STOPPED, SUCCEEDED or FAILED.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "lenient::non_empty")]
    pub job_status: Option<JobStatus>,
    /// The job's state in the operator: Initializing, Waiting, Running, Retrying, Suspending, Suspended, Complete,
    /// Failed or ValidationFailed.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "lenient::non_empty")]
    pub job_deployment_status: Option<JobDeploymentStatus>,
    /// Why the job failed, in one word, such as AppFailed or DeadlineExceeded.
    #[serde(skip_serializing_if = "is_default")]
    pub reason: Option<String>,
    /// Details of the job's state, from Ray or the operator.
    #[serde(skip_serializing_if = "is_default")]
    pub message: Option<String>,
    /// The submission ID of this attempt in Ray.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "lenient::non_empty")]
    pub job_id: Option<String>,
    /// The RayCluster that this attempt runs on.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "lenient::non_empty")]
    pub ray_cluster_name: Option<String>,
    /// A copy of that RayCluster's status.
    #[serde(skip_serializing_if = "is_default")]
    pub ray_cluster_status: RayClusterStatus,
    /// The host and port of that cluster's dashboard.
    #[serde(
        rename = "dashboardURL",
        skip_serializing_if = "is_default",
        deserialize_with = "lenient::non_empty"
    )]
    pub dashboard_url: Option<String>,
    /// When the operator began this attempt.
    #[serde(skip_serializing_if = "is_default")]
    pub start_time: Option<Time>,
    /// When the operator saw the job finish.
    #[serde(skip_serializing_if = "is_default")]
    pub end_time: Option<Time>,
    /// The job's times by Ray's clock.
    #[serde(skip_serializing_if = "is_default")]
    pub ray_job_info: RayJobInfo,
    /// Since when Ray has not answered requests for the job's state.
    #[serde(skip_serializing_if = "is_default")]
    pub job_status_check_failure_start_time: Option<Time>,
    /// The number of attempts that succeeded.
    pub succeeded: i32,
    /// The number of attempts that failed.
    pub failed: i32,
    /// How many of those did not count against `backoffLimit`.
    #[serde(skip_serializing_if = "is_default")]
    pub disruption_retries: i32,
    /// The last ten attempts that have ended, oldest first.
    #[serde(skip_serializing_if = "is_default")]
    pub attempts: Vec<JobAttempt>,
    /// The `metadata.generation` that this status was computed from.
    #[serde(skip_serializing_if = "is_default")]
    pub observed_generation: Option<i64>,
}

/// An attempt that has ended.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct JobAttempt {
    /// Its number, from 1.
    #[serde(skip_serializing_if = "is_default")]
    pub number: i32,
    /// When it began.
    #[serde(skip_serializing_if = "is_default")]
    pub start_time: Option<Time>,
    /// When it ended.
    #[serde(skip_serializing_if = "is_default")]
    pub end_time: Option<Time>,
    /// The RayCluster that it ran on.
    #[serde(skip_serializing_if = "is_default")]
    pub ray_cluster_name: Option<String>,
    /// The entrypoint's exit code.
    #[serde(skip_serializing_if = "is_default")]
    pub exit_code: Option<i32>,
    /// The pod that the cause is about.
    #[serde(skip_serializing_if = "is_default")]
    pub pod: Option<String>,
    /// Why it failed: Application, OutOfMemory, Disruption, HeadLost, Submission or Deadline.
    #[serde(skip_serializing_if = "is_default")]
    pub cause: Option<AttemptCause>,
    /// The failure, in one line.
    #[serde(skip_serializing_if = "is_default")]
    pub message: Option<String>,
}

open_enum! {
    /// Why an attempt failed.
    AttemptCause {
        /// The entrypoint failed, and nothing had happened to its pods.
        Application = "Application",
        /// It failed after a container, or a task, ran out of memory.
        OutOfMemory = "OutOfMemory",
        /// It failed after a pod was evicted or preempted, or lost its node.
        Disruption = "Disruption",
        /// The head stopped, or lost the job.
        HeadLost = "HeadLost",
        /// The job never reached Ray, or Ray refused it.
        Submission = "Submission",
        /// A deadline in the spec passed.
        Deadline = "Deadline",
    }
}

/// A job's times by Ray's clock.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct RayJobInfo {
    /// When Ray started the job.
    #[serde(skip_serializing_if = "is_default")]
    pub start_time: Option<Time>,
    /// When the job ended in Ray.
    #[serde(skip_serializing_if = "is_default")]
    pub end_time: Option<Time>,
}

open_enum! {
    /// A job's state in Ray.
    JobStatus {
        /// Accepted, and not yet started.
        Pending = "PENDING",
        /// The entrypoint is running.
        Running = "RUNNING",
        /// Stopped on request.
        Stopped = "STOPPED",
        /// The entrypoint exited with zero.
        Succeeded = "SUCCEEDED",
        /// The entrypoint failed, or could not be started.
        Failed = "FAILED",
    }
}

open_enum! {
    /// A job's state in the operator.
    JobDeploymentStatus {
        /// Its cluster is starting.
        Initializing = "Initializing",
        /// The user has yet to submit it.
        Waiting = "Waiting",
        /// It is being submitted, or is running.
        Running = "Running",
        /// A failed attempt is being cleared away for the next.
        Retrying = "Retrying",
        /// Its cluster is being deleted on request.
        Suspending = "Suspending",
        /// It has no cluster until it is resumed.
        Suspended = "Suspended",
        /// It succeeded or was stopped.
        Complete = "Complete",
        /// It failed, and will not be tried again.
        Failed = "Failed",
        /// Its spec is invalid.
        ValidationFailed = "ValidationFailed",
    }
}

impl JobStatus {
    /// Whether the job has ended in Ray.
    pub fn is_final(&self) -> bool {
        matches!(self, Self::Stopped | Self::Succeeded | Self::Failed)
    }
}
