//! What each handler has done for an object, as it is stored in an annotation.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::domain::{PROGRESS_SUFFIX, digest};
use crate::{Failure, Uid};

const VERSION: u32 = 1;
/// The largest value that is stored whole. All of an object's annotations together may have 256 KiB.
const LARGEST_VALUE: usize = 16 * 1024;
/// Annotations in which other tools keep their own state. If they counted as changes, two operators
/// on one object would trigger each other for ever.
const BOOKKEEPING: [&str; 2] =
    ["kubectl.kubernetes.io/last-applied-configuration", "kopf.zalando.org/"];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Progress {
    version: u32,
    /// The object's UID. A copy of the object has the annotation too, but has not been served.
    uid: String,
    /// Whether all create handlers have finished. One that is added later then does not run.
    pub(super) created: bool,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) handlers: BTreeMap<String, Record>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Record {
    /// For an update or field handler, what it last finished with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) seen: Option<Seen>,
    /// For the others, whether it has finished.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) done: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) failing: Option<Failing>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Failing {
    pub(super) failures: u32,
    pub(super) retry_at: Timestamp,
    pub(super) error: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Seen {
    Value(Value),
    Digest(String),
}

/// What the annotation holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Stored {
    Nothing,
    Progress(Progress),
    /// A later release wrote it. It is left alone, and so is the object.
    Newer,
}

impl Stored {
    /// Parses the annotation. Invalid text counts as no progress, since handlers are safe to run again.
    pub(super) fn read(annotation: Option<&str>, uid: &Uid) -> Self {
        let json: Value =
            annotation.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default();
        match Progress::deserialize(&json) {
            _ if json["version"].as_u64() > Some(VERSION.into()) => Self::Newer,
            Ok(progress) if progress.uid == uid.as_str() => Self::Progress(progress),
            _ => Self::Nothing,
        }
    }
}

impl Progress {
    pub(super) fn new(uid: &Uid) -> Self {
        Self { version: VERSION, uid: uid.to_string(), created: false, handlers: BTreeMap::new() }
    }
}

impl Record {
    pub(super) fn failures(&self) -> u32 {
        self.failing.as_ref().map_or(0, |failing| failing.failures)
    }

    /// Records a success, or a permanent failure.
    pub(super) fn finish(&mut self, target: Option<Seen>) {
        *self = Self { done: target.is_none(), seen: target, failing: None };
    }

    pub(super) fn fail(&mut self, failure: &Failure, pause: Duration, now: Timestamp) {
        let retry_at = now.checked_add(pause).unwrap_or(Timestamp::MAX);
        self.failing = Some(Failing {
            failures: self.failures().saturating_add(1),
            retry_at,
            error: failure.brief(),
        });
    }
}

impl Seen {
    pub(super) fn field(value: &Value) -> Self {
        let mut value = value.clone();
        value.sort_all_objects();
        let text = value.to_string();
        if text.len() > LARGEST_VALUE { Self::Digest(digest(&text)) } else { Self::Value(value) }
    }

    /// A digest of the parts of an object that its user sets.
    pub(super) fn users_digest(object: &Value) -> Self {
        let mut parts = Self::users_parts(object);
        parts.sort_all_objects();
        Self::Digest(digest(&parts.to_string()))
    }

    /// The parts of an object that its user sets, in the shape of the object.
    pub(super) fn old_object(object: &Value) -> Self {
        let mut parts = Self::users_parts(object);
        let mut old = parts[2].take();
        old["metadata"] = json!({"labels": parts[0], "annotations": parts[1]});
        Self::field(&old)
    }

    /// A list of the labels, the annotations, and the fields outside the metadata and the status.
    fn users_parts(object: &Value) -> Value {
        let metadata = &object["metadata"];
        let is_users = |key: &str| {
            !key.ends_with(PROGRESS_SUFFIX) && !BOOKKEEPING.iter().any(|own| key.starts_with(own))
        };
        let annotations = metadata["annotations"]
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(key, _)| is_users(key));
        let labels = metadata["labels"].as_object().into_iter().flatten();
        let is_essential = |key: &str| !["apiVersion", "kind", "metadata", "status"].contains(&key);
        let fields = object.as_object().into_iter().flatten().filter(|(key, _)| is_essential(key));
        let mut parts = json!([
            labels.collect::<BTreeMap<_, _>>(),
            annotations.collect::<BTreeMap<_, _>>(),
            fields.collect::<BTreeMap<_, _>>()
        ]);
        drop_nulls(&mut parts);
        parts
    }
}

/// Removes null fields, so that a new optional field in the Rust type does not count as a change to
/// every object.
fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// As released. It must open whole in every later release.
    const VERSION_1: &str = r#"{"version":1,"uid":"u","created":true,"handlers":{"farewell":{"done":true},"size":{"seen":{"value":null},"failing":{"failures":2,"retryAt":"2026-01-01T00:00:00Z","error":"busy"}},"sync":{"seen":{"digest":"0123456789abcdef"}}}}"#;

    #[test]
    fn version_1_opens_whole() {
        let Stored::Progress(progress) = Stored::read(Some(VERSION_1), &"u".into()) else {
            panic!()
        };
        assert_eq!(serde_json::to_string(&progress).unwrap(), VERSION_1);
    }

    #[test]
    fn a_copy_or_nonsense_is_no_progress_and_a_later_version_is_respected() {
        let read = |text| Stored::read(Some(text), &"copy".into());
        assert_eq!(
            [read(VERSION_1), read("{"), read(r#"{"version":2}"#)],
            [Stored::Nothing, Stored::Nothing, Stored::Newer]
        );
    }

    #[test]
    fn the_essence_is_what_users_write() {
        let plain = Seen::users_digest(&json!({"spec": {"size": 1}}));
        assert_eq!(
            plain,
            Seen::Digest(digest(r#"[{},{},{"spec":{"size":1}}]"#)),
            "stored digests must stay valid"
        );
        let annotations =
            json!({"other.example/handler-progress": "{}", "kopf.zalando.org/x": "{}"});
        let noisy = json!({"kind": "K", "metadata": {"generation": 9, "annotations": annotations}, "spec": {"size": 1, "new": null}, "status": 1});
        assert_eq!(Seen::users_digest(&noisy), plain);
        for metadata in [json!({"labels": {"a": ""}}), json!({"annotations": {"a": ""}})] {
            assert_ne!(
                Seen::users_digest(&json!({"metadata": metadata, "spec": {"size": 1}})),
                plain
            );
        }
    }

    #[test]
    fn a_large_field_is_stored_as_its_digest() {
        assert!(matches!(Seen::field(&json!("x".repeat(LARGEST_VALUE))), Seen::Digest(_)));
    }
}
