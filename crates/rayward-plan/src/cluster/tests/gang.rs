//! What each gang scheduler is given, and what happens while it cannot be.

use rayward_api::{Gate, keys};
use serde_json::{Value, json};

use super::world::{World, groups};
use crate::BatchScheduler::{self, Kai, SchedulerPlugins, Volcano, YuniKorn};
use crate::ChildKind;
use crate::GangKind::{self, PluginsGroup, VolcanoGroup, Workload, WorkloadGroup};
use crate::cluster::fixtures::{merged, template};
use crate::json::JsonExt;

/// Workers of half a CPU and one GPU each.
fn workers(patch: Value) -> Value {
    let resources = json!({"requests": {"cpu": "500m"}, "limits": {"cpu": 1, "nvidia.com/gpu": 1}});
    groups([merged(json!({"template": template(json!({"resources": resources}))}), patch)])
}

/// A cluster of two workers that asks for a gang. With no scheduler named, it is Kubernetes' own.
fn gang(scheduler: Option<BatchScheduler>, labels: Value) -> World {
    let labels = merged(json!({keys::GANG_SCHEDULING_ENABLED: "true"}), labels);
    let mut world = World::new(workers(json!({"replicas": 2})));
    world.edit(json!({"metadata": {"labels": labels}}));
    world.settings.batch_scheduler = scheduler;
    world.settings.gates.set(Gate::KubernetesWas, scheduler.is_none());
    world
}

fn running(scheduler: Option<BatchScheduler>, labels: Value) -> World {
    let mut world = gang(scheduler, labels);
    world.converge();
    assert_eq!(world.phase(), "Running");
    world
}

fn object(world: &mut World, kind: GangKind) -> Option<&mut Value> {
    world.children.iter_mut().find(|it| it.0 == ChildKind::Gang(kind)).map(|it| &mut it.1)
}

#[test]
fn volcano_gets_a_group_before_any_pod_and_it_follows_the_clusters_size() {
    let labels = json!({
        "volcano.sh/queue-name": "gpu", keys::PRIORITY_CLASS_NAME: "high",
        "volcano.sh/network-topology-mode": "hard", "volcano.sh/network-topology-highest-tier-allowed": "2",
    });
    let mut world = gang(Some(Volcano), labels);
    world.reconcile();
    assert_eq!(world.pods.len(), 0);
    world.converge();
    let spec = json!({
        "minMember": 3, "minResources": {"cpu": "1", "nvidia.com/gpu": "2"}, "queue": "gpu",
        "priorityClassName": "high", "networkTopology": {"mode": "hard", "highestTierAllowed": 2},
    });
    assert_eq!(object(&mut world, VolcanoGroup).unwrap()["spec"], spec);
    for pod in &world.pods {
        let (labels, annotations) = (&pod["metadata"]["labels"], &pod["metadata"]["annotations"]);
        assert_eq!(pod["spec"]["schedulerName"], "volcano");
        assert_eq!(labels["volcano.sh/queue-name"], "gpu");
        assert_eq!(annotations["scheduling.k8s.io/group-name"], "ray-demo-pg");
        assert_eq!(annotations["volcano.sh/task-spec"], labels[keys::GROUP]);
    }

    for (autoscaling, members, gpus) in [(false, 11, json!("10")), (true, 1, Value::Null)] {
        world.edit(workers(json!({"replicas": 9, "numOfHosts": 2})));
        world.edit(json!({"spec": {"enableInTreeAutoscaling": autoscaling}}));
        world.converge();
        let spec = &object(&mut world, VolcanoGroup).unwrap()["spec"];
        assert_eq!(
            (&spec["minMember"], &spec["minResources"]["nvidia.com/gpu"]),
            (&json!(members), &gpus)
        );
    }
}

