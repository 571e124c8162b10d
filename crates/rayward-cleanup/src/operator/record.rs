//! Writes a cluster's debts down. This runs in the cluster's reconcile, so it never calls Redis.

use std::sync::Arc;
use std::time::Duration;

use k8s_openapi::api::core::v1::Pod as WholePod;
use kube_lifecycle::{ApiError, Debt, Object, Objects, Uid};
use rayward_api::RayCluster;
use rayward_plan::redis::{
    Cleanup, CleanupReason, Parent, Request, Storage, may_use_unrecorded_address,
    storage_namespaces_of,
};
use rayward_plan::{Event, Pod};
use serde_json::Value;
use tokio::time::Instant;

use super::RedisCleanup;
use crate::rules::condition::{self, Contact};
use crate::rules::{Mode, admission};
use crate::{RedisKeys, storage_of_head};

const UNREAD: &str = "waiting for the API server to list the ledger, which may hold a debt for the same storage namespace";

/// What a cluster's debts were last read from, and when.
pub(super) struct LastRead(ReadFrom, Instant);

#[derive(PartialEq)]
enum ReadFrom {
    /// A head pod, and how often its Ray container had restarted.
    Head(Uid, i32),
    /// The spec of this generation.
    Spec(Option<i64>),
}

impl LastRead {
    pub(super) fn age(&self) -> Duration {
        self.1.elapsed()
    }
}

impl RedisCleanup {
    /// Records what a head would owe before it is created. An error that [holds the
    /// head](CleanupReason::holds_head) means that it must not be. Gives an event for the user, if
    /// the head will start from data that is already there.
    pub async fn before_head(
        self: &Arc<Self>,
        cluster: &Arc<Object<RayCluster>>,
        head: &Value,
    ) -> Result<Option<Event>, Cleanup> {
        let uid = cluster.uid().as_str();
        match self.resolve(head).await {
            Ok(Some(storage)) if !storage.is_pinned(uid) => {
                self.record(cluster, storage).await.map(|()| None)
            }
            _ if self.ledger.is_unread()
                && storage_namespaces_of(head).iter().any(|name| name != uid) =>
            {
                Err(CleanupReason::Checking.because(UNREAD))
            }
            // This cluster has had a head, so its debt and its marker already guard the keys.
            Ok(Some(storage))
                if self.recorded(cluster, &storage).is_some_and(|it| !it.headless) =>
            {
                self.record(cluster, storage).await.map(|()| None)
            }
            Ok(Some(storage)) => self.admit(cluster, storage),
            unresolved => {
                let names = storage_namespaces_of(head);
                let debts = names.iter().flat_map(|name| self.ledger.debts_in(name));
                let facts: Vec<_> =
                    debts.filter_map(|debt| Some(self.facts(&debt, &debt.owed()?.0))).collect();
                admission::admit_unrecorded(&facts).map_or(unresolved.map(|_| None), Err)
            }
        }
    }

    /// Records what a running head owes, once for each start of its Ray container.
    pub async fn with_head(
        &self,
        cluster: &Object<RayCluster>,
        head: &Object<Pod>,
    ) -> Result<(), Cleanup> {
        let basis = ReadFrom::Head(head.uid().clone(), head.body().map_or(0, Pod::restarts));
        self.once_for(cluster, basis, || self.examine_head(cluster, head)).await
    }

    /// Records what `head` would owe, for a cluster that is to have none yet, such as a suspended one.
    pub async fn without_head(
        self: &Arc<Self>,
        cluster: &Arc<Object<RayCluster>>,
        head: impl FnOnce() -> Value,
    ) -> Result<(), Cleanup> {
        let examine = || async {
            let Some(storage) = self.resolve(&head()).await? else { return Ok(()) };
            let is_pinned = storage.is_pinned(cluster.uid().as_str());
            if is_pinned && !cluster.is_deleting() && self.recorded(cluster, &storage).is_none() {
                return self.admit(cluster, storage).map(drop);
            }
            self.record(cluster, Storage { headless: is_pinned, ..storage }).await
        };
        self.once_for(cluster, ReadFrom::Spec(cluster.meta().generation), examine).await
    }

    /// Whether the ledger has a debt for this cluster.
    pub fn has_debts(&self, cluster: &Object<RayCluster>) -> bool {
        !self.ledger.debts_of(cluster.uid()).is_empty()
    }

    /// Brings the cluster's debts into line with its annotation, and says how they stand.
    pub async fn report(&self, cluster: &Object<RayCluster>) -> Option<Cleanup> {
        let (request, mut storages) = (Request::of(cluster.meta()), Vec::new());
        for debt in self.ledger.debts_of(cluster.uid()) {
            let Some(RedisKeys(recorded)) = debt.owed() else { continue };
            // A payment that has begun is finished, whatever is asked afterwards.
            let storage = recorded.clone().with_request(if debt.has_begun() {
                recorded.request()
            } else {
                request
            });
            if storage != *recorded || !debt.is_stored() {
                let written =
                    self.ledger.record(cluster, &storage.key(), RedisKeys(storage.clone())).await;
                if let Err(error) = written {
                    return Some(unwritten(&error));
                }
            }
            storages.push(storage);
        }
        let contact = self.memos.lock().get(cluster.uid()).and_then(|memo| memo.contact.clone());
        let stored = cluster.body().ok().and_then(Cleanup::stored_on).map(|(stored, _)| stored);
        let contact = match &contact {
            None => Contact::Untried(stored.as_ref()),
            Some(Ok(())) => Contact::Works,
            Some(Err(obstacle)) => Contact::Fails(obstacle),
        };
        let settings = (self.options.mode, self.options.pinned);
        condition::describe(
            cluster.uid().as_str(),
            &storages.iter().collect::<Vec<_>>(),
            settings,
            contact,
        )
    }

