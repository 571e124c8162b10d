use serde_json::{Value, json};

use super::world::World;
use crate::ChildKind;

fn policy(policy: &str) -> Value {
    let options = json!({"timeoutSeconds": 60, "policy": policy});
    json!({"spec": {"enableInTreeAutoscaling": true, "idleTerminationOptions": options}})
}

/// The clusters that the autoscaler may delete.
fn deletable(world: &World) -> Vec<Value> {
    let (_, role) = world.children.iter().find(|(kind, _)| *kind == ChildKind::Role).unwrap();
    let rules = role["rules"].as_array().unwrap().iter();
    let deleting =
        rules.filter(|rule| rule["verbs"].as_array().unwrap().contains(&json!("delete")));
    deleting.map(|rule| rule["resourceNames"].clone()).collect()
}

#[test]
fn the_autoscaler_may_delete_its_own_cluster_only_while_the_policy_says_so() {
    let mut world = World::running(policy("Suspend"));
    for (name, expected) in
        [("Suspend", vec![]), ("Delete", vec![json!(["demo"])]), ("Suspend", vec![])]
    {
        world.edit(policy(name));
        world.settle();
        assert_eq!(deletable(&world), expected);
    }
    assert_eq!(deletable(&World::running(policy("Delete"))), [json!(["demo"])]);
}

#[test]
fn an_idle_cluster_is_suspended_until_both_switches_are_off() {
    let mut world = World::running(policy("Suspend"));
    world.edit(json!({"spec": {"idleSuspend": true}}));
    world.converge();
    assert_eq!((world.pods.len(), world.phase()), (0, "Suspended"));
    assert!(world.condition("Ready").message.contains("set spec.idleSuspend to false"));
    for (spec, phase) in [
        (json!({"suspend": true, "idleSuspend": false}), "Suspended"),
        (json!({"suspend": false}), "Running"),
    ] {
        world.edit(json!({"spec": spec}));
        world.converge();
        assert_eq!(world.phase(), phase);
    }
}

#[test]
fn the_options_restart_nothing() {
    let spec = json!({"enableInTreeAutoscaling": true, "upgradeStrategy": {"type": "Recreate"}});
    let mut world = World::running(json!({"spec": spec}));
    let pods = world.pods.clone();
    world.edit(policy("Delete"));
    world.converge();
    assert_eq!(world.pods, pods);
}
