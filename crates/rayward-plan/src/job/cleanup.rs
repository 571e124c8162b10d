//! What is deleted after a job has finished, and when.

use std::time::Duration;

use rayward_api::job::{
    DeletionAction, DeletionRule, JobDeploymentStatus as State, JobStatus, RayJobStatus,
};
use serde_json::json;

use super::wait::Wait;
use super::{Planner, Step};
use crate::json::JsonExt;
use crate::{Part, Write};

const FIELDS: [&str; 3] =
    ["spec.deletionStrategy", "spec.shutdownAfterJobFinishes", "spec.ttlSecondsAfterFinished"];
const WHY: &str = "the job has finished";

impl Step<'_> {
    /// Makes the deletion that is due. If several are, it makes only the one that deletes the most.
    pub(super) fn clean_up(&mut self) {
        if !self.planner.trusts(&FIELDS) {
            return self.wait_for(Wait::ValidSpec);
        }
        let Some(end) = self.plan.status.end_time.as_ref().map(|time| time.0) else { return };
        let mut deletions = deletions(self.planner);
        deletions.sort_by_key(|(action, _)| std::cmp::Reverse(action.reach()));
        for (action, ttl) in deletions {
            let Some(write) = self.write_for(action) else { continue };
            let seconds = u64::try_from(ttl).unwrap_or_default();
            if self.has_passed(end, Duration::from_secs(seconds)) {
                return self.plan.writes.push(write);
            }
            self.wait_for(Wait::Ttl { action, seconds });
        }
    }

    /// Returns the write for a deletion action, or `None` once that has been done.
    fn write_for(&self, action: DeletionAction) -> Option<Write> {
        let cluster = self.own_cluster().filter(|it| it.metadata.deletion_timestamp.is_none());
        match action {
            DeletionAction::DeleteSelf => {
                Some(Write::delete(Part::RayJob, &self.planner.job.metadata, WHY))
            }
            DeletionAction::DeleteCluster => {
                Some(Write::delete(Part::Cluster, &cluster?.metadata, WHY))
            }
            DeletionAction::DeleteWorkers => {
                let old = json!(cluster?.spec.worker_group_specs);
                let mut groups = old.clone();
                groups
                    .as_array_mut()?
                    .iter_mut()
                    .for_each(|group| group.set_at(&["suspend"], true));
                let patch =
                    (groups != old).then(|| json!({"spec": {"workerGroupSpecs": groups}}))?;
                let write = Write::patch(Part::Cluster, &cluster?.metadata, patch);
                Some(write.because(format!("its workers are deleted, since {WHY}")))
            }
            _ => None,
        }
    }
}

/// The deletions that the spec asks for after this outcome, each with its delay in seconds.
fn deletions(planner: &Planner) -> Vec<(DeletionAction, i32)> {
    let (spec, status) = (&planner.job.spec, &planner.stored);
    // A cluster that KubeRay did not delete may be in use by now, so its reading of the spec
    // applies.
    let is_literal = planner.finished_under_kuberay();
    let action = match &spec.deletion_strategy {
        Some(strategy) if !strategy.deletion_rules.is_empty() => {
            let rules = matching(&strategy.deletion_rules, status, is_literal);
            return rules.iter().map(|rule| (rule.policy, rule.condition.ttl_seconds)).collect();
        }
        Some(strategy) if has_succeeded(status) => {
            strategy.on_success.as_ref().and_then(|it| it.policy)
        }
        Some(_) if is_literal && status.job_status != Some(JobStatus::Failed) => None,
        Some(strategy) => strategy.on_failure.as_ref().and_then(|it| it.policy),
        None if !spec.shutdown_after_job_finishes => None,
        None if planner.settings.delete_finished_jobs => Some(DeletionAction::DeleteSelf),
        None => Some(DeletionAction::DeleteCluster),
    };
    Vec::from_iter(action.map(|action| (action, spec.ttl_seconds_after_finished)))
}

/// The rules that name the outcome. Where none does, any rule for a failure fits whatever is not a success.
fn matching<'a>(
    rules: &'a [DeletionRule],
    status: &RayJobStatus,
    is_literal: bool,
) -> Vec<&'a DeletionRule> {
    let names_outcome = |rule: &&DeletionRule| match &rule.condition.job_status {
        Some(wanted) => status.job_status.as_ref() == Some(wanted),
        None => status.job_deployment_status == Some(State::Failed),
    };
    let named: Vec<_> = rules.iter().filter(names_outcome).collect();
    if is_literal || !named.is_empty() || has_succeeded(status) {
        return named;
    }
    rules.iter().filter(|rule| rule.condition.job_status != Some(JobStatus::Succeeded)).collect()
}

fn has_succeeded(status: &RayJobStatus) -> bool {
    status.job_status == Some(JobStatus::Succeeded)
}
