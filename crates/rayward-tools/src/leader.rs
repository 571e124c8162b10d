//! Whether an operator is running, as far as its Lease tells.

use jiff::{SignedDuration, Timestamp};
use k8s_openapi::api::coordination::v1::Lease;
use kube::Client;
use kube::api::ListParams;
use kube_lifecycle::{ApiError, Objects};
use rayward_api::keys;
use serde_json::Value;

/// A leader renews its Lease every few seconds, unless it has asked for a long one.
const STALE_AFTER: SignedDuration = SignedDuration::from_secs(30);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Leader {
    Running,
    /// There is a Lease, and nobody renews it.
    Stopped,
    /// There is no Lease: no operator has run, or it runs without leader election.
    NoLease,
    /// RBAC forbids listing Leases.
    #[default]
    Unknown,
}

impl Leader {
    pub(crate) async fn read(client: &Client) -> Result<Self, ApiError> {
        let named = ListParams::default().fields(&format!("metadata.name={}", keys::LEASE));
        let is_held = |lease: &Value| {
            let renewed = crate::ray_object::time(&lease["spec"]["renewTime"]);
            let duration = lease["spec"]["leaseDurationSeconds"].as_i64().unwrap_or_default();
            let stale_after = STALE_AFTER.max(SignedDuration::from_secs(duration));
            lease["spec"]["holderIdentity"].as_str().is_some_and(|holder| !holder.is_empty())
                && renewed.is_some_and(|time| Timestamp::now().duration_since(time) < stale_after)
        };
        Ok(match Objects::of::<Lease>(client, None).list(&named).await {
            Err(error) if error.is_denial() => Self::Unknown,
            Err(error) => return Err(error),
            Ok(leases) if leases.is_empty() => Self::NoLease,
            Ok(leases) if leases.iter().any(is_held) => Self::Running,
            Ok(_) => Self::Stopped,
        })
    }
}
