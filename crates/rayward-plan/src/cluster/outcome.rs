//! How an action went, and what is said of it.

use super::{Pods, Task};
use crate::{ChildKind, Event};

/// An event names this many pods of a batch, and counts the rest.
const NAMES_SHOWN: usize = 5;
/// A little under what the API server takes.
const LONGEST_NOTE: usize = 1000;

/// What came of one action.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// What was tried.
    pub task: Task,
    /// The names of the objects for which it worked.
    pub done: Vec<String>,
    /// The API server's warnings.
    pub warnings: Vec<String>,
    /// The first thing that went wrong.
    pub failure: Option<Failure>,
    /// Someone else changed the object first.
    pub is_overtaken: bool,
}

/// Why an action did not work.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// An object that is not this cluster's already has this name.
    NameTaken(String),
    /// The namespace is being deleted, and the cluster will go with it.
    NamespaceTerminating,
    /// The API server does not serve this kind.
    KindMissing(ChildKind),
    /// The API server refused, or did not answer.
    Api(String),
}

/// The events of one pass. What is created along with a head is told in the head's event, as far as
/// that has room.
pub fn events_of(outcomes: &[Outcome]) -> Vec<Event> {
    let mut events: Vec<_> = outcomes.iter().flat_map(Outcome::events).collect();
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

impl Outcome {
    /// An outcome in which nothing has happened yet.
    pub fn new(task: Task) -> Self {
        Self { task, done: Vec::new(), warnings: Vec::new(), failure: None, is_overtaken: false }
    }

    /// Whether the cluster still lacks something because of it.
    pub fn has_failed(&self) -> bool {
        self.problem().is_some()
    }

    /// At most one event each for what worked, what failed and what the server warned of.
    pub(super) fn events(&self) -> Vec<Event> {
        let (verb, noun) = self.words();
        let mut events = Vec::new();
        if !self.done.is_empty() && self.task != Task::PatchPod {
            // A deletion of all pods is `DeletedPod`, but `FailedToDeletePodCollection`.
            let reason = format!("{verb}d{}", noun.trim_end_matches("Collection"));
            events.push(Event::normal(verb, reason, self.describe_success()));
        }
        if let Some(message) =
            self.failure_message().filter(|_| self.failure != Some(Failure::NamespaceTerminating))
        {
            events.push(Event::warning(verb, self.failure_reason(), message));
        }
        if !self.warnings.is_empty() {
            let note = format!("The API server warns: {}", self.warnings.join("; "));
            events.push(Event::warning(verb, format!("{noun}Warning"), note));
        }
        events
    }

    /// The reason and message for a condition, when the failure matters to the cluster.
    pub(super) fn problem(&self) -> Option<(String, String)> {
        let reason = match self.task {
            // Someone has put a way in of their own under this name, so the cluster lacks nothing.
            Task::CreateChild(ChildKind::Ingress | ChildKind::Route)
                if matches!(self.failure, Some(Failure::NameTaken(_))) =>
            {
                return None;
            }
            Task::DeletePods { which: Pods::All, .. } => "FailedDeleteAllPods".to_owned(),
            task if task.is_for_pods() => self.failure_reason().replacen("FailedTo", "Failed", 1),
            _ => self.failure_reason(),
        };
        Some((reason, self.failure_message()?))
    }

    fn failure_reason(&self) -> String {
        let (verb, noun) = self.words();
        format!("FailedTo{verb}{noun}")
    }

    fn failure_message(&self) -> Option<String> {
        match (self.failure.as_ref()?, self.task) {
            (Failure::Api(message), _) => Some(message.clone()),
            (Failure::NamespaceTerminating, _) => Some("the namespace is being deleted".to_owned()),
            (Failure::KindMissing(kind), _) => {
                let gvk = kind.gvk();
                Some(format!(
                    "this Kubernetes has no {} in {}; install what provides it, and the cluster will go on by itself",
                    gvk.kind,
                    gvk.api_version()
                ))
            }
            // Users make these ahead of the cluster on purpose, and they are used as they are.
            (
                Failure::NameTaken(_),
                Task::CreateChild(
                    ChildKind::ServiceAccount
                    | ChildKind::Role
                    | ChildKind::RoleBinding
                    | ChildKind::TokenSecret
                    | ChildKind::ServeService,
                ),
            ) => None,
            (Failure::NameTaken(name), Task::CreateChild(ChildKind::Claim)) => Some(format!(
                "PVC {name} exists and is not this cluster's, so it is left alone; \
                 set storage.claimName to use it or another claim"
            )),
            (Failure::NameTaken(name), _) => Some(format!(
                "{} {name} exists and is not this cluster's, so it is left alone; delete or rename it",
                self.words().1
            )),
        }
    }

    fn describe_success(&self) -> String {
        let (verb, noun) = self.words();
        let shown = &self.done[..self.done.len().min(NAMES_SHOWN)];
        let names = match self.done.len() - shown.len() {
            0 => shown.join(", "),
            more => format!("{} and {more} more", shown.join(", ")),
        };
        let pods = if self.done.len() == 1 { "pod" } else { "pods" };
        match self.task {
            Task::DeletePods { why, .. } => format!("{verb}d {pods} {names}: {why}"),
            Task::CreatePods(_) => format!("{verb}d {pods} {names}"),
            Task::CreateChild(ChildKind::TokenSecret) => {
                format!(
                    "Created Secret {names} with a new token; any pod that is already running must be deleted to get it"
                )
            }
            _ => format!("{verb}d {noun} {names}"),
        }
    }

    /// The two words from which KubeRay's event reasons are made.
    fn words(&self) -> (&'static str, &'static str) {
        let pods = |which| match which {
            Pods::Head => "HeadPod",
            Pods::Workers => "WorkerPod",
            Pods::All => "PodCollection",
        };
        match self.task {
            Task::CreateChild(kind) => ("Create", kind.noun()),
            Task::PatchChild(kind) => ("Update", kind.noun()),
            Task::DeleteChild(kind) => ("Delete", kind.noun()),
            Task::CreatePods(which) => ("Create", pods(which)),
            Task::DeletePods { which, .. } => ("Delete", pods(which)),
            Task::PatchPod => ("Update", "Pod"),
        }
    }
}
