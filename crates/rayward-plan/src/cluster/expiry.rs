//! Ends a cluster that is too old, has been idle for too long, or has outlived its job.
//!
//! A cluster expires only after a stored warning has stood for the whole warning time. So a new
//! policy, a lowered limit or a long outage of the operator never ends one at once.

mod limits;
mod record;
mod report;

use std::time::Duration;

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use rayward_api::Problem;

use self::limits::{Cause, Limit, Limits};
pub use self::limits::{FinishedJob, expiry_problems};
use self::record::{Idle, Record, Suspended, Warning};
pub use self::report::{EXPIRED, EXPIRING, IDLE, NOTICES, RAY_NOT_ANSWERING};
pub(super) use self::report::{events, why_suspended};
use super::members::Members;
use super::suspension::Suspension;
use super::{Observed, Plan, Planner, PollRequest, PollResult};
use crate::expiry_policy::OnExpiry;
use crate::parent::{annotation, is_queued};
use crate::{ExpiryPolicy, Part, Write, conditions, pause};

const QUICKEST_POLL: Duration = Duration::from_secs(1);
const SLOWEST_POLL: Duration = Duration::from_mins(1);

pub(super) struct Expiry<'a> {
    planner: &'a Planner<'a>,
    observed: &'a Observed<'a>,
    stored: Record,
    limits: Limits,
    /// The limits that a policy with `dryRun` would set.
    dry_run: Option<Limits>,
    /// The UID and the restarts of a ready head, if its idleness matters.
    head: Option<(String, i32)>,
}

/// Why no limit is enforced for now.
#[derive(Clone, Copy)]
enum Halt {
    Paused,
    /// The spec suspends the cluster, as it does until Kueue admits it.
    Suspended,
}

/// The time at which one limit is reached.
#[derive(Clone, Copy)]
struct Deadline {
    cause: Cause,
    limit: Limit,
    due: Timestamp,
}

/// Whether a cluster has expired, and is to have no pods.
pub fn has_expired(cluster: &ObjectMeta) -> bool {
    Record::stored_on(cluster).suspended.is_some()
}

impl<'a> Expiry<'a> {
    pub(super) fn of(planner: &'a Planner, observed: &'a Observed, members: &Members) -> Self {
        let metadata = &planner.cluster.metadata;
        let under = |policy: &ExpiryPolicy| match observed.finished_job {
            Some(job) => Limits::after_job(job, policy),
            None if is_owned(metadata) => Limits::default(),
            None => Limits::of_cluster(metadata, policy),
        };
        let (limits, dry_run) = match find_policy(planner, observed) {
            Ok(Some(policy)) if policy.dry_run => {
                (under(&ExpiryPolicy::default()), Some(under(policy)))
            }
            Ok(Some(policy)) => (under(policy), None),
            Ok(None) => (under(&ExpiryPolicy::default()), None),
            Err(problem) => {
                let mut limits = under(&ExpiryPolicy::default());
                limits.problems.push(problem);
                (limits, None)
            }
        };
        let head = members.head().filter(|it| it.is_live() && it.pod.is_ready());
        let head = head.filter(|_| Suspension::of(planner) == Suspension::Off);
        let head = head.map(|it| (it.pod.uid().to_owned(), it.pod.restarts()));
        Self { planner, observed, stored: Record::stored_on(metadata), limits, dry_run, head }
    }

