//! The Workload of a cluster that is suspended by something other than Kueue.

use rayward_api::keys;
use serde_json::{Value, json};

use super::world::World;
use crate::conditions;

const DEACTIVATED: &str = "WorkloadDeactivated";

fn workload(name: &str, active: bool) -> Value {
    json!({"metadata": {"name": name}, "spec": {"active": active}})
}

fn queued(workloads: Vec<Value>) -> World {
    let labels = json!({"kueue.x-k8s.io/queue-name": "q"});
    let metadata = json!({"labels": labels, "creationTimestamp": "2026-01-01T00:00:00Z"});
    let mut world = World::running(json!({"metadata": metadata}));
    world.workloads = Ok(workloads);
    world
}

fn idle(is: bool) -> Value {
    json!({"spec": {"idleSuspend": is}})
}

impl World {
    fn active_workloads(&self) -> Vec<bool> {
        self.workloads.iter().flatten().map(|it| it["spec"]["active"] == true).collect()
    }
}

#[test]
fn the_quota_is_given_back_once_the_pods_are_gone_and_asked_for_again_on_a_resume() {
    let expired = |is: bool| {
        let limit = if is { "1m" } else { "9d" };
        json!({"metadata": {"annotations": {keys::MAX_AGE: limit}}})
    };
    for (edit, why) in [(idle as fn(bool) -> Value, "idleSuspend"), (expired, keys::MAX_AGE)] {
        let mut world = queued(vec![workload("demo", true)]);
        world.edit(edit(true));
        world.settle();
        if world.phase() == "Running" {
            world.wait(3600);
            world.settle();
        }
        assert_eq!((world.phase(), world.active_workloads()), ("Suspending", vec![true]));
        world.converge();
        assert!(world.holds(DEACTIVATED) && world.active_workloads() == [false]);

        // Kueue answers by setting `suspend`, which is not what a person has to change.
        world.edit(json!({"spec": {"suspend": true}}));
        world.converge();
        assert!(world.condition("Ready").message.contains(why));
        world.edit(edit(false));
        world.converge();
        assert!(world.pods.is_empty() && world.active_workloads() == [true]);
        assert!(conditions::find(&world.status().conditions, DEACTIVATED).is_none());
    }
}

#[test]
fn a_finished_workload_and_one_that_someone_else_deactivated_are_left_alone() {
    let mut finished = workload("earlier", true);
    finished["status"] = json!({"conditions": [{"type": "Finished", "status": "True"}]});
    let workloads = vec![finished, workload("stopped", false)];
    let mut world = queued(workloads.clone());
    for is in [true, false] {
        world.edit(idle(is));
        world.converge();
        assert_eq!(world.workloads.as_ref(), Ok(&workloads));
    }
}

#[test]
fn a_resume_is_not_lost_to_a_crash_or_a_failed_read() {
    let mut world = queued(vec![workload("demo", true)]);
    world.edit(idle(true));
    world.settle();
    world.finish_deletions();
    world.reconcile();
    world.reconcile_without_status();
    assert_eq!(world.active_workloads(), [false]);

    let stored = std::mem::replace(&mut world.workloads, Err("it is forbidden".into()));
    world.edit(json!({"spec": {"suspend": true, "idleSuspend": false}}));
    world.settle();
    assert!(world.condition(DEACTIVATED).message.ends_with("it is forbidden"));
    assert!(world.wake_at.is_some());
    world.workloads = stored;
    world.settle();
    assert_eq!(world.active_workloads(), [true]);
}

#[test]
fn without_the_right_to_read_workloads_a_resumed_cluster_stops_asking() {
    let mut world = queued(Vec::new());
    world.workloads = Err("it is forbidden".into());
    world.edit(idle(true));
    world.converge();
    assert_eq!(world.condition(DEACTIVATED).status, "Unknown");
    world.edit(idle(false));
    world.converge();
    assert!(conditions::find(&world.status().conditions, DEACTIVATED).is_none());
    assert_eq!((world.phase(), world.wake_at), ("Running", None));
}

#[test]
fn an_expired_cluster_that_kueue_has_suspended_is_deleted_on_request() {
    let mut world = queued(vec![workload("demo", true)]);
    for (edit, phase) in [
        (json!({"metadata": {"annotations": {keys::MAX_AGE: "1m"}}}), "Suspended"),
        (json!({"spec": {"suspend": true}}), "Suspended"),
        (json!({"metadata": {"annotations": {keys::ON_EXPIRY: "delete"}}}), "Terminating"),
    ] {
        world.edit(edit);
        world.converge();
        world.wait(24 * 3600);
        world.converge();
        assert_eq!(world.phase(), phase);
    }
}
