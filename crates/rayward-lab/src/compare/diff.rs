//! The fields in which two operators' objects differ.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::Snapshots;

pub(super) struct Difference {
    /// The file, the stage and the object.
    pub(super) place: String,
    /// Such as `Pod.spec.containers.ray.image`, or the kind alone where one side lacks the object.
    pub(super) field: String,
    /// As JSON. What is absent is `null`.
    pub(super) peers: String,
    pub(super) ours: String,
}

pub(super) fn between(peers: &Snapshots, ours: &Snapshots) -> Vec<Difference> {
    let mut found = Vec::new();
    let (peers, ours) = (json!(peers), json!(ours));
    for case in keys(&peers, &ours) {
        for name in keys(&peers[case], &ours[case]) {
            let kind = name.split('/').next().unwrap_or_default();
            let place = format!("{case} {name}");
            match (&peers[case][name], &ours[case][name]) {
                (Value::Null, _) => {
                    found.push(Difference::new(&place, kind, &Value::Null, &json!(name)))
                }
                (_, Value::Null) => {
                    found.push(Difference::new(&place, kind, &json!(name), &Value::Null))
                }
                (peers, ours) => descend(&place, kind, peers, ours, &mut found),
            }
        }
    }
    found
}

impl Difference {
    fn new(place: &str, field: &str, peers: &Value, ours: &Value) -> Self {
        Self {
            place: place.to_owned(),
            field: field.to_owned(),
            peers: peers.to_string(),
            ours: ours.to_string(),
        }
    }
}

fn keys<'a>(one: &'a Value, other: &'a Value) -> BTreeSet<&'a String> {
    [one, other].into_iter().filter_map(Value::as_object).flat_map(|it| it.keys()).collect()
}

fn descend(place: &str, field: &str, peers: &Value, ours: &Value, found: &mut Vec<Difference>) {
    let is_map = field.ends_with(".annotations") || field.ends_with(".labels");
    match (peers, ours) {
        _ if peers == ours => {}
        (Value::Array(peers), Value::Array(ours)) if peers.len() == ours.len() => {
            for (peers, ours) in peers.iter().zip(ours) {
                descend(place, &format!("{field}[]"), peers, ours, found);
            }
        }
        _ if is_map || (peers.is_object() && ours.is_object()) => {
            for key in keys(peers, ours) {
                descend(place, &format!("{field}.{key}"), &peers[key], &ours[key], found);
            }
        }
        _ => found.push(Difference::new(place, field, peers, ours)),
    }
}
