//! What an edit to the spec does to pods that are running.

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::lenient::is_default;
use crate::schema::shapes;

/// What happens to running pods when a RayCluster's spec changes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct UpgradeStrategy {
    /// `Recreate` replaces all pods at once when the spec changes other than by scaling. `RollingUpdate` replaces a
    /// changed group's workers a few at a time, and keeps the head. With `None`, the default, a change reaches new
    /// pods only. Not allowed on a cluster made by a RayJob or RayService.
    #[serde(rename = "type", skip_serializing_if = "is_default")]
    pub type_: Option<UpgradeType>,
    /// How many replicas of each group a `RollingUpdate` may leave unready: a number, or a percentage such as `25%`,
    /// rounded down but at least 1. The default is 1.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(schema_with = "shapes::int_or_string")]
    pub max_unavailable: Option<IntOrString>,
}

impl UpgradeStrategy {
    /// `maxUnavailable` for a group of this many replicas, or nothing if its value is invalid.
    pub fn max_unavailable_of(&self, replicas: usize) -> Option<usize> {
        match &self.max_unavailable {
            None => Some(1),
            Some(IntOrString::Int(count)) => usize::try_from(*count).ok().filter(|it| *it > 0),
            Some(IntOrString::String(text)) => {
                let percent: usize = text.strip_suffix('%')?.parse().ok()?;
                (1..=100)
                    .contains(&percent)
                    .then(|| (replicas.saturating_mul(percent) / 100).max(1))
            }
        }
    }
}

/// The ways to bring a RayCluster's pods up to date.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub enum UpgradeType {
    /// Replace all pods at once.
    Recreate,
    /// Leave running pods as they are.
    None,
    /// Replace workers a few at a time.
    RollingUpdate,
}
