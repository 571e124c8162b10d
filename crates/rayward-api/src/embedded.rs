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
/// keys, so clones are cheap and equal JSON compares equal. Make one with `serde_json::from_value`. The default is
/// `{}`. `Debug` leaves the content out, because environment variables hold passwords.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Embedded(Arc<str>);

impl Embedded {
    /// The JSON that was stored.
    pub fn to_value(&self) -> Value {
        // Cannot fail: the text was written from a `Value` of bounded depth.
        serde_json::from_str(&self.0).unwrap_or_default()
    }
}

impl Default for Embedded {
    fn default() -> Self {
        Self("{}".into())
    }
}

impl fmt::Debug for Embedded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Embedded({} bytes)", self.0.len())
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
        serde_json::to_string(&value).map(|text| Self(text.into())).map_err(de::Error::custom)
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