#[test]
fn a_suspended_cluster_keeps_only_what_holds_no_capacity() {
    for (scheduler, kind) in [
        (Some(Volcano), VolcanoGroup),
        (Some(SchedulerPlugins), PluginsGroup),
        (None, WorkloadGroup),
    ] {
        let mut world = running(scheduler, json!({}));
        world.edit(json!({"spec": {"suspend": true}}));
        world.converge();
        assert_eq!(object(&mut world, kind).is_none(), kind == VolcanoGroup);
        world.edit(json!({"spec": {"suspend": false}}));
        world.converge();
        assert!(object(&mut world, kind).is_some() && world.pods.len() == 3);
    }
}

#[test]
fn a_bad_label_holds_the_pods_until_it_is_corrected() {
    let (mode, tier) =
        ("volcano.sh/network-topology-mode", "volcano.sh/network-topology-highest-tier-allowed");
    for (key, bad, good) in [(mode, "firm", "soft"), (tier, "two", "2")] {
        let mut world = gang(Some(Volcano), merged(json!({mode: "hard"}), json!({key: bad})));
        world.converge();
        assert!(world.pods.is_empty() && world.condition("ChildFailure").message.contains(key));
        world.edit(json!({"metadata": {"labels": {key: good}}}));
        world.converge();
        assert_eq!((world.phase(), world.holds("ChildFailure")), ("Running", false));
    }
}

#[test]
fn an_unusable_group_stops_new_pods_and_upgrades_but_not_scaling_down_or_suspending() {
    let other = json!({"apiVersion": "v1", "kind": "Pod", "name": "x", "uid": "x"});
    let leaving = json!({"deletionTimestamp": "2026-01-01T00:00:00Z", "finalizers": ["a.b/c"]});
    for metadata in [json!({"ownerReferences": [other]}), leaving] {
        let mut world = running(Some(Volcano), json!({}));
        let group = object(&mut world, VolcanoGroup).unwrap();
        *group = merged(group.take(), json!({"metadata": metadata}));
        let untouched = group.clone();
        for (replicas, left) in [(4, 2), (1, 1)] {
            world.edit(workers(json!({"replicas": replicas})));
            world.converge();
            assert_eq!(world.names("small").len(), left);
            assert_eq!(world.condition("ChildFailure").reason, "GangSchedulingBlocked");
        }
        world.edit(workers(json!({"template": template(json!({"image": "ray:new"}))})));
        for strategy in ["RollingUpdate", "Recreate"] {
            world.edit(json!({"spec": {"upgradeStrategy": {"type": strategy}}}));
            world.converge();
            assert_eq!(world.pods.len(), 2);
        }
        world.edit(workers(json!({"replicas": 0})));
        world.converge();
        assert_eq!(world.pods.len(), 1, "a Recreate that waits holds up no scaling down");
        world.edit(json!({"spec": {"suspend": true}}));
        world.converge();
        assert_eq!(world.phase(), "Suspended");
        assert_eq!(*object(&mut world, VolcanoGroup).unwrap(), untouched);
    }
}

#[test]
fn a_group_that_kuberay_or_the_user_made_is_used_as_it_is() {
    let owner =
        json!({"apiVersion": "ray.io/v1", "kind": "RayCluster", "name": "demo", "uid": "demo-uid"});
    let amounts = json!({"cpu": "1000m", "nvidia.com/gpu": 2, "memory": "0"});
    for (owners, members) in [(json!([owner]), 3), (json!([]), 7)] {
        let mut world = running(Some(SchedulerPlugins), json!({}));
        *object(&mut world, PluginsGroup).unwrap() = json!({
            "metadata": {"name": "demo", "uid": "demo", "ownerReferences": owners},
            "spec": {"minMember": members, "minResources": amounts},
        });
        assert!(!world.reconcile());
        assert_eq!(world.labels("small", "scheduling.x-k8s.io/pod-group"), ["demo"; 2]);
    }
}

