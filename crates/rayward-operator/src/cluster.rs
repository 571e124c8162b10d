//! The RayCluster controller.

mod apply;
mod cleanup;
mod observe;

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use kube_lifecycle::{ApiError, Cache, Controller, Next, Object, Recorder, Term, Watch};
use parking_lot::Mutex;
use rayward_api::{Problem, RayCluster, RayClusterStatus};
use rayward_plan::Settings;
use rayward_plan::cluster::{Observed, Outcome, OwnFields, Pass, status_patch};
use rayward_plan::redis::Cleanup;

use self::observe::Children;
use crate::environment::Environment;
use crate::events;
use crate::redis::Redis;

/// How often a head that waits for an earlier cluster's cleanup asks again.
const WAITING_POLL: Duration = Duration::from_secs(1);

struct Reconciler {
    clusters: Cache<RayCluster>,
    children: Children,
    redis: Arc<Redis>,
    recorder: Recorder,
    settings: Settings,
    own_fields: Mutex<OwnFields>,
}

pub(crate) async fn run(term: Term, environment: Arc<Environment>) {
    let clusters = term.watch(Watch::all());
    let children = Children::watch(&term, &environment.settings);
    let controller = Controller::new(&term, clusters.clone()).resync(environment.cluster_resync);
    let controller = children.trigger(controller);
    let (options, domain) =
        (environment.redis.clone(), environment.settings.cluster_domain.clone());
    let redis = Redis::open(
        &term,
        options,
        domain,
        clusters.clone(),
        children.pods.clone(),
        controller.trigger(),
    )
    .await;
    let reconciler = Arc::new(Reconciler {
        clusters,
        children,
        redis: redis.clone(),
        recorder: Recorder::new(term.client(), "raycluster-controller"),
        settings: environment.settings.clone(),
        own_fields: Mutex::default(),
    });
    let reconcile = move |cluster: Arc<Object<RayCluster>>| {
        let reconciler = reconciler.clone();
        async move {
            reconciler.reconcile(&cluster).await.unwrap_or_else(|error| {
                // These only mean that the cluster changed or went while we worked.
                if !error.is_conflict() && !error.is_not_found() {
                    tracing::warn!(%error, "cannot reconcile; retrying");
                }
                Next::Retry { within: None }
            })
        }
    };
    tokio::join!(controller.run(reconcile), redis.run());
}

impl Reconciler {
    async fn reconcile(&self, object: &Object<RayCluster>) -> Result<Next, ApiError> {
        let (cluster, unreadable) = salvage(object);
        if cluster.spec.is_managed_elsewhere() {
            return self.release_inherited(object, None).await.map(|_| Next::Idle);
        }
        let pass = Pass::new(&cluster, unreadable, &self.settings, Timestamp::now());
        let mut seen = self.children.observe(object).await?;
        let mut plan = pass.plan(&seen.observed());
        if !plan.actions.is_empty() && !self.is_current(object).await? {
            return Ok(Next::Retry { within: None });
        }
        let cleanup = self.prepare_cleanup(object, &pass, &seen, &mut plan).await;
        if self.release_inherited(object, cleanup.as_ref()).await? {
            return Ok(Next::Idle);
        }

        let mut outcomes = Vec::new();
        if !plan.actions.is_empty() {
            outcomes = apply::all(&self.children, &seen, plan.actions).await;
            seen = self.children.observe(object).await.unwrap_or(seen);
        }

        let status =
            pass.status(&Observed { cleanup: cleanup.as_ref(), ..seen.observed() }, &outcomes);
        let events = plan.warnings.into_iter().chain(outcomes.iter().flat_map(Outcome::events));
        let (written, ()) = tokio::join!(
            self.write_status(object, cluster.status.as_ref(), &status),
            events::publish(&self.recorder, object, events),
        );
        written?;

        let within = plan.wake_at.map(|time| {
            Duration::try_from(Timestamp::now().duration_until(time)).unwrap_or_default()
        });
        let within =
            if let Some(Cleanup::Waiting(_)) = cleanup { Some(WAITING_POLL) } else { within };
        Ok(
            if outcomes.iter().any(Outcome::has_failed)
                || matches!(cleanup, Some(Cleanup::Unrecorded(_)))
            {
                Next::Retry { within }
            } else {
                within.map_or(Next::Idle, Next::After)
            },
        )
    }

    /// Children's events can outrun the cluster's own. Without this read, pods that went with a
    /// deleted or suspended cluster would be made again.
    async fn is_current(&self, cached: &Object<RayCluster>) -> Result<bool, ApiError> {
        let live = self.clusters.read(cached.namespace(), cached.name()).await?;
        Ok(live.is_some_and(|live| live.meta().resource_version == cached.meta().resource_version))
    }

    async fn write_status(
        &self,
        object: &Object<RayCluster>,
        stored: Option<&RayClusterStatus>,
        status: &RayClusterStatus,
    ) -> Result<(), ApiError> {
        let Some(patch) = status_patch(stored, status, *self.own_fields.lock()) else {
            return Ok(());
        };
        let written = self.clusters.patch_status(object, patch).await?;
        let own_fields = OwnFields::after_write(salvage(&written).0.status.as_ref());
        if std::mem::replace(&mut *self.own_fields.lock(), own_fields) == OwnFields::Kept
            && own_fields == OwnFields::Pruned
        {
            tracing::warn!(
                "the installed RayCluster CRD drops status.phase and status.restarts; all else works. \
                 To see them, run `rayward crds | kubectl apply -f -`"
            );
        }
        Ok(())
    }
}

/// Of a cluster that does not decode, keeps what reporting and suspending need.
fn salvage(object: &Object<RayCluster>) -> (Cow<'_, RayCluster>, Option<Problem>) {
    let undecodable = match object.body() {
        Ok(cluster) => return (Cow::Borrowed(cluster), None),
        Err(undecodable) => undecodable,
    };
    let json = undecodable.json();
    let mut cluster = RayCluster { metadata: object.meta().clone(), ..RayCluster::default() };
    cluster.spec.suspend = json["spec"]["suspend"] == true;
    cluster.spec.managed_by =
        serde_json::from_value(json["spec"]["managedBy"].clone()).unwrap_or_default();
    cluster.status = serde_json::from_value(json["status"].clone()).unwrap_or_default();
    // The decoder's own words may quote the value, which could be a password.
    let problem = Problem::new(
        undecodable.path(),
        "the value is not one that this field takes",
        "see `kubectl explain` for the field",
    );
    (Cow::Owned(cluster), Some(problem))
}
