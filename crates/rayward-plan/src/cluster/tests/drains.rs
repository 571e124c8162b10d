//! Successors, scale-downs, surges and protection against node drains.

use rayward_api::keys;
use serde_json::{Value, json};

use super::world::{World, groups, is_terminating};
use crate::ChildKind;
use crate::cluster::fixtures::merged;
use crate::cluster::{Activity, PollResult};

fn protected(patch: Value) -> World {
    let annotated = json!({"metadata": {"annotations": {keys::PROTECT_FOR: "10m"}}});
    World::running(merged(annotated, patch))
}

/// Puts these pods on a node that starts to drain now.
fn drain(world: &mut World, pods: &[String]) {
    for pod in pods {
        world.pod(pod)["spec"]["nodeName"] = "old".into();
    }
    world.draining_nodes = Some([("old".to_owned(), world.now)].into());
    world.wait(1);
    world.settle();
}

fn is_evictable(world: &mut World, pod: &str) -> bool {
    world.pod(pod)["metadata"]["labels"][keys::EVICTABLE].is_string()
}

fn budget(world: &World) -> Option<u64> {
    let (_, budget) =
        world.children.iter().find(|(kind, _)| *kind == ChildKind::DisruptionBudget)?;
    budget["spec"]["minAvailable"].as_u64()
}

#[test]
fn a_successor_starts_while_its_predecessor_terminates_unless_kueue_counts_the_pods() {
    for (labels, successors) in [(json!({}), 1), (json!({"kueue.x-k8s.io/queue-name": "a"}), 0)] {
        let mut world = World::running(json!({"metadata": {"labels": labels}}));
        world.delete(&world.names("small")[0]);
        world.settle();
        assert_eq!(world.names("small").len(), successors);
    }
}

#[test]
fn pods_that_never_go_do_not_pile_up() {
    let mut world = World::running(json!({}));
    for _ in 0..5 {
        world.names("small").iter().for_each(|name| world.delete(name));
        world.settle();
    }
    assert_eq!(world.pods.len(), 3);
}

#[test]
fn a_scale_down_takes_the_idle_worker_and_does_without_an_answer() {
    let busy = Activity { work_by_ip: [("10.0.0.9".to_owned(), 1)].into(), has_job: true };
    for (answer, kept) in [(PollResult::Activity(busy), 1), (PollResult::Unreachable, 0)] {
        let mut world = World::running(groups([json!({"replicas": 2})]));
        let before = world.names("small");
        world.pod(&before[1])["status"]["podIP"] = "10.0.0.9".into();
        world.answer = answer;
        world.edit(groups([json!({"replicas": 1})]));
        world.settle();
        assert_eq!(world.names("small"), [before[kept].clone()]);
    }
}

#[test]
fn a_surging_update_never_has_fewer_ready_workers_than_it_wants() {
    let strategy = json!({"type": "RollingUpdate", "maxSurge": 1, "maxUnavailable": 0});
    let spec = json!({"spec": {"upgradeStrategy": strategy}});
    let mut world = World::running(merged(groups([json!({"replicas": 3})]), spec));
    let old = world.names("small");
    world.edit(groups([json!({"replicas": 3, "rayStartParams": {"num-cpus": "2"}})]));
    for step in 0..3 {
        world.settle();
        assert_eq!((world.names("small").len(), world.status().ready_worker_replicas), (4, 3));
        assert_eq!(old.iter().filter(|name| world.names("small").contains(name)).count(), 3 - step);
        let starting = world.pods.iter_mut().filter(|pod| pod["status"].is_null());
        starting.for_each(|pod| pod["status"] = super::world::ready(0));
    }
    world.converge();
    assert!(world.names("small").len() == 3 && world.holds("WorkersUpToDate"));
}

#[test]
fn a_protected_worker_goes_only_once_its_successor_is_ready() {
    let mut world = protected(json!({}));
    let old = world.names("small");
    assert_eq!(budget(&world), Some(2));
    drain(&mut world, &old);
    assert!(world.names("small").len() == 2 && !is_evictable(&mut world, &old[0]));
    assert!(world.condition("Protected").message.contains("until its successor is ready"));
    world.converge();
    assert!(world.names("small").len() == 1 && world.names("small") != old);
    assert_eq!((budget(&world), &*world.condition("Protected").reason), (Some(2), "NoDrainHeld"));
}

