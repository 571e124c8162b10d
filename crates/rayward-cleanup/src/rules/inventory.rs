//! Says who uses a storage namespace, for the operator and the tools alike.

use std::fmt;

use jiff::Timestamp;
use kube_lifecycle::Owner;
use rayward_api::keys;
use rayward_plan::Pod;

use super::Policy;

/// The RayClusters, heads and debts in one Kubernetes cluster that refer to one storage namespace.
/// The operator fills it from its caches, and the tools from lists.
#[derive(Clone, Debug, Default)]
pub struct Inventory {
    /// The RayClusters whose spec names it.
    pub clusters: Vec<Cluster>,
    /// The head pods that have it.
    pub heads: Vec<Head>,
    /// The debts for it that have not ended.
    pub debts: Vec<DebtFacts>,
}

/// A RayCluster that names the storage namespace.
#[derive(Clone, Debug)]
pub struct Cluster {
    /// Its name and UID.
    pub id: Owner,
    /// It or its namespace is being deleted, so it will never start another head.
    pub is_terminating: bool,
    /// It asks to keep its data.
    pub is_kept: bool,
    /// It came after every other cluster on the storage namespace had been deleted, and has yet to
    /// record a debt. It has not touched the keys, so it is no reason to keep them.
    pub is_newcomer: bool,
}

/// What was using a storage namespace when a cluster first named it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arrival {
    /// Every other cluster on it had been deleted.
    Alone,
    /// It shares the name with another cluster, or has done so.
    Shared,
    /// It was made while no watch was open.
    Unseen,
}

/// A head pod.
#[derive(Clone, Debug)]
pub struct Head {
    /// Its namespace.
    pub namespace: String,
    /// Its name.
    pub name: String,
    /// The name of its cluster.
    pub cluster: String,
    /// The UID of its cluster, unless it was orphaned.
    pub owner: Option<String>,
    /// Whether it will go soon.
    pub state: Heads,
}

/// What has become of a deleted cluster's heads. Time alone never proves that one has stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Heads {
    /// No such pod exists, or its kubelet has stopped it.
    Gone,
    /// One is terminating, or the garbage collector is about to delete it.
    Going,
    /// One was orphaned or is stuck terminating, and may run for any length of time.
    Staying,
}

/// A debt for the storage namespace.
#[derive(Clone, Debug)]
pub struct DebtFacts {
    /// The name of its Secret.
    pub name: String,
    /// Its cluster.
    pub owner: Owner,
    /// What has become of that cluster.
    pub life: Life,
    /// How far it has come.
    pub stage: DebtProgress,
    /// When it came to that stage.
    pub since: Timestamp,
    /// What is to become of its keys.
    pub policy: Policy,
    /// Its cluster is not known to have had a head.
    pub is_headless: bool,
    /// A person has said to pay it.
    pub is_approved: bool,
    /// Whether its Redis is the one that the inventory was taken for.
    pub server: Server,
}

/// What has become of a debt's cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Life {
    /// It exists, and is not being deleted.
    Alive,
    /// Its state is not known, since the clusters have not been listed.
    Unknown,
    /// It is deleted, and a head pod of it still exists.
    HeadRemains,
    /// It is deleted, and so are its heads.
    Gone,
}

/// How far a debt has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DebtProgress {
    /// It has not fallen due.
    Pending,
    /// It has fallen due, and can still be closed unpaid.
    Due,
    /// Its payment has begun, so some keys may be gone.
    Paying,
    /// It is retained or held, and waits for a person.
    Kept,
}

/// Whether two addresses lead to one Redis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Server {
    /// They certainly do.
    Same,
    /// It is not known whether they do.
    Unknown,
    /// They certainly do not.
    Different,
}

