//! Single requests for one kind, each under a deadline.
//!
//! kube's typed `Api` sets no deadline, fails a whole list over one object, logs bodies that it
//! cannot decode, and hides warnings. So requests are built and sent by kube, but read here.

use std::time::Duration;

use bytes::Bytes;
use http::header::{ACCEPT, ACCEPT_ENCODING, CONTENT_TYPE, HeaderValue, RETRY_AFTER, WARNING};
use kube::api::{GetParams, ListParams, Patch, PatchParams, PostParams};
use kube::client::Body;
use kube::core::params::WatchParams;
use kube::core::{ApiResource, DynamicObject, ObjectMeta, PartialObjectMeta, Request, Status};
use kube::{Client, Resource};
use serde_json::Value;

use crate::encoding::Encoding;
use crate::{ApiError, Kind, Object, Objects, protobuf};

pub(crate) const CALL_DEADLINE: Duration = Duration::from_secs(20);
pub(crate) const PAGE_DEADLINE: Duration = Duration::from_mins(1);
/// How many seconds one request may wait in all because of `Retry-After`.
const LONGEST_BACKOFF: u64 = 10;
pub(crate) const PAGE_SIZE: u32 = 500;

/// The part of an object that a patch is addressed to.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Part {
    Main,
    Status,
}

pub(crate) struct Api<K> {
    client: Client,
    pub(crate) resource: ApiResource,
    pub(crate) encoding: Encoding<K>,
}

/// The result of a list: every object that matched, at one `resourceVersion`.
pub(crate) struct Listing<K> {
    pub(crate) objects: Vec<Object<K>>,
    pub(crate) version: String,
}

pub(crate) struct Reply {
    pub(crate) body: Bytes,
    warnings: Vec<String>,
}

impl<K: Kind> Api<K> {
    pub(crate) fn new(client: Client, resource: ApiResource, encoding: Encoding<K>) -> Self {
        Self { client, resource, encoding }
    }

    pub(crate) async fn get(
        &self,
        namespace: Option<&str>,
        name: &str,
    ) -> Result<Object<K>, ApiError> {
        let request = self.at(namespace).get(name, &GetParams::default())?;
        self.encoding.object(&self.call(request).await?.body)
    }

    pub(crate) async fn list(
        &self,
        namespace: Option<&str>,
        labels: Option<&str>,
    ) -> Result<Listing<K>, ApiError> {
        let mut params = ListParams::default().limit(PAGE_SIZE);
        params.label_selector = labels.map(str::to_owned);
        let mut objects = Vec::new();
        loop {
            let request = match self.encoding {
                Encoding::Metadata => self.at(namespace).list_metadata(&params)?,
                _ => self.shaped(self.at(namespace).list(&params)?),
            };
            let reply = send(&self.client, request, PAGE_DEADLINE).await?;
            let page = self.encoding.page(&reply.body, &self.resource.kind)?;
            objects.extend(page.objects);
            params.continue_token = page.continuation;
            if params.continue_token.is_none() {
                return Ok(Listing { objects, version: page.version.unwrap_or_default() });
            }
        }
    }

    /// Asks the API server for its current `resourceVersion`.
    pub(crate) async fn latest_version(
        &self,
        namespace: Option<&str>,
    ) -> Result<Option<String>, ApiError> {
        let request = self.at(namespace).list_metadata(&ListParams::default().limit(1))?;
        let reply = call(&self.client, request).await?;
        let page =
            Encoding::<PartialObjectMeta>::Metadata.page(&reply.body, &self.resource.kind)?;
        Ok(page.version)
    }

    /// Opens a stream of changes.
    pub(crate) async fn watch(
        &self,
        namespace: Option<&str>,
        params: &WatchParams,
        since: &str,
    ) -> Result<http::Response<Body>, ApiError> {
        let mut request = self.shaped(self.at(namespace).watch(params, since)?);
        // Kubernetes 1.37 compresses watches in a form that kube cannot read.
        request.headers_mut().insert(ACCEPT_ENCODING, HeaderValue::from_static("identity"));
        within(CALL_DEADLINE, open(&self.client, request)).await
    }

    /// Creates an object. Returns it as stored, with the server's warnings, such as for dropped fields.
    pub(crate) async fn create(
        &self,
        namespace: Option<&str>,
        json: Vec<u8>,
    ) -> Result<(Object<K>, Vec<String>), ApiError> {
        // Warnings for unknown fields are the server's default: `fieldValidation=Warn`.
        let reply = self.call(self.at(namespace).create(&PostParams::default(), json)?).await?;
        Ok((self.encoding.object(&reply.body)?, reply.warnings))
    }

    pub(crate) async fn replace(
        &self,
        namespace: Option<&str>,
        name: &str,
        object: &Value,
    ) -> Result<Object<K>, ApiError> {
        let request = self.at(namespace).replace(
            name,
            &PostParams::default(),
            serde_json::to_vec(object)?,
        )?;
        self.encoding.object(&self.call(request).await?.body)
    }

    pub(crate) async fn json_patch(
        &self,
        object: &Object<K>,
        steps: &Value,
    ) -> Result<Object<K>, ApiError> {
        // kube's own JSON patch needs another crate, and differs only in this header.
        let mut request = self.at(object.namespace()).patch(
            object.name(),
            &PatchParams::default(),
            &Patch::Merge(steps),
        )?;
        request
            .headers_mut()
            .insert(CONTENT_TYPE, HeaderValue::from_static("application/json-patch+json"));
        self.encoding.object(&self.call(request).await?.body)
    }

