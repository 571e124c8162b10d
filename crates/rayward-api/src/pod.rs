//! Pod templates, and a typed view of the parts of them that decisions depend on.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::schema::shapes;
use crate::{Embedded, Quantity};

/// A `PodTemplateSpec`, carried as JSON so that every stored field reaches the pod. See [`Embedded`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct PodTemplate(pub(crate) Embedded);

impl PodTemplate {
    /// The JSON that was stored.
    pub fn to_value(&self) -> Value {
        self.0.to_value()
    }

    /// Reads the template. Each call parses it again, so keep the result.
    pub fn view(&self) -> PodView {
        PodView::of(&self.to_value())
    }
}

impl JsonSchema for PodTemplate {
    fn schema_name() -> Cow<'static, str> {
        "PodTemplate".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        shapes::pod_template(generator)
    }
}

/// What a pod or a pod template says.
///
/// Reading never fails: a value of the wrong type reads as absent, as does an empty string, and lists keep their
/// positions.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PodView {
    /// `metadata.labels`.
    pub labels: BTreeMap<String, String>,
    /// `metadata.annotations`.
    pub annotations: BTreeMap<String, String>,
    /// `spec.containers`.
    pub containers: Vec<ContainerView>,
    /// `spec.initContainers`.
    pub init_containers: Vec<ContainerView>,
    /// `spec.restartPolicy`.
    pub restart_policy: Option<String>,
    /// `spec.serviceAccountName`.
    pub service_account_name: Option<String>,
    /// The names of the volumes.
    pub volumes: Vec<String>,
}

impl PodView {
    /// Reads the JSON of a pod or a pod template.
    pub fn of(pod: &Value) -> Self {
        let (metadata, spec) = (&pod["metadata"], &pod["spec"]);
        Self {
            labels: map(&metadata["labels"], string),
            annotations: map(&metadata["annotations"], string),
            containers: list(&spec["containers"], ContainerView::of),
            init_containers: list(&spec["initContainers"], ContainerView::of),
            restart_policy: non_empty(&spec["restartPolicy"]),
            service_account_name: non_empty(&spec["serviceAccountName"]),
            volumes: list(&spec["volumes"], |it| non_empty(&it["name"]).unwrap_or_default()),
        }
    }

    /// The container that runs Ray, which is always the first.
    pub fn ray_container(&self) -> Option<&ContainerView> {
        self.containers.first()
    }
}

/// What a container says.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ContainerView {
    /// `name`.
    pub name: String,
    /// `image`.
    pub image: Option<String>,
    /// `env`.
    pub env: Vec<EnvView>,
    /// `resources.requests`, without those that are not quantities.
    pub requests: BTreeMap<String, Quantity>,
    /// `resources.limits`, without those that are not quantities.
    pub limits: BTreeMap<String, Quantity>,
    /// `ports`.
    pub ports: Vec<PortView>,
    /// `volumeMounts`.
    pub volume_mounts: Vec<MountView>,
}

impl ContainerView {
    /// Reads the JSON of a container.
    pub fn of(container: &Value) -> Self {
        let quantity = |value: &Value| Quantity::deserialize(value).ok();
        Self {
            name: text(&container["name"]),
            image: non_empty(&container["image"]),
            env: list(&container["env"], EnvView::of),
            requests: map(&container["resources"]["requests"], quantity),
            limits: map(&container["resources"]["limits"], quantity),
            ports: list(&container["ports"], |port| PortView {
                name: non_empty(&port["name"]),
                container_port: i32::deserialize(&port["containerPort"]).unwrap_or_default(),
                protocol: non_empty(&port["protocol"]),
            }),
            volume_mounts: list(&container["volumeMounts"], |mount| MountView {
                name: text(&mount["name"]),
                mount_path: text(&mount["mountPath"]),
            }),
        }
    }

    /// The variable's last entry, which is the one that the process sees.
    pub fn env_var(&self, name: &str) -> Option<&EnvView> {
        self.env.iter().rfind(|variable| variable.name == name)
    }
}

/// An environment variable. `Debug` leaves the value out.
#[derive(Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct EnvView {
    /// `name`.
    pub name: String,
    /// `value`.
    pub value: Option<String>,
    /// `valueFrom`.
    pub value_from: Option<Embedded>,
}

impl EnvView {
    /// Reads the JSON of an environment variable.
    pub fn of(variable: &Value) -> Self {
        let source = Some(&variable["valueFrom"]).filter(|source| source.is_object());
        Self {
            name: text(&variable["name"]),
            value: non_empty(&variable["value"]),
            value_from: source.and_then(|source| Embedded::deserialize(source).ok()),
        }
    }
}

impl fmt::Debug for EnvView {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EnvView").field("name", &self.name).finish_non_exhaustive()
    }
}

/// A container's port.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PortView {
    /// `name`.
    pub name: Option<String>,
    /// `containerPort`, or zero.
    pub container_port: i32,
    /// `protocol`.
    pub protocol: Option<String>,
}

/// A container's volume mount.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MountView {
    /// `name`.
    pub name: String,
    /// `mountPath`.
    pub mount_path: String,
}

fn string(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

fn text(value: &Value) -> String {
    string(value).unwrap_or_default()
}

fn non_empty(value: &Value) -> Option<String> {
    string(value).filter(|text| !text.is_empty())
}

fn list<T>(value: &Value, read: impl Fn(&Value) -> T) -> Vec<T> {
    value.as_array().into_iter().flatten().map(read).collect()
}

fn map<T>(value: &Value, read: impl Fn(&Value) -> Option<T>) -> BTreeMap<String, T> {
    value
        .as_object()
        .into_iter()
        .flatten()
        .filter_map(|(key, value)| Some((key.clone(), read(value)?)))
        .collect()
}
