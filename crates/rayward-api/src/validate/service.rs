//! The rules for a RayService.

use super::{MAX_PARENT_NAME, Problems, check_name, check_nested};
use crate::service::{RayServiceSpec, ServiceUpgradeType};
use crate::{FeatureGates, Problem, RayService};

const CLUSTER: &str = "spec.rayClusterConfig";
const OPTIONS: &str = "spec.upgradeStrategy.clusterUpgradeOptions";

/// Everything that is wrong with the service, but for its Serve config: a fault in that stops nothing else,
/// and [`RayServiceSpec::serve_config`] finds it.
pub fn validate_service(service: &RayService, gates: &FeatureGates) -> Vec<Problem> {
    let RayService { metadata, spec, .. } = service;
    let mut report = Problems(Vec::new());
    check_name(metadata, MAX_PARENT_NAME, &mut report);
    let timeouts = [service.initializing_timeout(), service.upgrade_timeout()];
    report.0.extend(timeouts.into_iter().filter_map(Result::err));
    check_nested(metadata, CLUSTER, &spec.ray_cluster_config, gates, &mut report);

    let head_service = &spec.ray_cluster_config.head_group_spec.head_service;
    if head_service.as_ref().is_some_and(|service| {
        service.to_value()["metadata"]["name"].as_str().is_some_and(|name| !name.is_empty())
    }) {
        report.add(
            format!("{CLUSTER}.headGroupSpec.headService.metadata.name"),
            "two clusters exist during an upgrade, and each needs a Service of its own",
            "remove the name; the Service NAME-head-svc always leads to the active head",
        );
    }
    let delay = spec.ray_cluster_deletion_delay_seconds.unwrap_or_default();
    report.require_not_negative("spec.rayClusterDeletionDelaySeconds".to_owned(), delay);
    match spec.upgrade_strategy.as_ref().and_then(|strategy| strategy.type_.as_ref()) {
        None | Some(ServiceUpgradeType::NewCluster | ServiceUpgradeType::None) => {}
        Some(ServiceUpgradeType::Incremental) => check_incremental(spec, &mut report),
        Some(_) => report.add(
            "spec.upgradeStrategy.type",
            "there is no such strategy",
            "use NewCluster, NewClusterWithIncrementalUpgrade or None",
        ),
    }
    report.0
}

fn check_incremental(spec: &RayServiceSpec, report: &mut Problems) {
    if !spec.ray_cluster_config.is_autoscaling() {
        report.add(
            format!("{CLUSTER}.enableInTreeAutoscaling"),
            "an incremental upgrade grows one cluster and shrinks the other through the autoscaler",
            "set it to true",
        );
    }
    let options = spec.upgrade_strategy.as_ref().and_then(|it| it.cluster_upgrade_options.as_ref());
    let Some(options) = options else {
        let remedy = "give gatewayClassName, stepSizePercent and intervalSeconds";
        return report.add(OPTIONS, "an incremental upgrade needs them", remedy);
    };
    let surge = options.max_surge_percent;
    for (field, value, most) in [
        ("maxSurgePercent", surge, 100),
        ("stepSizePercent", options.step_size_percent, surge.clamp(1, 100)),
    ] {
        let cause = match value {
            ..1 => format!("with {value}, an upgrade would never advance"),
            101.. => format!("{value} is above 100"),
            _ if value > most => format!("{value} is above maxSurgePercent"),
            _ => continue,
        };
        report.add(format!("{OPTIONS}.{field}"), cause, format!("use 1 to {most}"));
    }
    if options.interval_seconds < 1 {
        report.add(format!("{OPTIONS}.intervalSeconds"), "it is not positive", "use 1 or more");
    }
    if options.gateway_class_name.is_empty() {
        let remedy = "name one that `kubectl get gatewayclasses` lists";
        report.add(format!("{OPTIONS}.gatewayClassName"), "it is empty", remedy);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// The fields at fault in a valid incremental service, after one value is set.
    fn faults(path: &str, value: Value) -> Vec<String> {
        let template = json!({"spec": {"containers": [{"name": "ray", "image": "ray"}]}});
        let options = json!({"gatewayClassName": "a", "maxSurgePercent": 50, "stepSizePercent": 10, "intervalSeconds": 1});
        let mut service = json!({"metadata": {"name": "shop"}, "spec": {
            "rayClusterConfig": {"enableInTreeAutoscaling": true, "headGroupSpec": {"template": template}},
            "upgradeStrategy": {"type": "NewClusterWithIncrementalUpgrade", "clusterUpgradeOptions": options},
        }});
        *path.split('.').fold(&mut service, |value, key| &mut value[key]) = value;
        let service = serde_json::from_value(service).unwrap();
        validate_service(&service, &FeatureGates::default())
            .into_iter()
            .map(|it| it.field)
            .collect()
    }

    #[test]
    fn each_fault_is_named_by_its_path_in_the_service() {
        assert_eq!(faults("metadata.name", json!("a".repeat(47))), [""; 0]);
        for (path, value) in [
            ("metadata.name".to_owned(), json!("a".repeat(48))),
            ("spec.upgradeStrategy.type".to_owned(), json!("Rolling")),
            ("spec.rayClusterDeletionDelaySeconds".to_owned(), json!(-1)),
            (format!("{CLUSTER}.enableInTreeAutoscaling"), json!(false)),
            (format!("{CLUSTER}.headGroupSpec.headService.metadata.name"), json!("mine")),
            (format!("{CLUSTER}.headGroupSpec.template.spec.containers"), json!([])),
            (OPTIONS.to_owned(), Value::Null),
            (format!("{OPTIONS}.maxSurgePercent"), json!(101)),
            (format!("{OPTIONS}.stepSizePercent"), json!(0)),
            (format!("{OPTIONS}.stepSizePercent"), json!(51)),
            (format!("{OPTIONS}.intervalSeconds"), json!(0)),
            (format!("{OPTIONS}.gatewayClassName"), json!("")),
        ] {
            assert_eq!(faults(&path, value), [path.as_str()]);
        }
    }

    #[test]
    fn a_timeout_is_a_positive_duration_or_number_of_seconds() {
        let is_valid = |text: &str| {
            faults("metadata.annotations", json!({"ray.io/initializing-timeout": text})).is_empty()
        };
        assert_eq!(["", "90", "90s", "1h30m", "1.5h", "500ms"].map(is_valid), [true; 6]);
        assert_eq!(["0", "0s", "-5m", "soon"].map(is_valid), [false; 4]);
    }
}
