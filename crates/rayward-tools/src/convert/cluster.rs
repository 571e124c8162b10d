//! Turns a legacy cluster into a `ray.io/v1` one.

use rayward_api::RayVersion;
use rayward_plan::cluster::tagged_version;
use serde_json::{Map, Value, json};

use super::commands::Start;
use super::group;
use super::notes::{Notes, text};

#[rustfmt::skip]
const SPEC_FIELDS: [&str; 8] = [
    "headPodType", "podTypes", "maxWorkers", "upscalingSpeed", "idleTimeoutMinutes", "headServicePorts",
    "headStartRayCommands", "workerStartRayCommands",
];
const POD_TYPE_FIELDS: [&str; 7] = [
    "name",
    "minWorkers",
    "maxWorkers",
    "rayResources",
    "workerSetupCommands",
    "setupCommands",
    "podConfig",
];
/// The legacy autoscaler's defaults.
const MAX_WORKERS: i32 = 2;
const IDLE_MINUTES: i32 = 5;

/// Converts one legacy cluster.
/// The result is of no use if the notes hold an error.
pub fn convert(legacy: &Value) -> (Value, Notes) {
    let (spec, mut notes) = (&legacy["spec"], Notes::default());
    notes.ignore_others("spec", spec, &SPEC_FIELDS);
    let pod_types = notes.list("spec.podTypes", &spec["podTypes"]);
    let head_name = text(&spec["headPodType"]);
    let Some(head_index) =
        pod_types.iter().position(|it| head_name.is_some() && text(&it["name"]) == head_name)
    else {
        notes.fail(
            "spec.headPodType",
            "it names none of the podTypes",
            "give the name of the head's",
        );
        return (Value::Null, notes);
    };

    let (path, mut start) = (format!("spec.podTypes[{head_index}]"), Start::default());
    start.read("spec.headStartRayCommands", &spec["headStartRayCommands"], &mut notes);
    let name = text(&legacy["metadata"]["name"]).unwrap_or_default();
    let service = head_service(&name, &spec["headServicePorts"], &start, &mut notes);
    let mut head = group::convert(&path, &pod_types[head_index], start, &mut notes);
    head["headService"] = service;
    notes.trace("spec.headGroupSpec.template".to_owned(), format!("{path}.podConfig"));

    let version = ray_version(&path, &head, &mut notes);
    let mut converted = json!({
        "enableInTreeAutoscaling": true,
        "autoscalerOptions": autoscaler_options(spec, &mut notes),
        "headGroupSpec": head,
        "workerGroupSpecs": workers(spec, pod_types, head_index, &mut notes),
    });
    if let Some(version) = version {
        converted["rayVersion"] = version.to_string().into();
    }
    let metadata = metadata(&name, &legacy["metadata"]);
    (
        json!({"apiVersion": "ray.io/v1", "kind": "RayCluster", "metadata": metadata, "spec": converted}),
        notes,
    )
}

/// The new cluster's metadata, without what the server, kubectl and the legacy operator added.
fn metadata(name: &str, legacy: &Value) -> Value {
    let is_the_users = |(key, _): &(&String, &Value)| {
        !key.starts_with("kopf.zalando.org/")
            && *key != "kubectl.kubernetes.io/last-applied-configuration"
    };
    let mut metadata = json!({"name": name});
    if let Some(namespace) = text(&legacy["namespace"]) {
        metadata["namespace"] = namespace.into();
    }
    for part in ["labels", "annotations"] {
        for (key, value) in legacy[part].as_object().into_iter().flatten().filter(is_the_users) {
            metadata[part][key] = value.clone();
        }
    }
    metadata
}

