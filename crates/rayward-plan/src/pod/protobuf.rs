//! Reads a pod from Kubernetes' protobuf, in which all that plans do not need is skipped unread.
//! The tags are those of `k8s.io/api/core/v1/generated.proto`.

use std::borrow::Cow;

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1 as meta;
use prost::Message;
use prost::bytes::Bytes;
use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};

use super::wire::{self, PackedLabels, WirePod};

/// A string field, as bytes. The API server stores some text that is not UTF-8, and one such pod
/// must not fail a list.
type Text = Bytes;

#[derive(Message)]
struct Pod {
    #[prost(message, required, tag = 1)]
    metadata: Metadata,
    #[prost(message, required, tag = 2)]
    spec: Spec,
    #[prost(message, required, tag = 3)]
    status: Status,
}

#[derive(Message)]
struct Metadata {
    #[prost(bytes = "bytes", tag = 1)]
    name: Text,
    #[prost(bytes = "bytes", tag = 3)]
    namespace: Text,
    #[prost(bytes = "bytes", tag = 5)]
    uid: Text,
    #[prost(bytes = "bytes", tag = 6)]
    resource_version: Text,
    #[prost(message, required, tag = 8)]
    created: Time,
    #[prost(message, required, tag = 9)]
    deleted: Time,
    #[prost(message, repeated, tag = 11)]
    labels: Vec<Entry>,
    #[prost(message, repeated, tag = 12)]
    annotations: Vec<Entry>,
    #[prost(message, repeated, tag = 13)]
    owners: Vec<Owner>,
}

#[derive(Message)]
struct Time {
    #[prost(int64, optional, tag = 1)]
    seconds: Option<i64>,
}

#[derive(Message)]
struct Entry {
    #[prost(bytes = "bytes", tag = 1)]
    key: Text,
    #[prost(bytes = "bytes", tag = 2)]
    value: Text,
}

#[derive(Message)]
struct Owner {
    #[prost(bytes = "bytes", tag = 1)]
    kind: Text,
    #[prost(bytes = "bytes", tag = 3)]
    name: Text,
    #[prost(bytes = "bytes", tag = 4)]
    uid: Text,
    #[prost(bytes = "bytes", tag = 5)]
    api_version: Text,
    #[prost(bool, optional, tag = 6)]
    controller: Option<bool>,
    #[prost(bool, optional, tag = 7)]
    block_owner_deletion: Option<bool>,
}

#[derive(Message)]
struct Spec {
    #[prost(message, repeated, tag = 2)]
    containers: Vec<Declared>,
    #[prost(bytes = "bytes", tag = 3)]
    restart_policy: Text,
    #[prost(bytes = "bytes", tag = 8)]
    service_account_name: Text,
    #[prost(bytes = "bytes", tag = 10)]
    node_name: Text,
    #[prost(message, repeated, tag = 15)]
    image_pull_secrets: Vec<Named>,
}

#[derive(Message)]
struct Named {
    #[prost(bytes = "bytes", tag = 1)]
    name: Text,
}

#[derive(Message)]
struct Declared {
    #[prost(bytes = "bytes", tag = 1)]
    name: Text,
    #[prost(message, repeated, tag = 7)]
    env: Vec<Named>,
    #[prost(bytes = "bytes", optional, tag = 24)]
    restart_policy: Option<Text>,
    #[prost(message, repeated, tag = 25)]
    restart_policy_rules: Vec<RestartRule>,
}

#[derive(Message)]
struct RestartRule {
    #[prost(message, required, tag = 2)]
    exit_codes: ExitCodes,
}

#[derive(Message)]
struct ExitCodes {
    #[prost(bytes = "bytes", tag = 1)]
    operator: Text,
    #[prost(int32, repeated, packed = false, tag = 2)]
    values: Vec<i32>,
}

