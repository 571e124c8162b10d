//! What the controller saw of one service's children.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use rayward_api::service::ServingClusterStatus;
use rayward_api::{RayCluster, keys};
use serde_json::Value;

use super::PollResult;
use crate::child::Ownership;
use crate::parent::{Parent, label, leads_to};
use crate::{Child, Pod};

/// The objects that carry a service's name.
#[derive(Clone, Default)]
pub struct Observed<'a> {
    /// Its clusters.
    pub clusters: Vec<Member<'a>>,
    /// The Services that outlast a cluster.
    pub services: Vec<&'a Child>,
    /// Its Gateway.
    pub gateway: Lookup<'a>,
    /// Its HTTPRoute.
    pub route: Lookup<'a>,
}

/// One of a service's clusters.
#[derive(Clone)]
pub struct Member<'a> {
    /// The cluster, with an empty spec if that could not be decoded.
    pub cluster: &'a RayCluster,
    /// Whether the spec was decoded.
    pub is_readable: bool,
    /// Whether we have deleted it, which the watch may not show yet.
    pub deleted: bool,
    /// Its pods.
    pub pods: Vec<&'a Pod>,
    /// The Services that carry its own name.
    pub services: Vec<&'a Child>,
    /// Its poller's latest result.
    pub polled: Option<&'a PollResult>,
}

/// The result of reading an object by name.
#[derive(Clone, Copy, Default)]
pub enum Lookup<'a> {
    /// It is not there, or was not asked for.
    #[default]
    Absent,
    /// The object exists.
    Found(&'a Value),
    /// It cannot be read, for this reason.
    Unknown(&'a str),
}

impl<'a> Observed<'a> {
    /// Returns a copy without the objects of an earlier service with this name, or of another kind.
    pub(super) fn claimed_by(&self, parent: Parent) -> Self {
        let mut seen = self.clone();
        seen.clusters.retain(|member| parent.claims(member.metadata()));
        seen.clusters.sort_by_key(|it| (&it.metadata().creation_timestamp, it.name()));
        seen.services.retain(|service| parent.claims(&service.metadata));
        seen
    }

    /// The cluster that a block of the status names, even if it is being deleted.
    pub(super) fn named(&self, block: &ServingClusterStatus) -> Option<&Member<'a>> {
        let name = block.ray_cluster_name.as_deref()?;
        self.clusters.iter().find(|member| member.name() == name)
    }

    pub(super) fn live(&self, block: &ServingClusterStatus) -> Option<&Member<'a>> {
        self.named(block).filter(|member| member.is_live())
    }

    pub(super) fn live_clusters(&self) -> impl Iterator<Item = &Member<'a>> {
        self.clusters.iter().filter(|member| member.is_live())
    }

    /// Whether a Service that outlasts clusters leads to this one.
    pub(super) fn selects(&self, member: &Member) -> bool {
        self.services.iter().any(|service| leads_to(service, member.name()))
    }
}

impl<'a> Member<'a> {
    pub(super) fn metadata(&self) -> &'a ObjectMeta {
        &self.cluster.metadata
    }

    pub(super) fn name(&self) -> &'a str {
        self.metadata().name.as_deref().unwrap_or_default()
    }

    pub(super) fn is_live(&self) -> bool {
        !self.deleted && self.metadata().deletion_timestamp.is_none()
    }

    /// The head pod. Of several, this prefers a ready one, and then the newest.
    pub(super) fn head(&self) -> Option<&'a Pod> {
        self.live_pods()
            .filter(|pod| pod.is_head())
            .max_by_key(|pod| (pod.is_ready(), pod.created()))
    }

    pub(super) fn has_ready_head(&self) -> bool {
        self.head().is_some_and(Pod::is_ready)
    }

    /// The pods that a Service for Serve would send requests to.
    pub(super) fn endpoints(&self) -> usize {
        self.live_pods()
            .filter(|pod| pod.is_ready() && pod.label(keys::SERVE) == Some("true"))
            .count()
    }

    /// The Service for Serve that is this cluster's alone.
    pub(super) fn own_service(&self) -> Option<&'a Child> {
        let name = serve_service_name(self.name());
        let parent = Parent::cluster_itself(self.cluster);
        self.services.iter().copied().find(|service| {
            service.metadata.name.as_ref() == Some(&name)
                && parent.ownership(&service.metadata) != Ownership::Predecessor
        })
    }

    fn live_pods(&self) -> impl Iterator<Item = &'a Pod> {
        self.pods.iter().copied().filter(|pod| pod.due_to_go().is_none())
    }
}

pub(super) fn serve_service_name(owner: &str) -> String {
    format!("{owner}-serve-svc")
}

/// Whether a Service carries the applications' traffic, and not the head's.
pub(super) fn is_for_serve(service: &Child) -> bool {
    label(&service.metadata, keys::SERVE).is_some()
}
