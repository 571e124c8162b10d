//! The rules that a schema cannot express.
//!
//! A rule belongs here only if KubeRay has it too, or if what it refuses cannot work: a cluster that runs under
//! KubeRay has to stay valid.

mod auth;
mod autoscaler;
mod fault_tolerance;
mod gated;
mod groups;
mod names;
mod problem;
mod rocksdb;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use kube_core::ObjectMeta;

use crate::pod::{EnvView, PodView};
use crate::{FeatureGates, RayCluster, RayClusterSpec, RayVersion, WorkerGroupSpec, keys};
pub use problem::Problem;

/// Leaves room in a 63-character Service name for `-serve-svc`.
const MAX_CLUSTER_NAME: usize = 53;
const HEAD: &str = "spec.headGroupSpec";

/// Everything that is wrong with the cluster. None means that it is valid.
pub fn validate_cluster(cluster: &RayCluster, gates: &FeatureGates) -> Vec<Problem> {
    let subject = Subject::new(cluster, gates);
    let checks = [
        check_name,
        groups::check,
        autoscaler::check,
        fault_tolerance::check,
        rocksdb::check,
        auth::check,
        gated::check,
        check_upgrade_strategy,
    ];
    let mut report = Report(Vec::new());
    for check in checks {
        check(&subject, &mut report);
    }
    report.0
}

struct Report(Vec<Problem>);

impl Report {
    fn add(
        &mut self,
        field: impl Into<String>,
        cause: impl Into<String>,
        remedy: impl Into<String>,
    ) {
        self.0.push(Problem::new(field, cause, remedy));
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
    fn new(cluster: &'a RayCluster, gates: &'a FeatureGates) -> Self {
        let RayCluster { metadata, spec, .. } = cluster;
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

    /// The name, or one like the name that the API server will generate.
    fn name(&self) -> String {
        let generated =
            || self.metadata.generate_name.as_ref().map(|prefix| format!("{prefix}xxxxx"));
        self.metadata.name.clone().or_else(generated).unwrap_or_default()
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

    fn require_ray_version(&self, least: RayVersion, feature: &str, report: &mut Report) {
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

fn check_name(subject: &Subject, report: &mut Report) {
    let name = subject.name();
    if !names::is_dns_1035_label(&name) {
        report.add(
            "metadata.name",
            "it cannot be part of a Service's name",
            "use lowercase letters, digits and '-', starting with a letter and not ending with '-'",
        );
    } else if name.len() > MAX_CLUSTER_NAME {
        report.add(
            "metadata.name",
            format!("it has {} characters", name.len()),
            format!("use at most {MAX_CLUSTER_NAME}, so that the names of its Services fit"),
        );
    }
}

fn check_upgrade_strategy(subject: &Subject, report: &mut Report) {
    let owner = subject
        .metadata
        .labels
        .as_ref()
        .and_then(|labels| non_empty(labels, keys::ORIGINATED_FROM_CRD));
    if let Some(owner @ ("RayJob" | "RayService")) = owner
        && subject.spec.upgrade_strategy.as_ref().is_some_and(|strategy| strategy.type_.is_some())
    {
        report.add(
            "spec.upgradeStrategy.type",
            format!("a {owner} made this cluster, and decides when it is replaced"),
            format!("remove the field from the {owner}'s cluster spec"),
        );
    }
}
