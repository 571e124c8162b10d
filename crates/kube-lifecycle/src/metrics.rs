//! What the library measures.

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;

type Labels<const N: usize> = [(&'static str, String); N];

#[derive(Default)]
pub(crate) struct Metrics {
    pub(crate) leader: Gauge,
    requests: Family<Labels<2>, Counter>,
    reconciles: Family<Labels<2>, Counter>,
    runs: Family<Labels<2>, Counter>,
    releases: Family<Labels<2>, Counter>,
    debts: Family<Labels<2>, Gauge>,
}

impl Metrics {
    pub(crate) fn register(&self, registry: &mut Registry) {
        registry.register("leader", "1 while this replica leads", self.leader.clone());
        registry.register("api_requests", "Requests to the API server", self.requests.clone());
        registry.register("reconciles", "Reconcile passes", self.reconciles.clone());
        registry.register(
            "handler_runs",
            "Runs of handlers, daemons and timers that have ended",
            self.runs.clone(),
        );
        registry.register("finalizer_releases", "Finalizers taken off", self.releases.clone());
        registry.register("debts", "Debts in the ledger", self.debts.clone());
    }

    pub(crate) fn count_request(&self, method: &http::Method, code: Option<http::StatusCode>) {
        let code = code.as_ref().map_or("none", http::StatusCode::as_str);
        self.requests.get_or_create(&labels([("method", method.as_str()), ("code", code)])).inc();
    }

    pub(crate) fn count_reconcile(&self, kind: &str, outcome: &str) {
        self.reconciles.get_or_create(&labels([("kind", kind), ("outcome", outcome)])).inc();
    }

    pub(crate) fn count_run(&self, handler: &str, outcome: &str) {
        self.runs.get_or_create(&labels([("handler", handler), ("outcome", outcome)])).inc();
    }

    pub(crate) fn count_release(&self, kind: &str, cause: &str) {
        self.releases.get_or_create(&labels([("kind", kind), ("cause", cause)])).inc();
    }

    pub(crate) fn set_debts(&self, ledger: &str, state: &str, count: usize) {
        self.debts
            .get_or_create(&labels([("ledger", ledger), ("state", state)]))
            .set(count.try_into().unwrap_or(i64::MAX));
    }
}

fn labels<const N: usize>(pairs: [(&'static str, &str); N]) -> Labels<N> {
    pairs.map(|(name, value)| (name, value.to_owned()))
}
