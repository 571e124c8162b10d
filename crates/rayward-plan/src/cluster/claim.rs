//! The PVC of a RocksDB store. Rayward never deletes one: only its owner reference decides whether
//! it is deleted with the cluster.

use std::collections::BTreeSet;

use jiff::SignedDuration;
use rayward_api::cluster::{GcsStorage, StorageDeletionPolicy};
use rayward_api::{Quantity, keys};
use serde::Deserialize;
use serde_json::{Value, json};

use super::build::{Blueprint, Store};
use super::children::of_kind;
use super::members::later;
use super::plan::patch_child;
use super::{Observed, Plan, Planner};
use crate::child::Ownership;
use crate::json::JsonExt;
use crate::parent::label;
use crate::{Child, ChildKind, Event, Part, Write};

/// How often a terminating PVC is checked. One without the cluster's label is not watched, so its
/// removal triggers no reconcile.
const LOOK_AGAIN: SignedDuration = SignedDuration::from_secs(10);

/// The state of the PVC that the head would mount.
enum ClaimState<'a> {
    Missing,
    /// Being deleted, or left by an earlier cluster of this name for the garbage collector.
    Terminating,
    /// It has the name that we would give ours, and another controller owns it.
    Foreign,
    Usable(&'a Child),
}

impl<'a> ClaimState<'a> {
    fn of(planner: &Planner, store: &Store, observed: &Observed<'a>) -> Self {
        let mut claims = of_kind(observed, ChildKind::Claim);
        let Some(claim) = claims.find(|claim| is_mounted(claim, store)) else {
            return Self::Missing;
        };
        match planner.ownership(&claim.metadata) {
            _ if claim.metadata.deletion_timestamp.is_some() => Self::Terminating,
            Ownership::Predecessor => Self::Terminating,
            Ownership::SomeoneElse if !store.is_provided() => Self::Foreign,
            _ => Self::Usable(claim),
        }
    }
}

/// Removes the cluster's owner reference from a PVC that is to outlive it. This saves data, so it
/// is done even for a cluster that is invalid or being deleted.
pub(super) fn release(planner: &Planner, observed: &Observed, plan: &mut Plan) {
    let Some(store) = Store::of(planner.cluster) else { return };
    for claim in of_kind(observed, ChildKind::Claim) {
        // A user who names our PVC in `claimName` takes it over.
        let stays =
            store.storage.is_retained() || (store.is_provided() && is_mounted(claim, &store));
        if stays && planner.ownership(&claim.metadata) == Ownership::Ours {
            let owners = claim.metadata.owner_references.iter().flatten();
            let others: Vec<_> = owners
                .filter(|it| Some(&it.uid) != planner.cluster.metadata.uid.as_ref())
                .collect();
            plan.writes.push(patch(claim, json!({"ownerReferences": others})));
        }
    }
}

/// Creates or adopts the claim, and warns of what only the user can put right.
pub(super) fn plan(planner: &Planner, blueprint: &Blueprint, observed: &Observed, plan: &mut Plan) {
    let Some(store) = Store::of(planner.cluster) else { return };
    let name = &store.claim_name;
    let mut warn = |reason, note| plan.warnings.push(Event::warning("Reconcile", reason, note));
    match ClaimState::of(planner, &store, observed) {
        ClaimState::Missing if store.is_provided() => warn(
            "PVCNotFound",
            format!(
                "cannot find PVC {name}, which the head needs; create it, or correct storage.claimName"
            ),
        ),
        // For a foreign claim the attempt finds the name taken, and reports that.
        ClaimState::Missing | ClaimState::Foreign => {
            let object = blueprint.claim(&store);
            plan.writes.push(Write::create(Part::Child(ChildKind::Claim), object));
        }
        ClaimState::Terminating => {
            warn(
                "PVCBeingDeleted",
                format!(
                    "PVC {name} is being deleted, and its state with it; no new head starts until it is gone"
                ),
            );
            plan.wake_by(later(planner.now, LOOK_AGAIN));
        }
        ClaimState::Usable(_) if store.is_provided() => {}
        ClaimState::Usable(claim) => {
            let fields = drift(&store.storage, &claim.spec()).join(", ");
            if !fields.is_empty() {
                warn(
                    "PVCDiffers",
                    format!(
                        "PVC {name} differs from the spec in {fields}, and is used as it is; edit the claim or the spec to match"
                    ),
                );
            }
            if planner.ownership(&claim.metadata) == Ownership::Nobody {
                plan.writes.extend(use_ownerless(planner, &store, claim));
            }
        }
    }
}

/// Starts using a PVC that has no owner. An earlier cluster may have retained it, so it becomes
/// this cluster's only if the spec says `DeleteWithCluster` outright. Otherwise it only gets the
/// label.
fn use_ownerless(planner: &Planner, store: &Store, claim: &Child) -> Option<Write> {
    let name = planner.cluster.metadata.name.as_deref();
    let mut metadata = match store.storage.deletion_policy {
        Some(StorageDeletionPolicy::DeleteWithCluster) => planner.adoption(&claim.metadata),
        _ if label(&claim.metadata, keys::CLUSTER) == name => return None,
        _ => json!({}),
    };
    metadata.set_at(&["labels", keys::CLUSTER], name);
    Some(patch(claim, metadata))
}

/// Returns why the PVC blocks a new head. A pod mounts whichever PVC has the name, so ours must be
/// seen first.
pub(super) fn holds_up_head(planner: &Planner, observed: &Observed) -> Option<String> {
    let store = Store::of(planner.cluster)?;
    let name = &store.claim_name;
    match ClaimState::of(planner, &store, observed) {
        ClaimState::Usable(_) => None,
        // The scheduler holds the pod until the claim comes, which no watch of ours would show.
        ClaimState::Missing if store.is_provided() => None,
        ClaimState::Missing => Some(format!("waiting for PVC {name} to be created")),
        ClaimState::Terminating => {
            Some(format!("waiting for the deletion of PVC {name} to finish"))
        }
        ClaimState::Foreign => Some(format!("PVC {name} belongs to another controller")),
    }
}

fn is_mounted(claim: &Child, store: &Store) -> bool {
    claim.metadata.name.as_ref() == Some(&store.claim_name)
}

fn patch(claim: &Child, metadata: Value) -> Write {
    patch_child(ChildKind::Claim, claim, Value::from_iter([("metadata", metadata)]))
}

/// The fields that the user has set and that the claim's `spec` does not match.
fn drift(storage: &GcsStorage, spec: &Value) -> Vec<&'static str> {
    let size = Quantity::deserialize(&spec["resources"]["requests"]["storage"]).ok();
    let class = spec["storageClassName"].as_str().unwrap_or_default();
    let modes: BTreeSet<_> = spec["accessModes"].items().iter().filter_map(Value::as_str).collect();
    let wanted_modes: BTreeSet<_> = storage.access_modes.iter().map(String::as_str).collect();
    [
        ("storage.size", storage.size.as_ref().is_some_and(|it| it.0.parse().ok() != size)),
        (
            "storage.storageClassName",
            storage.storage_class_name.as_ref().is_some_and(|it| it != class),
        ),
        ("storage.accessModes", !wanted_modes.is_empty() && wanted_modes != modes),
    ]
    .into_iter()
    .filter_map(|(field, differs)| differs.then_some(field))
    .collect()
}
