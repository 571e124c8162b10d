//! Keeps a gang's objects as its scheduler wants them, one write at a time, since each may refer to
//! the one before.

use jiff::SignedDuration;
use rayward_api::keys;
use serde::Deserialize;
use serde_json::{Value, json};

use super::demand::Resources;
use super::{Gang, GangKind, Scheduler, Wanted};
use crate::json::JsonExt;
use crate::parent::{Parent, label};
use crate::{Child, ChildKind, Part, Write, merge_patch};

/// The reason under which an obstacle is reported.
pub(crate) const BLOCKED: &str = "GangSchedulingBlocked";
/// How often to reconcile while pods are blocked. Neither a new CRD nor the deletion of another's
/// object with our name triggers a reconcile.
pub(crate) const POLL: SignedDuration = SignedDuration::from_secs(5);
/// The finalizer by which Kubernetes keeps a PodGroup while pods name it. We remove it, since our
/// pods go on to name its replacement.
const PROTECTION: &str = "scheduling.k8s.io/podgroup-protection";

/// The objects that have the gang's names, whoever owns them.
pub(crate) type Found<'a> = [(GangKind, &'a Child)];

#[derive(Default)]
pub(crate) struct GangPlan {
    pub(crate) write: Option<Write>,
    /// Whether pods must wait, since one created now would be outside its gang.
    pub(crate) holds_pods: bool,
    /// A problem that someone else must fix.
    pub(crate) obstacle: Option<String>,
}

impl GangPlan {
    /// Plans the next step towards the objects that the gang needs.
    pub(crate) fn of(scheduler: &dyn Scheduler, gang: &Gang, found: &Found) -> Self {
        let wanted = scheduler.objects(gang);
        if wanted.is_empty() {
            return Self::release(gang.owner, found);
        }
        wanted.into_iter().find_map(|it| Self::towards(it, gang.owner, found)).unwrap_or_default()
    }

    /// Plans the next step towards deleting the owner's objects.
    pub(crate) fn release(owner: Parent, found: &Found) -> Self {
        let own = found.iter().filter(|(_, child)| is_owned_by(child, owner.metadata.uid.as_ref()));
        let last = own.max_by_key(|(kind, _)| *kind);
        Self { write: last.and_then(|(kind, child)| removal(*kind, child)), ..Self::default() }
    }

    /// Waits for the object that the cluster's RayJob manages. `job` is that RayJob's UID.
    pub(crate) fn awaiting(kind: GangKind, cluster: Parent, job: &String, found: &Found) -> Self {
        let is_usable = find(found, kind).is_some_and(|child| {
            child.metadata.deletion_timestamp.is_none()
                && (is_owned_by(child, Some(job)) || is_ownerless(child))
        });
        if is_usable {
            return Self::default();
        }
        let (noun, name) = (kind.noun(), kind.name(cluster.metadata));
        Self::blocked(format!(
            "waiting for the RayJob to create {noun} {name}; see the RayJob's status"
        ))
    }

    /// Plans the next step for one object, or `None` once it is up to date.
    fn towards(wanted: Wanted, owner: Parent, found: &Found) -> Option<Self> {
        let kind = wanted.kind;
        let (noun, name) = (kind.noun(), kind.name(owner.metadata));
        let step = |write, holds_pods| Self { write: Some(write), holds_pods, obstacle: None };
        let Some(child) = find(found, kind) else {
            return Some(match wanted.flaw {
                Some(flaw) => Self::blocked(flaw),
                None => step(Write::create(part(kind), complete(wanted, owner)), true),
            });
        };

        let is_ours = is_owned_by(child, owner.metadata.uid.as_ref());
        if child.metadata.deletion_timestamp.is_some() {
            return Some(match removal(kind, child).filter(|_| is_ours) {
                Some(write) => step(write, true),
                None => Self::blocked(format!(
                    "waiting for the deletion of {noun} {name}, which a finalizer is blocking"
                )),
            });
        }
        if !is_ours {
            let is_marked = label(&child.metadata, mark(owner)) == Some(owner.name());
            return match is_ownerless(child) {
                true if is_marked => {
                    let patch = json!({"metadata": owner.adoption(&child.metadata)});
                    Some(step(update(kind, child, patch), true))
                }
                // The user created this object, to set fields that no label can.
                true if kind.fixed_size().is_none() => None,
                _ => Some(Self::blocked(format!(
                    "{noun} {name} exists and belongs to something else, so it is left alone; \
                     delete it, or give this {} another name",
                    owner.kind
                ))),
            };
        }

        let (stored, spec) = (&child.spec(), &wanted.body["spec"]);
        match kind.fixed_size() {
            None => resize(stored, spec).map(|patch| step(update(kind, child, patch), false)),
            Some(size) if stored.pointer(size) == spec.pointer(size) => None,
            Some(_) => {
                let later: Vec<_> = found.iter().copied().filter(|it| it.0 >= kind).collect();
                let write = Self::release(owner, &later).write;
                // This object is deleted even if one that refers to it cannot be.
                Some(Self { write: write.or_else(|| removal(kind, child)), ..Self::holding() })
            }
        }
    }

