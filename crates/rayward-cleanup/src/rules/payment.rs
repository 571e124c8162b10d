//! When a debt falls due, and what is then done about it.

use kube_lifecycle::{Due, Review};

use super::{DebtFacts, DebtProgress, Heads, Inventory, Life, Mode, Policy, Server};

/// The note on a debt that is retained because a user named its storage namespace.
pub const PINNED: &str = "its storage namespace is pinned; `rayward debts pay` erases it";
const KEPT: &str = "the annotation rayward.dev/redis-cleanup asks to keep the data";
const RECOVERED: &str = "it was found by its marker in Redis, after the ledger that had it was lost, \
    so what its cluster asked for at the end is not known";

/// How far the deletion of a debt's cluster has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deletion {
    /// The cluster is gone, or waits only for its cleanup.
    Done,
    /// The cluster goes a moment after its head, which has just gone or is about to.
    AboutToEnd,
    /// Something else holds the cluster, for any length of time.
    HeldUp,
}

/// Whether a deleted cluster's debt falls due.
///
/// A debt that would erase waits while others use the keys, unless one of them has a debt for the
/// very same keys. [`review`] then closes it, and that cluster's own policy decides.
pub fn falls_due(debt: &DebtFacts, deletion: Deletion, heads: Heads, inventory: &Inventory) -> Due {
    let uid = &debt.owner.uid;
    match (deletion, heads) {
        (Deletion::HeldUp, _) | (_, Heads::Staying) => Due::No,
        (Deletion::AboutToEnd, _) | (_, Heads::Going) => Due::Soon,
        _ if debt.policy != Policy::Erase || inventory.heir(uid).is_some() => Due::Yes,
        _ if inventory.users(uid).next().is_some() => Due::No,
        _ => Due::Yes,
    }
}

/// What a review needs to know besides the inventory.
#[derive(Clone, Copy, Debug)]
pub struct Circumstances {
    /// The value of `--redis-cleanup`.
    pub mode: Mode,
    /// A user named the storage namespace.
    pub is_pinned: bool,
    /// The debt was made from a marker.
    pub is_recovered: bool,
}

/// What to do with a debt that is due.
pub fn review(debt: &DebtFacts, inventory: &Inventory, circumstances: Circumstances) -> Review {
    let uid = &debt.owner.uid;
    let in_use =
        inventory.users(uid).next().map(|user| format!("{user} has the same storage namespace"));
    if debt.is_approved {
        return in_use.map_or(Review::Pay, Review::Hold);
    }
    if let Some(review) = review_if_kept(debt, inventory, circumstances.is_pinned) {
        return review;
    }
    // A cluster that never had a head has no data of its own to retain.
    let wants_them = |other: &&DebtFacts| match other.policy {
        Policy::Keep => true,
        Policy::Retain => !other.is_headless,
        Policy::Erase => false,
    };
    if let Some(reason) = in_use {
        Review::Hold(reason)
    } else if let Some(other) = inventory.debts_of_others(uid).find(wants_them) {
        Review::Retain(format!(
            "{} has the same storage namespace, and its data is to stay",
            other.owner
        ))
    } else if circumstances.is_recovered {
        Review::Hold(RECOVERED.to_owned())
    } else if circumstances.mode == Mode::Off {
        Review::Hold("Redis cleanup is turned off".to_owned())
    } else {
        Review::Pay
    }
}

/// The review for a debt that must not erase its keys, or `None` if it may. It is also called
/// repeatedly for a retained or held debt.
pub fn review_if_kept(debt: &DebtFacts, inventory: &Inventory, is_pinned: bool) -> Option<Review> {
    match (debt.policy, inventory.heir(&debt.owner.uid)) {
        // No other cluster would use this name, so there is no need to keep the debt listed.
        (Policy::Keep, _) if !is_pinned => Some(Review::Void(KEPT.to_owned())),
        // The debt is not handed to a later cluster, since `keep` outranks that cluster's `erase`.
        (Policy::Keep, _) => Some(Review::Retain(KEPT.to_owned())),
        (_, Some(heir)) => Some(Review::Void(format!(
            "{} uses the same keys, and has taken over the debt",
            heir.owner
        ))),
        (Policy::Retain, None) => Some(Review::Retain(PINNED.to_owned())),
        (Policy::Erase, None) => None,
    }
}

/// The older retained or held debts for the same keys, which this debt replaces once it is
/// retained. Without this, a cluster that says `keep` would leave one more each time that it is
/// made again. Only the later of two closes the other, so one always stays.
pub fn superseded<'a>(
    debt: &'a DebtFacts,
    inventory: &'a Inventory,
) -> impl Iterator<Item = &'a DebtFacts> {
    kept_debts_for_same_keys(debt, inventory).filter(|other| other.since < debt.since).filter(
        |older| match older.policy {
            Policy::Keep => debt.policy == Policy::Keep,
            Policy::Retain | Policy::Erase => debt.policy != Policy::Erase,
        },
    )
}

/// The retained and held debts of other clusters for the very same keys.
pub fn kept_debts_for_same_keys<'a>(
    debt: &'a DebtFacts,
    inventory: &'a Inventory,
) -> impl Iterator<Item = &'a DebtFacts> {
    let others = inventory.debts_of_others(&debt.owner.uid);
    others.filter(|other| other.stage == DebtProgress::Kept && other.server == Server::Same)
}

/// The UIDs of the clusters whose markers need not stop a cleanup Job, which cannot ask Kubernetes.
pub fn spent_for_job(debt: &DebtFacts, inventory: &Inventory) -> Vec<String> {
    let is_obsolete = |other: &&DebtFacts| {
        other.life == Life::Gone && (debt.is_approved || other.policy != Policy::Keep)
    };
    inventory
        .debts_of_others(&debt.owner.uid)
        .filter(is_obsolete)
        .map(|it| it.owner.uid.clone())
        .collect()
}
