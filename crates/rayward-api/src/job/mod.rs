//! RayJob, which runs one program on a Ray cluster, and RayCronJob, which makes RayJobs on a schedule.
//!
//! The comments on fields are also their descriptions in `kubectl explain`.

mod cron;
mod deletion;
mod spec;
mod status;
mod submission;

pub use cron::{ConcurrencyPolicy, RayCronJob, RayCronJobSpec, RayCronJobStatus, Schedule};
pub use deletion::{
    DeletionAction, DeletionCondition, DeletionPolicy, DeletionRule, DeletionStrategy,
};
pub use spec::{RayJob, RayJobSpec, SubmissionMode, SubmitterConfig};
pub use status::{
    AttemptCause, JobAttempt, JobDeploymentStatus, JobStatus, RayJobInfo, RayJobStatus,
};
