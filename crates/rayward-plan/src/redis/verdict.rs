//! When a cluster's keys may be erased, and when a new cluster may use them.
//!
//! A payment and a new head cannot both go ahead on one storage namespace. The payer first marks its
//! debt due and then looks for users; a new cluster first records its own debt, which makes it a
//! user, and then looks for debts that are due. At least one of them sees the other.

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};
use rayward_api::keys;

use super::{Mode, Storage};
use crate::Pod;

/// How long after a deletion that we saw a pinned storage namespace is still taken to be nobody's.
const PINNED_WINDOW: SignedDuration = SignedDuration::from_mins(5);
/// A Ray that is given a Redis by `envFrom`, or that runs outside Kubernetes, may use it unseen.
const RAYS_DEFAULT: &str = "default";
/// How long a new cluster waits for a payment that has yet to begin. It covers a head that is stuck.
const LONGEST_WAIT: SignedDuration = SignedDuration::from_mins(3);

/// Everything that bears on one storage namespace.
pub struct Scene<'a> {
    /// The clusters that exist.
    pub clusters: Vec<ClusterView>,
    /// The debts that have not ended.
    pub debts: Vec<DebtView>,
    /// The head pods.
    pub heads: Vec<&'a Pod>,
    /// The time.
    pub now: Timestamp,
}

/// A RayCluster.
#[derive(Clone, Debug)]
pub struct ClusterView {
    /// Its UID.
    pub uid: String,
    /// Its `namespace/name`.
    pub name: String,
    /// Those that its spec names.
    pub storage_namespaces: BTreeSet<String>,
    /// When it was made, by the API server's clock, which counts whole seconds.
    pub created: Timestamp,
    /// The same, as near as our own clock can tell.
    pub appeared: Timestamp,
    /// It, or its namespace, is being deleted, so it will never start another head.
    pub is_going: bool,
}

/// A debt.
#[derive(Clone)]
pub struct DebtView {
    /// Its cluster's UID.
    pub uid: String,
    /// Its cluster's name.
    pub name: String,
    /// What is owed.
    pub storage: Storage,
    /// How far it has come.
    pub stage: Stage,
    /// When we saw its cluster being deleted.
    pub deleted: Option<Timestamp>,
    /// When the API server began that deletion, if a finalizer held it up.
    pub asked: Option<Timestamp>,
    /// When we last saw a head of its cluster go.
    pub head_deleted: Option<Timestamp>,
}

/// How far a debt has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "these are the ledger's own states")]
pub enum Stage {
    Pending,
    Due { since: Timestamp, witnessed: bool, approved: bool },
    Paying,
    Held,
}

/// What has become of the heads of a debt's cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Heads {
    /// There is none, or only one that is stuck long past its grace period.
    Gone,
    /// One is terminating, or about to be collected.
    Going,
    /// One was orphaned, and lives on.
    Staying,
}

/// What to do with a debt that is due.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Erase the keys.
    Pay,
    /// Close it unpaid.
    Void(String),
    /// Leave it to a person, unless there turn out to be no keys.
    Hold(String),
    /// Another debt may be about to erase the same keys, so look again.
    Defer,
}

/// Whether a cluster may start a head.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Admission {
    /// Not yet, for this reason.
    Wait(String),
    /// Yes, once these debts, by their index in the scene, can no longer be paid unasked.
    After {
        /// Those for the very same keys.
        void: Vec<usize>,
        /// Those that may be for the same keys, under another address.
        hold: Vec<usize>,
    },
}

