//! Children follow the spec, or a condition says that they do not.

use rayward_api::keys;
use serde_json::{Value, json};

use super::world::World;
use crate::ChildKind;
use crate::json::JsonExt;

fn child(world: &mut World, kind: ChildKind) -> &mut Value {
    &mut world.children.iter_mut().find(|(its, _)| *its == kind).unwrap().1
}

fn head_group(patch: Value) -> Value {
    Value::from_iter([("spec", Value::from_iter([("headGroupSpec", patch)]))])
}

#[test]
fn the_head_service_follows_its_template_and_keeps_what_others_added() {
    let template = json!({"metadata": {"labels": {"old": "1"}}, "spec": {"type": "NodePort"}});
    let mut world = World::running(head_group(json!({"headService": template})));
    child(&mut world, ChildKind::HeadService)["metadata"]["annotations"]["cloud"] = "x".into();
    let ports = json!([{"name": "client", "port": 1, "appProtocol": "grpc"}]);
    world.edit(head_group(json!({"headService": {
        "metadata": {"labels": {"old": null, "new": "2"}, "annotations": {"internal": "true"}},
        "spec": {"type": "LoadBalancer", "ports": ports},
    }})));
    world.settle();
    let service = child(&mut world, ChildKind::HeadService).clone();
    let (labels, annotations) =
        (&service["metadata"]["labels"], &service["metadata"]["annotations"]);
    assert_eq!(
        json!([labels["old"], labels["new"], annotations["internal"], annotations["cloud"]]),
        json!([null, "2", "true", "x"])
    );
    assert_eq!(
        [&service["spec"]["type"], &service["spec"]["ports"][0]],
        [&json!("LoadBalancer"), &ports[0]]
    );
}

#[test]
fn a_change_that_no_patch_can_make_is_reported_with_its_remedy() {
    let mut world = World::running(json!({}));
    world.edit(head_group(json!({"serviceType": "LoadBalancer"})));
    world.settle();
    assert!(
        world.condition("ChildOutdated").message.contains("kubectl delete service demo-head-svc")
    );
    assert_eq!(world.phase(), "Running");
    world.children.clear();
    world.settle();
    assert_eq!(child(&mut world, ChildKind::HeadService)["spec"]["type"], "LoadBalancer");
    assert!(!world.holds("ChildOutdated"));
}

#[test]
fn a_service_from_another_operator_gets_missing_annotations_and_keeps_its_spec() {
    let mut world =
        World::running(json!({"spec": {"headServiceAnnotations": {"internal": "true"}}}));
    let service = child(&mut world, ChildKind::HeadService);
    (service["metadata"]["annotations"], service["spec"]["type"]) = (json!({}), "NodePort".into());
    world.settle();
    let service = child(&mut world, ChildKind::HeadService).clone();
    assert_eq!(
        [&service["metadata"]["annotations"]["internal"], &service["spec"]["type"]],
        ["true", "NodePort"]
    );
    assert!(world.holds("ChildOutdated"));
}

#[test]
fn the_selector_changes_between_two_heads() {
    let mut world = World::running(json!({}));
    world.edit(head_group(json!({"template": {"metadata": {"labels": {keys::APP_NAME: "mine"}}}})));
    world.settle();
    let selected = |world: &mut World| {
        child(world, ChildKind::HeadService)["spec"]["selector"][keys::APP_NAME].clone()
    };
    assert_eq!(selected(&mut world), "kuberay");
    let head = world.heads().remove(0);
    world.delete(&head);
    world.converge();
    assert_eq!(selected(&mut world), "mine");
    assert_eq!(world.labels(keys::HEAD_GROUP_NAME, keys::APP_NAME), ["mine"]);
}

#[test]
fn the_autoscalers_rights_move_to_a_new_account_when_the_head_does() {
    let mut world = World::running(json!({"spec": {"enableInTreeAutoscaling": true}}));
    let accounts = |world: &mut World| -> Value {
        child(world, ChildKind::RoleBinding)["subjects"]
            .items()
            .iter()
            .map(|it| it["name"].clone())
            .collect()
    };
    world.edit(head_group(json!({"template": {"spec": {"serviceAccountName": "cloud"}}})));
    world.settle();
    assert_eq!(accounts(&mut world), json!(["cloud", "demo"]));
    let head = world.heads().remove(0);
    world.delete(&head);
    world.converge();
    assert_eq!(accounts(&mut world), json!(["cloud"]));
}

#[test]
fn the_ingress_goes_when_it_is_turned_off() {
    let mut world = World::running(head_group(json!({"enableIngress": true})));
    world.edit(head_group(json!({"enableIngress": false})));
    world.settle();
    assert_eq!(world.reasons(), ["DeletedIngress"]);
}
