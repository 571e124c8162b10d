//! Schemas of the Kubernetes types that Ray objects embed.

use schemars::{JsonSchema, Schema, SchemaGenerator};

pub(crate) fn immutable(field: &str) -> serde_json::Value {
    serde_json::json!([{ "rule": "self == oldSelf", "message": format!("{field} cannot be changed") }])
}

pub(crate) fn conditions(generator: &mut SchemaGenerator) -> Schema {
    crate::Embedded::json_schema(generator)
}

pub(crate) fn egress_rules(generator: &mut SchemaGenerator) -> Schema {
    crate::Embedded::json_schema(generator)
}

pub(crate) fn env(generator: &mut SchemaGenerator) -> Schema {
    crate::Embedded::json_schema(generator)
}

pub(crate) fn env_from(generator: &mut SchemaGenerator) -> Schema {
    crate::Embedded::json_schema(generator)
}

pub(crate) fn env_source(generator: &mut SchemaGenerator) -> Schema {
    crate::Embedded::json_schema(generator)
}

pub(crate) fn ingress_rules(generator: &mut SchemaGenerator) -> Schema {
    crate::Embedded::json_schema(generator)
}

pub(crate) fn ingress_tls(generator: &mut SchemaGenerator) -> Schema {
    crate::Embedded::json_schema(generator)
}

pub(crate) fn managed_by(generator: &mut SchemaGenerator) -> Schema {
    crate::Embedded::json_schema(generator)
}

pub(crate) fn nullable_time(generator: &mut SchemaGenerator) -> Schema {
    crate::Embedded::json_schema(generator)
}

pub(crate) fn pod_template(generator: &mut SchemaGenerator) -> Schema {
    crate::Embedded::json_schema(generator)
}

pub(crate) fn quantity(generator: &mut SchemaGenerator) -> Schema {
    crate::Embedded::json_schema(generator)
}

pub(crate) fn resources(generator: &mut SchemaGenerator) -> Schema {
    crate::Embedded::json_schema(generator)
}

pub(crate) fn security_context(generator: &mut SchemaGenerator) -> Schema {
    crate::Embedded::json_schema(generator)
}

pub(crate) fn service(generator: &mut SchemaGenerator) -> Schema {
    crate::Embedded::json_schema(generator)
}

pub(crate) fn times(generator: &mut SchemaGenerator) -> Schema {
    crate::Embedded::json_schema(generator)
}

pub(crate) fn volume_mounts(generator: &mut SchemaGenerator) -> Schema {
    crate::Embedded::json_schema(generator)
}
