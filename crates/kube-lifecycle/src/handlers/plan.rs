//! Decides, for one object, what runs, what stops and which finalizer it has. No I/O and no clock.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::filter::Match;
use super::progress::{Progress, Record, Seen, Stored};
use super::{FieldChange, Role};
use crate::finalizer::Hold;
use crate::{Finalizers, StopReason, Uid};

/// How often a reconcile handler runs with no change, to mend what no watch shows.
const RESYNC_SECONDS: i64 = 300;

/// The inputs to the plan for one object.
pub(super) struct Situation<'a> {
    pub(super) uid: &'a Uid,
    pub(super) handlers: Vec<Candidate<'a>>,
    /// The object, if it decodes and any handler compares it with an earlier state.
    pub(super) json: Option<&'a Value>,
    /// When the finalizer must be removed, for an object that is being deleted.
    pub(super) deadline: Option<Timestamp>,
    pub(super) hold: Option<Hold>,
    pub(super) progress: Stored,
    /// The resume handlers' records, which last only for this term. `None` if the object is new to
    /// the operator.
    pub(super) resuming: Option<&'a BTreeMap<String, Record>>,
    /// The reconcile handlers' records, which also last only for this term.
    pub(super) reconciled: &'a BTreeMap<String, Record>,
    /// How often a child of the object has changed in this term.
    pub(super) child_changes: u64,
    pub(super) mode: Finalizers,
    pub(super) now: Timestamp,
}

/// One handler, and its state for this object.
pub(super) struct Candidate<'a> {
    pub(super) name: &'a str,
    pub(super) role: &'a Role,
    pub(super) holds_finalizer: bool,
    pub(super) keeps_old: bool,
    pub(super) matches: Match,
    pub(super) activity: Activity,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Activity {
    Idle,
    Running,
    /// Still alive, but no longer waited for.
    Abandoned,
    /// A daemon or timer that has ended for good.
    Retired,
}

/// What to do for one object. Handlers are identified by their index.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Plan {
    pub(super) stop: Vec<(usize, StopReason)>,
    /// The finalizer that the object should have. It and `progress` are stored before anything starts.
    pub(super) hold: Option<Hold>,
    pub(super) progress: Option<Progress>,
    pub(super) start: Vec<Start>,
    /// The handlers that had not finished when the finalizer was removed.
    pub(super) skipped: Vec<String>,
    pub(super) wake_at: Option<Timestamp>,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Start {
    pub(super) handler: usize,
    pub(super) failures: u32,
    /// What an update or field handler will have seen once it finishes.
    pub(super) target: Option<Seen>,
    pub(super) field: Option<FieldChange>,
    /// The object as an update handler last saw it.
    pub(super) old: Option<Value>,
}

pub(super) fn plan(situation: &Situation) -> Plan {
    match situation.deadline {
        None => situation.plan_life(),
        Some(deadline) => situation.plan_deletion(deadline),
    }
}

impl Candidate<'_> {
    fn is_alive(&self) -> bool {
        matches!(self.activity, Activity::Running | Activity::Abandoned)
    }

    fn keeps_progress(&self) -> bool {
        matches!(
            self.role,
            Role::Create | Role::Update | Role::Field(_) | Role::Resume | Role::Reconcile
        )
    }
}

