//! The children of RayServices and RayJobs: their watches, and the writes to them.

use kube::core::{ApiResource, GroupVersionKind};
use kube_lifecycle::{ApiError, Cache, Kind, Object, Term, Trigger, Uid, Watch};
use rayward_api::{RayCluster, keys};
use rayward_plan::{Change, Child, Effect, Pod};

use kube_lifecycle::Objects;

/// Clusters and Services are grouped by their parent's name, and pods by their cluster's.
#[derive(Clone)]
pub(crate) struct Offspring {
    pub(crate) clusters: Cache<RayCluster>,
    pub(crate) services: Cache<Child>,
    pub(crate) pods: Cache<Pod>,
}

impl Offspring {
    pub(crate) fn watch(term: &Term, clusters: &Cache<RayCluster>, pods: Cache<Pod>) -> Self {
        let services = ApiResource::from_gvk(&GroupVersionKind::gvk("", "v1", "Service"));
        Self {
            clusters: clusters.grouped_by(keys::ORIGINATED_FROM_CR_NAME),
            services: term.watch(Watch::of(services).labelled(keys::ORIGINATED_FROM_CR_NAME)),
            pods,
        }
    }

    /// Gives a parent a pass when something that one of its clusters owns changes.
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

/// Makes a change to an object of a kind that is watched.
pub(crate) async fn write<K: Kind>(cache: &Cache<K>, change: &Change) -> Effect {
    let result = match change {
        Change::Create(object) => cache.create(object).await.map(drop),
        Change::Patch { uid, version, patch } => {
            let is_as_planned = |it: &std::sync::Arc<Object<K>>| {
                it.meta().resource_version.as_ref() == Some(version)
            };
            let Some(object) = cache.get(&uid.as_str().into()).filter(is_as_planned) else {
                return Effect::Overtaken;
            };
            cache.patch(&object, patch.clone()).await.map(drop)
        }
        Change::Delete { uid } => {
            let object = cache.get(&uid.as_str().into());
            let Some(object) = object.filter(|it| !cache.was_deleted(it)) else {
                return Effect::Overtaken;
            };
            cache.delete(&object).await
        }
        Change::Replace(_) => {
            return Effect::Failed("a watched object is patched, not replaced".to_owned());
        }
    };
    effect(change, result)
}

/// Makes a change to an object of a kind that is read by name.
pub(crate) async fn write_unwatched(live: &Objects, name: &str, change: &Change) -> Effect {
    let result = match change {
        Change::Create(object) => live.create(object).await.map(drop),
        Change::Replace(object) => live.replace(name, object).await,
        Change::Patch { version, patch, .. } => {
            let mut patch = patch.clone();
            patch["metadata"]["resourceVersion"] = version.as_str().into();
            live.patch(name, &patch).await
        }
        Change::Delete { uid } => live.delete(name, uid).await,
    };
    effect(change, result)
}

/// What would come of a creation.
pub(crate) async fn rehearse(live: &Objects, change: &Change) -> Effect {
    let Change::Create(object) = change else { return Effect::Done };
    effect(change, live.dry_run_create(object).await)
}

fn effect(change: &Change, result: Result<(), ApiError>) -> Effect {
    let Err(error) = result else { return Effect::Done };
    match change {
        _ if error.is_namespace_terminating() => Effect::NamespaceTerminating,
        Change::Create(_) if is_name_taken(&error) => Effect::NameTaken,
        Change::Create(_) if error.is_not_found() => Effect::KindMissing,
        Change::Patch { .. } | Change::Replace(_)
            if error.is_conflict() || error.is_not_found() =>
        {
            Effect::Overtaken
        }
        _ => Effect::Failed(error.to_string()),
    }
}

/// A quota that is busy answers a creation with a conflict too.
fn is_name_taken(error: &ApiError) -> bool {
    matches!(error, ApiError::Refused(status) if status.reason == "AlreadyExists")
}

/// The end of a new cluster's name, in the alphabet of Kubernetes' own, which spells no words.
pub(crate) fn random_suffix() -> String {
    const ALPHABET: &[u8] = b"bcdfghjklmnpqrstvwxz2456789";
    (0..5).map(|_| char::from(ALPHABET[fastrand::usize(..ALPHABET.len())])).collect()
}
