//! A job's room in a scheduler's queue, which is taken before its cluster is made and given back
//! with it. Other schedulers' objects are the cluster's to keep.

use rayward_api::RayCluster;
use rayward_api::job::{JobDeploymentStatus as State, SubmissionMode};
use serde::Deserialize;

use super::{Step, build};
use crate::gang::upkeep::{BLOCKED, Edit, POLL, Upkeep};
use crate::gang::{self, Gang};
use crate::{Change, Part, Write};

impl Step<'_> {
    /// Comes after the step itself, since it may take back what that creates.
    pub(super) fn keep_gang(&mut self) {
        let Some(scheduler) = gang::scheduler(self.pass.settings) else { return };
        if !scheduler.kinds().iter().any(|kind| kind.reserves_capacity()) {
            return;
        }
        let (owner, found) = (self.pass.parent(), &self.seen.gang);
        let planned = self.plan.writes.iter().find_map(|write| match &write.change {
            Change::Create(it) if write.part == Part::Cluster => RayCluster::deserialize(it).ok(),
            _ => None,
        });
        let live = self.own_cluster().filter(|it| it.metadata.deletion_timestamp.is_none());
        let upkeep = match live.or(planned.as_ref()).filter(|it| !it.spec.is_suspended()) {
            None => Upkeep::release(owner, found),
            Some(_) if self.seen.is_unreadable => return,
            Some(cluster) => {
                let submitter =
                    self.may_run_submitter().then(|| build::submitter_template(self.pass, cluster));
                let gang = Gang { owner, spec: &cluster.spec, submitter: submitter.as_ref() };
                Upkeep::of(scheduler, &gang, found)
            }
        };

        if upkeep.holds_pods {
            self.plan.writes.retain(|write| {
                !matches!(
                    (write.part, &write.change),
                    (Part::Cluster | Part::Submitter, Change::Create(_))
                )
            });
            let again = self.pass.now + POLL;
            self.plan.wake_at = Some(self.plan.wake_at.map_or(again, |planned| planned.min(again)));
        }
        self.plan.obstacle = upkeep.obstacle.map(|message| (BLOCKED.to_owned(), message));
        self.plan.writes.extend(upkeep.edit.map(|(_, edit)| match edit {
            Edit::Create(object) => Write::create(Part::PodGroup, object),
            Edit::Patch(child, patch) => Write::patch(Part::PodGroup, &child.metadata, patch),
            Edit::Delete(child) => {
                Write::delete(Part::PodGroup, &child.metadata, "the job has no cluster that runs")
            }
        }));
    }

    fn may_run_submitter(&self) -> bool {
        let state = &self.plan.status.job_deployment_status;
        self.pass.job.spec.submission_mode == SubmissionMode::K8sJob
            && !matches!(state, Some(State::Complete | State::Failed))
    }
}
