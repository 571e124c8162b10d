//! Objects whose namespace is being deleted, and whose own deletion has yet to begin.
//!
//! Kubernetes empties a namespace kind by kind, so a parent may see its children go first. None
//! can be made again, and their loss is no failure.

use std::collections::HashSet;
use std::sync::Arc;

use k8s_openapi::api::events::v1::Event;
use kube::Client;
use kube_lifecycle::{Cache, Kind, Object, Presence, Uid};
use parking_lot::Mutex;

use kube_lifecycle::Objects;

/// The objects known to be in a terminating namespace. They are kept by UID, since a namespace's
/// name may be used again.
pub(crate) struct InTerminatingNamespace<K> {
    objects: Cache<K>,
    uids: Arc<Mutex<HashSet<Uid>>>,
}

impl<K: Kind> InTerminatingNamespace<K> {
    pub(crate) fn among(objects: &Cache<K>) -> Self {
        let terminating = Self { objects: objects.clone(), uids: Arc::default() };
        let uids = terminating.uids.clone();
        objects.on_change(move |object, presence| {
            if presence != Presence::Present {
                uids.lock().remove(object.uid());
            }
        });
        terminating
    }

    pub(crate) fn add(&self, object: &Object<K>) {
        self.uids.lock().insert(object.uid().clone());
        if self.objects.get(object.uid()).is_none() {
            self.uids.lock().remove(object.uid());
        }
    }

    pub(crate) fn has(&self, object: &Object<K>) -> bool {
        !object.is_deleting() && self.uids.lock().contains(object.uid())
    }
}

/// Checks with a dry run whether a namespace is terminating. Unlike reading the Namespace, that
/// needs no further RBAC permission.
pub(crate) async fn is_namespace_terminating(client: &Client, namespace: Option<&str>) -> bool {
    Objects::of::<Event>(client, namespace).is_namespace_terminating().await.unwrap_or(false)
}
