use super::*;
use crate::doctor::finding::Cause::{
    self, ControllerMissing, ControllerSlow, ControllerStuck, ControllerUnknown,
};
use crate::rescue::finalizers::KOPF;

fn job(age: i64) -> Value {
    deleted("ray.io/RayJob/job", age, &["ray.io/rayjob-finalizer"])
}

/// It runs as the ServiceAccount of its own name.
fn deployment(name: &str, image: &str, args: &[&str], ready: u8) -> Value {
    let pod = json!({"serviceAccountName": name, "containers": [{"image": image, "args": args}]});
    let spec = json!({"replicas": ready, "template": {"spec": pod}});
    object(
        &format!("apps/Deployment/{name}"),
        json!({"spec": spec, "status": {"readyReplicas": ready}}),
    )
}

fn kuberay(args: &[&str], ready: u8) -> Value {
    deployment("kuberay", "kuberay/operator:v1.7.0", args, ready)
}

fn rbac(account: &str, group: &str) -> [Value; 2] {
    let rules = json!([{"apiGroups": [group], "resources": ["*"], "verbs": ["patch"]}]);
    let binding = json!({
        "roleRef": {"kind": "Role", "name": account},
        "subjects": [{"kind": "ServiceAccount", "name": account}],
    });
    [object(&format!("Role/{account}"), json!({"rules": rules})), object("RoleBinding/b", binding)]
}

fn lease(name: &str, renewed: i64) -> Value {
    let spec = json!({"holderIdentity": "kuberay-1_a", "renewTime": ago(renewed), "leaseDurationSeconds": 15});
    object(&format!("Lease/{name}"), json!({"spec": spec}))
}

fn verdict(objects: &[Value]) -> Cause {
    diagnose(&snapshot(objects))[0].blockers[0].cause
}

#[test]
fn rays_operator_is_judged_by_its_deployment_its_lease_and_its_rights() {
    let [role, binding] = rbac("kuberay", "ray.io");
    let with_rights =
        |objects: &[Value]| verdict(&[objects, &[role.clone(), binding.clone()]].concat());
    let leader = |renewed| lease("ray-operator-leader", renewed);
    assert_eq!(with_rights(&[job(10)]), ControllerMissing);
    assert_eq!(with_rights(&[job(10), kuberay(&[], 0), leader(600)]), ControllerMissing);
    assert_eq!(with_rights(&[job(10), kuberay(&[], 1)]), ControllerSlow);
    assert_eq!(with_rights(&[job(10), leader(2)]), ControllerSlow);
    assert_eq!(with_rights(&[job(900), kuberay(&[], 1)]), ControllerStuck);
    assert_eq!(verdict(&[job(10), kuberay(&[], 1)]), ControllerStuck);

    let watching = |args: &[&str]| with_rights(&[job(10), kuberay(args, 1), leader(2)]);
    let elsewhere = merged(job(10), json!({"metadata": {"namespace": "web"}}));
    assert_eq!(with_rights(&[elsewhere, kuberay(&[], 1), leader(2)]), ControllerMissing);
    assert_eq!(watching(&["--watch-namespace=web,db"]), ControllerMissing);
    assert_eq!(watching(&["--watch-namespace", "web,ml"]), ControllerSlow);
    assert_eq!(
        verdict(&[job(10), deployment("j", "rayward:1", &["janitor"], 1)]),
        ControllerMissing
    );
}

#[test]
fn repeated_warnings_mean_stuck_and_a_recent_write_means_slow() {
    let leader = lease("ray-operator-leader", 2);
    let warned = |first| {
        object(
            "Event/e",
            json!({"involvedObject": {"uid": "job"}, "count": 9, "firstTimestamp": ago(first), "lastTimestamp": ago(1)}),
        )
    };
    assert_eq!(verdict(&[job(10), leader.clone(), warned(1)]), ControllerStuck);
    assert_eq!(verdict(&[job(10), leader.clone(), warned(60)]), ControllerSlow);

    let written = |when| {
        let fields = json!({"f:metadata": {"f:finalizers": {"v:\"ray.io/rayjob-finalizer\"": {}}}});
        let entry = json!({"manager": "kuberay-operator", "time": ago(when), "fieldsV1": fields});
        merged(job(900), json!({"metadata": {"managedFields": [entry]}}))
    };
    assert_eq!(verdict(&[written(20), leader.clone()]), ControllerSlow);
    assert_eq!(verdict(&[written(800), leader]), ControllerStuck);
}

#[test]
fn any_other_controller_is_found_by_its_role_or_its_lease() {
    let widget = |finalizer| deleted("example.com/Widget/w", 900, &[finalizer]);
    let with = |finalizer, group, ready| {
        let [role, binding] = rbac("op", group);
        verdict(&[widget(finalizer), deployment("op", "python", &[], ready), role, binding])
    };
    assert_eq!(verdict(&[widget(KOPF)]), ControllerMissing);
    assert_eq!(with(KOPF, "example.com", 1), ControllerStuck);
    assert_eq!(with(KOPF, "example.com", 0), ControllerMissing);
    assert_eq!(with(KOPF, "other.org", 1), ControllerMissing);
    assert_eq!(with(KOPF, "*", 1), ControllerUnknown);
    assert_eq!(with("other.org/hold", "example.com", 1), ControllerUnknown);
    assert_eq!(verdict(&[widget("example.com/hold"), lease("1a.example.com", 2)]), ControllerStuck);
    assert_eq!(
        verdict(&[widget("service.kubernetes.io/load-balancer-cleanup")]),
        ControllerUnknown
    );
}

#[test]
fn what_could_not_be_read_proves_no_absence() {
    let widget = deleted("example.com/Widget/w", 900, &[KOPF]);
    for (object, unread) in [(job(900), "Deployment"), (widget, "ClusterRoleBinding")] {
        let mut seen = snapshot(&[object]);
        seen.complete.remove(unread);
        let finalizer = &diagnose(&seen)[0].blockers[0];
        assert!(finalizer.cause == ControllerUnknown && finalizer.is_problem(), "{finalizer:?}");
    }
}

#[test]
fn a_lone_finalizer_is_named_only_if_unstick_does_not_know_it() {
    let fix = |id| {
        diagnose(&snapshot(&[deleted(id, 9, &[KOPF])]))[0].blockers[0].fixes[0].command.clone()
    };
    assert_eq!(
        fix("cluster.ray.io/RayCluster/old"),
        "rayward unstick rayclusters.cluster.ray.io/old -n ml"
    );
    assert_eq!(
        fix("example.com/Widget/w"),
        format!("rayward unstick widgets.example.com/w --finalizer {KOPF} -n ml")
    );
}

#[test]
fn a_suggested_command_removes_only_its_own_finalizer() {
    let both =
        ["ray.io/idle-termination-cleanup-finalizer", "ray.io/gcs-ft-redis-cleanup-finalizer"];
    let findings = diagnose(&snapshot(&[deleted("ray.io/RayCluster/demo", 900, &both)]));
    assert_eq!(findings[0].blockers.len(), 2);
    for finding in &findings[0].blockers {
        let command = &finding.fixes.last().unwrap().command;
        assert!(command.contains(&format!("--finalizer {}", finding.subject.name)), "{command}");
    }
}
