//! Decides whose each storage namespace is, and whether it may go. Nothing here does I/O.

#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use ray_client::redis::Marker;
use rayward_plan::redis::storage_namespaces_of;
use serde_json::Value;

/// What a person vouches for.
#[derive(Default, clap::Args)]
pub(super) struct Named {
    /// Also remove what this installation marked, since its clusters are gone. May be repeated
    #[arg(long = "installation", value_name = "ID")]
    pub(super) installations: Vec<String>,
    /// Also remove this storage namespace, unless it is in use here. May be repeated
    #[arg(long = "storage-namespace", value_name = "NAME")]
    pub(super) storage_namespaces: Vec<String>,
}

/// The RayClusters and head pods of one Kubernetes.
#[derive(Default)]
pub(super) struct Live {
    /// The UID of `kube-system`, if it may be read.
    pub(super) kubernetes: Option<String>,
    /// Their storage namespaces and UIDs.
    pub(super) names: BTreeSet<String>,
    /// The UIDs of those that do not state their storage namespace outright.
    pub(super) indirect: BTreeSet<String>,
}

impl Live {
    pub(super) fn add(&mut self, object: &Value) {
        self.names.extend(storage_namespaces_of(object));
        let (metadata, spec) = (&object["metadata"], &object["spec"]);
        let (pod, cluster) = match spec.get("headGroupSpec") {
            Some(head) => (&head["template"]["spec"], metadata),
            None => (spec, metadata.pointer("/ownerReferences/0").unwrap_or(metadata)),
        };
        let mut variables = pod["containers"][0]["env"].as_array().into_iter().flatten();
        if variables.any(|variable| {
            variable["name"] == "RAY_external_storage_namespace"
                && variable["value"].as_str().is_none_or(|value| value.contains("$("))
        }) {
            self.indirect.extend(cluster["uid"].as_str().map(str::to_owned));
        }
    }

    fn wrote(&self, marker: &Marker) -> bool {
        self.kubernetes.is_some() && marker.kubernetes == self.kubernetes
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    /// A cluster or a head of this Kubernetes has it.
    InUse,
    /// A marker asks to keep it, or cannot be read.
    Kept,
    /// Every marker is from this Kubernetes, and none of their clusters lives.
    Orphaned,
    /// It would be orphaned, but a live cluster whose storage namespace is unknown may have it.
    Uncertain,
    /// A marker is from another Kubernetes, or does not say.
    Elsewhere,
    Unmarked,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Finding {
    pub(super) keys: usize,
    pub(super) markers: Vec<Marker>,
    pub(super) verdict: Verdict,
    pub(super) may_go: bool,
}

/// A finding for each storage namespace that has keys or a marker.
pub(super) fn judge(
    keys: &BTreeMap<String, usize>,
    markers: Vec<Marker>,
    live: &Live,
    named: &Named,
) -> BTreeMap<String, Finding> {
    let marked: BTreeSet<_> = markers.iter().map(|marker| &marker.cluster_uid).collect();
    let has_unknown_user = live.indirect.iter().any(|uid| !marked.contains(uid));
    let mut all: BTreeMap<_, _> = keys.keys().map(|name| (name.clone(), Vec::new())).collect();
    for marker in markers.into_iter().filter(|marker| !marker.storage_namespace.is_empty()) {
        all.entry(marker.storage_namespace.clone()).or_default().push(marker);
    }
    let finding = |(name, markers): (String, Vec<Marker>)| {
        let is_pinned = markers.iter().any(|marker| marker.cluster_uid != name);
        let is_doubtful = is_pinned && has_unknown_user;
        let verdict = verdict(&name, &markers, live, is_doubtful);
        let may_go = match verdict {
            Verdict::InUse => false,
            Verdict::Orphaned => true,
            _ if named.storage_namespaces.contains(&name) => true,
            Verdict::Elsewhere => {
                let is_named = |it: &Marker| named.installations.contains(&it.installation);
                !is_doubtful && markers.iter().all(|it| is_named(it) || live.wrote(it))
            }
            Verdict::Kept | Verdict::Uncertain | Verdict::Unmarked => false,
        };
        let keys = keys.get(&name).copied().unwrap_or(0);
        (name, Finding { keys, markers, verdict, may_go })
    };
    all.into_iter().map(finding).collect()
}

fn verdict(name: &str, markers: &[Marker], live: &Live, is_doubtful: bool) -> Verdict {
    if live.names.contains(name) || markers.iter().any(|it| live.names.contains(&it.cluster_uid)) {
        Verdict::InUse
    } else if markers.is_empty() {
        Verdict::Unmarked
    } else if markers.iter().any(|marker| marker.keep) {
        Verdict::Kept
    } else if !markers.iter().all(|marker| live.wrote(marker)) {
        Verdict::Elsewhere
    } else if is_doubtful {
        Verdict::Uncertain
    } else {
        Verdict::Orphaned
    }
}