impl Situation<'_> {
    fn plan_life(&self) -> Plan {
        let mut plan =
            Plan { hold: self.wanted_hold(), progress: self.tidied_progress(), ..Plan::default() };
        for (index, handler) in self.handlers.iter().enumerate() {
            match (handler.matches, handler.activity) {
                (Match::No, Activity::Running) => plan.stop.push((index, StopReason::Unmatched)),
                (Match::Yes, Activity::Idle) if handler.role.is_background() => {
                    plan.start.push(Start { handler: index, ..Start::default() });
                }
                _ => {}
            }
        }
        if let Some(progress) = plan.progress.clone() {
            let pending = self
                .handlers
                .iter()
                .enumerate()
                .filter(|(_, handler)| handler.matches == Match::Yes);
            self.start_one(
                pending.filter_map(|(index, handler)| self.pending(index, handler, &progress)),
                &mut plan,
            );
        }
        plan
    }

    fn plan_deletion(&self, deadline: Timestamp) -> Plan {
        let progress =
            if let Stored::Progress(progress) = &self.progress { Some(progress) } else { None };
        let record =
            |handler: &Candidate| progress.and_then(|progress| progress.handlers.get(handler.name));
        let is_owed = |handler: &Candidate| {
            *handler.role == Role::Delete
                && handler.matches != Match::No
                && !record(handler).is_some_and(|it| it.done)
        };
        let can_run =
            |handler: &Candidate| handler.matches == Match::Yes && self.progress != Stored::Newer;
        let is_overdue = self.now >= deadline;

        let mut plan = Plan {
            progress: progress.cloned(),
            wake_at: (!is_overdue).then_some(deadline),
            ..Plan::default()
        };
        let running = self
            .handlers
            .iter()
            .enumerate()
            .filter(|(_, handler)| handler.activity == Activity::Running);
        plan.stop = running
            .filter(|(_, it)| is_overdue || *it.role != Role::Delete)
            .map(|(index, _)| (index, StopReason::Deleted))
            .collect();
        // A daemon that still ran could recreate what a delete handler has just removed.
        if !is_overdue && plan.stop.is_empty() {
            let owed = self
                .handlers
                .iter()
                .enumerate()
                .filter(|(_, handler)| is_owed(handler) && can_run(handler));
            self.start_one(
                owed.map(|(handler, it)| (Start { handler, ..Start::default() }, record(it))),
                &mut plan,
            );
        }

        let is_awaited = |handler: &Candidate| {
            handler.activity == Activity::Running
                || (handler.holds_finalizer && is_owed(handler) && can_run(handler))
        };
        let is_busy = !plan.start.is_empty() || self.handlers.iter().any(is_awaited);
        if !is_overdue && self.mode != Finalizers::None && is_busy {
            plan.hold = self.hold;
        } else if self.hold.is_some() {
            let undone = self.handlers.iter().filter(|handler| {
                handler.is_alive() || (handler.holds_finalizer && is_owed(handler))
            });
            plan.skipped =
                undone.map(|handler| self.describe_undone(handler, record(handler))).collect();
        }
        plan
    }

    fn wanted_hold(&self) -> Option<Hold> {
        let wants = |handler: &Candidate| {
            let hold = match handler.role {
                Role::Delete => Hold::Cleanup,
                role if role.is_background() && handler.activity != Activity::Retired => {
                    Hold::Daemons
                }
                _ => return None,
            };
            match handler.matches {
                Match::Yes => Some(hold),
                Match::Unknown => self.hold.min(Some(hold)),
                Match::No => (handler.activity == Activity::Running).then_some(hold),
            }
        };
        let holders = self.handlers.iter().filter(|handler| handler.holds_finalizer);
        holders.filter_map(wants).max().filter(|_| self.mode != Finalizers::None)
    }

    /// The progress to store: with a starting point for each update and field handler, and without
    /// the records that have served their purpose.
    fn tidied_progress(&self) -> Option<Progress> {
        let is_served = self
            .handlers
            .iter()
            .any(|handler| handler.keeps_progress() && handler.matches == Match::Yes);
        let mut progress = match &self.progress {
            Stored::Progress(progress) => progress.clone(),
            Stored::Nothing if is_served => Progress::new(self.uid),
            Stored::Nothing | Stored::Newer => return None,
        };
        if !is_served {
            return Some(progress);
        }
        let creators = || self.handlers.iter().filter(|handler| *handler.role == Role::Create);
        let is_done = |handler: &Candidate| {
            progress.handlers.get(handler.name).is_some_and(|record| record.done)
        };
        progress.created |= creators().all(|handler| {
            is_done(handler) || (handler.matches == Match::No && !handler.is_alive())
        });
        for handler in &self.handlers {
            if *handler.role == Role::Create && progress.created {
                progress.handlers.remove(handler.name);
            } else if let Some(target) = self.target(handler) {
                progress
                    .handlers
                    .entry(handler.name.to_owned())
                    .or_default()
                    .seen
                    .get_or_insert(target);
            }
        }
        Some(progress)
    }

    /// The run that a matching handler still needs, if any, with the handler's record.
    fn pending<'p>(
        &'p self,
        index: usize,
        handler: &Candidate,
        progress: &'p Progress,
    ) -> Option<(Start, Option<&'p Record>)> {
        let start = Start { handler: index, ..Start::default() };
        let record = progress.handlers.get(handler.name);
        let unfinished = |record: Option<&'p Record>| {
            (!record.is_some_and(|record| record.done)).then_some(record)
        };
        match handler.role {
            Role::Create if !progress.created => Some((start, unfinished(record)?)),
            _ if !progress.created => None,
            Role::Resume => Some((start, unfinished(self.resuming?.get(handler.name))?)),
            Role::Reconcile => {
                let period = self.now.as_second() / RESYNC_SECONDS;
                let target = Seen::Value(json!([
                    Seen::users_digest(self.json?),
                    self.child_changes,
                    period
                ]));
                let record = self.reconciled.get(handler.name);
                let is_done =
                    |it: &Record| it.seen.as_ref() == Some(&target) && it.failing.is_none();
                (!record.is_some_and(is_done))
                    .then_some((Start { target: Some(target), ..start }, record))
            }
            Role::Update | Role::Field(_) => {
                let (record, target) = (record?, self.target(handler)?);
                // A failed run may have done half its work, so it runs again even if the edit is undone.
                if record.seen.as_ref() == Some(&target) && record.failing.is_none() {
                    return None;
                }
                let old = if let Some(Seen::Value(old)) = &record.seen {
                    Some(old.clone())
                } else {
                    None
                };
                let start = match self.field(handler).cloned() {
                    Some(new) => Start { field: Some(FieldChange { old, new }), ..start },
                    None => Start { old, ..start },
                };
                Some((Start { target: Some(target), ..start }, Some(record)))
            }
            _ => None,
        }
    }

    /// Starts whichever handler is due and has failed least, unless one is running.
    fn start_one<'r>(
        &self,
        pending: impl Iterator<Item = (Start, Option<&'r Record>)>,
        plan: &mut Plan,
    ) {
        let is_at_work = |handler: &Candidate| {
            !handler.role.is_background() && handler.activity == Activity::Running
        };
        if self.handlers.iter().any(is_at_work) {
            return;
        }
        let mut due = Vec::new();
        for (start, record) in pending.filter(|(start, _)| !self.handlers[start.handler].is_alive())
        {
            match record.and_then(|record| record.failing.as_ref()).map(|failing| failing.retry_at)
            {
                Some(time) if time > self.now => {
                    plan.wake_at = Some(plan.wake_at.map_or(time, |other| other.min(time)))
                }
                _ => due.push(Start { failures: record.map_or(0, Record::failures), ..start }),
            }
        }
        plan.start.extend(due.into_iter().min_by_key(|start| start.failures));
    }

    fn target(&self, handler: &Candidate) -> Option<Seen> {
        match handler.role {
            Role::Update if handler.keeps_old => self.json.map(Seen::old_object),
            Role::Update => self.json.map(Seen::users_digest),
            _ => self.field(handler).map(Seen::field),
        }
    }

    fn field(&self, handler: &Candidate) -> Option<&Value> {
        let Role::Field(pointer) = handler.role else { return None };
        Some(self.json?.pointer(pointer).unwrap_or(&Value::Null))
    }

    fn describe_undone(&self, handler: &Candidate, record: Option<&Record>) -> String {
        let why = match (handler.activity, record.and_then(|record| record.failing.as_ref())) {
            (Activity::Abandoned, _) => "abandoned".to_owned(),
            (_, Some(failing)) => format!("last error: {}", failing.error),
            (Activity::Running, _) => "still running".to_owned(),
            _ if handler.matches == Match::Unknown => {
                "the object cannot be decoded or filtered".to_owned()
            }
            _ if self.progress == Stored::Newer => "a later release stored its progress".to_owned(),
            _ => "not run".to_owned(),
        };
        format!("{} ({why})", handler.name)
    }
}

#[cfg(test)]
mod tests;
