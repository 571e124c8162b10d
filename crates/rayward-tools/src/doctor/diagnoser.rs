//! A diagnosis: a snapshot goes in, and findings come out. Nothing here or below does I/O.

use std::collections::{HashMap, HashSet};

use k8s_openapi::jiff::{SignedDuration, Timestamp};

use super::chain::Trail;
use super::finding::{Cause, DoctorFinding, Severity, Subject, brief, worst_first};
use super::shell::Shell;
use super::snapshot::{Object, Snapshot};

/// A diagnoser turns one snapshot into findings.
pub(super) struct Diagnoser<'a> {
    pub(super) seen: &'a Snapshot,
    pub(super) shell: &'a Shell,
    pub(super) patience: SignedDuration,
    /// The objects, by their owner's UID.
    dependents: HashMap<&'a str, Vec<&'a Object>>,
    /// The objects, by namespace.
    contents: HashMap<Option<&'a str>, Vec<&'a Object>>,
}

impl<'a> Diagnoser<'a> {
    pub(super) fn new(seen: &'a Snapshot, patience: SignedDuration, shell: &'a Shell) -> Self {
        let (dependents, contents) = Default::default();
        let mut diagnoser = Self { seen, shell, patience, dependents, contents };
        for object in &seen.objects {
            diagnoser.contents.entry(object.namespace.as_deref()).or_default().push(object);
            for owner in &object.owners {
                diagnoser.dependents.entry(&owner.uid).or_default().push(object);
            }
        }
        diagnoser
    }

    pub(super) fn explain_all(&self) -> Vec<DoctorFinding> {
        let trail = &mut Trail::default();
        let namespaces = self.seen.namespaces.iter().flatten().map(|(_, it)| it);
        let mut findings: Vec<_> = namespaces
            .filter(|it| it.object.deleted.is_some())
            .map(|it| self.namespace(it, trail))
            .collect();
        // Otherwise the dead APIs are shown under each namespace that they hold up.
        if findings.is_empty() {
            findings = self.dead_apis();
        }
        findings.extend(self.forced_namespaces());
        findings.extend(self.chains(&self.seen.objects.iter().collect::<Vec<_>>(), trail));
        findings.extend(self.seen.objects.iter().filter_map(|it| self.stray_cluster(it)));
        findings.extend(self.seen.abandoned_budgets.iter().map(|it| self.abandoned_budget(it)));
        findings.extend(self.stopped_operator());
        findings.extend(self.seen.objects.iter().filter_map(|it| self.unhealthy(it)));
        findings.extend(self.outdated_crds());
        worst_first(&mut findings);
        findings
    }

    pub(super) fn explain_each(&self, objects: &[&'a Object]) -> Vec<DoctorFinding> {
        let explain = |object: &&'a Object| {
            if object.deleted.is_some() {
                return self.chain(object, &mut Trail::default());
            }
            let finalizers = object.finalizers.iter();
            self.stray_cluster(object).or_else(|| self.unhealthy(object)).unwrap_or_else(|| {
                let summary = "is not being deleted";
                DoctorFinding::new(object.subject(), Severity::Note, Cause::NotDeleted, summary)
                    .dated(object.created, self.seen.now)
                    .because(finalizers.map(|name| format!("its deletion will wait for {name}")))
                    .blocked_by(self.dead_webhooks("DELETE", object))
            })
        };
        objects.iter().map(explain).collect()
    }

    /// A chain for each of these that is being deleted, unless it is a link in another's.
    pub(super) fn chains(
        &self,
        objects: &[&'a Object],
        trail: &mut Trail<'a>,
    ) -> Vec<DoctorFinding> {
        let mut deleted: Vec<_> = objects.iter().filter(|it| it.deleted.is_some()).collect();
        let links = deleted.iter().flat_map(|object| {
            object.finalizers.iter().flat_map(|finalizer| self.awaited(object, finalizer))
        });
        let links: HashSet<_> = links.map(|it| &it.uid).collect();
        // A link is left over only where objects wait for each other, or a chain is cut.
        deleted.sort_by_key(|it| links.contains(&it.uid));
        let mut findings = Vec::new();
        for object in deleted {
            if !trail.has_shown(object) {
                findings.push(self.chain(object, trail));
            }
        }
        findings
    }

    pub(super) fn dependents(&self, owner: &Object) -> &[&'a Object] {
        self.dependents.get(owner.uid.as_str()).map_or(&[], Vec::as_slice)
    }

    pub(super) fn contents(&self, namespace: Option<&'a str>) -> &[&'a Object] {
        self.contents.get(&namespace).map_or(&[], Vec::as_slice)
    }

    pub(super) fn age(&self, since: Option<Timestamp>) -> SignedDuration {
        since.map_or(SignedDuration::ZERO, |since| {
            self.seen.now.duration_since(since).max(SignedDuration::ZERO)
        })
    }

    pub(super) fn ago(&self, time: Option<Timestamp>) -> String {
        time.map_or_else(|| "at some time".into(), |_| format!("{} ago", brief(self.age(time))))
    }

    pub(super) fn is_overdue(&self, since: Option<Timestamp>) -> bool {
        self.age(since) >= self.patience
    }

    /// A finding that is a problem only once it has lasted longer than `patience`.
    pub(super) fn wait(
        &self,
        subject: Subject,
        cause: Cause,
        summary: impl Into<String>,
        since: Option<Timestamp>,
    ) -> DoctorFinding {
        let severity = if self.is_overdue(since) { Severity::Problem } else { Severity::Waiting };
        DoctorFinding::new(subject, severity, cause, summary).dated(since, self.seen.now)
    }

    /// The latest warnings about an object since its deletion.
    pub(super) fn complaints(&self, object: &Object) -> Vec<String> {
        let latest = self.seen.warnings_about(object).into_iter().rev().take(2);
        latest
            .map(|it| {
                let when = self.ago(it.last_seen);
                format!("event {} (x{}, last {when}): {}", it.reason, it.count, it.message)
            })
            .collect()
    }
}
