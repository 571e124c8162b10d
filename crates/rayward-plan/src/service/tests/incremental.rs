//! Upgrades and rollbacks in steps.

use serde_json::json;

use super::world::{World, app, image, incremental};
use crate::cluster::fixtures::merged;

/// An upgrade from `shop-1` to `shop-2` that has come to capacities of 70 and 60, with 40% moved.
fn midway() -> World {
    let mut world = World::serving(incremental(30, 10));
    world.edit(merged(image("2"), app("v2")));
    world.run_until(|it| it.shares() == [70, 60, 40]);
    world
}

/// The distinct shares until no cluster is pending.
fn steps(world: &mut World) -> Vec<[i32; 3]> {
    let mut steps = Vec::new();
    for _ in 0..500 {
        world.restart_operator();
        world.run(3);
        if world.roles()[1].is_empty() {
            break;
        }
        steps.push(world.shares());
    }
    steps.dedup();
    steps
}

#[test]
fn kuberay_would_take_only_the_cluster_that_we_head_for_as_matching_the_spec() {
    let is_counted = |world: &World, name: &str| {
        world.objects[name]["metadata"]["annotations"]["ray.io/num-worker-groups"] == "1"
    };
    let mut world = midway();
    assert!(is_counted(&world, "shop-1") && !is_counted(&world, "shop-2"));
    world.edit(image("1"));
    world.run(1);
    assert!(!is_counted(&world, "shop-1") && is_counted(&world, "shop-2"));
}

#[test]
fn capacity_leads_and_traffic_follows() {
    let mut world = World::serving(incremental(50, 25));
    world.edit(merged(image("2"), app("v2")));
    let mut seen = Vec::new();
    while world.roles()[0] == "shop-1" && seen.len() < 200 {
        seen.push(world.shares());
        world.run(1);
    }
    seen.dedup();
    let expected = [
        [100, -1, -1],
        [100, 0, 0],
        [100, 50, 0],
        [100, 50, 25],
        [100, 50, 50],
        [50, 50, 50],
        [50, 100, 50],
        [50, 100, 75],
        [50, 100, 100],
        [0, 100, 100],
    ];
    assert_eq!(seen, expected);
    assert!(world.objects["shop-2"]["spec"]["workerGroupSpecs"][0]["replicas"].is_null());
    world.run_until(|it| it.clusters() == ["shop-2"]);
    assert_eq!((world.shares(), world.selected_by("shop-head-svc")), ([100, -1, -1], "shop-2"));
}

#[test]
fn after_a_restart_the_old_cluster_shrinks_with_its_own_config() {
    let mut world = midway();
    steps(&mut world);
    assert_eq!(
        (world.runs("shop-1"), &world.ray["shop-1"]["target_capacity"]),
        ("v1", &json!(10.0))
    );
}

#[test]
fn the_old_spec_rolls_back_in_steps_and_the_new_one_cancels_that() {
    let mut world = midway();
    world.edit(merged(image("1"), app("v1")));
    world.run_until(|it| it.shares()[2] == 30);
    world.assert_says("RollbackInProgress", "True/DesiredClusterSpecChanged");
    world.edit(merged(image("2"), app("v2")));
    world.run_until(|it| it.shares()[2] == 50);
    assert_eq!(world.condition("RollbackInProgress"), "");

    world.edit(merged(image("1"), app("v1")));
    let steps = steps(&mut world);
    assert!(steps.len() > 5 && steps.iter().all(|[old, new, _]| old + new <= 130), "{steps:?}");
    assert_eq!(
        (world.roles(), world.clusters()),
        (["shop-1".into(), String::new()], vec!["shop-1", "shop-2"])
    );
    world.run_until(|it| it.clusters() == ["shop-1"]);
}

