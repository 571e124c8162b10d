//! What the status and the events say about expiry.

use jiff::{SignedDuration, Timestamp};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, ObjectMeta};
use rayward_api::{Problem, keys};

use super::{Cause, Deadline, Expiry, Halt, OnExpiry, Record, is_owned};
use crate::Event;
use crate::cluster::PollResult;
use crate::conditions::{self, Conditions};
use crate::parent::annotation;

/// The condition that is true while a warning stands.
pub const EXPIRING: &str = "Expiring";
/// The condition that is true while nothing runs on a cluster that has an idle timeout.
pub const IDLE: &str = "Idle";
/// The reason of [`IDLE`] while Ray does not say what runs.
pub const RAY_NOT_ANSWERING: &str = "RayNotAnswering";
/// The condition that is true while expiry keeps a cluster suspended.
pub const EXPIRED: &str = "Expired";
const INVALID: &str = "InvalidExpiry";
const WOULD_EXPIRE: &str = "WouldExpire";
/// The conditions that a person should hear of when they become true.
pub const NOTICES: [&str; 4] = [EXPIRING, EXPIRED, INVALID, WOULD_EXPIRE];

impl Expiry<'_> {
    /// Sets the conditions from the stored record, and returns the time of expiry.
    pub(in crate::cluster) fn report(&self, conditions: &mut Conditions) -> Option<Timestamp> {
        let metadata = &self.planner.cluster.metadata;
        let problems: Vec<_> = self.limits.problems.iter().map(Problem::to_string).collect();
        let problems = problems.join(". ");
        conditions.flag(INVALID, (!problems.is_empty()).then_some((INVALID, &problems)));
        match self.stored.suspended.as_ref().zip(why_suspended(metadata)) {
            Some((suspended, why)) => {
                conditions.set(EXPIRED, true, &suspended.cause.reason(), &why)
            }
            None => conditions.remove(EXPIRED),
        }
        match self.dry_run_deadline() {
            Some((deadline, action)) => {
                let (due, done, since) = (deadline.due, participle(action), deadline.since());
                let message = format!(
                    "without dryRun in the operator's policy, the cluster would be {done} at {due}: {since}"
                );
                conditions.set(
                    WOULD_EXPIRE,
                    due <= self.planner.now,
                    &deadline.cause.reason(),
                    &message,
                );
            }
            None => conditions.remove(WOULD_EXPIRE),
        }
        self.report_idleness(conditions);

        let end = |it: &Deadline| self.warning(it).map_or(it.due, |warning| warning.end);
        let deadlines = self.deadlines(&self.limits, &self.stored);
        let first = deadlines.iter().min_by_key(|it| end(it));
        let warned =
            deadlines.iter().filter(|it| self.warning(it).is_some()).min_by_key(|it| end(it));
        match (warned.or(first), self.why_no_deadline()) {
            (Some(deadline), _) => {
                let (done, since, remedy) =
                    (participle(self.limits.action), deadline.since(), deadline.remedy());
                let message =
                    format!("the cluster will be {done} at {}: {since}{remedy}", end(deadline));
                conditions.set(EXPIRING, warned.is_some(), &deadline.cause.reason(), &message);
            }
            (None, Some((reason, message))) => conditions.set(EXPIRING, false, reason, message),
            (None, None) => conditions.remove(EXPIRING),
        }
        first.map(end)
    }

    fn why_no_deadline(&self) -> Option<(&'static str, &'static str)> {
        let metadata = &self.planner.cluster.metadata;
        let is_annotated = [keys::MAX_AGE, keys::IDLE_TIMEOUT]
            .iter()
            .any(|key| annotation(metadata, key).is_some());
        match self.halt() {
            _ if is_annotated && is_owned(metadata) => Some((
                "LeftToOwner",
                "max-age and idle-timeout have no effect on the cluster of a RayJob or RayService",
            )),
            _ if self.limits.by_cause.is_empty() => None,
            Some(Halt::Paused) => {
                Some(("Paused", "the cluster does not expire while it is paused"))
            }
            Some(Halt::Suspended) => {
                Some(("Suspended", "the cluster does not expire while its spec suspends it"))
            }
            None => None,
        }
    }

    fn report_idleness(&self, conditions: &mut Conditions) {
        match (&self.stored.idle, self.answer()) {
            _ if self.idle_timeout().is_none() || self.head.is_none() => conditions.remove(IDLE),
            (Some(idle), _) => {
                let message = "the cluster has no driver, job, Serve application or detached actor";
                conditions.set(IDLE, true, "NoWork", message);
                conditions.backdate(IDLE, idle.since);
            }
            (None, PollResult::Busy(work)) => {
                conditions.set(IDLE, false, work, "the cluster is in use")
            }
            (None, PollResult::Unreachable) => conditions.set(
                IDLE,
                false,
                RAY_NOT_ANSWERING,
                "Ray's dashboard does not say what runs, so the cluster counts as busy",
            ),
            // The stored condition stands until Ray's first answer.
            (None, _) if !conditions::is_true(conditions.list, IDLE) => {}
            (None, _) => conditions.remove(IDLE),
        }
    }
}

impl Cause {
    fn reason(self) -> String {
        format!("{self:?}")
    }
}

impl Deadline {
    /// Says which limit this is.
    pub(super) fn since(&self) -> String {
        let length = SignedDuration::try_from(self.limit.length).unwrap_or(SignedDuration::MAX);
        match self.cause {
            Cause::MaxAge => format!("its maximum age is {length:#}"),
            Cause::IdleTimeout => format!("it may be idle for {length:#}"),
            Cause::FinishedJobTTL => format!("a finished job may keep its cluster for {length:#}"),
        }
    }

    fn remedy(&self) -> String {
        match self.cause.key() {
            _ if self.limit.is_cap => {
                ", which is the most that the operator's policy allows".to_owned()
            }
            Some(key) => format!("; to keep it, raise the annotation {key}"),
            None => "; to keep it, give the RayJob a deletionStrategy".to_owned(),
        }
    }
}

fn participle(action: OnExpiry) -> &'static str {
    match action {
        OnExpiry::Suspend => "suspended",
        OnExpiry::Delete => "deleted",
    }
}

/// Says why an expired cluster is suspended, and how to resume it.
pub(in crate::cluster) fn why_suspended(cluster: &ObjectMeta) -> Option<String> {
    let cause = Record::stored_on(cluster).suspended?.cause;
    let what = if cause == Cause::IdleTimeout {
        "was idle for too long"
    } else {
        "has reached its maximum age"
    };
    Some(format!(
        "the cluster {what}; to resume it, raise the annotation {}, or remove {}",
        cause.key()?,
        keys::EXPIRY
    ))
}

/// A Warning event for each of the [`NOTICES`] that is new or has changed.
pub(in crate::cluster) fn events(before: &[Condition], after: &[Condition]) -> Vec<Event> {
    let event = |kind| {
        let holds = |it: &&Condition| it.status == "True";
        let new = conditions::find(after, kind).filter(holds)?;
        let old = conditions::find(before, kind).filter(holds);
        old.is_none_or(|old| old.message != new.message)
            .then(|| Event::warning("Expire", kind, &new.message))
    };
    NOTICES.into_iter().filter_map(event).collect()
}
