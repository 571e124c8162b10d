//! The record of a job's attempts, and the cause of each failure.
//!
//! A lost worker reaches a job as a plain exit code, and its pod is gone within seconds. So what
//! happens to a pod is stored at first sight, as an [`Incident`], and a failure soon after is put down to it.

use jiff::{SignedDuration, Timestamp};
use rayward_api::job::{AttemptCause, JobAttempt, JobDeploymentStatus as State, JobStatus};
use rayward_api::keys;
use serde::{Deserialize, Serialize};

use super::Step;
use super::ending::Failure;
use crate::output::last_error_line;
use crate::parent::annotation;
use crate::pod_problem::OUT_OF_MEMORY;
use crate::{Event, Part, Pod, PodProblem, time};

const KEPT_ATTEMPTS: usize = 10;
const MOST_DISRUPTION_RETRIES: u8 = 100;
/// How long after an incident a failure is put down to it.
const AFTERMATH: SignedDuration = SignedDuration::from_mins(15);
const CLOCK_SKEW: SignedDuration = SignedDuration::from_secs(2);

/// Something that happened to a pod while the attempt ran.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Incident {
    at: Timestamp,
    /// When the pod stops. A drained worker may work on until its grace period ends.
    until: Timestamp,
    cause: AttemptCause,
    pod: String,
    message: String,
}

impl Incident {
    fn of(pod: &Pod) -> Option<Self> {
        let exit = pod.ray_container().and_then(|ray| ray.latest_exit());
        let name = pod.name().to_owned();
        if let Some(PodProblem { message, .. }) = PodProblem::of_disruption(pod) {
            let at = pod.disruption().or(pod.unreadiness())?.since?;
            let until = pod.due_to_go().unwrap_or(at);
            return Some(Self { at, until, cause: AttemptCause::Disruption, pod: name, message });
        }
        let at = exit.filter(|it| it.reason.as_deref() == Some(OUT_OF_MEMORY))?.finished_at?;
        let message = format!("pod {name} ran out of memory");
        Some(Self { at, until: at, cause: AttemptCause::OutOfMemory, pod: name, message })
    }
}

impl Step<'_> {
    /// The latest incident of this attempt, whether it is stored or has just been seen.
    fn incident(&self) -> Option<Incident> {
        let stored = self.binding.as_ref().and_then(|it| it.incident.clone());
        let start = self.plan.status.start_time.as_ref().map(|time| time.0);
        let seen = self.seen.pods.iter().filter_map(|pod| Incident::of(pod));
        // Of two at one time the stored one wins, so that they do not take turns.
        seen.filter(|it| Some(it.at) >= start).chain(stored).max_by_key(|it| it.at)
    }

    /// Stores an incident that has just been seen, while the attempt goes on.
    pub(super) fn store_incident(&mut self) {
        let is_running = self.plan.status.job_deployment_status == Some(State::Running);
        let is_patched = self.plan.writes.iter().any(|write| write.part == Part::RayJob);
        let incident = self.incident();
        if let Some(mut binding) = self.binding.clone().filter(|it| it.incident != incident)
            && is_running
            && !is_patched
        {
            binding.incident = incident;
            self.store_binding(&binding);
        }
    }

    /// Adds the attempt that ends now to the status.
    pub(super) fn record_attempt(&mut self, failure: Option<&Failure>) {
        let (status, mut attempt) = (&self.plan.status, JobAttempt::default());
        attempt.number = status.failed.saturating_add(1);
        attempt.start_time.clone_from(&status.start_time);
        attempt.end_time = Some(time::whole_second(self.planner.now));
        attempt.ray_cluster_name.clone_from(&status.ray_cluster_name);
        attempt.exit_code = self.plan.exit_code.or_else(|| exit_code(failure?));
        if let Some(failure) = failure {
            let (cause, pod, message) = self.explain(failure);
            (attempt.cause, attempt.pod, attempt.message) = (Some(cause), pod, Some(message));
        } else if status.job_status == Some(JobStatus::Succeeded) {
            attempt.exit_code = Some(0);
        }
        let attempts = &mut self.plan.status.attempts;
        attempts.push(attempt);
        attempts.drain(..attempts.len().saturating_sub(KEPT_ATTEMPTS));
    }

    /// Returns a failure's cause, the pod concerned, and a line for people.
    pub(super) fn explain(&self, failure: &Failure) -> (AttemptCause, Option<String>, String) {
        let (status, mut cause) = (&self.plan.status, failure.cause.clone());
        let mut message = last_error_line(&failure.message).unwrap_or_default();
        let mut pod = None;
        if cause == AttemptCause::HeadLost {
            pod.clone_from(&status.ray_cluster_status.head.pod_name);
            // Otherwise the head is ready, and only the operator cannot reach it.
            if failure.may_retry {
                message.push_str(" Its log was lost with the head.");
            }
        }
        let ended = status.ray_job_info.end_time.as_ref().map_or(self.planner.now, |time| time.0);
        let is_recent = |it: &Incident| {
            it.at.duration_since(ended) <= CLOCK_SKEW && ended.duration_since(it.until) < AFTERMATH
        };
        let may_follow = matches!(cause, AttemptCause::Application | AttemptCause::HeadLost);
        if let Some(incident) = self.incident().filter(|it| may_follow && is_recent(it)) {
            let failed = if message.is_empty() { "it failed" } else { &message };
            message = format!("after {}, {failed}", incident.message);
            (cause, pod) = (incident.cause, Some(incident.pod));
        } else if may_follow && failure.message.contains("OutOfMemoryError") {
            // Ray's memory monitor kills a task before the kernel kills its container.
            cause = AttemptCause::OutOfMemory;
        } else if let Some(problem) =
            self.submitters_exit().or_else(|| self.pod_problem()).filter(|_| !may_follow)
        {
            message = format!("{message} Meanwhile, {}", problem.message);
        }
        (cause, pod, message)
    }

    fn submitters_exit(&self) -> Option<PodProblem> {
        let ended = self.seen.submitter_pods.iter().filter(|pod| pod.has_ended());
        PodProblem::of(ended.max_by_key(|pod| pod.created())?)
    }

    /// The problem of the submitter's pod, or else that of the cluster's pods.
    pub(super) fn pod_problem(&self) -> Option<PodProblem> {
        let mut submitters = self.seen.submitter_pods.iter().filter(|pod| !pod.has_ended());
        let own = submitters.find_map(|pod| PodProblem::any(pod, self.planner.now));
        own.or_else(|| PodProblem::stored_in(&self.plan.status.ray_cluster_status.conditions))
    }

    /// How many retries after a disruption the job's annotation allows beyond `backoffLimit`.
    pub(super) fn allowed_disruption_retries(&mut self) -> i32 {
        let Some(text) = annotation(&self.planner.job.metadata, keys::DISRUPTION_RETRIES) else {
            return 0;
        };
        let count = text.trim().parse().ok().filter(|count| *count <= MOST_DISRUPTION_RETRIES);
        if count.is_none() {
            let note = format!(
                "{} is ignored; set it to a whole number up to {MOST_DISRUPTION_RETRIES}",
                keys::DISRUPTION_RETRIES
            );
            self.plan.warnings.push(Event::warning("Validate", "InvalidRayJobMetadata", note));
        }
        count.map_or(0, |count: u8| count.into())
    }
}

/// The exit code in Ray's message, for an attempt that ends some time after Ray's last answer.
fn exit_code(failure: &Failure) -> Option<i32> {
    let (_, rest) = failure.message.lines().next()?.split_once("with exit code ")?;
    rest.split(',').next()?.parse().ok()
}
