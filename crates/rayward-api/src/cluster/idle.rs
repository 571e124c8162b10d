//! Ending a cluster that nobody uses. Ray's autoscaler does the watching.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::lenient::{self, is_default};
use crate::schema::shapes;

/// When and how an idle cluster ends.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
#[schemars(extend("required" = ["timeoutSeconds"]))]
pub struct IdleTerminationOptions {
    /// How long the cluster may go without a driver. Detached actors and Serve applications are not drivers.
    #[serde(deserialize_with = "lenient::int")]
    #[schemars(transform = shapes::without_default)]
    pub timeout_seconds: i32,
    /// `Suspend`, the default, sets `idleSuspend`. `Delete` deletes the RayCluster.
    #[serde(skip_serializing_if = "is_default")]
    pub policy: Option<IdleTerminationPolicy>,
}

/// What becomes of an idle cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub enum IdleTerminationPolicy {
    /// Its pods go.
    Suspend,
    /// It goes.
    Delete,
}