    /// Polls Ray if idleness matters, keeps the record, and deletes a cluster that has expired.
    pub(super) fn plan(&self, plan: &mut Plan) {
        let (metadata, now) = (&self.planner.cluster.metadata, self.planner.now);
        plan.polls.extend(self.poll());
        let suspended = self.stored.suspended.as_ref().filter(|it| self.stays_suspended(it));
        let suspended = suspended.map(|it| self.suspension(it.cause));
        let mut record = Record { idle: self.idle(), warnings: Vec::new(), suspended };
        for deadline in self.deadlines(&self.limits, &record) {
            let lead = self.limits.warning_time(deadline.limit.length);
            let start = deadline.due.saturating_sub(lead).unwrap_or(Timestamp::MIN);
            // The operator may have stopped before it could show a warning that it had stored.
            let was_shown = |it: &Warning| {
                now < it.end || conditions::is_true(self.planner.conditions(), EXPIRING)
            };
            let warning = match self.warning(&deadline).filter(was_shown) {
                Some(warning) => warning,
                None if now < start => {
                    plan.wake_by(start);
                    continue;
                }
                None => {
                    let Deadline { cause, due, limit } = deadline;
                    // A cluster that is long past a short limit gets a warning that suits its age.
                    let overdue = Duration::try_from(now.duration_since(due)).unwrap_or_default();
                    let lead = self.limits.warning_time(limit.length.saturating_add(overdue));
                    Warning {
                        cause,
                        due,
                        action: self.limits.action,
                        end: due.max(after(now, lead)),
                    }
                }
            };
            record.warnings.push(warning);
            if now < warning.end {
                plan.wake_by(warning.end);
            } else if self.is_confirmed(&warning) {
                if warning.action == OnExpiry::Delete {
                    return plan.writes.push(Write::delete(
                        Part::Cluster,
                        metadata,
                        deadline.since(),
                    ));
                }
                record.suspended.get_or_insert(self.suspension(warning.cause));
            }
        }
        if let Some((deadline, _)) = self.dry_run_deadline().filter(|(it, _)| now < it.due) {
            plan.wake_by(deadline.due);
        }
        if record != self.stored {
            plan.writes.push(record.store_on(metadata));
        }
    }

    fn halt(&self) -> Option<Halt> {
        let cluster = self.planner.cluster;
        if pause::is_paused(&cluster.metadata) {
            Some(Halt::Paused)
        } else if self.stored.suspended.is_some() && is_queued(&cluster.metadata) {
            // Kueue has set `suspend` only because the cluster expired.
            None
        } else {
            cluster.spec.is_suspended().then_some(Halt::Suspended)
        }
    }

    fn deadlines(&self, limits: &Limits, record: &Record) -> Vec<Deadline> {
        let is_done = record.suspended.is_some() && limits.action == OnExpiry::Suspend;
        if is_done || self.halt().is_some() {
            return Vec::new();
        }
        limits
            .by_cause
            .iter()
            .filter_map(|(cause, limit)| self.deadline(*cause, *limit, record))
            .collect()
    }

    fn deadline(&self, cause: Cause, limit: Limit, record: &Record) -> Option<Deadline> {
        let start = match cause {
            Cause::MaxAge => self.planner.cluster.metadata.creation_timestamp.as_ref()?.0,
            Cause::IdleTimeout => record.idle.as_ref()?.since,
            Cause::FinishedJobTTL => self.observed.finished_job?.end,
        };
        Some(Deadline { cause, limit, due: after(start, limit.length) })
            .filter(|it| it.due < Timestamp::MAX)
    }

    /// The first deadline under a policy with `dryRun`, and what would be done then.
    fn dry_run_deadline(&self) -> Option<(Deadline, OnExpiry)> {
        let limits = self.dry_run.as_ref().filter(|it| **it != self.limits)?;
        let first = self.deadlines(limits, &self.stored).into_iter().min_by_key(|it| it.due)?;
        Some((first, limits.action))
    }

    /// The stored warning of this deadline.
    fn warning(&self, deadline: &Deadline) -> Option<Warning> {
        let key = (deadline.cause, deadline.due, self.limits.action);
        self.stored.warnings.iter().copied().find(|it| (it.cause, it.due, it.action) == key)
    }

    /// An idle cluster ends only if Ray was still idle after the warning had run out.
    fn is_confirmed(&self, warning: &Warning) -> bool {
        warning.cause != Cause::IdleTimeout
            || matches!(self.answer(), PollResult::Idle { asked_at, .. } if *asked_at >= warning.end)
    }

