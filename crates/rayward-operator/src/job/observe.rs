//! Gathers what a plan needs to know of one job.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use kube::api::ListParams;
use kube_lifecycle::{ApiError, Cache, Object, Objects, Presence, Uid};
use parking_lot::Mutex;
use rayward_api::job::{JobDeploymentStatus as State, JobStatus};
use rayward_api::{RayCluster, RayJob};
use rayward_plan::cron::has_stored_tick;
use rayward_plan::job::{Observed, PollResult, SharedJob, Submitter};
use rayward_plan::{Child, GangKind, Pod};

use super::Reconciler;
use crate::reconcile::{bodies, decode_partial};
use crate::shared_caches::controller_of;

const SLOW_START: SignedDuration = SignedDuration::from_secs(4);

/// The objects and poll results that concern one job, at one moment.
pub(super) struct Observation {
    cluster: Option<Arc<Object<RayCluster>>>,
    labelled_clusters: Vec<Arc<Object<RayCluster>>>,
    pods: Vec<Arc<Object<Pod>>>,
    submitters: Vec<Arc<Object<Submitter>>>,
    submitter_pods: Vec<Pod>,
    services: Vec<Arc<Object<Child>>>,
    gang: Vec<(GangKind, Arc<Object<Child>>)>,
    poll_results: BTreeMap<String, PollResult>,
    debts: Vec<SharedJob>,
    is_claimed: bool,
    rival: Option<String>,
    awaits_schedule_time: bool,
}

impl Reconciler {
    pub(super) async fn observe(
        &self,
        job: &Object<RayJob>,
        body: &RayJob,
        cluster: Option<&str>,
    ) -> Result<Observation, ApiError> {
        let (namespace, debts) = (job.namespace(), self.debts.of(job.uid()));
        let (cluster, pods) = match cluster {
            // After a relist, a cluster and its successor may both be there for a moment.
            Some(name) => (
                self.clusters
                    .group(namespace, name)
                    .await?
                    .into_iter()
                    .max_by_key(|it| it.meta().creation_timestamp.clone()),
                self.shared.pods.group(namespace, name).await?,
            ),
            None => (None, Vec::new()),
        };
        let state = body.status.as_ref().and_then(|it| it.job_deployment_status.as_ref());
        // The next two look at every job, so each is asked only in the state where it matters.
        let is_claimed = state == Some(&State::Failed)
            && debts.iter().any(|debt| self.debts.find_job(|it| debt.is_claimed_by(it)).is_some());
        let may_collide = state == Some(&State::Initializing) && body.spec.job_id.is_some();
        let host = cluster.as_ref().filter(|_| may_collide);
        let rival = host
            .and_then(|host| SharedJob::of(body, &decode_partial(host).0))
            .and_then(|ours| self.debts.find_job(|other| ours.is_rival(body, other)));
        let cron_job = controller_of(job).and_then(|uid| self.cron_jobs.get(&uid));
        let submitters = self.submitters.group(namespace, job.name()).await?;
        Ok(Observation {
            cluster,
            labelled_clusters: self.shared.clusters.group(namespace, job.name()).await?,
            awaits_schedule_time: cron_job.is_some_and(|it| {
                !it.is_deleting() && !has_stored_tick(&decode_partial(&it).0, job.meta())
            }),
            rival,
            pods,
            submitter_pods: if state == Some(&State::Running) {
                self.pods_in_trouble(&submitters).await
            } else {
                Vec::new()
            },
            submitters,
            services: self.shared.services.group(namespace, job.name()).await?,
            gang: self.gangs.of_job(job.meta()).await,
            poll_results: self.pollers.poll_results(job.uid()),
            is_claimed,
            debts,
        })
    }

