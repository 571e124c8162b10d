//! Volcano. Every cluster is a gang, whether or not it asks.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use rayward_api::keys;
use serde_json::{Value, json};

use super::{Gang, GangKind, Scheduler, Wanted, copy_label, set_scheduler};
use crate::json::JsonExt;

const QUEUE: &str = "volcano.sh/queue-name";
const TOPOLOGY_MODE: &str = "volcano.sh/network-topology-mode";
const HIGHEST_TIER: &str = "volcano.sh/network-topology-highest-tier-allowed";
/// The prefixes of annotations that are not copied, since they describe the object that they are
/// on.
const NOT_PASSED_ON: [&str; 2] = ["kubectl.kubernetes.io/", "rayward.dev/"];

pub(super) struct Volcano;

impl Scheduler for Volcano {
    fn kinds(&self) -> &'static [GangKind] {
        &[GangKind::VolcanoGroup]
    }

    fn objects(&self, gang: &Gang) -> Vec<Wanted> {
        let mut body = json!({"spec": gang.minimum(), "status": {"phase": "Pending"}});
        for (key, value) in gang.owner.metadata.annotations.iter().flatten() {
            if !NOT_PASSED_ON.iter().any(|prefix| key.starts_with(prefix)) {
                body.set_at(&["metadata", "annotations", key], value.as_str());
            }
        }
        for (key, field) in [(QUEUE, "queue"), (keys::PRIORITY_CLASS_NAME, "priorityClassName")] {
            if let Some(value) = gang.label(key) {
                body.set_at(&["spec", field], value);
            }
        }
        let flaw = add_topology(gang, &mut body).err();
        vec![Wanted { kind: GangKind::VolcanoGroup, body, flaw }]
    }

    fn route(&self, owner: &ObjectMeta, pod: &mut Value) {
        set_scheduler(pod, "volcano");
        for key in [QUEUE, keys::PRIORITY_CLASS_NAME] {
            copy_label(owner, key, pod, key);
        }
    }

    fn enrol(&self, gang: &Gang, group: &str, pod: &mut Value) {
        let name = GangKind::VolcanoGroup.name(gang.owner.metadata);
        pod.set_at(&["metadata", "annotations", "scheduling.k8s.io/group-name"], name);
        pod.set_at(&["metadata", "annotations", "volcano.sh/task-spec"], group);
    }
}

fn add_topology(gang: &Gang, body: &mut Value) -> Result<(), String> {
    let Some(mode) = gang.label(TOPOLOGY_MODE) else { return Ok(()) };
    if !matches!(mode, "hard" | "soft") {
        return Err(format!("the label {TOPOLOGY_MODE} is {mode:?}; make it hard or soft"));
    }
    body.set_at(&["spec", "networkTopology", "mode"], mode);
    let Some(text) = gang.label(HIGHEST_TIER) else { return Ok(()) };
    let tier: u32 = text
        .parse()
        .map_err(|_| format!("the label {HIGHEST_TIER} is {text:?}; make it a whole number"))?;
    body.set_at(&["spec", "networkTopology", "highestTierAllowed"], tier);
    Ok(())
}
