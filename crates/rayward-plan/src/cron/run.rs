//! The RayJobs of a RayCronJob: how one is built, and what is read of it.

use jiff::Timestamp;
use k8s_openapi::api::core::v1::ObjectReference;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ObjectMeta, Time};
use kube_derive::Resource;
use rayward_api::cluster::ClusterState;
use rayward_api::job::{JobDeploymentStatus, JobStatus, RayJobSpec, Schedule};
use rayward_api::{RayJob, keys};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use crate::json::JsonExt;
use crate::parent::{Parent, annotation};
use crate::{Part, Write};

/// A RayJob, without the spec that a long history would hold many copies of.
#[derive(Clone, Debug, Deserialize, Resource)]
#[resource(inherit = RayJob, crates(kube_core = "::kube_core"))]
pub struct Run {
    pub(super) metadata: ObjectMeta,
    #[serde(default)]
    status: Progress,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Progress {
    job_status: Option<JobStatus>,
    job_deployment_status: Option<JobDeploymentStatus>,
    end_time: Option<Time>,
    ray_cluster_status: Option<Cluster>,
}

/// The status of a RayJob's cluster, which the RayJob drops once the cluster has gone.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Cluster {
    state: Option<ClusterState>,
    expiry_time: Option<IgnoredAny>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RunState {
    /// It may yet run, even if it is suspended or invalid for now.
    Active,
    Succeeded,
    /// It ended in any other way.
    Failed,
}

impl Run {
    pub(super) fn name(&self) -> &str {
        self.metadata.name.as_deref().unwrap_or_default()
    }

    pub(super) fn state(&self) -> RunState {
        match (&self.status.job_deployment_status, &self.status.job_status) {
            (Some(JobDeploymentStatus::Complete), Some(JobStatus::Succeeded)) => {
                RunState::Succeeded
            }
            (Some(JobDeploymentStatus::Complete | JobDeploymentStatus::Failed), _) => {
                RunState::Failed
            }
            _ => RunState::Active,
        }
    }

    /// Whether the RayJob has a running cluster that does not expire.
    pub(super) fn has_lasting_cluster(&self) -> bool {
        let cluster = self.status.ray_cluster_status.as_ref();
        cluster.is_some_and(|it| it.state == Some(ClusterState::Ready) && it.expiry_time.is_none())
    }

    pub(super) fn tick(&self) -> Option<Timestamp> {
        tick_of(&self.metadata)
    }

    pub(super) fn succeeded_at(&self) -> Option<Time> {
        self.status.end_time.clone().filter(|_| self.state() == RunState::Succeeded)
    }

    /// Returns the write that deletes this RayJob, or `None` if it is terminating already.
    pub(super) fn deletion(&self, why: &str) -> Option<Write> {
        let is_staying = self.metadata.deletion_timestamp.is_none();
        is_staying.then(|| Write::delete(Part::RayJob, &self.metadata, why))
    }

    pub(super) fn reference(&self) -> ObjectReference {
        ObjectReference {
            api_version: Some("ray.io/v1".to_owned()),
            kind: Some("RayJob".to_owned()),
            namespace: self.metadata.namespace.clone(),
            name: self.metadata.name.clone(),
            uid: self.metadata.uid.clone(),
            ..ObjectReference::default()
        }
    }
}

pub(super) fn tick_of(job: &ObjectMeta) -> Option<Timestamp> {
    annotation(job, keys::CRON_JOB_TICK)?.parse().ok()
}

pub(super) fn build(
    parent: Parent,
    template: &RayJobSpec,
    schedule: &Schedule,
    tick: Timestamp,
) -> Value {
    let unit = if schedule.is_finer_than_minutes() { 1 } else { 60 };
    let metadata = json!({
        "name": format!("{}-{}", parent.name(), tick.as_second() / unit),
        "labels": {keys::CRON_JOB_NAME: parent.name()},
        "annotations": {keys::CRON_JOB_TICK: tick.to_string()},
    });
    let mut job = json!({"metadata": metadata, "spec": template});
    // Only Kueue's labels are copied, since a GitOps tool would prune a RayJob that has its labels.
    let labels = parent.metadata.labels.iter().flatten();
    for (key, value) in labels.filter(|(key, _)| key.starts_with(keys::KUEUE_PREFIX)) {
        job.set_at(&["metadata", "labels", key], value.as_str());
    }
    if let Some(limit) = crate::parent::annotation(parent.metadata, keys::PROTECT_FOR) {
        job.set_at(&["metadata", "annotations", keys::PROTECT_FOR], limit);
    }
    parent.child("ray.io/v1", "RayJob", job)
}
