//! Rayward's controllers: observe, plan, apply.
//!
//! This is the I/O layer around `rayward-plan`. It is part of the `rayward` program, not a library:
//! its items change with every release.
#![doc(hidden)]

mod apply;
mod cluster;
mod cron;
mod dialer;
mod environment;
mod events;
mod gangs;
mod inherited;
mod job;
mod metrics;
mod platform;
mod pollers;
mod reconcile;
mod rights;
mod service;
mod shared_caches;
mod terminating;

use std::sync::Arc;

use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use kube_lifecycle::{Args, Error, Operator, Term, Watch};
use rayward_api::{FeatureGates, keys};
use rayward_cleanup::Caches;
use rayward_plan::{BatchScheduler, ExpiryPolicy, Pod, PodDefaults};

pub use crate::dialer::{Route, dashboard_by_proxy};
use crate::environment::Environment;
use crate::gangs::Gangs;
pub use crate::job::{RunningJob, Stopping};
use crate::metrics::ObjectMetrics;
use crate::shared_caches::SharedCaches;

/// The program's version. `scripts/release.sh` sets it for a release.
pub const VERSION: &str = match option_env!("RAYWARD_VERSION") {
    Some(version) => version,
    None => env!("CARGO_PKG_VERSION"),
};

/// What the flags and the configuration file decide.
pub struct Options {
    /// The features that are on.
    pub gates: FeatureGates,
    /// How Redis is cleaned.
    pub redis: rayward_cleanup::Options,
    /// How Ray is reached.
    pub route: Route,
    /// Whether KubeRay's metrics are served too.
    pub object_metrics: bool,
    /// What every Ray pod gets.
    pub pod_defaults: PodDefaults,
    /// The gang scheduler.
    pub batch_scheduler: Option<BatchScheduler>,
    /// The defaults and caps for how long clusters live.
    pub expiry_policies: Vec<ExpiryPolicy>,
}

/// Runs the operator until SIGTERM or SIGINT.
pub async fn run(args: Args, mut options: Options) -> Result<(), Error> {
    let mut operator = Operator::connect(keys::DOMAIN, args).await?.lease_name(keys::LEASE);
    let metrics = Arc::new(ObjectMetrics::new(options.object_metrics));
    operator = operator.metrics(|registry| registry.register_collector(Box::new(metrics.clone())));
    let read_environment = async |client| {
        let platform = platform::detect(&client).await?;
        platform::fit_gates(&client, &mut options.gates).await?;
        let mut environment =
            Environment::read(|name| std::env::var(name).ok(), platform, options)?;
        rights::check(&client, operator.scope(), operator.namespace(), &mut environment.settings)
            .await;
        Ok(environment)
    };
    let environment = operator.on_startup(read_environment).await?;
    tracing::info!(version = VERSION, "Rayward is running");
    operator.lead(move |term| lead(term, environment.clone(), metrics.clone())).run().await
}

async fn lead(term: Term, environment: Arc<Environment>, metrics: Arc<ObjectMetrics>) {
    let pods = Watch::all().labelled_as_read_by(keys::CLUSTER, Pod::label);
    let pods = term.watch(pods.protobuf_as_read_by(Pod::from_protobuf));
    let (clusters, jobs) = (term.watch(Watch::all()), term.watch(Watch::all()));
    let (services, cron_jobs) = (term.watch(Watch::all()), term.watch(Watch::all()));
    let shared = SharedCaches::watch(&term, &clusters, pods);
    let gangs = Gangs::watch(&term, &environment.settings);
    let _shown = metrics.show(clusters.clone(), jobs.clone(), services.clone(), cron_jobs.clone());
    // Unlike `join!`, this polls only the controller that was woken.
    let controllers = FuturesUnordered::from_iter([
        cron::run(term.clone(), environment.clone(), cron_jobs.clone()).boxed(),
        cluster::run(
            term.clone(),
            environment.clone(),
            Caches {
                clusters: clusters.clone(),
                pods: shared.pods.clone(),
                jobs: jobs.clone(),
                services: services.clone(),
            },
            &shared,
            gangs.clone(),
        )
        .boxed(),
        service::run(term.clone(), environment.clone(), services, shared.clone()).boxed(),
        job::run(term, environment, jobs, cron_jobs, clusters, shared.clone(), gangs).boxed(),
    ]);
    controllers.collect().await
}
