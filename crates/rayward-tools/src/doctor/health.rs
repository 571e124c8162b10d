//! Ray objects that do not work, and an operator that is not running.

use k8s_openapi::jiff::SignedDuration;

use super::diagnoser::Diagnoser;
use super::finding::{Cause, DoctorFinding, Severity, Subject};
use super::snapshot::Object;
use crate::health::Verdict;
use crate::leader::Leader;

/// How long an operator may take to act on a new object, or an edit.
const REACTION: SignedDuration = SignedDuration::from_secs(30);

impl Diagnoser<'_> {
    pub(super) fn unhealthy(&self, object: &Object) -> Option<DoctorFinding> {
        let health = self.seen.health.get(&object.uid).filter(|_| object.deleted.is_none())?;
        let (subject, summary) = (object.subject(), format!("does not work: {}", health.reason));
        let finding = match health.verdict {
            Verdict::Fine => return None,
            Verdict::Unobserved if self.age(health.since) < REACTION => return None,
            // A cluster may be queued for capacity for any length of time.
            Verdict::Waiting => {
                let summary = format!("is not ready yet: {}", health.reason);
                DoctorFinding::new(subject, Severity::Waiting, Cause::NotReady, summary)
            }
            Verdict::Unobserved => {
                DoctorFinding::new(subject, Severity::Problem, Cause::NotObserved, summary)
            }
            Verdict::Broken => {
                DoctorFinding::new(subject, Severity::Problem, Cause::NotWorking, summary)
            }
        };
        let evidence = [Some(health.message.clone()), health.next_step.map(str::to_owned)];
        let finding =
            finding.dated(health.since, self.seen.now).because(evidence.into_iter().flatten());
        Some(finding.fixed_by(
            self.shell.rayward_on("status", object, &[]),
            "shows its pods, events and attempts",
        ))
    }

    pub(super) fn stopped_operator(&self) -> Option<DoctorFinding> {
        if self.seen.leader != Leader::Stopped || self.seen.health.is_empty() {
            return None;
        }
        let subject = Subject::new("Lease", None, rayward_api::keys::LEASE);
        let summary =
            "is held by no operator, so no Ray object is repaired and their statuses may be stale";
        let pods = ["get", "pods", "--all-namespaces", "--selector=app.kubernetes.io/name=rayward"];
        let finding =
            DoctorFinding::new(subject, Severity::Problem, Cause::OperatorNotRunning, summary);
        Some(
            finding.fixed_by(
                self.shell.kubectl(None, &pods),
                "shows the operator's pods, if it has any",
            ),
        )
    }
}
