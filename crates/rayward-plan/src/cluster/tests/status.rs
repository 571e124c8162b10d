use rayward_api::cluster::ClusterState;
use serde_json::json;

use super::world::{World, crash_looping, groups, unready, waiting};
use crate::cluster::fixtures::{merged, template};
use crate::cluster::{ExtraStatusFields, status_patch};

#[test]
fn a_running_cluster() {
    let resources = json!({"requests": {"cpu": "500m"}, "limits": {"cpu": 1, "memory": "1Gi", "nvidia.com/gpu": 2}});
    let group = json!({"replicas": 3, "minReplicas": 1, "template": template(json!({"resources": resources}))});
    let mut world = World::new(groups([group, json!({"groupName": "off", "suspend": true})]));
    world.settle();
    world.children[0].1["spec"]["ports"] = json!([{"name": "gcs", "targetPort": 6379}, {"name": "dashboard", "targetPort": 8265, "nodePort": 30001}]);
    world.wait(20);
    world.converge();
    insta::assert_json_snapshot!(world.status());
}

#[test]
fn the_phase_follows_the_head_while_state_stays_ready() {
    let killed = unready(
        "Running",
        json!({"state": {"terminated": {"exitCode": 137, "reason": "OOMKilled"}}}),
    );
    for (status, phase, reason) in [
        (waiting("ImagePullBackOff"), "ImagePullBackOff", "ImagePullBackOff"),
        (crash_looping(""), "CrashLoopBackOff", "CrashLoopBackOff"),
        (killed, "OOMKilled", "OOMKilled"),
        (waiting("ContainerCreating"), "Degraded", "ContainerCreating"),
        (unready("Running", json!({})), "Degraded", "ContainersNotReady"),
        (json!({"phase": "Pending"}), "Degraded", "Unknown"),
    ] {
        let mut world = World::running(json!({}));
        world.set_head_status(status);
        world.settle();
        assert_eq!(
            (world.phase(), world.condition("HeadPodReady").reason.as_str()),
            (phase, reason)
        );
        assert!(
            world.status().state == Some(ClusterState::Ready)
                && world.holds("RayClusterProvisioned")
        );
        assert!(!world.holds("Ready"));
    }
}

#[test]
fn a_cluster_is_not_provisioned_while_a_worker_is_missing_and_says_why() {
    let mut world = World::new(json!({}));
    world.settle();
    let scheduler =
        json!({"type": "PodScheduled", "status": "False", "message": "Insufficient cpu"});
    let worker = world.names("small").remove(0);
    world.pod(&worker)["status"] = json!({"phase": "Pending", "conditions": [scheduler]});
    world.converge();
    assert_eq!((world.phase(), &world.status().state), ("Provisioning", &None));
    assert_eq!(
        world.condition("RayClusterProvisioned").message,
        format!(
            "0 of 1 workers of group small are ready; pod {worker} waits for a node: Insufficient cpu"
        )
    );
}

#[test]
fn a_head_that_lacks_a_token_is_told_the_fix_and_its_log_is_not_copied() {
    let mut world = World::new(json!({}));
    world.settle();
    world.set_head_status(crash_looping(
        "password=hunter2\nbut no authentication token was found. Run",
    ));
    world.settle();
    let message = &world.condition("HeadPodReady").message;
    assert!(
        message.contains("Set spec.rayVersion") && message.contains("spec.authOptions.mode"),
        "{message}"
    );
    assert!(!json!(world.status()).to_string().contains("hunter2"));
}

#[test]
fn an_invalid_spec_is_named_and_its_pods_keep_running() {
    let mut world = World::running(json!({}));
    let pods = world.pods.clone();
    world.edit(groups([json!({"replicas": 0, "minReplicas": 9})]));
    world.converge();
    assert_eq!(
        (&world.pods, world.phase(), world.status().observed_generation),
        (&pods, "Invalid", Some(2))
    );
    assert!(
        world
            .condition("InvalidSpec")
            .message
            .starts_with("spec.workerGroupSpecs[0].minReplicas: ")
    );
    assert_eq!(world.reasons()[0], "InvalidRayClusterSpec");

    world.edit(groups([json!({})]));
    world.converge();
    assert!(world.phase() == "Running" && !world.holds("InvalidSpec"));
}

#[test]
fn time_alone_writes_nothing() {
    let mut world = World::running(merged(
        groups([json!({"replicas": 2})]),
        json!({"spec": {"rayVersion": "2.61.0"}}),
    ));
    world.wait(86_400);
    assert!(!world.reconcile() && world.events.is_empty());
}

#[test]
fn fields_that_the_crd_drops_are_no_reason_to_write() {
    let mut world = World::running(json!({}));
    world.edit(json!({"status": {"phase": null, "restarts": null}}));
    world.cluster.metadata.generation = Some(1);
    let stored = world.status().clone();
    let (_, status) = world.reconcile_without_status();
    assert_eq!(ExtraStatusFields::after_write(Some(&stored)), ExtraStatusFields::Pruned);
    assert_eq!(status_patch(Some(&stored), &status, ExtraStatusFields::Pruned), None);
    assert_eq!(
        status_patch(Some(&stored), &status, ExtraStatusFields::Kept).unwrap()["phase"],
        "Running"
    );
}
