//! The children that handlers apply: how they are tied to their parent, and how they are watched.

use std::any::TypeId;
use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use kube::core::{ClusterResourceScope, ObjectMeta, PartialObjectMeta};

use crate::domain::Domain;
use crate::{Failure, Kind, Term, Uid, Watch};

/// Watches one kind of child, and calls the listener with the parent's UID whenever a child appears,
/// changes or goes. The future resolves after the first list, with the watch to keep.
pub(super) type Starter = fn(&Term, Listener) -> BoxFuture<'static, Box<dyn Send>>;
pub(super) type Listener = Arc<dyn Fn(&Uid) + Send + Sync>;

pub(super) fn watch<C: Kind<DynamicType = ()>>(
    term: &Term,
    listener: Listener,
) -> BoxFuture<'static, Box<dyn Send>> {
    let label = parent_label(&term.shared().domain);
    let children =
        term.watch(Watch::<PartialObjectMeta<C>>::all().labelled(&label).metadata_only());
    children.on_change(move |child, _| {
        if let Some(uid) = child.meta().labels.as_ref().and_then(|all| all.get(&label)) {
            listener(&uid.as_str().into());
        }
    });
    children.first_list_ended().map(|()| Box::new(children) as Box<dyn Send>).boxed()
}

/// The label that holds the UID of a child's parent.
fn parent_label(domain: &Domain) -> String {
    domain.key("parent")
}

pub(super) fn is_cluster_wide<K: Kind>() -> bool {
    TypeId::of::<K::Scope>() == TypeId::of::<ClusterResourceScope>()
}

/// The metadata that makes an object a child of `parent`.
pub(super) fn adopted<K, C>(
    parent: &K,
    child: &ObjectMeta,
    domain: &Domain,
) -> Result<ObjectMeta, Failure>
where
    K: Kind<DynamicType = ()>,
    C: Kind<DynamicType = ()>,
{
    let (kind, home) = (C::kind(&()), &parent.meta().namespace);
    if child.name.is_none() {
        return Err(Failure::permanent(format_args!("a child {kind} needs metadata.name")));
    }
    let is_cluster_wide = is_cluster_wide::<C>();
    let namespace = child.namespace.clone().or_else(|| home.clone()).filter(|_| !is_cluster_wide);
    if namespace.is_none() && !is_cluster_wide {
        return Err(Failure::permanent(format_args!(
            "a child {kind} of a cluster-scoped object needs metadata.namespace"
        )));
    }
    if home.is_some() && namespace != *home {
        return Err(Failure::permanent(format_args!(
            "Kubernetes lets an object own a {kind} only in its own namespace; create this one \
             with Context::client, and delete it in on_gone"
        )));
    }
    let uid = parent.meta().uid.clone().unwrap_or_default();
    let mut meta =
        ObjectMeta { namespace, resource_version: None, managed_fields: None, ..child.clone() };
    meta.labels.get_or_insert_default().insert(parent_label(domain), uid.clone());
    let owners = meta.owner_references.get_or_insert_default();
    owners.retain(|owner| owner.uid != uid);
    owners.push(OwnerReference {
        api_version: K::api_version(&()).into_owned(),
        kind: K::kind(&()).into_owned(),
        name: parent.meta().name.clone().unwrap_or_default(),
        uid,
        controller: Some(true),
        block_owner_deletion: None,
    });
    Ok(meta)
}
