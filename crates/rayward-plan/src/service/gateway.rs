//! The Gateway and the HTTPRoute that split traffic between two clusters.

use std::time::Duration;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde::Deserialize;
use serde_json::{Value, json};

use super::observed::serve_service_name;
use super::roles::Roles;
use super::{Lookup, Member, Observed, Plan, Planner, Strategy, shares};
use crate::child::Ownership;
use crate::cluster::Blueprint;
use crate::json::JsonExt;
use crate::parent::Parent;
use crate::{Part, Write};

/// How often the route is read again. It is not watched, so its deletion triggers no reconcile.
const INSPECTION: Duration = Duration::from_secs(10);
const GROUP: &str = "gateway.networking.k8s.io";
const API_VERSION: &str = "gateway.networking.k8s.io/v1";

/// What a service's Gateway API objects are called.
pub struct GatewayNames {
    /// The Gateway's name.
    pub gateway: String,
    /// The HTTPRoute's name.
    pub route: String,
}

impl GatewayNames {
    pub(super) fn of(parent: Parent) -> Self {
        let name = parent.name();
        Self { gateway: format!("{name}-gateway"), route: format!("{name}-httproute") }
    }
}

pub(super) fn plan(planner: &Planner, seen: &Observed, roles: &mut Roles, plan: &mut Plan) {
    if !roles.is_routed {
        return;
    }
    let (parent, names) = (planner.parent(), GatewayNames::of(planner.parent()));
    let strategy = planner.service.spec.upgrade_strategy.as_ref();
    let options = strategy.and_then(|it| it.cluster_upgrade_options.as_ref());
    if let Some(options) =
        options.filter(|_| planner.is_valid() && planner.strategy() == Strategy::Incremental)
    {
        let spec = json!({
            "gatewayClassName": options.gateway_class_name,
            "listeners": [{"name": "http", "protocol": "HTTP", "port": 80}],
        });
        let wanted = parent.child(
            API_VERSION,
            "Gateway",
            json!({"metadata": {"name": names.gateway}, "spec": spec}),
        );
        plan.writes.extend(sync(
            parent,
            Part::Gateway,
            seen.gateway,
            wanted,
            "/spec/gatewayClassName",
        ));
    }
    let backends = backends(planner, seen, roles);
    if !backends.is_empty() {
        let spec = json!({
            "parentRefs": [{"group": GROUP, "kind": "Gateway", "name": names.gateway, "namespace": parent.metadata.namespace}],
            "rules": [{"matches": [{"path": {"type": "PathPrefix", "value": "/"}}], "backendRefs": backends}],
        });
        let wanted = parent.child(
            API_VERSION,
            "HTTPRoute",
            json!({"metadata": {"name": names.route}, "spec": spec}),
        );
        if let Some(write) =
            sync(parent, Part::Route, seen.route, wanted, "/spec/rules/0/backendRefs")
        {
            plan.writes.push(write);
            shares::note_late_move(planner, roles);
        }
    }
    roles.gateway_problem = error(planner, seen, roles);
    if roles.gateway_problem.is_some() {
        planner.poll(plan);
    }
    planner.has_passed(planner.now, INSPECTION, plan);
}

/// Makes the object, or brings one field of it up to date. The rest is the user's to edit.
fn sync(parent: Parent, part: Part, found: Lookup, wanted: Value, field: &str) -> Option<Write> {
    let stored = match found {
        Lookup::Unknown(_) => return None,
        Lookup::Found(stored) if may_edit(parent, stored) => stored,
        _ => return Some(Write::create(part, wanted)),
    };
    let (mut updated, value) = (stored.clone(), wanted.pointer(field)?);
    match updated.pointer_mut(field) {
        Some(slot) => slot.clone_from(value),
        None => updated.set_at(&["spec"], wanted["spec"].clone()),
    }

    let why = if part == Part::Route { weights(value) } else { format!("its class is {value}") };
    (updated != *stored).then(|| Write::replace(part, updated).because(why))
}

/// Whether the object is ours or has no owner. One with no owner may be the user's, so it is used
/// but never adopted or deleted.
fn may_edit(parent: Parent, object: &Value) -> bool {
    matches!(parent.ownership(&metadata_of(object)), Ownership::Ours | Ownership::Nobody)
}