    /// Lists the pods of a submitter that is slow to start, or has failed. They only explain that, so an error is ignored.
    async fn pods_in_trouble(&self, submitters: &[Arc<Object<Submitter>>]) -> Vec<Pod> {
        let is_in_trouble = |job: &&Arc<Object<Submitter>>| {
            let created = job.meta().creation_timestamp.as_ref();
            let is_old =
                created.is_some_and(|it| Timestamp::now().duration_since(it.0) > SLOW_START);
            job.body().is_ok_and(|it| it.has_failed() || (is_old && it.is_starting()))
        };
        let Some(job) = submitters.iter().find(is_in_trouble) else { return Vec::new() };
        let mut params = ListParams::default().labels(&format!("controller-uid={}", job.uid()));
        // Any version will do, and the API server then answers from its cache.
        params = params.match_any();
        let pods = Objects::of::<Pod>(&self.client, job.namespace());
        let pods = pods.list_with(&params, |pod| serde_json::from_value(pod).ok()).await;
        pods.into_iter().flatten().flatten().collect()
    }
}

impl Observation {
    pub(super) fn with<T>(&self, decide: impl FnOnce(&Observed) -> T) -> T {
        let cluster = self.cluster.as_deref().map(decode_partial);
        decide(&Observed {
            cluster: cluster.as_ref().map(|(cluster, _)| &**cluster),
            is_unreadable: cluster.as_ref().is_some_and(|(_, problem)| problem.is_some()),
            pods: bodies(&self.pods),
            submitters: bodies(&self.submitters),
            submitter_pods: self.submitter_pods.iter().collect(),
            services: bodies(&self.services),
            gang: self
                .gang
                .iter()
                .filter_map(|(kind, it)| Some((*kind, it.body().ok()?)))
                .collect(),
            poll_results: self.poll_results.clone(),
            debts: self.debts.clone(),
            is_claimed: self.is_claimed,
            rival: self.rival.clone(),
            awaits_schedule_time: self.awaits_schedule_time,
            labelled_clusters: self.labelled_clusters.iter().map(|it| it.meta()).collect(),
        })
    }
}

/// The jobs whose status says something about a shared cluster.
pub(super) struct SharedClusterJobs(Arc<Mutex<HashMap<Uid, SharedClusterJob>>>);

struct SharedClusterJob {
    namespace: String,
    cluster: String,
    has_ended: bool,
}

impl SharedClusterJobs {
    pub(super) fn of(jobs: &Cache<RayJob>) -> Self {
        let shared_jobs = Arc::<Mutex<HashMap<_, _>>>::default();
        let shared = shared_jobs.clone();
        jobs.on_change(move |object, presence| {
            let job = object.body().ok().filter(|_| presence == Presence::Present);
            match job.and_then(SharedClusterJob::of) {
                Some(shared_job) => shared.lock().insert(object.uid().clone(), shared_job),
                None => shared.lock().remove(object.uid()),
            };
        });
        Self(shared_jobs)
    }

    /// Returns the jobs that a change to this cluster concerns. A job that has ended cares only
    /// about the cluster's deletion.
    pub(super) fn on(&self, cluster: &Object<RayCluster>, presence: Presence) -> Vec<Uid> {
        let is_cluster_terminating = presence != Presence::Present || cluster.is_deleting();
        let shared_jobs = self.0.lock();
        let here = shared_jobs.iter().filter(|(_, shared_job)| {
            shared_job.cluster == cluster.name()
                && Some(&*shared_job.namespace) == cluster.namespace()
                && (is_cluster_terminating || !shared_job.has_ended)
        });
        here.map(|(job, _)| job.clone()).collect()
    }
}

impl SharedClusterJob {
    fn of(job: &RayJob) -> Option<Self> {
        let in_ray = job.status.as_ref().and_then(|status| status.job_status.as_ref());
        Some(Self {
            namespace: job.metadata.namespace.clone()?,
            cluster: job.spec.selected_cluster()?.to_owned(),
            has_ended: in_ray.is_some_and(JobStatus::is_final),
        })
    }
}
