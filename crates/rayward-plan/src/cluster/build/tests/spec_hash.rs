use serde_json::{Value, json};

use super::*;
use crate::cluster::build::{GROUP_HASH, SPEC_HASH, spec_hash};
use crate::cluster::fixtures::merged;

fn hash(patch: Value) -> String {
    spec_hash(&cluster(patch).spec)
}

fn head_spec(patch: Value) -> Value {
    head_group(json!({"template": spec(patch)}))
}

/// A release that changed this value would recreate every pod of every `Recreate` cluster.
#[test]
fn the_hash_is_pinned() {
    let container = json!({
        "args": ["", "é\"\n"], "ports": [{"containerPort": 6379}], "securityContext": {"runAsUser": 0},
        "resources": {"limits": {"cpu": "0.5", "memory": "1Gi"}},
    });
    let patch =
        spec(json!({"rayVersion": "2.61.0", "authOptions": {}, "enableInTreeAutoscaling": true}));
    assert_eq!(
        hash(merged(head_container(container), patch)),
        "1:745b5ce497b98fad0a57467f2254681f"
    );
}

/// One that changed this would roll every worker of every `RollingUpdate` cluster.
#[test]
fn the_group_hash_is_pinned() {
    let group = json!({"rayStartParams": {"num-cpus": "2"}, "resources": {"GPU": "1"}, "labels": {"a": ""}});
    assert_eq!(
        worker(worker_group(group))["metadata"]["annotations"][GROUP_HASH],
        "1:6ebca8c4596606a09fc10b0f8ed52850"
    );
}

#[test]
fn every_pod_carries_the_hash() {
    for pod in [head(json!({})), worker(json!({}))] {
        assert_eq!(pod["metadata"]["annotations"][SPEC_HASH], hash(json!({})));
    }
    assert_eq!(built(json!({}), |blueprint| blueprint.spec_hash().to_owned()), hash(json!({})));
}

#[test]
fn scaling_suspending_and_empty_values_do_not_count() {
    let placement =
        json!({"tolerations": [{"operator": "Exists"}], "schedulingGates": [{"name": "queue"}]});
    for patch in [
        spec(
            json!({"suspend": true, "upgradeStrategy": {"type": "Recreate"}, "managedBy": "ray.io/kuberay-operator"}),
        ),
        spec(
            json!({"rayVersion": "", "enableInTreeAutoscaling": false, "headServiceAnnotations": {}}),
        ),
        worker_group(json!({"replicas": 3, "minReplicas": 2, "maxReplicas": 9, "suspend": true})),
        worker_group(
            json!({"scaleStrategy": {"workersToDelete": ["a"]}, "template": {"spec": placement}}),
        ),
        worker_group(json!({"numOfHosts": null, "priority": 0, "rayStartParams": {}})),
        head_spec(placement),
        head_spec(
            json!({"hostNetwork": false, "volumes": [], "securityContext": {}, "nodeName": ""}),
        ),
        head_container(json!({"resources": {"limits": {}}, "env": [], "stdin": false})),
    ] {
        assert_eq!(hash(patch.clone()), hash(json!({})), "{patch}");
    }
}

#[test]
fn what_a_go_client_rewrites_does_not_count() {
    let container = |before, after| (head_container(before), head_container(after));
    let service = |before, after| {
        (head_group(json!({"headService": before})), head_group(json!({"headService": after})))
    };
    let limits = |cpu: &Value, memory: &str| json!({"resources": {"limits": {"memory": memory, "cpu": cpu}}});
    for (before, after) in [
        container(limits(&json!("0.5"), "1024Mi"), limits(&json!("500m"), "1Gi")),
        container(limits(&json!(2), "1e3"), limits(&json!("2"), "1k")),
        container(
            json!({"ports": [{"containerPort": 1}]}),
            json!({"ports": [{"containerPort": 1, "protocol": "TCP"}]}),
        ),
        container(json!({"env": [{"name": "A", "value": ""}]}), json!({"env": [{"name": "A"}]})),
        container(
            json!({"volumeMounts": [{"name": "v", "readOnly": false}]}),
            json!({"volumeMounts": [{"name": "v"}]}),
        ),
        container(
            json!({"env": [{"valueFrom": {"resourceFieldRef": {"resource": "limits.cpu"}}}]}),
            json!({"env": [{"valueFrom": {"resourceFieldRef": {"resource": "limits.cpu", "divisor": "0"}}}]}),
        ),
        container(
            json!({"livenessProbe": {"grpc": {"port": 1}, "initialDelaySeconds": 0}}),
            json!({"livenessProbe": {"grpc": {"port": 1, "service": null}}}),
        ),
        service(
            json!({"spec": {"ports": [{"port": 1}]}}),
            json!({"spec": {"ports": [{"port": 1, "targetPort": 0}]}, "status": {"loadBalancer": {}}}),
        ),
        (
            head_spec(
                json!({"volumes": [{"emptyDir": {"sizeLimit": "0.5Gi"}}, {"ephemeral": {"metadata": {}}}]}),
            ),
            head_spec(
                json!({"volumes": [{"emptyDir": {"sizeLimit": "512Mi"}}, {"ephemeral": {"metadata": {"creationTimestamp": null}}}]}),
            ),
        ),
    ] {
        assert_eq!(hash(before.clone()), hash(after), "{before}");
    }
}

#[test]
fn every_real_change_counts() {
    let changes = [
        json!({}),
        spec(json!({"rayVersion": "2.61.0"})),
        spec(json!({"gcsFaultToleranceOptions": {}})),
        spec(json!({"workerGroupSpecs": []})),
        worker_group(json!({"numOfHosts": 0})),
        worker_group(json!({"numOfHosts": 2})),
        worker_group(json!({"idleTimeoutSeconds": 0})),
        worker_group(json!({"labels": {"replicas": "1"}})),
        worker_group(json!({"labels": {"protocol": "TCP"}})),
        worker_group(json!({"rayStartParams": {"num-cpus": "0"}})),
        head_spec(json!({"automountServiceAccountToken": false})),
        head_spec(json!({"terminationGracePeriodSeconds": 0})),
        head_spec(json!({"nodeSelector": {"spot": ""}})),
        head_spec(json!({"hostNetwork": true})),
        head_container(json!({"image": "other"})),
        head_container(json!({"args": [""]})),
        head_container(json!({"securityContext": {"runAsUser": 0}})),
        head_container(json!({"securityContext": {"allowPrivilegeEscalation": false}})),
        head_container(json!({"resources": {"limits": {"cpu": 0}}})),
        head_container(json!({"resources": {"limits": {"cpu": "1m"}}})),
        head_container(json!({"ports": [{"containerPort": 1}]})),
        head_container(json!({"ports": [{"containerPort": 1, "protocol": "UDP"}]})),
    ];
    let mut seen = std::collections::HashMap::new();
    for change in changes {
        assert_eq!(
            seen.insert(hash(change.clone()), change.clone()),
            None,
            "{change} has the same hash"
        );
    }
}
