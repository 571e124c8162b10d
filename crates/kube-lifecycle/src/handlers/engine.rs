//! Carries plans out: keeps each object's tasks, its finalizer and its progress.
//!
//! A reconcile never waits for a handler. It starts and stops tasks, and a task that ends triggers
//! another reconcile. So nothing that a handler does can keep an object past its deadline.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use jiff::Timestamp;
use parking_lot::Mutex;
use serde::Serialize;
use serde_json::{Value, json};

use super::context::Context;
use super::entry::{Entry, Started};
use super::filter::Match;
use super::guard::Recorder;
use super::plan::{self, Candidate, Plan, Situation, Start};
use super::progress::{Progress, Stored};
use super::{Handlers, Role, children, run};
use crate::finalizer::{self, Hold};
use crate::task::{Task, TaskState};
use crate::{
    ApiError, Cache, Controller, Event, Kind, Next, Object, StopReason, Term, Trigger, Uid,
};

struct Engine<K, S> {
    term: Term,
    objects: Cache<K>,
    handlers: Handlers<K, S>,
    recorders: Vec<Recorder<K>>,
    trigger: Trigger,
    tasks: Arc<Mutex<Tasks<K>>>,
}

struct Tasks<K> {
    entries: HashMap<Uid, Entry<K>>,
    /// The tasks of deleted objects, until they have stopped.
    departed: Vec<Task>,
}

pub(crate) async fn serve<K, S>(term: Term, objects: Cache<K>, handlers: Handlers<K, S>)
where
    K: Kind<DynamicType = ()> + Serialize,
    S: Send + Sync + 'static,
{
    let ledgers =
        join_all(handlers.guards.iter().map(|start| start(term.clone(), objects.clone()))).await;
    let (recorders, payers): (Vec<_>, Vec<_>) = ledgers.into_iter().unzip();
    let tasks = Arc::new(Mutex::new(Tasks { entries: HashMap::new(), departed: Vec::new() }));
    let known = Arc::downgrade(&tasks);
    objects.subscribe(move |change| {
        if let (Some(tasks), Some(gone), None) = (known.upgrade(), &change.before, &change.after) {
            tasks.lock().dismiss(gone.uid(), StopReason::Deleted);
        }
    });
    let controller = Controller::new(&term, objects.clone());
    let trigger = controller.trigger();
    handlers.trigger.get_or_init(|| trigger.clone());
    let (known, waker) = (Arc::downgrade(&tasks), trigger.clone());
    let on_child_change: children::Listener = Arc::new(move |parent| {
        if let Some(tasks) = known.upgrade() {
            tasks.lock().entries.get_mut(parent).into_iter().for_each(|it| it.child_changes += 1);
        }
        waker.wake(parent);
    });
    let watches = handlers.children.iter().map(|watch| watch(&term, on_child_change.clone()));
    let _children = join_all(watches.collect::<Vec<_>>()).await;
    let engine = Arc::new(Engine {
        term: term.clone(),
        objects,
        handlers,
        recorders,
        trigger,
        tasks: tasks.clone(),
    });

    let reconciles = controller.run(move |object| {
        let engine = engine.clone();
        async move { engine.reconcile(object).await }
    });
    let stopping = async {
        let reason = term.stopped().await;
        let quiet = join_all(tasks.lock().stop_all(reason));
        // Removing the finalizers needs its share of the shutdown timeout, however slowly handlers stop.
        let patience = match reason {
            StopReason::Exiting => term.shared().config.shutdown_timeout / 2,
            _ => Duration::MAX,
        };
        if tokio::time::timeout(patience, quiet).await.is_err() {
            tracing::warn!("some handlers did not stop in time; exiting without them");
        }
        reason
    };
    let serving = async {
        let ((), reason) = tokio::join!(reconciles, stopping);
        let holds = Hold::released_on_exit(term.finalizers());
        if reason == StopReason::Exiting && !holds.is_empty() {
            match finalizer::release_all::<K>(&term, holds).await {
                Ok(count) => tracing::info!(kind = %K::kind(&()), count, "removed finalizers"),
                Err(error) => {
                    tracing::error!(kind = %K::kind(&()), %error, "cannot remove every finalizer")
                }
            }
        }
    };
    tokio::join!(serving, join_all(payers));
}

impl<K> Tasks<K> {
    fn dismiss(&mut self, uid: &Uid, reason: StopReason) {
        self.departed.retain(|task| task.state() == TaskState::Running);
        for task in self.entries.remove(uid).into_iter().flat_map(Entry::into_tasks) {
            task.stop(reason);
            self.departed.push(task);
        }
    }

