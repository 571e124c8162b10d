//! A job and its submitter under a gang scheduler.

use super::*;
use crate::BatchScheduler::{self, Kai, SchedulerPlugins, Volcano, YuniKorn};

/// A job that is let go once the scheduler and the labels are in place.
fn under(scheduler: BatchScheduler, labels: Value, spec: Value) -> JobFixture {
    let mut fixture =
        JobFixture::new(merged(json!({"suspend": true, "shutdownAfterJobFinishes": true}), spec));
    fixture.settings.batch_scheduler = Some(scheduler);
    let labels = merged(json!({"ray.io/gang-scheduling-enabled": "true"}), labels);
    fixture.edits(json!({"metadata": {"labels": labels}, "spec": {"suspend": false}}));
    fixture
}

/// Readies the cluster, and gives the submitter's template.
fn start(fixture: &mut JobFixture) -> Value {
    fixture.cluster.as_mut().unwrap()["status"] =
        json!({"state": "ready", "head": {"serviceName": "head", "serviceIP": "10.0.0.1"}});
    fixture.settle();
    fixture.submitter.as_ref().unwrap()["spec"]["template"].clone()
}

#[test]
fn volcano_keeps_room_for_the_submitter_and_gets_all_back() {
    let mut fixture = under(Volcano, json!({}), json!({"ttlSecondsAfterFinished": 60}));
    assert_eq!(fixture.writes, ["create PodGroup", "create Cluster"]);
    let size = |fixture: &JobFixture| fixture.pod_group.as_ref().map(|it| it["spec"].clone());
    let whole = json!({"minMember": 2, "minResources": {"cpu": "500m", "memory": "200Mi"}});
    assert_eq!(size(&fixture), Some(whole));
    let annotations = start(&mut fixture)["metadata"]["annotations"].take();
    let member = json!({"scheduling.k8s.io/group-name": "ray-train-pg", "volcano.sh/task-spec": "submittergroup"});
    assert_eq!(annotations, member);

    fixture.submitter.as_mut().unwrap()["status"] =
        json!({"conditions": [{"type": "Complete", "status": "True"}]});
    assert_eq!(fixture.hears(known(JobStatus::Succeeded)), "Complete/SUCCEEDED/");
    assert_eq!(size(&fixture), Some(json!({"minMember": 2, "minResources": {}})));
    fixture.waits(120);
    assert_eq!((size(&fixture), fixture.cluster), (None, None));
}

#[test]
fn a_job_that_cannot_have_its_group_says_why_and_can_be_suspended() {
    let mode = "volcano.sh/network-topology-mode";
    let mut fixture = under(Volcano, json!({mode: "firm"}), json!({}));
    assert!(
        fixture.writes.is_empty() && fixture.job["status"]["message"].to_string().contains(mode)
    );
    fixture.edits(json!({"metadata": {"labels": {mode: "hard"}}}));
    assert_eq!(fixture.edits(json!({"spec": {"suspend": true}})), "Suspended//");
    assert_eq!(
        fixture.writes,
        ["create PodGroup", "create Cluster", "delete Cluster", "delete PodGroup"]
    );
}

#[test]
fn yunikorn_hears_of_the_same_groups_from_the_cluster_and_the_submitter() {
    let mut fixture = under(YuniKorn, json!({}), json!({}));
    let annotations = start(&mut fixture)["metadata"]["annotations"].take();
    let (key, cluster) = ("yunikorn.apache.org/task-groups", fixture.cluster.unwrap());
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
