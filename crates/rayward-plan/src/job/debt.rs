//! A job on a cluster that outlives its RayJob, and so must be stopped when that is deleted.

use std::fmt;

use rayward_api::job::{JobDeploymentStatus as State, SubmissionMode};
use rayward_api::{RayCluster, RayJob};
use serde::{Deserialize, Serialize};

use super::Step;
use crate::cluster::Blueprint;
use crate::{DashboardAccess, Settings};

/// One job on one cluster. It holds no credentials: while there is a job to stop, there is a cluster
/// to take them from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SharedJob {
    format: Format,
    /// The namespace of the cluster and the RayJob.
    pub namespace: String,
    /// The cluster's name.
    pub cluster: String,
    /// The cluster's UID. Another cluster with the same name has other jobs.
    pub cluster_uid: String,
    /// The job's submission ID.
    pub job_id: String,
}

/// The version of the stored format. A debt in any other format does not decode, and is left alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Format {
    #[serde(rename = "1")]
    First,
}

impl SharedJob {
    /// Returns the job that this RayJob may have running on this cluster.
    pub fn of(job: &RayJob, cluster: &RayCluster) -> Option<Self> {
        Some(Self {
            format: Format::First,
            namespace: cluster.metadata.namespace.clone()?,
            cluster: cluster.metadata.name.clone()?,
            cluster_uid: cluster.metadata.uid.clone()?,
            job_id: id_of(job)?.to_owned(),
        })
    }

    /// The key that tells this debt from the same RayJob's others.
    pub fn key(&self) -> String {
        format!("{}/{}", self.cluster_uid, self.job_id)
    }

    /// Whether this RayJob follows the same job in Ray, or is about to.
    pub fn is_claimed_by(&self, job: &RayJob) -> bool {
        let status = job.status.as_ref();
        let state = status.and_then(|it| it.job_deployment_status.as_ref());
        let cluster = status.and_then(|it| it.ray_cluster_name.as_deref());
        job.metadata.namespace.as_ref() == Some(&self.namespace)
            && id_of(job).or(job.spec.job_id.as_deref()) == Some(&self.job_id)
            && cluster.or(job.spec.selected_cluster()) == Some(&self.cluster)
            && job.metadata.deletion_timestamp.is_none()
            && !matches!(state, Some(State::Complete | State::Failed | State::ValidationFailed))
    }

    /// Whether this RayJob has checked the job in Ray, and follows it as its own.
    pub fn is_followed_by(&self, job: &RayJob) -> bool {
        let state = job.status.as_ref().and_then(|it| it.job_deployment_status.as_ref());
        self.is_claimed_by(job) && state == Some(&State::Running)
    }

    /// Whether `other` has a better right to this job's ID than `job`: it follows the job, or is older.
    pub fn is_rival(&self, job: &RayJob, other: &RayJob) -> bool {
        let age = |it: &RayJob| (it.metadata.creation_timestamp.clone(), it.metadata.name.clone());
        other.metadata.uid != job.metadata.uid
            && self.is_claimed_by(other)
            && (self.is_followed_by(other) || age(other) < age(job))
    }

    /// Whether this is its cluster, and is not terminating.
    pub fn runs_on(&self, cluster: &RayCluster) -> bool {
        cluster.metadata.uid.as_ref() == Some(&self.cluster_uid)
            && cluster.metadata.deletion_timestamp.is_none()
    }

    /// The way to its cluster's dashboard, if that has an address.
    pub fn access(cluster: &RayCluster, settings: &Settings) -> Option<DashboardAccess> {
        Blueprint::new(cluster, settings).dashboard_access()
    }
}

impl fmt::Display for SharedJob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "job {:?} on RayCluster {}/{}", self.job_id, self.namespace, self.cluster)
    }
}

/// Returns the job's ID. In InteractiveMode, a user may have submitted the job before the status
/// shows it.
fn id_of(job: &RayJob) -> Option<&str> {
    let is_users = job.spec.submission_mode == SubmissionMode::Interactive;
    let stored = job.status.as_ref().and_then(|status| status.job_id.as_deref());
    stored.or(job.spec.job_id.as_deref().filter(|_| is_users))
}

impl Step<'_> {
    /// The debt that the attempt has on a shared cluster, from the moment that it may have been
    /// submitted.
    pub(super) fn debt(&self) -> Option<SharedJob> {
        let cluster = self.cluster().filter(|_| self.own_cluster().is_none())?;
        let end = self.plan.status.end_time.as_ref();
        let is_namesake =
            end.is_some_and(|end| cluster.metadata.creation_timestamp.as_ref() > Some(end));
        SharedJob::of(self.planner.job, cluster)
            .filter(|_| !is_namesake && !self.has_ended_in_ray())
    }
}
