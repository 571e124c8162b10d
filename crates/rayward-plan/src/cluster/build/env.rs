//! The variables that tell Ray which cluster it is in.

use rayward_api::keys;

use super::container::{env, field_env, label_env};
use super::draft::Draft;
use super::group::Group;
use super::{Blueprint, KUBERAY_RELEASE, Origin};

/// Short timeouts that keep Serve answering requests while the GCS is down.
const SERVE_TIMEOUTS: [(&str, &str); 3] = [
    ("RAY_timeout_ms_task_wait_for_death_info", "0"),
    ("RAY_gcs_server_request_timeout_seconds", "5"),
    ("RAY_SERVE_KV_TIMEOUT_S", "5"),
];

impl Blueprint<'_> {
    /// Sets the Ray container's variables. The order matters: a variable's value can refer only to
    /// those before it.
    pub(super) fn add_env(&self, draft: &mut Draft, group: &Group, ray_start: &str) {
        let head_location =
            [env("FQ_RAY_IP", &self.head_host()), env("RAY_IP", &self.head_service_name())];
        draft.force_init_env(&head_location);

        let ray = &mut draft.ray;
        if !group.is_head() {
            for variable in head_location {
                ray.force_env(variable);
            }
        }
        ray.force_env(label_env("RAY_CLUSTER_NAME", keys::CLUSTER));
        ray.force_env(field_env("RAY_CLUSTER_NAMESPACE", "metadata.namespace"));
        ray.force_env(field_env("RAY_CLOUD_INSTANCE_ID", "metadata.name"));
        ray.force_env(label_env("RAY_NODE_TYPE_NAME", keys::GROUP));
        ray.force_env(env(crate::pod::RAY_MARKER, ray_start));
        ray.default_env(env("RAY_PORT", &self.gcs_port()));
        if self.origin() == Origin::Service {
            for (name, value) in SERVE_TIMEOUTS {
                ray.default_env(env(name, value));
            }
        }
        ray.default_env(env("RAY_ADDRESS", &self.gcs_address(group.node_type)));
        // Not only statistics: Ray picks its default autoscaler by this.
        ray.default_env(env("RAY_USAGE_STATS_KUBERAY_IN_USE", "1"));
        if group.is_head() {
            let tags =
                format!("kuberay_version={KUBERAY_RELEASE};kuberay_crd={}", self.origin().kind());
            ray.force_env(env("RAY_USAGE_STATS_EXTRA_TAGS", &tags));
        }
        ray.default_env(env("RAY_DASHBOARD_ENABLE_K8S_DISK_USAGE", "1"));
    }
}
