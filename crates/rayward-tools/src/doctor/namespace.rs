//! Why a namespace is stuck terminating.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::jiff::SignedDuration;

use super::chain::Trail;
use super::diagnoser::Diagnoser;
use super::finding::{Cause, DoctorFinding, Severity, Subject, some_of};
use super::snapshot::{Namespace, Object};

/// The age at which an object's namespace must be in our list. A younger object's may have been
/// created since.
const SETTLED: SignedDuration = SignedDuration::from_mins(1);

impl<'a> Diagnoser<'a> {
    pub(super) fn namespace(
        &self,
        namespace: &'a Namespace,
        trail: &mut Trail<'a>,
    ) -> DoctorFinding {
        let object = &namespace.object;
        let contents = self.contents(Some(&object.name));
        let undeleted: Vec<_> =
            contents.iter().copied().filter(|it| it.deleted.is_none()).collect();
        let mut blockers = self.dead_apis();
        blockers.extend(self.refused_deletes(&undeleted));
        blockers.extend(self.chains(contents, trail));
        blockers.extend(self.finalizers(object, trail));
        blockers.extend(namespace.foreign_finalizers.iter().map(|name| {
            let summary =
                "is in the namespace's spec, where only its own controller should remove it";
            let subject = Subject::new("Finalizer", None, name);
            self.wait(subject, Cause::ControllerUnknown, summary, object.deleted)
        }));
        // These say nothing that the blockers do not, unless some could not be read.
        let is_partial = blockers.is_empty() || !self.seen.unread.is_empty();
        let reports =
            namespace.failures.iter().chain(namespace.remains.iter().filter(|_| is_partial));
        self.deleting(object, blockers)
            .because(reports.map(|message| format!("Kubernetes reports: {message}")))
            .because(next_in_line(&undeleted))
    }

    /// Each dead webhook that keeps the namespace controller from deleting something, once.
    fn refused_deletes(&self, undeleted: &[&Object]) -> Vec<DoctorFinding> {
        let mut by_webhook = BTreeMap::<_, (DoctorFinding, Vec<String>)>::new();
        for object in undeleted {
            for finding in self.dead_webhooks("DELETE", object) {
                let key = (finding.subject.name.clone(), finding.evidence.clone());
                by_webhook.entry(key).or_insert((finding, Vec::new())).1.push(object.reference());
            }
        }
        let finish = |(finding, kept): (DoctorFinding, _)| {
            finding.because([format!("it blocks the deletion of {}", some_of(kept))])
        };
        by_webhook.into_values().map(finish).collect()
    }

    /// The findings for namespaces that were force-deleted. Emptying `spec.finalizers` removes a
    /// namespace, and leaves the objects that held it up.
    pub(super) fn forced_namespaces(&self) -> Vec<DoctorFinding> {
        let Some(namespaces) = &self.seen.namespaces else { return Vec::new() };
        let settled = self.seen.objects.iter().filter(|it| self.age(it.created) > SETTLED);
        let names: BTreeSet<_> = settled.filter_map(|it| it.namespace.as_deref()).collect();
        let describe = |name: &'a str| {
            let contents = self.contents(Some(name));
            let summary = "is gone, but objects remain in it, where they cannot be changed";
            let subject = Subject::new("Namespace", None, name);
            DoctorFinding::new(subject, Severity::Problem, Cause::NamespaceGone, summary)
                .dated(contents.iter().filter_map(|it| it.deleted).min(), self.seen.now)
                .because([format!(
                    "it holds {}",
                    some_of(contents.iter().map(|it| it.reference()))
                )])
                .fixed_by(
                    self.shell.kubectl(None, &["create", "namespace", name]),
                    "brings it back, so that they can be freed and it can be deleted again",
                )
        };
        names.into_iter().filter(|name| !namespaces.contains_key(*name)).map(describe).collect()
    }
}

/// Lists the objects with finalizers that have yet to be deleted. Newer Kubernetes deletes nothing
/// else until the pods are gone.
fn next_in_line(undeleted: &[&Object]) -> Option<String> {
    let held = undeleted.iter().filter(|it| !it.finalizers.is_empty());
    let held = some_of(held.map(|it| format!("{} ({})", it.reference(), it.finalizers.join(", "))));
    (!held.is_empty()).then(|| format!("not yet deleted, and with finalizers: {held}"))
}
