//! A job and its submitter under a gang scheduler.

use super::*;
use crate::BatchScheduler::{self, Kai, SchedulerPlugins, Volcano, YuniKorn};

/// A job that is let go once the scheduler and the labels are in place.
fn under(scheduler: BatchScheduler, labels: Value, spec: Value) -> Scene {
    let mut scene =
        Scene::new(merged(json!({"suspend": true, "shutdownAfterJobFinishes": true}), spec));
    scene.settings.batch_scheduler = Some(scheduler);
    let labels = merged(json!({"ray.io/gang-scheduling-enabled": "true"}), labels);
    scene.edits(json!({"metadata": {"labels": labels}, "spec": {"suspend": false}}));
    scene
}

/// Readies the cluster, and gives the submitter's template.
fn start(scene: &mut Scene) -> Value {
    scene.cluster.as_mut().unwrap()["status"] =
        json!({"state": "ready", "head": {"serviceName": "head", "serviceIP": "10.0.0.1"}});
    scene.settle();
    scene.submitter.as_ref().unwrap()["spec"]["template"].clone()
}

#[test]
fn volcano_keeps_room_for_the_submitter_and_gets_all_back() {
    let mut scene = under(Volcano, json!({}), json!({"ttlSecondsAfterFinished": 60}));
    assert_eq!(scene.writes, ["create PodGroup", "create Cluster"]);
    let size = |scene: &Scene| scene.pod_group.as_ref().map(|it| it["spec"].clone());
    let whole = json!({"minMember": 2, "minResources": {"cpu": "500m", "memory": "200Mi"}});
    assert_eq!(size(&scene), Some(whole));
    let annotations = start(&mut scene)["metadata"]["annotations"].take();
    let member = json!({"scheduling.k8s.io/group-name": "ray-train-pg", "volcano.sh/task-spec": "submittergroup"});
    assert_eq!(annotations, member);

    scene.submitter.as_mut().unwrap()["status"] =
        json!({"conditions": [{"type": "Complete", "status": "True"}]});
    assert_eq!(scene.hears(known(JobStatus::Succeeded)), "Complete/SUCCEEDED/");
    assert_eq!(size(&scene), Some(json!({"minMember": 2, "minResources": {}})));
    scene.waits(120);
    assert_eq!((size(&scene), scene.cluster), (None, None));
}

#[test]
fn a_job_that_cannot_have_its_group_says_why_and_can_be_suspended() {
    let mode = "volcano.sh/network-topology-mode";
    let mut scene = under(Volcano, json!({mode: "firm"}), json!({}));
    assert!(scene.writes.is_empty() && scene.job["status"]["message"].to_string().contains(mode));
    scene.edits(json!({"metadata": {"labels": {mode: "hard"}}}));
    assert_eq!(scene.edits(json!({"spec": {"suspend": true}})), "Suspended//");
    assert_eq!(
        scene.writes,
        ["create PodGroup", "create Cluster", "delete Cluster", "delete PodGroup"]
    );
}

#[test]
fn yunikorn_hears_of_the_same_groups_from_the_cluster_and_the_submitter() {
    let mut scene = under(YuniKorn, json!({}), json!({}));
    let annotations = start(&mut scene)["metadata"]["annotations"].take();
    let (key, cluster) = ("yunikorn.apache.org/task-groups", scene.cluster.unwrap());
    assert_eq!(annotations[key], cluster["metadata"]["annotations"][key]);
    assert_eq!(annotations["yunikorn.apache.org/task-group-name"], "submittergroup");
}

#[test]
fn elsewhere_the_submitter_is_no_member() {
    for (scheduler, name) in
        [(Kai, Value::Null), (SchedulerPlugins, json!("scheduler-plugins-scheduler"))]
    {
        let template = start(&mut under(scheduler, json!({}), json!({})));
        assert_eq!(template["spec"]["schedulerName"], name);
        assert_eq!(template["metadata"]["labels"]["scheduling.x-k8s.io/pod-group"], Value::Null);
    }
}