    fn stop_all(&self, reason: StopReason) -> Vec<impl Future<Output = ()> + use<K>> {
        let all = self.entries.values().flat_map(Entry::tasks).chain(&self.departed);
        all.inspect(|task| task.stop(reason)).map(Task::quiet).collect()
    }
}

impl<K: Kind<DynamicType = ()> + Serialize, S: Send + Sync + 'static> Engine<K, S> {
    async fn reconcile(&self, object: Arc<Object<K>>) -> Next {
        let stored = self.stored_progress(&object);
        let Some(plan) = self.decide(&object, &stored) else { return Next::Idle };
        let is_served = self.handlers.filter.test(&object);
        let mut unrecorded = None;
        if is_served == Match::Yes && !object.is_deleting() {
            // A debt that cannot be written is kept in memory, so the work may go ahead.
            unrecorded = join_all(self.recorders.iter().map(|record| record(object.clone())))
                .await
                .into_iter()
                .find_map(Result::err);
        }
        let saved = self.save(&object, &stored, &plan).await;
        if saved.is_ok() {
            self.start(&object, plan.start);
        }

        let within = plan.wake_at.map(|time| {
            Duration::try_from(Timestamp::now().duration_until(time)).unwrap_or_default()
        });
        let warning = match (object.body(), unrecorded) {
            (Err(why), _) if is_served != Match::No => Some((
                "Undecodable",
                format!("No handler can run until {} is corrected", why.path()),
            )),
            (_, Some(error)) => Some((
                "DebtNotRecorded",
                format!(
                    "The debt cannot be stored, so its cleanup is lost if the operator restarts: {error}"
                ),
            )),
            _ if stored == Stored::Newer => Some((
                "ProgressTooNew",
                "A later release of the operator has handled this object; upgrade the operator"
                    .to_owned(),
            )),
            _ => None,
        };
        if let Some((reason, note)) = warning {
            self.term.recorder().publish(&object, &Event::warning("Handle", reason, note)).await;
        }
        match saved {
            Ok(()) => within.map_or(Next::Idle, Next::After),
            Err(error) => {
                if !error.is_conflict() && !error.is_not_found() {
                    tracing::warn!(%error, "cannot write the finalizer or the progress annotation; retrying");
                }
                Next::Retry { within }
            }
        }
    }

    fn stored_progress(&self, object: &Object<K>) -> Stored {
        let annotations = object.meta().annotations.as_ref();
        let annotation = annotations.and_then(|all| all.get(&self.term.shared().domain.progress()));
        Stored::read(annotation.map(String::as_str), object.uid())
    }

    /// Plans, and stops the tasks that must stop. Returns `None` if the object is gone by now, or
    /// has never been served.
    fn decide(&self, object: &Arc<Object<K>>, stored: &Stored) -> Option<Plan> {
        let (registered, shared) = (&self.handlers.registered, self.term.shared());
        let overall = self.handlers.filter.test(object);
        let is_untouched =
            *stored == Stored::Nothing && Hold::of(object.meta(), &shared.domain).is_none();
        if overall == Match::No
            && is_untouched
            && !self.tasks.lock().entries.contains_key(object.uid())
        {
            return None;
        }
        let test = |filter: &super::Filter<K>| {
            if overall == Match::No { overall } else { overall.min(filter.test(object)) }
        };
        let matches: Vec<_> = registered.iter().map(|it| test(&it.handler.filter)).collect();
        let compares = registered.iter().any(|it| match it.role {
            Role::Timer(schedule) => schedule.minds_changes(),
            ref role => matches!(role, Role::Update | Role::Field(_) | Role::Reconcile),
        });
        let json = object
            .body()
            .ok()
            .filter(|_| compares)
            .and_then(|body| serde_json::to_value(body).ok());
        let deadline = object.meta().deletion_timestamp.as_ref().map(|since| {
            // A panic that ended the reconcile would leave the finalizer on for ever.
            let own =
                self.handlers.deadline.as_ref().and_then(|of| {
                    catch_unwind(AssertUnwindSafe(|| of(object.meta()))).ok().flatten()
                });
            since
                .0
                .checked_add(own.unwrap_or(shared.config.finalizer_deadline))
                .unwrap_or(Timestamp::MAX)
        });

        let mut tasks = self.tasks.lock();
        // Checked under the lock, so that an entry is never made after its removal.
        self.objects.get(object.uid())?;
        let now = Timestamp::now();
        let entry = tasks.entries.entry(object.uid().clone()).or_insert_with(|| Entry::new(stored));
        entry.observe(object, json.as_ref());
        entry.collect_ended(registered, object.uid(), stored, now);
        let candidates =
            registered.iter().zip(matches).enumerate().map(|(index, (it, matches))| Candidate {
                name: &it.handler.name,
                role: &it.role,
                holds_finalizer: it.handler.holds_finalizer,
                keeps_old: it.handler.keeps_old,
                matches,
                activity: entry.activity(index),
            });
        let plan = plan::plan(&Situation {
            uid: object.uid(),
            handlers: candidates.collect(),
            json: json.as_ref(),
            deadline,
            hold: Hold::of(object.meta(), &shared.domain),
            progress: entry.progress(stored),
            resuming: entry.resuming(),
            reconciled: &entry.reconciled,
            child_changes: entry.child_changes,
            mode: self.term.finalizers(),
            now,
        });
        plan.stop.iter().for_each(|(index, reason)| entry.stop(*index, *reason));
        Some(plan)
    }

    async fn save(&self, object: &Object<K>, stored: &Stored, plan: &Plan) -> Result<(), ApiError> {
        let domain = &self.term.shared().domain;
        let (ours, held) =
            (Hold::ALL.map(|hold| hold.name(domain)), Hold::of(object.meta(), domain));
        let mut released = None;
        if held.is_some() && plan.hold.is_none() {
            released = self.objects.remove_finalizers(object, &ours).await?;
            self.report_release(object, &plan.skipped).await;
            if released.is_none() {
                return Ok(());
            }
        }
        let object = released.as_deref().unwrap_or(object);

        let mut metadata = serde_json::Map::new();
        if let Some(hold) = plan.hold.filter(|hold| Some(*hold) != held) {
            // Replacing the whole list is safe, since the patch is conditional on the `resourceVersion`.
            let theirs =
                object.meta().finalizers.iter().flatten().filter(|name| !ours.contains(name));
            metadata.insert(
                "finalizers".to_owned(),
                theirs.cloned().chain([hold.name(domain)]).collect(),
            );
        }
        let differs = |progress: &&Progress| !matches!(stored, Stored::Progress(stored) if stored == *progress);
        if let Some(progress) = plan.progress.as_ref().filter(differs) {
            metadata.insert(
                "annotations".to_owned(),
                json!({domain.progress(): serde_json::to_string(progress)?}),
            );
        }
        if !metadata.is_empty() {
            self.objects.patch(object, Value::from_iter([("metadata", metadata)])).await?;
        }
        if let Some(entry) = self.tasks.lock().entries.get_mut(object.uid()) {
            entry.saved();
        }
        Ok(())
    }

    async fn report_release(&self, object: &Object<K>, skipped: &[String]) {
        let cause = match skipped {
            _ if !object.is_deleting() => "unneeded",
            [] => "finished",
            _ => "skipped",
        };
        self.term.shared().metrics.count_release(self.objects.kind(), cause);
        if !skipped.is_empty() {
            let note = format!("Removed the finalizer without waiting for {}", skipped.join(", "));
            self.term.recorder().publish(object, &finalizer::skipped(note)).await;
        }
    }

    fn start(&self, object: &Object<K>, starts: Vec<Start>) {
        let mut tasks = self.tasks.lock();
        // Checked under the lock, so that nothing starts after everything has been stopped.
        let Some(entry) =
            tasks.entries.get_mut(object.uid()).filter(|_| self.term.stop_reason().is_none())
        else {
            return;
        };
        for Start { handler, failures, target, field, old } in starts {
            let Some(latest) = entry.latest() else { return };
            let registered = self.handlers.registered[handler].clone();
            let _span = tracing::info_span!("handler", name = registered.handler.name).entered();
            let (trigger, uid, name) =
                (self.trigger.clone(), object.uid().clone(), registered.handler.name.clone());
            let metrics = self.term.shared().metrics.clone();
            let on_change = move |state: &TaskState| {
                if *state == TaskState::Abandoned {
                    tracing::warn!("abandoning a task that blocks its thread");
                    metrics.count_run(&name, "abandoned");
                }
                trigger.wake(&uid);
            };
            let work = |supervisor: crate::task::Supervisor| {
                let (objects, state, term) =
                    (self.objects.clone(), self.handlers.state.clone(), self.term.clone());
                let (stop, field) = (supervisor.stop.clone(), field.map(Arc::new));
                run::run(
                    registered,
                    Context {
                        latest,
                        objects,
                        state,
                        term,
                        stop,
                        failures,
                        field,
                        old: old.map(Arc::new),
                    },
                    supervisor,
                )
            };
            entry.started(handler, Started { task: Task::spawn(work, on_change), target });
        }
    }
}
