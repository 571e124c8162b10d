//! RayJobs on a schedule.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube_derive::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::RayJobSpec;
use crate::lenient::is_default;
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
#[kube(printcolumn(name = "timezone", type_ = "string", json_path = ".spec.timeZone"))]
#[kube(printcolumn(
    name = "last schedule",
    type_ = "date",
    json_path = ".status.lastScheduleTime"
))]
#[kube(printcolumn(name = "age", type_ = "date", json_path = ".metadata.creationTimestamp"))]
#[kube(printcolumn(name = "suspend", type_ = "boolean", json_path = ".spec.suspend"))]
#[schemars(extend("required" = ["jobTemplate", "schedule"]))]
pub struct RayCronJobSpec {
    /// When to create a job, in cron's five fields, such as `0 3 * * *`.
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
}

/// What the operator last observed of the schedule.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct RayCronJobStatus {
    /// The scheduled time of the latest job.
    #[serde(skip_serializing_if = "is_default")]
    pub last_schedule_time: Option<Time>,
}
