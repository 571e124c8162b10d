use rayward_api::cluster::ClusterState;
use serde_json::{Value, json};

use super::world::{World, groups, is_terminating};
use crate::cluster::fixtures::merged;

fn suspend(value: impl Into<Value>) -> Value {
    json!({"spec": {"suspend": value.into()}})
}

#[test]
fn the_intent_is_stored_before_any_pod_goes() {
    let mut world = World::running(json!({}));
    world.edit(suspend(true));
    world.reconcile();
    assert!(world.holds("RayClusterSuspending") && !world.pods.iter().any(is_terminating));
    world.reconcile();
    assert!(world.pods.iter().all(is_terminating));
    assert_eq!((world.phase(), &world.status().state), ("Suspending", &Some(ClusterState::Ready)));

    world.converge();
    assert_eq!(
        (world.phase(), &world.status().state),
        ("Suspended", &Some(ClusterState::Suspended))
    );
    let holding = ["RayClusterSuspending", "RayClusterSuspended", "RayClusterProvisioned"]
        .map(|kind| world.holds(kind));
    assert_eq!((holding, world.children.len()), ([false, true, false], 1));
    assert_eq!(world.reasons(), ["DeletedPod"]);
}

#[test]
fn a_cluster_created_suspended_gets_its_service_and_no_pods() {
    let world = World::running(suspend(true));
    assert_eq!((world.pods.len(), world.children.len(), world.phase()), (0, 1, "Suspended"));
}

#[test]
fn setting_or_removing_the_field_resumes_and_is_no_restart() {
    for value in [json!(false), Value::Null] {
        let mut world = World::running(json!({}));
        world.edit(suspend(true));
        world.converge();
        world.edit(suspend(value));
        world.reconcile();
        assert_eq!(
            (world.phase(), &world.status().state),
            ("Provisioning", &Some(ClusterState::Suspended))
        );
        world.converge();
        assert_eq!((world.phase(), world.status().restarts), ("Running", Some(0)));
    }
}

#[test]
fn a_suspension_that_has_begun_runs_to_its_end() {
    let mut world = World::running(json!({}));
    let old = [world.heads(), world.names("small")];
    world.edit(suspend(true));
    world.reconcile();
    world.edit(suspend(false));
    world.converge();
    assert!(world.heads() != old[0] && world.names("small") != old[1]);
    assert_eq!(world.phase(), "Running");
}

#[test]
fn a_stuck_pod_delays_suspension_only_until_it_counts_as_lost() {
    let mut world = World::running(groups([
        json!({"template": {"metadata": {"finalizers": ["example.com/hold"]}}}),
    ]));
    world.edit(suspend(true));
    world.converge();
    assert_eq!(world.phase(), "Suspending");
    world.now = world.wake_at.unwrap();
    world.settle();
    assert_eq!(world.phase(), "Suspended");
}

#[test]
fn an_invalid_cluster_can_be_suspended() {
    let mut world = World::running(json!({}));
    world.edit(merged(groups([json!({"minReplicas": 9})]), suspend(true)));
    world.converge();
    assert!(world.pods.is_empty() && world.holds("InvalidSpec"));
    assert_eq!(world.phase(), "Suspended");
}

#[test]
fn a_status_that_is_both_suspending_and_suspended_mends_itself() {
    let mut world = World::running(json!({}));
    let conditions = &mut world.cluster.status.as_mut().unwrap().conditions;
    conditions
        .iter_mut()
        .filter(|it| it.type_.starts_with("RayClusterSuspend"))
        .for_each(|it| it.status = "True".into());
    world.converge();
    assert_eq!(world.phase(), "Running");
}
