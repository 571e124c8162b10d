//! What a RayCluster's plan asks the operator to do.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde_json::Value;

use super::PollRequest;
use crate::pod::Pod;
use crate::{Child, ChildKind, Event, Part, Write};

/// The most pods of one group that a reconcile creates or deletes. The rest wait for the next, so
/// that a large cluster takes turns with the others.
pub(super) const BATCH: usize = 50;

/// The next steps for one cluster.
#[derive(Debug, Default, PartialEq)]
pub struct Plan {
    /// The changes to its children.
    pub writes: Vec<Write>,
    /// The poll requests, each under the key that its result will have.
    pub polls: BTreeMap<String, PollRequest>,
    /// Problems found while planning.
    pub warnings: Vec<Event>,
    /// When to reconcile again even if nothing changes.
    pub wake_at: Option<Timestamp>,
    /// The UIDs of the workers that are to be evicted.
    pub(super) evicting: BTreeSet<String>,
}

impl Plan {
    pub(super) fn wake_by(&mut self, time: Timestamp) {
        self.wake_at = Some(self.wake_at.map_or(time, |planned| planned.min(time)));
    }

    pub(super) fn delete<'a>(
        &mut self,
        part: Part,
        why: &str,
        pods: impl IntoIterator<Item = &'a Pod>,
    ) {
        let pods = pods.into_iter().take(BATCH);
        self.writes.extend(pods.map(|pod| Write::delete(part, pod.metadata(), why)));
    }

    pub(super) fn patch(&mut self, pod: &Pod, metadata: Value) {
        let patch = Value::from_iter([("metadata", metadata)]);
        self.writes.push(Write::patch(Part::Pod, pod.metadata(), patch));
    }
}

/// Patches a child other than a pod, with an event.
pub(super) fn patch_child(kind: ChildKind, child: &Child, patch: Value) -> Write {
    Write::patch(Part::Child(kind), &child.metadata, patch).because("")
}
