//! Single requests for objects that are not watched.

use kube::api::{
    DeleteParams, GetParams, ListParams, Patch, PatchParams, PostParams, Preconditions,
};
use kube::core::{ApiResource, DynamicObject, ListMeta, ObjectMeta, Request};
use kube::{Client, Resource};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::api::{self, PAGE_DEADLINE, PAGE_SIZE};
use crate::{ApiError, json};

type ListRequest =
    fn(&Request, &ListParams) -> Result<http::Request<Vec<u8>>, kube::core::request::Error>;

/// The objects of one kind, in one namespace or in all, as JSON and with no cache.
///
/// Unlike kube's `Api`, it gives each request a deadline, reads lists page by page, survives an
/// object that does not fit a Rust type, and never logs a body.
#[derive(Clone)]
pub struct Objects {
    client: Client,
    resource: ApiResource,
    namespace: Option<String>,
}

#[derive(Deserialize)]
struct Page<'a> {
    #[serde(default)]
    metadata: ListMeta,
    #[serde(borrow)]
    items: Option<Vec<&'a RawValue>>,
}

impl Objects {
    /// The objects of `K`'s kind. `None` means all namespaces, or a cluster-wide kind.
    pub fn of<K: Resource<DynamicType = ()>>(client: &Client, namespace: Option<&str>) -> Self {
        Self::new(client, ApiResource::erase::<K>(&()), namespace)
    }

    /// The objects of a kind that is chosen at run time.
    pub fn new(client: &Client, resource: ApiResource, namespace: Option<&str>) -> Self {
        Self { client: client.clone(), resource, namespace: namespace.map(str::to_owned) }
    }

    /// Reads a path that is no object's, such as `/apis`.
    pub async fn read_path<T: DeserializeOwned>(
        client: &Client,
        path: &str,
    ) -> Result<T, ApiError> {
        let request = http::Request::get(path).body(Vec::new());
        let request = request.map_err(kube::core::request::Error::BuildRequest)?;
        Ok(serde_json::from_slice(&api::call(client, request).await?.body)?)
    }

    /// Reads one object, or gives `None` if it or its kind does not exist.
    pub async fn get(&self, name: &str) -> Result<Option<Value>, ApiError> {
        match self.send(self.at().get(name, &GetParams::default())?).await {
            Err(error) if error.is_not_found() => Ok(None),
            found => found.map(Some),
        }
    }

    /// Lists whole objects.
    pub async fn list(&self, params: &ListParams) -> Result<Vec<Value>, ApiError> {
        self.list_with(params, std::convert::identity).await
    }

    /// Lists whole objects, and keeps of each only what `keep` gives.
    pub async fn list_with<T>(
        &self,
        params: &ListParams,
        keep: impl Fn(Value) -> T,
    ) -> Result<Vec<T>, ApiError> {
        self.pages(params, Request::list, keep).await
    }

    /// Lists the objects' metadata, without `managedFields`. The server sends nothing else.
    pub async fn list_metadata(&self, params: &ListParams) -> Result<Vec<ObjectMeta>, ApiError> {
        let read = |object: Value| {
            let metadata = ObjectMeta::deserialize(&object["metadata"])?;
            Ok(ObjectMeta { managed_fields: None, ..metadata })
        };
        self.list_metadata_with(params, read).await?.into_iter().collect()
    }

    /// Lists objects that have nothing but `metadata`, and keeps of each only what `keep` gives.
    pub async fn list_metadata_with<T>(
        &self,
        params: &ListParams,
        keep: impl Fn(Value) -> T,
    ) -> Result<Vec<T>, ApiError> {
        self.pages(params, Request::list_metadata, keep).await
    }

    /// Creates an object, and gives it as it was stored.
    pub async fn create(&self, object: &Value) -> Result<Value, ApiError> {
        self.send(self.at().create(&PostParams::default(), serde_json::to_vec(object)?)?).await
    }

    /// Asks whether the server would create an object, and stores nothing.
    pub async fn dry_run_create(&self, object: &Value) -> Result<(), ApiError> {
        let params = PostParams { dry_run: true, ..PostParams::default() };
        self.send(self.at().create(&params, serde_json::to_vec(object)?)?).await.map(drop)
    }

    /// Whether the namespace is being deleted or is gone. It uses a dry-run create, so it needs
    /// RBAC to create this kind, and none to read the Namespace.
    pub async fn is_namespace_terminating(&self) -> Result<bool, ApiError> {
        match self.dry_run_create(&json!({"metadata": {"generateName": "probe-"}})).await {
            Err(error) if error.is_namespace_terminating() || error.is_namespace_gone() => Ok(true),
            result => result.map(|()| false),
        }
    }

