//! Objects that can be stuck, and what is said about them.

use std::collections::BTreeMap;
use std::sync::Arc;

use k8s_openapi::jiff::{SignedDuration, Timestamp};
use kube::api::ApiResource;
use serde_json::Value;

use super::json::{items, maybe, text, texts, time};
use crate::doctor::finding::Subject;

/// Any object's metadata. Annotations are dropped, since kubectl copies a Secret's data into one.
pub(crate) struct Object {
    pub(crate) resource: Arc<ApiResource>,
    pub(crate) namespace: Option<String>,
    pub(crate) name: String,
    pub(crate) uid: String,
    pub(crate) labels: BTreeMap<String, String>,
    pub(crate) created: Option<Timestamp>,
    /// When its deletion was asked for.
    pub(crate) deleted: Option<Timestamp>,
    /// How long from then its containers may take to stop.
    pub(crate) grace: SignedDuration,
    /// When a RayService stopped using it.
    pub(crate) retired: Option<Timestamp>,
    pub(crate) finalizers: Vec<String>,
    pub(crate) owners: Vec<Owner>,
    /// The entries of `managedFields`, kept only for objects that are being deleted.
    pub(crate) writers: Vec<Writer>,
}

pub(crate) struct Owner {
    pub(crate) uid: String,
    /// Whether its foreground deletion waits for this object.
    pub(crate) waits: bool,
}

/// An entry of `managedFields`.
pub(crate) struct Writer {
    pub(crate) manager: String,
    pub(crate) time: Option<Timestamp>,
    pub(crate) finalizers: Vec<String>,
}

pub(crate) struct Namespace {
    pub(crate) object: Object,
    /// What the namespace controller reports as failing.
    pub(crate) failures: Vec<String>,
    /// What it reports as left.
    pub(crate) remains: Vec<String>,
    /// Those of `spec.finalizers` that are not the namespace controller's.
    pub(crate) foreign_finalizers: Vec<String>,
}

pub(crate) struct RayService {
    pub(crate) is_deleted: bool,
    /// The names of the active and the pending RayCluster.
    pub(crate) clusters: Vec<String>,
    pub(crate) deletion_delay: SignedDuration,
    pub(crate) last_transition: Option<Timestamp>,
}

/// An event whose type is not Normal.
pub(crate) struct Warning {
    pub(crate) reason: String,
    pub(crate) message: String,
    pub(crate) count: u64,
    pub(crate) first_seen: Option<Timestamp>,
    pub(crate) last_seen: Option<Timestamp>,
}

impl Object {
    pub(crate) fn read(resource: &Arc<ApiResource>, metadata: &Value) -> Self {
        let grace = metadata["deletionGracePeriodSeconds"].as_i64().unwrap_or(0);
        let grace = SignedDuration::from_secs(grace);
        // The stored time is the end of the grace period.
        let deleted =
            time(&metadata["deletionTimestamp"]).map(|end| end.checked_sub(grace).unwrap_or(end));
        let owner =
            |it: &Value| Owner { uid: text(&it["uid"]), waits: it["blockOwnerDeletion"] == true };
        let labels = metadata["labels"].as_object().into_iter().flatten();
        let writers = items(&metadata["managedFields"]).filter(|_| deleted.is_some());
        Self {
            resource: resource.clone(),
            namespace: maybe(&metadata["namespace"]),
            name: text(&metadata["name"]),
            uid: text(&metadata["uid"]),
            labels: labels.map(|(key, value)| (key.clone(), text(value))).collect(),
            created: time(&metadata["creationTimestamp"]),
            deleted,
            grace,
            retired: time(&metadata["annotations"]["rayward.dev/retired-at"]),
            finalizers: texts(&metadata["finalizers"]),
            owners: items(&metadata["ownerReferences"]).map(owner).collect(),
            writers: writers.map(Writer::read).collect(),
        }
    }

    pub(crate) fn is(&self, group: &str, kind: &str) -> bool {
        self.resource.group == group && self.resource.kind == kind
    }

    pub(crate) fn label(&self, key: &str) -> Option<&str> {
        self.labels.get(key).map(String::as_str)
    }

    /// Its kind as kubectl takes it, which for a custom kind is the name of the CRD.
    pub(crate) fn plural(&self) -> String {
        match self.resource.group.as_str() {
            "" => self.resource.plural.clone(),
            group => format!("{}.{group}", self.resource.plural),
        }
    }

    pub(crate) fn reference(&self) -> String {
        format!("{}/{}", self.plural(), self.name)
    }

    pub(crate) fn subject(&self) -> Subject {
        Subject::new(&self.resource.kind, self.namespace.as_deref(), &self.name)
    }
}

impl Writer {
    fn read(entry: &Value) -> Self {
        let keys = entry["fieldsV1"]["f:metadata"]["f:finalizers"].as_object();
        let name = |key: &String| Some(key.strip_prefix("v:")?.trim_matches('"').to_owned());
        Self {
            manager: text(&entry["manager"]),
            time: time(&entry["time"]),
            finalizers: keys.into_iter().flat_map(|it| it.keys()).filter_map(name).collect(),
        }
    }
}

impl Namespace {
    pub(crate) fn read(resource: &Arc<ApiResource>, object: &Value) -> Self {
        let messages = |ending: &str| {
            let all = items(&object["status"]["conditions"]);
            all.filter(|it| it["status"] == "True" && text(&it["type"]).ends_with(ending))
                .map(|it| text(&it["message"]))
                .collect()
        };
        let mut foreign_finalizers = texts(&object["spec"]["finalizers"]);
        foreign_finalizers.retain(|name| name != "kubernetes");
        Self {
            object: Object::read(resource, &object["metadata"]),
            failures: messages("Failure"),
            remains: messages("Remaining"),
            foreign_finalizers,
        }
    }
}

impl RayService {
    pub(super) fn read(object: &Value) -> Self {
        let status = &object["status"];
        let cluster = |role: &&str| maybe(&status[*role]["rayClusterName"]);
        let delay = object["spec"]["rayClusterDeletionDelaySeconds"].as_i64().unwrap_or(60);
        Self {
            is_deleted: !object["metadata"]["deletionTimestamp"].is_null(),
            clusters: ["activeServiceStatus", "pendingServiceStatus"]
                .iter()
                .filter_map(cluster)
                .collect(),
            deletion_delay: SignedDuration::from_secs(delay),
            last_transition: items(&status["conditions"])
                .filter_map(|it| time(&it["lastTransitionTime"]))
                .max(),
        }
    }
}

impl Warning {
    pub(super) fn read(event: &Value) -> Self {
        let series = &event["series"];
        let times = [&series["lastObservedTime"], &event["lastTimestamp"], &event["eventTime"]];
        Self {
            reason: text(&event["reason"]),
            message: text(&event["message"]),
            count: series["count"].as_u64().or(event["count"].as_u64()).unwrap_or(1),
            first_seen: time(&event["firstTimestamp"]).or_else(|| time(&event["eventTime"])),
            last_seen: times.into_iter().find_map(time),
        }
    }
}
