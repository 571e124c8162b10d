//! Creates the pending cluster, and passes on to a running one the changes that it can take.

use rayward_api::keys;
use serde_json::{Value, json};

use super::roles::{Roles, UpgradeState};
use super::source::{SOURCE, Source};
use super::wait::Wait;
use super::{Member, Observed, Plan, Planner, last_config, retirement};
use crate::child::Ownership;
use crate::cluster::OWN_RELEASE;
use crate::json::JsonExt;
use crate::redis::inherit_request;
use crate::{Part, Write, merge_patch};

/// The most clusters that a service has: the active one, the pending one, and one that finishes its
/// requests.
const MOST_CLUSTERS: usize = 3;
/// KubeRay's annotation for the number of worker groups. KubeRay replaces a cluster that lacks its
/// hash, unless it lacks this too: then it takes the cluster to match the spec. So this is left off
/// the cluster that an upgrade or rollback is heading for.
const WORKER_GROUPS: &str = "ray.io/num-worker-groups";

pub(super) fn plan(planner: &Planner, seen: &Observed, roles: &mut Roles, plan: &mut Plan) {
    for member in seen.live_clusters().filter(|member| roles.is_named(member)) {
        plan.writes.extend(update(planner, roles, member));
    }
    // A name is used only once it is stored, so that a crash leaves no cluster that nothing names.
    let name = roles.pending.ray_cluster_name.as_deref();
    let is_stored = name == planner.stored.pending_service_status.ray_cluster_name.as_deref();
    let Some(name) = name.filter(|_| is_stored && roles.upgrade_state == UpgradeState::Forward)
    else {
        return;
    };
    if seen.named(&roles.pending).is_some() {
        return;
    }
    // One that is being deleted does not count, so that nothing ever waits for a stuck deletion.
    let is_full =
        seen.live(&roles.active).is_some() && seen.live_clusters().count() >= MOST_CLUSTERS;
    match seen.live_clusters().find(|member| is_full && !roles.is_named(member)) {
        Some(oldest) => roles.wait = Some(Wait::Room { retiring: oldest.name().to_owned() }),
        None => plan.writes.push(Write::create(Part::Cluster, build(planner, roles, name))),
    }
}

fn build(planner: &Planner, roles: &Roles, name: &str) -> Value {
    let spec = &planner.service.spec.ray_cluster_config;
    let mut cluster = planner.parent().cluster(name, spec);
    stamp(&mut cluster, &Source::of(spec));
    if roles.is_stepwise() {
        // It starts with no capacity, and the autoscaler adds workers as that grows.
        for group in cluster["spec"]["workerGroupSpecs"].as_array_mut().into_iter().flatten() {
            group.remove_at(&["replicas"]);
        }
    }
    cluster
}

fn update(planner: &Planner, roles: &Roles, member: &Member) -> Option<Write> {
    let (parent, metadata) = (planner.parent(), member.metadata());
    let inherited = inherit_request(parent.metadata, metadata);
    if let Some(write) = inherited.or_else(|| parent.pass_on_protection(metadata, true)) {
        return Some(write);
    }
    let old =
        json!({"metadata": {"annotations": metadata.annotations}, "spec": member.cluster.spec});
    let mut new = old.clone();
    new.remove_at(&["metadata", "annotations", retirement::RETIRED_AT]);
    if planner.is_valid() && member.is_readable {
        let (source, wanted) =
            (Source::behind(planner, member), &planner.service.spec.ray_cluster_config);
        let goal = roles.goal().and_then(|goal| goal.ray_cluster_name.as_deref());
        let source = if goal == Some(member.name()) {
            source.catch_up(wanted, &mut new["spec"])
        } else {
            source.catch_up_switches(wanted, &mut new["spec"])
        };
        if Source::stored_on(member).as_ref() != Some(&source) {
            stamp(&mut new, &source);
        }
        last_config::record(planner, roles, member, &mut new);
        let count = ["metadata", "annotations", WORKER_GROUPS];
        let is_moving =
            matches!(roles.upgrade_state, UpgradeState::Forward | UpgradeState::Back { .. });
        if is_moving && goal == Some(member.name()) {
            new.remove_at(&count);
        } else {
            new.set_at(&count, source.groups.to_string());
        }
    }
    if parent.ownership(metadata) == Ownership::Nobody {
        new.set_at(
            &["metadata", "ownerReferences"],
            parent.adoption(metadata)["ownerReferences"].take(),
        );
    }
    let write = Write::patch(Part::Cluster, metadata, merge_patch::between(&old, &new)?);
    Some(if old["spec"] == new["spec"] {
        write
    } else {
        write.because("its spec changed in place")
    })
}

fn stamp(cluster: &mut Value, source: &Source) {
    cluster.set_at(&["metadata", "annotations", SOURCE], source.to_text());
    cluster.set_at(&["metadata", "annotations", keys::KUBERAY_VERSION], OWN_RELEASE);
}
