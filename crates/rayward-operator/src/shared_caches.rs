//! The children of RayServices and RayJobs, and their watches.

use kube::core::{ApiResource, GroupVersionKind};
use kube_lifecycle::{Cache, Kind, Object, Term, Trigger, Uid, Watch};
use rayward_api::{RayCluster, keys};
use rayward_plan::{Child, Pod};

/// The caches that several controllers read. Clusters and Services are grouped by their parent's
/// name, and pods by their cluster's.
#[derive(Clone)]
pub(crate) struct SharedCaches {
    pub(crate) clusters: Cache<RayCluster>,
    pub(crate) services: Cache<Child>,
    pub(crate) pods: Cache<Pod>,
}

impl SharedCaches {
    pub(crate) fn watch(term: &Term, clusters: &Cache<RayCluster>, pods: Cache<Pod>) -> Self {
        let services = ApiResource::from_gvk(&GroupVersionKind::gvk("", "v1", "Service"));
        Self {
            clusters: clusters.grouped_by(keys::ORIGINATED_FROM_CR_NAME),
            services: term.watch(Watch::of(services).labelled(keys::ORIGINATED_FROM_CR_NAME)),
            pods,
        }
    }

    /// Reconciles a parent when something that one of its clusters owns changes.
    pub(crate) fn relay<K: Kind>(&self, grandchildren: &Cache<K>, trigger: Trigger) {
        let clusters = self.clusters.clone();
        grandchildren.on_change(move |grandchild, _| {
            let cluster = controller_of(grandchild).and_then(|uid| clusters.get(&uid));
            if let Some(parent) = cluster.and_then(|cluster| controller_of(&cluster)) {
                trigger.wake(&parent);
            }
        });
    }
}

pub(crate) fn controller_of<K: Kind>(object: &Object<K>) -> Option<Uid> {
    let mut owners = object.meta().owner_references.iter().flatten();
    owners.find(|owner| owner.controller == Some(true)).map(|owner| owner.uid.as_str().into())
}

/// Returns the suffix for a new cluster's name. It uses Kubernetes' alphabet for generated names,
/// which spells no words.
pub(crate) fn random_suffix() -> String {
    const ALPHABET: &[u8] = b"bcdfghjklmnpqrstvwxz2456789";
    (0..5).map(|_| char::from(ALPHABET[fastrand::usize(..ALPHABET.len())])).collect()
}
