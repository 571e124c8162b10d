use rayward_api::{Gate, keys};
use serde_json::{Value, json};

use super::world::{World, ended, groups};

fn two_by_three(patch: Value) -> Value {
    groups([crate::cluster::fixtures::merged(json!({"replicas": 2, "numOfHosts": 3}), patch)])
}

#[test]
fn hosts_of_a_replica_share_its_name_and_index() {
    let world = World::running(two_by_three(json!({})));
    assert_eq!(world.labels("small", keys::REPLICA_INDEX), ["0", "0", "0", "1", "1", "1"]);
    assert_eq!(world.labels("small", keys::HOST_INDEX), ["0", "1", "2", "0", "1", "2"]);
    let mut replicas = world.labels("small", keys::REPLICA_NAME);
    replicas.dedup();
    assert!(
        replicas.len() == 2 && replicas.iter().all(|name| name.len() == "small-12345".len()),
        "{replicas:?}"
    );
}

#[test]
fn whatever_befalls_one_host_replaces_its_whole_replica() {
    let mishaps: [fn(&mut World, &str); 4] = [
        |world, name| world.delete(name),
        |world, name| world.pods.retain(|pod| pod["metadata"]["name"] != name),
        |world, name| world.pod(name)["status"] = ended("Failed", world.now),
        |world, name| {
            world.edit(two_by_three(json!({"scaleStrategy": {"workersToDelete": [name]}})))
        },
    ];
    for mishap in mishaps {
        let mut world = World::running(two_by_three(json!({})));
        let old = world.names("small");
        mishap(&mut world, &old[1]);
        world.converge();
        let new = world.names("small");
        assert!(
            new.len() == 6
                && new[..3] == old[3..]
                && new[3..].iter().all(|name| !old.contains(name)),
            "{new:?}"
        );
    }
}

#[test]
fn changing_the_number_of_hosts_replaces_the_replicas() {
    for (hosts, indexes) in [(1, ["0", "1"].as_slice()), (2, &["0", "0", "1", "1"])] {
        let mut world = World::running(two_by_three(json!({})));
        world.edit(two_by_three(json!({"numOfHosts": hosts})));
        world.converge();
        assert_eq!(world.labels("small", keys::REPLICA_INDEX), indexes);
    }
}

#[test]
fn surplus_goes_in_whole_replicas() {
    let mut world = World::running(two_by_three(json!({})));
    world.edit(two_by_three(json!({"replicas": 1})));
    world.converge();
    assert_eq!(world.labels("small", keys::REPLICA_INDEX), ["0", "0", "0"]);
}

#[test]
fn a_replica_that_partly_fits_a_quota_waits_and_is_then_finished() {
    let mut world = World::new(two_by_three(json!({})));
    world.refuses = |world, _| world.pods.len() >= 5;
    world.converge();
    let partial = world.names("small");
    world.wait(3600);
    world.converge();
    assert_eq!((partial.len(), &world.names("small")), (4, &partial));

    world.refuses = |_, _| false;
    world.converge();
    assert!(world.names("small").starts_with(&partial));
    assert_eq!(world.labels("small", keys::HOST_INDEX), ["0", "1", "2", "0", "1", "2"]);
}

#[test]
fn pods_without_a_replica_name_are_counted_and_can_be_deleted() {
    let mut world = World::new(two_by_three(json!({})));
    world.settings.gates.set(Gate::RayMultiHostIndexing, false);
    world.converge();
    let unnamed = world.names("small");
    world.settings.gates.set(Gate::RayMultiHostIndexing, true);
    world.converge();
    assert_eq!((unnamed.len(), &world.names("small")), (6, &unnamed));

    world.edit(two_by_three(
        json!({"replicas": 1, "scaleStrategy": {"workersToDelete": [unnamed[0]]}}),
    ));
    world.converge();
    assert_eq!(world.names("small"), unnamed[3..]);
}
