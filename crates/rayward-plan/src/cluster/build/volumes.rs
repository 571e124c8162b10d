//! The volumes that Ray needs and a template seldom declares.

use serde_json::{Value, json};

use super::container::Container;
use super::draft::Draft;
use crate::json::JsonExt;

const SHARED_MEMORY_VOLUME: &str = "shared-mem";
const SHARED_MEMORY_PATH: &str = "/dev/shm";
const LOGS_VOLUME: &str = "ray-logs";
const LOGS_PATH: &str = "/tmp/ray";

/// Backs Ray's object store with memory: a container's own `/dev/shm` holds only 64 MiB.
pub(super) fn add_shared_memory(draft: &mut Draft) {
    if draft.ray.mount_at(SHARED_MEMORY_PATH).is_some() {
        return;
    }
    let mut source = json!({"emptyDir": {"medium": "Memory"}});
    if let Some(memory) = draft.ray.limit_or_request("memory") {
        source.set_at(&["emptyDir", "sizeLimit"], memory.clone());
    }
    draft.default_volume(SHARED_MEMORY_VOLUME, source);
    draft.ray.mount(json!({"name": SHARED_MEMORY_VOLUME, "mountPath": SHARED_MEMORY_PATH}));
}

/// Gives the Ray container and its sidecars one `/tmp/ray`: the autoscaler logs into the session
/// directory that Ray makes there, and the collector reads it. A user's mount of it serves them all.
pub(super) fn share_logs(draft: &mut Draft) {
    if let Some(autoscaler) = &draft.autoscaler {
        copy_logs_mount(autoscaler, &mut draft.ray);
    }
    let has_sidecar = draft.autoscaler.is_some() || draft.collector.is_some();
    if has_sidecar && draft.ray.mount_at(LOGS_PATH).is_none() {
        draft.default_volume(LOGS_VOLUME, json!({"emptyDir": {}}));
        draft.ray.mount(json!({"name": LOGS_VOLUME, "mountPath": LOGS_PATH}));
    }
    for sidecar in draft.autoscaler.iter_mut().chain(&mut draft.collector) {
        copy_logs_mount(&draft.ray, sidecar);
    }
}

fn copy_logs_mount(from: &Container, to: &mut Container) {
    let (Some(mount), None) = (from.mount_at(LOGS_PATH), to.mount_at(LOGS_PATH)) else { return };
    // The kubelet expands `subPathExpr` from the variables of the container that mounts it.
    let expression = mount["subPathExpr"].as_str().unwrap_or_default();
    let is_used = |variable: &&Value| {
        variable["name"].as_str().is_some_and(|name| expression.contains(&format!("$({name})")))
    };
    for variable in from.0["env"].items().iter().filter(is_used) {
        to.default_env(variable.clone());
    }
    to.mount(mount.clone());
}
