//! The sidecar that uploads a pod's logs and events for Ray's history server.

use rayward_api::cluster::CollectorOptions;
use rayward_api::{Embedded, keys};
use serde_json::json;

use super::container::{Container, env, field_env};
use super::draft::Draft;
use super::group::Group;
use super::{Blueprint, non_empty};
use crate::parent::label;

const EVENTS_PORT: &str = "8084";
const AGGREGATOR: &str = "RAY_DASHBOARD_AGGREGATOR_AGENT";
const EVENT_TYPES: &str = "TASK_DEFINITION_EVENT,TASK_LIFECYCLE_EVENT,ACTOR_TASK_DEFINITION_EVENT,\
    TASK_PROFILE_EVENT,DRIVER_JOB_DEFINITION_EVENT,DRIVER_JOB_LIFECYCLE_EVENT,ACTOR_DEFINITION_EVENT,\
    ACTOR_LIFECYCLE_EVENT,NODE_DEFINITION_EVENT,NODE_LIFECYCLE_EVENT";

impl Blueprint<'_> {
    pub(super) fn add_collector(&self, draft: &mut Draft, group: &Group) {
        let options = self.cluster.spec.history_server_options.as_ref();
        let Some(options) = options.and_then(|it| it.collector_options.as_ref()) else { return };
        let mut collector = self.collector(options, group);
        collector.confine_like(&draft.ray);
        draft.collector = Some(collector);
        let address = format!("http://localhost:{EVENTS_PORT}/v1/events");
        for variable in [
            env("RAY_enable_ray_event", "true"),
            env("RAY_enable_core_worker_ray_event_to_aggregator", "true"),
            env(&format!("{AGGREGATOR}_EVENTS_EXPORT_ADDR"), &address),
            env(&format!("{AGGREGATOR}_EXPOSABLE_EVENT_TYPES"), EVENT_TYPES),
            env(
                &format!("{AGGREGATOR}_PUBLISHER_HTTP_ENDPOINT_EXPOSABLE_EVENT_TYPES"),
                EVENT_TYPES,
            ),
        ] {
            draft.ray.default_env(variable);
        }
    }

    fn collector(&self, options: &CollectorOptions, group: &Group) -> Container {
        let resources = json!({
            "requests": {"cpu": "50m", "memory": "64Mi"},
            "limits": {"cpu": "200m", "memory": "256Mi"},
        });
        let mut collector = Container(json!({
            "name": CollectorOptions::CONTAINER,
            "image": options.image,
            "imagePullPolicy": non_empty(options.image_pull_policy.as_deref()).unwrap_or("IfNotPresent"),
            "resources": options.resources.as_ref().map_or(resources, Embedded::to_value),
            "env": [
                field_env("POD_IP", "status.podIP"),
                env("RAY_CLUSTER_NAME", self.name),
                env("RAY_CLUSTER_NAMESPACE", self.namespace),
                env("RAY_ROLE", if group.is_head() { "Head" } else { "Worker" }),
                env("EVENTS_PORT", EVENTS_PORT),
                env("FQ_RAY_IP", &self.head_host()),
            ],
        }));
        for (variable, key) in [
            ("OWNER_KIND", keys::ORIGINATED_FROM_CRD),
            ("OWNER_NAME", keys::ORIGINATED_FROM_CR_NAME),
        ] {
            if let Some(value) = non_empty(label(&self.cluster.metadata, key)) {
                collector.force_env(env(variable, value));
            }
        }
        for variable in &options.env {
            collector.force_env(variable.to_value());
        }
        if group.is_head() {
            let address = format!("http://localhost:{}", self.dashboard_port_in_pod());
            collector.default_env(env("RAY_DASHBOARD_ADDRESS", &address));
        }
        collector
    }
}
