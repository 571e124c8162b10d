//! A pod that is being built.

use std::iter;

use serde_json::Value;

use super::container::Container;
use crate::json::JsonExt;

const RAY_CONTAINER: &str = "/spec/containers/0";

/// A pod, with the containers that run Ray's programs held apart so that each can be edited.
pub(super) struct Draft {
    /// Everything else in the template.
    pub(super) pod: Value,
    pub(super) ray: Container,
    pub(super) gcs_wait: Option<Container>,
    pub(super) autoscaler: Option<Container>,
    pub(super) collector: Option<Container>,
    /// The sidecars from the operator's configuration, which go last.
    pub(super) sidecars: Vec<Value>,
}

impl Draft {
    pub(super) fn new(mut template: Value) -> Self {
        let ray = template.pointer_mut(RAY_CONTAINER).map(Value::take).unwrap_or_default();
        Self {
            pod: template,
            ray: Container(ray),
            gcs_wait: None,
            autoscaler: None,
            collector: None,
            sidecars: Vec::new(),
        }
    }

    /// Every container that talks to the GCS.
    pub(super) fn ray_clients(&mut self) -> impl Iterator<Item = &mut Container> {
        iter::once(&mut self.ray).chain(&mut self.gcs_wait).chain(&mut self.autoscaler)
    }

    /// The containers that talk to the GCS, and the collector, which talks to the dashboard.
    pub(super) fn token_holders(&mut self) -> impl Iterator<Item = &mut Container> {
        let others = [&mut self.gcs_wait, &mut self.autoscaler, &mut self.collector];
        iter::once(&mut self.ray).chain(others.into_iter().flatten())
    }

    pub(super) fn annotate(&mut self, key: &str, value: &str) {
        self.pod.set_at(&["metadata", "annotations", key], value);
    }

    /// Adds a volume, unless the user defined one of that name.
    pub(super) fn default_volume(&mut self, name: &str, mut source: Value) {
        if self.pod["spec"]["volumes"].named(name).is_none() {
            source.set_at(&["name"], name);
            self.pod.push_at(&["spec", "volumes"], source);
        }
    }

    /// Appends variables to every init container, the user's included.
    pub(super) fn force_init_env(&mut self, variables: &[Value]) {
        let users = self.pod.pointer_mut("/spec/initContainers").and_then(Value::as_array_mut);
        for container in
            users.into_iter().flatten().chain(self.gcs_wait.as_mut().map(|ours| &mut ours.0))
        {
            for variable in variables {
                container.push_at(&["env"], variable.clone());
            }
        }
    }

    pub(super) fn finish(self) -> Value {
        let Self { mut pod, ray, gcs_wait, autoscaler, collector, sidecars } = self;
        if let Some(slot) = pod.pointer_mut(RAY_CONTAINER) {
            *slot = ray.0;
        }
        if let Some(spec) = pod.get_mut("spec") {
            let added = [
                ("initContainers", gcs_wait),
                ("containers", autoscaler),
                ("containers", collector),
            ];
            for (list, container) in added {
                if let Some(container) = container {
                    container.add_to(spec, list);
                }
            }
        }
        for sidecar in sidecars {
            let name = sidecar["name"].as_str().unwrap_or_default();
            if ["containers", "initContainers"]
                .iter()
                .all(|list| pod["spec"][list].named(name).is_none())
            {
                pod.push_at(&["spec", "containers"], sidecar);
            }
        }
        pod
    }
}
