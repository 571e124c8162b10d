//! Whether the controller that should remove a finalizer is missing, slow or stuck.

mod suspects;

use k8s_openapi::jiff::SignedDuration;
use rayward_api::keys;

use self::suspects::Suspects;
use super::chain::{self, known};
use super::diagnoser::Diagnoser;
use super::finding::{Cause, DoctorFinding, Severity, Subject};
use super::snapshot::{Lease, Object, Workload};
use crate::rescue::finalizers::{FinalizerOwner, Known, Work};

/// The margin for clock skew when judging whether a Lease has expired.
const LEASE_SLACK: SignedDuration = SignedDuration::from_secs(15);
/// How recent a controller's write must be to show that it is alive.
const LATELY: SignedDuration = SignedDuration::from_mins(2);
/// How many warnings since the deletion show that a failure is not transient.
const REPEATED: u64 = 3;

impl Diagnoser<'_> {
    pub(super) fn controller(
        &self,
        object: &Object,
        name: &str,
        blockers: Vec<DoctorFinding>,
    ) -> DoctorFinding {
        let known = known(object, name);
        let writers = || object.writers.iter();
        let adder = writers().find(|it| it.finalizers.iter().any(|it| it == name));
        let adder = adder.map(|it| it.manager.as_str());
        let suspects = Suspects::find(self.seen, object, name, known.map(|it| it.owner), adder);
        let own_writes = writers().filter(|it| Some(it.manager.as_str()) == adder);
        let last_write = own_writes
            .filter(|it| !it.manager.starts_with("kubectl"))
            .filter_map(|it| it.time)
            .max();
        let last_write = last_write.filter(|time| Some(*time) > object.deleted);
        let wrote_lately = last_write.is_some() && self.age(last_write) < LATELY;

        let is_alive = suspects.workloads.iter().any(|it| it.ready > 0)
            || suspects.leases.iter().any(|it| self.is_held(it))
            || (wrote_lately && suspects.workloads.is_empty());
        // A pod's warnings are its kubelet's, and one that began earlier is not about the deletion.
        let mut warnings = self.seen.warnings_about(object);
        warnings.retain(|it| it.first_seen >= object.deleted && !object.is("", "Pod"));
        let failures: u64 = warnings.iter().map(|it| it.count).sum();
        let is_stuck = suspects.lack_rbac
            || failures >= REPEATED
            || (self.is_overdue(object.deleted) && !wrote_lately);
        let (cause, verdict) = match (is_alive, is_stuck) {
            (true, true) => (Cause::ControllerStuck, "its controller is alive, but stuck"),
            (true, false) => {
                (Cause::ControllerSlow, "its controller is alive, and may only be slow")
            }
            _ if suspects.are_all => (Cause::ControllerMissing, "its controller is missing"),
            _ => (Cause::ControllerUnknown, "whether its controller is alive is unknown"),
        };

        let mut finding = self
            .wait(Subject::new("Finalizer", None, name), cause, verdict, object.deleted)
            .because(known.map(|it| {
                format!("it is from {}, and waits until {}", it.owner.name(), it.waits_until)
            }))
            .because(known.and_then(|it| self.extra_evidence(object, it)))
            .because(adder.map(|adder| format!("managedFields say that {adder} added it")))
            .because(
                last_write.map(|_| format!("that manager last wrote {}", self.ago(last_write))),
            )
            .because(suspects.workloads.iter().map(|it| describe(it)))
            .because(suspects.leases.iter().map(|it| self.describe_lease(it)))
            .because(suspects.evidence);
        match cause {
            Cause::ControllerSlow => finding.severity = Severity::Waiting,
            Cause::ControllerMissing | Cause::ControllerStuck => {
                finding.severity = Severity::Problem
            }
            _ => {}
        }
        if finding.is_problem() {
            finding = suspects.workloads.iter().fold(finding, |all, it| self.revive(all, it));
        } else {
            finding = self.just_wait(finding, object);
        }
        if cause != Cause::ControllerSlow {
            finding = self.suggest_unstick(finding, object, name, known);
        }
        finding.blocked_by(blockers)
    }

    fn is_held(&self, lease: &Lease) -> bool {
        lease.holder.is_some()
            && lease.renewed.is_some()
            && self.age(lease.renewed) <= lease.duration.saturating_add(LEASE_SLACK)
    }

    fn describe_lease(&self, lease: &Lease) -> String {
        let (place, when) = (&lease.place, self.ago(lease.renewed));
        match &lease.holder {
            Some(holder) if self.is_held(lease) => {
                format!("Lease {place} was renewed {when} by {holder}")
            }
            Some(_) => format!("Lease {place} has expired; it was last renewed {when}"),
            None => format!("Lease {place} has no holder"),
        }
    }

    fn extra_evidence(&self, object: &Object, known: &Known) -> Option<String> {
        if known.owner == FinalizerOwner::RayAutoscaler {
            return Some(
                "a running Rayward removes it at once; KubeRay up to v1.7.0 never does".into(),
            );
        }
        let job = self.dependents(object).iter().find(|it| {
            it.is("batch", "Job") && it.label(keys::NODE_TYPE) == Some("redis-cleanup")
        })?;
        Some(format!("the cleanup Job {} was made {}", job.name, self.ago(job.created)))
    }

    fn revive(&self, finding: DoctorFinding, workload: &Workload) -> DoctorFinding {
        let reference = workload.reference();
        let (words, effect): (&[&str], _) = match (workload.wanted, workload.ready) {
            (0, _) if workload.kind != "DaemonSet" => {
                (&["scale", &reference, "--replicas=1"], "starts the controller again")
            }
            (_, 0) => (&["describe", &reference], "shows why the controller is down"),
            _ => (&["logs", &reference, "--tail=100"], "may show what the controller fails at"),
        };
        finding.fixed_by(self.shell.kubectl(Some(&workload.place.namespace), words), effect)
    }

    fn suggest_unstick(
        &self,
        finding: DoctorFinding,
        object: &Object,
        name: &str,
        known: Option<&Known>,
    ) -> DoctorFinding {
        let effect = match known.map(|it| it.work) {
            Some(Work::CleanRedis) => {
                "cleans Redis or records what leaks, then removes the finalizer"
            }
            Some(Work::StopJob) => {
                "stops the job or records that it could not, then removes the finalizer"
            }
            Some(Work::Nothing) => "removes the finalizer, which leaks nothing",
            None => "removes the finalizer; any cleanup that it stood for is left undone",
        };
        // With no flag, `unstick` takes every finalizer that it knows.
        let taken = object.finalizers.iter().filter(|it| chain::known(object, it).is_some());
        let flags: &[&str] = if taken.eq([name]) { &[] } else { &["--finalizer", name] };
        finding.fixed_by(self.shell.unstick(object, flags), effect)
    }
}

fn describe(workload: &Workload) -> String {
    match workload.wanted {
        0 => format!("{workload} is scaled to zero"),
        wanted => format!("{workload} has {} of {wanted} pods ready", workload.ready),
    }
}
