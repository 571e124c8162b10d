//! The RayCluster controller.

mod cleanup;
mod drains;
mod expiry;
mod idle;
mod kueue;
mod observe;
mod poller;
mod write;

use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use jiff::Timestamp;
use kube_lifecycle::{ApiError, Cache, Controller, Next, Object, Recorder, StopReason, Term};
use parking_lot::Mutex;
use rayward_api::{RayCluster, RayClusterStatus};
use rayward_cleanup::{Caches, RedisCleanup};
use rayward_plan::cluster::{
    ExtraStatusFields, Observed, Planner, PollRequest, PollResult, status_patch,
};
use rayward_plan::redis::CleanupReason;
use rayward_plan::{ChildKind, Effect, Part, Settings, Write, Written, events_of};

use self::drains::Nodes;
use self::expiry::PolicyInputs;
use self::observe::Children;
use crate::environment::Environment;
use crate::gangs::Gangs;
use crate::pollers::Pollers;
use crate::reconcile::{self, decode_partial};
use crate::shared_caches::SharedCaches;
use crate::terminating::InTerminatingNamespace;
use crate::{apply, events};

/// How often a head that waits for an earlier cluster's cleanup asks again.
const WAITING_POLL: Duration = Duration::from_secs(1);

struct Reconciler {
    terminating: InTerminatingNamespace<RayCluster>,
    clusters: Cache<RayCluster>,
    pollers: Pollers<RayCluster, PollRequest, PollResult>,
    children: Children,
    nodes: Option<Nodes>,
    policy_inputs: PolicyInputs,
    redis: Arc<RedisCleanup>,
    recorder: Recorder,
    settings: Settings,
    extra_fields: Mutex<ExtraStatusFields>,
}

pub(crate) async fn run(
    term: Term,
    environment: Arc<Environment>,
    caches: Caches,
    shared: &SharedCaches,
    gangs: Gangs,
) {
    let clusters = caches.clusters.clone();
    let mut children = Children::watch(&term, &environment.settings, shared);
    let controller = Controller::new(&term, clusters.clone()).resync(environment.cluster_resync);
    let controller = children.trigger(controller);
    gangs.wake_owners(|| controller.trigger());
    children.others.extend(gangs.0.into_iter().map(|(kind, it)| (ChildKind::Gang(kind), it)));
    let policies = &environment.settings.expiry_policies;
    let policy_inputs =
        PolicyInputs::watch(&term, policies, &caches.jobs, shared, controller.trigger()).await;
    let (options, domain) =
        (environment.redis.clone(), environment.settings.cluster_domain.clone());
    let redis = RedisCleanup::open(&term, options, domain, caches, controller.trigger()).await;
    let budgets = children.others.get(&ChildKind::DisruptionBudget).cloned();
    let nodes = match budgets {
        Some(_) => Some(Nodes::watch(&term, clusters.clone(), controller.trigger()).await),
        None => None,
    };
    let dialer = environment.dialer(&term);
    let start = move |handle| poller::run(dialer.clone(), handle).boxed();
    let reconciler = Arc::new(Reconciler {
        terminating: InTerminatingNamespace::among(&clusters),
        pollers: Pollers::new(clusters.clone(), controller.trigger(), start),
        clusters,
        children,
        nodes: nodes.clone(),
        policy_inputs,
        redis: redis.clone(),
        recorder: Recorder::new(term.client(), "raycluster-controller"),
        settings: environment.settings.clone(),
        extra_fields: Mutex::default(),
    });
    let reconcile = move |cluster: Arc<Object<RayCluster>>| {
        let reconciler = reconciler.clone();
        async move { Box::pin(reconciler.reconcile(&cluster)).await }
    };
    let reconciling = async {
        controller.try_run(reconcile).await;
        if let (StopReason::Exiting, Some(budgets), Some(nodes)) =
            (term.stopped().await, &budgets, &nodes)
            && !nodes.is_own_draining(environment.node_name.as_deref())
        {
            drains::release_budgets(budgets).await;
        }
    };
    tokio::join!(reconciling, redis.run());
}