    pub(crate) async fn patch(
        &self,
        object: &Object<K>,
        part: Part,
        patch: &Value,
    ) -> Result<Object<K>, ApiError> {
        let (at, params, patch) =
            (self.at(object.namespace()), PatchParams::default(), Patch::Merge(patch));
        let request = match part {
            Part::Main => at.patch(object.name(), &params, &patch)?,
            Part::Status => at.patch_subresource("status", object.name(), &params, &patch)?,
        };
        self.encoding.object(&self.call(request).await?.body)
    }

    pub(crate) async fn evict(&self, pod: &Object<K>) -> Result<(), ApiError> {
        let eviction = serde_json::json!({
            "apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod.name()},
            "deleteOptions": {"preconditions": {"uid": pod.uid().as_str()}},
        });
        let (params, body) = (PostParams::default(), serde_json::to_vec(&eviction)?);
        let request =
            self.at(pod.namespace()).create_subresource("eviction", pod.name(), &params, body)?;
        call(&self.client, request).await.map(drop)
    }

    /// Creates or updates an object by server-side apply, and takes over the fields that conflict.
    pub(crate) async fn apply(
        &self,
        meta: &ObjectMeta,
        manager: &str,
        object: &Value,
    ) -> Result<Object<K>, ApiError> {
        let (name, params) =
            (meta.name.as_deref().unwrap_or_default(), PatchParams::apply(manager).force());
        let request =
            self.at(meta.namespace.as_deref()).patch(name, &params, &Patch::Apply(object))?;
        self.encoding.object(&self.call(request).await?.body)
    }

    /// The same kind as untyped JSON.
    pub(crate) fn objects(&self, namespace: Option<&str>) -> Objects {
        Objects::new(&self.client, self.resource.clone(), namespace)
    }

    fn at(&self, namespace: Option<&str>) -> Request {
        Request::new(DynamicObject::url_path(&self.resource, namespace))
    }

    fn shaped(&self, mut request: http::Request<Vec<u8>>) -> http::Request<Vec<u8>> {
        request.headers_mut().insert(ACCEPT, self.encoding.media_types());
        request
    }

    async fn call(&self, request: http::Request<Vec<u8>>) -> Result<Reply, ApiError> {
        call(&self.client, self.shaped(request)).await
    }
}

/// Sends one request under the usual deadline.
pub(crate) async fn call(
    client: &Client,
    request: http::Request<Vec<u8>>,
) -> Result<Reply, ApiError> {
    send(client, request, CALL_DEADLINE).await
}

pub(crate) async fn send(
    client: &Client,
    request: http::Request<Vec<u8>>,
    deadline: Duration,
) -> Result<Reply, ApiError> {
    within(deadline, async {
        let (head, body) = open(client, request).await?.into_parts();
        let warnings = head.headers.get_all(WARNING).iter().filter_map(warning_text).collect();
        Ok(Reply { body: body.collect_bytes().await?, warnings })
    })
    .await
}

/// Sends a request, and returns a successful response before its body has been read.
///
/// A request that got 429 was not applied, so it is sent again when `Retry-After` says.
async fn open(
    client: &Client,
    request: http::Request<Vec<u8>>,
) -> Result<http::Response<Body>, ApiError> {
    let (request, mut waited) = (request.map(Bytes::from), 0_u64);
    loop {
        let response = client.send(request.clone().map(Body::from)).await?;
        let code = response.status();
        if code.is_success() {
            return Ok(response);
        }
        let pause =
            response.headers().get(RETRY_AFTER).and_then(|it| it.to_str().ok()?.parse().ok());
        let pause = pause.filter(|_| code == http::StatusCode::TOO_MANY_REQUESTS);
        match pause.map(|seconds: u64| seconds.max(1)) {
            Some(seconds) if waited.saturating_add(seconds) <= LONGEST_BACKOFF => {
                drop(response);
                waited += seconds;
                tokio::time::sleep(Duration::from_secs(seconds)).await;
            }
            _ => return Err(decode_error(code, &response.into_body().collect_bytes().await?)),
        }
    }
}

async fn within<T>(
    deadline: Duration,
    call: impl Future<Output = Result<T, ApiError>>,
) -> Result<T, ApiError> {
    tokio::time::timeout(deadline, call).await.unwrap_or(Err(ApiError::TimedOut(deadline)))
}

/// Turns an error response into an [`ApiError`]. A proxy in front of the API server may send any
/// body, so the HTTP status code is what counts.
fn decode_error(code: http::StatusCode, body: &Bytes) -> ApiError {
    let status = protobuf::decode_error(body).ok().or_else(|| serde_json::from_slice(body).ok());
    let status = status.filter(|status| !status.message.is_empty());
    let status =
        status.unwrap_or_else(|| Status::failure(&format!("the API server answered {code}"), ""));
    ApiError::Refused(status.with_code(code.as_u16()).boxed())
}

/// Reads the text of a header such as `299 - "unknown field \"spec.x\""`.
fn warning_text(header: &HeaderValue) -> Option<String> {
    let header = String::from_utf8_lossy(header.as_bytes());
    serde_json::from_str(header.strip_prefix("299 - ")?).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn warnings_are_unquoted() {
        let header = HeaderValue::from_static(r#"299 - "unknown field \"spec.x\"""#);
        assert_eq!(warning_text(&header).as_deref(), Some(r#"unknown field "spec.x""#));
    }

    #[test]
    fn an_error_page_from_a_proxy_is_reported_by_its_code() {
        let error = decode_error(http::StatusCode::BAD_GATEWAY, &"<html>oops</html>".into());
        assert_eq!(error.to_string(), "the API server answered 502 Bad Gateway");
        assert!(error.may_have_applied());
    }
}