#[test]
fn a_rollback_from_a_dead_cluster_takes_the_traffic_back_at_once() {
    let mut world = midway();
    world.down.insert("shop-2".to_owned());
    world.edit(image("3"));
    world.run(2);
    assert_eq!(Vec::from_iter(world.in_use()), ["shop-1"]);
    assert_eq!(world.runs("shop-1"), "v1");
    world.run_until(|it| it.roles() == ["shop-3", ""]);
}

#[test]
fn an_upgrade_ends_whatever_becomes_of_the_old_cluster() {
    let mut world = midway();
    world.down.insert("shop-1".to_owned());
    world.run_until(|it| it.roles() == ["shop-2", ""]);

    world = midway();
    world.delete_cluster("shop-1");
    world.run(1);
    assert_eq!(
        (Vec::from_iter(world.in_use()), world.shares()),
        (vec!["shop-2".to_owned()], [100, -1, -1])
    );
}

#[test]
fn leaving_the_strategy_during_a_rollback_ends_it_and_the_route_still_follows() {
    let mut world = midway();
    world.edit(image("1"));
    world.run(2);
    world.edit(json!({"spec": {"upgradeStrategy": null}}));
    world.run_until(|it| it.roles() == ["shop-1", ""]);
    assert_eq!(world.condition("RollbackInProgress"), "");
    world.edit(image("3"));
    world.run_until(|it| it.clusters() == ["shop-3"]);
    assert_eq!(Vec::from_iter(world.in_use()), ["shop-3"]);
}

#[test]
fn the_plain_service_still_follows_after_a_change_to_this_strategy() {
    let mut world = World::serving(json!({}));
    world.edit(incremental(50, 50));
    world.run_until(|it| it.clusters() == ["shop-2"]);
    assert_eq!(world.selected_by("shop-serve-svc"), "shop-2");
}

#[test]
fn a_gateway_that_nobody_programs_is_named_and_nothing_moves() {
    let mut world = World::new(incremental(50, 50));
    world.has_gateway_controller = false;
    world.run(10);
    world.assert_says(
        "Degraded",
        "GatewayNotReady: no Gateway controller has yet reported Gateway shop-gateway",
    );
    world.edit(image("2"));
    world.run(50);
    world.assert_says("UpgradeInProgress", "waiting for the Gateway");
    assert_eq!(world.shares(), [100, 0, 0]);
    world.edit(json!({"spec": {"upgradeStrategy": null}}));
    world.run_until(|it| it.roles() == ["shop-2", ""]);
}

#[test]
fn a_third_spec_is_rolled_out_though_the_first_cluster_is_sick_or_dead() {
    for is_dead in [false, true] {
        let mut world = midway();
        world.ray.get_mut("shop-1").unwrap()["applications"][0]["import_path"] = json!("broken");
        world.down.extend(is_dead.then(|| "shop-1".to_owned()));
        world.edit(image("3"));
        world.run_until(|it| it.roles() == ["shop-3", ""]);
    }
}

#[test]
fn the_old_cluster_shrinks_only_some_time_after_the_route_was_really_written() {
    let mut world = World::serving(incremental(100, 100));
    world.edit(image("2"));
    world.run_until(|it| it.shares() == [100, 100, 100]);
    world.refused.push(crate::Part::Route);
    world.run(60);
    world.refused.clear();
    world.run(3);
    assert_eq!(world.shares(), [100, 100, 100]);
    world.run_until(|it| it.roles() == ["shop-2", ""]);
}

#[test]
fn what_is_deployed_by_hand_is_neither_undone_nor_brought_back() {
    let mut world =
        World::serving(merged(incremental(50, 50), json!({"spec": {"serveConfigV2": ""}})));
    for version in ["v1", "v2"] {
        world.ray.insert(
            "shop-1".to_owned(),
            json!({"applications": [{"name": "mine", "import_path": version}]}),
        );
        world.run(3);
        assert_eq!(
            (world.runs("shop-1"), &world.ray["shop-1"]["target_capacity"]),
            (version, &json!(100.0))
        );
    }
    world.ray.clear();
    world.run(3);
    assert_eq!(world.runs("shop-1"), "");
}
