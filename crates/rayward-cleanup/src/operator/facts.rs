//! Gathers from Kubernetes what the rules decide on.

use std::collections::HashMap;

use jiff::Timestamp;
use k8s_openapi::api::core::v1::{Namespace, Pod as WholePod, Secret, Service, ServiceAccount};
use kube::api::ListParams;
use kube_lifecycle::{ApiError, Debt, Failure, Object, Objects, Owner, Standing, Uid};
use rayward_api::{RayCluster, keys};
use rayward_plan::Pod;
use rayward_plan::redis::{Cleanup, CleanupReason, Location, Request, Storage};
use serde::Deserialize;

use super::RedisCleanup;
use crate::RedisKeys;
use crate::rules::location::{self, NamespaceState, Route};
use crate::rules::{
    Arrival, Cluster, DebtFacts, DebtProgress, Head, Heads, Inventory, Life, Mode, Policy, Server,
};

/// For each debt, by its name, whether its Redis is the one in question.
pub(super) type Servers = HashMap<String, Server>;

impl RedisCleanup {
    /// Gathers the clusters, heads and debts that use a storage namespace. `servers` overrides the
    /// debts' addresses where Redis itself has said which server it is.
    pub(super) fn inventory(&self, storage: &Storage, servers: &Servers) -> Inventory {
        let name = &storage.storage_namespace;
        let describe = |debt: &Debt<RedisKeys>| {
            let RedisKeys(other) = debt.owed()?;
            let server = servers.get(debt.name()).copied();
            let server = server.unwrap_or_else(|| location::compare(storage, other));
            Some(DebtFacts { server, ..self.facts(debt, other) })
        };
        let debts: Vec<_> = self.ledger.debts_in(name).iter().filter_map(describe).collect();
        let (arrivals, heads) = {
            let index = self.index.lock();
            (index.clusters.get(name).cloned(), index.heads.get(name).cloned())
        };
        let describe = |(uid, arrival): (Uid, Arrival)| {
            let cluster = self.clusters.get(&uid)?;
            Some(Cluster {
                id: Owner::of(&cluster),
                is_terminating: self.is_terminating(&cluster),
                is_kept: Request::of(cluster.meta()) == Request::Keep,
                is_newcomer: self.options.mode != Mode::Off
                    && is_newcomer(&cluster, name, arrival, &debts),
            })
        };
        let clusters = arrivals.into_iter().flatten().filter_map(describe).collect();
        let heads = heads.into_iter().flatten().filter_map(|uid| as_head(&*self.pods.get(&uid)?));
        Inventory { clusters, heads: heads.collect(), debts }
    }

    /// Describes a debt for the rules, assuming that it is on the Redis in question.
    pub(super) fn facts(&self, debt: &Debt<RedisKeys>, storage: &Storage) -> DebtFacts {
        let stage = match debt.standing() {
            _ if debt.has_begun() => DebtProgress::Paying,
            _ if debt.is_due() => DebtProgress::Due,
            Standing::Held | Standing::Retained => DebtProgress::Kept,
            _ => DebtProgress::Pending,
        };
        DebtFacts {
            name: debt.name().to_owned(),
            owner: debt.owner().clone(),
            life: if stage == DebtProgress::Pending { self.life(debt) } else { Life::Gone },
            stage,
            since: debt.since(),
            policy: Policy::of(storage, &debt.owner().uid, self.options.pinned),
            is_headless: storage.headless,
            is_approved: debt.is_approved(),
            server: Server::Same,
        }
    }

    fn life(&self, debt: &Debt<RedisKeys>) -> Life {
        let (owner, namespace) = (debt.owner(), debt.owner().namespace.as_deref());
        let pods = self.pods.cached_group(namespace, &owner.name);
        match self.clusters.get(&owner.uid.as_str().into()) {
            Some(cluster) if !self.is_terminating(&cluster) => Life::Alive,
            None if !self.clusters.has_listed(namespace) => Life::Unknown,
            _ if pods.iter().filter_map(|pod| as_head(pod)).any(|it| it.belongs_to(owner)) => {
                Life::HeadRemains
            }
            _ => Life::Gone,
        }
    }

