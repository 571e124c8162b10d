use rayward_api::keys;
use serde_json::{Value, json};

use super::world::{World, crash_looping, ended, groups, ready, unready, waiting};
use crate::cluster::build::{GROUP_HASH, SPEC_HASH};
use crate::cluster::fixtures::{merged, template};

fn image(minor: u8, group: Value) -> Value {
    merged(
        json!({"template": template(json!({"image": format!("rayproject/ray:2.{minor}.0")}))}),
        group,
    )
}

fn rolling(max_unavailable: &Value, patch: Value) -> World {
    let strategy = json!({"type": "RollingUpdate", "maxUnavailable": max_unavailable});
    World::running(merged(patch, json!({"spec": {"upgradeStrategy": strategy}})))
}

fn three() -> Value {
    json!({"replicas": 3})
}

/// A cluster of three workers, whose image has just changed and whose first new worker is there.
fn begun() -> (World, Vec<String>, String) {
    let mut world = rolling(&json!(1), groups([three()]));
    let old = world.names("small");
    world.edit(groups([image(57, three())]));
    let new = step(&mut world).remove(0);
    (world, old, new)
}

/// Lets deleted pods go, and gives the new ones, which are not yet ready.
fn step(world: &mut World) -> Vec<String> {
    world.settle();
    world.finish_deletions();
    world.settle();
    let new = world.pods.iter().filter(|pod| pod["status"].is_null());
    new.map(|pod| pod["metadata"]["name"].as_str().unwrap().to_owned()).collect()
}

fn survivors(world: &World, old: &[String]) -> usize {
    world.names("small").iter().filter(|name| old.contains(name)).count()
}

fn verdict(world: &World) -> (&str, &str) {
    (world.phase(), &world.condition("WorkersUpToDate").reason)
}

#[test]
fn workers_are_replaced_max_unavailable_at_a_time_and_the_head_stays() {
    for (max_unavailable, hosts, batches) in [
        (json!(null), 1, vec![1; 5]),
        (json!(2), 1, vec![2, 2, 1]),
        (json!("10%"), 1, vec![1; 5]),
        (json!("79%"), 1, vec![3, 2]),
        (json!(99), 1, vec![5]),
        (json!(2), 3, vec![6, 6, 3]),
    ] {
        let group = json!({"replicas": 5, "numOfHosts": hosts});
        let mut world = rolling(&max_unavailable, groups([group.clone()]));
        let (head, old) = (world.heads(), world.names("small"));
        world.edit(groups([image(57, group)]));
        for size in batches {
            let new = step(&mut world);
            assert_eq!((new.len(), verdict(&world)), (size, ("Updating", "RollingUpdate")));
            assert_eq!(step(&mut world), new, "nothing more goes until these are ready");
            for name in &new {
                world.pod(name)["status"] = ready(0);
            }
        }
        world.settle();
        assert_eq!((world.heads(), survivors(&world, &old)), (head, 0));
        assert_eq!(verdict(&world), ("Running", "AllWorkersUpdated"));
    }
}

#[test]
fn only_a_change_to_its_own_pods_rolls_a_group() {
    let other = json!({"groupName": "other"});
    let mut world = rolling(&json!(1), groups([three(), other.clone()]));
    let (head, small, others) = (world.heads(), world.names("small"), world.names("other"));
    world.edit(json!({"spec": {"headGroupSpec": image(57, json!({})), "rayVersion": "2.57.0"}}));
    let tolerant = json!({"groupName": "other", "template": {"spec": {"tolerations": [{"operator": "Exists"}]}}});
    world.edit(groups([json!({"replicas": 4, "maxReplicas": 9}), tolerant]));
    world.converge();
    assert_eq!((world.heads(), survivors(&world, &small)), (head, 3));
    assert_ne!(world.names("other"), others);
}

#[test]
fn an_update_whose_pods_fail_stops_and_says_why_and_a_fix_or_a_rollback_ends_it() {
    for (status, why, minor, left) in [
        (waiting("ImagePullBackOff"), "no such image", 58, 0),
        (crash_looping(""), "exited with code 1", 56, 2),
    ] {
        let (mut world, old, new) = begun();
        world.pod(&new)["status"] = status;
        world.wait(3600);
        world.converge();
        assert_eq!(
            (survivors(&world, &old), verdict(&world)),
            (2, ("Degraded", "RollingUpdateStalled"))
        );
        assert!(world.condition("Ready").message.contains(why));
        world.edit(groups([image(minor, three())]));
        world.converge();
        assert_eq!(
            (survivors(&world, &old), verdict(&world)),
            (left, ("Running", "AllWorkersUpdated"))
        );
    }
}

