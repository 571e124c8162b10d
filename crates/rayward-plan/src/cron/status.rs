//! What a RayCronJob's status and events say.

use jiff::SignedDuration;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ObjectMeta, Time};
use rayward_api::RayCronJob;
use rayward_api::job::RayCronJobStatus;
use serde_json::{Value, json};

use super::{Halt, Overdue, Plan, Planner, Run, RunState};
use crate::conditions::{self, Conditions};
use crate::{Event, Written, events_of, merge_patch, pause};

const CLOCK_SKEW: SignedDuration = SignedDuration::from_mins(1);

const READY: &str = "Ready";
const OVERDUE: &str = "Overdue";
/// The condition that is true while finished runs keep clusters that nothing will delete.
pub const CLUSTERS_PILE_UP: &str = "ClustersPileUp";
const INVALID: &str = "InvalidRayCronJobSpec";
const SUSPENDED: &str = "SuspendedRayCronJob";
const SCHEDULED: &str = "Scheduled";
const WAITING: &str = "PreviousRunActive";

impl Planner<'_> {
    /// Computes the status after the plan's start was tried, and events for what is new since
    /// `before`.
    pub fn report(
        &self,
        before: &RayCronJobStatus,
        labelled: &[&Run],
        plan: &Plan,
        written: &[Written],
    ) -> (RayCronJobStatus, Vec<Event>) {
        let (runs, generation) = (self.own(labelled), self.cron_job.metadata.generation);
        let mut status = before.clone();
        status.observed_generation = generation;
        status.last_schedule_time = status.last_schedule_time.max(self.last_tick(&runs).map(Time));
        let successes = runs.iter().filter_map(|run| run.succeeded_at());
        status.last_successful_time = status.last_successful_time.max(successes.max());
        let active = runs.iter().filter(|run| run.state() == RunState::Active);
        status.active = active.map(|run| run.reference()).collect();

        let (reason, message) = self.readiness(plan);
        let overdue = plan.overdue.as_ref().map(Overdue::describe);
        let failure = written.iter().find_map(Written::problem);
        let mut conditions = Conditions { list: &mut status.conditions, generation, now: self.now };
        conditions.set(READY, reason == SCHEDULED, reason, &message);
        pause::report(&self.cron_job.metadata, &mut conditions);
        conditions.flag("InvalidSpec", (reason == INVALID).then_some((reason, &message)));
        conditions.flag(OVERDUE, overdue.as_ref().map(|(reason, text)| (*reason, text.as_str())));
        conditions.flag("ChildFailure", failure.as_ref().map(|(a, b)| (a.as_str(), b.as_str())));

        conditions
            .flag(CLUSTERS_PILE_UP, self.pile(&runs).as_deref().map(|it| (CLUSTERS_PILE_UP, it)));

        let changes = [READY, OVERDUE, CLUSTERS_PILE_UP]
            .into_iter()
            .filter_map(|kind| change_event(kind, before, &status));
        let events = events_of(written).into_iter().chain(changes).collect();
        (status, events)
    }

    /// Describes the clusters of finished runs that nothing will delete, if there are several.
    fn pile(&self, runs: &[&Run]) -> Option<String> {
        let (spec, job) = (&self.cron_job.spec, &self.cron_job.spec.job_template);
        if job.has_deletion_rule() || job.selected_cluster().is_some() {
            return None;
        }
        let is_kept = |run: &Run| match run.state() {
            RunState::Active => false,
            RunState::Succeeded => spec.successful_jobs_history_limit.is_none(),
            RunState::Failed => spec.failed_jobs_history_limit.is_none(),
        };
        let count = runs.iter().filter(|run| is_kept(run) && run.has_lasting_cluster()).count();
        (count > 1).then(|| {
            format!(
                "{count} finished RayJobs still have a running cluster; delete them, and set \
                 shutdownAfterJobFinishes in jobTemplate, or set both history limits"
            )
        })
    }

    fn readiness(&self, plan: &Plan) -> (&'static str, String) {
        match (&self.schedule, plan.wake_at) {
            (Err(Halt::GateOff), _) => (
                "FeatureGateOff",
                "no RayJobs are created while the operator has RayCronJob=false in --feature-gates"
                    .into(),
            ),
            (Err(Halt::Paused), _) => (pause::PAUSED, pause::MESSAGE.to_owned()),
            (Err(Halt::Invalid(problems)), _) => {
                (INVALID, problems.iter().map(ToString::to_string).collect::<Vec<_>>().join(". "))
            }
            _ if self.cron_job.spec.suspend => {
                (SUSPENDED, "no RayJobs are created while spec.suspend is true".into())
            }
            (_, Some(next)) => (SCHEDULED, format!("the next run is due at {next}")),
            (_, None) => (
                "ScheduleNeverOccurs",
                "no date matches spec.schedule, so no RayJob will be created; check its day and month"
                    .into(),
            ),
        }
    }
}

impl Overdue {
    fn describe(&self) -> (&'static str, String) {
        match self {
            Self::Waiting { tick, behind } => (
                WAITING,
                format!(
                    "the run for {tick} waits for RayJob {behind} to end, since concurrencyPolicy is Forbid"
                ),
            ),
            Self::Missed { tick } => (
                "MissedSchedule",
                format!(
                    "the run for {tick} is skipped, since it did not start within startingDeadlineSeconds"
                ),
            ),
        }
    }
}

/// Returns the event for a condition that has changed. Each change is an event too, since KubeRay's
/// CRD stores no conditions.
fn change_event(kind: &str, before: &RayCronJobStatus, after: &RayCronJobStatus) -> Option<Event> {
    let new = conditions::find(&after.conditions, kind)?;
    let old = conditions::find(&before.conditions, kind);
    if old.is_some_and(|old| old.message == new.message) {
        return None;
    }
    match new.reason.as_str() {
        WAITING if old.is_some_and(|old| old.reason == new.reason) => None,
        SCHEDULED | pause::PAUSED => None,
        WAITING => Some(Event::normal("Schedule", WAITING, &new.message)),
        SUSPENDED => Some(Event::normal("Suspend", SUSPENDED, &new.message)),
        INVALID => Some(Event::warning("Validate", INVALID, &new.message)),
        reason => Some(Event::warning("Schedule", reason, &new.message)),
    }
}

/// Whether a RayCronJob's status has the tick of one of its RayJobs, so that it will not make that again.
pub fn has_stored_tick(cron_job: &RayCronJob, job: &ObjectMeta) -> bool {
    let stored = cron_job.status.as_ref().and_then(|it| it.last_schedule_time.as_ref());
    // A job that someone made by hand from an earlier one may carry any time.
    let tick = super::run::tick_of(job).filter(|tick| {
        job.creation_timestamp.as_ref().is_some_and(|it| tick.duration_since(it.0) < CLOCK_SKEW)
    });
    tick <= stored.map(|it| it.0)
}

/// The merge patch that turns the stored status into the new one.
pub fn status_patch(stored: &RayCronJobStatus, new: &RayCronJobStatus) -> Option<Value> {
    merge_patch::between(&json!(stored), &json!(new))
}