/// Something that uses a storage namespace.
#[derive(Clone, Copy, Debug)]
pub enum User<'a> {
    /// A RayCluster, suspended or not.
    Cluster(&'a Owner),
    /// A head pod, with or without a cluster.
    Head(&'a Head),
}

impl Inventory {
    /// The users of the storage namespace, apart from the RayCluster with this UID. That cluster's
    /// heads count.
    pub fn users<'a>(&'a self, except: &'a str) -> impl Iterator<Item = User<'a>> {
        let by_spec = self.clusters.iter().filter(move |cluster| {
            cluster.id.uid != except
                && !cluster.is_newcomer
                && (!cluster.is_terminating || cluster.is_kept)
                && !self.is_on_another_server(&cluster.id.uid)
        });
        // A debt also knows a storage namespace that comes from a Secret, or from an earlier spec.
        let by_debt = self
            .debts_of_others(except)
            .filter(|debt| debt.stage == DebtProgress::Pending && debt.life != Life::Gone);
        let clusters = by_spec.map(|it| &it.id).chain(by_debt.map(|it| &it.owner));
        clusters.map(User::Cluster).chain(self.running_heads().map(User::Head))
    }

    /// The head pods that may be writing to the keys.
    pub fn running_heads(&self) -> impl Iterator<Item = &Head> {
        self.heads
            .iter()
            .filter(|head| !head.owner.as_ref().is_some_and(|it| self.is_on_another_server(it)))
    }

    /// The debts of all but this cluster that may be for the same keys.
    pub fn debts_of_others<'a>(&'a self, except: &'a str) -> impl Iterator<Item = &'a DebtFacts> {
        self.debts.iter().filter(move |it| it.owner.uid != except && it.server != Server::Different)
    }

    /// The debt of a living cluster, other than this one, for the very same keys.
    pub fn heir<'a>(&'a self, of: &'a str) -> Option<&'a DebtFacts> {
        self.debts_of_others(of).find(|debt| {
            debt.stage == DebtProgress::Pending
                && debt.life == Life::Alive
                && debt.server == Server::Same
        })
    }

    fn is_on_another_server(&self, cluster_uid: &str) -> bool {
        let mut debts = self.debts.iter().filter(|it| it.owner.uid == cluster_uid).peekable();
        debts.peek().is_some() && debts.all(|debt| debt.server == Server::Different)
    }
}

impl Arrival {
    /// Decides [`Cluster::is_newcomer`]. Where no watch showed the order, a cluster is known to have come
    /// later only if it has a deleted cluster's name, or its status says that it was waiting for a cleanup.
    ///
    /// Whoever pins another cluster's UID wants that cluster's data, and so is no newcomer.
    pub fn makes_newcomer(
        self,
        cluster: &Owner,
        storage_namespace: &str,
        was_waiting: bool,
        debts: &[DebtFacts],
    ) -> bool {
        let is_namesake = |debt: &DebtFacts| {
            debt.owner.name == cluster.name && debt.owner.namespace == cluster.namespace
        };
        let came_later = match self {
            Self::Alone => true,
            Self::Shared => false,
            Self::Unseen => was_waiting || debts.iter().any(is_namesake),
        };
        came_later
            && debts
                .iter()
                .all(|debt| debt.owner.uid != cluster.uid && debt.owner.uid != storage_namespace)
    }
}

impl Head {
    /// Describes a pod, if it is a head that may still run.
    pub fn of(pod: &Pod, now: Timestamp) -> Option<Self> {
        let is_orphan = pod.controller_uid().is_none() && pod.due_to_go().is_none();
        (pod.is_head() && !pod.has_shut_down()).then(|| Self {
            namespace: pod.metadata().namespace.clone().unwrap_or_default(),
            name: pod.name().to_owned(),
            cluster: pod.label(keys::CLUSTER).unwrap_or_default().to_owned(),
            owner: pod.controller_uid().map(str::to_owned),
            state: if is_orphan || pod.is_lost(now) { Heads::Staying } else { Heads::Going },
        })
    }

    /// Whether this cluster owns it, or did until it was orphaned.
    pub fn belongs_to(&self, cluster: &Owner) -> bool {
        match &self.owner {
            Some(uid) => *uid == cluster.uid,
            None => {
                cluster.namespace.as_ref() == Some(&self.namespace) && cluster.name == self.cluster
            }
        }
    }
}

impl Heads {
    /// The state of a cluster's heads among these pods. Other clusters' pods are ignored.
    pub fn of<'a>(cluster: &Owner, heads: impl IntoIterator<Item = &'a Head>) -> Self {
        let own = heads.into_iter().filter(|head| head.belongs_to(cluster));
        own.map(|head| head.state).max().unwrap_or(Self::Gone)
    }
}

impl User<'_> {
    /// Whether it is a head of this cluster.
    pub fn is_head_of(self, cluster: &Owner) -> bool {
        matches!(self, Self::Head(head) if head.belongs_to(cluster))
    }
}

impl fmt::Display for User<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cluster(cluster) => cluster.fmt(f),
            Self::Head(head) => write!(f, "the head pod {}/{}", head.namespace, head.name),
        }
    }
}
