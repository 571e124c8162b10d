//! Keeps the dashboard's Ingress as the spec describes it, beside an ingress controller's edits.

use serde_json::{Map, Value, json};

use crate::{Child, merge_patch};

/// Lists the annotations that were copied to an Ingress, so that they can be removed again without
/// touching those that an ingress controller adds.
const COPIED_ANNOTATIONS: &str = "rayward.dev/copied-annotations";

pub(super) fn with_copies_listed(mut ingress: Value) -> Value {
    if let Some(annotations) =
        ingress["metadata"]["annotations"].as_object_mut().filter(|all| !all.is_empty())
    {
        let keys = annotations.keys().cloned().collect::<Vec<_>>().join(",");
        annotations.insert(COPIED_ANNOTATIONS.to_owned(), keys.into());
    }
    ingress
}

/// The patch that brings an Ingress back to what the cluster asks for.
pub(super) fn drift(ingress: &Child, mut wanted: Value) -> Option<Value> {
    let (metadata, spec) = (&ingress.metadata, &ingress.spec());
    // The server fills in the default class.
    if wanted["spec"]["ingressClassName"].is_null() && !spec["ingressClassName"].is_null() {
        wanted["spec"]["ingressClassName"] = spec["ingressClassName"].clone();
    }
    let part = |name| wanted["metadata"][name].as_object().cloned().unwrap_or_default();
    let (labels, annotations) = (part("labels"), part("annotations"));
    let copied = metadata
        .annotations
        .as_ref()
        .and_then(|all| all.get(COPIED_ANNOTATIONS))
        .map_or("", String::as_str);
    let was_copied =
        |key: &str| key == COPIED_ANNOTATIONS || copied.split(',').any(|copied| copied == key);

    let entry = |(key, value): (&String, &String)| (key.clone(), Value::from(value.as_str()));
    let our_labels: Map<_, _> = metadata
        .labels
        .iter()
        .flatten()
        .filter(|(key, _)| labels.contains_key(*key))
        .map(entry)
        .collect();
    let stored = metadata.annotations.iter().flatten();
    let our_annotations: Map<_, _> = stored
        .filter(|(key, _)| annotations.contains_key(*key) || was_copied(key))
        .map(entry)
        .collect();
    merge_patch::between(
        &json!({"metadata": {"labels": our_labels, "annotations": our_annotations}, "spec": spec}),
        &json!({"metadata": {"labels": labels, "annotations": annotations}, "spec": wanted["spec"]}),
    )
}
