//! Kubernetes' own types, as compactly as a CRD can have them.
//!
//! Every field is typed, because one stored value that Go cannot decode stops every Go controller that lists the kind.
//! A RayJob holds three pod templates in each of two versions, and must still pass client-side apply. So the schemas
//! say no more than decoding needs.

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value, json};

/// The types whose required fields are checked. For the others the API server does that when a pod is created.
const WITH_REQUIRED: &[&str] =
    &["Container", "ContainerPort", "EnvVar", "PodSpec", "ServicePort", "VolumeMount"];

/// The fields that are left out, as (type, field). No pod can be created with ephemeral containers.
const LEFT_OUT: &[(&str, &str)] = &[("PodSpec", "ephemeralContainers")];

/// The lists that server-side apply merges by key, as (type, field, keys). k8s-openapi's schemas do not say.
const LIST_KEYS: &[(&str, &str, &[&str])] = &[
    ("Container", "env", &["name"]),
    ("Container", "ports", &["containerPort", "protocol"]),
    ("Container", "volumeDevices", &["devicePath"]),
    ("Container", "volumeMounts", &["mountPath"]),
    ("PodSpec", "containers", &["name"]),
    ("PodSpec", "hostAliases", &["ip"]),
    ("PodSpec", "imagePullSecrets", &["name"]),
    ("PodSpec", "initContainers", &["name"]),
    ("PodSpec", "resourceClaims", &["name"]),
    ("PodSpec", "schedulingGates", &["name"]),
    ("PodSpec", "topologySpreadConstraints", &["topologyKey", "whenUnsatisfiable"]),
    ("PodSpec", "volumes", &["name"]),
    ("ResourceRequirements", "claims", &["name"]),
    ("ServiceSpec", "ports", &["port", "protocol"]),
];

/// (type, field, value). Each is a list key that may be left out, so the server has to fill it in.
const DEFAULTS: &[(&str, &str, &str)] = &[
    ("ContainerPort", "protocol", "TCP"),
    ("LocalObjectReference", "name", ""),
    ("ServicePort", "protocol", "TCP"),
];

/// The types that server-side apply replaces whole.
const ATOMIC: &[&str] = &[
    "ConfigMapKeySelector",
    "FileKeySelector",
    "LocalObjectReference",
    "ObjectFieldSelector",
    "ResourceFieldSelector",
    "SecretKeySelector",
];

/// The maps that server-side apply replaces whole, as (type, field).
const ATOMIC_MAPS: &[(&str, &str)] = &[("PodSpec", "nodeSelector"), ("ServiceSpec", "selector")];

/// The schema of `T`.
pub(super) fn schema_of<T: JsonSchema>() -> Schema {
    let mut generator = SchemaGenerator::default();
    let root = generator.subschema_for::<T>().to_value();
    let trimmer = Trimmer { definitions: generator.definitions() };
    trimmer.trim(&root, &[]).try_into().unwrap_or_default()
}

pub(super) fn quantity() -> Schema {
    json_schema!({
        "x-kubernetes-int-or-string": true,
        "pattern": r"^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$",
    })
}

fn int_or_string() -> Value {
    json!({ "x-kubernetes-int-or-string": true })
}

/// All that the metadata of an embedded object may hold.
fn metadata() -> Value {
    let string = json!({ "type": "string" });
    let string_map = json!({ "type": "object", "additionalProperties": string });
    json!({
        "type": "object",
        "properties": {
            "name": string,
            "namespace": string,
            "labels": string_map,
            "annotations": string_map,
            "finalizers": { "type": "array", "items": string },
        },
    })
}

struct Trimmer<'a> {
    definitions: &'a Map<String, Value>,
}

impl Trimmer<'_> {
    /// The short name and the definition of the type that `schema` refers to.
    fn resolve<'s>(&self, schema: &'s Value) -> Option<(&'s str, &Value)> {
        let full_name = schema["$ref"].as_str()?.rsplit('/').next()?;
        Some((full_name.rsplit('.').next()?, self.definitions.get(full_name)?))
    }

    /// `keys` are the list keys, if `schema` is a keyed list or an item of one.
    fn trim(&self, schema: &Value, keys: &[&str]) -> Value {
        match self.resolve(schema) {
            Some(("ObjectMeta", _)) => metadata(),
            Some(("Quantity", _)) => quantity().to_value(),
            Some(("IntOrString", _)) => int_or_string(),
            Some((_, definition)) if definition["type"] == "string" => {
                self.unnamed(definition, &[])
            }
            Some((name, definition)) => {
                let mut object = self.object(name, definition, keys);
                if ATOMIC.contains(&name) {
                    object["x-kubernetes-map-type"] = json!("atomic");
                }
                object
            }
            None => self.unnamed(schema, keys),
        }
    }

    /// A scalar, a list or a map.
    fn unnamed(&self, schema: &Value, keys: &[&str]) -> Value {
        let mut trimmed = json!({ "type": schema["type"] });
        if let Some(format) = schema.get("format").filter(|format| *format != "int64") {
            trimmed["format"] = format.clone();
        }
        for child in ["items", "additionalProperties"] {
            if let Some(inner) = schema.get(child) {
                trimmed[child] = self.trim(inner, keys);
            }
        }
        if !keys.is_empty() {
            trimmed["x-kubernetes-list-type"] = json!("map");
            trimmed["x-kubernetes-list-map-keys"] = json!(keys);
        }
        trimmed
    }

    fn object(&self, name: &str, definition: &Value, own_keys: &[&str]) -> Value {
        let mut object = json!({ "type": "object" });
        let mut fields = definition["properties"].as_object().into_iter().flatten();
        if own_keys.is_empty() && fields.all(|(_, field)| field["type"] == "string") {
            object["additionalProperties"] = json!({ "type": "string" });
            return object;
        }
        for (field, schema) in definition["properties"].as_object().into_iter().flatten() {
            if LEFT_OUT.contains(&(name, field)) {
                continue;
            }
            let keys = LIST_KEYS.iter().find(|entry| (entry.0, entry.1) == (name, field));
            let mut trimmed = self.trim(schema, keys.map_or(&[], |entry| entry.2));
            if let Some((.., default)) =
                DEFAULTS.iter().find(|entry| (entry.0, entry.1) == (name, field))
            {
                trimmed["default"] = json!(default);
            }
            // This is shorter than the least int32, and Kubernetes takes no other negative number.
            let is_number = trimmed["format"] == "int32" || trimmed == int_or_string();
            if is_number && field != "priority" {
                trimmed["minimum"] = json!(0);
            }
            if ATOMIC_MAPS.contains(&(name, field)) {
                trimmed["x-kubernetes-map-type"] = json!("atomic");
            }
            object["properties"][field] = trimmed;
        }
        // k8s-openapi requires the metadata of a top-level object, such as a Service. An embedded one needs none.
        let may_be_left_out = |field: &str| {
            field == "metadata" || object["properties"][field].get("default").is_some()
        };
        let required =
            definition["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let required: Vec<_> = required
            .filter(|field| WITH_REQUIRED.contains(&name) || own_keys.contains(field))
            .filter(|field| !may_be_left_out(field))
            .collect();
        if !required.is_empty() {
            object["required"] = json!(required);
        }
        object
    }
}
