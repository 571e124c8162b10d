//! Apache YuniKorn, which reads the whole gang from an annotation on each pod.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use rayward_api::keys;
use serde_json::{Value, json};

use super::demand::{self, Resources};
use super::{Gang, SUBMITTER_GROUP, Scheduler, copy_label, set_scheduler};
use crate::json::JsonExt;
use crate::parent::annotation;

const TASK_GROUPS: &str = "yunikorn.apache.org/task-groups";
const TASK_GROUP_NAME: &str = "yunikorn.apache.org/task-group-name";
/// What a placeholder must share with a pod to hold a place that the pod can take.
const PLACEMENT: [&str; 4] =
    ["nodeSelector", "tolerations", "affinity", "topologySpreadConstraints"];

pub(super) struct YuniKorn;

impl Scheduler for YuniKorn {
    fn route(&self, owner: &ObjectMeta, pod: &mut Value) {
        set_scheduler(pod, "yunikorn");
        copy_label(owner, "yunikorn.apache.org/app-id", pod, "applicationId");
        copy_label(owner, "yunikorn.apache.org/queue", pod, "queue");
    }

    fn enrol(&self, gang: &Gang, group: &str, pod: &mut Value) {
        let Some(groups) = task_groups(gang) else { return };
        // What cannot be read here is the user's, and YuniKorn says what is wrong with it.
        let is_listed = serde_json::from_str::<Value>(&groups)
            .map_or(true, |groups| groups.named(group).is_some());
        pod.set_at(&["metadata", "annotations", TASK_GROUPS], groups);
        if is_listed {
            pod.set_at(&["metadata", "annotations", TASK_GROUP_NAME], group);
        }
    }

    fn brief(&self, gang: &Gang, cluster: &mut Value) {
        if let Some(groups) = gang.submitter.and_then(|_| task_groups(gang)) {
            cluster.set_at(&["metadata", "annotations", TASK_GROUPS], groups);
        }
    }
}

fn task_groups(gang: &Gang) -> Option<String> {
    if !gang.has_opted_in() {
        return None;
    }
    if let Some(own) = annotation(gang.owner.metadata, TASK_GROUPS).filter(|it| !it.is_empty()) {
        return Some(own.to_owned());
    }
    let head = task_group(keys::HEAD_GROUP_NAME, 1, &gang.spec.head_group_spec.template.to_value());
    let workers = gang.spec.worker_group_specs.iter().map(|group| {
        task_group(&group.group_name, demand::fewest_workers(group), &group.template.to_value())
    });
    let submitter = gang.submitter.map(|template| task_group(SUBMITTER_GROUP, 1, template));
    // One group with no members would have YuniKorn reject the whole list.
    let groups = [head].into_iter().chain(workers).chain(submitter);
    Some(groups.filter(|group| group["minMember"] != 0).collect::<Value>().to_string())
}

fn task_group(name: &str, members: i32, template: &Value) -> Value {
    let mut each = Resources::new();
    demand::add(&mut each, template, 1);
    let mut group = json!({"name": name, "minMember": members, "minResource": each});
    for (field, value) in template["spec"].fields() {
        if PLACEMENT.contains(&field.as_str()) {
            group.set_at(&[field], value.clone());
        }
    }
    group
}
