//! Ray's autoscaler, which runs as a container in the head pod.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Embedded;
use crate::lenient::{self, is_default};
use crate::schema::shapes;

/// Settings for Ray's autoscaler and its container.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct AutoscalerOptions {
    /// Which of Ray's autoscalers to run. `v2` also sets `restartPolicy: Never` on the pods. When unset, Ray decides.
    #[serde(skip_serializing_if = "is_default")]
    pub version: Option<AutoscalerVersion>,
    /// How long a worker may idle before it is removed. Ray's default is 60.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "lenient::optional_int")]
    pub idle_timeout_seconds: Option<i32>,
    /// `Conservative` limits how many workers may be starting at once. `Default` and `Aggressive` do not.
    #[serde(skip_serializing_if = "is_default")]
    pub upscaling_mode: Option<UpscalingMode>,
    /// The container's image. The default is that of the head's Ray container.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "lenient::non_empty")]
    pub image: Option<String>,
    /// The container's image pull policy. The default is `IfNotPresent`.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "lenient::non_empty")]
    pub image_pull_policy: Option<String>,
    /// Replaces the container's command.
    #[serde(skip_serializing_if = "is_default")]
    pub command: Vec<String>,
    /// Replaces the container's arguments. The generated ones are in the variable KUBERAY_GEN_AUTOSCALER_START_CMD.
    #[serde(skip_serializing_if = "is_default")]
    pub args: Vec<String>,
    /// Replaces the container's requests and limits, which are 500m of CPU and 512Mi of memory.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(schema_with = "shapes::resources")]
    pub resources: Option<Embedded>,
    /// The container's security context.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(schema_with = "shapes::security_context")]
    pub security_context: Option<Embedded>,
    /// More environment variables for the container.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(schema_with = "shapes::env")]
    pub env: Vec<Embedded>,
    /// ConfigMaps and Secrets to fill the container's environment from.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(schema_with = "shapes::env_from")]
    pub env_from: Vec<Embedded>,
    /// More volumes of the head pod to mount in the container.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(schema_with = "shapes::volume_mounts")]
    pub volume_mounts: Vec<Embedded>,
}

/// The generations of Ray's autoscaler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
#[serde(rename_all = "lowercase")]
pub enum AutoscalerVersion {
    /// The original.
    V1,
    /// The one that tracks each pod as an instance.
    V2,
}

/// How fast the autoscaler adds workers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub enum UpscalingMode {
    /// Without a limit.
    Default,
    /// The same as `Default`.
    Aggressive,
    /// With no more starting than are running.
    Conservative,
}
