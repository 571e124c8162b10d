//! The Secrets and ConfigMaps that environments and volumes draw on.

use std::{collections::BTreeMap, fmt};

use anyhow::{Context, Result};
use k8s_openapi::api::core::v1::{ConfigMap, Secret};
use kube::{Api, ResourceExt};

use super::LocalPod;

pub(super) type Data = BTreeMap<String, Vec<u8>>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Source {
    Secret(String),
    ConfigMap(String),
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Secret(name) => write!(f, "secret {name:?}"),
            Self::ConfigMap(name) => write!(f, "configmap {name:?}"),
        }
    }
}

/// Those that exist, out of some that were asked for.
#[derive(Default)]
pub(super) struct Sources(pub(super) BTreeMap<Source, Data>);

impl Sources {
    pub(super) async fn fetch(pod: &LocalPod, wanted: Vec<Source>) -> Result<Self> {
        let (client, namespace) = (&pod.cluster.client, pod.object.namespace().unwrap_or_default());
        let mut found = BTreeMap::new();
        for source in wanted {
            let data: Option<Data> = match &source {
                Source::Secret(name) => {
                    (Api::<Secret>::namespaced(client.clone(), &namespace).get_opt(name).await?)
                        .map(|secret| {
                            secret
                                .data
                                .into_iter()
                                .flatten()
                                .map(|(key, value)| (key, value.0))
                                .collect()
                        })
                }
                Source::ConfigMap(name) => {
                    (Api::<ConfigMap>::namespaced(client.clone(), &namespace).get_opt(name).await?)
                        .map(|map| {
                            let text = map
                                .data
                                .into_iter()
                                .flatten()
                                .map(|(key, value)| (key, value.into_bytes()));
                            text.chain(
                                map.binary_data
                                    .into_iter()
                                    .flatten()
                                    .map(|(key, value)| (key, value.0)),
                            )
                            .collect()
                        })
                }
            };
            found.extend(data.map(|data| (source, data)));
        }
        Ok(Self(found))
    }

    /// `None` only where `optional` allows it.
    pub(super) fn all(&self, source: &Source, optional: Option<bool>) -> Result<Option<&Data>> {
        match self.0.get(source) {
            None if optional == Some(true) => Ok(None),
            data => data.map(Some).with_context(|| format!("{source} not found")),
        }
    }

    /// `None` only where `optional` allows it.
    pub(super) fn key(
        &self,
        source: &Source,
        key: &str,
        optional: Option<bool>,
    ) -> Result<Option<&Vec<u8>>> {
        match self.all(source, optional)?.and_then(|data| data.get(key)) {
            None if optional == Some(true) => Ok(None),
            value => {
                value.map(Some).with_context(|| format!("couldn't find key {key} in {source}"))
            }
        }
    }
}
