//! The operator's part of the cleanup. It gathers facts for [`crate::rules`], and acts on the answers.
//!
//! | File | Job |
//! |---|---|
//! | `record` | Writes a cluster's debts, during its reconcile |
//! | `admit` | Holds a first head back while its storage namespace may be erased |
//! | `refresh` | Keeps markers current, and finds debts whose ledger was lost |
//! | `payer`, `pay_directly`, `pay_by_job` | Answers the ledger: is a debt due, may it be paid, and is it paid |
//! | `finalizer` | Makes a deletion wait for the payment, if `--finalizers` asks for that |
//! | `facts`, `index`, `last_seen` | What Kubernetes says |
//! | `connect` | What Redis says |

mod admit;
mod connect;
mod facts;
mod finalizer;
mod index;
mod last_seen;
mod pay_by_job;
mod pay_directly;
mod payer;
mod recent;
mod record;
mod refresh;

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use kube::Client;
use kube_lifecycle::{Cache, Ledger, Term, Trigger, Uid};
use parking_lot::Mutex;
use ray_client::redis::KeySearch;
use rayward_api::{RayCluster, RayJob, RayService};
use rayward_plan::Pod;
use tokio::sync::OnceCell;

use self::index::Index;
use self::last_seen::LastSeen;
use self::recent::Recent;
use crate::RedisKeys;
use crate::rules::condition::Obstacle;
use crate::rules::{Mode, PinnedStorage};

/// The operator's flags for Redis cleanup.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// How debts are paid.
    pub mode: Mode,
    /// What becomes of a pinned storage namespace.
    pub pinned: PinnedStorage,
    /// Hosts where a pinned storage namespace may be erased directly, even with no password.
    pub allowed_hosts: Vec<String>,
}

/// The operator's caches that the cleanup reads. Pods must be grouped by their cluster's name.
#[expect(missing_docs, reason = "the names say it all")]
pub struct Caches {
    pub clusters: Cache<RayCluster>,
    pub pods: Cache<Pod>,
    pub jobs: Cache<RayJob>,
    pub services: Cache<RayService>,
}

/// Records and pays what fault-tolerant clusters owe in Redis, for one term of leadership.
pub struct RedisCleanup {
    term: Term,
    client: Client,
    options: Options,
    cluster_domain: String,
    ledger: Ledger<RedisKeys>,
    clusters: Cache<RayCluster>,
    pods: Cache<Pod>,
    /// The trigger that reconciles a RayCluster.
    trigger: Trigger,
    /// The trigger that tests a RayCluster against the handlers' filter again, since they serve
    /// only those with a debt.
    handlers: Arc<OnceLock<Trigger>>,
    index: Mutex<Index>,
    last_seen: LastSeen,
    memos: Mutex<HashMap<Uid, Memo>>,
    /// Searches for keys that are paused, or complete and about to be used, by their debts' names.
    searches: Mutex<Recent<String, KeySearch>>,
    /// The Redis servers whose markers were lately read for lost debts.
    scanned: Mutex<Recent<(String, u16), ()>>,
    /// The UID of kube-system, where we may read it.
    kubernetes: OnceCell<Option<String>>,
    may_read_namespaces: OnceCell<bool>,
}

/// What this process remembers of a cluster that exists.
#[derive(Default)]
struct Memo {
    examined: Option<record::LastRead>,
    admission: admit::Progress,
    /// How the last attempt to use its Redis went.
    contact: Option<Result<(), Obstacle>>,
    /// The lock that is held while its marker is written and perhaps withdrawn again.
    marking: Arc<tokio::sync::Mutex<()>>,
}

/// A guard that keeps a cluster's debts from falling due, until it is dropped.
pub struct StartingHead(Arc<RedisCleanup>, Uid);

impl RedisCleanup {
    /// Reads the ledger, and starts to follow the caches. `trigger` is the RayCluster controller's.
    pub async fn open(
        term: &Term,
        options: Options,
        cluster_domain: String,
        caches: Caches,
        trigger: Trigger,
    ) -> Arc<Self> {
        let cleanup = Arc::new(Self {
            term: term.clone(),
            client: term.client(),
            options,
            cluster_domain,
            last_seen: LastSeen::follow(&caches),
            ledger: Ledger::open(term).await,
            clusters: caches.clusters,
            pods: caches.pods,
            trigger,
            handlers: Arc::default(),
            index: Mutex::default(),
            memos: Mutex::default(),
            searches: Mutex::default(),
            scanned: Mutex::default(),
            kubernetes: OnceCell::new(),
            may_read_namespaces: OnceCell::new(),
        });
        cleanup.follow_caches();
        cleanup
    }

    /// Pays debts, and keeps markers and finalizers, until the term ends.
    pub async fn run(self: Arc<Self>) {
        let paying = async {
            // Until the pods are listed, a running head would look like one that is gone.
            self.pods.started().await;
            let payer = payer::RedisPayer(self.clone());
            self.ledger.clone().settle(self.clusters.clone(), payer).await;
        };
        let handlers =
            finalizer::add(&self, refresh::handlers(&self)).share_trigger(self.handlers.clone());
        tokio::join!(paying, self.term.handle(self.clusters.clone(), handlers));
    }

    /// Marks a cluster as about to create a head pod. No list shows that pod yet, so without the mark a
    /// cluster that is deleted just then could have its keys erased first, and get its head afterwards.
    pub fn starting_head(self: &Arc<Self>, cluster: &Uid) -> StartingHead {
        *self.index.lock().starting.entry(cluster.clone()).or_default() += 1;
        StartingHead(self.clone(), cluster.clone())
    }

    /// Reads or changes a cluster's memo. Nothing is kept for a cluster that is gone.
    fn memo<T>(&self, cluster: &Uid, access: impl FnOnce(&mut Memo) -> T) -> T {
        let mut memos = self.memos.lock();
        if self.clusters.get(cluster).is_none() {
            return access(&mut Memo::default());
        }
        access(memos.entry(cluster.clone()).or_default())
    }
}

impl Drop for StartingHead {
    fn drop(&mut self) {
        let starting = &mut self.0.index.lock().starting;
        if let Some(count @ 2..) = starting.remove(&self.1) {
            starting.insert(self.1.clone(), count - 1);
        }
    }
}
