//! Gathers what the decisions about a storage namespace rest on, and remembers the deletions that
//! the watches have shown. Those stay proof even after the operator has lost its rights.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use kube::ResourceExt;
use kube::core::ObjectMeta;
use kube_lifecycle::{Debt, Object, Presence, Standing, Uid};
use parking_lot::Mutex;
use rayward_api::{RayCluster, keys};
use rayward_plan::Pod;
use rayward_plan::redis::{
    ClusterView, DebtView, Scene, Stage, Storage, is_fault_tolerant, is_kept, storage_namespaces_of,
};
use serde_json::json;

use super::{Redis, RedisKeys};

/// Allowed between our clock and the API server's, which also rounds down to the second.
const CLOCK_SKEW: SignedDuration = SignedDuration::from_secs(3);
/// Longer than any decision looks back.
const REMEMBERED_FOR: SignedDuration = SignedDuration::from_mins(30);

#[derive(Default)]
pub(super) struct Sightings {
    /// The fault-tolerant clusters that exist, and when each appeared.
    living: Mutex<HashMap<Uid, Timestamp>>,
    /// Deleted clusters, by UID.
    deleted: Mutex<HashMap<Uid, Deletion>>,
    /// Deleted heads, by their cluster's namespace and name.
    heads: Mutex<HashMap<(String, String), Timestamp>>,
    /// For each cluster, the head and the restart whose storage is recorded.
    pub(super) examined: Mutex<HashMap<Uid, (Uid, i32)>>,
}

impl Sightings {
    /// A cluster that does not decode has no `body`, and may be fault-tolerant for all we know.
    fn see_living(&self, uid: &Uid, meta: &ObjectMeta, body: Option<&RayCluster>, now: Timestamp) {
        if body.is_none_or(is_fault_tolerant) {
            // A restart must not begin a new cluster's bounded wait again.
            let created =
                meta.creation_timestamp.as_ref().and_then(|it| it.0.checked_add(CLOCK_SKEW).ok());
            self.living.lock().entry(uid.clone()).or_insert(created.map_or(now, |it| it.min(now)));
        }
    }
}

#[derive(Clone, Copy)]
struct Deletion {
    seen: Timestamp,
    /// One that a finalizer held was asked to go long before we saw it do so.
    asked: Option<Timestamp>,
    /// The cluster wished at the last to keep its data.
    is_kept: bool,
}

/// The objects behind a [`Scene`].
pub(super) struct Gathered {
    clusters: Vec<ClusterView>,
    pub(super) debts: Vec<(Debt<RedisKeys>, DebtView)>,
    heads: Vec<Arc<Object<Pod>>>,
}

impl Gathered {
    pub(super) fn scene(&self) -> Scene<'_> {
        Scene {
            clusters: self.clusters.clone(),
            debts: self.debts.iter().map(|(_, view)| view.clone()).collect(),
            heads: self.heads.iter().filter_map(|head| head.body().ok()).collect(),
            now: Timestamp::now(),
        }
    }
}

impl Redis {
    pub(super) fn keep_watch(self: &Arc<Self>) {
        let (for_clusters, for_pods) = (Arc::downgrade(self), Arc::downgrade(self));
        self.clusters.on_change(move |cluster, presence| {
            for_clusters.upgrade().inspect(|redis| redis.see_cluster(cluster, presence));
        });
        self.pods.on_change(move |pod, presence| {
            let head = pod.body().ok().filter(|it| presence != Presence::Present && it.is_head());
            if let Some((head, redis)) = head.zip(for_pods.upgrade()) {
                redis.see_head_go(head, presence);
            }
        });
    }

    fn see_cluster(&self, cluster: &Object<RayCluster>, presence: Presence) {
        let (sightings, uid, now) = (&self.sightings, cluster.uid(), Timestamp::now());
        if presence == Presence::Present {
            sightings.see_living(uid, cluster.meta(), cluster.body().ok(), now);
            return;
        }
        sightings.living.lock().remove(uid);
        sightings.examined.lock().remove(uid);
        if presence == Presence::Deleted && !self.ledger.debts_of(uid).is_empty() {
            let mut deleted = sightings.deleted.lock();
            deleted.retain(|_, it| it.is_kept || now.duration_since(it.seen) < REMEMBERED_FOR);
            let (asked, is_kept) = (asked_to_go(cluster), is_kept(cluster.meta()));
            deleted.insert(uid.clone(), Deletion { seen: now, asked, is_kept });
        }
    }

    fn see_head_go(&self, head: &Pod, presence: Presence) {
        let (Some(storage_namespace), Some(cluster)) =
            (head.annotation(keys::EXTERNAL_STORAGE_NAMESPACE), head.label(keys::CLUSTER))
        else {
            return;
        };
        if presence == Presence::Deleted {
            let (mut heads, now) = (self.sightings.heads.lock(), Timestamp::now());
            heads.retain(|_, at| now.duration_since(*at) < REMEMBERED_FOR);
            heads.insert((head.namespace().unwrap_or_default(), cluster.to_owned()), now);
        }
        // Debts wait without polling for an orphan, and for a head of another cluster.
        if head.controller_uid() != Some(storage_namespace) {
            self.wake_debts(|debt, keys| {
                keys.storage_namespace == storage_namespace || debt.owner().name == cluster
            });
        } else if presence == Presence::Deleted {
            // Sooner than the next poll.
            self.ledger.wake(&storage_namespace.into());
        }
    }

