//! The PodDisruptionBudgets that Rayward makes for `rayward.dev/protect-for`. Only a running operator
//! lets their pods go, so one that is left behind blocks node drains.

use std::fmt;

use jiff::{SignedDuration, Timestamp};
use k8s_openapi::api::coordination::v1::Lease;
use k8s_openapi::api::policy::v1::PodDisruptionBudget;
use kube::Client;
use kube::api::ListParams;
use kube_lifecycle::{ApiError, Objects};
use rayward_api::keys;
use serde::Serialize;
use serde_json::Value;

/// A leader renews its Lease every few seconds.
const STALE_AFTER: SignedDuration = SignedDuration::from_secs(30);

/// One of Rayward's PodDisruptionBudgets.
#[derive(Clone, Debug, Serialize)]
pub struct Budget {
    /// The budget's namespace.
    pub namespace: String,
    /// The budget's name.
    pub name: String,
    #[serde(skip)]
    uid: String,
    #[serde(skip)]
    has_owner: bool,
}

impl Budget {
    /// Lists the budgets in a namespace, or in all. Without the RBAC permission there are none to see.
    pub async fn list(client: &Client, namespace: Option<&str>) -> Result<Vec<Self>, ApiError> {
        let (budgets, ours) = (
            Objects::of::<PodDisruptionBudget>(client, namespace),
            ListParams::default().labels(keys::BUDGET),
        );
        let all = match budgets.list_metadata(&ours).await {
            Err(error) if error.is_denial() => Vec::new(),
            all => all?,
        };
        let budgets = all.into_iter().map(|it| Self {
            has_owner: it.owner_references.is_some(),
            namespace: it.namespace.unwrap_or_default(),
            name: it.name.unwrap_or_default(),
            uid: it.uid.unwrap_or_default(),
        });
        Ok(budgets.collect())
    }

    /// Lists the budgets that nothing will remove: their cluster is gone, or no operator holds a Lease.
    pub async fn abandoned(
        client: &Client,
        namespace: Option<&str>,
    ) -> Result<Vec<Self>, ApiError> {
        let mut budgets = Self::list(client, namespace).await?;
        if !budgets.is_empty() && may_have_leader(client).await? {
            budgets.retain(|budget| !budget.has_owner);
        }
        Ok(budgets)
    }

    /// Deletes the budget. An operator that serves its cluster makes it again.
    pub async fn delete(&self, client: &Client) -> Result<(), ApiError> {
        Objects::of::<PodDisruptionBudget>(client, Some(&self.namespace))
            .delete(&self.name, &self.uid)
            .await
    }
}

impl fmt::Display for Budget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PodDisruptionBudget {}/{}", self.namespace, self.name)
    }
}

async fn may_have_leader(client: &Client) -> Result<bool, ApiError> {
    let named = ListParams::default().fields(&format!("metadata.name={}", keys::LEASE));
    let is_held = |lease: &Value| {
        let renewed = lease["spec"]["renewTime"].as_str().and_then(|text| text.parse().ok());
        lease["spec"]["holderIdentity"].as_str().is_some_and(|holder| !holder.is_empty())
            && renewed.is_some_and(|time| Timestamp::now().duration_since(time) < STALE_AFTER)
    };
    match Objects::of::<Lease>(client, None).list(&named).await {
        Err(error) if error.is_denial() => Ok(true),
        leases => Ok(leases?.iter().any(is_held)),
    }
}
