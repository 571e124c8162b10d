//! From a spec to an attempt that runs.

use std::time::Duration;

use rayward_api::RayCluster;
use rayward_api::cluster::ClusterState;
use rayward_api::job::{JobDeploymentStatus as State, JobStatus, RayJobStatus, SubmissionMode};
use serde::Deserialize;

use super::ending::{Failure, Reason};
use super::submitter::Progress;
use super::wait::Wait;
use super::{Answer, Step, build};
use crate::cluster::{Blueprint, HEAD_READY, PROVISIONED, has_lost_head, why_not_ready};
use crate::{Part, Write, conditions, time};

/// How often a job looks whether its RayCronJob has stored its tick.
const TICK_POLL: Duration = Duration::from_millis(250);

impl Step<'_> {
    /// Starts an attempt, if the spec allows one. Only the counts and the record remain of earlier attempts.
    pub(super) fn begin(&mut self, random: &str) {
        let (planner, spec) = (self.planner, &self.planner.job.spec);
        let (old, mut status) = (std::mem::take(&mut self.plan.status), RayJobStatus::default());
        (status.succeeded, status.failed) = (old.succeeded, old.failed);
        (status.attempts, status.disruption_retries) = (old.attempts, old.disruption_retries);
        (status.conditions, status.start_time) = (old.conditions, old.start_time);
        if planner.is_valid() && !spec.suspend {
            let generated = format!("{}-{random}", planner.parent().name());
            let is_ours_to_name = spec.submission_mode != SubmissionMode::Interactive;
            status.job_id =
                is_ours_to_name.then(|| spec.job_id.clone().unwrap_or_else(|| generated.clone()));
            status.ray_cluster_name =
                Some(spec.selected_cluster().map_or(generated, str::to_owned));
            status.start_time = Some(time::whole_second(planner.now));
        } else if !planner.is_valid() {
            status.reason = Some(Reason::ValidationFailed.to_string());
            status.message = Some(planner.validation_message());
        }
        self.plan.status = status;
        // Kueue frees a job's quota only once it is Suspended, so that outranks an invalid spec.
        self.enter(match (planner.wants_suspension(), planner.is_valid()) {
            (true, _) => State::Suspended,
            (false, true) => State::Initializing,
            (false, false) => State::ValidationFailed,
        });
    }

    /// Restores the state that KubeRay overwrote with `ValidationFailed`. The rest of the status
    /// tells which it was.
    pub(super) fn recover(&mut self) {
        let status = &mut self.plan.status;
        (status.reason, status.message) = (None, None);
        let state = match (&status.end_time, &status.job_status) {
            (Some(_), Some(JobStatus::Succeeded | JobStatus::Stopped)) => State::Complete,
            (Some(_), _) => State::Failed,
            (None, _) if status.dashboard_url.is_some() && status.job_id.is_some() => {
                State::Running
            }
            (None, _) => State::Initializing,
        };
        self.enter(state);
    }

    pub(super) fn initialize(&mut self, random: &str) {
        let cluster = self.cluster();
        if let Some(cluster) = cluster {
            self.copy_status(cluster);
        }
        // Only Ray can say what became of a job that may have run, so this comes before the
        // deadlines.
        if let Some(state) = self.state_after_submission(cluster) {
            self.plan.debt = self.debt();
            self.plan.status.dashboard_url = cluster.and_then(|it| self.dashboard_url(it));
            return self.enter(state);
        }
        if self.planner.wants_suspension() {
            return self.enter(State::Suspending);
        }
        if let Some(failure) = self.missed_deadline().or_else(|| self.missed_start()) {
            return self.fail(failure);
        }
        if cluster.is_none() && (self.binding.is_some() || !self.seen.debts.is_empty()) {
            return self.fail(Failure::cluster_gone());
        }
        if !self.planner.is_valid() {
            return self.wait_for(Wait::ValidSpec);
        }
        // Until it has stored the tick, the RayCronJob would recreate this job if it were deleted,
        // so the job must not run yet.
        if self.seen.awaits_schedule_time {
            self.poll_in(TICK_POLL);
            return self.wait_for(Wait::Tick);
        }
        if let Some(name) = self.new_cluster_name(random) {
            self.plan.status.ray_cluster_name = Some(name);
            return;
        }
        match cluster {
            Some(cluster) => self.prepare(cluster),
            None => self.await_cluster(),
        }
    }

    /// Waits for the user to set `spec.jobId`, in the `Waiting` state.
    pub(super) fn await_id(&mut self) {
        let (spec, cluster) = (&self.planner.job.spec, self.cluster());
        if let Some(cluster) = cluster {
            self.copy_status(cluster);
        }
        if let Some(id) = &spec.job_id {
            self.plan.status.job_id = Some(id.clone());
            self.plan.debt = self.debt();
            self.enter(State::Running);
        } else if self.planner.wants_suspension() {
            self.enter(State::Suspending);
        } else if let Some(failure) = self.missed_deadline().or_else(|| self.missed_start()) {
            self.fail(failure);
        } else if cluster.is_none() {
            self.fail(Failure::cluster_gone());
        } else if spec.submission_mode != SubmissionMode::Interactive && self.planner.is_valid() {
            // The mode was changed, so the ID is now ours to choose.
            self.plan.status.job_id = self.planner.job.metadata.uid.clone();
            self.enter(State::Initializing);
        } else {
            self.wait_for(Wait::JobId);
        }
    }

    pub(super) fn copy_status(&mut self, cluster: &RayCluster) {
        self.plan.status.ray_cluster_status = cluster.status.clone().unwrap_or_default();
    }

    pub(super) fn dashboard_url(&self, cluster: &RayCluster) -> Option<String> {
        let access = Blueprint::new(cluster, self.planner.settings).dashboard_access()?;
        Some(access.endpoint.address(&self.planner.settings.cluster_domain))
    }

    /// The next state, if someone other than the operator may have submitted the job by now.
    fn state_after_submission(&self, cluster: Option<&RayCluster>) -> Option<State> {
        let is_ready = cluster.is_some_and(|cluster| self.is_ready(cluster));
        match self.planner.job.spec.submission_mode {
            _ if self.submitter_job().is_some() => Some(State::Running),
            SubmissionMode::Interactive => is_ready.then_some(State::Waiting),
            // A sidecar waits for no worker, and once it has ended the cluster is never ready.
            SubmissionMode::Sidecar => {
                let has_ended = matches!(self.submitter(), Progress::Ended | Progress::Failed(_));
                (is_ready || has_ended || cluster.is_some_and(has_lost_head))
                    .then_some(State::Running)
            }
            _ => None,
        }
    }

    fn is_ready(&self, cluster: &RayCluster) -> bool {
        let Some(status) = &cluster.status else { return false };
        // The workers of a shared cluster come and go, and `state` stays ready when a head dies.
        let has_been_whole = status.state == Some(ClusterState::Ready)
            || conditions::is_true(&status.conditions, PROVISIONED);
        has_been_whole
            && conditions::false_since(&status.conditions, HEAD_READY).is_none()
            && self.dashboard_url(cluster).is_some()
    }

    /// Returns another cluster name, if the attempt needs one. Until it has a cluster, an edit can
    /// select another.
    fn new_cluster_name(&self, random: &str) -> Option<String> {
        if self.binding.is_some() || !self.seen.debts.is_empty() || self.own_cluster().is_some() {
            return None;
        }
        let name = self.planner.cluster_name();
        match self.planner.job.spec.selected_cluster() {
            Some(selected) => (Some(selected) != name).then(|| selected.to_owned()),
            None => (self.seen.cluster.is_some() || name.is_none())
                .then(|| format!("{}-{random}", self.planner.parent().name())),
        }
    }

    fn await_cluster(&mut self) {
        let name = self.planner.cluster_name().unwrap_or_default().to_owned();
        if self.planner.job.spec.selected_cluster().is_some() {
            return self.wait_for(Wait::SelectedCluster(name));
        }
        if self.seen.cluster.is_none()
            && let Some(cluster) = build::cluster(self.planner, &name)
            && self.reserve_gang(RayCluster::deserialize(&cluster).ok().as_ref())
        {
            self.plan.writes.push(Write::create(Part::Cluster, cluster));
        }
        self.wait_for(Wait::Cluster { name, why: None });
    }

    fn prepare(&mut self, cluster: &RayCluster) {
        let mode = &self.planner.job.spec.submission_mode;
        if *mode == SubmissionMode::Sidecar && self.binding.is_none() {
            self.bind(cluster, None);
        }
        if !self.is_ready(cluster) {
            let name = cluster.metadata.name.clone().unwrap_or_default();
            let why = why_not_ready(cluster.status.as_ref()).map(str::to_owned);
            return self.wait_for(Wait::Cluster { name, why });
        }
        if self.plan.status.job_id.is_none() {
            // The mode was InteractiveMode when the attempt began.
            self.plan.status.job_id = self.planner.job.metadata.uid.clone();
            return;
        }
        // The debt comes second, since it would stop whichever job has the ID.
        if !self.ensure_unused_id(cluster) {
            return;
        }
        self.plan.debt = self.debt();
        let answer = self.ask(cluster).and_then(|polled| polled.answer.as_ref());
        match answer {
            _ if *mode == SubmissionMode::Http => {
                self.plan.status.dashboard_url = self.dashboard_url(cluster);
                self.enter(State::Running);
            }
            _ if self.binding.is_some() => self.create_submitter(cluster),
            Some(Answer::Unknown { session }) => self.bind(cluster, session.as_deref()),
            Some(Answer::Known(job)) => self.bind(cluster, job.session.as_deref()),
            // The submitter may have a way to Ray that the operator lacks.
            Some(_) => self.bind(cluster, None),
            None => self.wait_for(Wait::Ray(None)),
        }
    }
}
