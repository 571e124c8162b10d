//! The difference between two documents as a JSON merge patch. The `json-patch` crate applies
//! these, but does not compute them.

use serde_json::Value;

/// The smallest patch that turns `old` into `new`, or nothing when they are the same.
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
