//! The PodDisruptionBudgets that Rayward makes for `rayward.dev/protect-for`. Only a running operator
//! lets their pods go, so one that is left behind blocks node drains.

use std::fmt;

use k8s_openapi::api::policy::v1::PodDisruptionBudget;
use kube::Client;
use kube::api::ListParams;
use kube_lifecycle::{ApiError, Objects};
use rayward_api::keys;
use serde::Serialize;

use crate::leader::Leader;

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
        if !budgets.is_empty()
            && matches!(Leader::read(client).await?, Leader::Running | Leader::Unknown)
        {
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
