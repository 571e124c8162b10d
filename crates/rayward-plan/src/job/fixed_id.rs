//! Makes sure that a job with `spec.jobId` does not report another job's run as its own.
//!
//! Ray keeps a job's ID after its end, so a shared cluster, or one that starts from retained storage,
//! may have the ID already.

use rayward_api::job::SubmissionMode;
use rayward_api::{RayCluster, keys};

use super::ending::{Failure, Reason};
use super::wait::Wait;
use super::{Answer, JobInfo, Step};
use crate::parent::label;

impl Step<'_> {
    /// Whether the attempt may go on under its ID. If not, it waits, gets a new ID, or has failed.
    pub(super) fn ensure_unused_id(&mut self, cluster: &RayCluster) -> bool {
        let spec = &self.planner.job.spec;
        let is_unchecked = self.binding.is_none() && self.plan.status.job_id == spec.job_id;
        let Some(id) = spec.job_id.as_deref().filter(|_| is_unchecked) else { return true };
        let answer = self.ask(cluster).and_then(|polled| polled.answer.as_ref());
        self.note_silence(answer);
        let holder = match (answer, &self.seen.rival) {
            (_, Some(rival)) => format!("RayJob {rival} uses the ID {id:?} on this cluster"),
            (Some(Answer::Known(job)), None) if self.may_take_over(job) => return true,
            (Some(Answer::Known(_)), None) => {
                format!(
                    "Ray already has a job with the ID {id:?}, which this attempt did not submit"
                )
            }
            (Some(Answer::Silent { since, why }), None) => {
                self.wait_for(Wait::Ray(Some(why.clone())));
                if self.is_silent_too_long(*since)
                    && let Some(failure) = self.missed_answer(why)
                {
                    self.fail(failure);
                }
                return false;
            }
            (None, None) => {
                self.wait_for(Wait::Ray(None));
                return false;
            }
            (Some(_), None) => return true,
        };
        if self.is_scheduled() {
            // Every run of a RayCronJob has the template's ID, so nobody can depend on it.
            let parent = self.planner.parent();
            let tick = parent.name().rsplit('-').next().unwrap_or_default();
            let uid = parent.metadata.uid.as_deref().unwrap_or_default();
            let (uid, attempt) = (uid.get(..8).unwrap_or(uid), self.plan.status.failed + 1);
            self.plan.status.job_id = Some(format!("{id}-{tick}-{uid}-{attempt}"));
        } else {
            let message = format!("{holder}. Remove spec.jobId, or give it a new value.");
            self.fail(Failure::new(Reason::SubmissionFailed, message));
        }
        false
    }

    /// The failure of a sidecar's attempt whose ID belongs to a job that ended before the attempt began.
    /// A sidecar submits unasked, so its ID cannot be checked beforehand.
    pub(super) fn sidecar_id_taken(&self, job: &JobInfo) -> Option<Failure> {
        let spec = &self.planner.job.spec;
        let id =
            spec.job_id.as_ref().filter(|_| spec.submission_mode == SubmissionMode::Sidecar)?;
        (job.end? < self.plan.status.start_time.as_ref()?.0).then(|| {
            let message = format!(
                "Ray's retained storage has an earlier job with the ID {id:?}. Remove spec.jobId, \
                 or give it a new value."
            );
            Failure::new(Reason::SubmissionFailed, message)
        })
    }

    /// A RayJob that is deleted and created again follows its job, if that still runs the same command.
    fn may_take_over(&self, job: &JobInfo) -> bool {
        let entrypoint = self.planner.job.spec.entrypoint.as_deref().map(str::trim);
        !job.status.is_final()
            && !self.is_scheduled()
            && job.entrypoint.as_deref().map(str::trim) == entrypoint
    }

    fn is_scheduled(&self) -> bool {
        label(&self.planner.job.metadata, keys::CRON_JOB_NAME).is_some()
    }
}
