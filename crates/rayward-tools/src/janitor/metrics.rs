//! What the janitor measures.

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;

use crate::rescue::stuck::Stuck;
use crate::rescue::task::Cleanup;

#[derive(Default)]
pub(super) struct Metrics {
    releases: Family<[(&'static str, String); 3], Counter>,
    pub(super) failures: Counter,
    pub(super) overdue: Gauge,
}

impl Metrics {
    pub(super) fn register(&self, registry: &mut Registry) {
        let registry = registry.sub_registry_with_prefix("rayward_janitor");
        registry.register("releases", "Finalizers removed", self.releases.clone());
        registry.register(
            "failures",
            "Failed attempts to find or free stuck objects",
            self.failures.clone(),
        );
        registry.register(
            "overdue_namespaces",
            "Namespaces that are terminating past the deadline",
            self.overdue.clone(),
        );
    }

    pub(super) fn count_release(&self, stuck: &Stuck, cleanup: &Cleanup) {
        for finalizer in &stuck.finalizers {
            let labels = [
                ("kind", stuck.kind.to_string()),
                ("finalizer", finalizer.clone()),
                ("cleanup", cleanup.word().to_owned()),
            ];
            self.releases.get_or_create(&labels).inc();
        }
    }
}