#[derive(Message)]
struct Status {
    #[prost(bytes = "bytes", tag = 1)]
    phase: Text,
    #[prost(message, repeated, tag = 2)]
    conditions: Vec<Condition>,
    #[prost(bytes = "bytes", tag = 3)]
    message: Text,
    #[prost(bytes = "bytes", tag = 4)]
    reason: Text,
    #[prost(bytes = "bytes", tag = 6)]
    pod_ip: Text,
    #[prost(message, repeated, tag = 8)]
    containers: Vec<Container>,
    #[prost(message, repeated, tag = 10)]
    init_containers: Vec<Container>,
}

#[derive(Message)]
struct Condition {
    #[prost(bytes = "bytes", tag = 1)]
    kind: Text,
    #[prost(bytes = "bytes", tag = 2)]
    status: Text,
    #[prost(message, required, tag = 4)]
    since: Time,
    #[prost(bytes = "bytes", tag = 5)]
    reason: Text,
    #[prost(bytes = "bytes", tag = 6)]
    message: Text,
}

#[derive(Message)]
struct Container {
    #[prost(bytes = "bytes", tag = 1)]
    name: Text,
    #[prost(message, required, tag = 2)]
    state: State,
    #[prost(message, required, tag = 3)]
    last_state: State,
    #[prost(int32, tag = 5)]
    restart_count: i32,
}

#[derive(Message)]
struct State {
    #[prost(message, optional, tag = 1)]
    waiting: Option<Waiting>,
    #[prost(message, optional, tag = 3)]
    terminated: Option<Exit>,
}

#[derive(Message)]
struct Waiting {
    #[prost(bytes = "bytes", tag = 1)]
    reason: Text,
    #[prost(bytes = "bytes", tag = 2)]
    message: Text,
}

#[derive(Message)]
struct Exit {
    #[prost(int32, tag = 1)]
    code: i32,
    #[prost(bytes = "bytes", tag = 3)]
    reason: Text,
    #[prost(bytes = "bytes", tag = 4)]
    message: Text,
    #[prost(message, required, tag = 6)]
    finished_at: Time,
}

impl super::Pod {
    /// Decodes a pod, with the same result as from its JSON. Fails only for bytes that no API
    /// server sends.
    pub fn from_protobuf(bytes: Bytes) -> Option<Self> {
        let Pod { metadata, spec, status } = Pod::decode(bytes).ok()?;
        Some(WirePod { metadata: metadata.into(), spec: spec.into(), status: status.into() }.into())
    }
}

impl From<Metadata> for wire::Metadata {
    fn from(it: Metadata) -> Self {
        let packed = |entries: Vec<Entry>| {
            Some(PackedLabels::of(entries.iter().map(|it| (lossy(&it.key), lossy(&it.value)))))
        };
        let owners = it.owners.into_iter().map(|it| meta::OwnerReference {
            api_version: text(&it.api_version),
            kind: text(&it.kind),
            name: text(&it.name),
            uid: text(&it.uid),
            controller: it.controller,
            block_owner_deletion: it.block_owner_deletion,
        });
        Self {
            name: non_empty(&it.name),
            namespace: non_empty(&it.namespace),
            uid: non_empty(&it.uid),
            resource_version: non_empty(&it.resource_version),
            creation_timestamp: it.created.instant().map(meta::Time),
            deletion_timestamp: it.deleted.instant().map(meta::Time),
            owner_references: Some(owners.collect::<Vec<_>>()).filter(|it| !it.is_empty()),
            labels: packed(it.labels),
            annotations: packed(it.annotations),
        }
    }
}

