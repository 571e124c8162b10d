use serde_json::{Value, json};

use super::Pod;

fn pod(json: Value) -> Pod {
    serde_json::from_value(json).unwrap()
}

#[test]
fn a_failing_sidecar_counts_only_while_it_keeps_ray_from_starting() {
    let cannot_start = |phase: &str, ray: Value| {
        let sidecar = json!({"name": "logs", "state": {"waiting": {"reason": "CrashLoopBackOff"}}});
        let status = json!({"phase": phase, "initContainerStatuses": [sidecar], "containerStatuses": [{"name": "ray", "state": ray}]});
        pod(json!({"spec": {"containers": [{"name": "ray"}]}, "status": status})).cannot_start()
    };
    assert!(cannot_start("Pending", json!({"waiting": {"reason": "PodInitializing"}})));
    assert!(!cannot_start("Running", json!({"running": {}})));
    assert!(!cannot_start("Pending", json!({"running": {}})));
}

#[test]
fn rays_own_restart_policy_and_rules_come_before_the_pods() {
    let rule = |operator: &str| json!([{"action": "Restart", "exitCodes": {"operator": operator, "values": [42]}}]);
    for (of_pod, own, rules, has_ended) in [
        ("Never", None, json!([]), true),
        ("Always", None, json!([]), false),
        ("Never", Some("Always"), json!([]), false),
        ("Always", Some("Never"), json!([]), true),
        ("Never", Some("Never"), rule("In"), false),
        ("Never", Some("Never"), rule("NotIn"), true),
    ] {
        let ray = json!({"name": "ray", "restartPolicy": own, "restartPolicyRules": rules});
        let exited = json!({"name": "ray", "state": {"terminated": {"exitCode": 42}}});
        let pod = pod(json!({
            "spec": {"restartPolicy": of_pod, "containers": [ray]},
            "status": {"phase": "Running", "containerStatuses": [exited]},
        }));
        assert_eq!(pod.has_ended(), has_ended, "{of_pod} {ray}");
    }
}

#[test]
fn ray_can_end_while_another_container_keeps_the_pod_pending() {
    let exited = json!({"name": "ray", "state": {"terminated": {"exitCode": 1}}});
    let waiting = json!({"name": "logs", "state": {"waiting": {"reason": "ImagePullBackOff"}}});
    let pod = pod(json!({
        "spec": {"restartPolicy": "Never", "containers": [{"name": "ray"}, {"name": "logs"}]},
        "status": {"phase": "Pending", "containerStatuses": [waiting, exited]},
    }));
    assert!(pod.has_ended());
}

#[test]
fn an_init_container_keeps_its_exit_only_if_it_failed() {
    let ended =
        |name: &str, code: i32| json!({"name": name, "state": {"terminated": {"exitCode": code}}});
    let pod = pod(json!({"status": {"initContainerStatuses": [ended("a", 0), ended("b", 3)]}}));
    let kept = pod.init_containers().map(|it| (it.name.as_str(), it.exit().map(|exit| exit.code)));
    assert_eq!(kept.collect::<Vec<_>>(), [("a", None), ("b", Some(3))]);
}
