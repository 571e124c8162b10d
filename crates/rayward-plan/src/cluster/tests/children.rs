use rayward_api::keys;
use serde_json::{Value, json};

use super::world::World;
use crate::ChildKind;
use crate::cluster::fixtures::{merged, template};
use crate::{Effect, Part, Write, Written, events_of};

fn with_ingress(annotations: &Value) -> Value {
    json!({"metadata": {"annotations": annotations}, "spec": {"headGroupSpec": {"enableIngress": true}}})
}

fn child(world: &mut World, kind: ChildKind) -> &mut Value {
    &mut world.children.iter_mut().find(|(its, _)| *its == kind).unwrap().1
}

#[test]
fn each_feature_brings_its_children() {
    use ChildKind::{HeadService, Role, RoleBinding, ServeService, ServiceAccount, TokenSecret};
    for (patch, kinds) in [
        (json!({}), vec![HeadService]),
        (json!({"spec": {"rayVersion": "2.61.0"}}), vec![TokenSecret, HeadService]),
        (
            json!({"spec": {"enableInTreeAutoscaling": true}}),
            vec![ServiceAccount, Role, HeadService, RoleBinding],
        ),
        (
            json!({"metadata": {"annotations": {keys::ENABLE_SERVE_SERVICE: "true"}}}),
            vec![HeadService, ServeService],
        ),
    ] {
        let world = World::running(patch);
        assert_eq!(world.children.iter().map(|(kind, _)| *kind).collect::<Vec<_>>(), kinds);
    }
}

#[test]
fn a_refused_child_holds_up_neither_pods_nor_status() {
    let mut world = World::new(json!({}));
    world.refuses = |_, object| object["kind"] == "Service";
    world.converge();
    assert_eq!((world.pods.len(), world.status().ready_worker_replicas), (2, 1));
    assert_eq!(
        (world.phase(), world.condition("ChildFailure").reason.as_str()),
        ("Degraded", "FailedToCreateService")
    );
}

#[test]
fn a_serve_service_without_a_port_is_reported_and_pods_still_start() {
    let head =
        json!({"template": template(json!({"ports": [{"name": "gcs", "containerPort": 6379}]}))});
    let annotations = json!({keys::ENABLE_SERVE_SERVICE: "true"});
    let world = World::running(
        json!({"metadata": {"annotations": annotations}, "spec": {"headGroupSpec": head}}),
    );
    assert!(world.pods.len() == 2 && world.condition("ChildFailure").message.contains("serve"));
}

#[test]
fn the_head_service_is_found_by_its_labels_and_keeps_its_name() {
    let mut world = World::running(json!({}));
    let second = merged(
        child(&mut world, ChildKind::HeadService).clone(),
        json!({"metadata": {"name": "a", "uid": "a", "ownerReferences": null}}),
    );
    world.children.insert(0, (ChildKind::HeadService, second));
    world.edit(
        json!({"spec": {"headGroupSpec": {"headService": {"metadata": {"name": "renamed"}}}}}),
    );
    world.converge();
    assert!(world.children.len() == 2 && world.holds("ChildOutdated"));
    assert_eq!(world.status().head.service_name.as_deref(), Some("demo-head-svc"));

    world.delete(&world.names("small")[0]);
    world.converge();
    let worker = world.names("small").remove(0);
    assert!(world.pod(&worker).to_string().contains("--address=demo-head-svc.ml.svc"));
}

#[test]
fn an_ingress_follows_the_cluster_and_keeps_what_controllers_add() {
    let mut world = World::running(with_ingress(&json!({"stays": "1", "goes": "1"})));
    let ingress = child(&mut world, ChildKind::Ingress);
    let rules = ingress["spec"]["rules"].clone();
    let drift = json!({
        "metadata": {"annotations": {"stays": "edited", "example.com/backends": "ok"}},
        "spec": {"ingressClassName": "default", "rules": [], "tls": [{"secretName": "stray"}]},
    });
    *ingress = merged(ingress.take(), drift);
    world.edit(with_ingress(&json!({"goes": null})));
    world.converge();

    let ingress = child(&mut world, ChildKind::Ingress);
    assert_eq!(ingress["spec"], json!({"ingressClassName": "default", "rules": rules}));
    let annotations = json!({"stays": "1", "example.com/backends": "ok", "rayward.dev/copied-annotations": "stays"});
    assert_eq!(ingress["metadata"]["annotations"], annotations);
    assert_eq!(world.reasons(), ["UpdatedIngress"]);
}

#[test]
fn an_autoscaler_that_nothing_restarts_restarts_itself() {
    for (version, restarts_itself) in [("v1", false), ("v2", true)] {
        let mut world = World::running(
            json!({"spec": {"enableInTreeAutoscaling": true, "autoscalerOptions": {"version": version}}}),
        );
        let head = world.heads().remove(0);
        let script = world.pod(&head)["spec"]["containers"][1]["args"][0].to_string();
        assert_eq!(
            script.contains("while true; do ray kuberay-autoscaler"),
            restarts_itself,
            "{script}"
        );
    }
}

#[test]
fn a_taken_name_is_reused_warned_of_or_a_failure() {
    for (kind, warns, fails) in [
        (ChildKind::TokenSecret, false, false),
        (ChildKind::Ingress, true, false),
        (ChildKind::HeadService, true, true),
    ] {
        let written =
            [Written::new(Write::create(Part::Child(kind), json!({})), Effect::NameTaken)];
        assert_eq!(
            (!events_of(&written).is_empty(), written[0].has_failed()),
            (warns, fails),
            "{kind:?}"
        );
    }
}

#[test]
fn nothing_is_made_for_a_cluster_that_is_being_deleted() {
    let mut world = World::running(json!({}));
    world.edit(json!({"metadata": {"deletionTimestamp": world.now}}));
    (world.pods, world.children) = Default::default();
    world.converge();
    assert_eq!((world.pods.len(), world.children.len(), world.phase()), (0, 0, "Terminating"));
}
