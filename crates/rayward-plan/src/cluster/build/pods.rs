//! Head and worker pods.

use rayward_api::{Gate, WorkerGroupSpec, keys};
use serde_json::Value;

use super::draft::Draft;
use super::group::Group;
use super::{Blueprint, EARLIER_RESTARTS, GROUP_HASH, OWN_RELEASE, Origin, SPEC_HASH, group_hash};
use super::{command, is_true, names, non_empty, ports, volumes};
use crate::json::JsonExt;
use crate::{PodBatch, Write};

/// A worker's place in its group.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct WorkerSlot {
    pub replica_index: u32,
    /// The worker's place in its replica, if a replica spans several hosts.
    pub host: Option<HostSlot>,
}

/// A worker's place in a multi-host replica.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct HostSlot {
    pub replica_name: String,
    pub index: u32,
}

impl Blueprint<'_> {
    /// The head pod. `earlier_restarts` is how often the cluster's earlier heads restarted.
    pub(crate) fn head_pod(&self, earlier_restarts: i32) -> Value {
        let mut draft = self
            .draft(&Group::head(&self.cluster.spec.head_group_spec), self.head_template.clone());
        // The end of its log then says, in the pod's status, why Ray exited.
        draft.ray.0.default_at(&["terminationMessagePolicy"], "FallbackToLogsOnError");
        draft.annotate(keys::KUBERAY_VERSION, OWN_RELEASE);
        draft.annotate(keys::RECREATE_HASH, self.spec_hash());
        if earlier_restarts > 0 {
            draft.annotate(EARLIER_RESTARTS, &earlier_restarts.to_string());
        }

        let mut pod = draft.finish();
        let stem = names::pod_stem(self.name);
        if self.settings.deterministic_head_pod_name {
            pod.set_at(&["metadata", "name"], format!("{stem}-head"));
        } else if non_empty(pod["metadata"]["name"].as_str()).is_none() {
            pod.set_at(&["metadata", "generateName"], format!("{stem}-head-"));
        }
        pod
    }

    /// The creation of one pod of `group` for each slot.
    pub(crate) fn create_workers(&self, group: &WorkerGroupSpec, slots: &[WorkerSlot]) -> Write {
        let mut draft = self.draft(&Group::workers(group), group.template.to_value());
        draft.annotate(GROUP_HASH, &group_hash(group));
        let mut pod = draft.finish();
        let stem = names::pod_stem(&format!("{}-{}", self.name, group.group_name));
        let prefix = format!("{stem}-worker-");
        pod.remove_at(&["metadata", "name"]);
        pod.set_at(&["metadata", "generateName"], prefix.as_str());

        let labels = |slot: &WorkerSlot| {
            let mut labels = Vec::new();
            if self.settings.gates.is_enabled(Gate::RayMultiHostIndexing) {
                labels.push((keys::REPLICA_INDEX, slot.replica_index.to_string()));
                if let Some(host) = &slot.host {
                    labels.push((keys::REPLICA_NAME, host.replica_name.clone()));
                    labels.push((keys::HOST_INDEX, host.index.to_string()));
                }
            }
            labels
        };
        Write::create_workers(prefix, PodBatch::new(&pod, slots.iter().map(labels).collect()))
    }

    fn draft(&self, group: &Group, template: Value) -> Draft {
        let mut draft = Draft::new(self.child("v1", "Pod", template));
        self.add_labels(&mut draft.pod, group);
        crate::gang::place(self.settings, self.cluster, group.name, &mut draft.pod);
        draft.annotate(SPEC_HASH, self.spec_hash());
        if is_true(self.annotation(keys::OVERWRITE_CONTAINER_CMD)) {
            draft.annotate(keys::OVERWRITE_CONTAINER_CMD, "true");
        }
        // The init container is built first, while the Ray container that it copies holds only what
        // the user wrote.
        if !group.is_head() && self.settings.init_container_injection {
            let (host, port) = (self.head_host(), self.gcs_port());
            let is_early = self.cluster.status.as_ref().is_none_or(|it| it.head.pod_ip.is_none());
            let host = super::flags::literal(&host);
            draft.gcs_wait =
                Some(command::gcs_wait(&draft.ray, &host, &port, is_early, self.settings));
        }

        let mut flags = self.flags(group, &draft.ray);
        self.add_autoscaling(&mut draft, group);
        self.add_fault_tolerance(&mut draft, &mut flags, group);
        self.add_collector(&mut draft, group);
        self.add_auth(&mut draft);
        self.add_tls(&mut draft, group);
        self.add_defaults(&mut draft, group);
        let ray_start = flags.command(group.node_type);
        self.add_env(&mut draft, group, &ray_start);
        let is_overwritten =
            is_true(draft.pod["metadata"]["annotations"][keys::OVERWRITE_CONTAINER_CMD].as_str());
        let prelude = command::prelude(&draft.ray).filter(|_| !is_overwritten);
        let drain = self.add_drain(&mut draft, group, prelude.is_none());
        if let Some(prelude) = prelude {
            command::start_ray(&mut draft.ray, &prelude, &drain, &ray_start, self.settings);
        }

        if draft.ray.0["ports"].named(ports::METRICS.name).is_none() {
            draft.ray.0.push_at(&["ports"], ports::METRICS.on_container());
        }
        if !group.start_params.contains_key("plasma-directory") {
            volumes::add_shared_memory(&mut draft);
        }
        volumes::share_logs(&mut draft);
        if self.settings.probes_injection {
            self.add_probes(&mut draft.ray, group, &flags);
        }
        draft
    }

    pub(super) fn add_labels(&self, pod: &mut Value, group: &Group) {
        for (key, value) in self.identifying_labels(group.node_type).fields() {
            pod.default_at(&["metadata", "labels", key], value.clone());
        }
        pod.default_at(&["metadata", "labels", keys::IS_RAY_NODE], "yes");
        for (key, value) in group.labels {
            set_label(pod, key, value);
        }
        // Pods are found by these, so users cannot override them.
        set_label(pod, keys::CLUSTER, self.name);
        set_label(pod, keys::NODE_TYPE, group.node_type.label());
        set_label(pod, keys::GROUP, group.name);
        if self.origin() == Origin::Service {
            // A worker's readiness says whether it serves; a head's does not, so it starts off.
            set_label(pod, keys::SERVE, if group.is_head() { "false" } else { "true" });
        }
    }
}

fn set_label(pod: &mut Value, key: &str, value: &str) {
    pod.set_at(&["metadata", "labels", key], value);
}
