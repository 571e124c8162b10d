//! Single requests for objects that are not watched, as JSON and under a deadline.

use std::time::Duration;

use kube::api::{
    DeleteParams, GetParams, ListParams, Patch, PatchParams, PostParams, Preconditions,
};
use kube::core::Request;
use kube::{Client, Resource};
use kube_lifecycle::ApiError;
use serde_json::Value;

const DEADLINE: Duration = Duration::from_secs(10);

/// The objects of one kind in one namespace.
pub struct Live<'a> {
    client: &'a Client,
    at: Request,
}

impl<'a> Live<'a> {
    pub fn of<K: Resource<DynamicType = ()>>(client: &'a Client, namespace: Option<&str>) -> Self {
        Self::at(client, K::url_path(&(), namespace))
    }

    /// For a kind that has no Rust type here.
    pub fn at(client: &'a Client, path: String) -> Self {
        Self { client, at: Request::new(path) }
    }

    pub async fn get(&self, name: &str) -> Result<Option<Value>, ApiError> {
        match self.send(self.at.get(name, &GetParams::default())?).await {
            Err(error) if error.is_not_found() => Ok(None),
            found => found.map(Some),
        }
    }

    pub async fn list(&self, params: &ListParams) -> Result<Vec<Value>, ApiError> {
        let mut list = self.send(self.at.list(params)?).await?;
        Ok(list["items"].as_array_mut().map(std::mem::take).unwrap_or_default())
    }

    pub async fn create(&self, object: &Value) -> Result<Value, ApiError> {
        self.send(self.at.create(&PostParams::default(), serde_json::to_vec(object)?)?).await
    }

    /// Asks whether the server would create the object, and stores nothing.
    pub async fn rehearse(&self, object: &Value) -> Result<(), ApiError> {
        let params = PostParams { dry_run: true, ..PostParams::default() };
        self.send(self.at.create(&params, serde_json::to_vec(object)?)?).await.map(drop)
    }

    pub(crate) async fn replace(&self, name: &str, object: &Value) -> Result<(), ApiError> {
        let request = self.at.replace(name, &PostParams::default(), serde_json::to_vec(object)?)?;
        self.send(request).await.map(drop)
    }

    pub async fn patch(&self, name: &str, patch: &Value) -> Result<(), ApiError> {
        self.send(self.at.patch(name, &PatchParams::default(), &Patch::Merge(patch))?)
            .await
            .map(drop)
    }

    /// Deletes this object, and never a successor with its name.
    pub async fn delete(&self, object: &Value) -> Result<(), ApiError> {
        let (name, uid) = (object["metadata"]["name"].as_str(), object["metadata"]["uid"].as_str());
        let params = DeleteParams::background()
            .preconditions(Preconditions { uid: uid.map(str::to_owned), resource_version: None });
        let name = name.unwrap_or_default();
        match self.send(self.at.delete(name, &params)?).await {
            // That is what a successor causes, but admission may answer so too.
            Err(error) if error.is_conflict() => match self.get(name).await? {
                Some(found) if found["metadata"]["uid"].as_str() == uid => Err(error),
                _ => Ok(()),
            },
            Err(error) if !error.is_not_found() => Err(error),
            _ => Ok(()),
        }
    }

    /// Decoded here, since kube would log a body that it cannot decode.
    async fn send(&self, request: http::Request<Vec<u8>>) -> Result<Value, ApiError> {
        let text = tokio::time::timeout(DEADLINE, self.client.request_text(request)).await;
        Ok(serde_json::from_str(&text.map_err(|_| ApiError::TimedOut(DEADLINE))??)?)
    }
}
