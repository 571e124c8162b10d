//! What the children look like, and which changes reach them in place.

use serde_json::{Value, json};

use super::world::{World, image, incremental};
use crate::Settings;
use crate::cluster::Blueprint;
use crate::cluster::fixtures::{cluster, group, merged, template};

fn config(patch: Value) -> Value {
    json!({"spec": Value::from_iter([("rayClusterConfig", patch)])})
}

#[test]
fn the_children_have_kuberays_names_and_labels() {
    let annotations =
        json!({"team": "a", "kubectl.kubernetes.io/last-applied-configuration": "{}"});
    let mut world =
        World::serving(json!({"metadata": {"labels": {"queue": "q"}, "annotations": annotations}}));
    insta::assert_json_snapshot!(
        ["shop-1", "shop-head-svc", "shop-serve-svc"].map(|name| &world.objects[name])
    );
    world = World::serving(incremental(50, 50));
    assert!(!world.objects.contains_key("shop-serve-svc"));
    insta::assert_json_snapshot!(["shop-1-serve-svc", "shop-gateway", "shop-httproute"].map(
        |name| {
            let object = &world.objects[name];
            json!([object["metadata"], object["spec"]])
        }
    ));
}

#[test]
fn sizes_and_added_groups_reach_the_running_cluster_and_direct_edits_stay() {
    let mut world = World::serving(json!({}));
    world.edit_object(
        "shop-1",
        json!({"spec": {"workerGroupSpecs": [group(json!({"maxReplicas": 7}))]}}),
    );
    let groups = [group(json!({"replicas": 3})), group(json!({"groupName": "gpu"}))];
    world
        .edit(config(json!({"workerGroupSpecs": groups, "upgradeStrategy": {"type": "Recreate"}})));
    world.run(5);
    let spec = &world.objects["shop-1"]["spec"];
    let (first, second) = (&spec["workerGroupSpecs"][0], &spec["workerGroupSpecs"][1]);
    assert_eq!(
        json!([
            first["replicas"],
            first["maxReplicas"],
            second["groupName"],
            spec["upgradeStrategy"]
        ]),
        json!([3, 7, "gpu", null])
    );
    assert_eq!(world.clusters(), ["shop-1"]);

    world.edit(config(json!({"workerGroupSpecs": [group(json!({}))]})));
    world.run_until(|it| it.roles() == ["shop-2", ""]);
}

#[test]
fn kueue_can_admit_and_evict_through_either_flag() {
    let mut world = World::new(config(json!({"suspend": true})));
    world.run(5);
    let mut head = template(json!({"image": "ray:1"}));
    head["spec"]["tolerations"] = json!([{"key": "spot"}]);
    world.edit(config(json!({"suspend": false, "headGroupSpec": {"template": head}})));
    world.run_until(|it| it.roles() == ["shop-1", ""]);
    assert_eq!(world.objects["shop-1"]["spec"]["headGroupSpec"]["template"], head);
    world.edit(config(json!({"suspend": true})));
    world.run(3);
    world.assert_says("Ready", "False/ZeroServeEndpoints");

    world.edit_object("shop-1", json!({"spec": {"suspend": false}}));
    world.run(5);
    world.assert_says("Ready", "True/");
}

#[test]
fn an_evicted_cluster_comes_back_only_on_the_nodes_that_kueue_admits_it_to() {
    let placed = |suspend: bool, flavor: Value| {
        let head = json!({"template": {"spec": {"nodeSelector": {"flavor": flavor}}}});
        config(json!({"suspend": suspend, "headGroupSpec": head}))
    };
    for strategy in ["NewCluster", "None"] {
        let queued = json!({
            "metadata": {"labels": {"kueue.x-k8s.io/queue-name": "serving"}},
            "spec": {"upgradeStrategy": {"type": strategy}},
        });
        let mut world = World::serving(merged(queued, placed(false, json!("spot"))));
        for flavor in ["spot", "reserved"] {
            world.edit(placed(true, Value::Null));
            world.run(5);
            world.edit(placed(false, json!(flavor)));
            for _ in 0..10 {
                world.run(1);
                for spec in world.clusters().into_iter().map(|it| &world.objects[it]["spec"]) {
                    let selector = &spec["headGroupSpec"]["template"]["spec"]["nodeSelector"];
                    assert!(spec["suspend"] == true || selector["flavor"] == flavor, "{spec}");
                }
            }
            world.assert_says("Ready", "True/");
            assert_eq!(world.clusters() == ["shop-1"], flavor == "spot", "{strategy}");
        }
    }
}

