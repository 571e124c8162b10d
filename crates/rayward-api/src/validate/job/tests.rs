use serde_json::{Value, json};

use super::*;

fn cluster() -> Value {
    json!({"headGroupSpec": {"template": {"spec": {"containers": [{"name": "ray", "image": "ray"}]}}}})
}

/// The fields at fault, without `spec.`, in a valid job after these fields are set.
fn faults(mut fields: Value) -> Vec<String> {
    let mut spec = json!({"entrypoint": "true", "rayClusterSpec": cluster()});
    spec.as_object_mut().unwrap().append(fields.as_object_mut().unwrap());
    let job = serde_json::from_value(json!({"metadata": {"name": "train"}, "spec": spec})).unwrap();
    let problems = validate_job(&job, &FeatureGates::default());
    problems.iter().map(|it| it.field.trim_start_matches("spec.").to_owned()).collect()
}

#[test]
fn each_fault_is_named_by_its_field() {
    let shared = json!({"ray.io/cluster": "shared"});
    let mut idle = cluster();
    idle["idleSuspend"] = true.into();
    assert_eq!(faults(json!({"runtimeEnvYAML": "# none\n", "entrypointResources": " "})), [""; 0]);
    for (fields, field) in [
        (json!({"rayClusterSpec": null}), "rayClusterSpec"),
        (json!({"rayClusterSpec": {}}), "rayClusterSpec.headGroupSpec.template.spec.containers"),
        (json!({"rayClusterSpec": idle}), "rayClusterSpec.idleSuspend"),
        (json!({"clusterSelector": {"team": "a"}}), "clusterSelector"),
        (json!({"clusterSelector": shared, "suspend": true}), "suspend"),
        (json!({"clusterSelector": shared, "backoffLimit": 1}), "backoffLimit"),
        (json!({"clusterSelector": shared, "submissionMode": "SidecarMode"}), "submissionMode"),
        (json!({"submissionMode": "HttpMode"}), "submissionMode"),
        (json!({"submissionMode": "InteractiveMode", "backoffLimit": 1}), "backoffLimit"),
        (json!({"submissionMode": "SidecarMode", "submitterConfig": {}}), "submitterConfig"),
        (json!({"submitterPodTemplate": {}}), "submitterPodTemplate.spec.containers"),
        (json!({"runtimeEnvYAML": "- pip"}), "runtimeEnvYAML"),
        (json!({"runtimeEnvYAML": "pip: [a"}), "runtimeEnvYAML"),
        (json!({"entrypointResources": "TPU=4"}), "entrypointResources"),
        (json!({"activeDeadlineSeconds": 0}), "activeDeadlineSeconds"),
        (json!({"backoffLimit": -1}), "backoffLimit"),
        (json!({"suspend": true}), "suspend"),
        (json!({"ttlSecondsAfterFinished": 5}), "ttlSecondsAfterFinished"),
        (json!({"deletionStrategy": {}}), "deletionStrategy"),
        (
            json!({"deletionStrategy": {"onSuccess": {"policy": "DeleteSelf"}}}),
            "deletionStrategy.onFailure.policy",
        ),
    ] {
        assert_eq!(faults(fields), [field]);
    }
}

#[test]
fn rules_of_one_trigger_are_distinct_and_delete_less_first() {
    let check = |rules: &[(&str, &str, i32)]| {
        let rules = rules.iter().map(|(status, policy, ttl)| {
            json!({"policy": policy, "condition": {"jobStatus": status, "ttlSeconds": ttl}})
        });
        faults(json!({"deletionStrategy": {"deletionRules": rules.collect::<Vec<_>>()}}))
    };
    let workers = ("FAILED", "DeleteWorkers", 10);
    assert_eq!(
        check(&[workers, ("FAILED", "DeleteSelf", 10), ("SUCCEEDED", "DeleteSelf", 0)]),
        [""; 0]
    );
    assert_eq!(check(&[workers, workers]), ["deletionStrategy.deletionRules[1]"]);
    assert_eq!(
        check(&[("FAILED", "DeleteCluster", 9), workers]),
        ["deletionStrategy.deletionRules[0].condition.ttlSeconds"]
    );
}
