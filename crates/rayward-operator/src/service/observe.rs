//! Gathers what a plan needs to know of one service.

use std::collections::BTreeMap;
use std::sync::Arc;

use kube::Client;
use kube_lifecycle::{ApiError, Object};
use rayward_api::{RayCluster, RayService};
use rayward_plan::service::{GatewayNames, Lookup, Member, Observed, PollResult};
use rayward_plan::{Child, Part, Pod};
use serde_json::Value;

use crate::reconcile::{bodies, decode_partial};
use crate::shared_caches::SharedCaches;
use kube_lifecycle::Objects;

/// The object, if there is one, or why it cannot be read.
type Read = Result<Option<Value>, String>;

/// One service's children at one moment.
pub(super) struct Observation {
    poll_results: BTreeMap<String, PollResult>,
    clusters: Vec<Cluster>,
    services: Vec<Arc<Object<Child>>>,
    gateway: Read,
    route: Read,
}

struct Cluster {
    object: Arc<Object<RayCluster>>,
    deleted: bool,
    pods: Vec<Arc<Object<Pod>>>,
    services: Vec<Arc<Object<Child>>>,
}

impl Observation {
    pub(super) fn new(poll_results: BTreeMap<String, PollResult>) -> Self {
        Self {
            poll_results,
            clusters: Vec::new(),
            services: Vec::new(),
            gateway: Ok(None),
            route: Ok(None),
        }
    }

    pub(super) async fn read_children(
        &mut self,
        shared: &SharedCaches,
        service: &Object<RayService>,
    ) -> Result<(), ApiError> {
        let namespace = service.namespace();
        self.services = shared.services.group(namespace, service.name()).await?;
        self.clusters.clear();
        for object in shared.clusters.group(namespace, service.name()).await? {
            self.clusters.push(Cluster {
                deleted: shared.clusters.was_deleted(&object),
                pods: shared.pods.group(namespace, object.name()).await?,
                services: shared.services.group(namespace, object.name()).await?,
                object,
            });
        }
        Ok(())
    }

    /// Reads the Gateway and the HTTPRoute by name. They are not watched, since most Kubernetes
    /// clusters lack their CRDs and KubeRay gives them no label.
    pub(super) async fn read_routing(
        &mut self,
        client: &Client,
        namespace: Option<&str>,
        names: &GatewayNames,
    ) {
        let read = async |part, name| {
            gateway_api(client, part, namespace).get(name).await.map_err(|error| error.to_string())
        };
        (self.gateway, self.route) =
            tokio::join!(read(Part::Gateway, &names.gateway), read(Part::Route, &names.route));
    }

    pub(super) fn with<T>(&self, decide: impl FnOnce(&Observed) -> T) -> T {
        let decoded: Vec<_> = self.clusters.iter().map(|it| decode_partial(&it.object)).collect();
        let clusters = self.clusters.iter().zip(&decoded).map(|(it, (cluster, problem))| Member {
            cluster,
            is_readable: problem.is_none(),
            deleted: it.deleted,
            pods: bodies(&it.pods),
            services: bodies(&it.services),
            polled: self.poll_results.get(it.object.uid().as_str()),
        });
        decide(&Observed {
            clusters: clusters.collect(),
            services: bodies(&self.services),
            gateway: lookup(&self.gateway),
            route: lookup(&self.route),
        })
    }
}

pub(super) fn gateway_api(client: &Client, part: Part, namespace: Option<&str>) -> Objects {
    let (kind, plural) =
        if part == Part::Gateway { ("Gateway", "gateways") } else { ("HTTPRoute", "httproutes") };
    let kind = kube::core::GroupVersionKind::gvk("gateway.networking.k8s.io", "v1", kind);
    Objects::new(client, kube::core::ApiResource::from_gvk_with_plural(&kind, plural), namespace)
}

fn lookup(read: &Read) -> Lookup<'_> {
    match read {
        Ok(Some(object)) => Lookup::Found(object),
        Ok(None) => Lookup::Absent,
        Err(why) => Lookup::Unknown(why),
    }
}