#[test]
fn a_hold_ends_on_time_across_a_restart_and_under_an_invalid_spec() {
    let mut world = protected(json!({}));
    let head = world.heads();
    drain(&mut world, &head);
    world.edit(groups([json!({"minReplicas": 9, "maxReplicas": 1})]));
    world.wait(500);
    // A new operator sees the cordon for the first time.
    drain(&mut world, &head);
    assert_eq!(world.wake_at.unwrap().duration_since(world.now).as_secs(), 98);
    assert!(!is_evictable(&mut world, &head[0]));
    world.wait(98);
    world.settle();
    assert!(is_evictable(&mut world, &head[0]) && world.reasons().contains(&"HoldExpired"));
}

#[test]
fn an_idle_head_may_go_unless_it_is_a_jobs() {
    for (origin, may_go) in [(Value::Null, true), (json!("RayJob"), false)] {
        let mut world =
            protected(json!({"metadata": {"labels": {keys::ORIGINATED_FROM_CRD: origin}}}));
        let head = world.heads();
        world.answer = PollResult::Activity(Activity::default());
        drain(&mut world, &head);
        assert_eq!(is_evictable(&mut world, &head[0]), may_go);
    }
}

#[test]
fn an_uncordon_keeps_the_old_worker_and_protects_it_again() {
    let mut world = protected(json!({}));
    let old = world.names("small");
    drain(&mut world, &old);
    world.wait(600);
    world.settle();
    world.draining_nodes = Some([].into());
    world.settle();
    assert_eq!(world.names("small"), old);
    assert!(!is_evictable(&mut world, &old[0]));
}

#[test]
fn a_successor_that_tolerates_the_drain_is_not_moved_again() {
    let mut world = protected(json!({}));
    let old = world.names("small");
    drain(&mut world, &old);
    let new = world.names("small").remove(1);
    world.pod(&new)["spec"]["nodeName"] = "old".into();
    world.converge();
    assert_eq!(world.names("small"), [new.as_str()]);
    assert!(is_evictable(&mut world, &new) && !is_terminating(world.pod(&new)));
}

#[test]
fn protection_that_cannot_be_given_leaves_no_budget_and_says_why() {
    let mut unwatched = protected(json!({}));
    unwatched.draining_nodes = None;
    let mut garbled = protected(json!({}));
    garbled.edit(json!({"metadata": {"annotations": {keys::PROTECT_FOR: "soon"}}}));
    for (mut world, reason) in [(unwatched, "NodesNotWatched"), (garbled, "InvalidDuration")] {
        world.settle();
        assert_eq!((budget(&world), &*world.condition("Protected").reason), (None, reason));
        let head = world.heads().remove(0);
        assert!(world.phase() == "Running" && is_evictable(&mut world, &head));
    }
}

#[test]
fn a_worker_beside_a_held_head_stays() {
    let mut world =
        protected(json!({"metadata": {"labels": {keys::ORIGINATED_FROM_CRD: "RayJob"}}}));
    let (old, head) = (world.names("small"), world.heads());
    drain(&mut world, &[old.clone(), head].concat());
    world.converge();
    assert!(world.names("small") == old && !is_evictable(&mut world, &old[0]));
    assert!(!world.condition("Protected").message.contains("successor"));
}

#[test]
fn with_no_room_for_a_successor_a_worker_stays_until_it_is_idle() {
    let mut world = protected(json!({"metadata": {"labels": {"kueue.x-k8s.io/queue-name": "a"}}}));
    let old = world.names("small");
    world.pod(&old[0])["status"]["podIP"] = "10.0.0.9".into();
    let busy = Activity { work_by_ip: [("10.0.0.9".to_owned(), 1)].into(), has_job: true };
    world.answer = PollResult::Activity(busy);
    drain(&mut world, &old);
    assert_eq!(world.names("small"), old);
    world.answer = PollResult::Activity(Activity::default());
    world.converge();
    assert!(world.names("small").len() == 1 && world.names("small") != old);
}

#[test]
fn a_cluster_that_is_being_deleted_has_no_budget() {
    let mut world = protected(json!({}));
    world.edit(json!({"metadata": {"deletionTimestamp": world.now}}));
    world.settle();
    assert_eq!(budget(&world), None);
}

#[test]
fn a_budget_that_kubernetes_has_miscounted_is_touched() {
    let mut world = protected(json!({}));
    let is_budget = |(kind, _): &&mut (ChildKind, Value)| *kind == ChildKind::DisruptionBudget;
    let (_, budget) = world.children.iter_mut().find(is_budget).unwrap();
    budget["status"] =
        json!({"disruptionsAllowed": 1, "observedGeneration": budget["metadata"]["generation"]});
    world.settle();
    let (_, budget) = world.children.iter_mut().find(is_budget).unwrap();
    assert_eq!(budget["metadata"]["annotations"]["rayward.dev/recounted-at"], json!(world.now));
}
