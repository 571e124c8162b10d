//! Watches what a cluster's expiry depends on: its namespace's labels, and the end of its job.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::Namespace;
use kube_lifecycle::{Cache, Object, Term, Trigger, Watch};
use rayward_api::{RayCluster, RayJob};
use rayward_plan::ExpiryPolicy;
use rayward_plan::cluster::FinishedJob;

use crate::shared_caches::{SharedCaches, controller_of};

/// Each cache is there only if a policy needs it.
pub(super) struct PolicyInputs {
    namespaces: Option<Cache<Namespace>>,
    jobs: Option<Cache<RayJob>>,
}

impl PolicyInputs {
    pub(super) async fn watch(
        term: &Term,
        policies: &[ExpiryPolicy],
        jobs: &Cache<RayJob>,
        shared: &SharedCaches,
        trigger: Trigger,
    ) -> Self {
        let jobs = policies.iter().any(ExpiryPolicy::limits_finished_jobs).then(|| jobs.clone());
        if let Some(jobs) = &jobs {
            let (clusters, trigger) = (shared.clusters.clone(), trigger.clone());
            jobs.on_change(move |job, _| {
                clusters
                    .cached_group(job.namespace(), job.name())
                    .iter()
                    .for_each(|it| trigger.wake(it.uid()));
            });
            jobs.started().await;
        }
        let namespaces = policies
            .iter()
            .any(ExpiryPolicy::has_selector)
            .then(|| term.watch(Watch::all().metadata_only()));
        if let Some(namespaces) = &namespaces {
            namespaces.started().await;
            let clusters = shared.clusters.clone();
            namespaces.on_change(move |namespace: &Object<Namespace>, _| {
                let all = clusters.all();
                all.iter()
                    .filter(|it| it.namespace() == Some(namespace.name()))
                    .for_each(|it| trigger.wake(it.uid()));
            });
        }
        Self { namespaces, jobs }
    }

    pub(super) async fn namespace_labels(
        &self,
        cluster: &Object<RayCluster>,
    ) -> Option<BTreeMap<String, String>> {
        let (namespaces, name) = (self.namespaces.as_ref()?, cluster.namespace()?);
        // A new cluster's event can come before that of its namespace.
        let namespace = match namespaces.cached_group(None, name).pop() {
            Some(namespace) => namespace,
            None => namespaces.read(None, name).await.ok()??,
        };
        Some(namespace.meta().labels.clone().unwrap_or_default())
    }

    pub(super) fn finished_job(&self, cluster: &Object<RayCluster>) -> Option<FinishedJob> {
        FinishedJob::of(self.jobs.as_ref()?.get(&controller_of(cluster)?)?.body().ok()?)
    }
}
