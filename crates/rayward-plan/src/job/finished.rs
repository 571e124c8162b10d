//! Makes sure that nothing of a finished job starts late or runs on past its deadline, and that its
//! status does not say that it does.

use rayward_api::RayClusterStatus;
use rayward_api::job::JobStatus;
use serde_json::json;

use super::submitter::Progress;
use super::wait::Wait;
use super::{Answer, Command, JobInfo, Reason, Step};
use crate::{Part, Write, time};

/// What has become of a finished RayJob's job in Ray.
#[derive(PartialEq)]
pub(super) enum InRay<'a> {
    MayRun,
    Ended(&'a JobInfo),
    /// Ray has no such job, or the cluster has gone.
    Gone,
    /// Ray is not asked about it any longer.
    NotFollowed,
}

impl<'a> Step<'a> {
    /// Cleans up after the job, in the `Complete` and `Failed` states.
    pub(super) fn after_finish(&mut self) {
        self.clean_up();
        if self.has_ended_in_ray() {
            self.plan.can_close_debts = true;
        } else {
            let deadlines = [Reason::DeadlineExceeded, Reason::PreRunningDeadlineExceeded];
            let is_late =
                deadlines.iter().any(|it| self.plan.status.reason == Some(it.to_string()));
            let may_yet_submit = self.halt_submitter();
            let in_ray = self.state_in_ray(is_late);
            self.plan.can_close_debts = in_ray != InRay::MayRun && !may_yet_submit;
            if self.plan.can_close_debts || self.cluster().is_none() {
                self.retire_job_status(&in_ray, is_late);
            }
        }
        if self.plan.can_close_debts {
            self.command(Command::Idle);
        }
        self.follow_last_cluster();
        if let Some(cluster) = self.cluster() {
            self.keep_head_service(cluster, false);
        }
    }

    /// Replaces a `jobStatus` of `PENDING` or `RUNNING` that is no longer known to be true.
    fn retire_job_status(&mut self, in_ray: &InRay, is_late: bool) {
        let status = &mut self.plan.status;
        let was_running = status.job_status.as_ref().is_some_and(|it| !it.is_final());
        match in_ray {
            InRay::Ended(job)
                if job.status == JobStatus::Stopped
                    || (was_running && job.status == JobStatus::Failed) =>
            {
                status.job_status = Some(job.status.clone());
                status.ray_job_info.end_time = job.end.map(time::whole_second);
            }
            _ if !was_running => {}
            InRay::Gone if is_late => status.job_status = Some(JobStatus::Stopped),
            InRay::Gone => status.job_status = Some(JobStatus::Failed),
            // A success came too late to count, and Kueue would take `SUCCEEDED` for one.
            InRay::Ended(_) | InRay::NotFollowed | InRay::MayRun => status.job_status = None,
        }
    }

    /// Keeps the copy of the job's own cluster's status current, and drops what is said of a cluster
    /// that has gone.
    pub(super) fn follow_last_cluster(&mut self) {
        match self.cluster() {
            Some(cluster) if self.own_cluster().is_some() => self.copy_status(cluster),
            Some(_) => {}
            None => {
                self.plan.status.ray_cluster_status = RayClusterStatus::default();
                self.plan.status.dashboard_url = None;
            }
        }
    }

    /// Suspends a submitter that may still submit the job, and returns whether there is one. A
    /// submitter that follows a job is left to end by itself, so that its log stays.
    fn halt_submitter(&mut self) -> bool {
        let may_yet_submit = match self.submitter() {
            Progress::Starting { .. } => true,
            Progress::Running => {
                let status = &self.plan.status;
                status.job_status.is_none() && status.ray_job_info.start_time.is_none()
            }
            _ => false,
        };
        // A sidecar cannot be halted, so Ray is watched until that has submitted the job or ended.
        if let Some(job) = self.submitter_job().filter(|job| may_yet_submit && !job.is_suspended())
        {
            let write =
                Write::patch(Part::Submitter, job.metadata(), json!({"spec": {"suspend": true}}));
            self.plan.writes.push(write.because("it is suspended, since the RayJob has finished"));
        }
        may_yet_submit
    }

    /// Polls the job for as long as it may be running, and stops it if it missed a deadline.
    pub(super) fn state_in_ray(&mut self, is_late: bool) -> InRay<'a> {
        let Some(cluster) = self.cluster() else { return InRay::Gone };
        let (status, is_own) = (&self.plan.status, self.own_cluster().is_some());
        let is_ours_to_follow = if is_own {
            let may_have_submitted = self.binding.is_some() || status.dashboard_url.is_some();
            let says_running =
                status.job_status.is_some() && !self.planner.finished_under_kuberay();
            says_running || (is_late && may_have_submitted)
        } else {
            // Once the debt is closed, a job with that ID is someone else's.
            !self.seen.debts.is_empty() && !self.seen.is_claimed
        };
        if !is_ours_to_follow {
            return InRay::NotFollowed;
        }
        match self.ask(cluster).and_then(|polled| polled.answer.as_ref()) {
            Some(Answer::Known(job)) if job.status.is_final() => InRay::Ended(job),
            Some(Answer::Unknown { .. } | Answer::Forgotten | Answer::Refused(_)) => InRay::Gone,
            Some(Answer::Silent { .. }) if is_own && !is_late => InRay::NotFollowed,
            Some(Answer::Known(_) | Answer::Silent { .. }) | None => {
                if is_late {
                    self.command(Command::Stop);
                    self.wait_for(Wait::Stop);
                }
                InRay::MayRun
            }
        }
    }
}
