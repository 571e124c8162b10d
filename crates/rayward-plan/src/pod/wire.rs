//! Reads a pod into as little memory as plans allow: there are more pods than anything else.

use std::borrow::Cow;
use std::fmt;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ObjectMeta, OwnerReference, Time};
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::{ConditionKind, Identity, Pod, PodCondition, RAY_MARKER, Spec, Status, Truth};

const SEPARATOR: char = '\0';
const USUAL_LENGTH: usize = 512;

/// The labels or the annotations of Ray and Rayward, as one string. A map would take over a kilobyte.
#[derive(Clone, Debug, Default)]
pub(super) struct PackedLabels(Box<str>);

impl PackedLabels {
    pub(super) fn of<'a>(entries: impl Iterator<Item = (Cow<'a, str>, Cow<'a, str>)>) -> Self {
        let mut text = String::with_capacity(USUAL_LENGTH);
        for (key, value) in entries.filter(|(key, _)| is_kept(key)) {
            append(&mut text, &key, &value);
        }
        Self(text.as_str().into())
    }

    pub(super) fn get(&self, wanted: &str) -> Option<&str> {
        debug_assert!(is_kept(wanted), "{wanted} is not kept of a pod");
        let mut entries = self.0.split(SEPARATOR);
        entries.find_map(|entry| entry.strip_prefix(wanted)?.strip_prefix('='))
    }
}

fn is_kept(key: &str) -> bool {
    key.starts_with("ray.io/") || key.starts_with("rayward.dev/")
}

fn append(text: &mut String, key: &str, value: &str) {
    // An annotation may hold anything, and must not be read as two.
    let safe = value.contains(SEPARATOR).then(|| value.replace(SEPARATOR, "\u{fffd}"));
    text.extend([key, "=", safe.as_deref().unwrap_or(value)]);
    text.push(SEPARATOR);
}

#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de> Deserialize<'de> for PackedLabels {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for PackedLabels {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map of strings")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self, A::Error> {
        let mut text = String::with_capacity(USUAL_LENGTH);
        while let Some(Text(key)) = map.next_key()? {
            if !is_kept(&key) {
                map.next_value::<IgnoredAny>()?;
                continue;
            }
            let Text(value) = map.next_value()?;
            append(&mut text, &key, &value);
        }
        Ok(Self(text.as_str().into()))
    }
}

/// Reads a container's `env`, and keeps only whether it marks Ray's container.
pub(super) fn has_ray_marker<'de, D: Deserializer<'de>>(env: D) -> Result<bool, D::Error> {
    #[derive(Deserialize)]
    struct Variable<'a> {
        #[serde(borrow)]
        name: Cow<'a, str>,
    }
    Ok(Vec::<Variable>::deserialize(env)?.iter().any(|it| it.name == RAY_MARKER))
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct WirePod {
    pub(super) metadata: Metadata,
    pub(super) spec: Spec,
    pub(super) status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Metadata {
    pub(super) name: Option<String>,
    pub(super) namespace: Option<String>,
    pub(super) uid: Option<String>,
    pub(super) resource_version: Option<String>,
    pub(super) creation_timestamp: Option<Time>,
    pub(super) deletion_timestamp: Option<Time>,
    pub(super) owner_references: Option<Vec<OwnerReference>>,
    pub(super) labels: Option<PackedLabels>,
    pub(super) annotations: Option<PackedLabels>,
}

impl From<WirePod> for Pod {
    fn from(WirePod { metadata: it, mut spec, mut status }: WirePod) -> Self {
        let holds =
            |kind| status.conditions.iter().any(|it| it.kind == kind && it.status == Truth::True);
        status.has_ready_condition = holds(ConditionKind::Ready);
        let is_gated = |it: &PodCondition| it.reason.as_deref() == Some("ReadinessGatesNotReady");
        status.has_silent_kubelet = holds(ConditionKind::ContainersReady)
            && !status.has_ready_condition
            && !status.conditions.iter().any(is_gated);
        let is_trouble = |it: &PodCondition| match it.kind {
            ConditionKind::Ready | ConditionKind::PodScheduled => it.status != Truth::True,
            ConditionKind::DisruptionTarget => it.status == Truth::True,
            ConditionKind::ContainersReady | ConditionKind::Other => false,
        };
        status.conditions = status.conditions.into_iter().filter(is_trouble).collect();
        for container in &mut spec.containers {
            container.restart_policy.get_or_insert(spec.restart_policy);
        }
        // A service mesh may have put its proxy first.
        if let Some(ray) = spec.containers.iter().position(|it| it.runs_ray) {
            spec.containers[..=ray].rotate_right(1);
        }
        let labels = it.labels.unwrap_or_default();
        let identity = (labels.get(rayward_api::keys::NODE_TYPE) == Some("head")).then(|| {
            let pull_secrets = spec.image_pull_secrets.into_iter().map(|it| it.name).collect();
            Box::new(Identity { service_account: spec.service_account_name, pull_secrets })
        });
        // Of an init container that has succeeded, plans read only the name.
        for container in &mut status.init_container_statuses {
            if container.exit().is_some() && !container.has_failed() {
                (container.state, container.last_state) = Default::default();
            }
        }
        Self {
            metadata: ObjectMeta {
                name: it.name,
                namespace: it.namespace,
                uid: it.uid,
                resource_version: it.resource_version,
                creation_timestamp: it.creation_timestamp,
                deletion_timestamp: it.deletion_timestamp,
                owner_references: it.owner_references,
                ..ObjectMeta::default()
            },
            labels,
            identity,
            node: spec.node_name.into(),
            annotations: it.annotations.unwrap_or_default(),
            containers: spec.containers,
            status,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn no_value_passes_for_another_entry() {
        let all = json!({
            "other": "ray.io/b=1", "ray.io/a": "x\0ray.io/b=2", "ray.io/bb": "3", "ray.io/c": "d=4",
        });
        let packed: PackedLabels = serde_json::from_str(&all.to_string()).unwrap();
        let found = ["ray.io/b", "ray.io/bb", "ray.io/c"].map(|key| packed.get(key));
        assert_eq!(found, [None, Some("3"), Some("d=4")]);
    }
}
