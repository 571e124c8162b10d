//! Which cluster serves, through upgrades, timeouts and suspensions.

use serde_json::{Value, json};

use super::world::{Crash, World, app, image};
use crate::Part;
use crate::cluster::fixtures::merged;

fn annotation(key: &str, value: &str) -> Value {
    json!({"metadata": {"annotations": {key: value}}})
}

#[test]
fn the_old_cluster_keeps_its_config_and_goes_after_the_delay_however_often_the_operator_restarts() {
    let mut world = World::serving(json!({}));
    world.edit(merged(image("2"), app("v2")));
    world.run_until(|it| it.roles() == ["shop-2", ""]);
    assert_eq!([world.runs("shop-1"), world.runs("shop-2")], ["v1", "v2"]);
    assert_eq!(
        [world.selected_by("shop-serve-svc"), world.selected_by("shop-head-svc")],
        ["shop-2"; 2]
    );
    let mut seconds = 0;
    while world.clusters() != ["shop-2"] && seconds < 100 {
        world.restart_operator();
        world.run(1);
        seconds += 1;
    }
    assert_eq!(seconds, 61);
}

#[test]
fn a_fourth_cluster_waits_for_a_replaced_one_and_says_so() {
    let mut world = World::serving(json!({}));
    for tag in ["2", "3", "4"] {
        world.edit(image(tag));
        world.run(10);
    }
    world.assert_says("UpgradeInProgress", "waiting for the replaced cluster shop-1 to be deleted");
    world.run_until(|it| it.clusters() == ["shop-4"]);
}

#[test]
fn a_cluster_that_the_services_lead_to_is_never_dropped_as_unused() {
    let mut world = World::serving(json!({}));
    world.edit(image("2"));
    world.run_until(|it| {
        it.objects
            .get("shop-2-head")
            .is_some_and(|head| head["metadata"]["labels"]["ray.io/serve"] == "true")
    });
    world.tick(Crash::AfterWrites(9));
    assert_eq!(
        (world.selected_by("shop-serve-svc"), world.roles()[1].as_str()),
        ("shop-2", "shop-2")
    );
    world.edit(image("missing"));
    world.run(5);
    assert_eq!(world.roles(), ["shop-2", "shop-3"]);
}

#[test]
fn a_switch_that_is_refused_keeps_the_old_cluster() {
    let mut world = World::serving(json!({}));
    world.refused.push(Part::Service);
    world.edit(image("2"));
    world.run(200);
    world.assert_says("Degraded", "FailedToUpdateService: forbidden");
    assert_eq!(world.clusters(), ["shop-1", "shop-2"]);
}

#[test]
fn an_active_cluster_with_no_head_is_not_ready_and_can_be_replaced() {
    let mut world = World::serving(json!({}));
    world.down.insert("shop-1".to_owned());
    world.run(2);
    world.assert_says("Ready", "False/ZeroServeEndpoints: waiting for the head of shop-1");
    world.edit(image("2"));
    world.run_until(|it| it.roles() == ["shop-2", ""]);
}

#[test]
fn with_no_strategy_for_it_a_change_is_reported_but_a_first_cluster_is_still_replaced() {
    let mut world = World::new(merged(
        image("missing"),
        json!({"spec": {"upgradeStrategy": {"type": "None"}}}),
    ));
    world.run(5);
    world.edit(image("1"));
    world.run_until(|it| it.roles() == ["shop-2", ""]);
    world.edit(merged(image("2"), app("v2")));
    world.run(5);
    assert_eq!((world.clusters(), world.runs("shop-2")), (vec!["shop-2"], "v2"));
    world.assert_says("UpgradeInProgress", "allows no new cluster");
}

#[test]
fn an_upgrade_that_times_out_is_not_tried_again_until_the_spec_changes() {
    let mut world = World::serving(annotation("rayward.dev/upgrade-timeout", "30s"));
    world.edit(merged(image("2"), app("broken")));
    world.run(20);
    world
        .assert_says("UpgradeInProgress", "the application till on shop-2, which is DEPLOY_FAILED");
    world.run(100);
    world.assert_says("UpgradeInProgress", "False/UpgradeTimeout");
    assert_eq!((world.clusters(), world.runs("shop-1")), (vec!["shop-1"], "v1"));
    world.edit(app("v2"));
    world.run_until(|it| it.roles() == ["shop-3", ""]);
}

