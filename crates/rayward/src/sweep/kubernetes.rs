//! Reads what lives in Kubernetes. A part of the picture would prove nothing, so it is all or none.

use std::time::Duration;

use anyhow::{Context, Result};
use k8s_openapi::api::core::v1::{Namespace, Pod};
use kube::api::{ApiResource, DynamicObject, ListParams};
use kube::{Api, Client};
use rayward_api::{RayCluster, keys};
use serde_json::json;
use tokio::time::timeout;

use super::verdict::Live;

const DEADLINE: Duration = Duration::from_mins(1);
const PAGE_SIZE: u32 = 200;

pub(super) async fn survey(client: &Client) -> Result<Live> {
    let mut live = Live { kubernetes: identity(client).await?, ..Live::default() };
    let heads = ListParams::default().labels(&format!("{}=head", keys::NODE_TYPE));
    for (resource, params) in [
        (ApiResource::erase::<RayCluster>(&()), ListParams::default()),
        (ApiResource::erase::<Pod>(&()), heads),
    ] {
        add_all(&mut live, client, &resource, params).await.with_context(|| {
            format!("cannot list {} in all namespaces, so nothing can be judged", resource.plural)
        })?;
    }
    Ok(live)
}

async fn identity(client: &Client) -> Result<Option<String>> {
    let namespaces = Api::<Namespace>::all(client.clone());
    let read = timeout(DEADLINE, namespaces.get_metadata("kube-system")).await;
    match read.context("Kubernetes does not answer")? {
        Ok(namespace) => Ok(namespace.metadata.uid),
        Err(kube::Error::Api(status)) if status.code == 403 => Ok(None),
        Err(error) => Err(error).context("cannot read the namespace kube-system"),
    }
}

/// Objects are read as JSON, so that one with an invalid spec counts too.
async fn add_all(
    live: &mut Live,
    client: &Client,
    resource: &ApiResource,
    params: ListParams,
) -> Result<()> {
    let api = Api::<DynamicObject>::all_with(client.clone(), resource);
    let mut params = params.limit(PAGE_SIZE);
    loop {
        let may_lack_crd = !resource.group.is_empty() && params.continue_token.is_none();
        let page = match timeout(DEADLINE, api.list(&params)).await? {
            Err(kube::Error::Api(status)) if status.code == 404 && may_lack_crd => return Ok(()),
            page => page?,
        };
        for object in &page.items {
            live.add(&json!(object));
        }
        params.continue_token = page.metadata.continue_.filter(|token| !token.is_empty());
        if params.continue_token.is_none() {
            return Ok(());
        }
    }
}
