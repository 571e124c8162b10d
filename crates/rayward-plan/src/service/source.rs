//! Which version of a service's spec a cluster stands for.
//!
//! A cluster's own spec cannot tell: the autoscaler, Kueue, webhooks and people all edit it. So an
//! annotation records what it was given, and only a change to that is passed on.

use std::collections::BTreeMap;

use rayward_api::RayClusterSpec;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Member, Planner, Strategy, status};
use crate::cluster::spec_hash;
use crate::conditions;
use crate::json::JsonExt;
use crate::parent::annotation;

pub(super) const SOURCE: &str = "rayward.dev/source";
const FORMAT: u32 = 1;
/// The key for the head group. No worker group can have this name.
const HEAD: &str = "(head)";

/// The fields of a group that the spec hash leaves out, and that change on a running cluster.
const IN_PLACE: [&[&str]; 7] = [
    &["replicas"],
    &["minReplicas"],
    &["maxReplicas"],
    &["suspend"],
    &["scaleStrategy"],
    &["template", "spec", "tolerations"],
    &["template", "spec", "schedulingGates"],
];

/// A cluster spec, as far as it is needed to tell what has changed. This is a stored format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Source {
    version: u32,
    hash: String,
    /// The number of worker groups.
    pub(super) groups: usize,
    suspend: bool,
    /// What becomes of a RocksDB claim.
    #[serde(default, rename = "deletionPolicy", skip_serializing_if = "Value::is_null")]
    deletion_policy: Value,
    /// The values of the [`IN_PLACE`] fields that are set, by group and by the field's own name.
    sizing: BTreeMap<String, BTreeMap<String, Value>>,
}

/// How a cluster compares with the desired spec.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fit {
    Same,
    /// The same, but for worker groups that were added at the end.
    Extended,
    Different,
}

impl Source {
    pub(super) fn of(spec: &RayClusterSpec) -> Self {
        let sizing_of = |group: &mut Value| {
            let value = |path: &[&str]| path.iter().fold(&*group, |value, key| &value[key]).clone();
            let fields = IN_PLACE.into_iter().map(|path| (leaf(path).to_owned(), value(path)));
            (group_name(group), fields.filter(|(_, value)| !value.is_null()).collect())
        };
        Self {
            version: FORMAT,
            hash: spec_hash(spec),
            groups: spec.worker_group_specs.len(),
            suspend: spec.suspend,
            deletion_policy: json!(spec.gcs_fault_tolerance_options)["storage"]["deletionPolicy"]
                .clone(),
            sizing: groups_in(&mut json!(spec)).map(sizing_of).collect(),
        }
    }

    pub(super) fn stored_on(member: &Member) -> Option<Self> {
        let source: Self = serde_json::from_str(annotation(member.metadata(), SOURCE)?).ok()?;
        (source.version == FORMAT).then_some(source)
    }

    /// Returns the spec that a cluster stands for. One that KubeRay created has no annotation. But
    /// if KubeRay has seen the current spec and was working towards this cluster, then it stands
    /// for that, and nothing is restarted.
    pub(super) fn behind(planner: &Planner, member: &Member) -> Self {
        let stored = &planner.stored;
        let goal = stored.pending_service_status.ray_cluster_name.as_deref();
        let goal = goal.or(stored.active_service_status.ray_cluster_name.as_deref());
        let wanted = &planner.service.spec.ray_cluster_config;
        let was_accepted = goal == Some(member.name())
            && member.cluster.spec.worker_group_specs.len() >= wanted.worker_group_specs.len()
            && stored.observed_generation == planner.service.metadata.generation
            && planner.strategy() != Strategy::None
            && !conditions::is_true(&stored.conditions, status::ROLLBACK);
        Self::stored_on(member).unwrap_or_else(|| {
            let today = Self::of(wanted);
            if was_accepted {
                return today;
            }
            let spec = &member.cluster.spec;
            Self { hash: spec_hash(spec), groups: spec.worker_group_specs.len(), ..today }
        })
    }

