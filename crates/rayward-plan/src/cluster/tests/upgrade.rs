use serde_json::{Value, json};

use super::world::{World, crash_looping, groups, waiting};
use crate::cluster::build::SPEC_HASH;
use crate::cluster::fixtures::{merged, template};

fn recreate() -> Value {
    json!({"spec": {"upgradeStrategy": {"type": "Recreate"}}})
}

fn new_worker_image() -> Value {
    groups([json!({"template": template(json!({"image": "rayproject/ray:2.57.0"}))})])
}

fn all_names(world: &World) -> Vec<String> {
    [world.heads(), world.names("small")].concat()
}

fn assert_all_replaced(world: &World, old: &[String]) {
    let new = all_names(world);
    assert!(
        new.len() == old.len() && new.iter().all(|name| !old.contains(name)),
        "{old:?} became {new:?}"
    );
    assert_eq!(world.phase(), "Running");
}

#[test]
fn without_a_strategy_an_edit_restarts_nothing() {
    let mut world = World::running(json!({}));
    let old = world.pods.clone();
    world.edit(new_worker_image());
    world.converge();
    assert_eq!(world.pods, old);
}

#[test]
fn recreate_replaces_every_pod_and_the_head_last() {
    let mut world = World::running(recreate());
    let old = all_names(&world);
    world.edit(new_worker_image());
    world.reconcile();
    assert_eq!(all_names(&world), old[..1]);
    world.converge();
    assert_all_replaced(&world, &old);
}

#[test]
fn recreate_ignores_scaling() {
    let mut world = World::running(recreate());
    let old = all_names(&world);
    world.edit(groups([json!({"replicas": 2, "maxReplicas": 9})]));
    world.converge();
    assert!(all_names(&world).starts_with(&old));
}

#[test]
fn recreate_gets_past_an_old_head_that_is_stuck() {
    let mut world = World::running(recreate());
    let old = all_names(&world);
    world.pod(&old[0])["metadata"]["finalizers"] = json!(["example.com/hold"]);
    world.edit(new_worker_image());
    world.converge();
    assert!(all_names(&world).is_empty());
    world.now = world.wake_at.unwrap();
    world.converge();
    assert_all_replaced(&world, &old);
}

#[test]
fn pods_of_another_operator_are_kept_until_the_next_edit() {
    let mut world = World::running(recreate());
    let old = all_names(&world);
    for pod in &mut world.pods {
        *pod = merged(pod.take(), json!({"metadata": {"annotations": {SPEC_HASH: null}}}));
    }
    world.converge();
    assert_eq!(all_names(&world), old);
    world.edit(new_worker_image());
    world.converge();
    assert_all_replaced(&world, &old);
}

#[test]
fn a_head_that_kuberay_has_stamped_is_marked_so_that_it_would_stamp_it_again() {
    let mut world = World::running(recreate());
    let (old, version) = (all_names(&world), rayward_api::keys::KUBERAY_VERSION);
    world.pod(&old[0])["metadata"]["annotations"][version] = "v1.7.0".into();
    world.converge();
    assert_eq!(world.pod(&old[0])["metadata"]["annotations"][version], "v1.7.0+rayward");
    assert_eq!(all_names(&world), old);
}

#[test]
fn a_fix_reaches_a_cluster_that_never_came_up() {
    let mut world = World::new(json!({}));
    world.settle();
    let old = all_names(&world);
    world.set_head_status(crash_looping("no authentication token was found"));
    world.settle();
    assert_eq!(all_names(&world), old);
    world.edit(json!({"spec": {"rayVersion": "2.61.0"}}));
    world.converge();
    assert_all_replaced(&world, &old);
}

#[test]
fn an_edit_spares_a_crashing_head_that_has_worked() {
    let mut world = World::running(json!({}));
    let old = all_names(&world);
    world.set_head_status(crash_looping(""));
    world.edit(new_worker_image());
    world.converge();
    assert_eq!(all_names(&world), old);
}

#[test]
fn a_fix_reaches_a_head_that_cannot_start_and_spares_running_workers() {
    let mut world = World::new(json!({}));
    world.settle();
    world.set_head_status(waiting("ImagePullBackOff"));
    world.converge();
    let workers = world.names("small");
    world.edit(json!({"spec": {"rayVersion": "2.56.0"}}));
    world.converge();
    assert_eq!((world.names("small"), world.phase()), (workers, "Running"));
}

#[test]
fn a_fix_reaches_a_worker_that_cannot_start_but_not_one_that_waits_its_turn() {
    let unscheduled = |reason| json!({"conditions": [{"type": "PodScheduled", "status": "False", "reason": reason}]});
    for (status, phase) in [
        (waiting("ImagePullBackOff"), "Running"),
        (crash_looping(""), "Running"),
        (unscheduled("Unschedulable"), "Running"),
        (unscheduled("SchedulingGated"), "Degraded"),
        (waiting("ContainerCreating"), "Degraded"),
    ] {
        let mut world = World::running(json!({}));
        let old = all_names(&world);
        world.pod(&old[1])["status"] = status;
        world.edit(new_worker_image());
        world.converge();
        assert_eq!((world.heads(), world.phase()), (old[..1].to_vec(), phase));
    }
}
