use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{ClusterState, RayClusterSpec, RayClusterStatus, ServiceType, WorkerGroupSpec};
use crate::PodTemplate;

fn decode<T: DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).unwrap()
}

#[test]
fn wanted_replicas_stay_within_the_bounds() {
    for (group, wanted) in [
        (json!({}), 0),
        (json!({ "replicas": 3 }), 3),
        (json!({ "replicas": 1, "minReplicas": 2 }), 2),
        (json!({ "replicas": 9, "maxReplicas": 4 }), 4),
        (json!({ "replicas": 3, "minReplicas": 2, "suspend": true }), 0),
        (json!({ "minReplicas": 5, "maxReplicas": 2 }), 2),
        (json!({ "replicas": -3, "minReplicas": -5 }), 0),
        (json!({ "replicas": 9_000_000_000_i64, "maxReplicas": 9_000_000_000_i64 }), i32::MAX),
    ] {
        assert_eq!(decode::<WorkerGroupSpec>(group.clone()).wanted_replicas(), wanted, "{group}");
    }
    let hosts = |group| decode::<WorkerGroupSpec>(group).hosts();
    assert_eq!(
        [json!({}), json!({ "numOfHosts": 0 }), json!({ "numOfHosts": -2 })].map(hosts),
        [1, 0, 0]
    );
}

#[test]
fn only_another_controllers_name_means_managed_elsewhere() {
    let elsewhere = |name: Option<&str>| {
        decode::<RayClusterSpec>(json!({ "managedBy": name })).is_managed_elsewhere()
    };
    assert_eq!(
        [None, Some("ray.io/kuberay-operator"), Some("kueue.x-k8s.io/multikueue")].map(elsewhere),
        [false, false, true]
    );
}

#[test]
fn empty_strings_are_absent_and_unknown_ones_are_kept() {
    let spec: RayClusterSpec = decode(json!({
        "headGroupSpec": { "serviceType": "Mesh" },
        "gcsFaultToleranceOptions": { "externalStorageNamespace": "" },
    }));
    assert_eq!(spec.head_group_spec.service_type, Some(ServiceType::Other("Mesh".into())));
    assert_eq!(json!(spec)["headGroupSpec"]["serviceType"], "Mesh");
    assert_eq!(spec.gcs_fault_tolerance_options.unwrap().external_storage_namespace, None);
}

#[test]
fn a_status_leaves_out_zero_counts_but_not_zero_totals_or_restarts() {
    let stored = json!({
        "state": "ready",
        "stateTransitionTimes": { "ready": "2026-01-02T03:04:05Z" },
        "restarts": 0,
        "desiredGPU": "0",
        "head": { "podIP": "10.0.0.1" },
    });
    let status: RayClusterStatus = decode(stored.clone());
    assert!(status.state_transition_times.contains_key(&ClusterState::Ready));
    assert_eq!(json!(status), stored);
    assert_eq!(
        decode::<RayClusterStatus>(json!({ "desiredCPU": "1e999" })),
        RayClusterStatus::default()
    );
}

#[test]
fn debug_output_holds_no_password() {
    let container = json!({ "env": [{ "name": "REDIS_PASSWORD", "value": "hunter2" }] });
    let spec: RayClusterSpec = decode(json!({
        "headGroupSpec": { "template": { "spec": { "containers": [container] } } },
        "gcsFaultToleranceOptions": { "redisPassword": { "value": "hunter2" } },
    }));
    assert!(!format!("{spec:?} {:?}", spec.head_group_spec.template.view()).contains("hunter2"));
}

#[test]
fn a_template_keeps_everything_and_its_view_skips_what_is_malformed() {
    let stored = json!({
        "metadata": { "labels": { "team": "ml", "bad": 1 }, "annotations": [] },
        "spec": {
            "fieldFromTheFuture": { "list": [1, null, "x"] },
            "restartPolicy": "",
            "initContainers": "none",
            "containers": [
                {
                    "name": "ray",
                    "env": [{ "name": "A", "value": "first" }, 7, { "name": "A", "value": "last" }],
                    "ports": [{ "name": "gcs", "containerPort": 6379 }],
                    "resources": { "limits": { "cpu": 2, "memory": "lots" }, "requests": null },
                },
                42,
            ],
        },
    });
    let template: PodTemplate = decode(stored.clone());
    assert_eq!(template.to_value(), stored);

    let view = template.view();
    assert_eq!((view.labels.len(), view.containers.len(), view.init_containers.len()), (1, 2, 0));
    assert_eq!(view.restart_policy, None);
    let ray = view.ray_container().unwrap();
    assert_eq!(ray.env_var("A").unwrap().value.as_deref(), Some("last"));
    assert_eq!(ray.ports[0].container_port, 6379);
    assert_eq!(ray.limits, [("cpu".to_owned(), 2.into())].into());
}

#[test]
fn a_template_too_deep_to_read_back_is_refused() {
    let nested = |levels| (0..levels).fold(json!(1), |inner, _| json!({ "a": inner }));
    assert_eq!(decode::<PodTemplate>(nested(100)).to_value(), nested(100));
    assert!(serde_json::from_value::<PodTemplate>(nested(101)).is_err());
}

/// A job's or a service's cluster is written from these types, maybe under a CRD with no defaults.
#[test]
fn the_keys_that_an_older_autoscaler_reads_are_written_even_when_empty() {
    let spec: crate::RayClusterSpec =
        serde_json::from_value(json!({"workerGroupSpecs": [{}]})).unwrap();
    let spec = json!(spec);
    for group in [&spec["headGroupSpec"], &spec["workerGroupSpecs"][0]] {
        assert_eq!(group["rayStartParams"], json!({}));
    }
}
