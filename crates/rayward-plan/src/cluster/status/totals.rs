//! The size of a cluster as its spec asks for it.

use rayward_api::{PodTemplate, Quantity, RayClusterSpec, RayClusterStatus, WorkerGroupSpec};

use crate::cluster::build::is_gpu;

pub(super) fn fill(spec: &RayClusterSpec, status: &mut RayClusterStatus) {
    let groups = || spec.worker_group_specs.iter().filter(|group| !group.suspend);
    let pods = |replicas: fn(&WorkerGroupSpec) -> i32| {
        groups()
            .map(|group| replicas(group).saturating_mul(group.hosts()))
            .fold(0, i32::saturating_add)
    };
    status.desired_worker_replicas = pods(WorkerGroupSpec::wanted_replicas);
    status.min_worker_replicas = pods(|group| group.min_replicas);
    status.max_worker_replicas = pods(|group| group.max_replicas);

    let mut totals = Totals::default();
    totals.add(&spec.head_group_spec.template, 1);
    for group in groups() {
        totals.add(&group.template, i64::from(group.replicas.max(0)) * i64::from(group.hosts()));
    }
    status.desired_cpu = Some(totals.cpu);
    status.desired_memory = Some(totals.memory);
    status.desired_gpu = Some(totals.gpu);
    status.desired_tpu = Some(totals.tpu);
}

#[derive(Default)]
struct Totals {
    cpu: Quantity,
    memory: Quantity,
    gpu: Quantity,
    tpu: Quantity,
}

impl Totals {
    fn add(&mut self, template: &PodTemplate, pods: i64) {
        for container in template.view().containers {
            // As in Kubernetes, a limit stands in for a missing request.
            let mut resources = container.limits;
            resources.extend(container.requests);
            for (name, each) in resources {
                let total = match name.as_str() {
                    "cpu" => &mut self.cpu,
                    "memory" => &mut self.memory,
                    "google.com/tpu" => &mut self.tpu,
                    name if is_gpu(name) => &mut self.gpu,
                    _ => continue,
                };
                *total = total.saturating_add(each.saturating_mul(pods));
            }
        }
    }
}