    /// Only an edit of the cluster's own annotation resumes it. A change of policy would otherwise
    /// start every forgotten cluster at once.
    fn stays_suspended(&self, Suspended { cause, annotation }: &Suspended) -> bool {
        let limit = self.limits.by_cause.get(cause).filter(|_| *cause == Cause::MaxAge);
        let deadline = limit.and_then(|limit| self.deadline(*cause, *limit, &self.stored));
        self.annotation_of(*cause) == annotation.as_deref()
            || !self.limits.problems.is_empty()
            || deadline.is_some_and(|it| it.due <= self.planner.now)
    }

    fn suspension(&self, cause: Cause) -> Suspended {
        Suspended { cause, annotation: self.annotation_of(cause).map(str::to_owned) }
    }

    fn annotation_of(&self, cause: Cause) -> Option<&str> {
        annotation(&self.planner.cluster.metadata, cause.key()?)
    }

    fn idle_timeout(&self) -> Option<Duration> {
        let all = [&self.limits].into_iter().chain(&self.dry_run);
        all.filter_map(|it| Some(it.by_cause.get(&Cause::IdleTimeout)?.length)).min()
    }

    /// The request to ask Ray. Its key names the head, so that no earlier head's answer is used.
    fn poll(&self) -> Option<(String, PollRequest)> {
        let interval = (self.idle_timeout()? / 10).clamp(QUICKEST_POLL, SLOWEST_POLL);
        let (uid, restarts) = self.head.as_ref()?;
        let access = self.planner.blueprint.as_ref().ok()?.dashboard_access()?;
        Some((format!("usage/{uid}/{restarts}"), PollRequest::Usage(access, interval)))
    }

    fn answer(&self) -> &PollResult {
        self.poll().map_or(&PollResult::Unreachable, |(key, _)| {
            self.observed.polls.get(&key).unwrap_or(&PollResult::Pending)
        })
    }

    /// The idle period that the cluster is in.
    fn idle(&self) -> Option<Idle> {
        let head = self.head.clone()?;
        let stored = self.stored.idle.clone().filter(|it| it.head == head);
        match *self.answer() {
            // The operator has restarted, and the first answer will show whether anything ran meanwhile.
            PollResult::Pending => stored,
            PollResult::Idle { jobs, actors, .. } => {
                let same = stored.filter(|it| (it.jobs, it.actors) == (jobs, actors));
                Some(same.unwrap_or(Idle { since: self.planner.now, head, jobs, actors }))
            }
            _ => None,
        }
    }
}

fn find_policy<'p>(
    planner: &Planner<'p>,
    observed: &Observed,
) -> Result<Option<&'p ExpiryPolicy>, Problem> {
    for policy in &planner.settings.expiry_policies {
        let unknown = || {
            Problem::new(
                "expiryPolicies",
                "the operator cannot read this namespace's labels, so no policy applies",
                "let it list and watch Namespaces",
            )
        };
        if !policy.has_selector() || policy.selects(observed.namespace_labels.ok_or_else(unknown)?)
        {
            return Ok(Some(policy));
        }
    }
    Ok(None)
}

/// Whether a RayJob or a RayService decides how long the cluster lives.
fn is_owned(cluster: &ObjectMeta) -> bool {
    cluster
        .owner_references
        .iter()
        .flatten()
        .any(|it| ["RayJob", "RayService"].contains(&&*it.kind))
}

/// Adds a length to a time, and rounds up to the whole seconds that Kubernetes keeps.
fn after(start: Timestamp, length: Duration) -> Timestamp {
    let seconds = length.as_secs().saturating_add((length.subsec_nanos() > 0).into());
    start.checked_add(Duration::from_secs(seconds)).unwrap_or(Timestamp::MAX)
}
