//! Rayward's controllers: observe, plan, apply.
//!
//! This is the thin shell around `rayward-plan`. It is part of the `rayward` program, not a
//! library: its items change with every release.
#![doc(hidden)]

mod cluster;
mod environment;
mod events;
mod inherited;
mod live;
mod platform;
mod redis;

use kube_lifecycle::{Args, Error, Operator};
use rayward_api::{FeatureGates, RayJob, RayService};

use crate::environment::Environment;
use crate::inherited::{JOB_FINALIZER, SERVICE_FINALIZER};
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
}

/// Runs the operator until SIGTERM or SIGINT.
pub async fn run(args: Args, options: Options) -> Result<(), Error> {
    let operator = Operator::connect(DOMAIN, args).await?.lease_name(LEASE);
    let read_environment = async |client| {
        let platform = platform::detect(&client).await?;
        Ok(Environment::read(|name| std::env::var(name).ok(), platform, options))
    };
    let environment = operator.on_startup(read_environment).await?;
    tracing::info!(version = env!("CARGO_PKG_VERSION"), "Rayward is running");
    operator
        .lead(move |term| cluster::run(term, environment.clone()))
        .lead(|term| inherited::release::<RayJob>(term, JOB_FINALIZER))
        .lead(|term| inherited::release::<RayService>(term, SERVICE_FINALIZER))
        .run()
        .await
}
