//! The probes that a Ray container lacks.

use rayward_api::RayVersion;
use serde_json::{Value, json};

use super::container::Container;
use super::flags::{AGENT_PORT_FLAG, Flags};
use super::group::Group;
use super::{Blueprint, Origin, ports};
use crate::json::JsonExt;
use crate::redis::is_fault_tolerant;

/// The first Ray release in which one endpoint on the agent covers both the raylet and the GCS.
const UNIFIED_HEALTH_SINCE: RayVersion = RayVersion::new(2, 53, 0);

/// A probe's timing, with the times in seconds.
struct Timing {
    delay: u32,
    period: u32,
    failures: u32,
}

const LIVENESS: Timing = Timing { delay: 30, period: 5, failures: 120 };
/// The kubelet checks readiness as soon as this probe passes, and never runs this probe again. It
/// is as patient as the liveness probe would be.
const STARTUP: Timing =
    Timing { delay: 0, period: 1, failures: LIVENESS.delay + LIVENESS.period * LIVENESS.failures };
/// A head that finds stored state does not wait for its dashboard, so it is healthy before that answers.
const RESTORING_STARTUP: Timing = Timing { delay: 10, ..STARTUP };
const READINESS: Timing = Timing { delay: 0, period: 5, failures: 10 };
/// The readiness timing of a RayService's worker, which leaves the Service as soon as it cannot
/// serve.
const SERVING_READINESS: Timing = Timing { failures: 1, ..READINESS };

impl Blueprint<'_> {
    pub(super) fn add_probes(&self, ray: &mut Container, group: &Group, flags: &Flags) {
        let port = |flag, default: u16| {
            flags.get(flag).and_then(|text| text.parse().ok()).unwrap_or(default)
        };
        let agent_port = port(AGENT_PORT_FLAG, ports::AGENT_PORT);
        let raylet = check(agent_port, "api/local_raylet_healthz", 2);

        let health = if self.declared_version() >= Some(UNIFIED_HEALTH_SINCE) {
            json!({"httpGet": {"path": "/api/healthz", "port": agent_port}})
        } else if group.is_head() {
            all_of(&[
                &raylet,
                &check(port("dashboard-port", ports::DASHBOARD.number), "api/gcs_healthz", 10),
            ])
        } else {
            all_of(&[&raylet])
        };
        let readiness = if self.origin() == Origin::Service && !group.is_head() {
            probe(
                all_of(&[&raylet, &check(serve_port(ray), "-/healthz", 10)]),
                &SERVING_READINESS,
                group,
            )
        } else {
            probe(health.clone(), &READINESS, group)
        };
        // A startup probe would hold back a user's own probes, and could kill sooner than they would.
        if ["livenessProbe", "readinessProbe"].iter().all(|probe| ray.0[probe].is_null()) {
            let may_restore = group.is_head() && is_fault_tolerant(self.cluster);
            let timing = if may_restore { &RESTORING_STARTUP } else { &STARTUP };
            ray.0.default_at(&["startupProbe"], probe(health.clone(), timing, group));
        }
        ray.0.default_at(&["livenessProbe"], probe(health, &LIVENESS, group));
        ray.0.default_at(&["readinessProbe"], readiness);
    }
}

fn serve_port(ray: &Container) -> u16 {
    let declared =
        ray.0["ports"].named(ports::SERVE.name).and_then(|port| port["containerPort"].as_u64());
    declared.and_then(|number| number.try_into().ok()).unwrap_or(ports::SERVE.number)
}

fn check(port: u16, path: &str, timeout_seconds: u32) -> String {
    format!(
        "wget --tries 1 -T {timeout_seconds} -q -O- http://localhost:{port}/{path} | grep success"
    )
}

fn all_of(checks: &[&str]) -> Value {
    json!({"exec": {"command": ["bash", "-c", checks.join(" && ")]}})
}

fn probe(mut action: Value, timing: &Timing, group: &Group) -> Value {
    if timing.delay > 0 {
        action.set_at(&["initialDelaySeconds"], timing.delay);
    }
    action.set_at(&["periodSeconds"], timing.period);
    action.set_at(&["timeoutSeconds"], if group.is_head() { 5 } else { 2 });
    action.set_at(&["successThreshold"], 1);
    action.set_at(&["failureThreshold"], timing.failures);
    action
}