    /// Whether the cache shows that the cluster with this UID is deleted.
    pub(super) fn is_gone(&self, namespace: &str, uid: &str) -> bool {
        let cluster = self.clusters.get(&uid.into());
        self.clusters.has_listed(Some(namespace))
            && cluster.is_none_or(|it| self.is_terminating(&it))
    }

    /// Whether a cluster is being deleted, or is in the operator's own namespace while that is.
    fn is_terminating(&self, cluster: &Object<RayCluster>) -> bool {
        cluster.is_deleting()
            || self.ledger.doomed_namespace().is_some_and(|it| cluster.namespace() == Some(it))
    }

    /// Fails while the caches have yet to be filled, and would show every storage namespace as unused.
    pub(super) fn check_users_are_known(&self) -> Result<(), Failure> {
        if self.clusters.is_unread() || self.pods.is_unread() {
            let why = "cannot yet list the clusters and heads that may use the storage namespace";
            return Err(Failure::temporary(why));
        }
        Ok(())
    }

    /// What has become of a deleted cluster's heads. They count as gone only with proof from the
    /// API server: a watch has shown one being deleted and knows no other, or a list finds none.
    pub(super) async fn heads(&self, cluster: &Owner) -> Result<Heads, Failure> {
        if self.index.lock().starting.contains_key(&cluster.uid.as_str().into()) {
            return Ok(Heads::Going);
        }
        let judge = async {
            let pods = self.pods.group(cluster.namespace.as_deref(), &cluster.name).await?;
            let cached =
                Heads::of(cluster, &pods.iter().filter_map(|pod| as_head(pod)).collect::<Vec<_>>());
            if cached != Heads::Gone || self.since_head_went(cluster).is_some() {
                return Ok(cached);
            }
            let listed = self.list_heads(cluster).await?;
            let heads: Vec<_> =
                listed.iter().filter_map(|pod| Head::of(pod, Timestamp::now())).collect();
            Ok::<_, ApiError>(Heads::of(cluster, &heads))
        };
        judge.await.map_err(|error| {
            Failure::temporary(format_args!("cannot tell whether the head is gone: {error}"))
        })
    }

    /// How long ago a watch showed a head of this cluster being deleted.
    pub(super) fn since_head_went(&self, cluster: &Owner) -> Option<std::time::Duration> {
        let key = (cluster.namespace.clone()?, cluster.name.clone());
        self.index.lock().deleted_heads.get(&key).map(|((), age)| age)
    }

    /// Asks the server for the heads that have this cluster's name.
    pub(super) async fn list_heads(&self, cluster: &Owner) -> Result<Vec<Pod>, ApiError> {
        let labels = format!("{}={},{}=head", keys::CLUSTER, cluster.name, keys::NODE_TYPE);
        let pods = Objects::of::<WholePod>(&self.client, cluster.namespace.as_deref());
        let listed =
            pods.list_with(&ListParams::default().labels(&labels), Pod::deserialize).await?;
        Ok(listed.into_iter().collect::<Result<_, _>>()?)
    }

    /// Decides how to reach a storage's Redis now.
    pub(super) async fn route(&self, storage: &Storage) -> Result<Route, Failure> {
        let Some(service) = storage.own_service() else { return Ok(Route::Address) };
        let look = async {
            let route =
                location::route(storage.location.as_ref(), self.namespace_state(storage).await?);
            let is_alias =
                route == Route::Address && matches!(storage.location, Some(Location::Alias { .. }));
            let services = Objects::of::<Service>(&self.client, Some(&storage.namespace));
            Ok::<_, ApiError>(if is_alias && services.get(&service).await?.is_none() {
                Route::Alias
            } else {
                route
            })
        };
        match look.await {
            // An operator that exits without its RBAC still pays.
            Err(error) if error.is_denial() => Ok(Route::Address),
            route => Ok(route?),
        }
    }