    fn holding() -> Self {
        Self { holds_pods: true, ..Self::default() }
    }

    fn blocked(obstacle: String) -> Self {
        Self { obstacle: Some(obstacle), ..Self::holding() }
    }
}

fn find<'a>(found: &Found<'a>, kind: GangKind) -> Option<&'a Child> {
    found.iter().find(|(its, _)| *its == kind).map(|(_, child)| *child)
}

/// Whether any owner has this UID. KubeRay's owner reference on a PodGroup of scheduler-plugins is
/// not marked as the controller.
fn is_owned_by(child: &Child, uid: Option<&String>) -> bool {
    child.metadata.owner_references.iter().flatten().any(|owner| Some(&owner.uid) == uid)
}

fn is_ownerless(child: &Child) -> bool {
    child.metadata.owner_references.as_ref().is_none_or(Vec::is_empty)
}

/// The label by which an orphan is recognised.
fn mark(owner: Parent) -> &'static str {
    if owner.kind == "RayCluster" { keys::CLUSTER } else { keys::ORIGINATED_FROM_CR_NAME }
}

fn complete(Wanted { kind, mut body, .. }: Wanted, owner: Parent) -> Value {
    body.set_at(&["metadata", "name"], kind.name(owner.metadata));
    body.set_at(&["metadata", "labels", mark(owner)], owner.name());
    let gvk = kind.gvk();
    owner.child(&gvk.api_version(), &gvk.kind, body)
}

fn part(kind: GangKind) -> Part {
    Part::Child(ChildKind::Gang(kind))
}

fn update(kind: GangKind, child: &Child, patch: Value) -> Write {
    Write::patch(part(kind), &child.metadata, patch).because("")
}

/// Deletes an object, or removes its protection finalizer. Returns `None` if only other finalizers
/// are left.
fn removal(kind: GangKind, child: &Child) -> Option<Write> {
    if child.metadata.deletion_timestamp.is_none() {
        return Some(Write::delete(
            part(kind),
            &child.metadata,
            "it is no longer needed, or is outdated",
        ));
    }
    let (ours, others): (Vec<_>, Vec<_>) =
        child.metadata.finalizers.iter().flatten().partition(|name| *name == PROTECTION);
    (!ours.is_empty()).then(|| update(kind, child, json!({"metadata": {"finalizers": others}})))
}

/// The patch that gives a PodGroup its size. Amounts count, however they are spelt.
fn resize(stored: &Value, wanted: &Value) -> Option<Value> {
    let amounts = |spec: &Value| {
        let mut all = Resources::deserialize(&spec["minResources"]).unwrap_or_default();
        all.retain(|_, amount| !amount.is_zero());
        all
    };
    let size = |spec: &Value| json!({"spec": {"minMember": spec["minMember"], "minResources": spec["minResources"]}});
    let is_same = stored["minMember"] == wanted["minMember"] && amounts(stored) == amounts(wanted);
    merge_patch::between(&size(stored), &size(wanted)).filter(|_| !is_same)
}
