//! The RayJob controller.

mod debts;
mod observe;
mod payer;
mod poller;

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use jiff::Timestamp;
use k8s_openapi::api::core::v1::Secret;
use kube::Client;
use kube_lifecycle::{ApiError, Cache, Controller, Next, Object, Objects, Recorder, Term, Watch};
use rayward_api::{RayCluster, RayCronJob, RayJob, keys};
use rayward_plan::job::{Planner, PollRequest, PollResult, Submitter, status_patch};
use rayward_plan::{Effect, Part, Settings, Write, Written};

use self::debts::Debts;
pub use self::payer::{RunningJob, Stopping};
use crate::environment::Environment;
use crate::gangs::Gangs;
use crate::pollers::Pollers;
use crate::shared_caches::{self, SharedCaches, controller_of};
use crate::terminating::{self, InTerminatingNamespace};
use crate::{apply, events, reconcile};

/// The most steps that one reconcile takes without queueing again. kubectl-ray gives up on a
/// cluster that does not exist within seconds of its name appearing in the status.
const MOST_STEPS: usize = 4;

struct Reconciler {
    client: Client,
    terminating: InTerminatingNamespace<RayJob>,
    jobs: Cache<RayJob>,
    cron_jobs: Cache<RayCronJob>,
    /// Every RayCluster, since a job may run on any.
    clusters: Cache<RayCluster>,
    submitters: Cache<Submitter>,
    shared: SharedCaches,
    gangs: Gangs,
    pollers: Pollers<RayJob, PollRequest, PollResult>,
    debts: Arc<Debts>,
    recorder: Recorder,
    settings: Settings,
}

pub(crate) async fn run(
    term: Term,
    environment: Arc<Environment>,
    jobs: Cache<RayJob>,
    cron_jobs: Cache<RayCronJob>,
    clusters: Cache<RayCluster>,
    shared: SharedCaches,
    gangs: Gangs,
) {
    let submitters = term.watch(Watch::all().labelled(keys::ORIGINATED_FROM_CR_NAME));
    let controller = Controller::new(&term, jobs.clone())
        .owns(&submitters)
        .owns(&shared.services)
        .owns(&shared.clusters);
    shared.relay(&shared.pods, controller.trigger());
    gangs.wake_owners(|| controller.trigger());
    let (dialer, settings) = (environment.dialer(&term), environment.settings.clone());
    let debts = Arc::new(Debts::open(&term, jobs.clone(), dialer.clone(), settings.clone()).await);
    let (trigger, shared_jobs) = (controller.trigger(), observe::SharedClusterJobs::of(&jobs));
    clusters.on_change(move |cluster, presence| {
        controller_of(cluster)
            .into_iter()
            .chain(shared_jobs.on(cluster, presence))
            .for_each(|it| trigger.wake(&it));
    });
    let start = move |handle| poller::run(dialer.dashboard_client(), handle).boxed();
    let reconciler = Arc::new(Reconciler {
        client: term.client(),
        terminating: InTerminatingNamespace::among(&jobs),
        pollers: Pollers::new(jobs.clone(), controller.trigger(), start),
        jobs,
        cron_jobs,
        clusters,
        submitters,
        shared,
        gangs,
        debts: debts.clone(),
        recorder: Recorder::new(term.client(), "rayjob-controller"),
        settings,
    });
    let reconcile = move |job: Arc<Object<RayJob>>| {
        let reconciler = reconciler.clone();
        async move { reconciler.reconcile(job).await }
    };
    tokio::join!(controller.try_run(reconcile), debts.run(&term));
}

impl Reconciler {
    async fn reconcile(&self, mut object: Arc<Object<RayJob>>) -> Result<Next, ApiError> {
        for _ in 0..MOST_STEPS {
            if let ControlFlow::Break(next) = self.step(&object).await? {
                return Ok(next);
            }
            let Some(changed) = self.jobs.get(object.uid()) else { return Ok(Next::Idle) };
            object = changed;
        }
        Ok(Next::After(Duration::ZERO))
    }

