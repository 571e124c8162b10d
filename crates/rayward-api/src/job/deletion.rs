//! What is deleted after a RayJob has finished.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{JobDeploymentStatus, JobStatus};
use crate::lenient::{self, is_default};
use crate::schema::shapes;

/// What to delete after a job has finished.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
#[schemars(extend("x-kubernetes-validations" = [
    {
        "rule": "!((has(self.onSuccess) || has(self.onFailure)) && has(self.deletionRules))",
        "message": "use either deletionRules or onSuccess and onFailure, not both forms",
    },
    {
        "rule": "((has(self.onSuccess) && has(self.onFailure)) || has(self.deletionRules))",
        "message": "set deletionRules, or both onSuccess and onFailure",
    },
]))]
pub struct DeletionStrategy {
    /// Deletions, each with its own trigger and delay. Not allowed with `onSuccess` or `onFailure`.
    #[schemars(length(min = 1), extend("x-kubernetes-list-type" = "atomic"))]
    #[serde(skip_serializing_if = "is_default")]
    pub deletion_rules: Vec<DeletionRule>,
    /// What to delete when the job succeeds. Needs `onFailure`.
    #[serde(skip_serializing_if = "is_default")]
    pub on_success: Option<DeletionPolicy>,
    /// What to delete when the job fails. Needs `onSuccess`.
    #[serde(skip_serializing_if = "is_default")]
    pub on_failure: Option<DeletionPolicy>,
}

/// What to delete for one outcome.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct DeletionPolicy {
    /// The job's cluster, only its workers, the RayJob with all that it owns, or nothing.
    #[serde(skip_serializing_if = "is_default")]
    pub policy: Option<DeletionAction>,
}

/// A deletion and its trigger.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
#[schemars(extend("required" = ["condition", "policy"]))]
pub struct DeletionRule {
    /// What to delete: the job's cluster, only its workers, the RayJob with all that it owns, or nothing.
    #[schemars(transform = shapes::without_default)]
    pub policy: DeletionAction,
    /// When to delete it.
    #[schemars(transform = shapes::without_default)]
    pub condition: DeletionCondition,
}

/// What a deletion takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub enum DeletionAction {
    /// The job's RayCluster.
    DeleteCluster,
    /// The workers of the job's RayCluster.
    DeleteWorkers,
    /// The RayJob and all that it owns.
    DeleteSelf,
    /// Nothing.
    #[default]
    DeleteNone,
}

impl DeletionAction {
    /// How much it takes, from 0. Each action takes all that a lesser one does.
    pub fn reach(self) -> u8 {
        match self {
            Self::DeleteNone => 0,
            Self::DeleteWorkers => 1,
            Self::DeleteCluster => 2,
            Self::DeleteSelf => 3,
        }
    }
}

/// The trigger of a deletion.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
#[schemars(extend("x-kubernetes-validations" = [
    {
        "rule": "!(has(self.jobStatus) && has(self.jobDeploymentStatus))",
        "message": "set only one of jobStatus and jobDeploymentStatus",
    },
    {
        "rule": "has(self.jobStatus) || has(self.jobDeploymentStatus)",
        "message": "set one of jobStatus and jobDeploymentStatus",
    },
]))]
pub struct DeletionCondition {
    /// The outcome that Ray reports. Give this or `jobDeploymentStatus`.
    #[schemars(extend("enum" = ["SUCCEEDED", "FAILED"]))]
    #[serde(skip_serializing_if = "is_default")]
    pub job_status: Option<JobStatus>,
    /// The outcome that the operator reports, which also covers jobs that never reached Ray or ran out of time.
    #[schemars(extend("enum" = ["Failed"]))]
    #[serde(skip_serializing_if = "is_default")]
    pub job_deployment_status: Option<JobDeploymentStatus>,
    /// How long to wait after the job has finished.
    #[schemars(range(min = 0))]
    #[serde(deserialize_with = "lenient::int")]
    pub ttl_seconds: i32,
}
