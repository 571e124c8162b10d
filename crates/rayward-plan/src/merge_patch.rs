//! JSON merge patches. The `json-patch` crate applies these, but does not compute them.

use serde_json::{Map, Value};

use crate::json::JsonExt;

/// The smallest patch that turns `old` into `new`, or `None` when they are the same.
pub(crate) fn between(old: &Value, new: &Value) -> Option<Value> {
    if old == new {
        return None;
    }
    let (Value::Object(old), Value::Object(new)) = (old, new) else { return Some(new.clone()) };
    let removed =
        old.keys().filter(|key| !new.contains_key(*key)).map(|key| (key.clone(), Value::Null));
    let changed = new.iter().filter_map(|(key, value)| {
        Some((key.clone(), between(old.get(key).unwrap_or(&Value::Null), value)?))
    });
    Some(Value::Object(removed.chain(changed).collect()))
}

/// Applies a JSON merge patch: objects merge, null removes, and anything else replaces.
pub fn merged(mut target: Value, patch: Value) -> Value {
    let Value::Object(fields) = patch else { return patch };
    if !target.is_object() {
        target = Value::Object(Map::new());
    }
    for (key, value) in fields {
        if value.is_null() {
            target.remove_at(&[&key]);
        } else {
            target[&key] = merged(target[&key].take(), value);
        }
    }
    target
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_patch_holds_only_what_changed_and_nulls_what_went() {
        let old = json!({"same": 1, "gone": 2, "map": {"same": 1, "gone": 2}, "list": [1, 2]});
        let new = json!({"same": 1, "new": 3, "map": {"same": 1}, "list": [1]});
        let patch = json!({"gone": null, "new": 3, "map": {"gone": null}, "list": [1]});
        assert_eq!(between(&old, &new), Some(patch));
        assert_eq!(between(&new, &new), None);
    }
}
