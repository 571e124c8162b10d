//! Deletes the clusters that the status no longer names, once they have had time to finish their requests.

use std::time::Duration;

use serde_json::json;

use super::roles::Roles;
use super::{Observed, Plan, Planner, gateway};
use crate::parent::annotation;
use crate::redis::inherit_request;
use crate::{Part, Write};

/// Annotation: when the last Service or route stopped sending requests to a cluster. It is on the
/// cluster, so that the delay survives the operator.
pub(super) const RETIRED_AT: &str = "rayward.dev/retired-at";
const DEFAULT_DELAY: Duration = Duration::from_mins(1);

pub(super) fn plan(planner: &Planner, seen: &Observed, roles: &Roles, plan: &mut Plan) {
    // An invalid spec may not say how long the delay is.
    if !planner.is_valid() {
        return;
    }
    let seconds = planner.service.spec.ray_cluster_deletion_delay_seconds;
    let delay = seconds.map_or(DEFAULT_DELAY, |it| Duration::from_secs(it.unsigned_abs().into()));
    for member in seen.live_clusters() {
        let is_in_use = roles.is_named(member)
            || (seen.live(&roles.active).is_some()
                && (seen.selects(member) || gateway::routes_to(seen, member)));
        if is_in_use || roles.dropped.iter().any(|name| name == member.name()) {
            continue;
        }
        let metadata = member.metadata();
        let retired_at = annotation(metadata, RETIRED_AT).and_then(|text| text.parse().ok());
        if let Some(write) = inherit_request(&planner.service.metadata, metadata) {
            plan.writes.push(write);
        } else if retired_at.is_none() {
            let mut patch = planner.parent().adoption(metadata);
            patch["annotations"] = json!({RETIRED_AT: planner.now});
            plan.writes.push(Write::patch(Part::Cluster, metadata, json!({"metadata": patch})));
        } else if retired_at.is_some_and(|start| planner.has_passed(start, delay, plan)) {
            plan.writes.push(Write::delete(Part::Cluster, metadata, "it was replaced"));
        }
    }
}
