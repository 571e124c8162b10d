//! Quotas, lost heads, meshes and workers that keep failing.

use rayward_api::keys;
use serde_json::{Value, json};

use super::world::{World, ended, groups, ready, unready};
use crate::Part;
use crate::cluster::fixtures::merged;
use crate::cluster::{Observed, Planner, PollResult};

fn room_for_two(world: &World, object: &Value) -> bool {
    object["kind"] == "Pod" && world.pods.len() >= 2
}

#[test]
fn under_a_quota_a_deleted_head_gets_its_place_back() {
    let mut world = World::new(groups([json!({"replicas": 3})]));
    world.refuses = room_for_two;
    world.converge();
    let head = world.heads().remove(0);
    world.delete(&head);
    // A pod stops counting against a quota before it is gone.
    world.refuses = |_, _| false;
    world.settle();
    assert_eq!(world.names("small").len(), 1);
    world.refuses = room_for_two;
    world.converge();
    assert_eq!((world.heads().len(), world.names("small").len()), (1, 1));
}

#[test]
fn workers_that_only_wait_for_a_refused_head_make_room_for_it() {
    let mut world = World::running(groups([json!({"replicas": 2})]));
    let (head, workers) = (world.heads().remove(0), world.names("small"));
    world.pods.retain(|pod| pod["metadata"]["name"] != head);
    world.pod(&workers[1])["status"] = json!({"phase": "Pending"});
    world.refuses = room_for_two;
    world.converge();
    world.converge();
    assert_eq!((world.heads().len(), world.names("small")), (1, vec![workers[0].clone()]));
}

fn with_lost_head(patch: Value, answer: PollResult) -> (World, Vec<String>) {
    let mut world = World::running(patch);
    let (head, workers) = (world.heads().remove(0), world.names("small"));
    world.answer = answer;
    world.delete(&head);
    world.wait(100);
    world.settle();
    (world, workers)
}

#[test]
fn a_lost_head_is_replaced_only_once_it_has_stopped_answering() {
    let (mut world, workers) = with_lost_head(json!({}), PollResult::Reachable);
    assert_eq!((world.heads().len(), world.phase()), (0, "Degraded"));
    assert!(world.condition("Ready").message.contains("until it stops answering"));
    assert!(world.pods[0]["metadata"]["labels"][keys::IDENTIFIER].is_string());

    world.answer = PollResult::Unreachable;
    world.settle();
    assert_eq!((world.heads().len(), world.names("small")), (1, workers));
    assert!(world.pods[0]["metadata"]["labels"][keys::IDENTIFIER].is_null());
}

#[test]
fn a_lost_head_that_a_network_policy_may_hide_takes_its_workers_with_it() {
    let mut world = World::new(json!({"spec": {"networkPolicy": {"mode": "DenyAllIngress"}}}));
    world.settings.gates.set(rayward_api::Gate::RayClusterNetworkPolicy, true);
    world.converge();
    let (head, worker) = (world.heads().remove(0), world.names("small").remove(0));
    world.delete(&head);
    world.wait(100);
    world.settle();
    assert!(world.heads().len() == 1 && !world.names("small").contains(&worker));
}

#[test]
fn a_lost_head_takes_its_workers_with_it_if_they_are_as_silent_as_it_is() {
    let mut world = World::running(json!({}));
    let (head, worker) = (world.heads().remove(0), world.names("small").remove(0));
    world.workers_answer = false;
    world.delete(&head);
    world.wait(100);
    world.settle();
    assert!(world.heads().len() == 1 && !world.names("small").contains(&worker));
}

#[test]
fn a_worker_that_ends_after_its_first_seconds_starts_the_backoff() {
    let mut world = World::new(json!({}));
    world.converge();
    let name = world.names("small").remove(0);
    world.wait(20);
    world.pod(&name)["status"] = unready("Failed", json!({}));
    world.settle();
    assert!(!world.names("small").contains(&name));
    world.finish_deletions();
    world.settle();
    assert!(world.holds("WorkerBackOff"));
}

#[test]
fn a_field_that_all_groups_share_cannot_make_a_plan_huge() {
    let many: [Value; 200] = std::array::from_fn(|index| json!({"groupName": format!("g{index}")}));
    let head = json!({"spec": {"headGroupSpec": {"rayStartParams": {"port": "1".repeat(50_000)}}}});
    let cluster = crate::cluster::fixtures::cluster(merged(groups(many), head));
    let settings = crate::Settings::default();
    let planner = Planner::new(&cluster, None, &settings, jiff::Timestamp::UNIX_EPOCH);
    let writes = planner.plan(&Observed::default()).writes;
    let batches = writes.iter().filter(|write| write.creates(Part::WorkerPod)).count();
    assert!((1..100).contains(&batches), "{batches}");
}

#[test]
fn rays_container_is_found_behind_an_injected_proxy() {
    let mut world = World::running(json!({}));
    let (name, now) = (world.names("small").remove(0), world.now);
    let pod = world.pod(&name);
    pod["spec"]["restartPolicy"] = "Never".into();
    pod["spec"]["containers"].as_array_mut().unwrap().insert(0, json!({"name": "proxy"}));
    pod["status"] = ended("Running", now);
    world.settle();
    assert!(!world.names("small").contains(&name));
}

#[test]
fn workers_that_keep_failing_are_replaced_ever_more_slowly_until_one_works() {
    let mut world = World::new(json!({}));
    world.settle();
    world.set_head_status(ready(0));
    let mut births = Vec::new();
    for second in 0..700 {
        world.finish_deletions();
        world.settle();
        for name in world.names("small") {
            if world.pod(&name)["status"].is_null() {
                world.pod(&name)["status"] = unready("Failed", json!({}));
                births.push(second);
            }
        }
        world.settle();
        world.wait(1);
    }
    assert_eq!(births, [0, 5, 10, 20, 40, 80, 160, 320, 620]);

    world.wait(300);
    world.converge();
    assert!(world.holds("WorkerBackOff"));
    world.wait(30);
    world.settle();
    assert!(!world.holds("WorkerBackOff"));
}

#[test]
fn a_sidecars_lost_head_as_the_first_release_stored_it_gets_no_successor() {
    let message = "the head is gone, and the annotation ray.io/disable-provisioned-head-restart forbids another";
    let condition = json!({
        "type": "HeadPodReady", "status": "False", "reason": "HeadPodNotFound", "message": message,
        "lastTransitionTime": "2025-01-01T00:00:00Z",
    });
    let metadata = json!({
        "labels": {keys::JOB_SUBMISSION_MODE: "SidecarMode"},
        "annotations": {keys::DISABLE_PROVISIONED_HEAD_RESTART: "true"},
    });
    let status = json!({"status": {"conditions": [condition]}});
    let mut world = World::new(merged(json!({"metadata": metadata}), status));
    world.converge();
    assert_eq!(
        (world.pods.len(), &*world.condition("HeadPodReady").reason),
        (0, "HeadPodNotReplaced")
    );
}
