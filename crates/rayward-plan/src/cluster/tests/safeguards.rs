use rayward_api::{Gate, keys};
use serde_json::{Value, json};

use super::world::{World, groups};
use crate::ChildKind;
use crate::cluster::fixtures::merged;
use crate::json::JsonExt;

const WORKERS: &str = "ray-worker-cert-demo";

fn gated(mut world: World) -> World {
    world.settings.gates.set(Gate::RayClusterMtls, true);
    world.settings.gates.set(Gate::RayClusterNetworkPolicy, true);
    world.converge();
    world
}

fn tls() -> Value {
    json!({"spec": {"tlsOptions": {"enabled": true}}})
}

fn child<'a>(world: &'a mut World, name: &str) -> &'a mut Value {
    let mut children = world.children.iter_mut().map(|(_, child)| child);
    children.find(|child| child["metadata"]["name"] == name).expect(name)
}

/// The model's node reports no init containers by itself.
fn finish_init(world: &mut World) {
    for pod in &mut world.pods {
        let names = pod["spec"]["initContainers"].items().iter();
        pod["status"]["initContainerStatuses"] =
            names.map(|it| json!({"name": it["name"]})).collect();
    }
    world.settle();
}

fn issue(world: &mut World) {
    for name in ["ray-ca-certificate-demo", "ray-head-cert-demo", WORKERS] {
        child(world, name)["status"] = json!({
            "notAfter": "2036-01-01T00:00:00Z",
            "conditions": [{"type": "Ready", "status": "True"}],
        });
    }
    world.converge();
    finish_init(world);
}

fn encrypted() -> World {
    let mut world = gated(World::new(tls()));
    assert!(world.pods.is_empty());
    assert!(world.condition("Ready").message.contains("waiting for cert-manager to issue"));
    issue(&mut world);
    assert!(world.phase() == "Running" && world.holds("TLSReady"));
    world
}

#[test]
fn a_certificate_that_is_being_issued_again_holds_up_no_pod() {
    let mut world = encrypted();
    child(&mut world, WORKERS)["status"]["conditions"] =
        json!([{"type": "Ready", "status": "False", "message": "out of ink"}]);
    world.edit(groups([json!({"replicas": 3})]));
    world.converge();
    assert_eq!(world.names("small").len(), 3);
    assert!(world.condition("TLSReady").message.ends_with("out of ink"));
}

#[test]
fn an_address_leaves_the_certificate_only_when_another_joins() {
    let mut world = encrypted();
    let mut addresses_after = |ip: Value| {
        let worker = world.names("small").remove(0);
        world.pod(&worker)["status"]["podIP"] = ip;
        world.settle();
        child(&mut world, WORKERS)["spec"]["ipAddresses"].clone()
    };
    assert_eq!(addresses_after(Value::Null), json!(["10.0.0.1", "127.0.0.1"]));
    assert_eq!(addresses_after(json!("10.0.0.2")), json!(["10.0.0.2", "127.0.0.1"]));
}

#[test]
fn kuberays_certificates_gain_a_label_for_their_secrets_and_nothing_else() {
    let mut world = encrypted();
    let before = (world.pods.clone(), world.children.clone());
    child(&mut world, WORKERS)["spec"].as_object_mut().unwrap().remove("secretTemplate");
    world.converge();
    assert_eq!((world.pods, world.children), before);
}

#[test]
fn only_an_ownerless_secret_of_a_certificate_is_adopted() {
    let mut world = encrypted();
    let earlier = json!([{"apiVersion": "cert-manager.io/v1", "kind": "Certificate", "name": "x", "uid": "earlier"}]);
    let secrets = [
        ("ray-worker-secret-demo", json!([]), json!(WORKERS)),
        ("ray-head-secret-demo", earlier, json!("earlier")),
        ("other", json!([]), Value::Null),
    ];
    for (name, owners, expected) in secrets {
        let metadata = json!({"name": name, "uid": name, "ownerReferences": owners});
        world.children.push((ChildKind::TokenSecret, json!({"metadata": metadata})));
        world.settle();
        assert_eq!(child(&mut world, name)["metadata"]["ownerReferences"][0]["uid"], expected);
    }
}

#[test]
fn turning_tls_on_replaces_no_pod_before_there_are_certificates() {
    let mut world =
        gated(World::running(json!({"spec": {"upgradeStrategy": {"type": "Recreate"}}})));
    let before = world.heads();
    world.edit(tls());
    world.converge();
    assert_eq!((world.heads(), world.names("small").len()), (before.clone(), 1));
    issue(&mut world);
    assert!(world.heads() != before && world.holds("TLSReady"));
}

#[test]
fn pods_that_run_without_tls_or_near_their_certificates_end_are_named() {
    let mut world = gated(World::running(json!({})));
    world.edit(tls());
    world.converge();
    issue(&mut world);
    assert_eq!(world.condition("TLSReady").reason, "PodWithoutTLS");

    let mut world = encrypted();
    for (days, is_named) in [(74, false), (2, true)] {
        world.wait(days * 24 * 3600);
        world.settle();
        assert_eq!(world.reasons().contains(&"MTLSCertificateExpiringSoon"), is_named);
    }
}

#[test]
fn a_removed_group_stays_isolated_until_its_pods_are_gone() {
    let mut world = gated(World::new(json!({"spec": {"networkPolicy": {}}})));
    let count = |world: &World| {
        world.children.iter().filter(|(kind, _)| *kind == ChildKind::NetworkPolicy).count()
    };
    world.edit(groups([]));
    world.settle();
    assert_eq!(count(&world), 2);
    world.converge();
    assert_eq!(count(&world), 1);
}

#[test]
fn traffic_that_no_rule_could_allow_is_named_and_holds_nothing_back() {
    let to = |port: u16| json!({"egressRules": [{"ports": [{"port": port}]}]});
    let autoscaling = json!({"spec": {"enableInTreeAutoscaling": true}});
    let of_job = json!({"metadata": {"labels": {keys::ORIGINATED_FROM_CRD: "RayJob"}}});
    for (cluster, policy, reason) in [
        (&json!({}), json!({}), "NoWayToDNS"),
        (&json!({}), json!({"worker": to(443)}), "NoWayToDNS"),
        (&json!({}), json!({"worker": to(53)}), "Applied"),
        (
            &json!({}),
            json!({"worker": to(53), "workerGroups": [{"groupName": "small"}]}),
            "NoWayToDNS",
        ),
        (&autoscaling, json!({"worker": to(53), "head": to(53)}), "NoWayToAPIServer"),
        (&autoscaling, json!({"worker": to(53), "head": to(6443)}), "Applied"),
        (&autoscaling, json!({"mode": "DenyAllIngress"}), "Applied"),
        (&of_job, json!({"mode": "DenyAllIngress"}), "NoWayFromOperator"),
        (&of_job, json!({"mode": "DenyAllIngress", "head": {"ingressRules": [{}]}}), "Applied"),
    ] {
        let mut world =
            World::new(merged(cluster.clone(), json!({"spec": {"networkPolicy": policy}})));
        world.settings.gates.set(Gate::RayClusterNetworkPolicy, true);
        world.settle();
        assert_eq!(world.condition("NetworkPolicyReady").reason, reason, "{policy}");
        assert_eq!(world.pods.len(), 2);
    }
}