impl From<Spec> for super::Spec {
    fn from(it: Spec) -> Self {
        let rule =
            |RestartRule { exit_codes: ExitCodes { operator, values } }| super::RestartRule {
                exit_codes: super::ExitCodes { operator: text(&operator), values },
            };
        let declared = |it: Declared| super::Declared {
            name: text(&it.name),
            runs_ray: it.env.iter().any(|variable| variable.name == super::RAY_MARKER),
            restart_policy: it.restart_policy.as_deref().map(word),
            restart_policy_rules: it.restart_policy_rules.into_iter().map(rule).collect(),
        };
        Self {
            containers: it.containers.into_iter().map(declared).collect(),
            restart_policy: word(&it.restart_policy),
            service_account_name: text(&it.service_account_name),
            node_name: text(&it.node_name),
            image_pull_secrets: (it.image_pull_secrets.iter())
                .map(|it| super::Named { name: text(&it.name) })
                .collect(),
        }
    }
}

impl From<Status> for super::Status {
    fn from(it: Status) -> Self {
        let condition = |it: Condition| super::PodCondition {
            kind: word(&it.kind),
            status: word(&it.status),
            reason: non_empty(&it.reason),
            message: non_empty(&it.message),
            since: it.since.instant(),
        };
        let container = |it: Container| super::Container {
            name: text(&it.name),
            restart_count: it.restart_count,
            state: it.state.into(),
            last_state: it.last_state.into(),
        };
        Self {
            phase: word(&it.phase),
            has_ready_condition: false,
            has_silent_kubelet: false,
            message: non_empty(&it.message).map(Box::from),
            reason: non_empty(&it.reason).map(Box::from),
            pod_ip: non_empty(&it.pod_ip).map(Box::from),
            conditions: it.conditions.into_iter().map(condition).collect(),
            init_container_statuses: it.init_containers.into_iter().map(container).collect(),
            container_statuses: it.containers.into_iter().map(container).collect(),
        }
    }
}

impl From<State> for super::State {
    fn from(it: State) -> Self {
        let waiting =
            |it: Waiting| super::Waiting { reason: text(&it.reason), message: text(&it.message) };
        let exit = |it: Exit| super::Exit {
            code: it.code,
            reason: non_empty(&it.reason),
            message: text(&it.message),
            finished_at: it.finished_at.instant(),
        };
        Self {
            waiting: it.waiting.map(waiting).map(Box::new),
            terminated: it.terminated.map(exit).map(Box::new),
        }
    }
}

impl Time {
    /// Converts the time, clamped, since a long enough grace period ends after the last year that a
    /// `Timestamp` has.
    fn instant(&self) -> Option<Timestamp> {
        let seconds = self.seconds?.clamp(Timestamp::MIN.as_second(), Timestamp::MAX.as_second());
        Timestamp::from_second(seconds).ok()
    }
}

/// Decodes UTF-8, replacing invalid bytes. It validates first, which is quicker than the lossy
/// conversion.
fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

fn text(bytes: &[u8]) -> String {
    lossy(bytes).into_owned()
}

/// Returns `None` for an empty string, since JSON leaves out what protobuf sends empty.
fn non_empty(bytes: &[u8]) -> Option<String> {
    (!bytes.is_empty()).then(|| text(bytes))
}

/// Parses an enum's variant from its name in JSON.
fn word<'a, T: Deserialize<'a> + Default>(bytes: &[u8]) -> T {
    T::deserialize(StrDeserializer::<Error>::new(&lossy(bytes))).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neither_broken_text_nor_an_endless_grace_period_makes_a_pod_unreadable() {
        let mut sent = Pod::default();
        sent.metadata.deleted.seconds = Some(i64::MAX);
        sent.metadata.annotations = vec![
            Entry { key: "ray.io/a".into(), value: Text::from_static(b"x\xff") },
            Entry { key: Text::from_static(b"\xff"), value: Text::new() },
        ];
        sent.status.reason = Text::from_static(b"\xc3");
        let pod = super::super::Pod::from_protobuf(sent.encode_to_vec().into()).unwrap();
        assert_eq!(pod.annotation("ray.io/a"), Some("x\u{fffd}"));
        assert_eq!(pod.stop_reason(), Some("\u{fffd}"));
        assert_eq!(pod.lost_at(), Some(Timestamp::MAX));
    }
}
