//! Lists, deletes and patches the objects in the namespaces that are drained.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use k8s_openapi::api::core::v1::Pod;
use kube::api::{
    ApiResource, DeleteParams, DynamicObject, GroupVersionKind, ListParams, Patch, PatchParams,
    Preconditions,
};
use kube::{Api, Client};
use rayward_api::keys;
use serde_json::json;

use super::choice::{Choice, Item, Kind};

const DEADLINE: Duration = Duration::from_secs(20);
const PAGE_SIZE: u32 = 500;

pub(super) struct Scope {
    pub(super) client: Client,
    /// Nothing stands for all of them.
    pub(super) namespaces: Vec<Option<String>>,
}

impl Scope {
    /// Leaves out, and names, the namespaces that are forbidden, as one is whose Roles went with it.
    pub(super) async fn open(
        client: Client,
        mut wanted: Vec<Option<String>>,
    ) -> Result<(Self, Vec<String>)> {
        wanted.sort();
        wanted.dedup();
        let (mut scope, mut refusals) = (Self { client, namespaces: Vec::new() }, Vec::new());
        for namespace in wanted {
            match scope.list_in(Kind::RayCluster, namespace.as_deref(), None).await {
                Err(error) if code(&error) == Some(403) => refusals.push(format!("{error:#}")),
                listed => scope.namespaces.push(listed.map(|_| namespace)?),
            }
        }
        if scope.namespaces.is_empty() {
            bail!("{}", refusals.join("; "));
        }
        Ok((scope, refusals))
    }

    pub(super) fn holds(&self, namespace: &str) -> bool {
        self.namespaces.iter().any(|it| it.as_deref().is_none_or(|it| it == namespace))
    }

    pub(super) async fn choose(&self, selector: Option<&str>) -> Result<Choice> {
        let selected: Option<HashSet<_>> = match selector {
            Some(_) => Some(self.list(selector).await?.iter().map(|it| it.uid().into()).collect()),
            None => None,
        };
        Ok(Choice::of(self.list(None).await?, selected.as_ref()))
    }

    /// The Ray objects, parents first. Children are read first, so that none is seen without its parent.
    pub(super) async fn list(&self, selector: Option<&str>) -> Result<Vec<Item>> {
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
        let (api, mut items) = (self.api(kind, namespace), Vec::new());
        let mut params = ListParams::default().limit(PAGE_SIZE);
        params.label_selector = selector.map(str::to_owned);
        loop {
            let page = match call(api.list_metadata(&params)).await {
                // Its CRD is not installed.
                Err(error) if code(&error) == Some(404) => return Ok(items),
                page => page.with_context(|| {
                    let place = namespace.unwrap_or("all namespaces");
                    format!("cannot list the {}s in {place}", kind.name())
                })?,
            };
            items.extend(page.items.into_iter().map(|it| Item { kind, meta: it.metadata }));
            params.continue_token = page.metadata.continue_.filter(|token| !token.is_empty());
            if params.continue_token.is_none() {
                return Ok(items);
            }
        }
    }

    /// Deletes this object, and never a successor with its name.
    pub(super) async fn delete(&self, item: &Item) -> Result<()> {
        let this = Preconditions { uid: item.meta.uid.clone(), resource_version: None };
        let params = DeleteParams::background().preconditions(this);
        match call(self.api(item.kind, Some(item.namespace())).delete(item.name(), &params)).await {
            Err(error) if !matches!(code(&error), Some(404 | 409)) => Err(error),
            _ => Ok(()),
        }
    }

    /// Fails if the object has changed since it was listed.
    pub(super) async fn set_finalizers(&self, item: &Item, finalizers: &[&String]) -> Result<()> {
        let version = &item.meta.resource_version;
        let patch = json!({"metadata": {"resourceVersion": version, "finalizers": finalizers}});
        let api = self.api(item.kind, Some(item.namespace()));
        call(api.patch_metadata(item.name(), &PatchParams::default(), &Patch::Merge(patch)))
            .await
            .map(drop)
    }

    fn api(&self, kind: Kind, namespace: Option<&str>) -> Api<DynamicObject> {
        let resource = match kind {
            Kind::Pod => ApiResource::erase::<Pod>(&()),
            _ => ApiResource::from_gvk(&GroupVersionKind::gvk("ray.io", "v1", kind.name())),
        };
        match namespace {
            Some(namespace) => Api::namespaced_with(self.client.clone(), namespace, &resource),
            None => Api::all_with(self.client.clone(), &resource),
        }
    }
}

/// The API server's own words, without kube's dump of the whole answer.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
struct Refusal {
    code: u16,
    message: String,
    /// In the plural, as in a path.
    resource: Option<String>,
}

/// One request, under a deadline.
pub(super) async fn call<T>(request: impl Future<Output = kube::Result<T>>) -> Result<T> {
    let answer = tokio::time::timeout(DEADLINE, request).await.ok();
    answer.context("the API server does not answer")?.map_err(|error| match error {
        kube::Error::Api(it) => {
            let resource = it.details.map(|details| details.kind);
            Refusal { code: it.code, message: it.message, resource }.into()
        }
        other => other.into(),
    })
}

pub(super) fn code(error: &anyhow::Error) -> Option<u16> {
    error.downcast_ref::<Refusal>().map(|refusal| refusal.code)
}

/// A namespace that was forced away leaves objects that no write reaches.
pub(super) fn is_namespace_gone(error: &anyhow::Error) -> bool {
    let refusal = error.downcast_ref::<Refusal>();
    refusal.is_some_and(|it| it.code == 404 && it.resource.as_deref() == Some("namespaces"))
}
