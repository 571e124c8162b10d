//! Creates a cluster's children other than pods, and keeps each as the spec describes it.

mod autoscaler;
mod ingress;

use rayward_api::keys;
use serde_json::{Value, json};

use super::build::Blueprint;
use super::members::Members;
use super::plan::patch_child;
use super::status::CHILD_FAILURE;
use super::{Observed, Plan, Planner};
use crate::built_from::{self, Drift};
use crate::child::Ownership;
use crate::parent::label;
use crate::{Child, ChildKind, Event, Part, Write, conditions, merge_patch};

pub(super) const CANNOT_BUILD_SERVICE: &str = "FailedToCreateService";

/// The children that are planned here. The others have rules of their own, in `claim`, `gang` and
/// `safeguards`.
const KINDS: [ChildKind; 9] = [
    ChildKind::ServiceAccount,
    ChildKind::Role,
    ChildKind::RoleBinding,
    ChildKind::TokenSecret,
    ChildKind::HeadService,
    ChildKind::HeadlessService,
    ChildKind::ServeService,
    ChildKind::Ingress,
    ChildKind::Route,
];

pub(super) fn plan(
    planner: &Planner,
    blueprint: &Blueprint,
    observed: &Observed,
    members: &Members,
    plan: &mut Plan,
) {
    if let Some(message) = unbuildable(blueprint) {
        plan.warnings.push(Event::warning("Create", CANNOT_BUILD_SERVICE, message));
    }
    for kind in KINDS {
        let Some(wanted) = build(blueprint, kind) else {
            plan.writes.extend(close(planner, observed, kind));
            continue;
        };
        let stored = find(planner, observed, kind, &wanted);
        plan.writes.extend(match stored.map(|it| (it, planner.ownership(&it.metadata))) {
            Some((child, Ownership::Ours)) => {
                update(planner, observed, kind, child, wanted, members)
            }
            Some((_, Ownership::Predecessor)) => None,
            Some((orphan, Ownership::Nobody)) if was_ours(kind, orphan, &wanted) => {
                let metadata = planner.adoption(&orphan.metadata);
                Some(patch_child(kind, orphan, json!({"metadata": metadata})))
            }
            _ if kind == ChildKind::HeadService && head_service(planner, observed).is_some() => {
                None
            }
            _ => Some(create(kind, wanted)),
        });
    }
}

fn build(blueprint: &Blueprint, kind: ChildKind) -> Option<Value> {
    match kind {
        ChildKind::ServiceAccount => blueprint.service_account(),
        ChildKind::Role => blueprint.role(),
        ChildKind::RoleBinding => blueprint.role_binding(),
        ChildKind::TokenSecret => blueprint.token_secret(),
        ChildKind::HeadService => Some(blueprint.head_service()),
        ChildKind::HeadlessService => blueprint.headless_service(),
        ChildKind::ServeService => blueprint.serve_service().and_then(Result::ok),
        ChildKind::Ingress => blueprint.ingress().map(ingress::with_copies_listed),
        ChildKind::Route => blueprint.route(),
        _ => None,
    }
}

/// Finds the stored child for `wanted`. An existing head Service is used whatever the spec now
/// calls it, since workers connect to its name.
fn find<'a>(
    planner: &Planner,
    observed: &Observed<'a>,
    kind: ChildKind,
    wanted: &Value,
) -> Option<&'a Child> {
    let in_use =
        (kind == ChildKind::HeadService).then(|| head_service(planner, observed)).flatten();
    let name = wanted["metadata"]["name"].as_str();
    in_use.or_else(|| of_kind(observed, kind).find(|it| it.metadata.name.as_deref() == name))
}

fn create(kind: ChildKind, wanted: Value) -> Write {
    let part = Part::Child(kind);
    match kind {
        ChildKind::HeadService | ChildKind::ServeService | ChildKind::Route => {
            Write::create(part, built_from::stamped(&wanted))
        }
        ChildKind::TokenSecret => Write::create(part, wanted)
            .because("it holds a new token for the pods that start from now on"),
        _ => Write::create(part, wanted),
    }
}

fn update(
    planner: &Planner,
    observed: &Observed,
    kind: ChildKind,
    child: &Child,
    wanted: Value,
    members: &Members,
) -> Option<Write> {
    let patch = match kind {
        ChildKind::HeadService | ChildKind::ServeService | ChildKind::Route => {
            // A head that runs, or is being created, has the labels that its Service selects now.
            let is_between_heads = kind == ChildKind::HeadService
                && members.head().is_none()
                && head_awaits_selector(planner, observed);
            let selector = is_between_heads.then(|| selector_patch(child, &wanted)).flatten();
            if selector.is_none() {
                return built_from::drift(Part::Child(kind), child, &wanted).write();
            }
            selector
        }
        ChildKind::Ingress => ingress::drift(child, wanted),
        ChildKind::Role => autoscaler::role_drift(child, &wanted),
        ChildKind::RoleBinding => autoscaler::binding_drift(child, &wanted, members),
        _ => None,
    };
    Some(patch_child(kind, child, patch?))
}

