//! Puts a job's state into conditions and events, and decides whether its status needs writing.

use rayward_api::Problem;
use rayward_api::job::{JobDeploymentStatus as State, JobStatus, RayJobStatus};
use serde_json::{Value, json};

use super::running::{RAN_TWICE, RESUBMITTED};
use super::wait::Wait;
use super::{Planner, Step};
use crate::built_from::{CHILD_OUTDATED, NEEDS_RECREATION};
use crate::conditions::Conditions;
use crate::{Event, PodProblem, Written, merge_patch, pause, time};

impl Planner<'_> {
    pub(super) fn validation_message(&self) -> String {
        self.problems.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n")
    }
}

impl Step<'_> {
    /// Completes the status, and returns events for what has changed.
    pub(super) fn describe(&mut self, written: &[Written], unrecorded: Option<&str>) -> Vec<Event> {
        let pod_problem = self.pod_problem();
        let (planner, status) = (self.planner, &mut self.plan.status);
        let (generation, now) =
            (planner.job.metadata.generation, time::whole_second(planner.now).0);
        pause::report(
            &planner.job.metadata,
            &mut Conditions { list: &mut status.conditions, generation, now },
        );
        if pause::is_paused(&planner.job.metadata) {
            // With this set, `status_patch` can tell that the CRD drops conditions.
            status.observed_generation = status.observed_generation.or(generation);
            return Vec::new();
        }
        let Some(state) = status.job_deployment_status.clone() else { return Vec::new() };
        let is_new_state = planner.stored.job_deployment_status.as_ref() != Some(&state);
        let is_underway = matches!(state, State::Initializing | State::Waiting | State::Running);
        let has_finished = matches!(state, State::Complete | State::Failed);
        // What an attempt waited for says nothing once it has ended.
        let wait = self.plan.wait.as_ref().filter(|_| is_underway || !is_new_state);
        let waiting = wait.map(Wait::to_string);
        let failure = written.iter().find_map(Written::problem).or(self.plan.obstacle.take());
        let validation_message = planner.validation_message();
        if is_underway && status.job_status.is_none() {
            // Under KubeRay's CRD there are no conditions, and this is all that a user sees.
            let cause = failure.as_ref().map(|(_, message)| message.clone());
            let submitter = pod_problem
                .as_ref()
                .filter(|_| state == State::Running)
                .map(|it| it.message.clone());
            status.message = cause.or(submitter).or(waiting.clone());
        }
        status.observed_generation = planner.job.metadata.generation;

        let reason = match (&status.job_status, &status.reason) {
            (Some(JobStatus::Succeeded), _) if state == State::Complete => "Succeeded",
            _ if state == State::Complete => "Stopped",
            (_, reason) => reason.as_deref().unwrap_or(state.as_str()),
        };
        let message = status.message.as_deref().unwrap_or_default();
        let mut conditions = Conditions { list: &mut status.conditions, generation, now };
        let is_active =
            !has_finished && !matches!(state, State::Suspended | State::ValidationFailed);
        let why = wait.map(Wait::reason);
        let why = why.unwrap_or(state.as_str());
        conditions.set("Progressing", is_active, why, waiting.as_deref().unwrap_or_default());
        for named in [State::Complete, State::Failed, State::Suspended] {
            conditions.flag(named.as_str(), (state == named).then_some((reason, message)));
        }
        let invalid = planner.problems.first().map(|problem| {
            if problem.is_in_metadata() { "InvalidRayJobMetadata" } else { "InvalidRayJobSpec" }
        });
        conditions.flag("InvalidSpec", invalid.map(|reason| (reason, validation_message.as_str())));
        conditions.flag("ChildFailure", failure.as_ref().map(|(reason, why)| (&**reason, &**why)));
        let outdated = self.plan.outdated_service.as_deref();
        conditions.flag(CHILD_OUTDATED, outdated.map(|message| (NEEDS_RECREATION, message)));
        let ran_twice = self.binding.as_ref().is_some_and(|it| it.resubmitted);
        conditions.flag(RESUBMITTED, ran_twice.then_some(("HeadLostItsState", RAN_TWICE)));
        PodProblem::report(pod_problem.as_ref().filter(|_| is_underway), &mut conditions);
        conditions.flag("DebtUnrecorded", unrecorded.map(|why| ("LedgerUnwritable", why)));

        let is_edited = planner.stored.observed_generation != status.observed_generation;
        let is_missing =
            matches!(wait, Some(Wait::SelectedCluster(_))) && planner.stored.message != waiting;
        let is_failure = is_new_state && matches!(state, State::Failed | State::Retrying);
        let events = [
            invalid
                .filter(|_| is_edited)
                .map(|reason| Event::warning("Validate", reason, validation_message)),
            is_missing.then(|| Event::warning("Get", why, message)),
            // A retry erases the reason from the status. The message may quote the job's output.
            is_failure.then(|| {
                let cause = status.attempts.last().and_then(|it| it.cause.as_ref());
                let cause = cause.map(|it| format!(", with the cause {it}")).unwrap_or_default();
                Event::warning("Run", reason, format!("Attempt {} failed{cause}", status.failed))
            }),
            PodProblem::warning(&planner.stored.conditions, &status.conditions),
        ];
        events.into_iter().flatten().collect()
    }
}

/// The merge patch that turns the stored status into the new one, or `None` when nothing that
/// matters has changed.
pub fn status_patch(stored: Option<&RayJobStatus>, new: &RayJobStatus) -> Option<Value> {
    let stored = stored.cloned().unwrap_or_default();
    // We write the two together, so this is KubeRay's CRD.
    let drops_conditions = stored.observed_generation.is_some() && stored.conditions.is_empty();
    let comparable = |status: &RayJobStatus| {
        let mut status = status.clone();
        let cluster = &mut status.ray_cluster_status;
        (cluster.last_update_time, cluster.phase, cluster.restarts) = (None, None, None);
        status.conditions.retain(|_| !drops_conditions);
        status
    };
    (comparable(&stored) != comparable(new))
        .then(|| merge_patch::between(&json!(stored), &json!(new)))?
}
