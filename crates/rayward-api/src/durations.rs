//! Annotations that hold a length of time.

use std::time::Duration;

use jiff::SignedDuration;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use crate::Problem;

/// Reads an annotation such as `90s` or `1h30m`. A missing or blank one gives `None`.
pub fn duration_annotation(object: &ObjectMeta, key: &str) -> Result<Option<Duration>, Problem> {
    let text = object.annotations.as_ref().and_then(|all| all.get(key));
    let Some(text) = text.map(|text| text.trim()).filter(|text| !text.is_empty()) else {
        return Ok(None);
    };
    let length = text.parse().map(SignedDuration::from_secs).or_else(|_| text.parse());
    match length {
        Ok(length) if length.is_positive() => Ok(Some(length.unsigned_abs())),
        _ => Err(Problem::new(
            format!("metadata.annotations[{key}]"),
            "it is not a positive length of time",
            "write one such as 90s or 1h30m, or a number of seconds",
        )),
    }
}
