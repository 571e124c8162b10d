//! Cleans up what fault-tolerant clusters leave in Redis, through the ledger.

mod direct;
mod handlers;
mod job;
mod markers;
#[cfg(test)]
mod model;
mod payer;
mod record;
mod scene;
mod settings;
mod starting;
mod turns;

use std::sync::Arc;

use kube::Client;
use kube_lifecycle::{Cache, Ledger, Owed, Term, Trigger};
use rayward_api::RayCluster;
use rayward_plan::Pod;
use rayward_plan::redis::{Mode, Storage};
use serde::{Deserialize, Serialize};
use tokio::sync::OnceCell;

use self::scene::Sightings;
use self::starting::Starting;

/// What the command line says of Redis.
#[derive(Clone, Debug)]
pub struct RedisOptions {
    /// How debts are paid.
    pub mode: Mode,
    /// Hosts where a pinned storage namespace may be erased directly, even with no password.
    pub allowed_hosts: Vec<String>,
}

/// What a cluster owes.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct RedisKeys(pub Storage);

impl Owed for RedisKeys {
    const LEDGER: &str = "redis";

    fn summary(&self) -> String {
        self.0.to_string()
    }
}

pub(crate) struct Redis {
    term: Term,
    client: Client,
    options: RedisOptions,
    cluster_domain: String,
    ledger: Ledger<RedisKeys>,
    clusters: Cache<RayCluster>,
    pods: Cache<Pod>,
    /// For the RayCluster controller.
    trigger: Trigger,
    sightings: Sightings,
    pub(crate) starting: Starting,
    /// The UID of kube-system, where we may read it.
    kubernetes: OnceCell<Option<String>>,
}

impl Redis {
    pub(crate) async fn open(
        term: &Term,
        options: RedisOptions,
        cluster_domain: String,
        clusters: Cache<RayCluster>,
        pods: Cache<Pod>,
        trigger: Trigger,
    ) -> Arc<Self> {
        let (ledger, (sightings, kubernetes)) = (Ledger::open(term).await, Default::default());
        let (term, client) = (term.clone(), term.client());
        let redis = Arc::new(Self {
            term,
            client,
            options,
            cluster_domain,
            ledger,
            clusters,
            pods,
            trigger,
            sightings,
            starting: Starting::default(),
            kubernetes,
        });
        redis.keep_watch();
        redis
    }

    /// Pays debts, and keeps markers and finalizers, until the term ends.
    pub(crate) async fn run(self: Arc<Self>) {
        let paying = async {
            // Until then, a head that lives would look like one that is gone.
            self.pods.started().await;
            self.ledger
                .clone()
                .settle(self.clusters.clone(), payer::Settlement(self.clone()))
                .await;
        };
        tokio::join!(paying, self.term.handle(self.clusters.clone(), handlers::all(&self)));
    }
}
