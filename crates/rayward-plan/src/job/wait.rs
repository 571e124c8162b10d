//! The reasons and messages for what a job waits for.

use std::fmt;

use rayward_api::job::{DeletionAction, SubmissionMode};

/// What a job waits for. Its text holds no clock, so that waiting causes no writes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Wait {
    ValidSpec,
    SelectedCluster(String),
    Cluster { name: String, why: Option<String> },
    JobId,
    Submission(SubmissionMode),
    Ray(Option<String>),
    Job,
    Log,
    Deletion(String),
    LastAttempt,
    Backoff { seconds: u64 },
    Tick,
    Stop,
    Ttl { action: DeletionAction, seconds: u64 },
}

impl Wait {
    pub(super) fn reason(&self) -> &'static str {
        match self {
            Self::ValidSpec => "InvalidSpec",
            Self::SelectedCluster(_) => "RayClusterNotFound",
            Self::Cluster { .. } => "WaitingForCluster",
            Self::JobId => "WaitingForJobId",
            Self::Submission(_) => "WaitingForSubmission",
            Self::Ray(_) => "WaitingForRay",
            Self::Job => "JobRunning",
            Self::Log => "WaitingForSubmitter",
            Self::Deletion(_) => "WaitingForDeletion",
            Self::LastAttempt => "WaitingForLastAttempt",
            Self::Backoff { .. } => "BackOff",
            Self::Tick => "WaitingForCronJob",
            Self::Stop => "StoppingJob",
            Self::Ttl { .. } => "WaitingForTTL",
        }
    }
}

impl fmt::Display for Wait {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cause =
            |why: &Option<String>| why.as_ref().map(|why| format!(": {why}")).unwrap_or_default();
        f.write_str("waiting for ")?;
        match self {
            Self::ValidSpec => f.write_str("a valid spec"),
            Self::SelectedCluster(name) => write!(
                f,
                "RayCluster {name}, which does not exist; create it, or correct clusterSelector"
            ),
            Self::Cluster { name, why } => write!(f, "RayCluster {name} to be ready{}", cause(why)),
            Self::JobId => f.write_str("you to submit a job, and to put its ID in spec.jobId"),
            Self::Submission(SubmissionMode::Interactive) => {
                f.write_str("you to submit a job with the ID in spec.jobId")
            }
            Self::Submission(SubmissionMode::K8sJob) => {
                f.write_str("the submitter, a Job with this RayJob's name, to submit the job")
            }
            Self::Submission(_) => f.write_str("the job to be submitted"),
            Self::Ray(why) => write!(f, "Ray to answer{}", cause(why)),
            Self::Job => f.write_str("the job to end"),
            Self::Log => f.write_str("the submitter to print the rest of the log, and exit"),
            Self::Deletion(name) => write!(f, "{name} to be deleted"),
            Self::LastAttempt => f.write_str("the pods of the last attempt to stop"),
            Self::Backoff { seconds } => {
                write!(f, "{seconds} seconds to pass since the last attempt started")
            }
            Self::Tick => f.write_str("the RayCronJob to record this run in its status"),
            Self::Stop => f.write_str("Ray to stop the job"),
            Self::Ttl { action, seconds } => {
                write!(f, "{seconds} seconds to pass after the job's end, before {action:?}")
            }
        }
    }
}
