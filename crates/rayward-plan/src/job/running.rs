//! Follows a running attempt. Ray's answer outranks any other sign of how it is going.

use std::time::Duration;

use jiff::Timestamp;
use rayward_api::RayCluster;
use rayward_api::job::{AttemptCause, JobDeploymentStatus as State, JobStatus, SubmissionMode};

use super::ending::{Failure, Reason};
use super::submitter::{Progress, Submitter};
use super::wait::Wait;
use super::{Answer, Command, JobInfo, Step, submission};
use crate::built_from::{self, Drift};
use crate::cluster::HEAD_READY;
use crate::parent::repoint;
use crate::{Event, Part, Write, conditions, time};

/// How long this process must itself have failed to reach Ray before it acts without Ray's answer.
const PATIENCE: Duration = Duration::from_secs(10);
/// How many status timeouts a submitter gets to start. It may have a node to wait for and an image
/// to pull.
const TIMEOUTS_TO_SUBMIT: u32 = 3;

/// How often the pods of a submitter that has yet to run are read. They are not watched.
const SUBMITTER_POLL: Duration = Duration::from_secs(5);

pub(super) const RESUBMITTED: &str = "Resubmitted";
pub(super) const RAN_TWICE: &str = "Ray's head lost its state, and the submitter then submitted the \
                                    job again, so all or part of it may have run twice";