/// Deletes an Ingress, a Route or a serve Service that the spec no longer asks for.
fn close(planner: &Planner, observed: &Observed, kind: ChildKind) -> Option<Write> {
    let is_unwanted = |child: &&Child| {
        let is_way_in = match kind {
            ChildKind::Ingress | ChildKind::Route => {
                !planner.cluster.spec.head_group_spec.enable_ingress
                    && label(&child.metadata, keys::IDENTIFIER).is_some()
            }
            // A RayService gives its cluster a Service of the same name, with another label.
            ChildKind::ServeService => {
                label(&child.metadata, keys::ORIGINATED_FROM_CRD) == Some("RayCluster")
                    && planner.blueprint.as_ref().is_ok_and(|it| it.serve_service().is_none())
            }
            _ => false,
        };
        is_way_in
            && planner.ownership(&child.metadata) == Ownership::Ours
            && child.metadata.deletion_timestamp.is_none()
    };
    let child = of_kind(observed, kind).find(is_unwanted)?;
    Some(Write::delete(Part::Child(kind), &child.metadata, "the cluster no longer asks for it"))
}

fn selector_patch(service: &Child, wanted: &Value) -> Option<Value> {
    let selector = merge_patch::between(&service.spec()["selector"], &wanted["spec"]["selector"])?;
    Some(json!({"spec": {"selector": selector}}))
}

/// Whether the next head should wait until its Service selects the labels in its template. If that
/// patch fails, the head comes all the same, with the labels that the Service selects.
pub(super) fn head_awaits_selector(planner: &Planner, observed: &Observed) -> bool {
    let service = head_service(planner, observed);
    let service = service.filter(|it| planner.ownership(&it.metadata) == Ownership::Ours);
    let (Some(service), Ok(blueprint)) = (service, &planner.blueprint) else { return false };
    conditions::find(planner.conditions(), CHILD_FAILURE).is_none()
        && selector_patch(service, &blueprint.head_service()).is_some()
}

/// Returns a message that names a Service which cannot be updated to match the spec, and the
/// remedy.
pub(super) fn outdated(planner: &Planner, observed: &Observed) -> Option<String> {
    let blueprint = planner.blueprint.as_ref().ok()?;
    [ChildKind::HeadService, ChildKind::ServeService].into_iter().find_map(|kind| {
        let wanted = build(blueprint, kind)?;
        let child = find(planner, observed, kind, &wanted)?;
        let name = child.metadata.name.as_deref()?;
        if planner.ownership(&child.metadata) != Ownership::Ours {
            return None;
        }
        if wanted["metadata"]["name"] != name {
            return Some(format!(
                "Service {name} keeps its name, since running workers use it; to rename it, \
                 suspend the cluster, delete the Service and resume"
            ));
        }
        match built_from::drift(Part::Child(kind), child, &wanted) {
            Drift::Outdated(message) => Some(message),
            Drift::None | Drift::Patch(_) => None,
        }
    })
}

/// Why a child that the cluster asks for cannot be built.
pub(super) fn unbuildable(blueprint: &Blueprint) -> Option<String> {
    blueprint.serve_service()?.err().map(|problem| problem.to_string())
}

/// The head's Service, found by its labels. Of several, this is the oldest that is ours.
pub(super) fn head_service<'a>(planner: &Planner, observed: &Observed<'a>) -> Option<&'a Child> {
    let ownership = |service: &Child| planner.ownership(&service.metadata);
    of_kind(observed, ChildKind::HeadService)
        .filter(|service| {
            label(&service.metadata, keys::NODE_TYPE) == Some("head")
                && label(&service.metadata, keys::IDENTIFIER).is_some()
                && ownership(service) != Ownership::Predecessor
        })
        .min_by_key(|service| {
            (
                ownership(service) != Ownership::Ours,
                &service.metadata.creation_timestamp,
                &service.metadata.name,
            )
        })
}

/// Whether a child with no owner was made by the operator, and so may go with the cluster. A token
/// has too few labels to tell, and may be the only copy of one that the user made.
pub(super) fn was_ours(kind: ChildKind, child: &Child, wanted: &Value) -> bool {
    let mut labels = wanted["metadata"]["labels"].as_object().into_iter().flatten();
    kind != ChildKind::TokenSecret
        && labels.all(|(key, value)| label(&child.metadata, key) == value.as_str())
}

pub(super) fn of_kind<'a>(
    observed: &Observed<'a>,
    kind: ChildKind,
) -> impl Iterator<Item = &'a Child> {
    observed.children.iter().filter(move |(its, _)| *its == kind).map(|(_, child)| *child)
}
