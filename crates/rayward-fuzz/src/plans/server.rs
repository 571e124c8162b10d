//! Just enough of an API server: one object, its children, and a note of each write.

use jiff::Timestamp;
use kube::core::{ObjectMeta, Resource};
use rayward_api::Problem;
use rayward_plan::{Change, Effect, Write, Written};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::words;
use crate::Dice;

/// A pod quota, so that a spec with two billion replicas comes to rest too.
const MOST_PODS: usize = 6;

pub(crate) struct Server {
    /// The object, or null once it has been deleted.
    pub(super) object: Value,
    pub(super) children: Vec<Value>,
    pub(super) now: Timestamp,
    pub(super) writes: Vec<String>,
    made: usize,
}

impl Server {
    pub(super) fn new(object: Value) -> Self {
        let now = words::TIMES[0].parse().unwrap();
        Self { object, children: Vec::new(), now, writes: Vec::new(), made: 0 }
    }

    /// Decodes the object. If that fails, it keeps the metadata and the status, as the operator
    /// does.
    pub(super) fn read<K: Resource + DeserializeOwned + Default>(&self) -> (K, Option<Problem>) {
        if let Ok(object) = K::deserialize(&self.object) {
            return (object, None);
        }
        let mut object =
            K::deserialize(json!({"metadata": {}, "spec": {}, "status": self.object["status"]}))
                .unwrap_or_default();
        *object.meta_mut() = ObjectMeta::deserialize(&self.object["metadata"]).unwrap();
        (object, Some(Problem::new("spec", "it cannot be read", "correct it")))
    }

    /// Returns the children of this kind that decode.
    pub(super) fn all<K: DeserializeOwned>(&self, kind: &str) -> Vec<K> {
        self.children
            .iter()
            .filter(|it| it["kind"] == kind)
            .filter_map(|it| K::deserialize(it).ok())
            .collect()
    }

    pub(super) fn all_mut(&mut self, kind: &'static str) -> impl Iterator<Item = &mut Value> {
        self.children.iter_mut().filter(move |it| it["kind"] == kind)
    }

    /// Returns the suffix for the next generated name, which is also the next UID.
    pub(super) fn suffix(&self) -> String {
        format!("{:05}", self.made)
    }

    /// Stores a child and returns its UID, or `None` if it is rejected.
    pub(super) fn create(&mut self, mut child: Value) -> Option<String> {
        let uid = self.suffix();
        if let Some(prefix) = child["metadata"]["generateName"].as_str() {
            child["metadata"]["name"] = format!("{prefix}{uid}").into();
        }
        let of_its_kind =
            self.children.iter().filter(|it| it["kind"] == child["kind"]).collect::<Vec<_>>();
        let is_taken =
            of_its_kind.iter().any(|it| it["metadata"]["name"] == child["metadata"]["name"]);
        let is_malformed = ObjectMeta::deserialize(&child["metadata"]).is_err();
        if is_taken || is_malformed || (child["kind"] == "Pod" && of_its_kind.len() >= MOST_PODS) {
            return None;
        }
        merge(
            &mut child,
            json!({"metadata": {"uid": uid, "generation": 1, "creationTimestamp": self.now}}),
        );
        self.writes.push(format!("create {}", child["kind"]));
        self.children.push(child);
        self.made += 1;
        Some(uid)
    }

    pub(super) fn patch(&mut self, uid: &str, patch: Value) {
        self.writes.push(format!("patch {patch}"));
        let mut all = self.children.iter_mut().chain([&mut self.object]);
        if let Some(object) = all.find(|it| it["metadata"]["uid"] == uid) {
            merge(object, patch);
        }
    }

    pub(super) fn delete(&mut self, uid: &str) {
        self.writes.push(format!("delete {uid}"));
        self.children.retain(|it| it["metadata"]["uid"] != uid);
        if self.object["metadata"]["uid"] == uid {
            self.object = Value::Null;
        }
    }

    /// Applies a status patch. Rewriting a status that does not decode counts as a write only if
    /// that changes it.
    pub(super) fn patch_status(&mut self, patch: Option<Value>, was_read: bool) {
        let Some(patch) = patch.filter(|_| !self.object.is_null()) else { return };
        let (before, note) = (self.object["status"].clone(), format!("status {patch}"));
        merge(&mut self.object["status"], patch);
        if was_read || self.object["status"] != before {
            self.writes.push(note);
        }
    }

    pub(super) fn write_all(&mut self, writes: Vec<Write>) -> Vec<Written> {
        let mut write = |write: Write| {
            let mut effect = Effect::Done;
            match write.change.clone() {
                Change::Create(child) => {
                    effect = self.create(child).map_or(Effect::NameTaken, |_| effect)
                }
                Change::CreatePods(batch) => {
                    if !batch.pods().all(|pod| self.create(pod).is_some()) {
                        effect = Effect::Failed("exceeded quota".to_owned());
                    }
                }
                Change::Patch { uid, patch, .. } => self.patch(&uid, patch),
                Change::Delete { uid } | Change::Evict { uid } => self.delete(&uid),
                Change::Replace(child) => {
                    self.delete(child["metadata"]["uid"].as_str().unwrap());
                    self.children.push(child);
                }
            }
            Written::new(write, effect)
        };
        writes.into_iter().map(&mut write).collect()
    }

    /// Deletes a child, or garbles one of the labels or annotations that plans keep on it.
    pub(super) fn damage_a_child(&mut self, dice: &mut Dice) {
        let place = dice.below(self.children.len());
        let Some(child) = self.children.get_mut(place) else { return };
        let entries =
            child["metadata"].get_mut(dice.pick(&["annotations", "annotations", "labels"]));
        let Some(entries) = entries.and_then(Value::as_object_mut) else {
            self.children.remove(place);
            return;
        };
        let chosen = dice.below(entries.len());
        if let Some(Value::String(text)) = entries.values_mut().nth(chosen) {
            *text = match dice.below(3) {
                0 => dice.pick(words::NUMBERS).to_string(),
                1 => dice.pick(words::TIMES).to_owned(),
                _ => String::from_utf8_lossy(&dice.mutate(text, words::TIMES)).into_owned(),
            };
        }
    }
}

/// Applies a JSON merge patch.
pub(super) fn merge(target: &mut Value, patch: Value) {
    let Value::Object(fields) = patch else { return *target = patch };
    if !target.is_object() {
        *target = json!({});
    }
    for (key, value) in fields {
        if value.is_null() {
            target.as_object_mut().unwrap().remove(&key);
        } else {
            merge(&mut target[key], value);
        }
    }
}