    /// Runs `examine`, unless it has already succeeded for this `basis`. The future is boxed, since
    /// most reconciles skip it and should not carry its size.
    async fn once_for<F: Future<Output = Result<(), Cleanup>>>(
        &self,
        cluster: &Object<RayCluster>,
        basis: ReadFrom,
        examine: impl FnOnce() -> F,
    ) -> Result<(), Cleanup> {
        let uid = cluster.uid();
        if self.memo(uid, |memo| memo.examined.as_ref().is_none_or(|it| it.0 != basis)) {
            Box::pin(examine()).await?;
            self.memo(uid, |memo| memo.examined = Some(LastRead(basis, Instant::now())));
        }
        Ok(())
    }

    async fn examine_head(
        &self,
        cluster: &Object<RayCluster>,
        head: &Object<Pod>,
    ) -> Result<(), Cleanup> {
        let read = Objects::of::<WholePod>(&self.client, head.namespace()).get(head.name()).await;
        let debts = self.ledger.debts_of(cluster.uid());
        let pod = match read {
            Ok(Some(pod)) => pod,
            Err(error) if debts.iter().filter_map(Debt::owed).all(|it| it.0.headless) => {
                let why = format!("cannot read the head pod: {error}");
                return Err(CleanupReason::NotRecorded.because(why));
            }
            // The recorded debt stays valid, and the refresh timer has the pod read again later.
            Ok(None) | Err(_) => return Ok(()),
        };
        // A Secret that has changed since the head started says nothing of what the head uses.
        let is_in_use = |storage: &Storage| {
            let mut known = debts.iter().filter_map(Debt::owed);
            let is_stated = storage_namespaces_of(&pod).contains(&storage.storage_namespace);
            may_use_unrecorded_address(&pod, debts.iter().map(Debt::since).max())
                || known.any(|RedisKeys(it)| {
                    it.key() == storage.key() || (is_stated && it.address == storage.address)
                })
        };
        match self.resolve(&pod).await {
            Ok(Some(storage)) if is_in_use(&storage) => self.record(cluster, storage).await,
            Err(problem) if debts.is_empty() => Err(problem),
            _ => Ok(()),
        }
    }

    /// The cluster's recorded copy of this storage, if it has a debt for it.
    pub(super) fn recorded(
        &self,
        cluster: &Object<RayCluster>,
        storage: &Storage,
    ) -> Option<Storage> {
        let (debts, key) = (self.ledger.debts_of(cluster.uid()), storage.key());
        debts.iter().filter_map(Debt::owed).map(|it| &it.0).find(|it| it.key() == key).cloned()
    }

    /// Writes or refreshes one debt. After an error it is kept in memory.
    pub(super) async fn record(
        &self,
        cluster: &Object<RayCluster>,
        storage: Storage,
    ) -> Result<(), Cleanup> {
        let mut storage = Storage { parent: Parent::of(cluster.meta()), ..storage };
        Box::pin(self.identify_namespace(&mut storage)).await;
        // An admission runs beside the reconciles, so the annotation may have changed since it began.
        let latest = self.clusters.get(cluster.uid());
        let storage =
            storage.with_request(Request::of(latest.as_deref().unwrap_or(cluster).meta()));
        let known = self.recorded(cluster, &storage);
        let (key, name, is_new) =
            (storage.key(), storage.storage_namespace.clone(), known.is_none());
        let storage = match known {
            Some(known) => known.refreshed(storage),
            None => storage,
        };
        let written = self.ledger.record(cluster, &key, RedisKeys(storage)).await;
        if let Some(handlers) = self.handlers.get().filter(|_| is_new) {
            handlers.wake(cluster.uid());
        }
        // The debts that waited for this cluster, or were retained, can now be handed over to it.
        if is_new && name != cluster.uid().as_str() {
            for debt in self.ledger.debts_in(&name) {
                self.ledger.wake(&debt.owner().uid.as_str().into());
            }
        }
        written.map_err(|error| unwritten(&error))
    }

    /// Works out a head's Redis storage. With cleanup off, nothing is read and no credentials are copied.
    async fn resolve(&self, head: &Value) -> Result<Option<Storage>, Cleanup> {
        if self.options.mode == Mode::Off {
            return Ok(None);
        }
        let resolved = Box::pin(storage_of_head(&self.client, head, &self.cluster_domain)).await;
        resolved.map_err(|why| CleanupReason::NotRecorded.because(why))
    }
}

fn unwritten(error: &ApiError) -> Cleanup {
    CleanupReason::NotRecorded.because(format!(
        "the debt is kept in memory only, until it can be written to the operator's namespace: {error}"
    ))
}
