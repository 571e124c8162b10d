//! Gathers what a plan needs to know of one job.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use kube_lifecycle::{ApiError, Cache, Object, Presence, Uid};
use parking_lot::Mutex;
use rayward_api::job::JobDeploymentStatus as State;
use rayward_api::{RayCluster, RayJob};
use rayward_plan::job::{Observed, Report, SharedJob, Submitter};
use rayward_plan::{Child, GangKind, Pod};

use super::Reconciler;
use crate::pass::{bodies, salvage};

/// One job's surroundings at one moment.
pub(super) struct Seen {
    cluster: Option<Arc<Object<RayCluster>>>,
    pods: Vec<Arc<Object<Pod>>>,
    submitters: Vec<Arc<Object<Submitter>>>,
    services: Vec<Arc<Object<Child>>>,
    gang: Vec<(GangKind, Arc<Object<Child>>)>,
    reports: BTreeMap<String, Report>,
    debts: Vec<SharedJob>,
    is_claimed: bool,
}

impl Reconciler {
    pub(super) async fn observe(
        &self,
        job: &Object<RayJob>,
        cluster: Option<&str>,
    ) -> Result<Seen, ApiError> {
        let (namespace, debts) = (job.namespace(), self.debts.of(job.uid()));
        let (cluster, pods) = match cluster {
            // After a relist, a cluster and its successor may both be there for a moment.
            Some(name) => (
                self.clusters
                    .group(namespace, name)
                    .await?
                    .into_iter()
                    .max_by_key(|it| it.meta().creation_timestamp.clone()),
                self.offspring.pods.group(namespace, name).await?,
            ),
            None => (None, Vec::new()),
        };
        // This looks at every job, and matters only to one that has failed.
        let has_failed = job.body().is_ok_and(|job| {
            job.status.as_ref().is_some_and(|it| it.job_deployment_status == Some(State::Failed))
        });
        Ok(Seen {
            cluster,
            pods,
            submitters: self.submitters.group(namespace, job.name()).await?,
            services: self.offspring.services.group(namespace, job.name()).await?,
            gang: self.gangs.of_job(job.meta()).await,
            reports: self.daemons.reports(job.uid()),
            is_claimed: has_failed && debts.iter().any(|it| self.debts.claimant(it).is_some()),
            debts,
        })
    }
}

impl Seen {
    pub(super) fn with<T>(&self, decide: impl FnOnce(&Observed) -> T) -> T {
        let cluster = self.cluster.as_deref().map(salvage);
        decide(&Observed {
            cluster: cluster.as_ref().map(|(cluster, _)| &**cluster),
            is_unreadable: cluster.as_ref().is_some_and(|(_, problem)| problem.is_some()),
            pods: bodies(&self.pods),
            submitters: bodies(&self.submitters),
            services: bodies(&self.services),
            gang: self
                .gang
                .iter()
                .filter_map(|(kind, it)| Some((*kind, it.body().ok()?)))
                .collect(),
            reports: self.reports.clone(),
            debts: self.debts.clone(),
            is_claimed: self.is_claimed,
        })
    }
}

/// The namespace and name of the shared cluster that each job may still have something running on.
pub(super) struct Guests(Arc<Mutex<HashMap<Uid, (String, String)>>>);

impl Guests {
    pub(super) fn of(jobs: &Cache<RayJob>) -> Self {
        let hosts = Arc::<Mutex<HashMap<_, _>>>::default();
        let guests = Self(hosts.clone());
        jobs.on_change(move |object, presence| {
            let job = object.body().ok().filter(|job| {
                let in_ray = job.status.as_ref().and_then(|status| status.job_status.as_ref());
                presence == Presence::Present && !matches!(in_ray, Some(state) if state.is_final())
            });
            let host = job.and_then(|job| object.namespace().zip(job.spec.selected_cluster()));
            match host.map(|(namespace, name)| (namespace.to_owned(), name.to_owned())) {
                Some(host) => hosts.lock().insert(object.uid().clone(), host),
                None => hosts.lock().remove(object.uid()),
            };
        });
        guests
    }

    pub(super) fn on(&self, cluster: &Object<RayCluster>) -> Vec<Uid> {
        let hosts = self.0.lock();
        let here = hosts.iter().filter(|(_, (namespace, name))| {
            name == cluster.name() && Some(&**namespace) == cluster.namespace()
        });
        here.map(|(job, _)| job.clone()).collect()
    }
}
