//! Takes a service down. This needs nothing of the spec, so it works for an invalid one too.

use std::time::Duration;

use super::{Lookup, Observed, Plan, Planner, gateway};
use crate::child::Ownership;
use crate::{Part, Write};

/// How long to wait for a terminating object. After that, someone's finalizer is taken to block it.
const PATIENCE: Duration = Duration::from_mins(1);
const WHY: &str = "the service is suspended";

/// How far a suspension has come.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Suspension {
    /// The objects that are waited for.
    pub(super) going: Vec<String>,
    /// The objects that are stuck terminating, and no longer waited for.
    pub(super) stuck: Vec<String>,
}

pub(super) fn plan(planner: &Planner, seen: &Observed, plan: &mut Plan) -> Suspension {
    let clusters = seen.clusters.iter().map(|it| (Part::Cluster, it.metadata().clone()));
    let services = seen.services.iter().map(|it| (Part::Service, it.metadata.clone()));
    let routing = [(Part::Gateway, seen.gateway), (Part::Route, seen.route)]
        .into_iter()
        .filter_map(|(part, lookup)| match lookup {
            Lookup::Found(object) => Some((part, gateway::metadata_of(object)))
                .filter(|(_, metadata)| planner.parent().ownership(metadata) == Ownership::Ours),
            _ => None,
        });
    let mut suspension = Suspension::default();
    for (part, metadata) in clusters.chain(services).chain(routing) {
        let name = metadata.name.clone().unwrap_or_default();
        match &metadata.deletion_timestamp {
            Some(time) if planner.has_passed(time.0, PATIENCE, plan) => suspension.stuck.push(name),
            Some(_) => suspension.going.push(name),
            None => {
                plan.writes.push(Write::delete(part, &metadata, WHY));
                suspension.going.push(name);
            }
        }
    }
    if !suspension.going.is_empty() {
        planner.poll(plan);
    }
    suspension
}
