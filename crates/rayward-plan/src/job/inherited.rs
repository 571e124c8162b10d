//! Jobs that KubeRay had finished or rejected. Taking over from it must neither start them nor end
//! them.

use rayward_api::job::JobDeploymentStatus as State;

use super::finished::InRay;
use super::{Command, Planner, Step};

/// The `status.reason` of a job that KubeRay refused, and that stays as it is until it is edited.
pub(crate) const REFUSED_BY_KUBERAY: &str = "RefusedByKubeRay";
const HELD: &str = "KubeRay refused this job for good. Its spec is valid now; edit the spec, or \
                    create the RayJob again, to run it.";

impl Planner<'_> {
    /// Whether the job had finished when we first saw it. Its status is never written, so this stays true.
    pub(super) fn finished_under_kuberay(&self) -> bool {
        let has_finished = match self.stored.job_deployment_status {
            Some(State::Complete | State::Failed) => true,
            Some(State::ValidationFailed) => self.stored.end_time.is_some(),
            _ => false,
        };
        has_finished && self.stored.observed_generation.is_none()
    }

    /// Whether a `ValidationFailed` job would start, though nobody has touched it since KubeRay refused it.
    pub(super) fn is_held(&self) -> bool {
        let is_untouched = self.stored.observed_generation.is_none_or(|seen| {
            Some(seen) == self.job.metadata.generation
                && crate::migration::job_reason(&self.stored) == Some(REFUSED_BY_KUBERAY)
        });
        let has_never_run = self.stored.dashboard_url.is_none();
        is_untouched && has_never_run && self.is_valid() && !self.job.spec.suspend
    }
}

impl Step<'_> {
    pub(super) fn hold(&mut self) {
        self.plan.status.reason = Some(REFUSED_BY_KUBERAY.to_owned());
        self.plan.status.message = Some(HELD.to_owned());
    }

    /// Handles a job that finished under KubeRay. It does only what KubeRay would still have done:
    /// some deletions, and a stop once the RayJob is deleted.
    pub(super) fn follow_finished_under_kuberay(&mut self) {
        let is_refused = self.planner.stored.job_deployment_status == Some(State::ValidationFailed);
        if !is_refused && self.planner.job.spec.cluster_selector.is_empty() {
            self.clean_up();
        }
        self.plan.can_close_debts =
            self.has_ended_in_ray() || self.state_in_ray(false) != InRay::MayRun;
        if self.plan.can_close_debts {
            self.command(Command::Idle);
        }
        if let Some(cluster) = self.cluster() {
            self.keep_head_service(cluster, false);
        }
        self.plan.status = self.planner.stored.clone();
    }
}
