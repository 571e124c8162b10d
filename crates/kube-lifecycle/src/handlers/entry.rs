//! What the engine keeps in memory for one object.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use jiff::Timestamp;
use serde_json::Value;
use tokio::sync::watch;
use tokio::time::Instant;

use super::context::Latest;
use super::plan::Activity;
use super::progress::{Progress, Record, Seen, Stored};
use super::{Registered, Role};
use crate::task::{Ending, Task, TaskState};
use crate::{Kind, Object, StopReason, Uid};

/// The in-memory state of one object. Handlers are identified by their index.
pub(super) struct Entry<K> {
    latest: Option<watch::Sender<Latest<K>>>,
    users_digest: Option<Seen>,
    started: BTreeMap<usize, Started>,
    retired: BTreeSet<usize>,
    /// Results that the annotation does not show yet. They keep a handler from running twice.
    unsaved: Option<Progress>,
    resuming: Option<BTreeMap<String, Record>>,
    pub(super) reconciled: BTreeMap<String, Record>,
    pub(super) child_changes: u64,
}

pub(super) struct Started {
    pub(super) task: Task,
    pub(super) target: Option<Seen>,
}

impl<K> Entry<K> {
    pub(super) fn new(stored: &Stored) -> Self {
        let was_served = matches!(stored, Stored::Progress(progress) if progress.created);
        let (latest, users_digest, started, retired, unsaved, reconciled, child_changes) =
            Default::default();
        Self {
            latest,
            users_digest,
            started,
            retired,
            unsaved,
            reconciled,
            child_changes,
            resuming: was_served.then(BTreeMap::new),
        }
    }

    pub(super) fn tasks(&self) -> impl Iterator<Item = &Task> {
        self.started.values().map(|started| &started.task)
    }

    pub(super) fn into_tasks(self) -> impl Iterator<Item = Task> {
        self.started.into_values().map(|started| started.task)
    }

    pub(super) fn latest(&self) -> Option<watch::Receiver<Latest<K>>> {
        self.latest.as_ref().map(watch::Sender::subscribe)
    }

    pub(super) fn started(&mut self, handler: usize, started: Started) {
        self.started.insert(handler, started);
    }

    pub(super) fn stop(&self, handler: usize, reason: StopReason) {
        self.started.get(&handler).iter().for_each(|started| started.task.stop(reason));
    }

    /// What a handler's task is doing. One that ended after `collect_ended` counts as running,
    /// since its end triggers another reconcile.
    pub(super) fn activity(&self, handler: usize) -> Activity {
        match self.started.get(&handler).map(|started| started.task.state()) {
            Some(TaskState::Abandoned) => Activity::Abandoned,
            Some(_) => Activity::Running,
            None if self.retired.contains(&handler) => Activity::Retired,
            None => Activity::Idle,
        }
    }

    pub(super) fn progress(&self, stored: &Stored) -> Stored {
        self.unsaved
            .clone()
            .filter(|_| *stored != Stored::Newer)
            .map_or_else(|| stored.clone(), Stored::Progress)
    }

    pub(super) fn saved(&mut self) {
        self.unsaved = None;
    }

    pub(super) fn resuming(&self) -> Option<&BTreeMap<String, Record>> {
        self.resuming.as_ref()
    }

    /// Takes note of the tasks that have ended.
    pub(super) fn collect_ended<S>(
        &mut self,
        handlers: &[Arc<Registered<K, S>>],
        uid: &Uid,
        stored: &Stored,
        now: Timestamp,
    ) {
        for (index, Started { task, target }) in
            self.started.extract_if(.., |_, it| matches!(it.task.state(), TaskState::Ended(_)))
        {
            let Registered { role, handler } = &*handlers[index];
            let failure = match task.state() {
                TaskState::Ended(Ending::Succeeded) => None,
                TaskState::Ended(Ending::Failed(failure)) => Some(failure),
                _ => continue,
            };
            let records = match role {
                Role::Daemon | Role::Timer(_) => {
                    self.retired.insert(index);
                    continue;
                }
                Role::Reconcile => &mut self.reconciled,
                Role::Resume => self.resuming.get_or_insert_default(),
                _ => {
                    let last_saved = || {
                        if let Stored::Progress(it) = stored {
                            it.clone()
                        } else {
                            Progress::new(uid)
                        }
                    };
                    &mut self.unsaved.get_or_insert_with(last_saved).handlers
                }
            };
            let record = records.entry(handler.name.clone()).or_default();
            let retry = failure.and_then(|it| {
                Some((handler.pause_after(&it, record.failures().saturating_add(1))?, it))
            });
            match retry {
                Some((pause, failure)) => record.fail(&failure, pause, now),
                None => record.finish(target),
            }
        }
    }
}

impl<K: Kind> Entry<K> {
    /// Shows the tasks a new version of the object. They keep the last that decoded.
    pub(super) fn observe(&mut self, object: &Arc<Object<K>>, json: Option<&Value>) {
        let Some(body) = object.shared_body() else { return };
        let users_digest = json.map(Seen::users_digest);
        let unchanged_since = self
            .latest
            .as_ref()
            .filter(|_| users_digest == self.users_digest)
            .map(|latest| latest.borrow().changed);
        let latest = Latest {
            object: object.clone(),
            body,
            changed: unchanged_since.unwrap_or_else(Instant::now),
        };
        self.users_digest = users_digest;
        match &self.latest {
            Some(sender) => drop(sender.send_replace(latest)),
            None => self.latest = Some(watch::Sender::new(latest)),
        }
    }
}
