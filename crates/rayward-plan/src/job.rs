//! Decisions for a RayJob.
//!
//! `status.jobDeploymentStatus` is the state, with KubeRay's values, and a [`Planner`] takes one
//! step from it. A name is stored before it is used, and a state is entered only once its children
//! exist, so a crash between two writes loses nothing. Calls to Ray are left to a poller, which
//! gets a [`PollRequest`] and gives a [`PollResult`].

mod attempts;
mod binding;
mod build;
mod cleanup;
mod debt;
mod ending;
mod finished;
mod fixed_id;
mod gang;
mod inherited;
mod kept_log;
mod observed;
mod orphans;
mod poll;
mod running;
mod start;
mod status;
mod submission;
mod submit_once;
mod submitter;
#[cfg(test)]
mod tests;
mod wait;

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use rayward_api::job::{JobDeploymentStatus as State, JobStatus, RayJobStatus};
use rayward_api::{Problem, RayCluster, RayJob, validate_job};

pub(crate) use self::binding::BINDING;
use self::binding::Binding;
pub use self::debt::SharedJob;
pub use self::ending::Reason;
pub(crate) use self::inherited::REFUSED_BY_KUBERAY;
pub use self::kept_log::{LONGEST_LOG, log_secret_name, read_kept_log};
pub use self::observed::Observed;
pub use self::poll::{Answer, Command, JobInfo, Log, PollRequest, PollResult};
pub use self::status::status_patch;
pub use self::submit_once::{IfMissing, SubmitOnce};
pub use self::submitter::Submitter;
use self::wait::Wait;
use crate::parent::Parent;
use crate::redis::inherit_request;
use crate::{Event, Settings, Write, Written, events_of, pause, time};

/// Decides one step of one RayJob.
pub struct Planner<'a> {
    job: &'a RayJob,
    settings: &'a Settings,
    stored: RayJobStatus,
    /// Whether the spec was decoded. If not, it holds only `suspend`.
    is_decoded: bool,
    problems: Vec<Problem>,
    now: Timestamp,
}

/// The next step for one job, to be taken in this order.
#[derive(Debug, Default)]
pub struct Plan {
    /// The debt that must be in the ledger before anything else is done.
    pub debt: Option<SharedJob>,
    /// Whether the job can no longer be running on a shared cluster, so that its debts can be
    /// closed.
    pub can_close_debts: bool,
    /// The poll requests, of which there is at most one.
    pub polls: BTreeMap<String, PollRequest>,
    /// The writes, which are independent of one another.
    pub writes: Vec<Write>,
    /// When to reconcile again even if nothing changes.
    pub wake_at: Option<Timestamp>,
    status: RayJobStatus,
    wait: Option<Wait>,
    /// The entrypoint's exit code, if Ray has just given it.
    exit_code: Option<i32>,
    /// The reason and the message for what keeps the job out of its gang.
    obstacle: Option<(String, String)>,
    warnings: Vec<Event>,
    /// Why the job's Service cannot be updated to match the spec.
    outdated_service: Option<String>,
}

/// A plan in the making.
struct Step<'a> {
    planner: &'a Planner<'a>,
    seen: &'a Observed<'a>,
    binding: Option<Binding>,
    has_planned_gang: bool,
    plan: Plan,
}

impl<'a> Planner<'a> {
    /// Validates the job. `unreadable` names a field that could not be decoded; `job` then holds
    /// only what could.
    pub fn new(
        job: &'a RayJob,
        unreadable: Option<Problem>,
        settings: &'a Settings,
        now: Timestamp,
    ) -> Self {
        let is_decoded = unreadable.is_none();
        let problems = unreadable.map_or_else(|| validate_job(job, &settings.gates), |it| vec![it]);
        let stored = job.status.clone().unwrap_or_default();
        Self { job, settings, stored, is_decoded, problems, now }
    }

    /// The cluster to look up.
    pub fn cluster_name(&self) -> Option<&str> {
        self.stored.ray_cluster_name.as_deref()
    }

    /// Plans the next step. A new attempt's names end in `random`.
    pub fn plan(&self, seen: &Observed, random: &str) -> Plan {
        let mut step = self.step(seen);
        if pause::is_paused(&self.job.metadata) {
            step.plan_paused();
            return step.plan;
        }
        match &self.stored.job_deployment_status {
            _ if self.finished_under_kuberay() => step.follow_finished_under_kuberay(),
            Some(State::ValidationFailed) if self.is_held() => step.hold(),
            Some(State::ValidationFailed) if self.cluster_name().is_some() => step.recover(),
            None | Some(State::Suspended | State::ValidationFailed) => step.begin(random),
            Some(State::Initializing) => step.initialize(random),
            Some(State::Waiting) => step.await_id(),
            Some(State::Running) => step.follow_and_record(),
            Some(State::Suspending | State::Retrying) => step.delete_attempt(random),
            Some(State::Complete | State::Failed) => step.after_finish(),
            Some(_) => {}
        }
        step.adopt_orphans();
        step.reserve_gang(None);
        step.pass_on_annotations();
        step.plan
    }