#[test]
fn the_initializing_timeout_counts_from_a_valid_spec_and_fires_though_no_cluster_can_be_made() {
    let delay = |seconds: i32| json!({"spec": {"rayClusterDeletionDelaySeconds": seconds}});
    let mut world = World::new(merged(annotation("ray.io/initializing-timeout", "30"), delay(-1)));
    world.refused.push(Part::Cluster);
    world.run(60);
    world.edit(delay(0));
    world.run(29);
    world.assert_says("Ready", "False/Initializing:");
    world.run(2);
    world.assert_says("Ready", "False/InitializingTimeout");
}

#[test]
fn with_no_config_a_cluster_is_promoted_unless_that_would_lose_applications() {
    let mut world = World::serving(json!({"spec": {"serveConfigV2": null}}));
    world.edit(image("2"));
    world.run_until(|it| it.roles() == ["shop-2", ""]);
    let by_hand = json!({"applications": [{"name": "mine", "import_path": "mine"}]});
    world.ray.insert("shop-2".to_owned(), by_hand.clone());
    world.run(3);
    world.edit(image("3"));
    world.run(100);
    world.assert_says("UpgradeInProgress", "waiting for an application on shop-3");
    world.ray.insert("shop-3".to_owned(), by_hand);
    world.run_until(|it| it.roles() == ["shop-3", ""]);
}

#[test]
fn a_suspension_needs_no_valid_spec_and_outwaits_a_finalizer() {
    let mut world = World::serving(json!({}));
    world.edit_object("shop-1", json!({"metadata": {"finalizers": ["stuck"]}}));
    world.edit(json!({"spec": {"suspend": true, "upgradeStrategy": {"type": "Typo"}}}));
    world.run(5);
    world.assert_says(
        "Suspending",
        "True/SuspendInProgress: waiting for these objects to be deleted: shop-1",
    );
    world.run(60);
    world.assert_says(
        "Suspended",
        "True/SuspendComplete: everything is deleted, but finalizers still block shop-1",
    );
    world.edit(json!({"spec": {"suspend": false, "upgradeStrategy": null}}));
    world.run_until(|it| it.roles() == ["shop-2", ""]);
}

#[test]
fn a_service_restored_without_status_or_owners_takes_its_cluster_back() {
    let mut world = World::serving(json!({}));
    world.edit(json!({"metadata": {"uid": "restored"}, "status": null}));
    for name in ["shop-1", "shop-head-svc", "shop-serve-svc"] {
        world.edit_object(name, json!({"metadata": {"ownerReferences": null}}));
    }
    world.run(100);
    assert_eq!(world.clusters(), ["shop-1"]);
    for name in ["shop-1", "shop-head-svc", "shop-serve-svc"] {
        assert_eq!(world.objects[name]["metadata"]["ownerReferences"][0]["uid"], "restored");
    }
}

#[test]
fn a_cluster_of_kuberays_is_kept_as_it_is_unless_the_spec_changed_unseen() {
    for (change, expected) in [(json!({}), "shop-1"), (image("2"), "shop-2")] {
        let mut world = World::serving(json!({}));
        let edited = json!({"headServiceAnnotations": {"by": "a webhook"}});
        world.edit_object("shop-1", json!({"metadata": {"annotations": null}, "spec": edited}));
        let spec = world.objects["shop-1"]["spec"].clone();
        world.edit(change);
        world.run(20);
        assert_eq!(
            (world.roles()[0].as_str(), &world.objects["shop-1"]["spec"]),
            (expected, &spec)
        );
    }
}

#[test]
fn a_pinned_storage_namespace_gets_one_warning() {
    let options = json!({"redisAddress": "redis:6379", "externalStorageNamespace": "prod"});
    let world = World::serving(
        json!({"spec": {"rayClusterConfig": {"gcsFaultToleranceOptions": options}}}),
    );
    world.assert_says("SharedStorageNamespace", "\"prod\" is pinned");
    assert_eq!(world.events.iter().filter(|it| it.reason == "SharedStorageNamespace").count(), 1);
    let options = json!({"redisAddress": "redis:6379"});
    let world = World::serving(
        json!({"spec": {"rayClusterConfig": {"gcsFaultToleranceOptions": options}}}),
    );
    assert_eq!(world.condition("SharedStorageNamespace"), "");
}