    /// What has become of the namespace that a storage was recorded in.
    pub(super) async fn namespace_state(
        &self,
        storage: &Storage,
    ) -> Result<NamespaceState, ApiError> {
        let name = &storage.namespace;
        if self.may_read_namespaces().await {
            let namespace = Objects::of::<Namespace>(&self.client, None).get(name).await?;
            if let Some(state) = NamespaceState::of(storage, namespace.as_ref()) {
                return Ok(state);
            }
        }
        // A debt that recorded neither the Namespace's UID nor the default ServiceAccount's has
        // nothing to compare.
        if storage.namespace_id.is_none()
            || self.default_account_uid(name).await? == storage.namespace_id
        {
            return Ok(NamespaceState::Same);
        }
        let is_terminating =
            Objects::of::<Secret>(&self.client, Some(name)).is_namespace_terminating().await?;
        Ok(if is_terminating { NamespaceState::Gone } else { NamespaceState::Doubtful })
    }

    /// Records in a storage the UID that tells its namespace from a later one of the same name.
    pub(super) async fn identify_namespace(&self, storage: &mut Storage) {
        if self.may_read_namespaces().await {
            let namespace =
                Objects::of::<Namespace>(&self.client, None).get(&storage.namespace).await;
            storage.namespace_uid = namespace.ok().flatten().as_ref().and_then(uid_of);
        }
        if storage.namespace_uid.is_none() {
            storage.namespace_id =
                self.default_account_uid(&storage.namespace).await.ok().flatten();
        }
    }

    async fn may_read_namespaces(&self) -> bool {
        let ask =
            async || !Objects::of::<Namespace>(&self.client, None).is_denied("get", None).await;
        *self.may_read_namespaces.get_or_init(ask).await
    }

    async fn default_account_uid(&self, namespace: &str) -> Result<Option<String>, ApiError> {
        let account =
            Objects::of::<ServiceAccount>(&self.client, Some(namespace)).get("default").await?;
        Ok(account.as_ref().and_then(uid_of))
    }

    /// The UID of kube-system, which tells one Kubernetes from another, if we may read it.
    pub(super) async fn kubernetes(&self) -> Option<String> {
        let identify = async || {
            let namespaces = Objects::of::<Namespace>(&self.client, None);
            if namespaces.is_denied("get", Some("kube-system")).await {
                return Ok(None);
            }
            match namespaces.get("kube-system").await {
                Err(error) if !error.is_denial() => Err(error),
                read => Ok(read.ok().flatten().as_ref().and_then(uid_of)),
            }
        };
        self.kubernetes.get_or_try_init(identify).await.ok().cloned().flatten()
    }
}

/// Decides [`Cluster::is_newcomer`]. A cluster whose debt cannot be recorded still gets heads, so
/// it is never a newcomer.
fn is_newcomer(
    cluster: &Object<RayCluster>,
    name: &str,
    arrival: Arrival,
    debts: &[DebtFacts],
) -> bool {
    let Ok(body) = cluster.body() else { return false };
    let reason = Cleanup::stored_on(body).map(|(stored, _)| stored.reason);
    let was_waiting = reason == Some(CleanupReason::WaitingForEarlierCleanup);
    !body.spec.is_managed_elsewhere()
        && reason != Some(CleanupReason::NotRecorded)
        && arrival.makes_newcomer(&Owner::of(cluster), name, was_waiting, debts)
}

fn as_head(pod: &Object<Pod>) -> Option<Head> {
    Head::of(pod.body().ok()?, Timestamp::now())
}

fn uid_of(object: &serde_json::Value) -> Option<String> {
    object["metadata"]["uid"].as_str().map(str::to_owned)
}
