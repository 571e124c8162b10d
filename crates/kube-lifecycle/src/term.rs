//! One spell of leadership.

use std::convert::Infallible;
use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;
use kube::Client;
use parking_lot::Mutex;
use serde::Serialize;
use tokio::sync::Notify;

use crate::connect::Uplink;
use crate::domain::Domain;
use crate::lease::Fence;
use crate::metrics::Metrics;
use crate::probes::Probes;
use crate::stop::Stop;
use crate::{
    Args, Cache, Finalizers, Handlers, Kind, Recorder, Scope, StopReason, Watch, handlers,
};

/// What lasts as long as the process.
pub(crate) struct Shared {
    pub(crate) domain: Domain,
    pub(crate) args: Args,
    pub(crate) scope: Scope,
    pub(crate) uplink: Uplink,
    /// The operator's own.
    pub(crate) namespace: String,
    pub(crate) metrics: Arc<Metrics>,
    pub(crate) probes: Arc<Probes>,
}

/// One spell of leadership, given to [`Operator::lead`](crate::Operator::lead). Caches, controllers
/// and ledgers are made from it, and end with it.
#[derive(Clone)]
pub struct Term(Arc<Inner>);

struct Inner {
    shared: Arc<Shared>,
    client: Client,
    recorder: Recorder,
    fence: Fence,
    stop: Stop,
    first_lists: Mutex<Vec<BoxFuture<'static, ()>>>,
    watch_started: Notify,
}

impl Term {
    pub(crate) fn new(shared: Arc<Shared>, fence: Fence) -> Self {
        let tenure = fence.clone();
        let client = shared.uplink.fenced(move || tenure.is_open());
        let recorder = Recorder::new(client.clone(), shared.domain.as_str());
        let (stop, first_lists, watch_started) = Default::default();
        Self(Arc::new(Inner { shared, client, recorder, fence, stop, first_lists, watch_started }))
    }

    /// A client that refuses to write once this replica may have lost the Lease.
    pub fn client(&self) -> Client {
        self.0.client.clone()
    }

    /// The mode that `--finalizers` chose.
    pub fn finalizers(&self) -> Finalizers {
        self.shared().args.finalizers()
    }

    /// The operator's own namespace, where its ledger is.
    pub fn namespace(&self) -> &str {
        &self.shared().namespace
    }

    /// Whether `--watch-namespace` takes this namespace in.
    pub fn serves(&self, namespace: &str) -> bool {
        match &self.shared().scope {
            Scope::All => true,
            Scope::Namespaces(names) => names.contains(namespace),
        }
    }

    /// Starts a watch on the namespaces that the operator serves. `/readyz` waits for it.
    pub fn watch<K: Kind>(&self, watch: Watch<K>) -> Cache<K> {
        let cache = watch.start(self.client(), &self.shared().scope);
        self.0.first_lists.lock().push(cache.tried().boxed());
        self.0.watch_started.notify_one();
        cache
    }

    /// Serves the objects in a cache with these handlers, until the term ends and the finalizers are
    /// released. The cache must follow [`Watch::all`]: an object that left it would never be let go.
    pub fn handle<K, S>(
        &self,
        objects: Cache<K>,
        handlers: Handlers<K, S>,
    ) -> impl Future<Output = ()> + Send + use<K, S>
    where
        K: Kind<DynamicType = ()> + Serialize,
        S: Send + Sync + 'static,
    {
        handlers::serve(self.clone(), objects, handlers)
    }

    /// Resolves when the term is ending: [`StopReason::Paused`] or [`StopReason::Exiting`].
    pub async fn stopped(&self) -> StopReason {
        self.0.stop.requested().await
    }

    pub(crate) fn stop_reason(&self) -> Option<StopReason> {
        self.0.stop.reason()
    }

    pub(crate) fn stop(&self, reason: StopReason) {
        self.0.stop.request(reason);
    }

    /// An operator that exits with its namespace has lost the Lease too, and has no successor.
    pub(crate) fn may_settle(&self) -> bool {
        self.0.fence.is_open() || self.stop_reason() == Some(StopReason::Exiting)
    }

    pub(crate) fn shared(&self) -> &Shared {
        &self.0.shared
    }

    pub(crate) fn recorder(&self) -> &Recorder {
        &self.0.recorder
    }

    /// Keeps `/readyz` failing while a watch has yet to try its first list.
    pub(crate) async fn report_readiness(&self) -> Infallible {
        loop {
            self.0.watch_started.notified().await;
            *self.shared().probes.unready.lock() = Some("listing objects");
            let first_lists = std::mem::take(&mut *self.0.first_lists.lock());
            futures::future::join_all(first_lists).await;
            *self.shared().probes.unready.lock() = None;
        }
    }
}

#[cfg(test)]
impl Term {
    pub(crate) fn for_test(client: Client, flags: &[&str]) -> Self {
        let args = crate::args::tests::parse(flags).unwrap();
        let shared = Shared {
            domain: Domain::new("test.example.com").unwrap(),
            scope: args.scope(),
            args,
            namespace: client.default_namespace().to_owned(),
            uplink: Uplink { client, throttle: None, metrics: Arc::default() },
            metrics: Arc::default(),
            probes: Arc::new(Probes::new(prometheus_client::registry::Registry::default())),
        };
        Self::new(Arc::new(shared), Fence::unlimited())
    }

    pub(crate) fn lose_lease(&self) {
        self.0.fence.close();
    }
}
