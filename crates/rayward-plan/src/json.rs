//! Edits to JSON that users wrote.
//!
//! An edit creates whatever is missing or null along its path, and does nothing where it meets a
//! value of another type. So a malformed subtree reaches the API server as it was written, and
//! the API server names it.

use serde_json::{Map, Value};

/// Whether an annotation or a parameter is on.
pub(crate) fn is_true(text: Option<&str>) -> bool {
    text.is_some_and(|text| text.eq_ignore_ascii_case("true"))
}

/// Reads and edits that never panic, whatever the value's shape.
pub(crate) trait JsonExt {
    /// The elements of an array; nothing for any other value.
    fn items(&self) -> &[Value];

    /// The entries of an object; nothing for any other value.
    fn fields(&self) -> impl Iterator<Item = (&String, &Value)>;

    /// The first element of an array whose `name` is `name`.
    fn named(&self, name: &str) -> Option<&Value>;

    /// Sets the value at `path`, replacing what was there.
    fn set_at(&mut self, path: &[&str], value: impl Into<Value>);

    /// Sets the value at `path`, unless there is one.
    fn default_at(&mut self, path: &[&str], value: impl Into<Value>);

    /// Appends to the array at `path`.
    fn push_at(&mut self, path: &[&str], item: Value);

    /// Removes the value at `path`.
    fn remove_at(&mut self, path: &[&str]);
}

impl JsonExt for Value {
    fn items(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn fields(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.as_object().into_iter().flatten()
    }

    fn named(&self, name: &str) -> Option<&Value> {
        self.items().iter().find(|item| item["name"] == name)
    }

    fn set_at(&mut self, path: &[&str], value: impl Into<Value>) {
        if let Some(slot) = slot(self, path) {
            *slot = value.into();
        }
    }

    fn default_at(&mut self, path: &[&str], value: impl Into<Value>) {
        if let Some(slot @ Value::Null) = slot(self, path) {
            *slot = value.into();
        }
    }

    fn push_at(&mut self, path: &[&str], item: Value) {
        match slot(self, path) {
            Some(Value::Array(items)) => items.push(item),
            Some(slot @ Value::Null) => *slot = Value::Array(vec![item]),
            _ => {}
        }
    }

    fn remove_at(&mut self, path: &[&str]) {
        let Some((last, parents)) = path.split_last() else { return };
        if let Some(Value::Object(parent)) =
            parents.iter().try_fold(self, |value, key| value.get_mut(key))
        {
            parent.remove(*last);
        }
    }
}

fn slot<'a>(root: &'a mut Value, path: &[&str]) -> Option<&'a mut Value> {
    path.iter().try_fold(root, |value, key| {
        if value.is_null() {
            *value = Value::Object(Map::new());
        }
        Some(value.as_object_mut()?.entry(*key).or_insert(Value::Null))
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn edits_create_what_is_missing_or_null() {
        let mut value = json!({"a": null, "kept": 1, "gone": {"x": 1}});
        value.set_at(&["a", "b"], 1);
        value.default_at(&["a", "b"], 2);
        value.default_at(&["a", "c"], 3);
        value.push_at(&["list"], json!(4));
        value.push_at(&["list"], json!(5));
        value.remove_at(&["gone", "x"]);
        value.remove_at(&["absent", "x"]);
        assert_eq!(value, json!({"a": {"b": 1, "c": 3}, "kept": 1, "gone": {}, "list": [4, 5]}));
    }

    #[test]
    fn edits_leave_a_malformed_subtree_as_written() {
        let written = json!({"labels": "oops", "env": {"name": "A"}});
        let mut value = written.clone();
        value.set_at(&["labels", "a"], 1);
        value.default_at(&["labels", "a"], 1);
        value.remove_at(&["labels", "a"]);
        value.push_at(&["env"], json!({}));
        assert_eq!(value, written);
    }
}
