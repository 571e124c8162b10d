//! The Services in front of a RayService. Every one that it has ever created selects the serving
//! cluster.

use rayward_api::keys;
use serde_json::{Value, json};

use super::observed::{is_for_serve, serve_service_name};
use super::roles::{Roles, UpgradeState};
use super::{Member, Observed, Plan, Planner, Strategy, shares};
use crate::built_from::{Drift, drift, stamped};
use crate::child::Ownership;
use crate::cluster::Blueprint;
use crate::json::JsonExt;
use crate::parent::{Parent, repoint};
use crate::{Child, Part, Write};

pub(super) fn plan(planner: &Planner, seen: &Observed, roles: &Roles, plan: &mut Plan) {
    if roles.is_routed {
        let members = [&roles.active, &roles.pending].into_iter().filter_map(|it| seen.live(it));
        for member in members.filter(|it| it.is_readable && it.own_service().is_none()) {
            plan.writes.push(Write::create(Part::Service, own_service(planner, member)));
        }
    }
    let Some(active) = seen.live(&roles.active).filter(|it| it.is_readable) else { return };
    // A Service cannot split its traffic, so it goes where most of the Gateway's does.
    let serving = seen.live(&roles.pending).filter(|_| shares::traffic(&roles.pending) > 50);
    let serving = serving.unwrap_or(active);

    let head = planner.parent().head_service(active.cluster, planner.settings);
    let serve = stable_service(planner, serving);
    let name_of = |service: &Value| service["metadata"]["name"].as_str().map(str::to_owned);
    let wants_serve = planner.is_valid() && planner.strategy() != Strategy::Incremental;
    let wanted: Vec<_> =
        [Some(&head), Some(&serve).filter(|_| wants_serve)].into_iter().flatten().collect();
    // During an upgrade, a new `serveService` may be meant for the new cluster.
    let is_settled = matches!(roles.upgrade_state, UpgradeState::Steady | UpgradeState::Outdated);

    for service in &wanted {
        if !seen.services.iter().any(|it| it.metadata.name == name_of(service)) {
            plan.writes.push(Write::create(Part::Service, stamped(service)));
        }
    }
    for service in seen.services.iter().filter(|it| it.metadata.deletion_timestamp.is_none()) {
        let model = if is_for_serve(service) { &serve } else { &head };
        let is_current = wanted.iter().any(|it| name_of(it) == service.metadata.name);
        let write =
            repoint(service, model, is_current).or_else(|| adopt(planner.parent(), service));
        if write.is_some() || !(is_current && is_settled) {
            plan.writes.extend(write);
            continue;
        }
        match drift(Part::Service, service, model) {
            Drift::Outdated(message) => plan.outdated_service = Some(message),
            drift => plan.writes.extend(drift.write()),
        }
    }
}

fn adopt(parent: Parent, service: &Child) -> Option<Write> {
    let metadata = &service.metadata;
    (parent.ownership(metadata) == Ownership::Nobody).then(|| {
        Write::patch(Part::Service, metadata, json!({"metadata": parent.adoption(metadata)}))
    })
}

/// The Service that clients use, on the base of the user's `serveService`.
fn stable_service(planner: &Planner, member: &Member) -> Value {
    let service = serve_service(
        planner,
        planner.parent().name(),
        member,
        json!(planner.service.spec.serve_service),
    );
    planner.parent().child("v1", "Service", service)
}

/// The Service that the Gateway's route uses. It goes with its cluster.
fn own_service(planner: &Planner, member: &Member) -> Value {
    let service = serve_service(planner, member.name(), member, Value::Null);
    Parent::cluster_itself(member.cluster).child("v1", "Service", service)
}

fn serve_service(planner: &Planner, owner: &str, member: &Member, mut service: Value) -> Value {
    service.remove_at(&["status"]);
    if service["metadata"]["name"].as_str().is_none_or(str::is_empty) {
        service.set_at(&["metadata", "name"], serve_service_name(owner));
    }
    planner.parent().mark(&mut service);
    service.set_at(&["metadata", "labels", keys::ORIGINATED_FROM_CR_NAME], owner);
    service.set_at(&["metadata", "labels", keys::SERVE], format!("{owner}-serve"));
    service
        .set_at(&["spec", "selector"], json!({keys::CLUSTER: member.name(), keys::SERVE: "true"}));
    if let Some(kind) = &member.cluster.spec.head_group_spec.service_type {
        service.default_at(&["spec", "type"], json!(kind));
    }

    let blueprint = Blueprint::new(member.cluster, planner.settings);
    let mut ports = blueprint.serve_ports_beside(service["spec"]["ports"].items());
    if ports.is_empty() {
        ports.push(json!({"name": "serve", "port": blueprint.serve_port()}));
    }
    service.set_at(&["spec", "ports"], ports);
    service
}
