//! Whether `unstick` and the janitor may erase the keys of a cluster that a finalizer holds.

use kube_lifecycle::Owner;
use ray_client::redis::Marker;

use super::{Heads, Inventory};

/// What the tools know of a stuck cluster's storage namespace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Name {
    /// It is the cluster's UID.
    Own,
    /// It is pinned, and nobody has asked for it to be erased.
    Pinned,
    /// It is pinned, and a person has named it on the command line.
    Named,
}

/// Checks that the keys may be erased: only the cluster's own heads use them, and those can be
/// deleted. The error gives the reason not to. `is_partial` means that the inventory covers only
/// the cluster's own namespace.
pub fn check(
    cluster: &Owner,
    name: Name,
    inventory: &Inventory,
    is_partial: bool,
) -> Result<(), String> {
    if let Some(user) = inventory.users(&cluster.uid).find(|user| !user.is_head_of(cluster)) {
        return Err(format!("{user} has the same storage namespace"));
    }
    if let Some(head) = inventory.heads.iter().find(|head| head.state == Heads::Staying) {
        let why = if head.owner.is_none() {
            "has no owner, and lives on"
        } else {
            "is stuck terminating, and may still run"
        };
        return Err(format!("the head pod {}/{} {why}", head.namespace, head.name));
    }
    match name {
        Name::Pinned | Name::Named if is_partial => {
            Err("it is pinned, and the clusters of other namespaces cannot be read".to_owned())
        }
        Name::Pinned => Err(
            "it is pinned, so it is erased only when a person names it with --storage-namespace"
                .to_owned(),
        ),
        Name::Own | Name::Named => Ok(()),
    }
}

/// Checks that no marker forbids erasing the keys. The tools have no ledger, so they heed the
/// cluster's own marker too.
pub fn check_markers(cluster: &Owner, markers: &[Marker]) -> Result<(), String> {
    if markers.iter().any(|marker| marker.cluster_uid != cluster.uid) {
        Err("another cluster has marked it in that Redis, and may live elsewhere".to_owned())
    } else if markers.iter().any(|marker| marker.keep) {
        Err("a marker in that Redis asks to keep it".to_owned())
    } else {
        Ok(())
    }
}
