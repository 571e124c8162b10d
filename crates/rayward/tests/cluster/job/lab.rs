//! RayJobs on the simulated node, with a fake in Ray's place.

use std::ops::Deref;
use std::sync::Arc;

use kube::Resource;
use kube::api::{Patch, PatchParams, PostParams};
use kube::core::NamespaceResourceScope;
use rayward_api::RayJob;
use rayward_api::job::RayJobStatus;
use rayward_sandbox::Simulate;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::proxy::Proxy;
use crate::rig::{Rig, cluster, eventually, groups, merged};

pub(super) struct JobFixture<'a> {
    pub(super) rig: Rig<'a>,
    pub(super) proxy: Arc<Proxy>,
}

impl<'a> Deref for JobFixture<'a> {
    type Target = Rig<'a>;

    fn deref(&self) -> &Self::Target {
        &self.rig
    }
}

impl JobFixture<'static> {
    pub(super) async fn open() -> Self {
        Self::on(Rig::idle().await).await
    }

    /// The same, with the cluster `demo` to share.
    pub(super) async fn sharing() -> Self {
        let lab = Self::open().await;
        lab.create(groups([])).await;
        lab
    }
}

impl<'a> JobFixture<'a> {
    pub(super) async fn on(mut rig: Rig<'a>) -> Self {
        let proxy = Proxy::start_operator(&mut rig).await;
        Self { rig, proxy }
    }

    /// Replaces the operator, with SIGKILL.
    pub(super) async fn restart_operator(&mut self, flags: &[&str]) {
        self.kill_operator().await;
        self.proxy.restart_operator(&mut self.rig, flags);
    }

    pub(super) async fn kill_operator(&mut self) {
        self.rig.operator().kill().await.unwrap();
    }

    /// Starts a job, and waits until Ray runs it.
    pub(super) async fn running(&self, name: &str, spec: Value) -> RayJobStatus {
        self.submit(name, spec).await;
        self.is(name, "Running/RUNNING").await
    }

    /// Gives the job that this status is about a state in Ray.
    pub(super) fn ray_says(&self, job: &RayJobStatus, state: &'static str) {
        let id = job.job_id.as_deref().unwrap();
        self.proxy.ray.cluster(cluster_of(job), |it| it.jobs.set(id, state));
    }

    pub(super) fn in_ray(&self, job: &RayJobStatus) -> Option<&'static str> {
        let id = job.job_id.as_deref().unwrap();
        self.proxy.ray.cluster(cluster_of(job), |it| it.jobs.states.get(id).copied())
    }

    pub(super) async fn is_stopped(&self, job: &RayJobStatus) {
        eventually("a stop", async || (self.in_ray(job) == Some("STOPPED")).then_some(())).await;
    }

    /// What the operator has started on the job's cluster.
    pub(super) fn started(&self, job: &RayJobStatus) -> Vec<Value> {
        self.proxy.ray.cluster(cluster_of(job), |it| it.jobs.started.clone())
    }

    pub(super) async fn end_submitter(&self, name: &str, code: i32) {
        let selector = format!("job-name={name}");
        let pod = eventually("a submitter", async || self.pods(&selector).await.pop()).await;
        self.simulate(&pod, &Simulate::Exited(code)).await;
    }
}

/// What any rig can do with jobs.
impl Rig<'_> {
    /// Creates a job in `HTTPMode` on a cluster of its own, after a JSON merge patch to the spec.
    pub(crate) async fn submit(&self, name: &str, spec: Value) {
        let own = cluster(groups([]))["spec"].take();
        let base =
            json!({"entrypoint": "true", "submissionMode": "HTTPMode", "rayClusterSpec": own});
        let job = json!({"metadata": {"name": name}, "spec": merged(base, spec)});
        let job = serde_json::from_value(job).unwrap();
        self.api::<RayJob>().create(&PostParams::default(), &job).await.unwrap();
    }

    pub(super) async fn change_job(&self, name: &str, patch: Value) {
        self.api::<RayJob>()
            .patch(name, &PatchParams::default(), &Patch::Merge(patch))
            .await
            .unwrap();
    }

    pub(super) async fn job_where(
        &self,
        name: &str,
        what: &str,
        test: impl Fn(&RayJobStatus) -> bool,
    ) -> RayJobStatus {
        let probe = async || self.api::<RayJob>().get(name).await.unwrap().status.filter(&test);
        eventually(&format!("{name} to be {what}"), probe).await
    }

    /// Waits until the deployment status, job status and reason, with slashes between, start like this.
    pub(crate) async fn is(&self, name: &str, state: &str) -> RayJobStatus {
        self.job_where(name, state, |status| {
            let status = json!(status);
            let words = ["jobDeploymentStatus", "jobStatus", "reason"]
                .map(|key| status[key].as_str().unwrap_or_default());
            words.join("/").starts_with(state)
        })
        .await
    }

    /// Waits for a condition with this reason.
    pub(super) async fn waits(&self, name: &str, reason: &str) -> RayJobStatus {
        self.job_where(name, reason, |status| {
            status.conditions.iter().any(|it| it.reason == reason)
        })
        .await
    }

    pub(super) async fn loses<K>(&self, name: &str)
    where
        K: Resource<DynamicType = (), Scope = NamespaceResourceScope>
            + Clone
            + DeserializeOwned
            + std::fmt::Debug,
    {
        let is_gone = async || self.api::<K>().get_opt(name).await.unwrap().is_none().then_some(());
        eventually(&format!("{name} to go"), is_gone).await;
    }
}

pub(super) fn cluster_of(job: &RayJobStatus) -> &str {
    job.ray_cluster_name.as_deref().unwrap()
}

/// A spec for the cluster `demo`.
pub(super) fn shared(spec: Value) -> Value {
    let mut spec = merged(json!({"clusterSelector": {"ray.io/cluster": "demo"}}), spec);
    spec["rayClusterSpec"] = Value::Null;
    spec
}
