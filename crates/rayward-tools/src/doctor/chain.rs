//! From an object to its finalizers, and from each to the objects that it waits for.

use std::collections::HashSet;

use super::diagnoser::Diagnoser;
use super::finding::{Cause, DoctorFinding, Severity, Subject};
use super::snapshot::Object;
use crate::rescue::finalizers::{FinalizerOwner, KNOWN, Known};

const FOREGROUND: &str = "foregroundDeletion";
const ORPHAN: &str = "orphan";
const CLAIM_PROTECTION: &str = "kubernetes.io/pvc-protection";
const VOLUME_PROTECTION: &str = "kubernetes.io/pv-protection";
const CRD_CLEANUP: &str = "customresourcecleanup.apiextensions.k8s.io";
/// The most links in a chain. The rest of a longer one is shown as a chain of its own.
const LONGEST: usize = 16;

/// The objects that a diagnosis has visited.
#[derive(Default)]
pub(super) struct Trail<'a> {
    shown: HashSet<&'a str>,
    /// The UIDs from the start of this chain to here.
    path: Vec<&'a str>,
}

impl Trail<'_> {
    pub(super) fn has_shown(&self, object: &Object) -> bool {
        self.shown.contains(object.uid.as_str())
    }
}

pub(super) fn known(object: &Object, finalizer: &str) -> Option<&'static Known> {
    KNOWN.iter().find(|it| it.name == finalizer && object.is(it.group, it.kind))
}

impl<'a> Diagnoser<'a> {
    /// Why an object that is being deleted is still there.
    pub(super) fn chain(&self, object: &'a Object, trail: &mut Trail<'a>) -> DoctorFinding {
        if trail.path.contains(&object.uid.as_str()) {
            let summary = "is further up this chain, so it waits for itself";
            return self.wait(object.subject(), Cause::ShownElsewhere, summary, object.deleted);
        }
        if trail.path.len() >= LONGEST || !trail.shown.insert(&object.uid) {
            let summary = "is explained elsewhere in this report";
            return DoctorFinding::new(
                object.subject(),
                Severity::Waiting,
                Cause::ShownElsewhere,
                summary,
            )
            .dated(object.deleted, self.seen.now);
        }
        trail.path.push(&object.uid);
        let mut blockers = self.finalizers(object, trail);
        trail.path.pop();
        if object.is("", "Pod") && !object.grace.is_zero() {
            blockers.extend(self.dead_webhooks("DELETE", object));
            blockers.push(self.kubelet(object));
        }
        self.deleting(object, blockers)
    }

    /// An object is as stuck as its blockers. With none, it is stuck once that has lasted.
    pub(super) fn deleting(&self, object: &Object, blockers: Vec<DoctorFinding>) -> DoctorFinding {
        let finding = self
            .wait(object.subject(), Cause::Deleting, "is being deleted", object.deleted)
            .because(self.complaints(object));
        if blockers.is_empty() {
            return finding
                .because(["nothing that could be read holds it up".into()])
                .fixed_by(self.shell.kubectl_on("describe", object, &[]), "shows its state");
        }
        DoctorFinding { severity: Severity::Waiting, ..finding }.blocked_by(blockers)
    }

    /// The findings for an object's finalizers, after any dead webhooks that keep them from being removed.
    pub(super) fn finalizers(
        &self,
        object: &'a Object,
        trail: &mut Trail<'a>,
    ) -> Vec<DoctorFinding> {
        if object.finalizers.is_empty() {
            return Vec::new();
        }
        let mut findings = self.dead_webhooks("UPDATE", object);
        findings.extend(object.finalizers.iter().map(|name| self.finalizer(object, name, trail)));
        findings
    }

