use super::*;
use crate::doctor::finding::Severity;

const FOREGROUND: &[&str] = &["foregroundDeletion"];

fn owned(object: Value, owner: &str) -> Value {
    let owners = json!([{"uid": owner, "blockOwnerDeletion": true}]);
    merged(object, json!({"metadata": {"ownerReferences": owners}}))
}

/// A pod on the node `n1` whose 30 s of grace ended this long ago.
fn pod(seconds: i64) -> Value {
    let patch = json!({"metadata": {"deletionGracePeriodSeconds": 30}, "spec": {"nodeName": "n1"}});
    merged(deleted("Pod/head", seconds, &[]), patch)
}

fn node(ready: &str) -> Value {
    object("Node/n1", json!({"status": {"conditions": [{"type": "Ready", "status": ready}]}}))
}

#[test]
fn a_pod_waits_for_its_grace_period_its_kubelet_or_a_lost_node() {
    let verdict = |objects: &[Value]| {
        let findings = diagnose(&snapshot(objects));
        format!("{} {:?}", outline(&findings[0].blockers), findings[0].severity)
    };
    assert_eq!(verdict(&[pod(-10), node("True")]), "n1:GracePeriod Waiting");
    assert_eq!(verdict(&[pod(10), node("True")]), "n1:Kubelet Waiting");
    assert_eq!(verdict(&[pod(90), node("True")]), "n1:Kubelet Problem");
    assert_eq!(verdict(&[pod(-10), node("Unknown")]), "n1:NodeLost Problem");
    assert_eq!(verdict(&[pod(10)]), "n1:NodeLost Problem");

    let mut seen = snapshot(&[pod(10)]);
    seen.complete.remove("Node");
    let findings = diagnose(&seen);
    assert_eq!(outline(&findings), "head:Deleting(n1:Kubelet)");
    assert_eq!(findings[0].age_seconds, Some(40));
}

#[test]
fn each_object_is_explained_once_below_what_waits_for_it() {
    let objects = [
        owned(pod(900), "cluster"),
        owned(deleted("ray.io/RayCluster/cluster", 900, FOREGROUND), "service"),
        owned(object("ConfigMap/alive", json!({})), "service"),
        deleted("ray.io/RayService/service", 900, &["ray.io/rayservice-finalizer"]),
        deleted("Namespace/ml", 900, &[]),
    ];
    assert_eq!(
        outline_of(&objects),
        "ml:Deleting(service:Deleting(ray.io/rayservice-finalizer:ControllerMissing(\
        cluster:Deleting(foregroundDeletion:Dependents(head:Deleting(n1:NodeLost))))))"
    );
}

#[test]
fn cycles_and_long_chains_end_and_lose_nothing() {
    let link = |name: usize, owner: usize| {
        owned(deleted(&format!("ConfigMap/c{name}"), 900, FOREGROUND), &format!("c{owner}"))
    };
    let cycle = diagnose(&snapshot(&[link(0, 1), link(1, 0)]));
    assert!(cycle.len() == 1 && cycle[0].is_problem(), "{cycle:?}");
    assert!(outline(&cycle).contains("c0:ShownElsewhere"));

    let long: Vec<_> = (1..=2000).map(|name| link(name, name - 1)).collect();
    assert_eq!(outline_of(&long).matches(":Deleting").count(), 2000);
}

#[test]
fn a_claim_waits_only_for_pods_that_reached_a_node() {
    let claim = deleted("PersistentVolumeClaim/data", 10, &["kubernetes.io/pvc-protection"]);
    let user = |id, node: Option<&str>, claim: &str| {
        let volumes = json!([{"persistentVolumeClaim": {"claimName": claim}}]);
        object(id, json!({"spec": {"nodeName": node, "volumes": volumes}}))
    };
    let pods = [
        user("Pod/a", Some("n1"), "data"),
        user("Pod/b", None, "data"),
        user("Pod/c", Some("n1"), "x"),
    ];
    assert_eq!(
        outline_of(&[&[claim], pods.as_slice()].concat()),
        "data:Deleting(kubernetes.io/pvc-protection:InUse(a:InUse))"
    );
}

