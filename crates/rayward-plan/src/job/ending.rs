//! How an attempt ends, and how it is cleaned up for the next.

use std::fmt;
use std::time::Duration;

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use rayward_api::job::{AttemptCause, JobDeploymentStatus as State, JobStatus, SubmissionMode};

use super::Step;
use super::submitter::Progress;
use super::wait::Wait;
use crate::{Part, Write, time};

/// How long to wait for a terminating child that someone's finalizer blocks.
const STUCK_AFTER: Duration = Duration::from_mins(2);
/// The least time from the start of the second attempt to the start of the third. It doubles after that.
const FIRST_BACKOFF: Duration = Duration::from_secs(10);
const LONGEST_BACKOFF: Duration = Duration::from_mins(5);
/// How often to check the last attempt's pods. No watch leads from a deleted cluster's pods to its
/// job.
const POD_POLL: Duration = Duration::from_secs(1);

/// The values of `status.reason`, spelt as they are here.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "these are KubeRay's own words")]
pub enum Reason {
    AppFailed,
    SubmissionFailed,
    DeadlineExceeded,
    PreRunningDeadlineExceeded,
    JobStatusCheckTimeoutExceeded,
    JobDeploymentStatusTransitionGracePeriodExceeded,
    ValidationFailed,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

pub(super) struct Failure {
    pub(super) reason: Reason,
    pub(super) message: String,
    /// The cause, unless something that happened to a pod explains more.
    pub(super) cause: AttemptCause,
    /// Whether `backoffLimit` applies.
    pub(super) may_retry: bool,
}

impl Failure {
    pub(super) fn new(reason: Reason, message: impl Into<String>) -> Self {
        let cause = match reason {
            Reason::DeadlineExceeded | Reason::PreRunningDeadlineExceeded => AttemptCause::Deadline,
            Reason::SubmissionFailed | Reason::ValidationFailed => AttemptCause::Submission,
            Reason::JobStatusCheckTimeoutExceeded => AttemptCause::HeadLost,
            Reason::AppFailed | Reason::JobDeploymentStatusTransitionGracePeriodExceeded => {
                AttemptCause::Application
            }
        };
        Self {
            reason,
            message: message.into(),
            cause,
            may_retry: reason != Reason::DeadlineExceeded,
        }
    }

    pub(super) fn head_lost(message: &str) -> Self {
        Self { cause: AttemptCause::HeadLost, ..Self::new(Reason::AppFailed, message) }
    }

    pub(super) fn cluster_gone() -> Self {
        Self::head_lost("The job's RayCluster was deleted before the job had finished.")
    }

    pub(super) fn forgotten() -> Self {
        let message = "Ray's head has lost its state, and the job with it. The job may have run in \
                       part, so it is tried again only if backoffLimit allows.";
        Self::head_lost(message)
    }

    pub(super) fn submitter(why: &str) -> Self {
        Self::new(Reason::SubmissionFailed, format!("The job could not be submitted: {why}."))
    }
}

impl Step<'_> {
    pub(super) fn missed_deadline(&mut self) -> Option<Failure> {
        let seconds = self.elapsed(self.planner.job.spec.active_deadline_seconds)?;
        let message = format!("The job did not finish within activeDeadlineSeconds ({seconds}).");
        Some(Failure::new(Reason::DeadlineExceeded, message))
    }

    pub(super) fn missed_start(&mut self) -> Option<Failure> {
        let seconds = self.elapsed(self.planner.job.spec.pre_running_deadline_seconds)?;
        let message =
            format!("The job did not start within preRunningDeadlineSeconds ({seconds}).");
        Some(Failure::new(Reason::PreRunningDeadlineExceeded, message))
    }

    /// The limit, if the attempt has lasted that long.
    fn elapsed(&mut self, limit: Option<i32>) -> Option<u64> {
        let seconds = u64::try_from(limit?).ok().filter(|seconds| *seconds > 0)?;
        let start = self.plan.status.start_time.as_ref()?.0;
        self.has_passed(start, Duration::from_secs(seconds)).then_some(seconds)
    }

    /// Finishes a job that has ended in Ray. The submitter first gets time to print the rest of its
    /// log.
    pub(super) fn conclude(&mut self) {
        let mut overdue = None;
        let is_printing = matches!(self.submitter(), Progress::Starting { .. } | Progress::Running);
        if is_printing && self.cluster().is_some() && !self.planner.wants_suspension() {
            let now = time::whole_second(self.planner.now);
            let end = self.plan.status.ray_job_info.end_time.get_or_insert(now).0;
            if self.has_passed(end, self.planner.settings.job_grace_period) {
                overdue = Some(Reason::JobDeploymentStatusTransitionGracePeriodExceeded);
            } else if self.missed_deadline().is_none() {
                return self.wait_for(Wait::Log);
            }
        }
        let status = &mut self.plan.status;
        if status.job_status == Some(JobStatus::Failed) {
            let message = status.message.take().unwrap_or_default();
            return self.fail(Failure::new(overdue.unwrap_or(Reason::AppFailed), message));
        }
        status.reason = overdue.map(|reason| reason.to_string());
        status.succeeded += i32::from(status.job_status == Some(JobStatus::Succeeded));
        status.end_time = Some(time::whole_second(self.planner.now));
        self.record_attempt(None);
        self.enter(State::Complete);
    }

