//! Makes the children that are missing. Once made they are left as they are, except the Ingress
//! and the autoscaler's right to delete its cluster.

use rayward_api::keys;
use serde_json::{Map, Value, json};

use super::build::{Blueprint, MAY_DELETE};
use super::{Action, Observed, Pass, Plan};
use crate::child::Ownership;
use crate::parent::annotation;
use crate::{Child, ChildKind, Event, merge_patch};

/// Lists the annotations that were copied to an Ingress, so that they can be taken off again
/// without touching those that an ingress controller adds.
const COPIED_ANNOTATIONS: &str = "rayward.dev/copied-annotations";

pub(super) const CANNOT_BUILD_SERVICE: &str = "FailedToCreateService";

pub(super) fn plan(pass: &Pass, blueprint: &Blueprint, observed: &Observed, plan: &mut Plan) {
    if let Some(message) = unbuildable(blueprint) {
        plan.warnings.push(Event::warning("Create", CANNOT_BUILD_SERVICE, message));
    }
    let service = head_service(pass, observed);
    let has_own_service = service.is_some_and(|it| pass.ownership(&it.metadata) == Ownership::Ours);
    for kind in ChildKind::ALL {
        let wanted = match kind {
            ChildKind::ServiceAccount => blueprint.service_account(),
            ChildKind::Role => blueprint.role(),
            ChildKind::RoleBinding => blueprint.role_binding(),
            ChildKind::TokenSecret => blueprint.token_secret(),
            ChildKind::HeadService if has_own_service => continue,
            ChildKind::HeadService => Some(blueprint.head_service()),
            ChildKind::HeadlessService => blueprint.headless_service(),
            ChildKind::ServeService => blueprint.serve_service().and_then(Result::ok),
            ChildKind::Ingress => blueprint.ingress().map(with_copies_listed),
            ChildKind::Route => blueprint.route(),
            // These have rules of their own, in `claim` and `gang`.
            ChildKind::Claim | ChildKind::Gang(_) => None,
            // Pods wait for these; see `safeguards`.
            ChildKind::Issuer | ChildKind::Certificate | ChildKind::NetworkPolicy => continue,
        };
        let Some(wanted) = wanted else { continue };
        // Workers hold the head Service's name, so one that exists stays, whatever the spec calls it.
        let in_use = service.filter(|_| kind == ChildKind::HeadService);
        let namesake = of_kind(observed, kind)
            .find(|child| child.metadata.name.as_deref() == wanted["metadata"]["name"].as_str());
        match in_use.or(namesake).map(|child| (child, pass.ownership(&child.metadata))) {
            Some((child, Ownership::Ours)) => {
                let patch = match kind {
                    ChildKind::Ingress => drift(child, wanted),
                    ChildKind::Role => role_drift(child, &wanted),
                    _ => None,
                };
                let uid = child.metadata.uid.clone().unwrap_or_default();
                plan.actions.extend(patch.map(|patch| Action::PatchChild { kind, uid, patch }));
            }
            Some((_, Ownership::Predecessor)) => {}
            Some((orphan, Ownership::Nobody)) if was_ours(kind, orphan, &wanted) => {
                let (uid, metadata) = (
                    orphan.metadata.uid.clone().unwrap_or_default(),
                    pass.adoption(&orphan.metadata),
                );
                plan.actions.push(Action::PatchChild {
                    kind,
                    uid,
                    patch: json!({"metadata": metadata}),
                });
            }
            _ if in_use.is_some() => {}
            _ => plan.actions.push(Action::CreateChild { kind, object: wanted }),
        }
    }
}

/// Why a child that the cluster asks for cannot be built.
pub(super) fn unbuildable(blueprint: &Blueprint) -> Option<String> {
    blueprint.serve_service()?.err().map(|problem| problem.to_string())
}

/// The head's Service, found by its labels. Of several, the oldest that is ours.
pub(super) fn head_service<'a>(pass: &Pass, observed: &Observed<'a>) -> Option<&'a Child> {
    let label = |service: &'a Child, key| {
        service.metadata.labels.as_ref().and_then(|labels| labels.get(key))
    };
    let ownership = |service: &Child| pass.ownership(&service.metadata);
    of_kind(observed, ChildKind::HeadService)
        .filter(|service| {
            label(service, keys::NODE_TYPE).is_some_and(|node_type| node_type == "head")
        })
        .filter(|service| {
            label(service, keys::IDENTIFIER).is_some()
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
    let has = |key: &str| {
        child.metadata.labels.as_ref().and_then(|labels| labels.get(key)).map(String::as_str)
    };
    let mut labels = wanted["metadata"]["labels"].as_object().into_iter().flatten();
    kind != ChildKind::TokenSecret && labels.all(|(key, value)| has(key) == value.as_str())
}

pub(super) fn of_kind<'a>(
    observed: &Observed<'a>,
    kind: ChildKind,
) -> impl Iterator<Item = &'a Child> {
    observed.children.iter().filter(move |(its, _)| *its == kind).map(|(_, child)| *child)
}

fn with_copies_listed(mut ingress: Value) -> Value {
    if let Some(annotations) =
        ingress["metadata"]["annotations"].as_object_mut().filter(|all| !all.is_empty())
    {
        let keys = annotations.keys().cloned().collect::<Vec<_>>().join(",");
        annotations.insert(COPIED_ANNOTATIONS.to_owned(), keys.into());
    }
    ingress
}

fn role_drift(role: &Child, wanted: &Value) -> Option<Value> {
    let mark = &wanted["metadata"]["annotations"][MAY_DELETE];
    (annotation(&role.metadata, MAY_DELETE) != mark.as_str())
        .then(|| json!({"metadata": {"annotations": {MAY_DELETE: mark}}, "rules": wanted["rules"]}))
}

/// The patch that brings an Ingress back to what the cluster asks for.
fn drift(ingress: &Child, mut wanted: Value) -> Option<Value> {
    let (metadata, spec) = (&ingress.metadata, &ingress.spec());
    // The server fills in the default class.
    if wanted["spec"]["ingressClassName"].is_null() && !spec["ingressClassName"].is_null() {
        wanted["spec"]["ingressClassName"] = spec["ingressClassName"].clone();
    }
    let part = |name| wanted["metadata"][name].as_object().cloned().unwrap_or_default();
    let (labels, annotations) = (part("labels"), part("annotations"));
    let copied = metadata
        .annotations
        .as_ref()
        .and_then(|all| all.get(COPIED_ANNOTATIONS))
        .map_or("", String::as_str);
    let was_copied =
        |key: &str| key == COPIED_ANNOTATIONS || copied.split(',').any(|copied| copied == key);

    let entry = |(key, value): (&String, &String)| (key.clone(), Value::from(value.as_str()));
    let our_labels: Map<_, _> = metadata
        .labels
        .iter()
        .flatten()
        .filter(|(key, _)| labels.contains_key(*key))
        .map(entry)
        .collect();
    let stored = metadata.annotations.iter().flatten();
    let our_annotations: Map<_, _> = stored
        .filter(|(key, _)| annotations.contains_key(*key) || was_copied(key))
        .map(entry)
        .collect();
    merge_patch::between(
        &json!({"metadata": {"labels": our_labels, "annotations": our_annotations}, "spec": spec}),
        &json!({"metadata": {"labels": labels, "annotations": annotations}, "spec": wanted["spec"]}),
    )
}
