//! What a pod does when it is told to stop: a worker finishes its work, and a head goes at once.
//!
//! From 2.57, Ray drains a node on SIGTERM. That does not reach older releases or a command that
//! wraps `ray start`, and it waits out its whole timeout when the head is gone, which would slow the
//! deletion of a cluster. So a worker's `preStop` hook does the drain, and Ray's own is turned off.
//!
//! The hook, `drain.py`, drains with the reason "preemption", which stops new work and lets running
//! work end. The raylet exits once it is idle. Without a GCS no result can be delivered, so the
//! hook then waits only briefly.

use serde_json::{Value, json};

use super::container::env;
use super::draft::Draft;
use super::group::Group;
use super::{Blueprint, Origin};
use crate::json::JsonExt;
use crate::redis::is_fault_tolerant;

const RAY_TIMEOUT: &str = "RAY_GRACEFUL_SHUTDOWN_DRAIN_TIMEOUT_S";
const KUBERNETES_GRACE_SECONDS: u64 = 30;
/// Time for a successor to start, for Serve to move a replica there, and for the proxy's own 30 seconds.
const SERVICE_GRACE_SECONDS: u64 = 120;
/// Ray counts a node as preempted only if the drain's deadline comes before the kill.
const MARGIN_SECONDS: u64 = 2;
/// How long a busy worker waits for a GCS that does not answer, without and with fault tolerance.
const GCS_PATIENCE_SECONDS: [u64; 2] = [3, 20];
/// Ray reads this as zero, and [`LAUNCHER`] knows by its spelling that no user has set it.
const OFF_FOR_THE_HOOK: &str = "0.00";

/// Finds this container's raylet, and runs the hook with the Python that Ray itself uses.
const LAUNCHER: &str = r#"[[ ${RAY_GRACEFUL_SHUTDOWN_DRAIN_TIMEOUT_S:-0.00} != 0.00 ]] && exit
for process in /proc/[0-9]*; do
  [[ $process/root -ef / ]] && while read -rd '' word; do
    [[ $word == --python_worker_command=* ]] && word=${word#*=} && exec "${word%% *}" -c "$1" "$process" "$2" "$3"
  done <"$process/cmdline"
done
true"#;

impl Blueprint<'_> {
    /// Adds the hook and the grace period. Returns shell text to put before a generated `ray start`.
    ///
    /// A user who sets Ray's timeout, by any means, gets Ray's own drain with that timeout and no other.
    pub(super) fn add_drain(
        &self,
        draft: &mut Draft,
        group: &Group,
        has_own_command: bool,
    ) -> String {
        let grace = ["spec", "terminationGracePeriodSeconds"];
        let has_hook = !group.is_head()
            && draft.ray.0["lifecycle"]["preStop"].is_null()
            && !draft.ray.has_env(RAY_TIMEOUT);
        if !group.is_head() && self.origin() == Origin::Service {
            draft.pod.default_at(&grace, SERVICE_GRACE_SECONDS);
        }
        let grace = draft.pod[grace[0]][grace[1]].as_u64().unwrap_or(KUBERNETES_GRACE_SECONDS);
        let seconds = grace.saturating_sub(MARGIN_SECONDS);
        if has_hook {
            let patience = GCS_PATIENCE_SECONDS[usize::from(is_fault_tolerant(self.cluster))];
            draft.ray.0.set_at(&["lifecycle", "preStop"], hook(seconds, patience));
        }
        let timeout = if has_hook || group.is_head() { 0 } else { seconds };
        // A variable would hide one from `envFrom`.
        if has_own_command && draft.ray.0["envFrom"].items().is_empty() {
            let value = if has_hook { OFF_FOR_THE_HOOK.to_owned() } else { timeout.to_string() };
            draft.ray.default_env(env(RAY_TIMEOUT, &value));
        }
        format!("export {RAY_TIMEOUT}=${{{RAY_TIMEOUT}:-{timeout}}}")
    }
}

fn hook(seconds: u64, patience: u64) -> Value {
    let (script, seconds, patience) =
        (include_str!("drain.py"), seconds.to_string(), patience.to_string());
    json!({"exec": {"command": ["/bin/bash", "-c", LAUNCHER, "drain", script, seconds, patience]}})
}
