//! Kubernetes objects that are passed on without being understood.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::Value;

/// Well below the 128 levels that `serde_json` parses, so stored text can always be read back.
const MAX_DEPTH: usize = 100;

/// A piece of a Kubernetes object, such as an environment variable or a Service, carried as JSON.
///
/// A typed copy would drop the fields that are newer than its types. This keeps them all, as compact text with sorted
/// keys, so clones are cheap and equal JSON compares equal. Make one with [`Embedded::encode`]. The default is
/// `{}`. `Debug` leaves the content out, because environment variables hold passwords.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Embedded {
    json: Arc<str>,
    value_count: usize,
}

impl Embedded {
    /// The JSON that was stored.
    pub fn to_value(&self) -> Value {
        // Cannot fail: the text was written from a `Value` of bounded depth.
        serde_json::from_str(&self.json).unwrap_or_default()
    }

    /// The length of the JSON, in bytes.
    pub(crate) fn size(&self) -> usize {
        self.json.len()
    }

    /// The number of JSON values, which is what decides the memory that [`Self::to_value`] takes.
    pub(crate) fn value_count(&self) -> usize {
        self.value_count
    }
}

impl Default for Embedded {
    fn default() -> Self {
        Self { json: "{}".into(), value_count: 1 }
    }
}

impl fmt::Debug for Embedded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Embedded({} bytes)", self.size())
    }
}

impl Serialize for Embedded {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_value().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Embedded {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut value = Value::deserialize(deserializer)?;
        if !fits_depth(&value, MAX_DEPTH) {
            return Err(de::Error::custom(format_args!(
                "nested more than {MAX_DEPTH} levels deep"
            )));
        }
        value.sort_all_objects();
        Ok(Self { json: value.to_string().into(), value_count: count_values(&value) })
    }
}

fn count_values(value: &Value) -> usize {
    1 + match value {
        Value::Array(items) => items.iter().map(count_values).sum(),
        Value::Object(fields) => fields.values().map(count_values).sum(),
        _ => 0,
    }
}

fn fits_depth(value: &Value, levels: usize) -> bool {
    match value {
        Value::Array(items) => levels > 0 && items.iter().all(|item| fits_depth(item, levels - 1)),
        Value::Object(fields) => {
            levels > 0 && fields.values().all(|field| fits_depth(field, levels - 1))
        }
        _ => true,
    }
}

impl JsonSchema for Embedded {
    fn schema_name() -> Cow<'static, str> {
        "Embedded".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "object", "x-kubernetes-preserve-unknown-fields": true })
    }
}
