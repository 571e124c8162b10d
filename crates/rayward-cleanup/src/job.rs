//! Runs the cleanup Job, which erases keys from inside the cluster's namespace.

use jiff::Timestamp;
use k8s_openapi::api::batch::v1::Job;
use k8s_openapi::api::core::v1::{Pod, Secret, ServiceAccount};
use kube::Client;
use kube::api::ListParams;
use kube_lifecycle::{ApiError, Objects, Owner};
use ray_client::redis::Marker;
use ray_client::redis::job::{Exit, ORDER_VARIABLE, Order, SCRIPT};
use rayward_plan::redis::{CleanupJob, JobProgress, Storage};
use serde_json::{Value, json};

use crate::{Outcome, target_of};

/// How often the Job tries to connect, a second apart. A service mesh's proxy may take that long to
/// serve a new pod.
const CONNECT_ATTEMPTS: u8 = 20;

/// Creates, follows and removes one cleanup Job.
pub struct JobDriver<'a> {
    client: &'a Client,
    cluster: &'a Owner,
    storage: &'a Storage,
    plan: CleanupJob<'a>,
}

/// The state of a cleanup Job that exists.
pub struct JobState {
    /// The Job as it is stored.
    pub job: Value,
    /// How it ended, or `None` while it may yet succeed.
    pub outcome: Option<Outcome>,
}

impl<'a> JobDriver<'a> {
    /// The driver of the Job for a cluster's storage. The Job's name is derived from `id`.
    pub fn new(client: &'a Client, cluster: &'a Owner, storage: &'a Storage, id: &str) -> Self {
        Self { client, cluster, storage, plan: CleanupJob::new(storage, &cluster.name, id) }
    }

    /// Fails unless the namespace would take the Job and its Secret.
    pub async fn dry_run(&self) -> Result<(), ApiError> {
        self.objects::<Job>().dry_run_create(&self.manifest().await?).await?;
        let stand_in = json!({"metadata": {"uid": self.cluster.uid}});
        self.objects::<Secret>().dry_run_create(&self.plan.secret(&stand_in, "")).await
    }

    /// Creates the Job. It does nothing until it has its order: the Secret that says what to erase.
    pub async fn create(&self) -> Result<Value, ApiError> {
        self.objects::<Job>().create(&self.manifest().await?).await
    }

    /// Whether the Job has its order.
    pub async fn has_order(&self) -> Result<bool, ApiError> {
        Ok(self.objects::<Secret>().get(&self.plan.name).await?.is_some())
    }

    /// Creates the Job's order. The Job owns that Secret from the start, so it cannot be left
    /// behind. The markers of the clusters that are `gone` do not stop it.
    pub async fn create_order(
        &self,
        job: &Value,
        marker: &Marker,
        gone: &[String],
        despite_markers: bool,
    ) -> Result<(), ApiError> {
        let order = Order {
            target: &target_of(self.storage),
            marker,
            gone,
            connect_attempts: CONNECT_ATTEMPTS,
            not_after: CleanupJob::not_after(job).as_second(),
            despite_markers,
            ca_file: self.storage.certificates.ca_file.as_deref(),
        };
        self.objects::<Secret>().create(&self.plan.secret(job, &order.to_json())).await.map(drop)
    }

    /// Looks at the Job, and ends it if its pod does not start. Gives `None` if there is no such Job.
    pub async fn poll(&self) -> Result<Option<JobState>, ApiError> {
        let (jobs, name) = (self.objects::<Job>(), &self.plan.name);
        let Some(job) = jobs.get(name).await? else { return Ok(None) };
        let its_pods = ListParams::default().labels(&self.plan.selector());
        let pods = self.objects::<Pod>().list(&its_pods).await?;
        let failed = |why: &str| format!("Job {}/{name} failed: {why}", self.storage.namespace);
        let broken = || Outcome::Interrupted(failed("see its pod's log"));
        let outcome = match CleanupJob::progress(&job, &pods, Timestamp::now()) {
            JobProgress::Underway => None,
            JobProgress::Stalled(patch) => jobs.patch(name, &patch).await.map(|()| None)?,
            JobProgress::NeverStarted => Some(Outcome::Untouched(failed("its pod did not start"))),
            JobProgress::Lost => Some(broken()),
            JobProgress::Exited(code) => Some(match Exit::from_code(code) {
                Exit::Erased => Outcome::Erased,
                Exit::InUseElsewhere => Outcome::InUse(
                    "another cluster, or another installation of Rayward, has marked the storage namespace".to_owned(),
                ),
                Exit::Untouched(why) => Outcome::Untouched(failed(why)),
                Exit::Unknown => broken(),
            }),
        };
        Ok(Some(JobState { job, outcome }))
    }

    /// Deletes the Job, and with it its order. One that cannot be deleted expires.
    pub async fn remove(&self, job: &Value) {
        let uid = job["metadata"]["uid"].as_str().unwrap_or_default();
        if let Err(error) = self.objects::<Job>().delete(&self.plan.name, uid).await {
            tracing::info!(%error, "cannot delete a finished cleanup Job; it will expire");
        }
    }

    /// Builds the Job. It runs as the head's ServiceAccount, unless that is gone or is owned by the
    /// cluster.
    async fn manifest(&self) -> Result<Value, ApiError> {
        let mut account = self.storage.runner.service_account.as_deref();
        if let Some(name) = account {
            let stays = match self.objects::<ServiceAccount>().get(name).await {
                Err(error) if error.is_denial() => true,
                found => found?.is_some_and(|found| {
                    let mut owners =
                        found["metadata"]["ownerReferences"].as_array().into_iter().flatten();
                    owners.all(|owner| owner["uid"] != self.cluster.uid)
                }),
            };
            account = account.filter(|_| stays);
        }
        Ok(self.plan.job(SCRIPT, ORDER_VARIABLE, account))
    }

    fn objects<K: kube::Resource<DynamicType = ()>>(&self) -> Objects {
        Objects::of::<K>(self.client, Some(&self.storage.namespace))
    }
}
