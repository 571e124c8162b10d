//! Watches the objects that carry a cluster's label, and no others.

use std::collections::BTreeMap;
use std::sync::Arc;

use kube::Client;
use kube::core::ApiResource;
use kube_lifecycle::{ApiError, Cache, Controller, Object, Term, Watch};
use rayward_api::RayCluster;
use rayward_plan::cluster::{FinishedJob, Observed, ObservedPod, PollResult, Store, Workloads};
use rayward_plan::{Child, ChildKind, DrainingNodes, Pod, Settings};

use crate::shared_caches::SharedCaches;

pub(super) struct Children {
    pub(super) client: Client,
    pub(super) pods: Cache<Pod>,
    pub(super) others: BTreeMap<ChildKind, Cache<Child>>,
}

/// One cluster's children at one moment.
pub(super) struct Observation {
    pub(super) polls: BTreeMap<String, PollResult>,
    pub(super) draining_nodes: Option<Arc<DrainingNodes>>,
    pub(super) namespace_labels: Option<BTreeMap<String, String>>,
    pub(super) finished_job: Option<FinishedJob>,
    pub(super) workloads: Option<Workloads>,
    /// The pods, each with whether we have deleted it.
    pub(super) pods: Vec<(Arc<Object<Pod>>, bool)>,
    pub(super) others: Vec<(ChildKind, Arc<Object<Child>>)>,
}

impl Children {
    pub(super) fn watch(term: &Term, settings: &Settings, shared: &SharedCaches) -> Self {
        let is_used = |kind: &ChildKind| kind.is_watched(settings);
        let start = |kind: ChildKind| {
            // These have the same label as the Services of RayServices and RayJobs.
            if kind == ChildKind::ServeService {
                return (kind, shared.services.clone());
            }
            let watch =
                Watch::of(ApiResource::from_gvk(&kind.gvk())).labelled(kind.cluster_label());
            let watch = if kind.needs_body() { watch } else { watch.metadata_only() };
            (kind, term.watch(watch))
        };
        Self {
            client: term.client(),
            pods: shared.pods.clone(),
            others: ChildKind::ALL.into_iter().filter(is_used).map(start).collect(),
        }
    }

    pub(super) fn trigger(&self, controller: Controller<RayCluster>) -> Controller<RayCluster> {
        self.others.values().fold(controller.owns(&self.pods), Controller::owns)
    }

    /// Reads a cluster's children from the caches. Fails only when the pods cannot be known.
    /// Another kind that cannot be read counts as empty: if the cluster needs one, the attempt to
    /// make it reports why.
    pub(super) async fn observe(
        &self,
        cluster: &Object<RayCluster>,
    ) -> Result<Observation, ApiError> {
        let (namespace, name) = (cluster.namespace(), cluster.name());
        let mut others = Vec::new();
        for (kind, cache) in &self.others {
            let name = &match kind {
                ChildKind::Gang(kind) => kind.name(cluster.meta()),
                _ => name.to_owned(),
            };
            others.extend(
                cache
                    .group(namespace, name)
                    .await
                    .into_iter()
                    .flatten()
                    .map(|child| (*kind, child)),
            );
        }
        if let Some(claim) = self.unwatched_claim(cluster, &others).await {
            others.push((ChildKind::Claim, claim));
        }
        let pods = self.pods.group(namespace, name).await?;
        // The reconcile fails, since a pod that was ignored would get a replacement each time.
        if let Some(pod) = pods.iter().find(|pod| pod.body().is_err()) {
            return Err(ApiError::Garbled(format!("pod {pod} cannot be decoded")));
        }
        let with_deletion = |pod: Arc<Object<Pod>>| (pod.clone(), self.pods.was_deleted(&pod));
        Ok(Observation {
            polls: BTreeMap::new(),
            draining_nodes: None,
            namespace_labels: None,
            finished_job: None,
            workloads: None,
            pods: pods.into_iter().map(with_deletion).collect(),
            others,
        })
    }

    /// Reads the head's PVC from the API server if the cache lacks it. A PVC that the user provides
    /// does not have the label that we watch.
    async fn unwatched_claim(
        &self,
        cluster: &Object<RayCluster>,
        watched: &[(ChildKind, Arc<Object<Child>>)],
    ) -> Option<Arc<Object<Child>>> {
        let name = Store::of(cluster.body().ok()?)?.claim_name;
        if watched.iter().any(|(kind, child)| *kind == ChildKind::Claim && child.name() == name) {
            return None;
        }
        let answer = self.others.get(&ChildKind::Claim)?.read(cluster.namespace(), &name).await;
        answer.inspect_err(|error| tracing::warn!(%error, "cannot read PVC {name}")).ok()?
    }
}

impl Observation {
    pub(super) fn observed(&self) -> Observed<'_> {
        let pods = self.pods.iter().filter_map(|(pod, deleted)| {
            Some(ObservedPod { pod: pod.body().ok()?, deleted: *deleted })
        });
        let children =
            self.others.iter().filter_map(|(kind, child)| Some((*kind, child.body().ok()?)));
        Observed {
            pods: pods.collect(),
            children: children.collect(),
            cleanup: None,
            polls: self.polls.clone(),
            draining_nodes: self.draining_nodes.as_deref(),
            namespace_labels: self.namespace_labels.as_ref(),
            finished_job: self.finished_job,
            workloads: self.workloads.as_ref(),
        }
    }

    pub(super) fn pod(&self, uid: &str) -> Option<&Object<Pod>> {
        self.pods.iter().map(|(pod, _)| pod.as_ref()).find(|pod| pod.uid().as_str() == uid)
    }
}