    /// Returns the debt that replaces KubeRay's finalizer on the job, whatever its spec and state.
    pub fn inherited_debt(&self, seen: &Observed) -> Option<SharedJob> {
        let step = self.step(seen);
        step.debt()
            .filter(|_| self.stored.dashboard_url.is_some() || step.submitter_job().is_some())
    }

    /// Computes the status and the events from the results of the plan's writes. `unrecorded` says
    /// why its debt could not be stored.
    pub fn report(
        &self,
        seen: &Observed,
        plan: Plan,
        written: &[Written],
        unrecorded: Option<&str>,
    ) -> (RayJobStatus, Vec<Event>) {
        let mut step = Step { plan, ..self.step(seen) };
        step.note_taken_name(written);
        let events = if self.finished_under_kuberay() {
            Vec::new()
        } else {
            step.describe(written, unrecorded)
        };
        (step.plan.status, [events_of(written), step.plan.warnings, events].concat())
    }

    fn step(&'a self, seen: &'a Observed) -> Step<'a> {
        let plan = Plan { status: self.stored.clone(), ..Plan::default() };
        Step {
            planner: self,
            seen,
            binding: Binding::stored_on(self.job),
            has_planned_gang: false,
            plan,
        }
    }

    fn parent(&self) -> Parent<'a> {
        Parent { kind: "RayJob", metadata: &self.job.metadata }
    }

    fn is_valid(&self) -> bool {
        self.problems.is_empty()
    }

    /// Whether these fields can be acted on, whatever is wrong with others.
    fn trusts(&self, fields: &[&str]) -> bool {
        let is_about = |problem: &Problem| fields.iter().any(|it| problem.field.starts_with(it));
        self.is_decoded && !self.problems.iter().any(is_about)
    }

    fn wants_suspension(&self) -> bool {
        self.job.spec.suspend && self.trusts(&["spec.suspend"])
    }
}

impl<'a> Step<'a> {
    /// The attempt's cluster, unless it is being deleted or was replaced by another with the same
    /// name.
    fn cluster(&self) -> Option<&'a RayCluster> {
        let cluster = self.seen.cluster.filter(|it| it.metadata.deletion_timestamp.is_none())?;
        let (uid, debts) = (cluster.metadata.uid.as_deref()?, &self.seen.debts);
        let is_same = match &self.binding {
            Some(binding) => binding.cluster_uid == uid,
            None => debts.is_empty() || debts.iter().any(|debt| debt.cluster_uid == uid),
        };
        is_same.then_some(cluster)
    }

    /// The cluster that the status names, if it was made for this job.
    fn own_cluster(&self) -> Option<&'a RayCluster> {
        self.seen.cluster.filter(|cluster| observed::is_own(self.planner, cluster))
    }

    /// Plans the little that a pause does not stop: whatever a deletion would depend on.
    fn plan_paused(&mut self) {
        let cluster = self.own_cluster().map(|it| &it.metadata);
        self.plan
            .writes
            .extend(cluster.and_then(|it| inherit_request(&self.planner.job.metadata, it)));
        if matches!(self.plan.status.job_deployment_status, Some(State::Waiting | State::Running)) {
            self.plan.debt = self.debt();
        }
    }

    /// Copies the annotations `rayward.dev/redis-cleanup` and `protect-for` to the job's own cluster.
    fn pass_on_annotations(&mut self) {
        let Some(RayCluster { metadata, .. }) = self.own_cluster() else { return };
        let has_ended =
            matches!(self.plan.status.job_deployment_status, Some(State::Complete | State::Failed));
        let write = inherit_request(&self.planner.job.metadata, metadata)
            .or_else(|| self.planner.parent().pass_on_protection(metadata, !has_ended));
        self.plan.writes.extend(write);
    }

    /// Whether `length` has passed since `start`. If not, the job is reconciled again when it has.
    fn has_passed(&mut self, start: Timestamp, length: Duration) -> bool {
        time::has_passed(self.planner.now, start, length, &mut self.plan.wake_at)
    }

    /// Asks for another step after this long, for a change that no watch shows.
    fn poll_in(&mut self, length: Duration) {
        self.has_passed(self.planner.now, length);
    }

    fn has_ended_in_ray(&self) -> bool {
        self.plan.status.job_status.as_ref().is_some_and(JobStatus::is_final)
    }

    fn enter(&mut self, state: State) {
        self.plan.status.job_deployment_status = Some(state);
    }

    fn wait_for(&mut self, wait: Wait) {
        self.plan.wait = Some(wait);
    }
}
