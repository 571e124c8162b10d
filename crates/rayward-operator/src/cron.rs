//! The RayCronJob controller.

mod zone;

use std::collections::HashMap;
use std::sync::Arc;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use kube_lifecycle::{
    ApiError, Cache, Controller, Next, Object, Presence, Recorder, Term, Uid, Watch,
};
use parking_lot::Mutex;
use rayward_api::job::RayCronJobStatus;
use rayward_api::{FeatureGates, RayCronJob, keys};
use rayward_plan::cron::{Planner, Run, Start, status_patch};
use rayward_plan::{Effect, Write, Written, events_of};

use crate::environment::Environment;
use crate::terminating::InTerminatingNamespace;
use crate::{apply, events, reconcile};

/// The most deletions in one reconcile, so that a long history does not delay a scheduled run.
const PRUNED_AT_ONCE: usize = 20;

struct Reconciler {
    terminating: InTerminatingNamespace<RayCronJob>,
    cron_jobs: Cache<RayCronJob>,
    runs: Cache<Run>,
    recorder: Recorder,
    gates: FeatureGates,
    local: TimeZone,
    /// The statuses that the installed CRD would not store whole, so that each is written only once.
    unstored: Arc<Mutex<HashMap<Uid, RayCronJobStatus>>>,
}

pub(crate) async fn run(term: Term, environment: Arc<Environment>, cron_jobs: Cache<RayCronJob>) {
    let runs = term.watch(Watch::all().labelled(keys::CRON_JOB_NAME));
    let controller = Controller::new(&term, cron_jobs.clone()).owns(&runs);
    let reconciler = Arc::new(Reconciler {
        terminating: InTerminatingNamespace::among(&cron_jobs),
        cron_jobs,
        runs,
        recorder: Recorder::new(term.client(), "raycronjob-controller"),
        gates: environment.settings.gates.clone(),
        local: zone::local(),
        unstored: Arc::default(),
    });
    let unstored = reconciler.unstored.clone();
    reconciler.cron_jobs.on_change(move |cron_job, presence| {
        if presence != Presence::Present {
            unstored.lock().remove(cron_job.uid());
        }
    });
    let reconcile = move |cron_job| {
        let reconciler = reconciler.clone();
        async move { reconciler.reconcile(cron_job).await }
    };
    controller.try_run(reconcile).await;
}

impl Reconciler {
    async fn reconcile(&self, object: Arc<Object<RayCronJob>>) -> Result<Next, ApiError> {
        if object.is_deleting() || self.terminating.has(&object) {
            return Ok(Next::Idle);
        }
        let (cron_job, unreadable) = reconcile::decode_partial(&object);
        let planner =
            Planner::new(&cron_job, unreadable, &self.gates, &self.local, Timestamp::now());
        let mut runs = self.runs_of(&object).await?;
        let mut plan = planner.plan(&reconcile::bodies(&runs));
        let has_work = plan.start.is_some() || !plan.pruning.is_empty();
        if has_work && !reconcile::is_current(&self.cron_jobs, &object).await? {
            return Ok(Next::Retry { within: None });
        }

        let mut written = Vec::new();
        if let Some(start) = plan.start.take() {
            written = self.start(start).await;
            if written.iter().any(|it| it.effect == Effect::NamespaceTerminating) {
                self.terminating.add(&object);
            }
            runs = self.runs_of(&object).await.unwrap_or(runs);
        }
        let before = self.known_status(&object);
        let (status, new_events) =
            planner.report(&before, &reconcile::bodies(&runs), &plan, &written);
        let store =
            async { if status == before { Ok(()) } else { self.store(&object, status).await } };
        tokio::join!(store, events::publish(&self.recorder, &object, new_events.into_iter())).0?;

        plan.pruning.truncate(PRUNED_AT_ONCE);
        let pruned = self.write_all(plan.pruning).await;
        events::publish(&self.recorder, &object, events_of(&pruned).into_iter()).await;
        let must_retry = written.iter().chain(&pruned).any(Written::needs_retry);
        Ok(reconcile::next(plan.wake_at.map(reconcile::until), must_retry))
    }

    async fn start(&self, Start { replacing, job }: Start) -> Vec<Written> {
        let mut written = self.write_all(replacing).await;
        if !written.iter().any(Written::has_failed) {
            written.push(apply::to_watched(&self.runs, job).await);
        }
        written
    }

    async fn write_all(&self, writes: Vec<Write>) -> Vec<Written> {
        apply::all(writes, |write| apply::to_watched(&self.runs, write)).await
    }

    async fn runs_of(
        &self,
        cron_job: &Object<RayCronJob>,
    ) -> Result<Vec<Arc<Object<Run>>>, ApiError> {
        let mut runs = self.runs.group(cron_job.namespace(), cron_job.name()).await?;
        runs.retain(|run| run.is_deleting() || !self.runs.was_deleted(run));
        Ok(runs)
    }

    fn known_status(&self, cron_job: &Object<RayCronJob>) -> RayCronJobStatus {
        let stored = stored_status(cron_job);
        let Some(mut known) = self.unstored.lock().get(cron_job.uid()).cloned() else {
            return stored;
        };
        known.last_schedule_time = stored.last_schedule_time;
        known
    }

    async fn store(
        &self,
        cron_job: &Object<RayCronJob>,
        status: RayCronJobStatus,
    ) -> Result<(), ApiError> {
        let Some(patch) = status_patch(&stored_status(cron_job), &status) else { return Ok(()) };
        let written = self.cron_jobs.patch_status(cron_job, patch).await?;
        let mut unstored = self.unstored.lock();
        if stored_status(&written).observed_generation.is_some() {
            unstored.remove(cron_job.uid());
            return Ok(());
        }
        if unstored.is_empty() {
            tracing::warn!(
                "the installed RayCronJob CRD drops conditions, concurrencyPolicy, startingDeadlineSeconds and \
                 history limits; all else works. To use them, run `rayward crds | kubectl apply -f -`"
            );
        }
        unstored.insert(cron_job.uid().clone(), status);
        Ok(())
    }
}

fn stored_status(cron_job: &Object<RayCronJob>) -> RayCronJobStatus {
    reconcile::decode_partial(cron_job).0.status.clone().unwrap_or_default()
}
