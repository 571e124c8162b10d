//! Rayward's controllers: observe, plan, apply.
//!
//! This is the thin shell around `rayward-plan`. It is part of the `rayward` program, not a
//! library: its items change with every release.
#![doc(hidden)]

mod cluster;
mod cron;
mod daemons;
mod dialer;
mod environment;
mod events;
mod inherited;
mod live;
mod offspring;
mod pass;
mod platform;
mod redis;
mod service;

use std::sync::Arc;

use kube::core::PartialObjectMeta;
use kube_lifecycle::{Args, Error, Operator, Term, Watch};
use rayward_api::{FeatureGates, RayJob, keys};

pub use crate::dialer::Route;
use crate::environment::Environment;
use crate::inherited::JOB_FINALIZER;
use crate::offspring::Offspring;
pub use crate::redis::{RedisKeys, RedisOptions};

/// Rayward's labels, annotations and finalizers are under this name.
pub const DOMAIN: &str = "rayward.dev";
/// KubeRay's, so that the two never act at once.
const LEASE: &str = "ray-operator-leader";

/// What Rayward's own flags decide.
pub struct Options {
    /// The features that are on.
    pub gates: FeatureGates,
    /// How Redis is cleaned.
    pub redis: RedisOptions,
    /// How Ray is reached.
    pub route: Route,
}

/// Runs the operator until SIGTERM or SIGINT.
pub async fn run(args: Args, options: Options) -> Result<(), Error> {
    let operator = Operator::connect(DOMAIN, args).await?.lease_name(LEASE);
    let read_environment = async |client| {
        let platform = platform::detect(&client).await?;
        Ok(Environment::read(|name| std::env::var(name).ok(), platform, options)?)
    };
    let environment = operator.on_startup(read_environment).await?;
    tracing::info!(version = env!("CARGO_PKG_VERSION"), "Rayward is running");
    operator.lead(move |term| lead(term, environment.clone())).run().await
}

async fn lead(term: Term, environment: Arc<Environment>) {
    let pods = term.watch(Watch::all().labelled(keys::CLUSTER));
    let offspring = Offspring::watch(&term, pods.clone());
    let jobs = term.watch(Watch::<PartialObjectMeta<RayJob>>::all().metadata_only());
    tokio::join!(
        cron::run(term.clone(), environment.clone()),
        cluster::run(term.clone(), environment.clone(), pods),
        service::run(term.clone(), environment, offspring),
        inherited::release(term, jobs, JOB_FINALIZER),
    );
}
