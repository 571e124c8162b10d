use rayward_api::keys;
use serde_json::{Value, json};

use super::world::{World, crash_looping, ended, groups, unready, waiting};
use crate::cluster::fixtures::merged;

fn autoscaling(group: Value) -> Value {
    merged(groups([group]), json!({"spec": {"enableInTreeAutoscaling": true}}))
}

#[test]
fn the_number_of_pods_is_replicas_within_bounds_times_hosts() {
    for (group, pods) in [
        (json!({"replicas": 3}), 3),
        (json!({"replicas": 9}), 5),
        (json!({"replicas": 0, "minReplicas": 2}), 2),
        (json!({"replicas": -1}), 0),
        (json!({"replicas": 2, "numOfHosts": 3}), 6),
        (json!({"numOfHosts": 0}), 0),
        (json!({"suspend": true}), 0),
    ] {
        let world = World::running(groups([group.clone()]));
        assert_eq!((world.names("small").len(), world.phase()), (pods, "Running"), "{group}");
    }
}

#[test]
fn a_large_group_grows_in_batches_with_one_event_each() {
    let mut world = World::new(groups([json!({"replicas": 120, "maxReplicas": 120})]));
    let sizes = [(); 3].map(|()| {
        world.reconcile();
        world.names("small").len()
    });
    assert_eq!(sizes, [50, 100, 120]);
    let notes: Vec<_> =
        world.events.iter().filter(|event| event.note.contains("small-worker")).collect();
    assert!(notes.len() == 3 && notes[2].note.ends_with("and 15 more"), "{notes:?}");
}

#[test]
fn scaling_down_takes_unready_workers_first_and_then_the_highest_index() {
    let mut world = World::running(groups([json!({"replicas": 4})]));
    let names = world.names("small");
    world.pod(&names[0])["status"] = waiting("ContainerCreating");
    world.edit(groups([json!({"replicas": 2})]));
    world.settle();
    assert_eq!(world.names("small"), names[1..3]);
}

#[test]
fn a_new_worker_takes_the_lowest_free_index() {
    let mut world = World::running(groups([json!({"replicas": 3})]));
    world.delete(&world.names("small")[1]);
    world.converge();
    assert_eq!(world.labels("small", keys::REPLICA_INDEX), ["0", "2", "1"]);
}

#[test]
fn only_workers_that_have_ended_are_replaced() {
    let mut world = World::running(groups([json!({"replicas": 4})]));
    let names = world.names("small");
    let states = [
        waiting("ImagePullBackOff"),
        crash_looping(""),
        ended("Failed", world.now),
        ended("Succeeded", world.now),
    ];
    for (name, status) in names.iter().zip(states) {
        world.pod(name)["status"] = status;
    }
    world.converge();
    let now = world.names("small");
    assert!(now.len() == 4 && now[..2] == names[..2] && !names.contains(&now[2]), "{now:?}");
}

#[test]
fn workers_to_delete_names_only_workers_of_its_own_group() {
    let mut world = World::running(groups([json!({"replicas": 3}), json!({"groupName": "other"})]));
    let (small, other, head) = (world.names("small"), world.names("other"), world.heads());
    let named = [&small[0], &other[0], &head[0], "long-gone"];
    world.edit(groups([
        json!({"replicas": 2, "scaleStrategy": {"workersToDelete": named}}),
        json!({"groupName": "other"}),
    ]));
    world.converge();
    assert_eq!(
        (world.names("small"), world.names("other"), world.heads()),
        (small[1..].to_vec(), other, head)
    );
}

#[test]
fn with_autoscaling_surplus_is_left_to_ray_even_above_max_replicas() {
    let mut world = World::running(autoscaling(json!({"replicas": 4})));
    world.edit(autoscaling(json!({"replicas": 1})));
    world.converge();
    assert_eq!(world.names("small").len(), 4);
    world.edit(autoscaling(json!({"replicas": 1, "maxReplicas": 3})));
    world.converge();
    assert_eq!(world.names("small").len(), 4);
}

#[test]
fn surplus_is_not_left_to_a_dead_autoscaler() {
    let mut world = World::running(autoscaling(json!({"replicas": 4})));
    world.set_head_status(unready(
        "Running",
        json!({"name": "autoscaler", "state": {"terminated": {"exitCode": 1}}}),
    ));
    world.edit(autoscaling(json!({"replicas": 1})));
    world.converge();
    assert_eq!(world.names("small").len(), 1);
    assert!(world.condition("HeadPodReady").message.starts_with("container autoscaler of pod"));
}

#[test]
fn a_stuck_worker_does_not_freeze_its_group() {
    let mut world = World::running(groups([json!({"replicas": 3})]));
    let names = world.names("small");
    world.delete(&names[0]);
    world.edit(groups([json!({"replicas": 2, "scaleStrategy": {"workersToDelete": [names[1]]}})]));
    world.settle();
    assert!(world.names("small").len() == 2 && world.names("small")[0] == names[2]);
}

#[test]
fn pods_that_can_never_go_do_not_pile_up_without_end() {
    let mut world = World::running(groups([
        json!({"template": {"metadata": {"finalizers": ["example.com/hold"]}}}),
    ]));
    for _ in 0..30 {
        world.names("small").iter().for_each(|name| world.delete(name));
        world.wait(100);
        world.converge();
    }
    assert_eq!(world.pods.len(), 1 + 11);
    assert!(world.condition("Ready").message.contains("is stuck terminating"));
}

#[test]
fn a_refused_group_starves_no_other_and_is_reported_until_it_recovers() {
    let mut world = World::new(groups([json!({}), json!({"groupName": "other"})]));
    world.refuses = |_, object| object["metadata"]["labels"][keys::GROUP] == "small";
    world.converge();
    assert_eq!((world.names("other").len(), world.phase()), (1, "Provisioning"));
    let failure = world.condition("ReplicaFailure");
    assert_eq!(
        (failure.reason.as_str(), failure.message.as_str()),
        ("FailedCreateWorkerPod", "exceeded quota")
    );

    world.refuses = |_, _| false;
    world.converge();
    assert!(world.status().conditions.iter().all(|condition| condition.type_ != "ReplicaFailure"));
}

#[test]
fn the_pods_of_a_removed_group_go() {
    let mut world = World::running(json!({}));
    world.edit(groups([json!({"groupName": "renamed"})]));
    world.converge();
    assert_eq!(
        (world.names("small").len(), world.names("renamed").len(), world.phase()),
        (0, 1, "Running")
    );
}

#[test]
fn a_pod_that_another_controller_owns_is_neither_counted_nor_deleted() {
    let mut world = World::running(json!({}));
    let name = world.names("small").remove(0);
    let owner = json!({"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "x", "uid": "x", "controller": true});
    world.pod(&name)["metadata"]["ownerReferences"] = json!([owner]);
    world.converge();
    assert_eq!(world.names("small").len(), 2);
    world.edit(json!({"spec": {"suspend": true}}));
    world.converge();
    assert_eq!(world.names("small"), [name]);
}

#[test]
fn orphaned_pods_are_adopted_without_a_restart() {
    let mut world = World::running(json!({}));
    let owned = world.pods.clone();
    world.pods.iter_mut().for_each(|pod| pod["metadata"]["ownerReferences"] = Value::Null);
    world.converge();
    assert_eq!(world.pods, owned);
}