#[test]
fn a_pod_that_is_merely_slow_stalls_the_update_until_it_is_ready() {
    let (mut world, old, new) = begun();
    world.now = world.wake_at.unwrap();
    world.settle();
    assert_eq!(verdict(&world), ("Degraded", "RollingUpdateStalled"));
    world.pod(&new)["status"] = ready(0);
    world.converge();
    assert_eq!((survivors(&world, &old), world.phase()), (0, "Running"));
}

#[test]
fn a_pod_that_fails_again_and_again_is_no_progress() {
    let (mut world, old, mut new) = begun();
    for _ in 0..3 {
        world.pod(&new)["status"] = ended("Failed", world.now);
        world.settle();
        world.wait(300);
        new = step(&mut world).remove(0);
        assert_eq!((survivors(&world, &old), verdict(&world).1), (2, "RollingUpdateStalled"));
    }
}

#[test]
fn workers_that_are_down_anyway_go_first_and_count() {
    let mut world = rolling(&json!(1), groups([three()]));
    let old = world.names("small");
    old[..2].iter().for_each(|name| world.pod(name)["status"] = unready("Running", json!({})));
    world.edit(groups([image(57, three())]));
    let new = step(&mut world).remove(0);
    assert_eq!(world.names("small"), [old[0].clone(), old[2].clone(), new.clone()]);
    world.pod(&new)["status"] = ready(0);
    step(&mut world);
    assert!(world.names("small").contains(&old[2]) && survivors(&world, &old) == 1);
}

#[test]
fn nothing_rolls_while_the_head_is_down_or_pods_are_refused() {
    let mut world = rolling(&json!(1), groups([three()]));
    let old = world.names("small");
    world.set_head_status(unready("Running", json!({})));
    world.edit(groups([image(57, three())]));
    world.converge();
    assert_eq!((survivors(&world, &old), verdict(&world).1), (3, "RollingUpdateStalled"));

    world.set_head_status(ready(0));
    world.refuses = |_, _| true;
    world.converge();
    assert_eq!(survivors(&world, &old), 2);
    assert!(world.condition("WorkersUpToDate").message.ends_with("exceeded quota"));
}

#[test]
fn a_worker_that_kuberay_made_is_replaced_once() {
    let mut world = rolling(&json!(1), groups([three()]));
    let old = world.names("small");
    for key in [GROUP_HASH, SPEC_HASH] {
        world.pod(&old[1])["metadata"]["annotations"].as_object_mut().unwrap().remove(key);
    }
    world.converge();
    assert_eq!(world.names("small")[..2], [old[0].clone(), old[2].clone()]);
}

#[test]
fn trouble_in_a_group_that_was_not_edited_is_not_the_updates() {
    let other = json!({"groupName": "other"});
    let mut world = rolling(&json!(1), groups([three(), other.clone()]));
    world.edit(groups([image(57, three()), other]));
    world.delete(&world.names("other")[0]);
    step(&mut world);
    let stuck = world.names("other").remove(0);
    world.pod(&stuck)["status"] = crash_looping("");
    world.settle();
    assert_eq!(verdict(&world), ("Updating", "RollingUpdate"));
    world.converge();
    assert_eq!(verdict(&world), ("Degraded", "AllWorkersUpdated"));
}

#[test]
fn a_large_replica_goes_whole() {
    let group = json!({"replicas": 2, "numOfHosts": 60});
    let mut world = rolling(&json!(1), groups([group.clone()]));
    world.edit(groups([image(57, group)]));
    world.settle();
    assert_eq!(world.labels("small", keys::REPLICA_INDEX), ["0"; 60]);
}

#[test]
fn a_later_failure_is_not_the_updates_and_the_condition_goes_with_the_strategy() {
    let (mut world, ..) = begun();
    world.converge();
    world.delete(&world.names("small")[0]);
    world.settle();
    assert_eq!(verdict(&world), ("Degraded", "AllWorkersUpdated"));
    world.edit(json!({"spec": {"upgradeStrategy": null}}));
    world.settle();
    assert!(world.status().conditions.iter().all(|it| it.type_ != "WorkersUpToDate"));
}
