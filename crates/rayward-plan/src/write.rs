//! The writes that a plan asks for. Every controller changes its children through these types.

mod result;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde_json::Value;

pub use self::result::{Effect, Written, events_of};
use crate::ChildKind;
use crate::json::JsonExt;

/// The role of the object that is written, which decides its kind and the reasons of its events.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Part {
    /// A child of a RayCluster other than a pod, or a gang scheduler's object.
    Child(ChildKind),
    HeadPod,
    WorkerPod,
    /// A pod that is deleted along with all others of its cluster.
    AllPods,
    /// A pod of any role, whose metadata is patched.
    Pod,
    HeadServeLabel,
    Cluster,
    RayJob,
    /// A Service of a RayJob or a RayService.
    Service,
    Gateway,
    Route,
    Submitter,
    /// The Secret that keeps a failed attempt's log.
    JobLog,
    /// The Workload that Kueue made for a cluster.
    Workload,
}

/// A change to one object, or the creation of a batch of pods.
#[derive(Clone, Debug, PartialEq)]
pub struct Write {
    /// The role of the object.
    pub part: Part,
    /// The object's name, or its `generateName`.
    pub name: String,
    /// What is done to it.
    pub change: Change,
    /// The reason that the event gives, which may be empty. With `None` there is no event.
    pub why: Option<String>,
}

/// What is done to an object.
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "the fields explain themselves")]
pub enum Change {
    Create(Value),
    /// Creates the pods in order, and gives up on the rest at the first error.
    CreatePods(PodBatch),
    /// A JSON merge patch, for the `resourceVersion` that the plan saw and no other.
    Patch {
        uid: String,
        version: String,
        patch: Value,
    },
    /// The whole object, with the `resourceVersion` that it replaces.
    Replace(Value),
    Delete {
        uid: String,
    },
    /// Deletes a pod through the eviction API, which respects PodDisruptionBudgets.
    Evict {
        uid: String,
    },
}

/// Pods that differ in a few labels alone.
///
/// The batch holds one copy of the pod, as text, so a plan for thousands of pods stays small.
#[derive(Clone, Debug, PartialEq)]
pub struct PodBatch {
    pod: String,
    labels: Vec<Vec<(&'static str, String)>>,
}

impl PodBatch {
    pub(crate) fn new(pod: &Value, labels: Vec<Vec<(&'static str, String)>>) -> Self {
        Self { pod: pod.to_string(), labels }
    }

    /// The size of each pod's JSON, in bytes.
    pub fn pod_size(&self) -> usize {
        self.pod.len()
    }

    /// Builds the pods one at a time.
    pub fn pods(&self) -> impl ExactSizeIterator<Item = Value> + Send {
        self.labels.iter().map(|labels| {
            let mut pod: Value = serde_json::from_str(&self.pod).unwrap_or_default();
            for (key, value) in labels {
                pod.set_at(&["metadata", "labels", key], value.as_str());
            }
            pod
        })
    }
}

impl Part {
    /// Whether the object is a pod.
    pub fn is_pod(self) -> bool {
        matches!(
            self,
            Self::HeadPod | Self::WorkerPod | Self::AllPods | Self::Pod | Self::HeadServeLabel
        )
    }

    /// The noun in KubeRay's event reasons.
    fn noun(self) -> &'static str {
        match self {
            Self::Child(kind) => kind.noun(),
            Self::HeadPod => "HeadPod",
            Self::WorkerPod => "WorkerPod",
            Self::AllPods => "PodCollection",
            Self::Pod => "Pod",
            Self::HeadServeLabel => "HeadPodServeLabel",
            Self::Cluster => "RayCluster",
            Self::RayJob => "RayJob",
            Self::Service => "Service",
            Self::Gateway => "Gateway",
            Self::Route => "HTTPRoute",
            Self::Submitter => "RayJobSubmitter",
            Self::JobLog => "LogSecret",
            Self::Workload => "Workload",
        }
    }
}

impl Change {
    /// The verb in KubeRay's event reasons.
    fn verb(&self) -> &'static str {
        match self {
            Self::Create(_) | Self::CreatePods(_) => "Create",
            Self::Patch { .. } | Self::Replace(_) => "Update",
            Self::Delete { .. } | Self::Evict { .. } => "Delete",
        }
    }
}

impl Write {
    pub(crate) fn create(part: Part, object: Value) -> Self {
        let name = name_of(&object);
        Self { part, name, change: Change::Create(object), why: Some(String::new()) }
    }

    pub(crate) fn create_workers(name_prefix: String, batch: PodBatch) -> Self {
        let change = Change::CreatePods(batch);
        Self { part: Part::WorkerPod, name: name_prefix, change, why: Some(String::new()) }
    }

    pub(crate) fn replace(part: Part, object: Value) -> Self {
        Self { part, name: name_of(&object), change: Change::Replace(object), why: None }
    }

    pub(crate) fn patch(part: Part, object: &ObjectMeta, patch: Value) -> Self {
        let (uid, version) = (text(object.uid.as_ref()), text(object.resource_version.as_ref()));
        let change = Change::Patch { uid, version, patch };
        Self { part, name: text(object.name.as_ref()), change, why: None }
    }

    pub(crate) fn delete(part: Part, object: &ObjectMeta, why: impl Into<String>) -> Self {
        let change = Change::Delete { uid: text(object.uid.as_ref()) };
        Self { part, name: text(object.name.as_ref()), change, why: Some(why.into()) }
    }

    pub(crate) fn evict(pod: &ObjectMeta, why: impl Into<String>) -> Self {
        Self {
            change: Change::Evict { uid: text(pod.uid.as_ref()) },
            ..Self::delete(Part::WorkerPod, pod, why)
        }
    }

    /// Gives the write an event, with this reason in it.
    pub(crate) fn because(self, why: impl Into<String>) -> Self {
        Self { why: Some(why.into()), ..self }
    }

    /// Whether this creates an object of that role.
    pub fn creates(&self, part: Part) -> bool {
        self.part == part && matches!(self.change, Change::Create(_) | Change::CreatePods(_))
    }

    /// The order among a plan's writes. Those of one wave are independent of each other.
    ///
    /// Pods need their ServiceAccount and Secret, and a RoleBinding needs its Role. Workers come
    /// last, so that under a quota the head gets the room.
    pub fn wave(&self) -> u8 {
        match self.part {
            _ if self.creates(Part::WorkerPod) => 2,
            Part::Child(ChildKind::RoleBinding) => 1,
            part => part.is_pod().into(),
        }
    }

    /// Whether the writes of earlier waves allow this one. A worker without a head would only take
    /// the head's place in a quota.
    pub fn may_follow(&self, earlier: &[Written]) -> bool {
        let is_missing_head =
            |it: &Written| it.write.creates(Part::HeadPod) && it.effect != Effect::Done;
        !(self.creates(Part::WorkerPod) && earlier.iter().any(is_missing_head))
    }
}

fn name_of(object: &Value) -> String {
    let metadata = &object["metadata"];
    let name = metadata["name"].as_str().filter(|name| !name.is_empty());
    name.or(metadata["generateName"].as_str()).unwrap_or_default().to_owned()
}

fn text(field: Option<&String>) -> String {
    field.cloned().unwrap_or_default()
}
