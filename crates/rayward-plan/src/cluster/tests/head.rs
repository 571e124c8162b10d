use rayward_api::keys;
use serde_json::json;

use super::world::{World, crash_looping, ended, groups, ready};
use crate::cluster::fixtures::{merged, template};

#[test]
fn a_head_that_ends_is_replaced_at_once_and_only_after_it_is_gone() {
    let mut world = World::running(json!({}));
    let old = world.heads();
    world.set_head_status(ended("Failed", world.now));
    world.settle();
    assert_eq!((world.heads().len(), world.phase()), (0, "Degraded"));
    world.converge();
    assert!(world.heads().len() == 1 && world.heads() != old);
    assert_eq!(world.reasons(), ["DeletedHeadPod", "CreatedHeadPod"]);
}

#[test]
fn a_head_whose_ray_exited_is_replaced_only_where_nothing_restarts_it() {
    for (policy, heads_left) in [("Never", 0), ("Always", 1)] {
        let mut world = World::running(
            json!({"spec": {"headGroupSpec": {"template": {"spec": {"restartPolicy": policy}}}}}),
        );
        world.set_head_status(ended("Running", world.now));
        world.settle();
        assert_eq!(world.heads().len(), heads_left, "{policy}");
    }
}

/// Lets each head fail a second after it is made, and returns how long each then stayed.
fn pauses_between_failing_heads(world: &mut World, count: usize) -> Vec<i64> {
    let fail = |_| {
        world.settle();
        world.wait(1);
        let failed = world.now;
        world.set_head_status(ended("Failed", failed));
        world.settle();
        world.now = world.wake_at.unwrap();
        world.settle();
        world.finish_deletions();
        world.now.duration_since(failed).as_secs()
    };
    (0..count).map(fail).collect()
}

#[test]
fn a_head_that_can_never_start_is_retried_ever_more_slowly() {
    let mut world = World::new(json!({}));
    assert_eq!(pauses_between_failing_heads(&mut world, 8), [4, 10, 16, 33, 67, 135, 271, 300]);
}

#[test]
fn a_head_in_backoff_says_so_and_an_edit_ends_the_wait() {
    let mut world = World::new(json!({}));
    pauses_between_failing_heads(&mut world, 6);
    world.settle();
    world.wait(10);
    world.set_head_status(ended("Failed", world.now));
    world.settle();
    assert_eq!(world.phase(), "CrashLoopBackOff");
    let message = &world.condition("HeadPodReady").message;
    assert!(
        message.ends_with(&format!("will be replaced at {}", world.wake_at.unwrap())),
        "{message}"
    );

    world.edit(
        json!({"spec": {"headGroupSpec": {"template": template(json!({"image": "fixed"}))}}}),
    );
    world.converge();
    assert_eq!(world.phase(), "Running");
}

#[test]
fn restarts_add_up_over_containers_and_pods() {
    let mut world = World::running(json!({}));
    assert_eq!(world.status().restarts, Some(0));
    world.set_head_status(ready(2));
    world.settle();
    assert_eq!(world.status().restarts, Some(2));
    world.delete(&world.heads()[0]);
    world.converge();
    assert_eq!(world.status().restarts, Some(3));
    world.set_head_status(crash_looping(""));
    world.settle();
    assert_eq!(world.status().restarts, Some(6));
}

#[test]
fn a_replacement_counts_once_whichever_write_fails() {
    let lose_head = |world: &mut World| {
        world.pods.retain(|pod| pod["metadata"]["labels"][keys::NODE_TYPE] != "head")
    };
    let mut world = World::running(json!({}));
    lose_head(&mut world);
    world.reconcile_without_status();
    world.converge();
    assert_eq!(world.status().restarts, Some(1));

    lose_head(&mut world);
    world.refuses = |_, _| true;
    world.settle();
    world.refuses = |_, _| false;
    world.converge();
    assert_eq!(world.status().restarts, Some(2));
}

#[test]
fn of_two_heads_the_one_in_use_stays() {
    let mut world = World::running(json!({}));
    let heads = world.heads();
    let older =
        json!({"metadata": {"name": "a", "uid": "a", "creationTimestamp": "2020-01-01T00:00:00Z"}});
    let second = merged(world.pod(&heads[0]).clone(), older);
    world.pods.insert(0, second);
    world.converge();
    assert_eq!((world.heads(), world.phase()), (heads, "Running"));
}

#[test]
fn a_head_on_a_lost_node_is_replaced_and_taken_out_of_its_service() {
    let mut world = World::running(json!({}));
    let old = world.heads().remove(0);
    world.delete(&old);
    world.settle();
    assert!(world.heads().is_empty());
    assert_eq!(world.wake_at.unwrap().duration_since(world.now).as_secs(), 30);
    world.wait(30);
    world.settle();
    assert_eq!(world.wake_at.unwrap().duration_since(world.now).as_secs(), 60);

    world.wait(60);
    world.settle();
    assert_eq!((world.heads().len(), world.status().restarts), (1, Some(1)));
    assert!(world.pod(&old)["metadata"]["labels"][keys::IDENTIFIER].is_null());
}

#[test]
fn a_head_that_may_not_restart_stays_gone_while_workers_still_scale_down() {
    let annotated =
        json!({"metadata": {"annotations": {keys::DISABLE_PROVISIONED_HEAD_RESTART: "true"}}});
    let mut world = World::running(merged(groups([json!({"replicas": 2})]), annotated));
    world.delete(&world.heads()[0]);
    world.edit(groups([json!({"replicas": 1}), json!({"groupName": "new"})]));
    world.converge();
    assert_eq!(
        [world.heads().len(), world.names("small").len(), world.names("new").len()],
        [0, 1, 0]
    );
    assert!(
        world.condition("HeadPodReady").message.contains(keys::DISABLE_PROVISIONED_HEAD_RESTART)
    );
    assert_eq!(world.status().restarts, Some(0));
}

#[test]
fn a_cluster_waits_for_the_head_and_the_token_of_its_namesake() {
    let mut world = World::running(json!({"spec": {"rayVersion": "2.61.0"}}));
    let inherited = world.pods.clone();
    world.edit(json!({"metadata": {"uid": "successor"}, "status": null}));
    world.settle();
    assert_eq!(world.pods, inherited);
    assert!(world.condition("Ready").message.contains("waiting for pod demo-head-"));

    world.pods.clear();
    world.settle();
    assert!(
        world.pods.is_empty()
            && world.condition("Ready").message.contains("waiting for Secret demo")
    );
    world.children.clear();
    world.converge();
    assert_eq!(world.phase(), "Running");
}