#[test]
fn a_head_with_no_serve_port_gets_the_usual_one() {
    let head = template(json!({"ports": [{"name": "dashboard", "containerPort": 8265}]}));
    let world = World::serving(config(json!({"headGroupSpec": {"template": head}})));
    assert_eq!(
        world.objects["shop-serve-svc"]["spec"]["ports"],
        json!([{"name": "serve", "port": 8000}])
    );
}

#[test]
fn an_edit_to_the_serve_service_is_applied_and_one_by_someone_else_stays() {
    let mut world = World::serving(json!({}));
    world.edit_object("shop-serve-svc", json!({"spec": {"type": "NodePort"}}));
    world.run(3);
    assert_eq!(world.objects["shop-serve-svc"]["spec"]["type"], "NodePort");
    let ports = json!([{"name": "serve", "port": 80, "targetPort": 8000}]);
    world.edit(
        json!({"spec": {"serveService": {"spec": {"type": "LoadBalancer", "ports": ports}}}}),
    );
    world.run(3);
    let spec = &world.objects["shop-serve-svc"]["spec"];
    assert_eq!((&spec["type"], &spec["ports"]), (&json!("LoadBalancer"), &ports));
    world.edit(json!({"spec": {"serveService": null}}));
    world.run(3);
    assert_eq!(world.objects["shop-serve-svc"]["spec"]["type"], Value::Null);
}

#[test]
fn a_node_port_that_comes_with_an_upgrade_does_not_hold_up_the_switch() {
    let mut world = World::serving(json!({}));
    let spec =
        json!({"type": "NodePort", "ports": [{"name": "serve", "port": 8000, "nodePort": 30080}]});
    world.edit(merged(image("2"), json!({"spec": {"serveService": {"spec": spec}}})));
    world.run_until(|it| it.clusters() == ["shop-2"]);
    assert_eq!(world.objects["shop-serve-svc"]["spec"]["ports"], spec["ports"]);
}

#[test]
fn an_eviction_reaches_both_clusters_of_an_upgrade() {
    let mut world = World::serving(json!({}));
    world.edit(image("missing"));
    world.run(5);
    world.edit(config(json!({"suspend": true})));
    world.run(2);
    assert_eq!(["shop-1", "shop-2"].map(|name| &world.objects[name]["spec"]["suspend"]), [true; 2]);
}

#[test]
fn a_suspension_spares_a_gateway_that_the_user_made() {
    let mut world = World::serving(json!({}));
    world.objects.insert("shop-gateway".to_owned(), json!({"metadata": {"name": "shop-gateway"}}));
    world.edit(json!({"spec": {"suspend": true}}));
    world.run(5);
    assert_eq!(world.objects.keys().collect::<Vec<_>>(), ["shop-gateway"]);
}

#[test]
fn a_head_service_that_is_an_alias_is_not_dialled() {
    let host = |head: Value| {
        let cluster = cluster(
            json!({"status": {"head": merged(json!({"podName": "h", "podIP": "10.0.0.1"}), head)}}),
        );
        Some(
            Blueprint::new(&cluster, &Settings::default())
                .dashboard_access()?
                .endpoint
                .address("local"),
        )
    };
    assert_eq!(
        host(json!({"serviceName": "a", "serviceIP": "10.0.0.1"})).unwrap(),
        "a.ml.svc.local:8265"
    );
    assert_eq!(host(json!({"serviceName": "a"})).unwrap(), "10.0.0.1:8265");
    assert_eq!(host(json!({"serviceName": "a.other/", "serviceIP": "10.0.0.1"})), None);
}

#[test]
fn a_wish_to_keep_the_data_reaches_every_cluster() {
    let mut world = World::serving(json!({}));
    world.edit(image("2"));
    world.run(10);
    world.edit(json!({"metadata": {"annotations": {"rayward.dev/redis-cleanup": "keep"}}}));
    world.run(2);
    for name in ["shop-1", "shop-2"] {
        assert_eq!(
            world.objects[name]["metadata"]["annotations"]["rayward.dev/redis-cleanup"],
            "keep"
        );
    }
}
