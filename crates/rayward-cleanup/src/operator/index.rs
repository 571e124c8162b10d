//! Finds clusters and heads by their storage namespace, so that no decision reads all of them.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use jiff::Timestamp;
use kube_lifecycle::{Debt, Object, Presence, Standing, Uid};
use rayward_api::{RayCluster, keys};
use rayward_plan::Pod;
use rayward_plan::redis::{is_fault_tolerant, storage_namespaces_of};
use serde_json::json;

use super::RedisCleanup;
use super::recent::Recent;
use crate::RedisKeys;
use crate::rules::Arrival;

pub(super) struct Index {
    /// For each storage namespace, the clusters that name it, and what was using it when each arrived.
    pub(super) clusters: HashMap<String, BTreeMap<Uid, Arrival>>,
    /// For each storage namespace, the head pods that have it.
    pub(super) heads: HashMap<String, BTreeSet<Uid>>,
    /// The clusters, by namespace and name, of which a watch has shown a head being deleted. That
    /// stays proof even after the operator has lost its RBAC.
    pub(super) deleted_heads: Recent<(String, String), ()>,
    /// For each cluster, how many [`StartingHead`](super::StartingHead)s there are.
    pub(super) starting: HashMap<Uid, usize>,
    indexed: HashMap<Uid, Indexed>,
    /// The start of the unbroken watch. The order of creations and deletions before this time is not known.
    watched_since: Timestamp,
}

/// A cluster's storage namespaces, and what they were read from.
struct Indexed {
    source: (Option<i64>, [Option<String>; 2]),
    names: BTreeSet<String>,
}

impl Default for Index {
    fn default() -> Self {
        let (clusters, heads, deleted_heads, starting, indexed) = Default::default();
        Self { clusters, heads, deleted_heads, starting, indexed, watched_since: Timestamp::now() }
    }
}

impl Index {
    /// Notes a cluster's storage namespaces, and gives those that it no longer names. `is_alive`
    /// says whether another cluster exists and is not being deleted.
    fn update(
        &mut self,
        cluster: &Object<RayCluster>,
        is_alive: impl Fn(&Uid) -> bool,
    ) -> BTreeSet<String> {
        let (uid, metadata) = (cluster.uid(), cluster.meta());
        let annotation = |key| metadata.annotations.as_ref()?.get(key).cloned();
        let source = (
            metadata.generation,
            [keys::FT_ENABLED, keys::EXTERNAL_STORAGE_NAMESPACE].map(annotation),
        );
        if self.indexed.get(uid).is_some_and(|known| known.source == source) {
            return BTreeSet::new();
        }
        let names = match cluster.body() {
            Ok(body) if !is_fault_tolerant(body) => return self.keep_only(uid, &BTreeSet::new()),
            Ok(body) => storage_namespaces_of(&json!(body)),
            Err(undecodable) => storage_namespaces_of(undecodable.json()),
        };
        let dropped = self.keep_only(uid, &names);
        let created = metadata.creation_timestamp.as_ref().map_or(Timestamp::MIN, |time| time.0);
        // A parent's UID is among the names, and is no storage namespace that its clusters share.
        let is_parent =
            |name: &&String| metadata.owner_references.iter().flatten().any(|it| it.uid == **name);
        for name in names.iter().filter(|name| !is_parent(name)) {
            let users = self.clusters.entry(name.clone()).or_default();
            if users.contains_key(uid) {
                continue;
            }
            let is_shared = users.keys().any(&is_alive);
            let arrival =
                if created > self.watched_since { Arrival::Alone } else { Arrival::Unseen };
            users.insert(uid.clone(), arrival);
            if is_shared {
                for arrival in users.values_mut() {
                    *arrival = Arrival::Shared;
                }
            }
        }
        self.indexed.insert(uid.clone(), Indexed { source, names });
        dropped
    }

    /// Takes a cluster out of every storage namespace but these, and gives those that it has left.
    fn keep_only(&mut self, uid: &Uid, names: &BTreeSet<String>) -> BTreeSet<String> {
        let dropped = &self.indexed.remove(uid).map(|it| it.names).unwrap_or_default() - names;
        for name in &dropped {
            self.clusters.get_mut(name).map(|users| users.remove(uid));
            if self.clusters.get(name).is_some_and(BTreeMap::is_empty) {
                self.clusters.remove(name);
            }
        }
        dropped
    }

    fn update_head(&mut self, storage_namespace: &str, head: &Uid, exists: bool) {
        let heads = self.heads.entry(storage_namespace.to_owned()).or_default();
        if exists {
            heads.insert(head.clone());
            return;
        }
        heads.remove(head);
        if heads.is_empty() {
            self.heads.remove(storage_namespace);
        }
    }
}

impl RedisCleanup {
    pub(super) fn follow_caches(self: &Arc<Self>) {
        let (for_clusters, for_pods) = (Arc::downgrade(self), Arc::downgrade(self));
        self.clusters.on_change(move |cluster, presence| {
            for_clusters.upgrade().inspect(|cleanup| cleanup.see_cluster(cluster, presence));
        });
        self.pods.on_change(move |pod, presence| {
            if let Some(head) = pod.body().ok().filter(|it| it.is_head()) {
                for_pods.upgrade().inspect(|cleanup| cleanup.see_head(pod.uid(), head, presence));
            }
        });
    }

    fn see_cluster(&self, cluster: &Object<RayCluster>, presence: Presence) {
        let uid = cluster.uid();
        let is_alive = |other: &Uid| self.clusters.get(other).is_some_and(|it| !it.is_deleting());
        let dropped = if presence == Presence::Present {
            self.index.lock().update(cluster, is_alive)
        } else {
            self.memos.lock().remove(uid);
            let mut index = self.index.lock();
            if presence == Presence::Missing {
                index.watched_since = Timestamp::now();
            }
            index.keep_only(uid, &BTreeSet::new())
        };
        for name in &dropped {
            self.wake_debts_for(name);
        }
    }

    fn see_head(&self, uid: &Uid, head: &Pod, presence: Presence) {
        let Some(storage_namespace) = head.annotation(keys::EXTERNAL_STORAGE_NAMESPACE) else {
            return;
        };
        let presence = if head.has_shut_down() { Presence::Deleted } else { presence };
        self.index.lock().update_head(storage_namespace, uid, presence == Presence::Present);
        if presence == Presence::Present {
            return;
        }
        if let (Presence::Deleted, Some(namespace), Some(cluster)) =
            (presence, &head.metadata().namespace, head.label(keys::CLUSTER))
        {
            self.index.lock().deleted_heads.insert((namespace.clone(), cluster.to_owned()), ());
        }
        self.wake_debts_for(storage_namespace);
        // A variable or `system-config` may give the head another name than its annotation has.
        let owner = head.controller_uid().map(|uid| self.ledger.debts_of(&uid.into()));
        for debt in owner.iter().flatten().filter_map(|debt| debt.owed()) {
            self.wake_debts_for(&debt.0.storage_namespace);
        }
    }

    /// Queues the debts for a storage namespace, since one of its users is gone. Held and retained
    /// debts are skipped, since that changes nothing for them.
    fn wake_debts_for(&self, storage_namespace: &str) {
        let may_move = |debt: &&Debt<RedisKeys>| {
            !matches!(debt.standing(), Standing::Retained | Standing::Held)
        };
        for debt in self.ledger.debts_in(storage_namespace).iter().filter(may_move) {
            self.ledger.wake(&debt.owner().uid.as_str().into());
        }
    }
}