pub(super) fn metadata_of(object: &Value) -> ObjectMeta {
    ObjectMeta::deserialize(&object["metadata"]).unwrap_or_default()
}

/// Builds the route's `backendRefs`. Every field is spelt out, so that what is stored can be
/// compared with it. A cluster with no share is listed only while it can serve, since a dead
/// backend can fail the whole route.
fn backends(planner: &Planner, seen: &Observed, roles: &Roles) -> Vec<Value> {
    let backend = |block| {
        let (member, weight) = (seen.live(block)?, shares::traffic(block));
        let can_serve = member.own_service().is_some() && member.endpoints() > 0;
        (weight > 0 || (can_serve && roles.is_stepwise())).then(|| {
            json!({
                "group": "",
                "kind": "Service",
                "name": serve_service_name(member.name()),
                "namespace": member.metadata().namespace,
                "port": Blueprint::new(member.cluster, planner.settings).serve_port(),
                "weight": weight,
            })
        })
    };
    [&roles.active, &roles.pending].into_iter().filter_map(backend).collect()
}

fn weights(backends: &Value) -> String {
    let describe =
        |it: &Value| format!("{}% to {}", it["weight"], it["name"].as_str().unwrap_or_default());
    backends.items().iter().map(describe).collect::<Vec<_>>().join(", ")
}

/// Whether the route sends this cluster requests, or may do so for all that is known.
pub(super) fn routes_to(seen: &Observed, member: &Member) -> bool {
    match seen.route {
        Lookup::Absent => false,
        Lookup::Unknown(_) => true,
        Lookup::Found(route) => stored_backends(route)
            .named(&serve_service_name(member.name()))
            .is_some_and(|backend| backend["weight"] != 0),
    }
}

fn stored_backends(route: &Value) -> &Value {
    &route["spec"]["rules"][0]["backendRefs"]
}

/// Why it is not certain that traffic is split as the roles say.
pub(super) fn error(planner: &Planner, seen: &Observed, roles: &Roles) -> Option<String> {
    let names = GatewayNames::of(planner.parent());
    let found = |lookup, kind, name: &str| match lookup {
        Lookup::Found(object) => Ok(object),
        Lookup::Absent => Err(format!("{kind} {name} does not exist yet")),
        Lookup::Unknown(why) => Err(format!("{kind} {name} cannot be read: {why}")),
    };
    let check = || {
        let gateway = found(seen.gateway, "Gateway", &names.gateway)?;
        require(gateway, &gateway["status"]["conditions"], ["Accepted", "Programmed"])?;
        let backends = backends(planner, seen, roles);
        if backends.is_empty() {
            return Ok(());
        }
        let route = found(seen.route, "HTTPRoute", &names.route)?;
        if stored_backends(route).items() != backends {
            return Err(format!("HTTPRoute {} does not have its new weights yet", names.route));
        }
        // The controller of an earlier class may have left an entry of its own.
        let parents = route["status"]["parents"].items().iter();
        let ours = parents
            .filter(|parent| parent["parentRef"]["name"] == *names.gateway)
            .max_by_key(|parent| parent["conditions"][0]["observedGeneration"].as_i64());
        require(route, &ours.unwrap_or(&Value::Null)["conditions"], ["Accepted", "ResolvedRefs"])
    };
    check().err()
}

fn require(object: &Value, conditions: &Value, kinds: [&str; 2]) -> Result<(), String> {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let subject = format!("{} {}", text(&object["kind"]), text(&object["metadata"]["name"]));
    let is_current = |it: &&Value| {
        it["observedGeneration"].is_null()
            || it["observedGeneration"] == object["metadata"]["generation"]
    };
    kinds.into_iter().try_for_each(|kind| {
        match conditions.items().iter().filter(is_current).find(|it| it["type"] == kind) {
            Some(condition) if condition["status"] == "True" => Ok(()),
            Some(it) => Err(format!(
                "{subject} is not {kind} ({}): {}",
                text(&it["reason"]),
                text(&it["message"])
            )),
            None => Err(format!("no Gateway controller has yet reported {subject} as {kind}")),
        }
    })
}