    /// The objects that must go before a finalizer is removed.
    pub(super) fn awaited(&self, object: &'a Object, finalizer: &str) -> Vec<&'a Object> {
        let dependents = self.dependents(object).iter().copied();
        match finalizer {
            FOREGROUND => dependents
                .filter(|it| it.owners.iter().any(|owner| owner.waits && owner.uid == object.uid))
                .collect(),
            CLAIM_PROTECTION => self.users_of_claim(object),
            CRD_CLEANUP => {
                self.seen.objects.iter().filter(|it| it.plural() == object.name).collect()
            }
            _ if known(object, finalizer).is_some_and(|it| it.owner == FinalizerOwner::KubeRay) => {
                dependents.filter(|it| it.deleted.is_some()).collect()
            }
            _ => Vec::new(),
        }
    }

    fn finalizer(&self, object: &'a Object, name: &str, trail: &mut Trail<'a>) -> DoctorFinding {
        let link = |other: &'a Object| match other.deleted {
            Some(_) => self.chain(other, trail),
            None if name == CLAIM_PROTECTION => self.claim_in_use(object, other),
            None => self.undeleted(other, object),
        };
        let blockers: Vec<_> = self.awaited(object, name).into_iter().map(link).collect();
        let (cause, summary) = match name {
            FOREGROUND => (Cause::Dependents, "waits until the object's dependents are gone"),
            ORPHAN => (
                Cause::Dependents,
                "waits until the object's dependents have lost their owner reference",
            ),
            CRD_CLEANUP => (Cause::Dependents, "waits until all objects of the kind are gone"),
            CLAIM_PROTECTION => (Cause::InUse, "waits until no pod uses the claim"),
            VOLUME_PROTECTION => (Cause::InUse, "waits until no claim is bound to the volume"),
            _ => return self.controller(object, name, blockers),
        };
        let finding =
            self.wait(Subject::new("Finalizer", None, name), cause, summary, object.deleted);
        if !blockers.is_empty() {
            return DoctorFinding { severity: Severity::Waiting, ..finding }.blocked_by(blockers);
        }
        match name {
            VOLUME_PROTECTION => {
                finding.fixed_by(self.shell.kubectl_on("describe", object, &[]), "names the claim")
            }
            // Removing the owner reference is an update of each dependent.
            ORPHAN => self.left_to_kubernetes(finding, object, name).blocked_by(
                self.dependents(object).iter().flat_map(|it| self.dead_webhooks("UPDATE", it)),
            ),
            _ => self.left_to_kubernetes(finding, object, name),
        }
    }

    fn left_to_kubernetes(
        &self,
        finding: DoctorFinding,
        object: &Object,
        name: &str,
    ) -> DoctorFinding {
        let finding = finding.because([
            "nothing that could be read holds it up, so Kubernetes itself should remove it".into(),
        ]);
        if !finding.is_problem() {
            return self.just_wait(finding, object);
        }
        // The garbage collector can stall on a kind that it cannot list.
        finding.blocked_by(self.dead_apis()).fixed_by(
            self.shell.unstick(object, &["--finalizer", name]),
            "removes the finalizer, without the protection that it stands for",
        )
    }

    pub(super) fn just_wait(&self, finding: DoctorFinding, object: &Object) -> DoctorFinding {
        let wait = self.shell.kubectl_on("wait", object, &["--for=delete", "--timeout=5m"]);
        finding.fixed_by(wait, "waits for it to go")
    }

    /// An object that Kubernetes should have deleted for the sake of `waiter`.
    fn undeleted(&self, object: &Object, waiter: &Object) -> DoctorFinding {
        if object.owners.len() > 1 && object.owners.iter().any(|owner| owner.uid == waiter.uid) {
            let summary = "has other owners, so it may only need this owner reference removed";
            return self
                .wait(object.subject(), Cause::NotDeleted, summary, waiter.deleted)
                .blocked_by(self.dead_webhooks("UPDATE", object))
                .fixed_by(self.shell.kubectl_on("describe", object, &[]), "names its owners");
        }
        let summary = "has not been deleted yet";
        self.wait(object.subject(), Cause::NotDeleted, summary, waiter.deleted)
            .blocked_by(self.dead_webhooks("DELETE", object))
            .fixed_by(self.shell.kubectl_on("delete", object, &["--wait=false"]), "deletes it")
    }
}
