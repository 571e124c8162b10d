//! One link in a chain of blockers. This is also the JSON output.

use k8s_openapi::jiff::{SignedDuration, Timestamp};
use serde::Serialize;

/// A finding is one link in a chain of things that hold up a deletion.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DoctorFinding {
    /// This is what the finding is about.
    pub subject: Subject,
    /// This is the worst of its own severity and its blockers'.
    pub severity: Severity,
    pub(super) cause: Cause,
    /// This says in a line what is the matter.
    pub summary: String,
    pub(super) since: Option<Timestamp>,
    /// This is how long it has been so, where that is known.
    pub age_seconds: Option<i64>,
    /// These facts support the finding.
    pub evidence: Vec<String>,
    /// These are the ways to fix it. The gentlest comes first. A finding that only waits for its
    /// blockers has none.
    pub fixes: Vec<Fix>,
    /// These findings are what it waits for, worst first.
    pub blockers: Vec<DoctorFinding>,
}

/// A subject is the thing that a finding is about.
#[derive(Clone, Debug, Serialize)]
pub struct Subject {
    /// This is a Kubernetes kind, or `Finalizer` or `Webhook`.
    pub kind: String,
    /// This is its namespace, if it has one.
    pub namespace: Option<String>,
    /// This is its name.
    pub name: String,
}

/// A severity says how much a finding needs a person.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Severity {
    Note,
    /// It may yet pass by itself.
    Waiting,
    Problem,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Cause {
    Deleting,
    NotDeleted,
    ShownElsewhere,
    NamespaceGone,
    ControllerMissing,
    ControllerSlow,
    ControllerStuck,
    ControllerUnknown,
    Dependents,
    InUse,
    GracePeriod,
    Kubelet,
    NodeLost,
    DeadWebhook,
    DeadApi,
    DeadConversionWebhook,
    StrayCluster,
    OutdatedCrd,
    AbandonedBudget,
    NotReady,
    NotWorking,
    NotObserved,
    OperatorNotRunning,
}

/// A fix is a command that a person can run to resolve a finding.
#[derive(Clone, Debug, Serialize)]
pub struct Fix {
    /// This is the command, quoted for a shell.
    pub command: String,
    /// This says what it does, and what it risks.
    pub effect: String,
}

impl Subject {
    pub(super) fn new(kind: &str, namespace: Option<&str>, name: &str) -> Self {
        Self { kind: kind.into(), namespace: namespace.map(Into::into), name: name.into() }
    }
}

impl DoctorFinding {
    pub(super) fn new(
        subject: Subject,
        severity: Severity,
        cause: Cause,
        summary: impl Into<String>,
    ) -> Self {
        Self {
            subject,
            severity,
            cause,
            summary: summary.into(),
            since: None,
            age_seconds: None,
            evidence: Vec::new(),
            fixes: Vec::new(),
            blockers: Vec::new(),
        }
    }

    pub(super) fn dated(mut self, since: Option<Timestamp>, now: Timestamp) -> Self {
        self.since = since;
        self.age_seconds = since.map(|since| now.duration_since(since).as_secs().max(0));
        self
    }

    pub(super) fn because(mut self, evidence: impl IntoIterator<Item = String>) -> Self {
        self.evidence.extend(evidence);
        self
    }

    pub(super) fn fixed_by(mut self, command: String, effect: impl Into<String>) -> Self {
        self.fixes.push(Fix { command, effect: effect.into() });
        self
    }

    pub(super) fn blocked_by(mut self, blockers: impl IntoIterator<Item = Self>) -> Self {
        self.blockers.extend(blockers);
        worst_first(&mut self.blockers);
        self.severity = self.blockers.iter().map(|it| it.severity).fold(self.severity, Ord::max);
        self
    }

    /// Says whether the finding will not pass by itself.
    pub fn is_problem(&self) -> bool {
        self.severity == Severity::Problem
    }
}

pub(super) fn worst_first(findings: &mut [DoctorFinding]) {
    findings.sort_by_key(|it| std::cmp::Reverse(it.severity));
}

/// Writes an age as kubectl does, such as `45s`, `12m` or `3d`.
pub fn brief(age: SignedDuration) -> String {
    match age.as_secs().max(0) {
        seconds @ ..120 => format!("{seconds}s"),
        seconds @ ..7200 => format!("{}m", seconds / 60),
        seconds @ ..172_800 => format!("{}h", seconds / 3600),
        seconds => format!("{}d", seconds / 86_400),
    }
}

/// The first few of many names, and how many more there are.
pub(super) fn some_of(names: impl IntoIterator<Item = String>) -> String {
    const SHOWN: usize = 4;
    let mut names = names.into_iter();
    let shown = names.by_ref().take(SHOWN).collect::<Vec<_>>().join(", ");
    match names.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
