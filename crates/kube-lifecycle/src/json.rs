//! Reads JSON that is nested more deeply than `serde_json` allows.

use std::collections::BTreeMap;

use serde_json::Value;
use serde_json::value::RawValue;

/// How many levels are kept of an object that is too deep. No field of a pod template is deeper.
const LEVELS_KEPT: usize = 32;

/// Parses an object. The API server stores deeper ones than `serde_json` reads, and one of those
/// must not hide its own metadata or fail a list, so its deepest parts are read as `null`.
pub(crate) fn parse(text: &str) -> Result<Value, serde_json::Error> {
    serde_json::from_str(text).or_else(|_| cut_off(serde_json::from_str(text)?, LEVELS_KEPT))
}

fn cut_off(json: &RawValue, levels: usize) -> Result<Value, serde_json::Error> {
    let text = json.get();
    match text.as_bytes().first() {
        Some(b'{' | b'[') if levels == 0 => Ok(Value::Null),
        Some(b'{') => serde_json::from_str::<BTreeMap<String, &RawValue>>(text)?
            .into_iter()
            .map(|(key, value)| Ok((key, cut_off(value, levels - 1)?)))
            .collect(),
        Some(b'[') => serde_json::from_str::<Vec<&RawValue>>(text)?
            .into_iter()
            .map(|item| cut_off(item, levels - 1))
            .collect(),
        _ => serde_json::from_str(text),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_object_that_is_too_deep_keeps_its_shallow_fields() {
        let deep = format!("{}{}", "[".repeat(5000), "]".repeat(5000));
        let object = parse(&format!(r#"{{"metadata": {{"uid": "1"}}, "spec": {deep}}}"#)).unwrap();
        assert_eq!(object["metadata"]["uid"], "1");
        assert!(parse(r#"{"metadata": "#).is_err());
    }
}
