//! The rules that a schema cannot express.
//!
//! A rule belongs here only if KubeRay has it too, or if what it refuses cannot work: a cluster that runs under
//! KubeRay has to stay valid.

mod auth;
mod autoscaler;
mod collector;
mod cron;
mod fault_tolerance;
mod groups;
mod job;
mod names;
mod network_policy;
mod problem;
mod rocksdb;
mod service;
mod size;
#[cfg(test)]
mod tests;
mod tls;
mod upgrade;

use std::collections::BTreeMap;

use kube_core::ObjectMeta;

use crate::pod::{EnvView, PodView};
use crate::{FeatureGates, Gate, RayCluster, RayClusterSpec, RayVersion, WorkerGroupSpec};
pub use cron::validate_cron_job;
pub use job::validate_job;
pub use problem::Problem;
pub use service::validate_service;

/// Leaves room in a 63-character Service name for `-serve-svc`.
const MAX_CLUSTER_NAME: usize = 53;
/// Leaves room in a cluster's name for a dash and five random characters.
const MAX_PARENT_NAME: usize = MAX_CLUSTER_NAME - 6;
const HEAD: &str = "spec.headGroupSpec";

/// Everything that is wrong with the cluster. None means that it is valid.
pub fn validate_cluster(cluster: &RayCluster, gates: &FeatureGates) -> Vec<Problem> {
    let mut report = Problems(Vec::new());
    check_name(&cluster.metadata, MAX_CLUSTER_NAME, &mut report);
    check_spec(&cluster.metadata, &cluster.spec, gates, &mut report);
    report.0
}

/// Checks the cluster spec at `path` in another kind, whose annotations its clusters get.
fn check_nested(
    parent: &ObjectMeta,
    path: &str,
    spec: &RayClusterSpec,
    gates: &FeatureGates,
    report: &mut Problems,
) {
    let metadata = ObjectMeta {
        name: Some(format!("{}-xxxxx", name_of(parent))),
        labels: None,
        ..parent.clone()
    };
    let mut nested = Problems(Vec::new());
    check_spec(&metadata, spec, gates, &mut nested);
    if spec.auth_options.as_ref().is_some_and(|options| options.enable_k8s_token_auth) {
        nested.add(
            "spec.authOptions.enableK8sTokenAuth",
            "the operator must call this cluster's dashboard, and can do so only with a shared token",
            "remove the field",
        );
    }
    for (field, is_set) in [
        ("spec.idleTerminationOptions", spec.idle_termination_options.is_some()),
        ("spec.idleSuspend", spec.idle_suspend),
    ] {
        if is_set {
            nested.add(
                field,
                "this cluster ends when the object that made it says so",
                "remove the field",
            );
        }
    }
    report.adopt(nested, path);
}

fn check_spec(
    metadata: &ObjectMeta,
    spec: &RayClusterSpec,
    gates: &FeatureGates,
    report: &mut Problems,
) {
    if !size::check(spec, report) {
        return;
    }
    let subject = &Subject::new(metadata, spec, gates);
    let checks = [
        groups::check,
        autoscaler::check,
        fault_tolerance::check,
        rocksdb::check,
        auth::check,
        upgrade::check,
        tls::check,
        network_policy::check,
        collector::check,
    ];
    for check in checks {
        check(subject, report);
    }
}

struct Problems(Vec<Problem>);

impl Problems {
    fn add(
        &mut self,
        field: impl Into<String>,
        cause: impl Into<String>,
        remedy: impl Into<String>,
    ) {
        self.0.push(Problem::new(field, cause, remedy));
    }

    /// Takes over the problems of a spec that is really at `path`.
    fn adopt(&mut self, nested: Self, path: &str) {
        for mut problem in nested.0 {
            if let Some(field) = problem.field.strip_prefix("spec.") {
                problem.field = format!("{path}.{field}");
            }
            self.0.push(problem);
        }
    }

