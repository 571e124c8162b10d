//! What the shell saw around one job.

use std::collections::BTreeMap;

use rayward_api::{RayCluster, keys};

use super::{Pass, Report, SharedJob, Submitter};
use crate::parent::label;
use crate::{Child, GangKind, Pod};

/// The job's cluster, the objects that carry its name, and what is known of it outside Kubernetes.
#[derive(Default)]
pub struct Observed<'a> {
    /// The cluster with the name in the status, whoever owns it.
    pub cluster: Option<&'a RayCluster>,
    /// That cluster's spec could not be decoded, and is empty.
    pub is_unreadable: bool,
    /// That cluster's pods.
    pub pods: Vec<&'a Pod>,
    /// Kubernetes Jobs.
    pub submitters: Vec<&'a Submitter>,
    /// Services.
    pub services: Vec<&'a Child>,
    /// The gang scheduler's object with the job's name, whoever owns it.
    pub gang: Vec<(GangKind, &'a Child)>,
    /// What the daemon last found, under its errand's key.
    pub reports: BTreeMap<String, Report>,
    /// The job's open debts.
    pub debts: Vec<SharedJob>,
    /// Another RayJob answers for the same job in Ray; see [`SharedJob::is_claimed_by`].
    pub is_claimed: bool,
}

pub(super) fn is_own(pass: &Pass, cluster: &RayCluster) -> bool {
    let (parent, metadata) = (pass.parent(), &cluster.metadata);
    pass.job.spec.selected_cluster() != metadata.name.as_deref()
        && label(metadata, keys::ORIGINATED_FROM_CR_NAME) == Some(parent.name())
        && parent.claims(metadata)
}
