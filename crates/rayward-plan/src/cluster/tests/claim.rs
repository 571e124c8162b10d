use rayward_api::{Gate, keys};
use serde_json::{Value, json};

use super::world::World;
use crate::ChildKind;
use crate::cluster::fixtures::merged;
use crate::json::JsonExt;

const NAME: &str = "demo-gcs-pvc";

fn storage(storage: &Value) -> Value {
    json!({"spec": {"gcsFaultToleranceOptions": {"backend": "rocksdb", "storage": storage}}})
}

fn policy(policy: &str) -> Value {
    storage(&json!({"deletionPolicy": policy}))
}

/// A cluster that came up beside a claim with this metadata, or beside none.
fn started(patch: Value, existing: Option<Value>) -> World {
    let mut world = World::new(patch);
    world.settings.gates.set(Gate::GcsFaultToleranceEmbeddedStorage, true);
    world.children.extend(existing.map(|metadata| {
        let metadata = merged(json!({"name": NAME, "uid": "existing"}), metadata);
        (ChildKind::Claim, json!({"metadata": metadata}))
    }));
    // As the API server does, for a name that is taken.
    world.refuses =
        |world, object| object["kind"] == "PersistentVolumeClaim" && !claim(world).is_null();
    world.converge();
    world
}

fn claim(world: &World) -> &Value {
    let found = world.children.iter().find(|(kind, _)| *kind == ChildKind::Claim);
    found.map_or(&Value::Null, |(_, claim)| claim)
}

fn owners(world: &World) -> Vec<&str> {
    let owners = claim(world)["metadata"]["ownerReferences"].items();
    owners.iter().map(|owner| owner["uid"].as_str().unwrap()).collect()
}

fn owned_by(kind: &str, controller: bool) -> Value {
    let owner = json!({"apiVersion": "v1", "kind": kind, "name": "demo", "uid": "other", "controller": controller});
    json!({"ownerReferences": [owner]})
}

#[test]
fn the_claim_is_made_as_the_spec_says() {
    let spec =
        |size, mode| json!({"accessModes": [mode], "resources": {"requests": {"storage": size}}});
    for (given, expected, owner) in [
        (Value::Null, spec("1Gi", "ReadWriteOnce"), vec!["demo-uid"]),
        (json!({"claimName": ""}), spec("1Gi", "ReadWriteOnce"), vec!["demo-uid"]),
        (
            json!({"size": "5Gi", "accessModes": ["ReadWriteOncePod"], "storageClassName": "", "deletionPolicy": "Retain"}),
            merged(spec("5Gi", "ReadWriteOncePod"), json!({"storageClassName": ""})),
            vec![],
        ),
    ] {
        let world = started(storage(&given), None);
        let metadata = &claim(&world)["metadata"];
        assert_eq!(
            (&metadata["name"], &metadata["labels"]),
            (&json!(NAME), &json!({keys::CLUSTER: "demo"}))
        );
        assert_eq!((&claim(&world)["spec"], owners(&world)), (&expected, owner));
        assert!(
            world.reasons().contains(&"CreatedPVC") && !world.reasons().contains(&"UpdatedPVC")
        );
        assert_eq!(world.phase(), "Running");
    }
}

#[test]
fn only_the_head_mounts_the_claim() {
    let mut world = started(storage(&json!({"subPath": "a"})), None);
    let (head, worker) = (world.heads().remove(0), world.names("small").remove(0));
    let head = world.pod(&head).clone();
    let ray = &head["spec"]["containers"][0];
    let variable = |name| ray["env"].named(name).map(|it| it["value"].as_str().unwrap());
    assert_eq!(
        ["RAY_gcs_storage", "RAY_gcs_storage_path", "RAY_external_storage_namespace"].map(variable),
        [Some("rocksdb"), Some("/data/gcs"), None]
    );
    assert_eq!(
        ray["volumeMounts"].named("gcs-storage"),
        Some(&json!({"name": "gcs-storage", "mountPath": "/data/gcs", "subPath": "a"}))
    );
    let volume = head["spec"]["volumes"].named("gcs-storage").unwrap();
    assert_eq!(volume["persistentVolumeClaim"], json!({"claimName": NAME}));
    let worker = world.pod(&worker).to_string();
    assert!(
        worker.contains("RAY_gcs_rpc_server_reconnect_timeout_s") && !worker.contains("/data/gcs")
    );
}

