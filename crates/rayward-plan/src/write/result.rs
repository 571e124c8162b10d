//! The result of a write, and the events and conditions that report it.

use super::{Change, Part, Write};
use crate::{ChildKind, Event};

/// An event names this many pods of a batch, and counts the rest.
const NAMES_SHOWN: usize = 5;
/// The length up to which events are joined, a little under what the API server takes.
const LONGEST_NOTE: usize = 1000;

/// How a [`Write`] ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    /// The API server stored it.
    Done,
    /// The object changed or went since the plan saw it, so the plan must be made again.
    Stale,
    /// An object that is not the parent's has the name.
    NameTaken,
    /// The API server does not serve the kind.
    KindMissing,
    /// The namespace is being deleted, and the parent will go with it.
    NamespaceTerminating,
    /// The API server gave this error, or did not answer.
    Failed(String),
}

/// A [`Write`] that has been tried.
#[derive(Clone, Debug, PartialEq)]
pub struct Written {
    /// What was tried.
    pub write: Write,
    /// How it ended. For a batch of pods, this is the first error.
    pub effect: Effect,
    /// The names of the objects that it created, which a batch may have even after an error.
    pub created: Vec<String>,
    /// The API server's warnings.
    pub warnings: Vec<String>,
}

/// The events for the writes of one reconcile.
///
/// Pods that are deleted for one reason share an event. What is created along with a head is named
/// in the head's event, as far as that has room.
pub fn events_of(written: &[Written]) -> Vec<Event> {
    let is_same_deletion = |a: &Written, b: &Written| {
        let key = |it: &Written| (it.write.part, it.write.change.verb());
        a.write.part.is_pod()
            && matches!(a.write.change, Change::Delete { .. } | Change::Evict { .. })
            && (key(a), &a.write.why) == (key(b), &b.write.why)
    };
    let mut events: Vec<_> = written.chunk_by(is_same_deletion).flat_map(events_of_batch).collect();
    let Some(head) = events.iter().position(|it| it.reason == "CreatedHeadPod") else {
        return events;
    };
    let mut head = events.remove(head);
    events.retain(|it| {
        let joins = (it.severity, it.action) == (head.severity, head.action)
            && head.note.len() + it.note.len() < LONGEST_NOTE;
        if joins {
            head.note.extend([". ", &it.note]);
        }
        !joins
    });
    events.push(head);
    events
}

/// At most one event each for what worked, what failed and what the API server warned of.
fn events_of_batch(batch: &[Written]) -> impl Iterator<Item = Event> {
    let Written { write, warnings, .. } = &batch[0];
    let (verb, noun) = (write.change.verb(), write.part.noun());
    let names: Vec<_> = batch.iter().flat_map(Written::names).collect();
    let success = write.why.as_ref().filter(|_| !names.is_empty()).map(|why| {
        // KubeRay reports a deletion of all pods as `DeletedPod`, but `FailedToDeletePodCollection`.
        let reason = format!("{verb}d{}", noun.trim_end_matches("Collection"));
        Event::normal(verb, reason, describe_success(write, &names, why))
    });
    let mut failures = batch.iter().filter(|it| it.effect != Effect::NamespaceTerminating);
    let failure = failures
        .find_map(Written::error)
        .map(|message| Event::warning(verb, format!("FailedTo{verb}{noun}"), message));
    let warning = (!warnings.is_empty()).then(|| {
        let note = format!("The API server warns: {}", warnings.join("; "));
        Event::warning(verb, format!("{noun}Warning"), note)
    });
    [success, failure, warning].into_iter().flatten()
}

fn describe_success(write: &Write, names: &[&str], why: &str) -> String {
    let subject = match names {
        _ if !write.part.is_pod() => write.part.noun(),
        [_] => "pod",
        _ => "pods",
    };
    let shown = &names[..names.len().min(NAMES_SHOWN)];
    let names = match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    };
    let colon = if why.is_empty() { "" } else { ": " };
    format!("{}d {subject} {names}{colon}{why}", write.change.verb())
}

impl Written {
    /// The result of a write that the API server gave no names or warnings for.
    pub fn new(write: Write, effect: Effect) -> Self {
        Self { write, effect, created: Vec::new(), warnings: Vec::new() }
    }

    /// Whether the parent still lacks something because of this write.
    pub fn has_failed(&self) -> bool {
        self.problem().is_some()
    }

    /// Whether the parent should be reconciled again soon.
    pub fn needs_retry(&self) -> bool {
        self.has_failed() || self.effect == Effect::Stale
    }

    /// The reason and the message for a condition, if the parent lacks something.
    pub(crate) fn problem(&self) -> Option<(String, String)> {
        let (verb, noun) = (self.write.change.verb(), self.write.part.noun());
        let reason = match self.write.part {
            // Someone has exposed the dashboard under this name already, so nothing is lacking.
            Part::Child(ChildKind::Ingress | ChildKind::Route)
                if self.effect == Effect::NameTaken =>
            {
                return None;
            }
            Part::AllPods => "FailedDeleteAllPods".to_owned(),
            Part::HeadPod | Part::WorkerPod | Part::Pod => format!("Failed{verb}{noun}"),
            _ => format!("FailedTo{verb}{noun}"),
        };
        Some((reason, self.error()?))
    }

    /// The objects for which the write worked.
    fn names(&self) -> Vec<&str> {
        match self.effect {
            Effect::Done if self.created.is_empty() => vec![&self.write.name],
            _ => self.created.iter().map(String::as_str).collect(),
        }
    }

    fn error(&self) -> Option<String> {
        let (part, name) = (self.write.part, &self.write.name);
        let noun = if part.is_pod() { "pod" } else { part.noun() };
        Some(match (&self.effect, part) {
            // Users make these children ahead of the cluster on purpose, and they are used as they are.
            (Effect::Done | Effect::Stale, _)
            | (
                Effect::NameTaken,
                Part::Child(
                    ChildKind::ServiceAccount
                    | ChildKind::Role
                    | ChildKind::RoleBinding
                    | ChildKind::TokenSecret
                    | ChildKind::ServeService,
                )
                | Part::JobLog,
            ) => return None,
            (Effect::NameTaken, Part::Child(ChildKind::Claim)) => format!(
                "PVC {name} exists and belongs to something else, so it is left alone; \
                 set storage.claimName to use it or another claim"
            ),
            (Effect::NameTaken, _) => format!(
                "{noun} {name} exists and belongs to something else, so it is left alone; delete or rename it"
            ),
            (Effect::KindMissing, Part::Child(kind)) => format!(
                "this Kubernetes cluster has no kind {noun} in {}; install its CRD",
                kind.gvk().api_version()
            ),
            (Effect::KindMissing, _) => {
                format!("this Kubernetes cluster has no kind {noun}; install its CRD")
            }
            (Effect::NamespaceTerminating, _) => "the namespace is being deleted".to_owned(),
            (Effect::Failed(message), _) => message.clone(),
        })
    }
}
