//! Reads the Secrets and ConfigMaps that a head's Redis settings come from.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use k8s_openapi::api::core::v1::{ConfigMap, Secret};
use kube::Client;
use kube_lifecycle::ApiError;
use ray_client::redis::Target;
use rayward_plan::redis::{Fetched, Source, Storage, Unresolved, storage_of};
use serde_json::Value;

use super::RedisKeys;
use crate::live::Live;

/// Far more than the few Secrets that a head's Redis settings come from.
const MOST_SOURCES: usize = 32;

impl RedisKeys {
    /// The storage of a head pod, if it has any that outlives it, or why that cannot be known.
    pub async fn of_head(
        client: &Client,
        head: &Value,
        cluster_domain: &str,
    ) -> Result<Option<Storage>, String> {
        let (namespace, mut fetched) =
            (head["metadata"]["namespace"].as_str().unwrap_or_default(), Fetched::new());
        loop {
            match storage_of(head, &fetched, cluster_domain) {
                Ok(storage) => return Ok(storage),
                Err(Unresolved::Needs(source)) if fetched.len() < MOST_SOURCES => {
                    let data = fetch(client, namespace, &source).await;
                    let data =
                        data.map_err(|error| format!("cannot read the head's settings: {error}"))?;
                    fetched.insert(source, data);
                }
                Err(Unresolved::Needs(_)) => {
                    return Err(format!("the head has over {MOST_SOURCES} sources of settings"));
                }
                Err(Unresolved::Unknown(why)) => return Err(why),
            }
        }
    }

    /// The way to a storage's Redis, under the rules for an address that is a tenant's text.
    pub fn target(storage: &Storage) -> Target {
        super::direct::target(storage)
    }
}

/// One that is missing, or that we may not read, has no keys.
pub(super) async fn fetch(
    client: &Client,
    namespace: &str,
    source: &Source,
) -> Result<BTreeMap<String, String>, ApiError> {
    let read = match source {
        Source::Secret(name) => Live::of::<Secret>(client, Some(namespace)).get(name).await,
        Source::ConfigMap(name) => Live::of::<ConfigMap>(client, Some(namespace)).get(name).await,
    };
    let object = read
        .or_else(|error| if error.is_denial() { Ok(None) } else { Err(error) })?
        .unwrap_or_default();
    let text = |stored: &str| match source {
        Source::Secret(_) => String::from_utf8(BASE64.decode(stored).ok()?).ok(),
        Source::ConfigMap(_) => Some(stored.to_owned()),
    };
    let data = object["data"].as_object().into_iter().flatten();
    Ok(data.filter_map(|(key, value)| Some((key.clone(), text(value.as_str()?)?))).collect())
}
