//! Schemas for the fields whose Rust type does not tell the whole story.

use k8s_openapi::api::core::v1 as core;
use k8s_openapi::api::networking::v1 as networking;
use schemars::{Schema, SchemaGenerator, json_schema};
use serde_json::{Value, json};

use super::kubernetes;

macro_rules! kubernetes_shapes {
    ($($name:ident: $type:ty,)+) => {
        $(pub(crate) fn $name(_: &mut SchemaGenerator) -> Schema {
            kubernetes::schema_of::<$type>()
        })+
    };
}

kubernetes_shapes! {
    egress_rules: Vec<networking::NetworkPolicyEgressRule>,
    env: Vec<core::EnvVar>,
    env_from: Vec<core::EnvFromSource>,
    env_source: core::EnvVarSource,
    ingress_rules: Vec<networking::NetworkPolicyIngressRule>,
    ingress_tls: Vec<networking::IngressTLS>,
    pod_template: core::PodTemplateSpec,
    references: Vec<core::ObjectReference>,
    resources: core::ResourceRequirements,
    security_context: core::SecurityContext,
    service: core::Service,
    volume_mounts: Vec<core::VolumeMount>,
}

pub(crate) fn quantity(_: &mut SchemaGenerator) -> Schema {
    kubernetes::quantity()
}

pub(crate) fn int_or_string(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "x-kubernetes-int-or-string": true })
}

/// With no `format`, which would narrow it.
pub(crate) fn number(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": "number" })
}

pub(crate) fn times(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": "object", "additionalProperties": { "type": "string", "format": "date-time" } })
}

pub(crate) fn managed_by(_: &mut SchemaGenerator) -> Schema {
    json_schema!({
        "type": "string",
        "x-kubernetes-validations": [
            immutable("managedBy"),
            {
                "rule": "self in ['ray.io/kuberay-operator', 'kueue.x-k8s.io/multikueue']",
                "message": "managedBy must be ray.io/kuberay-operator or kueue.x-k8s.io/multikueue",
            },
        ],
    })
}

/// Kubernetes' standard conditions, with the limits that its published schema leaves out.
pub(crate) fn conditions(_: &mut SchemaGenerator) -> Schema {
    const TYPE: &str = r"^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$";
    const REASON: &str = "^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$";
    json_schema!({
        "type": "array",
        "x-kubernetes-list-type": "map",
        "x-kubernetes-list-map-keys": ["type"],
        "items": {
            "type": "object",
            "required": ["lastTransitionTime", "message", "reason", "status", "type"],
            "properties": {
                "type": {
                    "description": "What the condition is about.",
                    "type": "string", "maxLength": 316, "pattern": TYPE,
                },
                "status": {
                    "description": "Whether it holds.",
                    "type": "string", "enum": ["True", "False", "Unknown"],
                },
                "reason": {
                    "description": "Why, in one word for programs.",
                    "type": "string", "minLength": 1, "maxLength": 1024, "pattern": REASON,
                },
                "message": {
                    "description": "Why, for people.",
                    "type": "string", "maxLength": 32768,
                },
                "lastTransitionTime": {
                    "description": "When `status` last changed.",
                    "type": "string", "format": "date-time",
                },
                "observedGeneration": {
                    "description": "The `metadata.generation` that it was computed from.",
                    "type": "integer", "format": "int64", "minimum": 0,
                },
            },
        },
    })
}

/// A CEL rule that refuses a change to the field that it is put on.
pub(crate) fn immutable(field: &str) -> Value {
    json!({ "rule": "self == oldSelf", "message": format!("{field} is immutable") })
}

/// For a required field. Its Rust default would otherwise become the schema's, and fill it in.
pub(crate) fn without_default(schema: &mut Schema) {
    schema.remove("default");
}
