//! Rayward's controllers: observe, plan, apply.
//!
//! This is the thin shell around `rayward-plan`. It is part of the `rayward` program, not a
//! library: its items change with every release.
#![doc(hidden)]

mod cluster;
mod connect;
mod environment;
mod events;

use std::num::NonZeroUsize;

use kube_lifecycle::Scope;
use rayward_api::FeatureGates;

pub use connect::{ConnectError, Target};
use environment::Environment;

/// What the command line decides. The rest comes from KubeRay's environment variables.
pub struct Options {
    /// The Kubernetes cluster.
    pub target: Target,
    /// The namespaces to serve.
    pub scope: Scope,
    /// How many objects of a kind are worked on at a time.
    pub concurrency: NonZeroUsize,
}

/// Runs the operator until `stop` resolves.
pub async fn run(options: Options, stop: impl Future<Output = ()>) -> Result<(), ConnectError> {
    let mut stop = std::pin::pin!(stop);
    let (client, platform) = tokio::select! {
        connection = connect::connect(&options.target) => connection?,
        () = &mut stop => return Ok(()),
    };
    let environment =
        Environment::read(|name| std::env::var(name).ok(), platform, FeatureGates::default());
    tracing::info!(version = env!("CARGO_PKG_VERSION"), scope = ?options.scope, "Rayward has started");
    cluster::run(client, &options, environment, stop).await;
    tracing::info!("Rayward has stopped");
    Ok(())
}
