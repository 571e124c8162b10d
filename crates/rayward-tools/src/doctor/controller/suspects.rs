//! Nothing records which controller a finalizer belongs to, so this looks for it.

use std::collections::HashMap;

use crate::doctor::finding::some_of;
use crate::doctor::snapshot::{Lease, Object, Snapshot, Workload};
use crate::rescue::finalizers::{FinalizerOwner, KOPF};

const RAY_LEASE: &str = "ray-operator-leader";
/// Managers' names that frameworks give to any controller.
const COMMON_NAMES: [&str; 5] = ["manager", "controller", "operator", "main", "kopf"];

/// The workloads and Leases that may be a finalizer's controller.
#[derive(Default)]
pub(super) struct Suspects<'a> {
    pub(super) workloads: Vec<&'a Workload>,
    pub(super) leases: Vec<&'a Lease>,
    /// Whether nothing else in the cluster could be the controller.
    pub(super) are_all: bool,
    /// Whether some of them run, but RBAC lets none of those remove the finalizer.
    pub(super) lack_rbac: bool,
    pub(super) evidence: Vec<String>,
}

/// What [`Snapshot::updaters`] gives.
type Updaters<'a> = HashMap<&'a str, bool>;

impl<'a> Suspects<'a> {
    pub(super) fn find(
        seen: &'a Snapshot,
        object: &Object,
        finalizer: &str,
        owner: Option<FinalizerOwner>,
        adder: Option<&str>,
    ) -> Self {
        let updaters = seen.updaters(object, object.namespace.as_deref());
        let mut found = match owner {
            Some(FinalizerOwner::LegacyOperator) | None => {
                Self::of_any(seen, object, finalizer, adder, updaters.as_ref())
            }
            Some(owner) => Self::of_ray(seen, object, owner, updaters.as_ref()),
        };
        if !seen.has_all(&["Deployment", "StatefulSet", "DaemonSet"]) {
            found.are_all = false;
            found.evidence =
                vec!["not all workloads could be read, so it may run elsewhere".into()];
        }
        let running: Vec<_> = found.workloads.iter().filter(|it| it.ready > 0).collect();
        let is_barred =
            |it: &&&Workload| updaters.as_ref().is_some_and(|all| update_access(all, it).is_none());
        found.lack_rbac = !running.is_empty() && running.iter().all(is_barred);
        if found.lack_rbac {
            found.evidence.push("no role lets its ServiceAccount update the object".into());
        }
        found
    }

    fn of_ray(
        seen: &'a Snapshot,
        object: &Object,
        owner: FinalizerOwner,
        updaters: Option<&Updaters>,
    ) -> Self {
        // Its namespaces may be in a variable or a file, but then its RBAC tells.
        let is_confined = |it: &Workload| {
            updaters.is_some_and(|here| update_access(here, it).is_none())
                && seen
                    .updaters(object, Some(&it.place.namespace))
                    .is_some_and(|home| update_access(&home, it).is_some())
        };
        let removes_it = |it: &&Workload| {
            owner == FinalizerOwner::KubeRay || it.operator == Some(FinalizerOwner::Rayward)
        };
        let operators = seen.workloads.iter().filter(|it| it.operator.is_some());
        let (workloads, others): (Vec<_>, Vec<_>) = operators.partition(|it| {
            removes_it(it) && it.serves(object.namespace.as_deref()) && !is_confined(it)
        });
        let is_theirs = |lease: &&Lease| {
            lease.place.name == RAY_LEASE && !others.iter().any(|other| other.holds(lease))
        };
        let leases = seen.leases.iter().filter(is_theirs).collect();
        let elsewhere = some_of(others.iter().copied().filter(removes_it).map(ToString::to_string));
        let mut evidence = Vec::new();
        if workloads.is_empty() {
            let wanted =
                if owner == FinalizerOwner::KubeRay { "KubeRay or Rayward" } else { "Rayward" };
            evidence.push(format!("no workload runs {wanted} for this namespace"));
            if !elsewhere.is_empty() {
                evidence
                    .push(format!("flags or roles confine these to other namespaces: {elsewhere}"));
            }
        }
        Self { workloads, leases, are_all: true, evidence, ..Self::default() }
    }

    fn of_any(
        seen: &'a Snapshot,
        object: &Object,
        finalizer: &str,
        adder: Option<&str>,
        updaters: Option<&Updaters>,
    ) -> Self {
        let domain = finalizer.split('/').next().unwrap_or_default();
        let is_built_in = is_within(domain, "kubernetes.io") || is_within(domain, "k8s.io");
        let group = object.resource.group.as_str();
        let is_kinds_own =
            finalizer == KOPF || is_within(domain, group) || is_within(group, domain);
        let adder = adder.filter(|name| !COMMON_NAMES.contains(name));
        let others = || seen.workloads.iter().filter(|it| it.operator.is_none());
        let update_access = |it: &Workload| updaters.and_then(|all| update_access(all, it));

        let mut found = Self::default();
        found.workloads.extend(others().filter(|it| Some(it.place.name.as_str()) == adder));
        if found.workloads.is_empty() && is_kinds_own && group.contains('.') {
            let entitled: Vec<_> = others().filter(|it| update_access(it) == Some(true)).collect();
            if let [only] = entitled[..] {
                found.workloads.push(only);
                found.evidence.push(format!("only {only} has a role for {}", object.plural()));
            }
        }
        let is_theirs = |lease: &&Lease| {
            (!is_built_in && is_within(&lease.place.name, domain))
                || found.workloads.iter().any(|it| it.holds(lease))
        };
        found.leases = seen.leases.iter().filter(is_theirs).collect();
        found.are_all = !found.workloads.is_empty();
        if found.are_all {
            return found;
        }
        let able = others().filter(|it| it.ready > 0 && update_access(it).is_some());
        let able = some_of(able.map(ToString::to_string));
        found.evidence.push(if is_built_in {
            "its controller may be in the control plane, which cannot be seen".into()
        } else if updaters.is_none() {
            "not all roles could be read, so any workload may be its controller".into()
        } else if able.is_empty() {
            found.are_all = true;
            "no running workload that could be its controller may update the object".into()
        } else {
            format!("any of these may update the object: {able}")
        });
        found
    }
}

/// Whether a workload may update the object through a role written for its API group. `None` if it
/// may not update it at all.
fn update_access(updaters: &Updaters, workload: &Workload) -> Option<bool> {
    workload.identities.iter().filter_map(|it| updaters.get(it.as_str()).copied()).max()
}

fn is_within(name: &str, domain: &str) -> bool {
    domain.contains('.')
        && name.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}