#[test]
fn a_webhook_is_blamed_only_if_it_takes_the_request_and_is_dead() {
    let is_blamed = |patch: Value, others: &[Value]| {
        let rule =
            json!({"apiGroups": [""], "resources": ["configmaps"], "operations": ["UPDATE"]});
        let service = json!({"service": {"namespace": "ml", "name": "hook"}});
        let webhook = merged(json!({"name": "w", "rules": [rule], "clientConfig": service}), patch);
        let objects = [
            object("ValidatingWebhookConfiguration/v", json!({"webhooks": [webhook]})),
            deleted("ConfigMap/c", 10, &["example.com/hold"]),
            object("Namespace/ml", json!({"metadata": {"labels": {"team": "ml"}}})),
        ];
        outline_of(&[objects.as_slice(), others].concat()).contains("w:DeadWebhook")
    };
    let service = object("Service/hook", json!({}));
    let slice = |ready: bool| {
        let metadata = json!({"labels": {"kubernetes.io/service-name": "hook"}});
        object(
            "EndpointSlice/s",
            json!({"metadata": metadata, "endpoints": [{"conditions": {"ready": ready}}]}),
        )
    };
    assert!(is_blamed(json!({}), &[]));
    assert!(is_blamed(json!({}), &[service.clone(), slice(false)]));
    assert!(!is_blamed(json!({}), &[service, slice(true)]));
    assert!(is_blamed(json!({"namespaceSelector": {"matchLabels": {"team": "ml"}}}), &[]));

    let at_url = json!({"clientConfig": {"service": null}});
    let message = "Internal error occurred: failed calling webhook \"w\": refused";
    let event =
        json!({"involvedObject": {"uid": "c"}, "message": message, "lastTimestamp": ago(1)});
    assert!(is_blamed(at_url.clone(), &[object("Event/e", event)]));
    let not_ml = json!([{"key": "team", "operator": "NotIn", "values": ["ml"]}]);
    for patch in [
        at_url,
        json!({"failurePolicy": "Ignore"}),
        json!({"namespaceSelector": {"matchExpressions": not_ml}}),
        json!({"objectSelector": {"matchLabels": {"team": "ml"}}}),
        json!({"rules": [{"apiGroups": ["*"], "resources": ["*"], "operations": ["CREATE"]}]}),
        json!({"rules": [{"apiGroups": ["*"], "resources": ["pods"], "operations": ["*"]}]}),
        json!({"matchConditions": [{"name": "let-go-c"}]}),
    ] {
        assert!(!is_blamed(patch.clone(), &[]), "{patch}");
    }
}

#[test]
fn a_namespace_with_no_visible_blocker_is_a_problem_only_by_lasting() {
    let severity = |age| diagnose(&snapshot(&[deleted("Namespace/ml", age, &[])]))[0].severity;
    assert_eq!([severity(10), severity(900)], [Severity::Waiting, Severity::Problem]);
}

#[test]
fn objects_that_outlived_their_namespace_are_found() {
    let objects = [object("Namespace/other", json!({})), object("ConfigMap/left", json!({}))];
    assert_eq!(outline_of(&objects), "ml:NamespaceGone");
    assert_eq!(outline_of(&objects[1..]), "");
}

#[test]
fn a_pod_that_was_deleted_by_force_still_holds_a_claim_that_it_names() {
    let claim = deleted("PersistentVolumeClaim/data", 10, &["kubernetes.io/pvc-protection"]);
    let spec =
        json!({"nodeName": "n1", "volumes": [{"persistentVolumeClaim": {"claimName": "data"}}]});
    let forced = json!({"metadata": {"deletionGracePeriodSeconds": 0}, "spec": spec});
    let outline = outline_of(&[claim, merged(deleted("Pod/a", 10, &["example.com/hold"]), forced)]);
    assert!(outline.contains("pvc-protection:InUse(a:"), "{outline}");
}

#[test]
fn nobody_is_told_to_delete_what_has_another_owner() {
    let owner = |name| json!({"apiVersion": "v1", "kind": "ConfigMap", "name": name, "uid": name, "blockOwnerDeletion": true});
    let shared =
        object("Secret/shared", json!({"metadata": {"ownerReferences": [owner("a"), owner("b")]}}));
    let objects = [
        deleted("ConfigMap/a", 900, &["foregroundDeletion"]),
        object("ConfigMap/b", json!({})),
        shared,
    ];
    let findings = super::diagnose(&super::snapshot(&objects));
    let command = &findings[0].blockers[0].blockers[0].fixes[0].command;
    assert!(command.contains("describe"), "{command}");
}