fn workers(spec: &Value, pod_types: &[Value], head_index: usize, notes: &mut Notes) -> Vec<Value> {
    let cap = notes.count("spec.maxWorkers", &spec["maxWorkers"]).unwrap_or(MAX_WORKERS);
    let (mut groups, mut total) = (Vec::<Value>::new(), 0);
    for (index, pod_type) in pod_types.iter().enumerate() {
        let path = format!("spec.podTypes[{index}]");
        notes.ignore_others(&path, pod_type, &POD_TYPE_FIELDS);
        let mut count = |field| notes.count(&format!("{path}.{field}"), &pod_type[field]);
        let most =
            count("maxWorkers").unwrap_or(if index == head_index { 0 } else { cap }).min(cap);
        let least = count("minWorkers").unwrap_or_default().min(most);
        if index == head_index && most == 0 {
            continue;
        }
        let name = group::name(&text(&pod_type["name"]).unwrap_or_default());
        if name.is_empty() || groups.iter().any(|group| group["groupName"] == name) {
            notes.fail(
                &format!("{path}.name"),
                "it gives no group name of its own in lower case",
                "rename it",
            );
        }
        let setup = if pod_type["setupCommands"].is_null() {
            "workerSetupCommands"
        } else {
            "setupCommands"
        };
        let mut start = Start::default();
        start.read(&format!("{path}.{setup}"), &pod_type[setup], notes);
        start.read("spec.workerStartRayCommands", &spec["workerStartRayCommands"], notes);

        let mut group = group::convert(&path, pod_type, start, notes);
        group["groupName"] = name.into();
        (group["replicas"], group["minReplicas"], group["maxReplicas"]) =
            (least.into(), least.into(), most.into());
        let result = format!("spec.workerGroupSpecs[{}]", groups.len());
        notes.trace(format!("{result}.template"), format!("{path}.podConfig"));
        notes.trace(format!("{result}.groupName"), format!("{path}.name"));
        groups.push(group);
        total += i64::from(most);
    }
    if total > cap.into() {
        let cause = format!(
            "there is no limit on all groups together, so they can now reach {total} workers, not {cap}"
        );
        notes.warn("spec.maxWorkers", cause, "lower their maxReplicas, or use a ResourceQuota");
    }
    groups
}

fn autoscaler_options(spec: &Value, notes: &mut Notes) -> Value {
    let minutes =
        notes.count("spec.idleTimeoutMinutes", &spec["idleTimeoutMinutes"]).unwrap_or(IDLE_MINUTES);
    let speed = notes.number("spec.upscalingSpeed", &spec["upscalingSpeed"]).unwrap_or(1.0);
    let mode = if speed > 1.0 { "Default" } else { "Conservative" };
    if speed.total_cmp(&1.0).is_ne() {
        let cause =
            format!("only 1.0 (Conservative) and no limit (Default) exist, and {mode} is used");
        notes.warn(
            "spec.upscalingSpeed",
            cause,
            "change autoscalerOptions.upscalingMode if the other suits you better",
        );
    }
    json!({"idleTimeoutSeconds": minutes.saturating_mul(60), "upscalingMode": mode})
}

/// The head's Service. It keeps the legacy name, so that clients keep their address.
fn head_service(cluster: &str, own_ports: &Value, start: &Start, notes: &mut Notes) -> Value {
    let port =
        |name: &str, number: u16| json!({"name": name, "port": number, "targetPort": number});
    let mut ports = vec![port("client", 10001), port("dashboard", 8265), port("serve", 8000)];
    for own in notes.list("spec.headServicePorts", own_ports) {
        let mut own: Map<_, _> = own.as_object().cloned().unwrap_or_default();
        if own.get("name").is_some_and(|name| name == "ray-serve") {
            own.insert("name".to_owned(), "serve".into());
        }
        ports.retain(|it| {
            Some(&it["name"]) != own.get("name") && Some(&it["port"]) != own.get("port")
        });
        ports.push(own.into());
    }
    // Workers reach the head through this Service, where they used its address.
    match start.params.get("port").map_or(Ok(6379), |text| text.trim_matches(['"', '\'']).parse()) {
        Ok(gcs) if ports.iter().any(|it| it["port"] == gcs) => {}
        Ok(gcs) => ports.push(port("gcs-server", gcs)),
        Err(_) => notes.fail(
            "spec.headStartRayCommands",
            "--port is not a plain number",
            "write the number",
        ),
    }
    for index in 0..ports.len() {
        notes.trace(
            format!("spec.headGroupSpec.headService.spec.ports[{index}]"),
            "spec.headServicePorts".to_owned(),
        );
    }
    let name = format!("{cluster}-ray-head");
    let cause = format!("the new cluster has new pods, and takes over the Service {name}");
    notes.warn("metadata.name", cause, "delete the legacy cluster first");
    json!({"metadata": {"name": name}, "spec": {"ports": ports}})
}

fn ray_version(path: &str, head: &Value, notes: &mut Notes) -> Option<RayVersion> {
    let field = format!("{path}.podConfig.spec.containers[0].image");
    let version = tagged_version(&head["template"]["spec"]["containers"][0]);
    match version {
        None => notes.warn(
            &field,
            "its tag does not say which Ray it holds",
            "set spec.rayVersion in the result",
        ),
        Some(old) if old < RayVersion::new(2, 0, 0) => notes.warn(
            &field,
            format!("Ray {old} is likely too old for today's autoscaler and probes"),
            "move every image, and spec.rayVersion, to Ray 2",
        ),
        Some(new) if new >= RayVersion::new(2, 61, 0) => notes.warn(
            &field,
            format!("with Ray {new}, clients need the cluster's token"),
            "give it to them, or set spec.authOptions.mode to disabled",
        ),
        Some(_) => {}
    }
    version
}
