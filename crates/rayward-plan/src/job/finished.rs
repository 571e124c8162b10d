//! Makes sure that nothing of a finished job starts late, or runs on past its deadline.

use rayward_api::job::JobStatus;
use serde_json::json;

use super::submitter::Progress;
use super::wait::Wait;
use super::{Answer, Order, Reason, Step};
use crate::{Part, Write, time};

impl Step<'_> {
    /// The `Complete` and `Failed` states.
    pub(super) fn wind_up(&mut self) {
        self.clean_up();
        if self.has_ended_in_ray() {
            self.plan.is_settled = true;
        } else {
            let deadlines = [Reason::DeadlineExceeded, Reason::PreRunningDeadlineExceeded];
            let is_late =
                deadlines.iter().any(|it| self.plan.status.reason == Some(it.to_string()));
            let may_yet_submit = self.halt_submitter();
            self.plan.is_settled = self.is_over_in_ray(is_late) && !may_yet_submit;
        }
        if self.plan.is_settled {
            self.order(Order::Rest);
        }
    }

    /// A submitter that follows a job is left to end by itself, so that its log stays.
    fn halt_submitter(&mut self) -> bool {
        let may_yet_submit = match self.submitter() {
            Progress::Starting { .. } => true,
            Progress::Running => self.plan.status.job_status.is_none(),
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

    /// Follows the job for as long as it is a debt, and stops it if it ran out of time.
    pub(super) fn is_over_in_ray(&mut self, is_late: bool) -> bool {
        let Some(cluster) = self.cluster() else { return true };
        let is_ours_to_follow = match self.own_cluster() {
            Some(_) => {
                is_late && (self.binding.is_some() || self.plan.status.dashboard_url.is_some())
            }
            // Once the debt is closed, a job with that ID is someone else's.
            None => !self.seen.debts.is_empty() && !self.seen.is_claimed,
        };
        if !is_ours_to_follow {
            return true;
        }
        let answer = self.ask(cluster).and_then(|report| report.answer.as_ref());
        match answer {
            Some(Answer::Known(job)) if job.status.is_final() => {
                // Any other end came too late to count, and Kueue would take SUCCEEDED for a success.
                if job.status == JobStatus::Stopped {
                    self.plan.status.job_status = Some(JobStatus::Stopped);
                    self.plan.status.ray_job_info.end_time = job.end.map(time::whole_second);
                }
                true
            }
            Some(Answer::Unknown { .. } | Answer::Forgotten | Answer::Refused(_)) => true,
            Some(Answer::Known(_) | Answer::Silent { .. }) | None => {
                if is_late {
                    self.order(Order::Stop);
                    self.wait_for(Wait::Stop);
                }
                false
            }
        }
    }
}
