//! Cuts `metadata.managedFields` out of an object's JSON. It is often larger than all the rest, and
//! to build it only to drop it would be most of the work of decoding.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

/// Returns the JSON without `managedFields`. Anything unexpected is left as it is, for the decoder
/// to judge.
pub(super) fn without(json: &str) -> Cow<'_, str> {
    let mut found = None;
    // The search ends with an error, so that nothing after the metadata is read.
    drop(serde_json::Deserializer::from_str(json).deserialize_map(Search(&mut found)));
    let Some(fields) = found else { return json.into() };
    let start = fields.as_ptr().addr() - json.as_ptr().addr();
    [&json[..start], "null", &json[start + fields.len()..]].concat().into()
}

struct Search<'s, 'json>(&'s mut Option<&'json str>);

#[derive(Deserialize)]
struct Metadata<'json> {
    #[serde(borrow, rename = "managedFields")]
    managed_fields: Option<&'json RawValue>,
}

impl<'json> Visitor<'json> for Search<'_, 'json> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'json>>(self, mut object: A) -> Result<(), A::Error> {
        while let Some(key) = object.next_key::<&str>()? {
            if key == "metadata" {
                *self.0 = object.next_value::<Metadata>()?.managed_fields.map(RawValue::get);
                break;
            }
            object.next_value::<IgnoredAny>()?;
        }
        Err(de::Error::custom(""))
    }
}

#[cfg(test)]
mod tests {
    use super::without;

    #[test]
    fn only_the_objects_own_are_cut() {
        let with = |own: &str| {
            let other = r#"{"metadata":{"managedFields":[1]}}"#;
            format!(
                r#"{{"data":{other},"metadata":{{"é":1,"managedFields": {own} }},"spec":{other}}}"#
            )
        };
        assert_eq!(without(&with(r#"[{"f:a":"]"}]"#)), with("null"));
        for odd in ["", "[]", r#"{"metadata":7}"#, r#"{"metadata":{"managedFields":["#] {
            assert_eq!(without(odd), odd);
        }
    }
}
