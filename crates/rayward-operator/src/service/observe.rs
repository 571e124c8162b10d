//! Gathers what a plan needs to know of one service.

use std::collections::BTreeMap;
use std::sync::Arc;

use kube::Client;
use kube_lifecycle::{ApiError, Object};
use rayward_api::{RayCluster, RayService};
use rayward_plan::service::{GatewayNames, Lookup, Member, Observed, Report};
use rayward_plan::{Child, Part, Pod};
use serde_json::Value;

use crate::offspring::Offspring;
use crate::pass::{bodies, salvage};
use kube_lifecycle::Objects;

/// The object, if there is one, or why it cannot be read.
type Read = Result<Option<Value>, String>;

/// One service's children at one moment.
pub(super) struct Seen {
    reports: BTreeMap<String, Report>,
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

impl Seen {
    pub(super) fn new(reports: BTreeMap<String, Report>) -> Self {
        Self {
            reports,
            clusters: Vec::new(),
            services: Vec::new(),
            gateway: Ok(None),
            route: Ok(None),
        }
    }

    pub(super) async fn read_children(
        &mut self,
        offspring: &Offspring,
        service: &Object<RayService>,
    ) -> Result<(), ApiError> {
        let namespace = service.namespace();
        self.services = offspring.services.group(namespace, service.name()).await?;
        self.clusters.clear();
        for object in offspring.clusters.group(namespace, service.name()).await? {
            self.clusters.push(Cluster {
                deleted: offspring.clusters.was_deleted(&object),
                pods: offspring.pods.group(namespace, object.name()).await?,
                services: offspring.services.group(namespace, object.name()).await?,
                object,
            });
        }
        Ok(())
    }

    /// These are read by name, since most Kubernetes clusters lack their CRDs and KubeRay gives them no label.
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
        let salvaged: Vec<_> = self.clusters.iter().map(|it| salvage(&it.object)).collect();
        let clusters = self.clusters.iter().zip(&salvaged).map(|(it, (cluster, problem))| Member {
            cluster,
            is_readable: problem.is_none(),
            deleted: it.deleted,
            pods: bodies(&it.pods),
            services: bodies(&it.services),
            report: self.reports.get(it.object.uid().as_str()),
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
