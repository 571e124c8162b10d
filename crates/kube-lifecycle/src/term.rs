//! The period in which one replica is the leader, and the state that outlasts it.

use std::convert::Infallible;
use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;
use kube::Client;
use parking_lot::Mutex;
use prometheus_client::registry::Registry;
use serde::Serialize;
use tokio::sync::Notify;

use crate::clients::ClientFactory;
use crate::config::Config;
use crate::domain::Domain;
use crate::lease::Fence;
use crate::metrics::Metrics;
use crate::probes::Probes;
use crate::stop::Stop;
use crate::throttle::Throttle;
use crate::{
    Cache, Error, Finalizers, Handlers, Kind, Recorder, Scope, StopReason, Watch, handlers,
};

/// The part of [`Shared`] that exists before there is a client.
pub(crate) struct Process {
    pub(crate) domain: Domain,
    pub(crate) config: Config,
    metrics: Arc<Metrics>,
    pub(crate) probes: Arc<Probes>,
}

/// The state that all of a process's terms share.
pub(crate) struct Shared {
    pub(crate) domain: Domain,
    pub(crate) config: Config,
    pub(crate) clients: ClientFactory,
    /// The operator's own namespace.
    pub(crate) namespace: String,
    pub(crate) metrics: Arc<Metrics>,
    pub(crate) probes: Arc<Probes>,
}

impl Process {
    pub(crate) fn new(domain: &str, config: Config) -> Result<Self, Error> {
        let domain = Domain::new(domain)?;
        let (metrics, mut registry) = (Arc::<Metrics>::default(), Registry::default());
        metrics.register(registry.sub_registry_with_prefix(domain.short().replace('-', "_")));
        Ok(Self { domain, config, metrics, probes: Arc::new(Probes::new(registry)) })
    }
}

impl Shared {
    pub(crate) fn new(
        Process { domain, config, metrics, probes }: Process,
        client: Client,
    ) -> Self {
        let namespace =
            config.namespace.as_deref().unwrap_or(client.default_namespace()).to_owned();
        let throttle = config.rate.map(Throttle::new).map(Arc::new);
        let clients = ClientFactory { client, throttle, metrics: metrics.clone() };
        Self { domain, config, clients, namespace, metrics, probes }
    }
}

/// The period in which this replica is the leader. Caches, controllers and ledgers are made from
/// it, and end with it.
///
/// [`Operator::lead`](crate::Operator::lead) hands one out each time that the Lease is won, and
/// [`Builder::standalone`](crate::Builder::standalone) makes one with no Lease.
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
        let leadership = fence.clone();
        let client = shared.clients.fenced(move || leadership.is_open());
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
        self.shared().config.finalizers
    }

    /// The operator's own namespace, where its ledger is.
    pub fn namespace(&self) -> &str {
        &self.shared().namespace
    }

    /// Whether `--watch-namespace` takes this namespace in.
    pub fn serves(&self, namespace: &str) -> bool {
        match &self.shared().config.scope {
            Scope::All => true,
            Scope::Namespaces(names) => names.contains(namespace),
        }
    }

    /// Starts a watch on the namespaces that the operator serves. `/readyz` waits for it.
    pub fn watch<K: Kind>(&self, watch: Watch<K>) -> Cache<K> {
        let cache = watch.start(self.client(), &self.shared().config.scope);
        self.0.first_lists.lock().push(cache.first_list_ended().boxed());
        self.0.watch_started.notify_one();
        cache
    }

    /// Serves the objects in a cache with these handlers, until the term ends and the finalizers
    /// are released. The cache must follow [`Watch::all`]: an object that left it would keep its
    /// finalizer for ever.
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

    /// Asks all that was made from a standalone term to end, as an [`Operator`](crate::Operator) does
    /// on SIGTERM. Then await their futures, which release finalizers and pay the debts that are due.
    pub fn shut_down(&self) {
        self.stop(StopReason::Exiting);
    }

    pub(crate) fn stop_reason(&self) -> Option<StopReason> {
        self.0.stop.reason()
    }

    pub(crate) fn stop(&self, reason: StopReason) {
        self.0.stop.request(reason);
    }

    /// Whether this replica may write to the ledger. An exiting operator may even without the
    /// Lease: if its namespace is being deleted, the Lease goes too, and it has no successor.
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
    pub(crate) fn for_test(client: Client, scope: Scope) -> Self {
        let mut builder = crate::Operator::builder("test.example.com", client);
        builder.config.scope = scope;
        builder.standalone().unwrap()
    }

    pub(crate) fn lose_lease(&self) {
        self.0.fence.close();
    }
}
