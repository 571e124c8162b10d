//! Feature gates, with KubeRay's names, and its defaults but for `RayCronJob`, which is on.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

/// A feature that `--feature-gates` turns on or off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Gate {
    /// Conditions in a RayCluster's status.
    RayClusterStatusConditions,
    /// A RayJob's `deletionStrategy`, and suspending a single worker group.
    RayJobDeletionPolicy,
    /// Index labels on workers, and multi-host replicas that live and die together.
    RayMultiHostIndexing,
    /// RayService upgrades that shift traffic in steps.
    RayServiceIncrementalUpgrade,
    /// The RayCronJob controller.
    RayCronJob,
    /// Restarting a RayJob's sidecar submitter.
    SidecarSubmitterRestart,
    /// A RayCluster's `networkPolicy`.
    RayClusterNetworkPolicy,
    /// The `rocksdb` backend for GCS fault tolerance.
    GcsFaultToleranceEmbeddedStorage,
    /// A RayCluster's `tlsOptions`.
    RayClusterMtls,
    /// A RayCluster's `historyServerOptions`.
    RayClusterHistoryServer,
    /// Gang scheduling through Kubernetes' Workload API.
    KubernetesWas,
}

impl Gate {
    const ALL: [Self; 11] = [
        Self::RayClusterStatusConditions,
        Self::RayJobDeletionPolicy,
        Self::RayMultiHostIndexing,
        Self::RayServiceIncrementalUpgrade,
        Self::RayCronJob,
        Self::SidecarSubmitterRestart,
        Self::RayClusterNetworkPolicy,
        Self::GcsFaultToleranceEmbeddedStorage,
        Self::RayClusterMtls,
        Self::RayClusterHistoryServer,
        Self::KubernetesWas,
    ];

    /// The name in `--feature-gates`.
    pub fn name(self) -> &'static str {
        match self {
            Self::RayClusterStatusConditions => "RayClusterStatusConditions",
            Self::RayJobDeletionPolicy => "RayJobDeletionPolicy",
            Self::RayMultiHostIndexing => "RayMultiHostIndexing",
            Self::RayServiceIncrementalUpgrade => "RayServiceIncrementalUpgrade",
            Self::RayCronJob => "RayCronJob",
            Self::SidecarSubmitterRestart => "SidecarSubmitterRestart",
            Self::RayClusterNetworkPolicy => "RayClusterNetworkPolicy",
            Self::GcsFaultToleranceEmbeddedStorage => "GCSFaultToleranceEmbeddedStorage",
            Self::RayClusterMtls => "RayClusterMTLS",
            Self::RayClusterHistoryServer => "RayClusterHistoryServer",
            Self::KubernetesWas => "KubernetesWAS",
        }
    }
}

impl fmt::Display for Gate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The gates that are on. Parses from `A=true,B=false`; gates that are not named keep their defaults.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FeatureGates {
    enabled: BTreeSet<Gate>,
}

impl Default for FeatureGates {
    fn default() -> Self {
        Self {
            enabled: [
                Gate::RayClusterStatusConditions,
                Gate::RayJobDeletionPolicy,
                Gate::RayMultiHostIndexing,
                Gate::RayServiceIncrementalUpgrade,
                Gate::RayCronJob,
            ]
            .into(),
        }
    }
}

impl FeatureGates {
    /// Whether the gate is on.
    pub fn is_enabled(&self, gate: Gate) -> bool {
        self.enabled.contains(&gate)
    }

    /// Turns the gate on or off.
    pub fn set(&mut self, gate: Gate, enabled: bool) {
        if enabled {
            self.enabled.insert(gate);
        } else {
            self.enabled.remove(&gate);
        }
    }
}

/// Why a list of feature gates was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ParseGatesError {
    /// No gate has this name.
    #[error("unknown feature gate {0:?}; the gates are {known}", known = Gate::ALL.map(Gate::name).join(", "))]
    UnknownGate(String),
    /// The gate's value is missing, or is not a boolean.
    #[error("feature gate {0} needs a value: write {0}=true or {0}=false")]
    BadValue(Gate),
}

impl FromStr for FeatureGates {
    type Err = ParseGatesError;

    fn from_str(list: &str) -> Result<Self, Self::Err> {
        let mut gates = Self::default();
        for entry in list.split(',').filter(|entry| !entry.trim().is_empty()) {
            let (name, value) = entry.split_once('=').unwrap_or((entry, ""));
            let gate = Gate::ALL.into_iter().find(|gate| gate.name() == name.trim());
            let gate = gate.ok_or_else(|| ParseGatesError::UnknownGate(name.trim().to_owned()))?;
            // Go's spellings of a boolean, since existing Deployments may use any of them.
            match value.trim() {
                "true" | "True" | "TRUE" | "t" | "T" | "1" => gates.set(gate, true),
                "false" | "False" | "FALSE" | "f" | "F" | "0" => gates.set(gate, false),
                _ => return Err(ParseGatesError::BadValue(gate)),
            }
        }
        Ok(gates)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn named_gates_change_and_the_rest_keep_their_defaults() {
        let gates: FeatureGates = "RayClusterMTLS=true, RayMultiHostIndexing = 0,".parse().unwrap();
        assert!(gates.is_enabled(Gate::RayClusterMtls));
        assert!(!gates.is_enabled(Gate::RayMultiHostIndexing));
        assert!(gates.is_enabled(Gate::RayJobDeletionPolicy));
        assert!(!gates.is_enabled(Gate::RayClusterNetworkPolicy));
        assert_eq!("".parse(), Ok(FeatureGates::default()));
    }

    #[test]
    fn mistakes_say_what_would_be_right() {
        let error = |list: &str| list.parse::<FeatureGates>().unwrap_err().to_string();
        assert!(error("RayCronjob=true").contains("RayCronJob"));
        assert!(error("RayCronJob").contains("RayCronJob=true"));
        assert!(error("RayCronJob=yes").contains("RayCronJob=true"));
    }
}
