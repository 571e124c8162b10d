//! Writes that are merged, or put off.

use serde_json::json;

use super::world::{World, groups, ready};

#[test]
fn a_start_is_one_event_that_names_all_it_made() {
    let mut world = World::new(json!({}));
    world.converge();
    assert_eq!(world.reasons(), ["CreatedHeadPod"]);
    let objects = world.pods.iter().chain(world.children.iter().map(|(_, child)| child));
    for name in objects.map(|it| it["metadata"]["name"].as_str().unwrap()) {
        assert!(world.events[0].note.contains(name), "{name} in {:?}", world.events);
    }
}

#[test]
fn what_does_not_fit_in_the_heads_event_has_its_own() {
    let many = std::array::from_fn::<_, 20, _>(
        |it| json!({"groupName": format!("group-{it}"), "replicas": 3}),
    );
    let mut world = World::new(groups(many));
    world.converge();
    assert!(world.events.len() > 1 && world.events.iter().all(|it| it.note.len() <= 1024));
    for name in world.pods.iter().map(|it| it["metadata"]["name"].as_str().unwrap()) {
        assert!(world.events.iter().any(|it| it.note.contains(name)), "{name}");
    }
}

#[test]
fn workers_that_come_up_are_counted_once_a_second_but_the_last_at_once() {
    let mut world = World::new(groups([json!({"replicas": 3})]));
    world.settle();
    world.set_head_status(ready(0));
    assert_eq!(world.deferral(), None);
    world.settle();
    let workers = world.names("small");
    world.pod(&workers[0])["status"] = ready(0);
    assert_eq!(world.deferral(), Some(1));
    world.wait(1);
    assert_eq!(world.deferral(), None);
    world.settle();
    for worker in &workers {
        world.pod(worker)["status"] = ready(0);
    }
    assert_eq!(world.deferral(), None);
}
