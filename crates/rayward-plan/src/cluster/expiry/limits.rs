//! Which limits a cluster has, from its annotations and its namespace's policy.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use rayward_api::job::JobDeploymentStatus as State;
use rayward_api::{Problem, RayJob, keys};
use serde::{Deserialize, Serialize};

use crate::ExpiryPolicy;
use crate::expiry_policy::{Bounds, Length, OnExpiry};
use crate::parent::annotation;

const WARNING_TIME: Duration = Duration::from_hours(24);
/// The length of `never`, which only a cap cuts short.
const NEVER: Duration = Duration::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Cause {
    MaxAge,
    IdleTimeout,
    FinishedJobTTL,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Limit {
    pub(super) length: Duration,
    /// Whether the policy allows no more than this.
    pub(super) is_cap: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Limits {
    pub(super) by_cause: BTreeMap<Cause, Limit>,
    pub(super) action: OnExpiry,
    pub(super) problems: Vec<Problem>,
    warning_time: Duration,
}

/// The RayJob that owns a cluster, once it has finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FinishedJob {
    pub(super) end: Timestamp,
    /// Whether its spec says what becomes of the cluster, so that no default applies.
    has_own_rule: bool,
}

impl FinishedJob {
    /// Returns `None` for a job that has not finished.
    pub fn of(job: &RayJob) -> Option<Self> {
        let status = job.status.as_ref()?;
        let has_own_rule = job.spec.has_deletion_rule();
        matches!(status.job_deployment_status, Some(State::Complete | State::Failed))
            .then_some(Self { end: status.end_time.as_ref()?.0, has_own_rule })
    }
}

impl Cause {
    /// The annotation that sets this limit.
    pub(super) fn key(self) -> Option<&'static str> {
        match self {
            Self::MaxAge => Some(keys::MAX_AGE),
            Self::IdleTimeout => Some(keys::IDLE_TIMEOUT),
            Self::FinishedJobTTL => None,
        }
    }
}

impl Limits {
    /// The limits of a cluster that no job or service owns. What cannot be read counts as `never`.
    pub(super) fn of_cluster(metadata: &ObjectMeta, policy: &ExpiryPolicy) -> Self {
        let mut limits = Self::under(policy);
        let word = |key| annotation(metadata, key).unwrap_or_default().trim().to_ascii_lowercase();
        let action = match word(keys::ON_EXPIRY).as_str() {
            "" => Some(policy.on_expiry),
            "suspend" => Some(OnExpiry::Suspend),
            "delete" => Some(OnExpiry::Delete),
            _ => None,
        };
        limits.action = action.unwrap_or_default();
        if action.is_none() {
            let field = format!("metadata.annotations[{}]", keys::ON_EXPIRY);
            limits.problems.push(Problem::new(
                field,
                "it is not an action",
                "write suspend or delete",
            ));
        }
        for (cause, key, bounds) in [
            (Cause::MaxAge, keys::MAX_AGE, policy.max_age),
            (Cause::IdleTimeout, keys::IDLE_TIMEOUT, policy.idle_timeout),
        ] {
            let asked = match word(key).as_str() {
                _ if action.is_none() => Some(NEVER),
                "" => None,
                "never" => Some(NEVER),
                text if let Some(Length(length)) = Length::parse(text) => Some(length),
                _ => {
                    let (field, cause) = (
                        format!("metadata.annotations[{key}]"),
                        "it is not a length of time with a unit",
                    );
                    limits.problems.push(Problem::new(
                        field,
                        cause,
                        "write one such as 90m or 7d, or never",
                    ));
                    Some(NEVER)
                }
            };
            limits.add(cause, asked, bounds);
        }
        limits
    }

    /// The limit of a cluster whose job has finished.
    pub(super) fn after_job(job: FinishedJob, policy: &ExpiryPolicy) -> Self {
        let mut limits = Self { action: OnExpiry::Delete, ..Self::under(policy) };
        limits.add(
            Cause::FinishedJobTTL,
            job.has_own_rule.then_some(NEVER),
            policy.finished_job_ttl,
        );
        limits
    }

    /// For how long a warning must stand, for a cluster that expires after this much time.
    pub(super) fn warning_time(&self, length: Duration) -> Duration {
        self.warning_time.min(length / 2)
    }

    fn under(policy: &ExpiryPolicy) -> Self {
        Self {
            warning_time: policy.warning_time.map_or(WARNING_TIME, |it| it.0),
            ..Self::default()
        }
    }

    fn add(&mut self, cause: Cause, asked: Option<Duration>, bounds: Bounds) {
        let cap = bounds.cap.map_or(NEVER, |it| it.0);
        let length = asked.or(bounds.default.map(|it| it.0)).unwrap_or(NEVER).min(cap);
        if length != NEVER {
            self.by_cause.insert(cause, Limit { length, is_cap: length == cap });
        }
    }
}

/// The annotations about expiry that cannot be read.
pub fn expiry_problems(cluster: &ObjectMeta) -> Vec<Problem> {
    Limits::of_cluster(cluster, &ExpiryPolicy::default()).problems
}
