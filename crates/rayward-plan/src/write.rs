//! One change to an object that a RayService, RayJob or RayCronJob is the parent of, and how it went.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde_json::Value;

use crate::Event;

/// The part that such an object plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Part {
    Cluster,
    RayJob,
    Service,
    HeadServeLabel,
    Gateway,
    Route,
    Submitter,
    PodGroup,
}

/// A change to one object.
#[derive(Clone, Debug, PartialEq)]
pub struct Write {
    /// What kind of object it is.
    pub part: Part,
    /// Its name.
    pub name: String,
    /// What to do.
    pub change: Change,
    /// The reason, for the event. Bookkeeping has none, and gets no event.
    pub why: Option<String>,
}

/// What is done to an object.
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "the fields explain themselves")]
pub enum Change {
    Create(Value),
    /// A merge patch, for the version of the object that the plan saw and no other.
    Patch {
        uid: String,
        version: String,
        patch: Value,
    },
    /// The whole object, with the version that it replaces.
    Replace(Value),
    Delete {
        uid: String,
    },
}

/// What came of a [`Write`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    /// It was made.
    Done,
    /// The object changed or went meanwhile, which brings another pass.
    Overtaken,
    /// An object that is not the parent's has the name.
    NameTaken,
    /// The server does not know the kind.
    KindMissing,
    /// The namespace is being deleted, and the parent will go with it.
    NamespaceTerminating,
    /// The API server refused, or did not answer.
    Failed(String),
}

/// A [`Write`] that has been tried.
#[derive(Clone, Debug, PartialEq)]
pub struct Written {
    /// What was tried.
    pub write: Write,
    /// How it went.
    pub effect: Effect,
}

impl Write {
    pub(crate) fn create(part: Part, object: Value) -> Self {
        let name = object["metadata"]["name"].as_str().unwrap_or_default().to_owned();
        Self { part, name, change: Change::Create(object), why: Some(String::new()) }
    }

    pub(crate) fn replace(part: Part, object: Value) -> Self {
        let name = object["metadata"]["name"].as_str().unwrap_or_default().to_owned();
        Self { part, name, change: Change::Replace(object), why: None }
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

    pub(crate) fn because(self, why: impl Into<String>) -> Self {
        Self { why: Some(why.into()), ..self }
    }

    /// The two words from which KubeRay's event reasons are made.
    fn words(&self) -> (&'static str, &'static str) {
        let verb = match self.change {
            Change::Create(_) => "Create",
            Change::Patch { .. } | Change::Replace(_) => "Update",
            Change::Delete { .. } => "Delete",
        };
        let noun = match self.part {
            Part::Cluster => "RayCluster",
            Part::RayJob => "RayJob",
            Part::Service => "Service",
            Part::HeadServeLabel => "HeadPodServeLabel",
            Part::Gateway => "Gateway",
            Part::Route => "HTTPRoute",
            Part::Submitter => "RayJobSubmitter",
            Part::PodGroup => "PodGroup",
        };
        (verb, noun)
    }
}

impl Written {
    /// Whether the parent still lacks something because of it.
    pub fn has_failed(&self) -> bool {
        self.problem().is_some()
    }

    /// What users are told of it.
    pub fn event(&self) -> Option<Event> {
        let (verb, noun) = self.write.words();
        let subject = if self.write.part == Part::HeadServeLabel { "pod" } else { noun };
        match &self.effect {
            Effect::Done => {
                let why = self.write.why.as_deref()?;
                let colon = if why.is_empty() { "" } else { ": " };
                let note = format!("{verb}d {subject} {}{colon}{why}", self.write.name);
                Some(Event::normal(verb, format!("{verb}d{noun}"), note))
            }
            Effect::NamespaceTerminating => None,
            _ => self.problem().map(|(reason, message)| Event::warning(verb, reason, message)),
        }
    }

    /// The reason and message for a condition.
    pub(crate) fn problem(&self) -> Option<(String, String)> {
        let ((verb, noun), name) = (self.write.words(), &self.write.name);
        let message = match &self.effect {
            Effect::Done | Effect::Overtaken => return None,
            Effect::NameTaken => format!(
                "{noun} {name} exists and belongs to something else, so it is left alone; delete or rename it"
            ),
            Effect::KindMissing => {
                format!("this Kubernetes cluster does not know the kind {noun}; install its CRD")
            }
            Effect::NamespaceTerminating => "the namespace is being deleted".to_owned(),
            Effect::Failed(message) => message.clone(),
        };
        Some((format!("FailedTo{verb}{noun}"), message))
    }
}

fn text(field: Option<&String>) -> String {
    field.cloned().unwrap_or_default()
}
