//! What a plan asks the shell to do.

use jiff::Timestamp;
use serde_json::Value;

use crate::pod::Pod;
use crate::{ChildKind, Event};

/// The most pods of one group that a pass creates or deletes. The rest wait for the next pass,
/// so that a large cluster takes turns with the others.
pub(super) const BATCH: usize = 50;

/// The next steps for one cluster.
#[derive(Debug, Default, PartialEq)]
pub struct Plan {
    /// Independent of one another, except that children should be made before pods.
    pub actions: Vec<Action>,
    /// Problems found while planning.
    pub warnings: Vec<Event>,
    /// When time alone will change the plan.
    pub wake_at: Option<Timestamp>,
}

/// One step. Objects that exist are named by UID.
#[derive(Debug, PartialEq)]
#[expect(missing_docs, reason = "the fields explain themselves")]
pub enum Action {
    /// Create the object, unless something has its name.
    CreateChild { kind: ChildKind, object: Value },
    /// Apply a merge patch.
    PatchChild { kind: ChildKind, uid: String, patch: Value },
    /// Delete the object.
    DeleteChild { kind: ChildKind, uid: String },
    /// Create the pods, and give up on the rest at the first refusal.
    CreatePods { which: Pods, pods: Vec<Value> },
    /// Delete each pod, whatever becomes of the others.
    DeletePods { which: Pods, uids: Vec<String>, why: &'static str },
    /// Apply a merge patch to a pod's metadata.
    PatchPod { uid: String, patch: Value },
}

/// The pods that an action concerns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pods {
    /// The head.
    Head,
    /// Workers of one group.
    Workers,
    /// All of the cluster's.
    All,
}

/// An action without its objects, as it is reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "see `Action`")]
pub enum Task {
    CreateChild(ChildKind),
    PatchChild(ChildKind),
    DeleteChild(ChildKind),
    CreatePods(Pods),
    DeletePods { which: Pods, why: &'static str },
    PatchPod,
}

impl Action {
    /// What is being done.
    pub fn task(&self) -> Task {
        match *self {
            Self::CreateChild { kind, .. } => Task::CreateChild(kind),
            Self::PatchChild { kind, .. } => Task::PatchChild(kind),
            Self::DeleteChild { kind, .. } => Task::DeleteChild(kind),
            Self::CreatePods { which, .. } => Task::CreatePods(which),
            Self::DeletePods { which, why, .. } => Task::DeletePods { which, why },
            Self::PatchPod { .. } => Task::PatchPod,
        }
    }
}

impl Task {
    /// Whether it concerns pods rather than other children.
    pub fn is_for_pods(self) -> bool {
        !matches!(self, Self::CreateChild(_) | Self::PatchChild(_) | Self::DeleteChild(_))
    }
}

impl Plan {
    /// The head that is to be created.
    pub fn head(&self) -> Option<&Value> {
        self.actions.iter().find_map(|action| match action {
            Action::CreatePods { which: Pods::Head, pods } => pods.first(),
            _ => None,
        })
    }

    /// Leaves the head for a later pass.
    pub fn hold_head(&mut self) {
        self.actions.retain(|action| action.task() != Task::CreatePods(Pods::Head));
    }

    pub(super) fn wake_by(&mut self, time: Timestamp) {
        self.wake_at = Some(self.wake_at.map_or(time, |planned| planned.min(time)));
    }

    pub(super) fn delete<'a>(
        &mut self,
        which: Pods,
        why: &'static str,
        pods: impl IntoIterator<Item = &'a Pod>,
    ) {
        let uids: Vec<_> = pods.into_iter().take(BATCH).map(|pod| pod.uid().to_owned()).collect();
        if !uids.is_empty() {
            self.actions.push(Action::DeletePods { which, uids, why });
        }
    }

    pub(super) fn patch(&mut self, pod: &Pod, metadata: Value) {
        let patch = Value::from_iter([("metadata", metadata)]);
        self.actions.push(Action::PatchPod { uid: pod.uid().to_owned(), patch });
    }
}
