//! What must hold in every run.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde_json::{Value, json};

use super::stage::{BROKEN, BYSTANDER, FaultFixture};
use crate::proxy::Call;
use crate::specs::{is_settled, key, title};

#[derive(Clone, Copy, Debug)]
pub(super) enum Oracle {
    /// What is deleted goes, with its children, debts and keys, and others' finalizers stay.
    Deletion,
    /// The end is the clean run's, and writes then stop.
    Convergence,
    /// As much is created, deleted and submitted as in the clean run.
    Counts,
    /// Nothing touches what it was not meant for, and nothing outlives its object.
    Isolation,
}

pub(super) struct Violation(pub(super) Oracle, pub(super) String);

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {}", self.0, self.1)
    }
}

/// Whether every object is what it asks for, and no child or debt is left of one that is gone.
pub(super) fn is_at_rest(all: &[Value]) -> bool {
    all.iter().all(|it| {
        let (metadata, labels) = (&it["metadata"], &it["metadata"]["labels"]);
        let owners = [
            &metadata["ownerReferences"][0]["uid"],
            &labels["rayward.dev/redis-debt"],
            &labels["rayward.dev/job-debt"],
        ];
        let exists = |uid: &Value| all.iter().any(|other| other["metadata"]["uid"] == *uid);
        let is_idle = it["spec"]["managedBy"].is_string()
            || (metadata["name"] == BROKEN && it["status"]["phase"] == "Invalid");
        owners.into_iter().all(|uid| uid.is_null() || exists(uid))
            && (is_idle || is_settled(it, all))
    })
}

/// One line an object, without names, UIDs, addresses and times.
pub(super) fn shape(stage: &FaultFixture, all: &[Value]) -> Vec<String> {
    const FIELDS: [&str; 18] = [
        "/metadata/finalizers",
        "/metadata/ownerReferences/0/kind",
        "/metadata/labels/ray.io~1node-type",
        "/metadata/labels/ray.io~1serve",
        "/metadata/labels/rayward.dev~1standing",
        "/spec/containers/0/image",
        "/status/phase",
        "/status/state",
        "/status/restarts",
        "/status/readyWorkerReplicas",
        "/status/desiredWorkerReplicas",
        "/status/jobDeploymentStatus",
        "/status/jobStatus",
        "/status/succeeded",
        "/status/failed",
        "/status/serviceStatus",
        "/status/numServeEndpoints",
        "/status/lastScheduleTime",
    ];
    let describe = |object: &Value| {
        let fields = FIELDS.iter().filter_map(|path| {
            Some(format!("{}={}", path.rsplit(['/', '1']).next()?, object.pointer(path)?))
        });
        let conditions = object["status"]["conditions"].as_array().into_iter().flatten();
        let conditions = conditions.map(|it| format!("{}={}", it["type"], it["status"]));
        let selected = object["spec"]["selector"]["ray.io/cluster"].as_str().map(|name| {
            format!(
                "leads-somewhere={}",
                all.iter().any(|it| title(it) == format!("RayCluster/{name}"))
            )
        });
        let name = object["metadata"]["name"].as_str().unwrap();
        let in_ray = (object["kind"] == "RayCluster").then(|| {
            stage.proxy.ray.cluster(name, |it| {
                let jobs: BTreeSet<_> = it.jobs.states.values().collect();
                format!("ray={}", json!([jobs, it.serve.config["applications"]]))
            })
        });
        let words: BTreeSet<_> = fields.chain(conditions).chain(selected).chain(in_ray).collect();
        format!("{} {}", object["kind"], Vec::from_iter(words).join(" ")).replace('"', "")
    };
    let mut lines: Vec<_> = all.iter().map(describe).collect();
    lines.sort();
    lines
}

pub(super) fn difference(found: &[String], clean: &[String]) -> String {
    let mut missing = clean.to_vec();
    let mut extra = found.to_vec();
    extra.retain(|line| {
        missing.iter().position(|it| it == line).map(|at| missing.remove(at)).is_none()
    });
    format!("found {extra:#?} in place of {missing:#?}")
}

/// How many objects of each resource were created and deleted, and how many jobs Ray started.
pub(super) fn counts(stage: &FaultFixture, calls: &[Call]) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::from([("jobs in Ray".to_owned(), stage.proxy.ray.jobs_started())]);
    let mut deleted = BTreeSet::new();
    for call in calls.iter().filter(|it| it.has_succeeded() && it.resource != "events") {
        if call.verb == "create" || (call.verb == "delete" && deleted.insert(&call.name)) {
            *counts.entry(call.label()).or_default() += 1;
        }
    }
    counts
}

/// Requests that could land on another object or read an old state, and keys in use that are gone.
pub(super) fn trespasses(stage: &FaultFixture, calls: &[Call], all: &[Value]) -> Vec<Violation> {
    let of_call = |call: &Call| {
        let fault = match (call.verb, &call.condition) {
            ("update" | "patch" | "delete", None) => "is bound to no UID or version",
            ("get" | "list", Some(_)) => "would take an old state",
            ("update" | "patch" | "delete" | "create", _) if call.name.starts_with(BYSTANDER) => {
                "touches the bystander"
            }
            _ => return None,
        };
        Some(format!("{} of {} {fault}", call.label(), call.name))
    };
    let written = stage.proxy.storage_namespaces();
    let has_lost_keys = |object: &&Value| {
        let uid = object["metadata"]["uid"].as_str().unwrap();
        written.contains(uid) && !stage.redis.has(&key(uid))
    };
    let losses = all.iter().filter(has_lost_keys).map(|it| format!("{} lost its keys", title(it)));
    calls
        .iter()
        .filter_map(of_call)
        .chain(losses)
        .map(|it| Violation(Oracle::Isolation, it))
        .collect()
}
