//! Lengths of time, as annotations and the configuration file give them.

use std::time::Duration;

use jiff::{SignedDuration, Span, SpanRelativeTo};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use crate::Problem;

/// Reads a positive length of time, such as `90s`, `1h30m`, `7d` or a number of seconds.
pub fn parse_duration(text: &str) -> Option<Duration> {
    let with_units = |_| text.parse::<Span>()?.to_duration(SpanRelativeTo::days_are_24_hours());
    let length = text.parse().map(SignedDuration::from_secs).or_else(with_units).ok()?;
    length.is_positive().then(|| length.unsigned_abs())
}

/// Reads an annotation with [`parse_duration`]. A missing or blank one gives `None`.
pub fn duration_annotation(object: &ObjectMeta, key: &str) -> Result<Option<Duration>, Problem> {
    let text = object.annotations.as_ref().and_then(|all| all.get(key));
    let Some(text) = text.map(|text| text.trim()).filter(|text| !text.is_empty()) else {
        return Ok(None);
    };
    parse_duration(text).map(Some).ok_or_else(|| {
        Problem::new(
            format!("metadata.annotations[{key}]"),
            "it is not a positive length of time",
            "write one such as 90s, 1h30m or 7d, or a number of seconds",
        )
    })
}