#[test]
fn the_policy_changes_both_ways_and_restarts_nothing() {
    let recreate = json!({"spec": {"upgradeStrategy": {"type": "Recreate"}}});
    let mut world =
        started(merged(storage(&Value::Null), recreate), Some(owned_by("Backup", false)));
    let pods = world.pods.clone();
    for (to, expected) in
        [("Retain", vec!["other"]), ("DeleteWithCluster", vec!["other", "demo-uid"])]
    {
        world.edit(policy(to));
        world.converge();
        assert_eq!((owners(&world), &world.pods), (expected, &pods));
    }
}

#[test]
fn a_claim_that_is_to_stay_is_released_whatever_else_holds() {
    for edit in [
        merged(policy("Retain"), json!({"spec": {"suspend": true}})),
        merged(
            policy("Retain"),
            json!({"spec": {"gcsFaultToleranceOptions": {"redisAddress": "invalid"}}}),
        ),
        merged(
            policy("Retain"),
            json!({"metadata": {"deletionTimestamp": "2026-01-01T00:00:00Z"}}),
        ),
        storage(&json!({"deletionPolicy": "Retain", "claimName": "another"})),
        storage(&json!({"claimName": NAME})),
    ] {
        let mut world = started(storage(&Value::Null), None);
        assert_eq!(owners(&world), ["demo-uid"]);
        world.edit(edit.clone());
        world.converge();
        assert_eq!(owners(&world), [""; 0], "{edit}");
    }
}

#[test]
fn an_existing_claim_is_adopted_used_or_kept_clear_of() {
    let (default, provided) = (storage(&Value::Null), storage(&json!({"claimName": NAME})));
    let deleting = json!({"deletionTimestamp": "2026-01-01T00:00:00Z"});
    for (patch, existing, expected_owners, heads) in [
        (&default, json!({}), vec![], 1),
        (&policy("DeleteWithCluster"), json!({}), vec!["demo-uid"], 1),
        (&policy("Retain"), json!({}), vec![], 1),
        (&provided, json!({}), vec![], 1),
        (&provided, owned_by("StatefulSet", true), vec!["other"], 1),
        (&default, owned_by("StatefulSet", true), vec!["other"], 0),
        (&default, owned_by("RayCluster", true), vec!["other"], 0),
        (&policy("Retain"), owned_by("RayCluster", true), vec!["other"], 0),
        (&provided, owned_by("RayCluster", true), vec!["other"], 0),
        (&default, deleting, vec![], 0),
    ] {
        let world = started(patch.clone(), Some(existing.clone()));
        assert_eq!(
            (owners(&world), world.heads().len()),
            (expected_owners, heads),
            "{patch} {existing}"
        );
        assert_eq!(world.condition("HeadPodReady").message.contains(NAME), heads == 0);
    }
}

#[test]
fn the_head_starts_on_a_new_claim_once_its_namesakes_is_gone() {
    let mut world = started(storage(&Value::Null), Some(owned_by("RayCluster", true)));
    assert!(world.wake_at.is_some());
    world.children.retain(|(kind, _)| *kind != ChildKind::Claim);
    world.converge();
    assert_eq!((owners(&world), world.phase()), (vec!["demo-uid"], "Running"));
}

#[test]
fn a_missing_claim_of_the_users_is_warned_of_and_not_made() {
    let world = started(storage(&json!({"claimName": "mine"})), None);
    assert!(claim(&world).is_null() && world.reasons().contains(&"PVCNotFound"));
    assert!(world.pods[0].to_string().contains(r#""claimName":"mine""#));
}

#[test]
fn drift_only_warns() {
    for (edit, field) in [
        (json!({"size": "1024Mi", "accessModes": ["ReadWriteOnce"]}), None),
        (json!({"size": "2Gi"}), Some("storage.size")),
        (json!({"storageClassName": "fast"}), Some("storage.storageClassName")),
        (json!({"accessModes": ["ReadWriteMany"]}), Some("storage.accessModes")),
    ] {
        let recreate = json!({"spec": {"upgradeStrategy": {"type": "Recreate"}}});
        let mut world = started(merged(storage(&Value::Null), recreate), None);
        let before = (world.children.clone(), world.pods.clone());
        world.edit(storage(&edit));
        world.converge();
        let warning = world.events.iter().find(|event| event.reason == "PVCDiffers");
        assert_eq!(
            warning.map(|it| it.note.contains(field.unwrap())),
            field.map(|_| true),
            "{edit}"
        );
        assert_eq!((world.children, world.pods), before);
    }
}
