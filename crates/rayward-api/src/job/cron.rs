//! RayJobs on a schedule.

mod schedule;

use k8s_openapi::api::core::v1::ObjectReference;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use kube_derive::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::schedule::Schedule;
use super::RayJobSpec;
use crate::lenient::{self, is_default, open_enum};
use crate::schema::shapes;

/// The schedule and the job that are wanted.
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
#[kube(
    kind = "RayCronJob",
    status = "RayCronJobStatus",
    doc = "Creates a RayJob on a repeating schedule."
)]
#[kube(printcolumn(name = "schedule", type_ = "string", json_path = ".spec.schedule"))]
#[kube(printcolumn(
    name = "status",
    type_ = "string",
    json_path = r#".status.conditions[?(@.type=="Ready")].reason"#
))]
#[kube(printcolumn(name = "age", type_ = "date", json_path = ".metadata.creationTimestamp"))]
#[kube(printcolumn(
    name = "timezone",
    type_ = "string",
    json_path = ".spec.timeZone",
    priority = 1
))]
#[kube(printcolumn(
    name = "last schedule",
    type_ = "date",
    json_path = ".status.lastScheduleTime",
    priority = 1
))]
#[schemars(extend("required" = ["jobTemplate", "schedule"]))]
pub struct RayCronJobSpec {
    /// When to create a job, in cron's five fields, such as `0 3 * * *`, or as `@daily` or `@every 90m`.
    #[schemars(transform = shapes::without_default)]
    pub schedule: String,
    /// The IANA time zone of the schedule, such as Europe/Paris. The default is the operator's.
    #[schemars(length(min = 1))]
    #[serde(skip_serializing_if = "is_default")]
    pub time_zone: Option<String>,
    /// The spec of each RayJob.
    #[schemars(transform = shapes::without_default)]
    pub job_template: RayJobSpec,
    /// Stops new jobs from being created. Those that exist carry on.
    #[serde(skip_serializing_if = "is_default")]
    pub suspend: bool,
    /// What happens when a job is due while an earlier one is unfinished: both run (Allow, the default), the new
    /// one waits (Forbid), or the earlier one is deleted (Replace).
    #[serde(skip_serializing_if = "is_default", deserialize_with = "lenient::non_empty")]
    pub concurrency_policy: Option<ConcurrencyPolicy>,
    /// How late a job may be created before it is skipped instead. When unset, there is no limit.
    #[schemars(range(min = 0))]
    #[serde(skip_serializing_if = "is_default", deserialize_with = "lenient::optional_int")]
    pub starting_deadline_seconds: Option<i32>,
    /// How many jobs that succeeded are kept. When unset, all are.
    #[schemars(range(min = 0))]
    #[serde(skip_serializing_if = "is_default", deserialize_with = "lenient::optional_int")]
    pub successful_jobs_history_limit: Option<i32>,
    /// How many jobs that failed or were stopped are kept. When unset, all are.
    #[schemars(range(min = 0))]
    #[serde(skip_serializing_if = "is_default", deserialize_with = "lenient::optional_int")]
    pub failed_jobs_history_limit: Option<i32>,
}

open_enum! {
    /// What happens when a job is due while an earlier one is unfinished.
    ConcurrencyPolicy {
        /// Both run.
        Allow = "Allow",
        /// The new one waits.
        Forbid = "Forbid",
        /// The earlier one is deleted.
        Replace = "Replace",
    }
}

/// What the operator last observed of the schedule.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct RayCronJobStatus {
    /// The scheduled time of the latest job.
    #[serde(skip_serializing_if = "is_default")]
    pub last_schedule_time: Option<Time>,
    /// When a job last succeeded.
    #[serde(skip_serializing_if = "is_default")]
    pub last_successful_time: Option<Time>,
    /// The jobs that have not finished.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(schema_with = "shapes::references")]
    pub active: Vec<ObjectReference>,
    /// Details of the schedule's state, such as Ready and Overdue.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(schema_with = "shapes::conditions")]
    pub conditions: Vec<Condition>,
    /// The `metadata.generation` that this status was computed from.
    #[serde(skip_serializing_if = "is_default")]
    pub observed_generation: Option<i64>,
}