impl Reconciler {
    async fn reconcile(&self, object: &Arc<Object<RayCluster>>) -> Result<Next, ApiError> {
        if self.terminating.has(object) || self.remove_idle_finalizer(object).await? {
            return Ok(Next::Idle);
        }
        let (cluster, unreadable) = decode_partial(object);
        if cluster.spec.is_managed_elsewhere() {
            return self.remove_kuberay_finalizer(object, None).await.map(|_| Next::Idle);
        }
        let planner = Planner::new(&cluster, unreadable, &self.settings, Timestamp::now());
        let mut seen = self.children.observe(object).await?;
        seen.polls = self.pollers.poll_results(object.uid());
        seen.draining_nodes = self.nodes.as_ref().and_then(Nodes::draining);
        seen.namespace_labels = self.policy_inputs.namespace_labels(object).await;
        seen.finished_job = self.policy_inputs.finished_job(object);
        if planner.needs_workloads() {
            seen.workloads = Some(kueue::read(&self.children.client, object).await);
        }
        let head = planner.next_head(&seen.observed());
        // The head is marked as starting before the cluster is read again. So either that read sees a
        // deletion, or the payment sees the mark and waits.
        let _starting = head.is_some().then(|| self.redis.starting_head(object.uid()));
        if head.is_some() && !reconcile::is_current(&self.clusters, object).await? {
            return Ok(Next::Retry { within: None });
        }
        let (cleanup, storage_event) =
            self.prepare_cleanup(object, &planner, &seen, head.as_ref()).await;
        if self.remove_kuberay_finalizer(object, cleanup.as_ref()).await? {
            return Ok(Next::Idle);
        }
        let plan = planner.plan(&Observed { cleanup: cleanup.as_ref(), ..seen.observed() });
        if head.is_none()
            && !plan.writes.is_empty()
            && !reconcile::is_current(&self.clusters, object).await?
        {
            return Ok(Next::Retry { within: None });
        }
        self.pollers.assign(object.uid(), plan.polls);

        let is_new = cluster.status.is_none();
        let write = async |write: Write| match write.part {
            Part::Cluster => apply::to_watched(&self.clusters, write).await,
            _ => self.children.write(write, object.namespace(), is_new).await,
        };
        let written = apply::all(plan.writes, write).await;
        if written.iter().any(|it| it.effect == Effect::NamespaceTerminating) {
            self.terminating.add(object);
        }
        let events = plan.warnings.into_iter().chain(storage_event).chain(events_of(&written));
        // The next reconcile writes the status of a cluster that this one has changed.
        if written.iter().any(|it| it.write.part == Part::Cluster && it.effect == Effect::Done) {
            events::publish(&self.recorder, object, events).await;
            return Ok(Next::After(Duration::ZERO));
        }
        if written.iter().any(|it| it.write.part == Part::Workload) {
            seen.workloads = Some(kueue::read(&self.children.client, object).await);
        }
        if !written.is_empty()
            && let Ok(changed) = self.children.observe(object).await
        {
            (seen.pods, seen.others) = (changed.pods, changed.others);
        }

        let status =
            planner.status(&Observed { cleanup: cleanup.as_ref(), ..seen.observed() }, &written);
        let deferred = planner.defers(&status);
        let store = async {
            match deferred {
                Some(_) => Ok(()),
                None => self.write_status(object, cluster.status.as_ref(), &status).await,
            }
        };
        let news = planner.warning(&status).into_iter().chain(planner.expiry_warnings(&status));
        let events = events.chain(news.filter(|_| deferred.is_none()));
        tokio::join!(store, events::publish(&self.recorder, object, events)).0?;

        let reason = cleanup.map(|cleanup| cleanup.reason);
        let within = match reason {
            Some(reason) if reason.holds_head() => Some(WAITING_POLL),
            _ => plan.wake_at.into_iter().chain(deferred).min().map(reconcile::until),
        };
        // The change that made a write stale may trigger no reconcile, since a user's PVC is not
        // watched.
        let must_retry =
            written.iter().any(Written::needs_retry) || reason == Some(CleanupReason::NotRecorded);
        Ok(reconcile::next(within, must_retry))
    }

    async fn write_status(
        &self,
        object: &Object<RayCluster>,
        stored: Option<&RayClusterStatus>,
        status: &RayClusterStatus,
    ) -> Result<(), ApiError> {
        let Some(patch) = status_patch(stored, status, *self.extra_fields.lock()) else {
            return Ok(());
        };
        let written = self.clusters.patch_status(object, patch).await?;
        let extra_fields =
            ExtraStatusFields::after_write(decode_partial(&written).0.status.as_ref());
        if std::mem::replace(&mut *self.extra_fields.lock(), extra_fields)
            == ExtraStatusFields::Kept
            && extra_fields == ExtraStatusFields::Pruned
        {
            tracing::warn!(
                "the installed RayCluster CRD drops status.phase and status.restarts; all else works. \
                 To see them, run `rayward crds | kubectl apply -f -`"
            );
        }
        Ok(())
    }
}
