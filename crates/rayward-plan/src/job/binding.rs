//! Ties an attempt to one cluster, and to one life of its head, before anything is submitted.
//!
//! Ray refuses a second job with the same ID only for as long as it remembers the first. Its session's
//! name changes exactly when it forgets, so a job is submitted to the bound session and to no other.
//! This is an annotation because KubeRay's CRD has no room for it in the status.

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use rayward_api::{RayCluster, RayJob};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Step;
use super::attempts::Incident;
use crate::parent::annotation;
use crate::{Part, Write, time};

/// The annotation on a RayJob.
pub(crate) const BINDING: &str = "rayward.dev/attempt";
const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Binding {
    version: u32,
    /// The RayJob's UID. With the cluster's name, it tells this attempt from an earlier one and
    /// from a copied manifest's.
    job_uid: String,
    cluster: String,
    pub(super) cluster_uid: String,
    /// Ray's session name, or `None` if Ray did not say.
    pub(super) session: Option<String>,
    pub(super) since: Timestamp,
    /// Whether someone submitted the job again after the head lost its state.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) resubmitted: bool,
    /// The latest thing that happened to one of the attempt's pods.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) incident: Option<Incident>,
}

impl Binding {
    fn read(job: &RayJob) -> Option<Self> {
        serde_json::from_str(annotation(&job.metadata, BINDING)?).ok()
    }

    /// Whether the annotation names another cluster of this name, as it does after a restore.
    pub(super) fn names_original_of(job: &RayJob, cluster: &ObjectMeta) -> bool {
        Self::read(job).is_some_and(|it| {
            cluster.name.as_ref() == Some(&it.cluster)
                && cluster.uid.as_ref() != Some(&it.cluster_uid)
        })
    }

    pub(super) fn stored_on(job: &RayJob) -> Option<Self> {
        let binding = Self::read(job)?;
        let is_current = binding.version == VERSION
            && Some(&binding.job_uid) == job.metadata.uid.as_ref()
            && Some(&binding.cluster) == job.status.as_ref()?.ray_cluster_name.as_ref();
        is_current.then_some(binding)
    }

    /// Whether Ray, which now has this session, may have had the job and forgotten it.
    pub(super) fn may_be_forgotten_in(&self, session: Option<&str>) -> bool {
        self.session.as_deref().is_some_and(|bound| Some(bound) != session)
    }
}

impl Step<'_> {
    /// Binds the attempt. That takes effect in the next step, which finds it stored. Only a job that
    /// was submitted again is bound a second time.
    pub(super) fn bind(&mut self, cluster: &RayCluster, session: Option<&str>) {
        let metadata = &self.planner.job.metadata;
        let binding = Binding {
            version: VERSION,
            job_uid: metadata.uid.clone().unwrap_or_default(),
            cluster: cluster.metadata.name.clone().unwrap_or_default(),
            cluster_uid: cluster.metadata.uid.clone().unwrap_or_default(),
            session: session.map(str::to_owned),
            since: time::whole_second(self.planner.now).0,
            resubmitted: self.binding.is_some(),
            incident: None,
        };
        self.store_binding(&binding);
    }

    pub(super) fn store_binding(&mut self, binding: &Binding) {
        let metadata = &self.planner.job.metadata;
        let patch = json!({"metadata": {"annotations": {BINDING: json!(binding).to_string()}}});
        self.plan.writes.push(Write::patch(Part::RayJob, metadata, patch));
    }
}
