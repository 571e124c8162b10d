//! The RayService controller.

mod daemon;
mod observe;

use std::collections::BTreeMap;
use std::sync::Arc;

use futures::FutureExt;
use jiff::Timestamp;
use kube::Client;
use kube_lifecycle::{ApiError, Cache, Controller, Next, Object, Recorder, Term};
use rayward_api::RayService;
use rayward_plan::service::{Errand, Pass, Report, status_patch};
use rayward_plan::{Effect, Part, Settings, Write, Written};

use self::observe::{Seen, gateway_api};
use crate::daemons::Daemons;
use crate::doomed::Doomed;
use crate::environment::Environment;
use crate::offspring::{self, Offspring};
use crate::{apply, events, inherited, pass};

struct Reconciler {
    doomed: Doomed<RayService>,
    client: Client,
    services: Cache<RayService>,
    offspring: Offspring,
    daemons: Daemons<RayService, Errand, Report>,
    recorder: Arc<Recorder>,
    settings: Settings,
}

pub(crate) async fn run(
    term: Term,
    environment: Arc<Environment>,
    services: Cache<RayService>,
    offspring: Offspring,
) {
    let controller = Controller::new(&term, services.clone())
        .owns(&offspring.clusters)
        .owns(&offspring.services);
    offspring.relay(&offspring.pods, controller.trigger());
    offspring.relay(&offspring.services, controller.trigger());
    let recorder = Arc::new(Recorder::new(term.client(), "rayservice-controller"));
    let tools = daemon::Tools {
        dialer: environment.dialer(&term),
        services: services.clone(),
        recorder: recorder.clone(),
    };
    let start = move |post| daemon::run(tools.clone(), post).boxed();
    let reconciler = Arc::new(Reconciler {
        doomed: Doomed::among(&services),
        client: term.client(),
        daemons: Daemons::new(services.clone(), controller.trigger(), start),
        services: services.clone(),
        offspring,
        recorder,
        settings: environment.settings.clone(),
    });
    let reconcile = move |service: Arc<Object<RayService>>| {
        let reconciler = reconciler.clone();
        async move { reconciler.reconcile(&service).await.unwrap_or_else(|error| pass::retry(&error)) }
    };
    tokio::join!(
        controller.run(reconcile),
        inherited::release(term, services, rayward_api::keys::SERVICE_FINALIZER)
    );
}

impl Reconciler {
    async fn reconcile(&self, object: &Object<RayService>) -> Result<Next, ApiError> {
        let (service, unreadable) = pass::salvage(object);
        // Children go by owner reference. To make one now would only fight the garbage collector.
        if object.is_deleting() || self.doomed.has(object) || service.spec.is_managed_elsewhere() {
            self.daemons.assign(object.uid(), BTreeMap::new());
            return Ok(Next::Idle);
        }
        let pass = Pass::new(&service, unreadable, &self.settings, Timestamp::now());
        let mut seen = Seen::new(self.daemons.reports(object.uid()));
        seen.read_children(&self.offspring, object).await?;
        if let Some(names) = pass.gateway_names() {
            seen.read_routing(&self.client, object.namespace(), &names).await;
        }
        let mut plan = seen.with(|observed| pass.plan(observed, &offspring::random_suffix()));
        let writes = std::mem::take(&mut plan.writes);
        if !writes.is_empty() && !pass::is_current(&self.services, object).await? {
            return Ok(Next::Retry { within: None });
        }
        self.daemons.assign(object.uid(), std::mem::take(&mut plan.errands));

        let written = apply::all(writes, |write| self.write(object, write)).await;
        if written.iter().any(|it| it.effect == Effect::NamespaceTerminating) {
            self.doomed.add(object);
        }
        if !written.is_empty() {
            seen.read_children(&self.offspring, object).await?;
        }
        let (status, news) = seen.with(|observed| pass.report(observed, &plan, &written));
        let store = async {
            match status_patch(service.status.as_ref(), &status) {
                Some(patch) => self.services.patch_status(object, patch).await.map(drop),
                None => Ok(()),
            }
        };
        tokio::join!(store, events::publish(&self.recorder, object, news.into_iter())).0?;
        let must_retry = written.iter().any(Written::needs_retry);
        Ok(pass::next(plan.wake_at.map(pass::until), must_retry))
    }

    async fn write(&self, service: &Object<RayService>, write: Write) -> Written {
        let Offspring { clusters, services, pods } = &self.offspring;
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
