//! Reads fields leniently: the object that is invalid may be the one that matters.

use serde_json::Value;

pub(super) use crate::ray_object::time;

pub(super) fn maybe(value: &Value) -> Option<String> {
    value.as_str().filter(|text| !text.is_empty()).map(str::to_owned)
}

pub(super) fn text(value: &Value) -> String {
    maybe(value).unwrap_or_default()
}

pub(super) fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

pub(super) fn texts(value: &Value) -> Vec<String> {
    items(value).map(text).collect()
}

pub(super) fn condition<'a>(object: &'a Value, name: &str) -> &'a Value {
    crate::ray_object::condition(&object["status"], name).unwrap_or(&Value::Null)
}
