//! Lists the objects in the namespaces that are drained.

use std::collections::HashSet;

use anyhow::{Context, Result, bail};
use k8s_openapi::api::core::v1::Pod;
use kube::Client;
use kube::api::{ApiResource, GroupVersionKind, ListParams};
use kube_lifecycle::{ApiError, Objects};
use rayward_api::keys;

use super::choice::{Choice, Item, Kind};

/// A scope is the set of namespaces that are drained.
pub struct Scope {
    pub(super) client: Client,
    /// The namespaces, where `None` means all of them.
    pub(super) namespaces: Vec<Option<String>>,
}

impl Scope {
    /// Opens the wanted namespaces, where `None` stands for all of them.
    /// Leaves out, and names, the namespaces that are forbidden, as one is whose Roles went with it.
    pub async fn open(
        client: Client,
        mut wanted: Vec<Option<String>>,
    ) -> Result<(Self, Vec<String>)> {
        wanted.sort();
        wanted.dedup();
        let (mut scope, mut forbidden) = (Self { client, namespaces: Vec::new() }, Vec::new());
        for namespace in wanted {
            match scope.list_in(Kind::RayCluster, namespace.as_deref(), None).await {
                Err(error) if code(&error) == Some(403) => forbidden.push(format!("{error:#}")),
                listed => scope.namespaces.push(listed.map(|_| namespace)?),
            }
        }
        if scope.namespaces.is_empty() {
            bail!("{}", forbidden.join("; "));
        }
        Ok((scope, forbidden))
    }

    pub(super) fn holds(&self, namespace: &str) -> bool {
        self.namespaces.iter().any(|it| it.as_deref().is_none_or(|it| it == namespace))
    }

    /// Decides which objects a label selector deletes, and which it spares.
    pub async fn choose(&self, selector: Option<&str>) -> Result<Choice> {
        let selected: Option<HashSet<_>> = match selector {
            Some(_) => Some(self.list(selector).await?.iter().map(|it| it.uid().into()).collect()),
            None => None,
        };
        Ok(Choice::of(self.list(None).await?, selected.as_ref()))
    }

    /// Lists the Ray objects, parents first. Children are read first, so that none is seen without its parent.
    pub async fn list(&self, selector: Option<&str>) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        for kind in Kind::RAY.into_iter().rev() {
            items.extend(self.list_kind(kind, selector).await?);
        }
        items.sort_by_key(|item| item.kind);
        Ok(items)
    }

    pub(super) async fn ray_pods(&self) -> Result<Vec<Item>> {
        self.list_kind(Kind::Pod, Some(keys::CLUSTER)).await
    }

    async fn list_kind(&self, kind: Kind, selector: Option<&str>) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        for namespace in &self.namespaces {
            items.extend(self.list_in(kind, namespace.as_deref(), selector).await?);
        }
        Ok(items)
    }

    pub(super) async fn list_in(
        &self,
        kind: Kind,
        namespace: Option<&str>,
        selector: Option<&str>,
    ) -> Result<Vec<Item>> {
        let params =
            ListParams { label_selector: selector.map(str::to_owned), ..ListParams::default() };
        match self.objects(kind, namespace).list_metadata(&params).await {
            // Its CRD is not installed.
            Err(error) if error.is_not_found() => Ok(Vec::new()),
            listed => {
                let place = namespace.unwrap_or("all namespaces");
                let all = listed
                    .with_context(|| format!("cannot list the {}s in {place}", kind.name()))?;
                Ok(all.into_iter().map(|meta| Item { kind, meta }).collect())
            }
        }
    }

    /// The objects of an item's kind in its namespace.
    pub(super) fn beside(&self, item: &Item) -> Objects {
        self.objects(item.kind, Some(item.namespace()))
    }

    fn objects(&self, kind: Kind, namespace: Option<&str>) -> Objects {
        let resource = match kind {
            Kind::Pod => ApiResource::erase::<Pod>(&()),
            _ => ApiResource::from_gvk(&GroupVersionKind::gvk("ray.io", "v1", kind.name())),
        };
        Objects::new(&self.client, resource, namespace)
    }
}

/// Returns the HTTP status code, if the cause is an API error.
pub fn code(error: &anyhow::Error) -> Option<u16> {
    error.downcast_ref::<ApiError>()?.code()
}
