//! The requests to a job's poller, and its results.

use std::fmt;
use std::sync::Arc;

use jiff::Timestamp;
use rayward_api::RayCluster;
use rayward_api::job::JobStatus;
use serde_json::Value;

use super::{Reason, Step};
use crate::DashboardAccess;
use crate::cluster::Blueprint;

/// A request to follow one job on one cluster.
#[derive(Clone, Debug, PartialEq)]
pub struct PollRequest {
    /// How to reach the dashboard, or `None` while the head has no address.
    pub dashboard: Option<DashboardAccess>,
    /// The job's submission ID.
    pub id: String,
    /// What to do besides asking.
    pub command: Command,
}

/// What to do about a job.
#[derive(Clone, Default, PartialEq)]
pub enum Command {
    /// Only poll the job's status.
    #[default]
    Watch,
    /// Poll, and note in the result that Ray was asked after this failure was suspected.
    Confirm(Reason),
    /// Send this request, if Ray has this session and has never been seen to know the job.
    Submit {
        /// The body, which may hold secrets.
        request: Value,
        /// The session that the attempt is bound to.
        session: Option<String>,
    },
    /// Stop the job.
    Stop,
    /// Stop polling, but keep the last result.
    Idle,
}

/// What a poller last found.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PollResult {
    /// Ray's answer, or `None` until Ray has answered or has failed to several times.
    pub answer: Option<Answer>,
    /// The [`Command::Confirm`] that was in force when Ray was asked.
    pub confirms: Option<Reason>,
}

/// Ray's answer about a job.
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "the fields explain themselves")]
pub enum Answer {
    /// It has the job.
    Known(JobInfo),
    /// It has no such job.
    Unknown { session: Option<String> },
    /// It has no such job, though this poller has seen it have one.
    Forgotten,
    /// It will not take the job, for this reason.
    Refused(String),
    /// This poller's calls have been failing.
    Silent { since: Timestamp, why: String },
}

/// A job as Ray describes it.
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "the fields explain themselves")]
pub struct JobInfo {
    pub status: JobStatus,
    pub message: Option<String>,
    pub start: Option<Timestamp>,
    pub end: Option<Timestamp>,
    pub entrypoint: Option<String>,
    /// The Ray session that has the job.
    pub session: Option<String>,
    pub exit_code: Option<i32>,
    /// The end of its log, if it has failed or a failure is being confirmed.
    pub log: Option<Log>,
}

/// A job's output. It may hold secrets, so it is never shown.
#[derive(Clone, PartialEq)]
pub struct Log(pub Arc<[u8]>);

impl fmt::Debug for Log {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Log({} bytes)", self.0.len())
    }
}

impl fmt::Debug for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Watch => f.write_str("Watch"),
            Self::Confirm(reason) => write!(f, "Confirm({reason:?})"),
            Self::Submit { session, .. } => write!(f, "Submit({session:?})"),
            Self::Stop => f.write_str("Stop"),
            Self::Idle => f.write_str("Idle"),
        }
    }
}

impl<'a> Step<'a> {
    /// Requests polling of the job, and returns the latest result.
    pub(super) fn ask(&mut self, cluster: &RayCluster) -> Option<&'a PollResult> {
        let id = self.plan.status.job_id.clone()?;
        let key = format!("{}/{id}", cluster.metadata.uid.as_deref()?);
        let dashboard = Blueprint::new(cluster, self.planner.settings).dashboard_access();
        let polled = self.seen.poll_results.get(&key);
        self.plan.polls.insert(key, PollRequest { dashboard, id, command: Command::Watch });
        polled
    }

    /// Sets the command of the poll request. Call [`ask`](Self::ask) first.
    pub(super) fn command(&mut self, command: Command) {
        if let Some(poll) = self.plan.polls.values_mut().next() {
            poll.command = command;
        }
    }
}
