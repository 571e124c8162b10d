//! A platform team's defaults and caps for how long clusters live.

use std::collections::BTreeMap;
use std::time::Duration;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement};
use kube_core::{Selector, SelectorExt};
use rayward_api::parse_duration;
use serde::{Deserialize, Serialize};

/// One entry of `expiryPolicies` in the configuration file. The first that fits a namespace applies.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ExpiryPolicy {
    namespace_selector: NamespaceSelector,
    pub(crate) max_age: Bounds,
    pub(crate) idle_timeout: Bounds,
    #[serde(rename = "finishedJobTTL")]
    pub(crate) finished_job_ttl: Bounds,
    pub(crate) on_expiry: OnExpiry,
    pub(crate) warning_time: Option<Length>,
    pub(crate) dry_run: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Bounds {
    pub(crate) default: Option<Length>,
    pub(crate) cap: Option<Length>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum OnExpiry {
    #[default]
    Suspend,
    Delete,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Length(pub(crate) Duration);

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(try_from = "StrictSelector")]
struct NamespaceSelector(Selector);

/// Kubernetes' own type ignores a misspelt key, and would then select every namespace.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct StrictSelector {
    match_labels: Option<BTreeMap<String, String>>,
    match_expressions: Option<Vec<LabelSelectorRequirement>>,
}

impl Length {
    /// Refuses a bare number. Someone who writes 30 may well mean days, and would get seconds.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        parse_duration(text).filter(|_| text.parse::<i64>().is_err()).map(Self)
    }
}

impl TryFrom<String> for Length {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let remedy = || format!("{text:?} is not a length of time; write one such as 90m or 7d");
        Self::parse(text.trim()).ok_or_else(remedy)
    }
}

impl TryFrom<StrictSelector> for NamespaceSelector {
    type Error = kube_core::ParseExpressionError;

    fn try_from(strict: StrictSelector) -> Result<Self, Self::Error> {
        let StrictSelector { match_labels, match_expressions } = strict;
        LabelSelector { match_expressions, match_labels }.try_into().map(Self)
    }
}

impl ExpiryPolicy {
    /// Whether the policy depends on a namespace's labels.
    pub fn has_selector(&self) -> bool {
        !self.namespace_selector.0.selects_all()
    }

    /// Whether the policy limits how long a finished RayJob keeps its cluster.
    pub fn limits_finished_jobs(&self) -> bool {
        self.finished_job_ttl != Bounds::default()
    }

    pub(crate) fn selects(&self, namespace_labels: &BTreeMap<String, String>) -> bool {
        self.namespace_selector.0.matches(namespace_labels)
    }
}