impl DebtView {
    /// Judges by these pods, of which only its cluster's heads count.
    pub fn heads<'a>(&self, pods: impl IntoIterator<Item = &'a Pod>, now: Timestamp) -> Heads {
        let state = |pod: &Pod| match pod.controller_uid() {
            _ if !self.has_head(pod) || pod.is_lost(now) => Heads::Gone,
            None if pod.due_to_go().is_none() => Heads::Staying,
            _ => Heads::Going,
        };
        pods.into_iter().map(state).max().unwrap_or(Heads::Gone)
    }

    /// Whether one of these pods is a head of its cluster that is stuck long past its grace period.
    pub fn has_lost_head<'a>(
        &self,
        pods: impl IntoIterator<Item = &'a Pod>,
        now: Timestamp,
    ) -> bool {
        pods.into_iter().any(|pod| self.has_head(pod) && pod.is_lost(now))
    }

    /// Whether we saw, just now, the deletion that makes it due.
    pub fn is_witnessed(&self, now: Timestamp) -> bool {
        self.deleted
            .max(self.head_deleted)
            .is_some_and(|at| now.duration_since(at) <= PINNED_WINDOW)
    }

    fn has_head(&self, pod: &Pod) -> bool {
        pod.is_head()
            && pod.metadata().namespace.as_ref() == Some(&self.storage.namespace)
            && pod.label(keys::CLUSTER) == Some(&self.name)
            && pod.controller_uid().is_none_or(|owner| owner == self.uid)
    }

    fn cluster_name(&self) -> String {
        format!("{}/{}", self.storage.namespace, self.name)
    }

    fn is_paid_unasked(&self, now: Timestamp) -> bool {
        let is_fresh = |since| now.duration_since(since) <= PINNED_WINDOW;
        let is_witnessed =
            matches!(self.stage, Stage::Due { since, witnessed: true, .. } if is_fresh(since));
        !self.storage.is_pinned(&self.uid) || is_witnessed
    }
}

