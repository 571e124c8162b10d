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
    /// rounded down. The default is 1. It may be 0 only with `maxSurge`.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(schema_with = "shapes::int_or_string")]
    pub max_unavailable: Option<IntOrString>,
    /// How many extra replicas of each group a `RollingUpdate` may start: a number, or a percentage, rounded up.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(schema_with = "shapes::int_or_string")]
    pub max_surge: Option<IntOrString>,
}

impl UpgradeStrategy {
    /// `maxUnavailable` for a group of this many replicas, or `None` if its value is invalid. It is 0
    /// only if `maxSurge` is not.
    pub fn max_unavailable_of(&self, replicas: usize) -> Option<usize> {
        let Some(value) = &self.max_unavailable else { return Some(1) };
        let count = scaled(value, replicas, |hundredths| hundredths / 100)?;
        if self.max_surge_of(1) > Some(0) {
            return Some(count);
        }
        (scaled(value, 100, |hundredths| hundredths)? > 0).then_some(count.max(1))
    }

    /// `maxSurge` for a group of this many replicas, or `None` if its value is invalid.
    pub fn max_surge_of(&self, replicas: usize) -> Option<usize> {
        let Some(value) = &self.max_surge else { return Some(0) };
        scaled(value, replicas, |hundredths| hundredths.div_ceil(100))
    }
}

/// A number as it is, or a percentage of `replicas`.
fn scaled(value: &IntOrString, replicas: usize, round: fn(usize) -> usize) -> Option<usize> {
    match value {
        IntOrString::Int(count) => usize::try_from(*count).ok(),
        IntOrString::String(text) => {
            let percent: usize = text.strip_suffix('%')?.parse().ok().filter(|it| *it <= 100)?;
            Some(round(replicas.saturating_mul(percent)))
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
