//! Frees the stuck objects of namespaces that are terminating past a deadline, unattended.

mod metrics;
mod records;
mod rounds;

use std::sync::Arc;
use std::time::Duration;

use kube_lifecycle::Term;
use prometheus_client::registry::Registry;

use self::metrics::Metrics;
use crate::rescue::redis::Options;

/// The rules say what a janitor frees, and when.
pub struct Rules {
    /// These are the kinds to free, as `PLURAL.GROUP`.
    pub kinds: Vec<String>,
    /// These are the finalizers to remove. An empty list means the known ones.
    pub listed: Vec<String>,
    /// A namespace must have been terminating for this long.
    pub after: Duration,
    /// A namespace must have these labels.
    pub selector: Option<String>,
    /// This is the pause between two rounds.
    pub interval: Duration,
    /// Copies and records are kept for this long, except those of leaks.
    pub keep_records: Duration,
}

/// A janitor looks for stuck objects in rounds, and frees them.
pub struct Janitor {
    rules: Rules,
    redis: Options,
    metrics: Metrics,
}

impl Janitor {
    /// Makes a janitor, which does nothing until it leads.
    pub fn new(rules: Rules, redis: Options) -> Self {
        Self { rules, redis, metrics: Metrics::default() }
    }

    /// Adds the janitor's metrics to a registry.
    pub fn register_metrics(&self, registry: &mut Registry) {
        self.metrics.register(registry);
    }

    /// Runs rounds until this term as the leader ends.
    pub async fn lead(self: Arc<Self>, term: Term) {
        rounds::lead(self, term).await;
    }
}