impl Scene<'_> {
    /// Whether a debt whose cluster and heads are gone falls due. While others use its keys it waits,
    /// unless one of them now owes the same.
    pub fn is_due(&self, debt: &DebtView) -> bool {
        debt.storage.keep || self.heir(debt).is_some() || self.user(debt).is_none()
    }

    /// The last word on a debt that is due.
    pub fn review(&self, debt: &DebtView, mode: Mode) -> Verdict {
        let is_approved = matches!(debt.stage, Stage::Due { approved: true, .. });
        if debt.storage.keep {
            return Verdict::Void(
                "kept, as the annotation rayward.dev/redis-cleanup asks".to_owned(),
            );
        }
        if let Some(heir) = self.heir(debt) {
            return Verdict::Void(format!(
                "RayCluster {} uses the keys, and now owes them",
                heir.cluster_name()
            ));
        }
        if let Some(user) = self.user(debt) {
            return Verdict::Hold(format!("{user} has the same storage namespace"));
        }
        if is_approved {
            return Verdict::Pay;
        }
        if mode == Mode::Off {
            return Verdict::Hold("Redis cleanup is turned off".to_owned());
        }
        if debt.storage.storage_namespace == RAYS_DEFAULT {
            return Verdict::Hold(format!(
                "its storage namespace is {RAYS_DEFAULT:?}, which any Ray uses that was given none"
            ));
        }
        if debt.is_paid_unasked(self.now) {
            return Verdict::Pay;
        }
        let is_about_to_pay = |other: &DebtView| match other.stage {
            Stage::Pending => other.deleted.is_some() && other.is_witnessed(self.now),
            Stage::Due { .. } => other.is_paid_unasked(self.now),
            Stage::Paying => true,
            Stage::Held => false,
        };
        if self.others(debt).any(is_about_to_pay) {
            return Verdict::Defer;
        }
        Verdict::Hold(
            "its storage namespace is pinned, and it was not paid within five minutes of a deletion that the operator saw, \
             so something else may use it by now"
                .to_owned(),
        )
    }

    /// Whether the cluster with this UID may start a head on `storage`.
    pub fn admit(&self, uid: &str, storage: &Storage) -> Admission {
        let cluster = self.clusters.iter().find(|cluster| cluster.uid == uid);
        let (mut void, mut hold) = (Vec::new(), Vec::new());
        let is_rival = |debt: &DebtView| {
            debt.uid != uid && debt.storage.storage_namespace == storage.storage_namespace
        };
        for (index, debt) in self.debts.iter().enumerate().filter(|(_, debt)| is_rival(debt)) {
            let is_worth_a_wait = cluster.is_some_and(|cluster| {
                self.is_newcomer(cluster, debt)
                    && self.now.duration_since(cluster.appeared) < LONGEST_WAIT
                    && self.user(debt).is_none()
            });
            let earlier = debt.cluster_name();
            match debt.stage {
                _ if !debt.storage.may_be_same(storage) => {}
                Stage::Paying => {
                    return Admission::Wait(format!(
                        "the keys that RayCluster {earlier} left in this storage namespace are being erased; `rayward debts` shows how that goes"
                    ));
                }
                Stage::Pending | Stage::Due { .. } if is_worth_a_wait => {
                    return Admission::Wait(format!(
                        "waiting for the keys that RayCluster {earlier} left in this storage namespace to be erased"
                    ));
                }
                Stage::Due { .. } | Stage::Held if debt.storage.is_same(storage) => {
                    void.push(index)
                }
                Stage::Due { .. } => hold.push(index),
                Stage::Pending | Stage::Held => {}
            }
        }
        // A pass can outlast its cluster, whose own debt is then no stand-in for these.
        if cluster.is_none() && !(void.is_empty() && hold.is_empty()) {
            return Admission::Wait("the cluster may have been deleted".to_owned());
        }
        Admission::After { void, hold }
    }

    /// The clusters that keep a debt from falling due, but owe nothing themselves, as when they were
    /// made suspended. They must record a debt, so that the last one pays.
    pub fn silent_users(&self, debt: &DebtView) -> impl Iterator<Item = &ClusterView> {
        self.claimants(debt).filter(|cluster| self.debts.iter().all(|it| it.uid != cluster.uid))
    }

    /// Another cluster's head that runs on the debt's storage namespace.
    pub fn running_head(&self, debt: &DebtView) -> Option<&Pod> {
        // Its own head, on the way out, is waited for by other means.
        self.heads.iter().copied().find(|pod| {
            pod.is_head()
                && debt.heads([*pod], self.now) != Heads::Going
                && !pod.is_lost(self.now)
                && pod.annotation(keys::EXTERNAL_STORAGE_NAMESPACE)
                    == Some(&debt.storage.storage_namespace)
        })
    }

    /// Something that uses the debt's storage namespace, whatever address it has for Redis.
    fn user(&self, debt: &DebtView) -> Option<String> {
        let is_in_use = |other: &&DebtView| {
            other.stage == Stage::Pending
                && (self.is_alive(&other.uid)
                    || other.heads(self.heads.iter().copied(), self.now) != Heads::Gone)
        };
        let by_spec = self.claimants(debt).next().map(|cluster| cluster.name.clone());
        let cluster =
            by_spec.or_else(|| self.others(debt).find(is_in_use).map(DebtView::cluster_name));
        cluster
            .map(|name| format!("RayCluster {name}"))
            .or_else(|| self.running_head(debt).map(|pod| format!("pod {}", pod.name())))
    }

    fn claimants(&self, debt: &DebtView) -> impl Iterator<Item = &ClusterView> {
        self.clusters.iter().filter(move |cluster| {
            cluster.uid != debt.uid
                && !cluster.is_going
                && cluster.storage_namespaces.contains(&debt.storage.storage_namespace)
                && !self.is_new_to_all(cluster, debt)
        })
    }

    /// One that came after this debt's cluster had gone may count on what a later one wrote.
    fn is_new_to_all(&self, cluster: &ClusterView, debt: &DebtView) -> bool {
        let later =
            self.others(debt).filter(|it| it.stage == Stage::Pending && it.uid != cluster.uid);
        later.chain([debt]).all(|it| self.is_newcomer(cluster, it))
    }

    /// A cluster that was made after the debt's was deleted, and has not touched the keys. It expects
    /// to start clean, so it is no reason to keep them.
    fn is_newcomer(&self, cluster: &ClusterView, debt: &DebtView) -> bool {
        let came_after = match debt.stage {
            Stage::Pending => {
                // Within one second the order is unknown, and so the keys stay.
                debt.asked.is_none_or(|asked| asked < cluster.created)
                    && debt.deleted.is_some_and(|deleted| deleted <= cluster.appeared)
                    && debt.is_witnessed(self.now)
            }
            // It would not have fallen due with this cluster there.
            Stage::Due { approved, .. } => !approved && debt.is_paid_unasked(self.now),
            Stage::Paying | Stage::Held => false,
        };
        came_after
            && !debt.storage.keep
            && self.heads.iter().all(|pod| pod.controller_uid() != Some(&cluster.uid))
    }

    /// A living cluster's debt for the very same keys.
    fn heir(&self, debt: &DebtView) -> Option<&DebtView> {
        self.others(debt).find(|other| {
            other.stage == Stage::Pending
                && other.storage.is_same(&debt.storage)
                && self.is_alive(&other.uid)
        })
    }

    fn others(&self, debt: &DebtView) -> impl Iterator<Item = &DebtView> {
        self.debts.iter().filter(|other| {
            other.uid != debt.uid
                && other.storage.storage_namespace == debt.storage.storage_namespace
        })
    }

    fn is_alive(&self, uid: &str) -> bool {
        self.clusters.iter().any(|cluster| cluster.uid == uid && !cluster.is_going)
    }
}

#[cfg(test)]
mod tests;
