//! What the library measures.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use prometheus_client::collector::Collector;
use prometheus_client::encoding::DescriptorEncoder;
use prometheus_client::metrics::MetricType;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;
use tokio::time::Instant;

use crate::dispatch::Dispatcher;

/// The histogram buckets in seconds, up to the deadline of a reconcile.
const BUCKETS: [f64; 12] = [0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 5.0, 20.0, 120.0];

type Labels<const N: usize> = [(&'static str, String); N];

#[derive(Default)]
pub(crate) struct Metrics {
    pub(crate) leader: Gauge,
    pub(crate) throttled: Counter<f64, AtomicU64>,
    requests: Family<Labels<2>, Counter>,
    request_seconds: Durations,
    queues: Arc<Queues>,
    wait_seconds: Durations,
    work_seconds: Durations,
    reconciles: Family<Labels<2>, Counter>,
    runs: Family<Labels<2>, Counter>,
    releases: Family<Labels<2>, Counter>,
    debts: Family<Labels<2>, Gauge>,
}

impl Metrics {
    pub(crate) fn register(&self, registry: &mut Registry) {
        registry.register("leader", "1 while this replica leads", self.leader.clone());
        registry.register("api_requests", "Requests to the API server", self.requests.clone());
        registry.register(
            "api_request_duration_seconds",
            "Time until the API server began to answer",
            self.request_seconds.0.clone(),
        );
        registry.register(
            "api_throttled_seconds",
            "Time that requests have waited for the rate limit",
            self.throttled.clone(),
        );
        registry.register_collector(Box::new(self.queues.clone()));
        registry.register(
            "queue_wait_seconds",
            "Time from falling due to being worked on",
            self.wait_seconds.0.clone(),
        );
        registry.register(
            "queue_work_seconds",
            "Time that one turn took",
            self.work_seconds.0.clone(),
        );
        registry.register("reconciles", "Reconcile passes", self.reconciles.clone());
        registry.register(
            "handler_runs",
            "Runs of handlers, daemons and timers that have ended",
            self.runs.clone(),
        );
        registry.register("finalizer_releases", "Finalizers taken off", self.releases.clone());
        registry.register("debts", "Debts in the ledger", self.debts.clone());
    }

    /// Adds a queue to the metrics. Queues of one name are added up.
    pub(crate) fn follow_queue(&self, name: &str, queue: &Arc<Dispatcher>) -> Stopwatch {
        let mut queues = self.queues.0.lock();
        queues.retain(|(_, queue)| queue.strong_count() > 0);
        queues.push((name.to_owned(), Arc::downgrade(queue)));
        Stopwatch {
            wait: self.wait_seconds.of("queue", name),
            work: self.work_seconds.of("queue", name),
        }
    }

    pub(crate) fn count_request(
        &self,
        method: &http::Method,
        code: Option<http::StatusCode>,
        took: Duration,
    ) {
        self.request_seconds.of("method", method.as_str()).observe(took.as_secs_f64());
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

/// The histograms of one queue's wait and work times.
#[derive(Clone)]
pub(crate) struct Stopwatch {
    wait: Histogram,
    work: Histogram,
}

impl Stopwatch {
    pub(crate) async fn time(self, due: Option<Instant>, turn: impl Future<Output = ()>) {
        let began = Instant::now();
        self.wait.observe(began.duration_since(due.unwrap_or(began)).as_secs_f64());
        turn.await;
        self.work.observe(began.elapsed().as_secs_f64());
    }
}

struct Durations(Family<Labels<1>, Histogram>);

impl Default for Durations {
    fn default() -> Self {
        Self(Family::new_with_constructor(|| Histogram::new(BUCKETS)))
    }
}

impl Durations {
    fn of(&self, label: &'static str, value: &str) -> Histogram {
        self.0.get_or_create_owned(&labels([(label, value)]))
    }
}

/// The queues whose depth is reported. It is counted at each scrape, since objects fall due as time passes.
#[derive(Debug, Default)]
struct Queues(Mutex<Vec<(String, Weak<Dispatcher>)>>);

impl Collector for Queues {
    fn encode(&self, mut encoder: DescriptorEncoder) -> fmt::Result {
        let mut depths = BTreeMap::<String, usize>::new();
        for (name, queue) in self.0.lock().iter() {
            *depths.entry(name.clone()).or_default() += queue.upgrade().map_or(0, |it| it.depth());
        }
        let help = "Objects that are due and wait for a turn.";
        let mut family = encoder.encode_descriptor("queue_depth", help, None, MetricType::Gauge)?;
        for (name, depth) in depths {
            family.encode_family(&[("queue", name)])?.encode_gauge(&depth)?;
        }
        Ok(())
    }
}

fn labels<const N: usize>(pairs: [(&'static str, &str); N]) -> Labels<N> {
    pairs.map(|(name, value)| (name, value.to_owned()))
}
