//! What the controller saw around one job.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use rayward_api::{RayCluster, keys};

use super::{Planner, PollResult, SharedJob, Submitter};
use crate::parent::label;
use crate::{Child, GangKind, Pod};

/// The job's cluster, the objects that carry its name, and what is known of it outside Kubernetes.
#[derive(Default)]
pub struct Observed<'a> {
    /// The cluster with the name in the status, whoever owns it.
    pub cluster: Option<&'a RayCluster>,
    /// Whether that cluster's spec could not be decoded, and so is empty.
    pub is_unreadable: bool,
    /// The metadata of every cluster that is labelled with the job's name.
    pub labelled_clusters: Vec<&'a ObjectMeta>,
    /// The pods of the cluster that the status names.
    pub pods: Vec<&'a Pod>,
    /// Kubernetes Jobs.
    pub submitters: Vec<&'a Submitter>,
    /// The pods of a submitter that is slow to start, or has failed.
    pub submitter_pods: Vec<&'a Pod>,
    /// Services.
    pub services: Vec<&'a Child>,
    /// The gang scheduler's object with the job's name, whoever owns it.
    pub gang: Vec<(GangKind, &'a Child)>,
    /// The latest poll results, each under its request's key.
    pub poll_results: BTreeMap<String, PollResult>,
    /// The job's open debts.
    pub debts: Vec<SharedJob>,
    /// Whether another RayJob is responsible for the same job in Ray; see
    /// [`SharedJob::is_claimed_by`].
    pub is_claimed: bool,
    /// The name of a RayJob that has the better right to this one's ID; see [`SharedJob::is_rival`].
    pub rival: Option<String>,
    /// Whether the RayCronJob that made this job has yet to store its tick.
    pub awaits_schedule_time: bool,
}

pub(super) fn is_own(planner: &Planner, cluster: &RayCluster) -> bool {
    let (parent, metadata) = (planner.parent(), &cluster.metadata);
    planner.job.spec.selected_cluster() != metadata.name.as_deref()
        && label(metadata, keys::ORIGINATED_FROM_CR_NAME) == Some(parent.name())
        && parent.claims(metadata)
}