    /// Fails the attempt. If another follows, the state goes straight to `Retrying`, so watchers
    /// never see `Failed`.
    pub(super) fn fail(&mut self, failure: Failure) {
        let (is_retried, excused) = self.retry_after(&failure);
        self.record_attempt(Some(&failure));
        let status = &mut self.plan.status;
        status.failed = status.failed.saturating_add(1);
        (status.reason, status.message) = (Some(failure.reason.to_string()), Some(failure.message));
        status.disruption_retries += i32::from(is_retried && excused);
        status.end_time = (!is_retried).then(|| time::whole_second(self.planner.now));
        self.enter(if is_retried { State::Retrying } else { State::Failed });
    }

    /// Whether another attempt would follow this failure, and whether that is without counting it.
    pub(super) fn retry_after(&mut self, failure: &Failure) -> (bool, bool) {
        let (allowed, cause) = (self.allowed_disruption_retries(), self.explain(failure).0);
        let (spec, status) = (&self.planner.job.spec, &self.plan.status);
        let is_excused = cause == AttemptCause::Disruption && status.disruption_retries < allowed;
        // KubeRay's CRD drops the count of excused attempts, so the total has a bound of its own.
        let is_retried = (is_excused
            || status.failed - status.disruption_retries < spec.backoff_limit)
            && status.failed < spec.backoff_limit.saturating_add(allowed)
            && spec.cluster_selector.is_empty()
            && spec.submission_mode != SubmissionMode::Interactive
            && failure.may_retry;
        (is_retried, is_excused)
    }

    /// Deletes the attempt's children, in the `Suspending` and `Retrying` states.
    pub(super) fn delete_attempt(&mut self, random: &str) {
        let is_retry = self.plan.status.job_deployment_status == Some(State::Retrying);
        let why = if is_retry { "the job is tried again" } else { "the job is suspended" };
        let cluster = self.own_cluster().map(|it| (Part::Cluster, &it.metadata));
        let submitters = self.own_submitters().map(|it| (Part::Submitter, it.metadata()));
        for (part, child) in cluster.into_iter().chain(submitters) {
            if !self.ensure_deleted(part, child, why) {
                self.wait_for(Wait::Deletion(child.name.clone().unwrap_or_default()));
            }
        }
        self.follow_last_cluster();
        if self.cluster().is_none() {
            self.plan.status.job_status.take_if(|status| !status.is_final());
        }
        if is_retry && self.plan.wait.is_none() && !self.planner.wants_suspension() {
            self.await_last_attempt(why);
        }
        if self.plan.wait.is_none() {
            self.begin(random);
        }
    }

    /// Holds a retry back while the last attempt's pods may still run, and then for the backoff.
    fn await_last_attempt(&mut self, why: &str) {
        let is_anothers = self.seen.cluster.is_some() && self.own_cluster().is_none();
        let pods = self.seen.pods.iter().filter(|_| !is_anothers);
        for pod in pods.filter(|pod| !pod.has_ended() && !pod.is_lost(self.planner.now)) {
            // A pod counts as lost a minute after its grace period, which bounds this wait.
            if pod.due_to_go().is_none() {
                self.plan.writes.push(Write::delete(Part::AllPods, pod.metadata(), why));
            }
            self.plan.wait = Some(Wait::LastAttempt);
        }
        if self.plan.wait.is_some() {
            return self.poll_in(POD_POLL);
        }
        let status = &self.plan.status;
        let (Some(start), Ok(doublings)) =
            (&status.start_time, u32::try_from(status.failed.saturating_sub(2)))
        else {
            return;
        };
        let pause =
            FIRST_BACKOFF.saturating_mul(2_u32.saturating_pow(doublings)).min(LONGEST_BACKOFF);
        if !self.has_passed(start.0, pause) {
            self.wait_for(Wait::Backoff { seconds: pause.as_secs() });
        }
    }

    /// Deletes a child that is still there, and says whether the wait for it is over.
    pub(super) fn ensure_deleted(&mut self, part: Part, child: &ObjectMeta, why: &str) -> bool {
        let since: Option<Timestamp> = child.deletion_timestamp.as_ref().map(|time| time.0);
        if since.is_none() {
            self.plan.writes.push(Write::delete(part, child, why));
        }
        since.is_some_and(|since| self.has_passed(since, STUCK_AFTER))
    }
}