    pub(super) fn fit(&self, wanted: &RayClusterSpec) -> Fit {
        if self.groups >= wanted.worker_group_specs.len() {
            return if self.hash == spec_hash(wanted) { Fit::Same } else { Fit::Different };
        }
        let mut shortened = wanted.clone();
        shortened.worker_group_specs.truncate(self.groups);
        if self.hash == spec_hash(&shortened) { Fit::Extended } else { Fit::Different }
    }

    /// Edits a cluster's spec by what has changed since this source, as far as a running cluster can
    /// follow. Returns what the cluster then stands for.
    pub(super) fn catch_up(&self, wanted: &RayClusterSpec, spec: &mut Value) -> Self {
        let (today, fit) = (Self::of(wanted), self.fit(wanted));
        self.catch_up_switches(wanted, spec);
        let is_autoscaling = spec["enableInTreeAutoscaling"] == true;
        let is_the_autoscalers =
            |field| is_autoscaling && matches!(field, "replicas" | "scaleStrategy");
        for group in groups_in(spec) {
            let name = group_name(group);
            let (Some(old), Some(new)) = (self.sizing.get(&name), today.sizing.get(&name)) else {
                continue;
            };
            for path in IN_PLACE.into_iter().filter(|path| !is_the_autoscalers(leaf(path))) {
                match new.get(leaf(path)) {
                    value if value == old.get(leaf(path)) => {}
                    Some(value) => group.set_at(path, value.clone()),
                    None => group.remove_at(path),
                }
            }
        }
        if fit == Fit::Extended {
            for group in &wanted.worker_group_specs[self.groups..] {
                if !spec["workerGroupSpecs"]
                    .items()
                    .iter()
                    .any(|it| it["groupName"] == *group.group_name)
                {
                    spec.push_at(&["workerGroupSpecs"], json!(group));
                }
            }
        }
        match fit {
            Fit::Same | Fit::Extended => today,
            Fit::Different => Self { hash: self.hash.clone(), groups: self.groups, ..today },
        }
    }

    /// Passes on only `suspend` and the PVC's deletion policy, for a cluster that is being
    /// replaced. New sizes may be meant for other machines.
    pub(super) fn catch_up_switches(&self, wanted: &RayClusterSpec, spec: &mut Value) -> Self {
        let Self { suspend, deletion_policy, .. } = Self::of(wanted);
        if self.suspend != suspend {
            spec.set_at(&["suspend"], suspend);
        }
        // A spec that has moved off RocksDB says nothing of this cluster's claim.
        let uses_claim = |options: &Value| options["storage"].is_object();
        if self.deletion_policy != deletion_policy
            && uses_claim(&json!(wanted.gcs_fault_tolerance_options))
            && (uses_claim(&spec["gcsFaultToleranceOptions"]) || self.fit(wanted) != Fit::Different)
        {
            spec.set_at(
                &["gcsFaultToleranceOptions", "storage", "deletionPolicy"],
                deletion_policy.clone(),
            );
        }
        Self { suspend, deletion_policy, ..self.clone() }
    }

    pub(super) fn to_text(&self) -> String {
        json!(self).to_string()
    }
}

fn groups_in(spec: &mut Value) -> impl Iterator<Item = &mut Value> {
    let fields = spec.as_object_mut().into_iter().flatten();
    fields.flat_map(|(field, value)| match (field.as_str(), value) {
        ("workerGroupSpecs", Value::Array(groups)) => groups.as_mut_slice(),
        ("headGroupSpec", head) => std::slice::from_mut(head),
        _ => &mut [],
    })
}

fn group_name(group: &Value) -> String {
    group["groupName"].as_str().unwrap_or(HEAD).to_owned()
}

fn leaf(path: &[&'static str]) -> &'static str {
    path.last().copied().unwrap_or_default()
}
