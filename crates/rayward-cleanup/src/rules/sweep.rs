//! Whose each storage namespace in a Redis is, and whether `rayward sweep` may remove it.

use std::collections::BTreeMap;

use ray_client::redis::Marker;

use crate::Survey;

/// What a person has named on the command line as safe to remove.
#[derive(Clone, Debug, Default)]
pub struct Named {
    /// Installations whose clusters are all gone.
    pub installations: Vec<String>,
    /// Storage namespaces that may go, unless they are in use here.
    pub storage_namespaces: Vec<String>,
}

/// Whose a storage namespace is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SweepVerdict {
    /// A cluster or a head of this Kubernetes has it.
    InUse,
    /// A marker asks to keep it, or cannot be read.
    Kept,
    /// A marker is from another Kubernetes, or does not say.
    Elsewhere,
    /// It is pinned, and none of the clusters that marked it lives.
    Retained,
    /// It is the UID of a cluster of this Kubernetes that is gone.
    Orphaned,
    /// No marker names it.
    Unmarked,
}

/// What was found of one storage namespace.
#[derive(Debug, PartialEq, Eq)]
pub struct StorageUse {
    /// How many keys it has.
    pub keys: usize,
    /// Its markers.
    pub markers: Vec<Marker>,
    /// Whose it is.
    pub verdict: SweepVerdict,
    /// Whether it may be removed.
    pub may_go: bool,
}

/// Judges each storage namespace that has keys or a marker. `kubernetes` is the UID of
/// `kube-system`, if it may be read.
pub fn judge(
    keys: &BTreeMap<String, usize>,
    markers: Vec<Marker>,
    (survey, kubernetes): (&Survey, Option<&str>),
    named: &Named,
) -> BTreeMap<String, StorageUse> {
    let mut all: BTreeMap<_, _> = keys.keys().map(|name| (name.clone(), Vec::new())).collect();
    for marker in markers.into_iter().filter(|marker| !marker.storage_namespace.is_empty()) {
        all.entry(marker.storage_namespace.clone()).or_default().push(marker);
    }
    let is_from_here = |it: &Marker| kubernetes.is_some() && it.kubernetes.as_deref() == kubernetes;
    let finding = |(name, markers): (String, Vec<Marker>)| {
        let is_pinned = markers.iter().any(|marker| marker.cluster_uid != name);
        let verdict = if is_in_use(&name, &markers, survey) {
            SweepVerdict::InUse
        } else if markers.is_empty() {
            SweepVerdict::Unmarked
        } else if markers.iter().any(|marker| marker.keep) {
            SweepVerdict::Kept
        } else if !markers.iter().all(is_from_here) {
            SweepVerdict::Elsewhere
        } else if is_pinned {
            SweepVerdict::Retained
        } else {
            SweepVerdict::Orphaned
        };
        let is_vouched_for =
            |it: &Marker| is_from_here(it) || named.installations.contains(&it.installation);
        let may_go = match verdict {
            SweepVerdict::InUse => false,
            SweepVerdict::Orphaned => true,
            _ if named.storage_namespaces.contains(&name) => true,
            SweepVerdict::Elsewhere => !is_pinned && markers.iter().all(is_vouched_for),
            SweepVerdict::Kept | SweepVerdict::Retained | SweepVerdict::Unmarked => false,
        };
        let keys = keys.get(&name).copied().unwrap_or(0);
        (name, StorageUse { keys, markers, verdict, may_go })
    };
    all.into_iter().map(finding).collect()
}

/// Whether a cluster or a head has the storage namespace, or is one that marked it. A cluster that
/// is being deleted counts too, since its own cleanup is still to come.
pub fn is_in_use(name: &str, markers: &[Marker], survey: &Survey) -> bool {
    let mut names = markers.iter().map(|marker| marker.cluster_uid.as_str()).chain([name]);
    names.any(|name| {
        let inventory = survey.inventory(name);
        inventory.users("").next().is_some() || !inventory.clusters.is_empty()
    })
}
