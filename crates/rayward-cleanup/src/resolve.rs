//! Reads from Kubernetes what a head's Redis settings mean.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use k8s_openapi::api::core::v1::{ConfigMap, Secret, Service};
use k8s_openapi::api::discovery::v1::EndpointSlice;
use kube::Client;
use kube::api::ListParams;
use kube_lifecycle::{ApiError, Objects};
use rayward_plan::redis::{Fetched, Location, Source, Storage, Unresolved, storage_of};
use serde_json::Value;

use crate::rules::location;

/// The most Secrets and ConfigMaps that are read for one head. Real heads need only a few.
const MOST_SOURCES: usize = 32;

/// The storage of a head pod, or `None` if it has none that outlives it. An error says why that
/// cannot be known.
pub async fn storage_of_head(
    client: &Client,
    head: &Value,
    cluster_domain: &str,
) -> Result<Option<Storage>, String> {
    let namespace = head["metadata"]["namespace"].as_str().unwrap_or_default();
    let mut fetched = Fetched::new();
    loop {
        match storage_of(head, &fetched, cluster_domain) {
            Ok(None) => return Ok(None),
            Ok(Some(storage)) => {
                return Ok(Some(Storage { location: locate(client, &storage).await, ..storage }));
            }
            Err(Unresolved::Needs(source)) if fetched.len() < MOST_SOURCES => {
                let data = fetch(client, namespace, &source).await;
                let data = data.map_err(|error| {
                    format!("cannot read a Secret or ConfigMap that the head uses: {error}")
                })?;
                fetched.insert(source, data);
            }
            Err(Unresolved::Needs(_)) => {
                return Err(format!(
                    "the head takes its settings from over {MOST_SOURCES} Secrets and ConfigMaps"
                ));
            }
            Err(Unresolved::Unknown(why)) => return Err(why),
        }
    }
}

/// Where the address leads, if it names a Service in the cluster's namespace that can be read.
async fn locate(client: &Client, storage: &Storage) -> Option<Location> {
    let (name, namespace) = (storage.own_service()?, Some(storage.namespace.as_str()));
    let service = Objects::of::<Service>(client, namespace).get(&name).await.ok()??;
    if let Some(location) = location::of_service(&service, storage.address.port) {
        return Some(location);
    }
    let params = ListParams::default().labels(&format!("kubernetes.io/service-name={name}"));
    let slices = Objects::of::<EndpointSlice>(client, namespace).list(&params).await.ok()?;
    location::of_endpoints(&service, &slices, storage.address.port)
}

/// The keys and values of a Secret or ConfigMap. One that is missing or forbidden has none.
pub(crate) async fn fetch(
    client: &Client,
    namespace: &str,
    source: &Source,
) -> Result<BTreeMap<String, String>, ApiError> {
    let read = match source {
        Source::Secret(name) => Objects::of::<Secret>(client, Some(namespace)).get(name).await,
        Source::ConfigMap(name) => {
            Objects::of::<ConfigMap>(client, Some(namespace)).get(name).await
        }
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
