//! Watches the objects that the gang scheduler reads.

use std::sync::Arc;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use kube::core::ApiResource;
use kube_lifecycle::{Cache, Object, Term, Trigger, Watch};
use rayward_plan::{Child, GangKind, Settings};

/// A cache of every object of each gang kind, by name. Clusters and jobs share the caches, so each
/// sees the other's writes at once.
#[derive(Clone)]
pub(crate) struct Gangs(pub(crate) Vec<(GangKind, Cache<Child>)>);

impl Gangs {
    pub(crate) fn watch(term: &Term, settings: &Settings) -> Self {
        let start =
            |kind: &GangKind| (*kind, term.watch(Watch::of(ApiResource::from_gvk(&kind.gvk()))));
        Self(GangKind::in_use(settings).iter().map(start).collect())
    }

    /// Returns the kind that a RayJob manages for its cluster, with its cache.
    pub(crate) fn reservations(&self) -> Option<&(GangKind, Cache<Child>)> {
        self.0.iter().find(|(kind, _)| kind.reserves_capacity())
    }

    /// The reservation with this job's name. One that cannot be read counts as missing, and the
    /// attempt to make it reports why.
    pub(crate) async fn of_job(&self, job: &ObjectMeta) -> Vec<(GangKind, Arc<Object<Child>>)> {
        let Some((kind, cache)) = self.reservations() else { return Vec::new() };
        let found = cache.group(job.namespace.as_deref(), &kind.name(job)).await;
        found.into_iter().flatten().map(|object| (*kind, object)).collect()
    }

    /// Reconciles an object's owners when it changes.
    pub(crate) fn wake_owners(&self, trigger: impl Fn() -> Trigger) {
        for (_, cache) in &self.0 {
            let trigger = trigger();
            cache.on_change(move |object, _| {
                for owner in object.meta().owner_references.iter().flatten() {
                    trigger.wake(&owner.uid.as_str().into());
                }
            });
        }
    }
}
