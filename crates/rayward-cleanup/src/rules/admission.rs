//! When a cluster may start its first head on a pinned storage namespace.
//!
//! A payment and a new head cannot both go ahead. A payment first marks its debt due and then looks
//! for users; a cluster first records its own debt, which makes it a user, and then looks for debts
//! that are due. So at least one sees the other. Between installations, markers do the same.

use jiff::SignedDuration;
use ray_client::redis::Marker;
use rayward_plan::redis::{Cleanup, CleanupReason};

use super::{DebtFacts, DebtProgress, Inventory, Life, Policy, Server};

/// How long a new cluster waits for a payment that has yet to begin.
pub const LONGEST_WAIT: SignedDuration = SignedDuration::from_mins(3);

/// Whether a cluster may go on towards its first head.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Admission {
    /// Not yet. The condition names no other cluster, which may be another tenant's.
    Wait(Cleanup),
    /// Yes, once these debts, by their names, can no longer be paid.
    After {
        /// The debts for the very same keys, which the cluster's own debt replaces.
        void: Vec<String>,
        /// The debts that may be for the same keys, under another address.
        hold: Vec<String>,
    },
}

/// Decides whether the cluster with this UID may start its first head. `markers` are those of the
/// storage namespace in its Redis, and `waited` is for how long it has been held back.
pub fn admit(
    uid: &str,
    inventory: &Inventory,
    markers: &[Marker],
    waited: SignedDuration,
) -> Admission {
    let rivals = || inventory.debts_of_others(uid);
    if is_being_erased(uid, markers) {
        return Admission::Wait(marked_as_erasing());
    }
    if rivals().any(|debt| debt.stage == DebtProgress::Paying) {
        return Admission::Wait(being_erased());
    }
    let would_erase = |debt: &&DebtFacts| debt.policy == Policy::Erase || debt.is_approved;
    let is_about_to_erase = |debt: &DebtFacts| {
        debt.server == Server::Same
            && matches!(debt.life, Life::HeadRemains | Life::Gone)
            && debt.stage != DebtProgress::Kept
            && inventory.users(&debt.owner.uid).all(|user| user.is_head_of(&debt.owner))
    };
    let is_newcomer = inventory.clusters.iter().any(|it| it.id.uid == uid && it.is_newcomer);
    if is_newcomer && waited < LONGEST_WAIT && rivals().filter(would_erase).any(is_about_to_erase) {
        return Admission::Wait(CleanupReason::WaitingForEarlierCleanup.because(
            "waiting for the keys that a deleted cluster left in this storage namespace to be erased",
        ));
    }
    let due = || rivals().filter(would_erase).filter(|debt| debt.stage == DebtProgress::Due);
    let on = |server| due().filter(|it| it.server == server).map(|it| it.name.clone()).collect();
    Admission::After { void: on(Server::Same), hold: on(Server::Unknown) }
}

/// Why a head with no debt of its own must wait, if it must. With no debt it could not stop a
/// payment, so it waits for every payment that could affect it.
pub fn admit_unrecorded(debts: &[DebtFacts]) -> Option<Cleanup> {
    let may_erase = |debt: &DebtFacts| match debt.stage {
        DebtProgress::Due => debt.policy == Policy::Erase || debt.is_approved,
        stage => stage == DebtProgress::Paying,
    };
    debts.iter().any(may_erase).then(being_erased)
}

/// Whether anything has announced that it erases the keys, and has not finished.
pub fn is_being_erased(uid: &str, markers: &[Marker]) -> bool {
    markers.iter().any(|marker| marker.erasing && marker.cluster_uid != uid)
}

/// The condition of a cluster whose storage namespace has an `erasing` marker.
pub fn marked_as_erasing() -> Cleanup {
    CleanupReason::StorageMarkedAsErasing.because(
        "waiting for an erasure of this storage namespace to end, since no head may start on a part \
         of its tables; if this lasts and `rayward debts -A` lists nothing for it in any installation, \
         delete this cluster, finish with `rayward sweep --storage-namespace`, and create it again",
    )
}

fn being_erased() -> Cleanup {
    CleanupReason::StorageBeingErased.because(
        "waiting for the keys that a deleted cluster left in this storage namespace, which are being \
         erased; `rayward debts -A` shows how that goes",
    )
}

/// Settles which debts are on a cluster's own Redis, by the markers that were read there.
///
/// A debt with no marker there is taken to be on another server. Should that be wrong, its payment
/// is still stopped by the cluster's marker, so this must be used only where that can be written.
/// A person's approval may overrule markers, so an approved debt stays in doubt.
pub fn place_by_markers(inventory: &mut Inventory, markers: &[Marker]) {
    for debt in inventory.debts.iter_mut().filter(|debt| debt.server == Server::Unknown) {
        if markers.iter().any(|marker| marker.cluster_uid == debt.owner.uid) {
            debt.server = Server::Same;
        } else if !debt.is_approved {
            debt.server = Server::Different;
        }
    }
}