    fn require_not_negative(&mut self, field: String, value: i32) {
        if value < 0 {
            self.add(field, format!("{value} is negative"), "use 0 or more");
        }
    }
}

/// The cluster under validation, with each template read once.
struct Subject<'a> {
    metadata: &'a ObjectMeta,
    spec: &'a RayClusterSpec,
    gates: &'a FeatureGates,
    head: PodView,
    workers: Vec<Worker<'a>>,
}

struct Worker<'a> {
    path: String,
    spec: &'a WorkerGroupSpec,
    pod: PodView,
}

impl<'a> Subject<'a> {
    fn new(metadata: &'a ObjectMeta, spec: &'a RayClusterSpec, gates: &'a FeatureGates) -> Self {
        let workers = spec.worker_group_specs.iter().enumerate().map(|(index, spec)| Worker {
            path: format!("spec.workerGroupSpecs[{index}]"),
            spec,
            pod: spec.template.view(),
        });
        Self {
            metadata,
            spec,
            gates,
            head: spec.head_group_spec.template.view(),
            workers: workers.collect(),
        }
    }

    fn name(&self) -> String {
        name_of(self.metadata)
    }

    fn annotation(&self, key: &str) -> Option<&str> {
        non_empty(self.metadata.annotations.as_ref()?, key)
    }

    /// A variable of the head's Ray container, with its path.
    fn head_env(&self, name: &str) -> Option<(String, &EnvView)> {
        let (index, variable) =
            self.head.ray_container()?.env.iter().enumerate().find(|(_, var)| var.name == name)?;
        Some((format!("{HEAD}.template.spec.containers[0].env[{index}]"), variable))
    }

    /// The pod spec of each group, with its path.
    fn pods(&self) -> impl Iterator<Item = (String, &PodView)> {
        let workers = self.workers.iter().map(|worker| (worker.path.as_str(), &worker.pod));
        let groups = [(HEAD, &self.head)].into_iter().chain(workers);
        groups.map(|(path, pod)| (format!("{path}.template.spec"), pod))
    }

    /// Whether the gate that `field` needs is on.
    fn require_gate(&self, gate: Gate, field: &str, report: &mut Problems) -> bool {
        let is_on = self.gates.is_enabled(gate);
        if !is_on {
            report.add(
                field,
                format!("it needs the feature gate {gate}, which is off"),
                format!("start the operator with --feature-gates={gate}=true"),
            );
        }
        is_on
    }

    fn require_ray_version(&self, least: RayVersion, feature: &str, report: &mut Problems) {
        let cause = match self.spec.ray_version.as_deref().map(str::parse::<RayVersion>) {
            Some(Ok(version)) if version >= least => return,
            Some(Ok(version)) => format!("it is {version}"),
            Some(Err(error)) => format!("it is {error}"),
            None => "it is not set".to_owned(),
        };
        report.add(
            "spec.rayVersion",
            format!("{cause}, and {feature} needs Ray {least} or later"),
            "run such a version of Ray and name it here",
        );
    }
}

fn non_empty<'a>(map: &'a BTreeMap<String, String>, key: &str) -> Option<&'a str> {
    map.get(key).map(String::as_str).filter(|value| !value.is_empty())
}

/// The name, or one like the name that the API server will generate.
fn name_of(metadata: &ObjectMeta) -> String {
    let generated = || metadata.generate_name.as_ref().map(|prefix| format!("{prefix}xxxxx"));
    metadata.name.clone().or_else(generated).unwrap_or_default()
}

fn check_name(metadata: &ObjectMeta, longest: usize, report: &mut Problems) {
    let name = name_of(metadata);
    if !names::is_dns_1035_label(&name) {
        report.add(
            "metadata.name",
            "it cannot be part of a Service's name",
            "use lowercase letters, digits and '-', starting with a letter and not ending with '-'",
        );
    } else if name.len() > longest {
        report.add(
            "metadata.name",
            format!("it has {} characters", name.len()),
            format!("use at most {longest}, so that the names of its Services fit"),
        );
    }
}
