//! A job's room in a scheduler's queue, which is taken before its cluster is made and given back
//! with it. Other schedulers' objects are managed by the cluster.

use rayward_api::RayCluster;
use rayward_api::job::{JobDeploymentStatus as State, SubmissionMode};

use super::{Step, build};
use crate::gang::plan::{BLOCKED, GangPlan, POLL};
use crate::gang::{self, Gang};

impl Step<'_> {
    /// Plans the job's PodGroup, once in each step, and says whether pods may be created.
    /// `planned` is the cluster that the step would like to create.
    pub(super) fn reserve_gang(&mut self, planned: Option<&RayCluster>) -> bool {
        if std::mem::replace(&mut self.has_planned_gang, true) {
            return true;
        }
        let scheduler = gang::scheduler(self.planner.settings);
        let scheduler = scheduler.filter(|it| it.kinds().iter().any(|it| it.reserves_capacity()));
        let Some(scheduler) = scheduler else { return true };
        let (owner, found) = (self.planner.parent(), &self.seen.gang);
        let live = self.own_cluster().filter(|it| it.metadata.deletion_timestamp.is_none());
        let gang_plan = match live.or(planned).filter(|it| !it.spec.is_suspended()) {
            None => GangPlan::release(owner, found),
            Some(_) if self.seen.is_unreadable => return true,
            Some(cluster) => {
                let submitter = self
                    .may_run_submitter()
                    .then(|| build::submitter_template(self.planner, cluster));
                let gang = Gang { owner, spec: &cluster.spec, submitter: submitter.as_ref() };
                GangPlan::of(scheduler, &gang, found)
            }
        };
        if gang_plan.holds_pods {
            self.poll_in(POLL.unsigned_abs());
        }
        self.plan.obstacle = gang_plan.obstacle.map(|message| (BLOCKED.to_owned(), message));
        self.plan.writes.extend(gang_plan.write);
        !gang_plan.holds_pods
    }

    fn may_run_submitter(&self) -> bool {
        let state = &self.plan.status.job_deployment_status;
        self.planner.job.spec.submission_mode == SubmissionMode::K8sJob
            && !matches!(state, Some(State::Complete | State::Failed))
    }
}