    /// Plans and applies one step. Returns `Continue` if that changed something that the next step
    /// builds on.
    async fn step(&self, object: &Object<RayJob>) -> Result<ControlFlow<Next>, ApiError> {
        let (job, unreadable) = reconcile::decode_partial(object);
        let planner = Planner::new(&job, unreadable, &self.settings, Timestamp::now());
        let seen = self.observe(object, &job, planner.cluster_name()).await?;
        let mut unrecorded = None;
        if object.meta().finalizers.iter().flatten().any(|name| name == keys::JOB_FINALIZER) {
            let debt = seen.with(|observed| planner.inherited_debt(observed));
            unrecorded = self.debts.record(object, debt).await.err();
            // A debt in memory is paid all the same, and nothing may hold up a deletion.
            if unrecorded.is_none() || object.is_deleting() {
                let released = self.jobs.remove_finalizers(object, &[keys::JOB_FINALIZER]).await?;
                return Ok(
                    released.map_or(ControlFlow::Break(Next::Idle), |_| ControlFlow::Continue(()))
                );
            }
        }
        // The garbage collector deletes the children, so creating one now would only fight it.
        if object.is_deleting() || self.terminating.has(object) || job.spec.is_managed_elsewhere() {
            self.pollers.assign(object.uid(), BTreeMap::new());
            return Ok(ControlFlow::Break(reconcile::next(None, unrecorded.is_some())));
        }

        let mut plan =
            seen.with(|observed| planner.plan(observed, &shared_caches::random_suffix()));
        let (writes, wake_at) = (std::mem::take(&mut plan.writes), plan.wake_at);
        if !writes.is_empty() && !reconcile::is_current(&self.jobs, object).await? {
            return Ok(ControlFlow::Break(Next::Retry { within: None }));
        }
        unrecorded = self.debts.record(object, plan.debt.take()).await.err().or(unrecorded);
        let is_unsettled = plan.can_close_debts && !self.debts.close(object).await;
        self.pollers.assign(object.uid(), std::mem::take(&mut plan.polls));
        let written = apply::all(writes, |write| self.write(object, write)).await;

        let (status, new_events) =
            seen.with(|observed| planner.report(observed, plan, &written, unrecorded.as_deref()));
        let has_failed = status.failed > job.status.as_ref().map_or(0, |it| it.failed);
        if written.iter().any(|it| it.effect == Effect::NamespaceTerminating)
            || (has_failed
                && terminating::is_namespace_terminating(&self.client, object.namespace()).await)
        {
            self.terminating.add(object);
            return Ok(ControlFlow::Continue(()));
        }
        let was_done = |it: &Written| it.effect == Effect::Done;
        // The next step writes the status of a job that this one has changed.
        let is_stale = written.iter().any(|it| was_done(it) && it.write.part == Part::RayJob);
        let patch = status_patch(job.status.as_ref(), &status).filter(|_| !is_stale);
        let has_changed = patch.is_some() || !written.is_empty();
        let store = async {
            match patch {
                Some(patch) => {
                    self.jobs.patch_status(object, patch).await.map(|it| note_pruning(&it))
                }
                None => Ok(()),
            }
        };
        tokio::join!(store, events::publish(&self.recorder, object, new_events.into_iter())).0?;

        let must_retry = is_unsettled || unrecorded.is_some() || !written.iter().all(was_done);
        Ok(if has_changed && !must_retry {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(reconcile::next(wake_at.map(reconcile::until), must_retry))
        })
    }

    async fn write(&self, job: &Object<RayJob>, write: Write) -> Written {
        match (write.part, self.gangs.reservations()) {
            (Part::Cluster, _) => apply::to_watched(&self.clusters, write).await,
            (Part::Submitter, _) => apply::to_watched(&self.submitters, write).await,
            (Part::RayJob, _) => apply::to_watched(&self.jobs, write).await,
            (Part::JobLog, _) => {
                apply::to_unwatched(&Objects::of::<Secret>(&self.client, job.namespace()), write)
                    .await
            }
            (Part::AllPods, _) => apply::to_watched(&self.shared.pods, write).await,
            (Part::Child(_), Some((_, pod_groups))) => apply::to_watched(pod_groups, write).await,
            _ => apply::to_watched(&self.shared.services, write).await,
        }
    }
}

/// Warns once if the CRD drops conditions. Every status that we write has one, so a status that
/// comes back without was pruned.
fn note_pruning(written: &Object<RayJob>) {
    static SAID: std::sync::Once = std::sync::Once::new();
    let status = written.body().ok().and_then(|job| job.status.as_ref());
    if status.is_some_and(|status| status.conditions.is_empty()) {
        SAID.call_once(|| {
            tracing::warn!(
                "the installed RayJob CRD drops status.conditions; all else works. \
                 To see them, run `rayward crds | kubectl apply -f -`"
            );
        });
    }
}