    /// Writes a whole object, which must carry the `resourceVersion` that it replaces.
    pub async fn replace(&self, name: &str, object: &Value) -> Result<(), ApiError> {
        let body = serde_json::to_vec(object)?;
        self.send(self.at().replace(name, &PostParams::default(), body)?).await.map(drop)
    }

    /// Applies a JSON merge patch.
    pub async fn patch(&self, name: &str, patch: &Value) -> Result<(), ApiError> {
        let request = self.at().patch(name, &PatchParams::default(), &Patch::Merge(patch))?;
        self.send(request).await.map(drop)
    }

    /// Applies a JSON merge patch to a subresource such as `scale`, and gives that as it was stored.
    pub async fn patch_subresource(
        &self,
        name: &str,
        subresource: &str,
        patch: &Value,
    ) -> Result<Value, ApiError> {
        let (params, patch) = (PatchParams::default(), Patch::Merge(patch));
        self.send(self.at().patch_subresource(subresource, name, &params, &patch)?).await
    }

    /// Removes the finalizers that `is_removed` picks. It fails with a conflict if the object has
    /// changed since `metadata` was read.
    pub async fn remove_finalizers(
        &self,
        metadata: &ObjectMeta,
        is_removed: impl Fn(&str) -> bool,
    ) -> Result<(), ApiError> {
        let ObjectMeta { name, uid, resource_version, finalizers, .. } = metadata;
        let others: Vec<_> = finalizers.iter().flatten().filter(|name| !is_removed(name)).collect();
        let patch = json!({"uid": uid, "resourceVersion": resource_version, "finalizers": others});
        self.patch(name.as_deref().unwrap_or_default(), &json!({"metadata": patch})).await
    }

    /// Deletes the object with this UID, and never a later one with its name. Succeeds if it is
    /// already gone.
    pub async fn delete(&self, name: &str, uid: &str) -> Result<(), ApiError> {
        let this_one = Preconditions { uid: Some(uid.to_owned()), resource_version: None };
        let params = DeleteParams::background().preconditions(this_one);
        match api::call(&self.client, self.at().delete(name, &params)?).await {
            // A later object with this name causes a 409, but an admission webhook may answer 409 too.
            Err(error) if error.is_conflict() => match self.get(name).await? {
                Some(found) if found["metadata"]["uid"] == uid => Err(error),
                _ => Ok(()),
            },
            Err(error) if !error.is_not_found() => Err(error),
            _ => Ok(()),
        }
    }

    /// Whether RBAC denies us this verb, on one object or on all. Asking leaves no 403 in the audit
    /// log. If the server does not say, the answer is `false`.
    pub async fn is_denied(&self, verb: &str, name: Option<&str>) -> bool {
        use k8s_openapi::api::authorization::v1::SelfSubjectAccessReview;
        let attributes = json!({
            "verb": verb, "group": self.resource.group, "resource": self.resource.plural,
            "name": name, "namespace": self.namespace,
        });
        let review = json!({"spec": {"resourceAttributes": attributes}});
        let answer = Self::of::<SelfSubjectAccessReview>(&self.client, None).create(&review).await;
        answer.is_ok_and(|answer| answer["status"]["allowed"] == false)
    }

    async fn pages<T>(
        &self,
        params: &ListParams,
        request: ListRequest,
        keep: impl Fn(Value) -> T,
    ) -> Result<Vec<T>, ApiError> {
        let (mut params, mut all) = (params.clone().limit(PAGE_SIZE), Vec::new());
        loop {
            let reply =
                api::send(&self.client, request(&self.at(), &params)?, PAGE_DEADLINE).await?;
            let page: Page = serde_json::from_slice(&reply.body)?;
            for item in page.items.into_iter().flatten() {
                all.push(keep(json::parse(item.get())?));
            }
            params.continue_token = page.metadata.continue_.filter(|token| !token.is_empty());
            if params.continue_token.is_none() {
                return Ok(all);
            }
        }
    }

    fn at(&self) -> Request {
        Request::new(DynamicObject::url_path(&self.resource, self.namespace.as_deref()))
    }

    async fn send(&self, request: http::Request<Vec<u8>>) -> Result<Value, ApiError> {
        Ok(serde_json::from_slice(&api::call(&self.client, request).await?.body)?)
    }
}