impl Step<'_> {
    /// Follows the attempt, and keeps what would explain its failure.
    pub(super) fn follow_and_record(&mut self) {
        let had_ended = self.has_ended_in_ray();
        self.follow();
        self.store_incident();
        if self.submitter_job().is_some_and(Submitter::is_starting) {
            self.poll_in(SUBMITTER_POLL);
        }
        let status = &self.plan.status;
        let has_failed = status.failed > self.planner.stored.failed
            || status.job_status == Some(JobStatus::Failed);
        let polled = self.plan.polls.keys().find_map(|key| self.seen.poll_results.get(key));
        if let Some(Answer::Known(JobInfo { log: Some(log), .. })) =
            polled.and_then(|it| it.answer.as_ref())
            && has_failed
            && !had_ended
        {
            self.keep_log(&log.0);
        }
    }

    fn follow(&mut self) {
        let cluster = self.cluster();
        let mut polled = None;
        if let Some(cluster) = cluster {
            self.copy_status(cluster);
            self.plan.status.dashboard_url =
                self.dashboard_url(cluster).or(self.plan.status.dashboard_url.take());
            self.keep_head_service(cluster, true);
            if !self.has_ended_in_ray() {
                polled = self.ask(cluster);
            }
        }
        let answer = polled.and_then(|polled| polled.answer.as_ref());
        if let (Some(cluster), Some(Answer::Known(job))) = (cluster, answer)
            && self.is_second_run(job)
        {
            self.plan.warnings.push(Event::warning("Run", RESUBMITTED, RAN_TWICE));
            return self.bind(cluster, job.session.as_deref());
        }
        if let Some(Answer::Known(job)) = answer
            && let Some(failure) = self.sidecar_id_taken(job)
        {
            return self.fail(failure);
        }
        self.note(answer);
        self.plan.debt = self.debt();
        if self.has_ended_in_ray() {
            self.plan.can_close_debts = true;
            return self.conclude();
        }
        // A job that has just finished is not run again, so even a suspension waits for one answer.
        if self.planner.wants_suspension() && (answer.is_some() || cluster.is_none()) {
            return self.enter(State::Suspending);
        }
        let Some(cluster) = cluster else { return self.fail(Failure::cluster_gone()) };
        if self.has_lost_sidecar() {
            return self.fail(Failure::head_lost("Ray head pod not found."));
        }
        let Some(answer) = answer else { return self.wait_for(Wait::Ray(None)) };
        self.wait_for(match answer {
            Answer::Known(_) => Wait::Job,
            Answer::Silent { why, .. } => Wait::Ray(Some(why.clone())),
            _ => Wait::Submission(self.planner.job.spec.submission_mode.clone()),
        });
        match (self.suspected_failure(answer), answer) {
            (Some(failure), _) if polled.is_some_and(|it| it.confirms == Some(failure.reason)) => {
                self.fail(failure);
            }
            (Some(failure), _) => self.command(Command::Confirm(failure.reason)),
            (None, Answer::Unknown { session }) if self.binding.is_none() => {
                self.bind(cluster, session.as_deref());
            }
            // The command stays while Ray is silent. If it lapsed with each failed call, the
            // timeout would never run out.
            (None, Answer::Unknown { .. } | Answer::Silent { .. }) => self.submit(cluster, answer),
            (None, _) => {}
        }
    }

    /// Whether Ray's job is a second run of this attempt. A submitter with its own command may
    /// submit again, to a head that has lost its state.
    fn is_second_run(&self, job: &JobInfo) -> bool {
        let start = job.start.map(time::whole_second);
        job.session.is_some()
            && self
                .binding
                .as_ref()
                .is_some_and(|it| it.may_be_forgotten_in(job.session.as_deref()))
            && self.planner.job.spec.submission_mode != SubmissionMode::Interactive
            && (start.is_none() || start != self.plan.status.ray_job_info.start_time)
    }

    pub(super) fn note_silence(&mut self, answer: Option<&Answer>) {
        let failing_since = &mut self.plan.status.job_status_check_failure_start_time;
        match answer {
            None => {}
            Some(Answer::Silent { since, .. }) => {
                failing_since.get_or_insert(time::whole_second(*since));
            }
            Some(_) => *failing_since = None,
        }
    }

    fn note(&mut self, answer: Option<&Answer>) {
        self.note_silence(answer);
        let status = &mut self.plan.status;
        if let Some(Answer::Known(JobInfo {
            status: state, message, start, end, exit_code, ..
        })) = answer
        {
            self.plan.exit_code = *exit_code;
            status.job_status = Some(state.clone());
            status.message.clone_from(message);
            status.ray_job_info.start_time = start.map(time::whole_second);
            status.ray_job_info.end_time = end.map(time::whole_second);
        }
    }

    /// Returns the failure that this answer suggests. The answer may be older than what it is
    /// compared with, so a new poll must confirm the failure.
    fn suspected_failure(&mut self, answer: &Answer) -> Option<Failure> {
        if matches!(answer, Answer::Silent { since, .. } if !self.is_silent_too_long(*since)) {
            return None;
        }
        let was_known = self.plan.status.job_status.is_some();
        self.missed_deadline().or_else(|| match answer {
            Answer::Known(_) => None,
            Answer::Forgotten => Some(Failure::forgotten()),
            Answer::Unknown { .. } if was_known => Some(Failure::forgotten()),
            Answer::Unknown { session } => self.suspected_submission_failure(session.as_deref()),
            Answer::Refused(why) => {
                Some(Failure::new(Reason::SubmissionFailed, format!("Ray refused the job: {why}")))
            }
            Answer::Silent { why, .. } => match self.submitter() {
                Progress::Failed(why) if !was_known => Some(Failure::submitter(&why)),
                _ => self.missed_answer(why),
            },
        })
    }

    pub(super) fn is_silent_too_long(&mut self, since: Timestamp) -> bool {
        self.has_passed(since, PATIENCE.min(self.planner.settings.job_status_timeout))
    }

    pub(super) fn missed_answer(&mut self, why: &str) -> Option<Failure> {
        let since = self.plan.status.job_status_check_failure_start_time.as_ref()?.0;
        let limit = self.planner.settings.job_status_timeout;
        let message = format!("Ray has not answered for {} seconds: {why}", limit.as_secs());
        let mut failure = Failure::new(Reason::JobStatusCheckTimeoutExceeded, message);
        // If the head is ready, the fault is in the network, and a new cluster would not help.
        let conditions = &self.plan.status.ray_cluster_status.conditions;
        failure.may_retry = conditions::false_since(conditions, HEAD_READY).is_some();
        self.has_passed(since, limit).then_some(failure)
    }

    /// Returns the suspected failure of a job that Ray has never been seen to have.
    fn suspected_submission_failure(&mut self, session: Option<&str>) -> Option<Failure> {
        let spec = &self.planner.job.spec;
        let is_users = spec.submission_mode == SubmissionMode::Interactive;
        if !is_users && self.binding.as_ref().is_some_and(|it| it.may_be_forgotten_in(session)) {
            return Some(Failure::forgotten());
        }
        let since = match self.submitter() {
            Progress::Failed(why) => return Some(Failure::submitter(&why)),
            Progress::Ended => {
                let message = "The submitter ended, and Ray has no such job. A command of your own \
                               must submit it under the ID in RAY_JOB_SUBMISSION_ID.";
                let failure = Failure::new(Reason::AppFailed, message);
                return Some(Failure { cause: AttemptCause::Submission, ..failure });
            }
            Progress::Absent if is_users => self.binding.as_ref()?.since,
            // To run a command of the user's again might run the job again, under another ID.
            Progress::Absent if !spec.is_submitted_from_spec() => {
                return Some(Failure::submitter("its Job was deleted"));
            }
            Progress::Starting { since } => since,
            Progress::Absent | Progress::Running => return None,
        };
        let limit = self.planner.settings.job_status_timeout.saturating_mul(TIMEOUTS_TO_SUBMIT);
        let cause =
            if is_users { "nobody submitted it" } else { "the submitter's pod is not running" };
        let message = format!("Ray has no such job after {} seconds: {cause}.", limit.as_secs());
        self.has_passed(since, limit).then(|| Failure::new(Reason::SubmissionFailed, message))
    }

    fn submit(&mut self, cluster: &RayCluster, answer: &Answer) {
        let Some(binding) = &self.binding else { return };
        if self.plan.status.job_status.is_some() {
            return;
        }
        let session = binding.session.clone();
        let is_unknown = matches!(answer, Answer::Unknown { .. });
        match self.planner.job.spec.submission_mode {
            _ if !self.planner.is_valid() => self.wait_for(Wait::ValidSpec),
            SubmissionMode::Http => {
                self.command(Command::Submit {
                    request: submission::request(self.planner),
                    session,
                });
            }
            SubmissionMode::K8sJob if is_unknown && self.submitter_job().is_none() => {
                self.create_submitter(cluster);
            }
            _ => {}
        }
    }

    /// Keeps the job's own Service as its cluster's template describes it.
    pub(super) fn keep_head_service(&mut self, cluster: &RayCluster, may_create: bool) {
        if self.own_cluster().is_none() || self.seen.is_unreadable {
            return;
        }
        let parent = self.planner.parent();
        let model = parent.head_service(cluster, self.planner.settings);
        let ours = self.seen.services.iter().find(|service| {
            service.metadata.name.as_deref() == model["metadata"]["name"].as_str()
                && parent.claims(&service.metadata)
        });
        let Some(service) = ours else {
            let create = || Write::create(Part::Service, built_from::stamped(&model));
            return self.plan.writes.extend(may_create.then(create));
        };
        match repoint(service, &model, true) {
            Some(write) => self.plan.writes.push(write),
            None => match built_from::drift(Part::Service, service, &model) {
                Drift::Outdated(message) => self.plan.outdated_service = Some(message),
                drift => self.plan.writes.extend(drift.write()),
            },
        }
    }
}