    /// Has the pending debts that pass the test looked at again.
    pub(super) fn wake_debts(&self, test: impl Fn(&Debt<RedisKeys>, &Storage) -> bool) {
        for debt in self.ledger.debts().iter().filter(|debt| debt.standing() == Standing::Pending) {
            if debt.owed().is_some_and(|keys| test(debt, &keys.0)) {
                self.ledger.wake(&debt.owner().uid.as_str().into());
            }
        }
    }

    pub(super) fn view(&self, debt: &Debt<RedisKeys>, storage: &Storage) -> DebtView {
        let (owner, uid) = (debt.owner(), Uid::from(debt.owner().uid.as_str()));
        let stage = match debt.standing() {
            _ if debt.has_begun() => Stage::Paying,
            Standing::Held => Stage::Held,
            _ if debt.is_due() => Stage::Due {
                since: debt.since(),
                witnessed: debt.was_witnessed(),
                approved: debt.is_approved(),
            },
            _ => Stage::Pending,
        };
        let deleted = self.sightings.deleted.lock().get(&uid).copied();
        // The annotation may have been put on a moment before the deletion.
        let cluster = self.clusters.get(&uid);
        let keep = storage.keep
            || deleted.is_some_and(|it| it.is_kept)
            || cluster.as_ref().is_some_and(|it| is_kept(it.meta()));
        let asked = deleted.and_then(|it| it.asked).or_else(|| asked_to_go(cluster.as_ref()?));
        DebtView {
            uid: owner.uid.clone(),
            name: owner.name.clone(),
            storage: Storage { keep, ..storage.clone() },
            stage,
            deleted: asked.or(deleted.map(|it| it.seen)),
            asked,
            head_deleted: self
                .sightings
                .heads
                .lock()
                .get(&(storage.namespace.clone(), owner.name.clone()))
                .copied(),
        }
    }

    /// The clusters in `doomed`, a namespace that is being deleted, are as good as gone.
    pub(super) fn gather(&self, storage_namespace: &str, doomed: Option<&str>) -> Gathered {
        let with_view = |debt: Debt<RedisKeys>| {
            let view = debt
                .owed()
                .filter(|keys| keys.0.storage_namespace == storage_namespace)
                .map(|keys| self.view(&debt, &keys.0))?;
            Some((debt, view))
        };
        let debts: Vec<_> = self.ledger.debts().into_iter().filter_map(with_view).collect();
        let mut candidates: HashMap<_, _> =
            debts.iter().map(|(_, view)| (Uid::from(view.uid.as_str()), Timestamp::MIN)).collect();
        candidates.extend(self.sightings.living.lock().clone());
        let describe = |(uid, appeared): (Uid, Timestamp)| {
            let cluster = self.clusters.get(&uid)?;
            let json = cluster
                .body()
                .map_or_else(|undecodable| undecodable.json().clone(), |cluster| json!(cluster));
            let is_going =
                cluster.is_deleting() || (doomed.is_some() && cluster.namespace() == doomed);
            Some(ClusterView {
                uid: uid.to_string(),
                name: cluster.to_string(),
                storage_namespaces: storage_namespaces_of(&json),
                created: cluster
                    .meta()
                    .creation_timestamp
                    .as_ref()
                    .map_or(Timestamp::MIN, |it| it.0),
                appeared,
                is_going,
            })
        };
        let heads =
            self.pods.all().into_iter().filter(|pod| pod.body().is_ok_and(Pod::is_head)).collect();
        Gathered { clusters: candidates.into_iter().filter_map(describe).collect(), debts, heads }
    }
}

fn asked_to_go(cluster: &Object<RayCluster>) -> Option<Timestamp> {
    cluster.meta().deletion_timestamp.as_ref().map(|time| time.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cluster_that_does_not_decode_counts_among_those_that_may_use_keys() {
        let counts = |body: Option<&RayCluster>| {
            let (sightings, uid) = (Sightings::default(), Uid::from("1"));
            sightings.see_living(&uid, &ObjectMeta::default(), body, Timestamp::UNIX_EPOCH);
            sightings.living.lock().contains_key(&uid)
        };
        let with = |options| -> RayCluster {
            let spec =
                json!({"headGroupSpec": {"template": {}}, "gcsFaultToleranceOptions": options});
            serde_json::from_value(json!({"metadata": {}, "spec": spec})).unwrap()
        };
        assert!(counts(None), "a cluster that does not decode would lose its keys");
        assert!(counts(Some(&with(json!({})))));
        assert!(!counts(Some(&with(json!(null)))));
    }
}
