//! What the engine keeps in memory for one object.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use jiff::Timestamp;
use serde_json::Value;
use tokio::sync::watch;
use tokio::time::Instant;

use super::context::Sight;
use super::plan::Activity;
use super::progress::{Progress, Record, Seen, Stored};
use super::{Registered, Role};
use crate::task::{Ending, Stage, Task};
use crate::{Kind, Object, StopReason, Uid};

/// Handlers are named by their index.
pub(super) struct Entry<K> {
    sight: Option<watch::Sender<Sight<K>>>,
    essence: Option<Seen>,
    started: BTreeMap<usize, Started>,
    retired: BTreeSet<usize>,
    /// Results that the annotation does not show yet. They keep a handler from running twice.
    unsaved: Option<Progress>,
    resuming: Option<BTreeMap<String, Record>>,
}

pub(super) struct Started {
    pub(super) task: Task,
    pub(super) target: Option<Seen>,
}

impl<K> Entry<K> {
    pub(super) fn new(stored: &Stored) -> Self {
        let was_served = matches!(stored, Stored::Progress(progress) if progress.created);
        let (sight, essence, started, retired, unsaved) = Default::default();
        Self { sight, essence, started, retired, unsaved, resuming: was_served.then(BTreeMap::new) }
    }

    pub(super) fn tasks(&self) -> impl Iterator<Item = &Task> {
        self.started.values().map(|started| &started.task)
    }

    pub(super) fn into_tasks(self) -> impl Iterator<Item = Task> {
        self.started.into_values().map(|started| started.task)
    }

    pub(super) fn sight(&self) -> Option<watch::Receiver<Sight<K>>> {
        self.sight.as_ref().map(watch::Sender::subscribe)
    }

    pub(super) fn started(&mut self, handler: usize, started: Started) {
        self.started.insert(handler, started);
    }

    pub(super) fn stop(&self, handler: usize, reason: StopReason) {
        self.started.get(&handler).iter().for_each(|started| started.task.stop(reason));
    }

    /// A task that has ended since the harvest counts as running: its end brings another pass.
    pub(super) fn activity(&self, handler: usize) -> Activity {
        match self.started.get(&handler).map(|started| started.task.stage()) {
            Some(Stage::Abandoned) => Activity::Abandoned,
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
    pub(super) fn harvest<S>(
        &mut self,
        handlers: &[Arc<Registered<K, S>>],
        uid: &Uid,
        stored: &Stored,
        now: Timestamp,
    ) {
        for (index, Started { task, target }) in
            self.started.extract_if(.., |_, it| matches!(it.task.stage(), Stage::Ended(_)))
        {
            let Registered { role, handler } = &*handlers[index];
            let failure = match task.stage() {
                Stage::Ended(Ending::Succeeded) => None,
                Stage::Ended(Ending::Failed(failure)) => Some(failure),
                _ => continue,
            };
            let records = match role {
                Role::Daemon | Role::Timer(_) => {
                    self.retired.insert(index);
                    continue;
                }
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
        let essence = json.map(Seen::essence);
        let unchanged_since = self
            .sight
            .as_ref()
            .filter(|_| essence == self.essence)
            .map(|sight| sight.borrow().changed);
        let sight = Sight {
            object: object.clone(),
            body,
            changed: unchanged_since.unwrap_or_else(Instant::now),
        };
        self.essence = essence;
        match &self.sight {
            Some(sender) => drop(sender.send_replace(sight)),
            None => self.sight = Some(watch::Sender::new(sight)),
        }
    }
}