#[test]
fn a_workload_and_its_group_are_made_anew_for_a_new_size_and_go_on_opting_out() {
    let mut world = running(None, json!({}));
    let head = world.heads();
    assert!(
        world.pods.iter().all(|it| it["spec"]["schedulingGroup"]["podGroupName"] == "demo-cluster")
    );
    world.events.clear();
    world.edit(workers(json!({"replicas": 3})));
    world.converge();
    let order = [
        "DeletedPodGroup",
        "DeletedWorkload",
        "CreatedWorkload",
        "CreatedPodGroup",
        "CreatedWorkerPod",
    ];
    assert_eq!((world.reasons(), world.heads()), (order.to_vec(), head));
    let policy = json!({"gang": {"minCount": 4}});
    let spec = json!({
        "controllerRef": {"apiGroup": "ray.io", "kind": "RayCluster", "name": "demo"},
        "podGroupTemplates": [{"name": "cluster", "schedulingPolicy": policy}],
    });
    assert_eq!(object(&mut world, Workload).unwrap()["spec"], spec);

    let group = object(&mut world, WorkloadGroup).unwrap();
    assert_eq!(group["spec"]["schedulingPolicy"], policy);
    group["metadata"]["deletionTimestamp"] = json!("2026-01-01T00:00:00Z");
    group["metadata"]["finalizers"] = json!(["scheduling.k8s.io/podgroup-protection", "a.b/c"]);
    world.settle();
    let metadata = &mut object(&mut world, WorkloadGroup).unwrap()["metadata"];
    assert_eq!(metadata["finalizers"], json!(["a.b/c"]));

    metadata.remove_at(&["deletionTimestamp"]);
    world.edit(json!({"spec": {"enableInTreeAutoscaling": true}}));
    world.converge();
    assert!(!world.children.iter().any(|it| matches!(it.0, ChildKind::Gang(_))));
}

#[test]
fn yunikorn_is_told_of_each_group_that_has_a_minimum() {
    let labels =
        json!({"yunikorn.apache.org/app-id": "app", "yunikorn.apache.org/queue": "root.ml"});
    let told = |pod: &Value, key: &str| {
        pod["metadata"]["annotations"][format!("yunikorn.apache.org/{key}")]
            .as_str()
            .map(str::to_owned)
    };
    let head = json!({"name": "headgroup", "minMember": 1, "minResource": {}});
    let each = json!({"cpu": "500m", "nvidia.com/gpu": "1"});
    let small =
        json!({"name": "small", "minMember": 2, "minResource": each, "nodeSelector": {"a": "b"}});
    for (least, listed) in [(2, json!([head, small])), (0, json!([head]))] {
        let mut world = gang(Some(YuniKorn), labels.clone());
        let placed = json!({"spec": {"nodeSelector": {"a": "b"}}});
        world.edit(workers(json!({"replicas": 2, "minReplicas": least, "template": placed})));
        world.converge();
        let worker = world.pods.last().unwrap();
        assert_eq!(told(worker, "task-groups").unwrap().parse::<Value>().unwrap(), listed);
        assert_eq!(told(worker, "task-group-name").as_deref(), (least > 0).then_some("small"));
        assert_eq!(world.labels("small", "applicationId"), ["app"; 2]);
        assert_eq!(world.labels("small", "queue"), ["root.ml"; 2]);
    }
}

#[test]
fn a_cluster_that_asks_for_no_gang_only_goes_to_the_scheduler() {
    let labels = json!({keys::GANG_SCHEDULING_ENABLED: null, "kai.scheduler/queue": "ml"});
    for (scheduler, name) in [
        (Some(YuniKorn), json!("yunikorn")),
        (Some(Kai), json!("kai-scheduler")),
        (Some(SchedulerPlugins), json!("scheduler-plugins-scheduler")),
        (None, Value::Null),
    ] {
        let world = running(scheduler, labels.clone());
        let pod = &world.pods[0];
        assert_eq!(pod["spec"]["schedulerName"], name);
        assert_eq!(
            pod["metadata"]["labels"]["kai.scheduler/queue"] == "ml",
            scheduler == Some(Kai)
        );
        for membership in ["task-group", "pod-group", "schedulingGroup"] {
            assert!(!pod.to_string().contains(membership), "{pod}");
        }
        assert!(!world.children.iter().any(|it| matches!(it.0, ChildKind::Gang(_))));
    }
}
