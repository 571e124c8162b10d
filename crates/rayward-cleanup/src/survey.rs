//! Who uses which storage namespace, for a tool that has no caches.

use std::collections::HashMap;

use jiff::Timestamp;
use k8s_openapi::api::core::v1::Pod as WholePod;
use kube::Client;
use kube::api::{ListParams, ObjectMeta};
use kube_lifecycle::{ApiError, Objects, Owner};
use rayward_api::{RayCluster, keys};
use rayward_plan::Pod;
use rayward_plan::redis::{Request, storage_namespaces_of};
use serde::Deserialize;
use serde_json::Value;

use crate::rules::{Cluster, Head, Inventory};

/// The RayClusters and head pods that exist, by the storage namespaces that they may use. Each is
/// also listed under its cluster's UID.
#[derive(Default)]
pub struct Survey(HashMap<String, Inventory>);

impl Survey {
    /// Lists one namespace, or all for `None`. Objects are read as JSON, so that an invalid one counts too.
    pub async fn take(client: &Client, namespace: Option<&str>) -> Result<Self, ApiError> {
        let all = ListParams::default();
        let clusters = match Objects::of::<RayCluster>(client, namespace).list(&all).await {
            // The CRD is not installed.
            Err(error) if error.is_not_found() => Vec::new(),
            listed => listed?,
        };
        let heads = ListParams::default().labels(&format!("{}=head", keys::NODE_TYPE));
        let heads = Objects::of::<WholePod>(client, namespace).list(&heads).await?;
        Ok(Self::of(&clusters, &heads, Timestamp::now())?)
    }

    pub(crate) fn of(
        clusters: &[Value],
        heads: &[Value],
        now: Timestamp,
    ) -> Result<Self, serde_json::Error> {
        let mut survey = HashMap::<_, Inventory>::new();
        for object in clusters {
            let metadata = ObjectMeta::deserialize(&object["metadata"])?;
            let [name, uid] =
                [&metadata.name, &metadata.uid].map(|it| it.as_deref().unwrap_or_default());
            let cluster = Cluster {
                id: Owner::new("RayCluster", metadata.namespace.as_deref(), name, uid),
                is_terminating: metadata.deletion_timestamp.is_some(),
                is_kept: Request::of(&metadata) == Request::Keep,
                is_newcomer: false,
            };
            for name in storage_namespaces_of(object) {
                survey.entry(name).or_default().clusters.push(cluster.clone());
            }
        }
        for object in heads {
            let head = Head::of(&Pod::deserialize(object)?, now);
            for name in storage_namespaces_of(object) {
                survey.entry(name).or_default().heads.extend(head.clone());
            }
        }
        Ok(Self(survey))
    }

    /// The clusters and heads that may use one storage namespace.
    pub fn inventory(&self, storage_namespace: &str) -> Inventory {
        self.0.get(storage_namespace).cloned().unwrap_or_default()
    }
}
