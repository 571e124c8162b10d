//! Collects a support bundle. It reads no Secret, ConfigMap or log, and of other objects it keeps only
//! the texts in fields that are known to hold no credential.

use std::collections::BTreeSet;

use k8s_openapi::api::batch::v1::Job;
use k8s_openapi::api::core::v1::{Event, Pod, ResourceQuota, Service};
use kube::Client;
use kube::api::ListParams;
use kube::core::ApiResource;
use kube_lifecycle::Objects;
use rayward_api::keys;
use rayward_plan::output::redacted;
use serde_json::{Value, json};

use crate::leader::Leader;
use crate::ray_object;

const FORMAT_VERSION: u32 = 1;
const REDACTED: &str = "<redacted>";
/// The fields whose text is kept, with everything below them.
const KEPT: &str = "apiVersion kind name namespace uid generateName labels selector nodeSelector tolerations \
    affinity resources hard used type status reason phase state cause pod image imagePullPolicy nodeName \
    restartPolicy serviceAccountName priorityClassName protocol groupName rayVersion submissionMode schedule \
    timeZone jobStatus jobDeploymentStatus serviceStatus rayClusterName podName serviceName mountPath key \
    qosClass creationTimestamp deletionTimestamp finalizers lastTransitionTime startTime endTime eventTime \
    lastTimestamp startedAt finishedAt lastScheduleTime num-cpus num-gpus";
/// Fields that are objects in some places and words in others. Only the words are kept.
const KEPT_IF_TEXT: [&str; 3] = ["status", "state", "key"];
/// The conditions whose messages hold many lines of a job's output, or of a config.
const QUOTING_CONDITIONS: [&str; 3] = ["Failed", "Complete", "InvalidServeConfig"];
/// A shorter text would match harmless words in messages.
const SHORTEST_SECRET: usize = 6;

/// Reads the Ray objects of a namespace, or of all, with their pods, Services, submitters and events.
pub async fn collect(client: &Client, namespace: Option<&str>) -> Value {
    let all = ListParams::default;
    let rays = ray_object::kinds().map(|kind| (kind, all()));
    let others = [
        (ApiResource::erase::<Pod>(&()), all().labels(keys::CLUSTER)),
        (
            ApiResource::erase::<Pod>(&()),
            all().labels(&format!("{},!{}", keys::ORIGINATED_FROM_CRD, keys::CLUSTER)),
        ),
        (ApiResource::erase::<Job>(&()), all().labels(keys::ORIGINATED_FROM_CRD)),
        (ApiResource::erase::<Service>(&()), all().labels(keys::NODE_TYPE)),
        (ApiResource::erase::<ResourceQuota>(&()), all()),
        (ApiResource::erase::<Event>(&()), all().fields("involvedObject.apiVersion=ray.io/v1")),
    ];
    let (mut objects, mut unread) = (Vec::new(), Vec::new());
    for (kind, params) in rays.into_iter().chain(others) {
        let named = |mut object: Value| {
            object["kind"] = kind.kind.as_str().into();
            object["metadata"]["managedFields"].take();
            object
        };
        match Objects::new(client, kind.clone(), namespace).list_with(&params, named).await {
            Ok(found) => objects.extend(found),
            Err(error) => unread.push(format!("{}: {error}", kind.plural)),
        }
    }
    let kubernetes: Value = Objects::read_path(client, "/version").await.unwrap_or_default();
    json!({
        "version": FORMAT_VERSION,
        "time": jiff::Timestamp::now(),
        "rayward": rayward_operator::VERSION,
        "kubernetes": kubernetes["gitVersion"],
        "operator": format!("{:?}", Leader::read(client).await.unwrap_or_default()),
        "objects": without_secrets(objects.into()),
        "unread": unread,
    })
}

fn without_secrets(mut objects: Value) -> Value {
    let mut values = BTreeSet::new();
    hide(&mut objects, "", "", &mut values);
    scrub_messages(&mut objects, &values);
    objects
}

/// Hides every text that is not in a kept field, and collects those that were values of variables.
fn hide(value: &mut Value, key: &str, parent: &str, values: &mut BTreeSet<String>) {
    let is_kept = KEPT.split(' ').any(|kept| kept == key)
        && parent != "annotations"
        && (value.is_string() || !KEPT_IF_TEXT.contains(&key));
    match value {
        _ if is_kept => {}
        // Any other message is a program's own output.
        Value::String(_)
            if key == "message" && ["conditions", "attempts", "waiting", ""].contains(&parent) => {}
        Value::String(text) => {
            let text = std::mem::replace(text, REDACTED.to_owned());
            values.extend((key == "value" && text.len() >= SHORTEST_SECRET).then_some(text));
        }
        Value::Array(items) => items.iter_mut().for_each(|item| hide(item, key, parent, values)),
        Value::Object(fields) => {
            if fields.get("type").is_some_and(|kind| QUOTING_CONDITIONS.iter().any(|it| kind == it))
            {
                fields.remove("message");
            }
            // A job's `metadata` is free text, whatever its keys are.
            let parent = if key == "metadata" && ["spec", "jobTemplate"].contains(&parent) {
                "annotations"
            } else {
                key
            };
            fields.iter_mut().for_each(|(name, field)| hide(field, name, parent, values));
        }
        _ => {}
    }
}

fn scrub_messages(value: &mut Value, values: &BTreeSet<String>) {
    if let Some(Value::String(message)) = value.get_mut("message") {
        *message =
            values.iter().fold(redacted(message), |text, value| text.replace(value, REDACTED));
    }
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| scrub_messages(item, values)),
        Value::Object(fields) => {
            fields.values_mut().for_each(|field| scrub_messages(field, values))
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_text_that_may_be_a_credential_is_left() {
        let container = json!({"image": "ray:2", "args": ["hunter2"], "env": [{"name": "A", "value": "hunter2"}]});
        let job = json!({
            "metadata": {"name": "train", "annotations": {"name": "hunter2"}},
            "spec": {
                "entrypoint": "hunter2", "metadata": {"name": "hunter2"}, "rayStartParams": {"redis-password": "hunter2"},
                "containers": [container],
            },
            "status": {"message": "swordfish", "conditions": [{"type": "Failed", "message": "swordfish"}, {"reason": "Error", "message": "bad hunter2 given"}]},
        });
        let clean = without_secrets(json!([job])).to_string();
        assert!(!clean.contains("hunter2") && !clean.contains("swordfish"), "{clean}");
        assert!(
            ["train", "ray:2", "bad <redacted> given"].iter().all(|it| clean.contains(it)),
            "{clean}"
        );
    }
}
