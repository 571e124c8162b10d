//! Takes out of objects what chance decides: names' random ends, UIDs, addresses and times.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use crate::site::text;

const SERVERS_OWN: [&str; 4] =
    ["managedFields", "resourceVersion", "generation", "creationTimestamp"];
/// Rayward's one addition to a start command. Taking it out keeps the rest of each command compared.
const DRAIN_SETTING: &str =
    "export RAY_GRACEFUL_SHUTDOWN_DRAIN_TIMEOUT_S=${RAY_GRACEFUL_SHUTDOWN_DRAIN_TIMEOUT_S:-0}; ";
/// Lists whose order means nothing, and the field that tells their items apart.
#[rustfmt::skip]
const KEYED: [(&str, &str); 8] = [
    ("containers", "name"), ("initContainers", "name"), ("env", "name"), ("volumes", "name"),
    ("volumeMounts", "mountPath"), ("ports", "name"), ("conditions", "type"), ("ownerReferences", "kind"),
];

/// The objects of one namespace, by kind and name.
pub(super) fn of(objects: Vec<Value>) -> BTreeMap<String, Value> {
    let mut accidents: Vec<_> =
        objects.iter().flat_map(accidents).filter(|(found, _)| found.len() > 4).collect();
    accidents.push((DRAIN_SETTING.to_owned(), String::new()));
    // So that no address is taken for the start of another.
    accidents.sort_by_key(|(found, _)| std::cmp::Reverse(found.len()));
    let mut normal = BTreeMap::new();
    for mut object in objects {
        strip(&mut object);
        let object = rewrite("", object, &accidents);
        let label = |key| text(&object["metadata"]["labels"][key]);
        let place = [label(rayward_api::keys::REPLICA_INDEX), label(rayward_api::keys::HOST_INDEX)]
            .join(" ");
        let key =
            format!("{}/{} {place}", text(&object["kind"]), text(&object["metadata"]["name"]));
        let key = unused(key.trim_end().to_owned(), |key| normal.contains_key(key));
        normal.insert(key, object);
    }
    normal
}

fn unused(mut key: String, is_taken: impl Fn(&String) -> bool) -> String {
    while is_taken(&key) {
        key.push('\'');
    }
    key
}

/// Texts that this object got by chance, each with what to write for it wherever it appears.
fn accidents(object: &Value) -> Vec<(String, String)> {
    let (metadata, status) = (&object["metadata"], &object["status"]);
    let masked = |value: &Value, mask: &str| (text(value).to_owned(), mask.to_owned());
    let end = |value: &Value| {
        (
            text(value).rsplit_once('-').map(|(_, end)| format!("-{end}")).unwrap_or_default(),
            "-*".to_owned(),
        )
    };
    let mut found = vec![masked(&metadata["uid"], &format!("<UID of {}>", text(&object["kind"])))];
    match text(&object["kind"]) {
        // Its Secret is named after the start of the cluster's UID.
        "Certificate" if object["spec"]["isCA"] == true => {
            found.push(end(&object["spec"]["secretName"]))
        }
        "Pod" => {
            found.push(masked(&status["podIP"], "<pod IP>"));
            found.push(end(&metadata["labels"][rayward_api::keys::REPLICA_NAME]));
            let name = text(&metadata["name"]);
            if metadata["generateName"].is_string() {
                found
                    .push((name.to_owned(), format!("{}*", &name[..name.len().saturating_sub(5)])));
            }
        }
        "Service" if object["spec"]["clusterIP"] != "None" => {
            found.push(masked(&object["spec"]["clusterIP"], "<Service IP>"))
        }
        "RayJob" => {
            // The head may be gone by now.
            let head = &status["rayClusterStatus"]["head"];
            found.extend([masked(&head["podIP"], "<pod IP>"), end(&head["podName"])]);
            found.extend(object["spec"]["jobId"].is_null().then(|| end(&status["jobId"])));
            found.extend(
                object["spec"]["clusterSelector"].is_null().then(|| end(&status["rayClusterName"])),
            );
            found.extend(metadata["ownerReferences"].is_array().then(|| end(&metadata["name"])));
        }
        "RayCluster" if metadata["ownerReferences"].is_array() => {
            found.push(end(&metadata["name"]))
        }
        _ => {}
    }
    found
}

/// Leaves out what the API server and the node wrote.
fn strip(object: &mut Value) {
    if let Some(metadata) = object["metadata"].as_object_mut() {
        metadata.retain(|field, _| !SERVERS_OWN.contains(&field.as_str()));
    }
    if !text(&object["kind"]).starts_with("Ray") {
        object["status"].take();
    }
    if object["kind"] == "Secret" {
        for value in object["data"].as_object_mut().into_iter().flat_map(Map::values_mut) {
            *value = format!("<{} characters>", text(value).len()).into();
        }
    }
}

fn rewrite(field: &str, value: Value, accidents: &[(String, String)]) -> Value {
    match value {
        Value::String(text) if text.parse::<jiff::Timestamp>().is_ok() => "<time>".into(),
        // The order of its keys means nothing.
        Value::String(text) if field.ends_with("/task-groups") => {
            serde_json::from_str(&text).unwrap_or(text.into())
        }
        Value::String(text) if text.starts_with("kube-api-access-") => "kube-api-access-*".into(),
        Value::String(text) => {
            accidents.iter().fold(text, |text, (found, mask)| text.replace(found, mask)).into()
        }
        Value::Number(_) if field == "nodePort" => "<node port>".into(),
        Value::Array(items) => {
            let items: Vec<_> =
                items.into_iter().map(|item| rewrite("", item, accidents)).collect();
            match KEYED
                .iter()
                .find(|(list, key)| *list == field && items.iter().all(|it| it[key].is_string()))
            {
                Some((_, key)) => keyed(field, items, key),
                None => items.into(),
            }
        }
        Value::Object(fields) => {
            let is_node_port = |value: &Value| {
                text(value).parse().is_ok_and(|port: u16| (30_000..32_768).contains(&port))
            };
            let rewritten = |(name, value): (String, Value)| {
                let value = if field == "endpoints" && is_node_port(&value) {
                    "<node port>".into()
                } else {
                    rewrite(&name, value, accidents)
                };
                (name, value)
            };
            fields.into_iter().filter(|(_, value)| !value.is_null()).map(rewritten).collect()
        }
        other => other,
    }
}

fn keyed(field: &str, items: Vec<Value>, key: &str) -> Value {
    let mut map = Map::new();
    // Ray runs in the first container, and init containers run in turn.
    if field.ends_with("ontainers") {
        map.insert("(order)".to_owned(), items.iter().map(|it| it[key].clone()).collect());
    }
    for item in items {
        let name = unused(text(&item[key]).to_owned(), |name| map.contains_key(name));
        map.insert(name, item);
    }
    map.into()
}
