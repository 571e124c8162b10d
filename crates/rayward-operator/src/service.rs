//! The RayService controller.

mod observe;
mod poller;

use std::collections::BTreeMap;
use std::sync::Arc;

use futures::FutureExt;
use jiff::Timestamp;
use kube::Client;
use kube_lifecycle::{ApiError, Cache, Controller, Next, Object, Recorder, Term};
use rayward_api::RayService;
use rayward_plan::service::{Planner, PollRequest, PollResult, status_patch};
use rayward_plan::{Effect, Part, Settings, Write, Written};

use self::observe::{Observation, gateway_api};
use crate::environment::Environment;
use crate::pollers::Pollers;
use crate::shared_caches::{self, SharedCaches};
use crate::terminating::InTerminatingNamespace;
use crate::{apply, events, inherited, reconcile};

struct Reconciler {
    terminating: InTerminatingNamespace<RayService>,
    client: Client,
    services: Cache<RayService>,
    shared: SharedCaches,
    pollers: Pollers<RayService, PollRequest, PollResult>,
    recorder: Arc<Recorder>,
    settings: Settings,
}

pub(crate) async fn run(
    term: Term,
    environment: Arc<Environment>,
    services: Cache<RayService>,
    shared: SharedCaches,
) {
    let controller =
        Controller::new(&term, services.clone()).owns(&shared.clusters).owns(&shared.services);
    shared.relay(&shared.pods, controller.trigger());
    shared.relay(&shared.services, controller.trigger());
    let recorder = Arc::new(Recorder::new(term.client(), "rayservice-controller"));
    let dependencies = poller::Dependencies {
        dialer: environment.dialer(&term),
        services: services.clone(),
        recorder: recorder.clone(),
    };
    let start = move |handle| poller::run(dependencies.clone(), handle).boxed();
    let reconciler = Arc::new(Reconciler {
        terminating: InTerminatingNamespace::among(&services),
        client: term.client(),
        pollers: Pollers::new(services.clone(), controller.trigger(), start),
        services: services.clone(),
        shared,
        recorder,
        settings: environment.settings.clone(),
    });
    let reconcile = move |service: Arc<Object<RayService>>| {
        let reconciler = reconciler.clone();
        async move { reconciler.reconcile(&service).await }
    };
    tokio::join!(
        controller.try_run(reconcile),
        inherited::release(term, services, rayward_api::keys::SERVICE_FINALIZER)
    );
}

impl Reconciler {
    async fn reconcile(&self, object: &Object<RayService>) -> Result<Next, ApiError> {
        let (service, unreadable) = reconcile::decode_partial(object);
        // The garbage collector deletes the children, so creating one now would only fight it.
        if object.is_deleting()
            || self.terminating.has(object)
            || service.spec.is_managed_elsewhere()
        {
            self.pollers.assign(object.uid(), BTreeMap::new());
            return Ok(Next::Idle);
        }
        let planner = Planner::new(&service, unreadable, &self.settings, Timestamp::now());
        let mut seen = Observation::new(self.pollers.poll_results(object.uid()));
        seen.read_children(&self.shared, object).await?;
        if let Some(names) = planner.gateway_names() {
            seen.read_routing(&self.client, object.namespace(), &names).await;
        }
        let mut plan =
            seen.with(|observed| planner.plan(observed, &shared_caches::random_suffix()));
        let writes = std::mem::take(&mut plan.writes);
        if !writes.is_empty() && !reconcile::is_current(&self.services, object).await? {
            return Ok(Next::Retry { within: None });
        }
        self.pollers.assign(object.uid(), std::mem::take(&mut plan.polls));

        let written = apply::all(writes, |write| self.write(object, write)).await;
        if written.iter().any(|it| it.effect == Effect::NamespaceTerminating) {
            self.terminating.add(object);
        }
        if !written.is_empty() {
            seen.read_children(&self.shared, object).await?;
        }
        let (status, new_events) = seen.with(|observed| planner.report(observed, &plan, &written));
        let store = async {
            match status_patch(service.status.as_ref(), &status) {
                Some(patch) => self.services.patch_status(object, patch).await.map(drop),
                None => Ok(()),
            }
        };
        tokio::join!(store, events::publish(&self.recorder, object, new_events.into_iter())).0?;
        let must_retry = written.iter().any(Written::needs_retry);
        Ok(reconcile::next(plan.wake_at.map(reconcile::until), must_retry))
    }

    async fn write(&self, service: &Object<RayService>, write: Write) -> Written {
        let SharedCaches { clusters, services, pods } = &self.shared;
        match write.part {
            Part::Cluster => apply::to_watched(clusters, write).await,
            Part::Service => apply::to_watched(services, write).await,
            Part::HeadServeLabel => apply::to_watched(pods, write).await,
            part => {
                apply::to_unwatched(&gateway_api(&self.client, part, service.namespace()), write)
                    .await
            }
        }
    }
}
