//! The sandbox, as a trial sees it from inside.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use futures::{StreamExt, TryStreamExt, stream};
use http::{Method, Request, header};
use kube::Client;
use rayward_sandbox::Access;
use serde_json::{Value, json};

/// Requests at a time. More gain nothing, since the API server is then the limit.
const PARALLEL: usize = 32;
/// Only bounds a failure.
const PATIENCE: Duration = Duration::from_hours(1);

pub(crate) struct Site {
    pub(crate) access: Access,
    pub(crate) client: Client,
}

impl Site {
    pub(crate) async fn open() -> Result<Self> {
        let kubeconfig = std::env::var_os("KUBECONFIG").context("this runs only in a sandbox")?;
        let access = Access::open(std::env::current_exe()?, Path::new(&kubeconfig)).await?;
        Ok(Self { client: access.client()?, access })
    }

    pub(crate) fn operator_log(&self) -> PathBuf {
        self.access.log_folder().join("operator.log")
    }

    pub(crate) fn end_of_log(&self) -> String {
        let log = std::fs::read_to_string(self.operator_log()).unwrap_or_default();
        log[log.floor_char_boundary(log.len().saturating_sub(3000))..].to_owned()
    }

    /// The namespace of each write that the operator has made or tried, other than to its Lease.
    pub(crate) fn writes(&self) -> Result<Vec<String>> {
        let log = std::fs::read_to_string(self.access.audit_log())?;
        let lines = log.lines().filter(|line| line.contains(r#""username":"admin""#));
        let entries = lines.filter_map(|line| serde_json::from_str::<Value>(line).ok());
        // This program is the same user, but names no agent.
        let writes = entries
            .filter(|it| it["userAgent"].is_string() && it["objectRef"]["resource"] != "leases");
        Ok(writes.map(|it| text(&it["objectRef"]["namespace"]).to_owned()).collect())
    }

    /// The CPU time that the API server has used.
    pub(crate) async fn server_cpu(&self) -> Result<Duration> {
        let metrics = self.client.request_text(Request::get("/metrics").body(Vec::new())?).await?;
        let seconds = metrics.lines().find_map(|it| it.strip_prefix("process_cpu_seconds_total "));
        Ok(Duration::from_secs_f64(seconds.context("the server has no CPU metric")?.parse()?))
    }

    /// Makes a namespace in which pods can be created.
    pub(crate) async fn namespace(&self, name: &str) -> Result<()> {
        self.send(Method::POST, "/api/v1/namespaces", Some(&json!({"metadata": {"name": name}})))
            .await?;
        let accounts = path("v1", "ServiceAccount", Some(name));
        until("a ServiceAccount", async || Ok(!self.list(&accounts).await?.is_empty())).await
    }

    pub(crate) async fn create(&self, namespace: &str, object: &Value) -> Result<Value> {
        let path = path(text(&object["apiVersion"]), text(&object["kind"]), Some(namespace));
        Ok(self.send(Method::POST, &path, Some(object)).await?)
    }

    /// Merges a change into an object, or into its status if that is what changes, unless it has gone.
    pub(crate) async fn patch(&self, object: &Value, change: &Value) -> Result<()> {
        let (name, namespace) =
            (text(&object["metadata"]["name"]), object["metadata"]["namespace"].as_str());
        let all = path(text(&object["apiVersion"]), text(&object["kind"]), namespace);
        let part = if change["status"].is_null() { "" } else { "/status" };
        unless_missing(self.send(Method::PATCH, &format!("{all}/{name}{part}"), Some(change)).await)
            .map(drop)
    }

    pub(crate) async fn delete(&self, path: &str) -> Result<()> {
        unless_missing(self.send(Method::DELETE, path, None).await).map(drop)
    }

    /// A kind that the server lacks has no objects.
    pub(crate) async fn list(&self, path: &str) -> Result<Vec<Value>> {
        let mut list = unless_missing(self.send(Method::GET, path, None).await)?;
        Ok(if let Some(items) = list["items"].as_array_mut() {
            std::mem::take(items)
        } else {
            Vec::new()
        })
    }

    async fn send(&self, method: Method, path: &str, body: Option<&Value>) -> kube::Result<Value> {
        let kind = if method == Method::PATCH {
            "application/merge-patch+json"
        } else {
            "application/json"
        };
        let request =
            Request::builder().method(method).uri(path).header(header::CONTENT_TYPE, kind);
        let body = body.map(Value::to_string).unwrap_or_default().into_bytes();
        self.client.request(request.body(body).map_err(kube::Error::HttpError)?).await
    }
}

fn unless_missing(answer: kube::Result<Value>) -> Result<Value> {
    match answer {
        Err(kube::Error::Api(status)) if status.code == 404 => Ok(Value::Null),
        answer => Ok(answer?),
    }
}

/// Where the objects of a kind are, in one namespace or in all.
pub(crate) fn path(api_version: &str, kind: &str, namespace: Option<&str>) -> String {
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    let resource =
        kube::core::ApiResource::from_gvk(&kube::core::GroupVersionKind::gvk(group, version, kind));
    <kube::core::DynamicObject as kube::Resource>::url_path(&resource, namespace)
}

pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Does the work for each item, as many at a time as the API server can use.
pub(crate) async fn for_each<T>(
    items: impl IntoIterator<Item = T>,
    work: impl AsyncFn(T) -> Result<()>,
) -> Result<()> {
    stream::iter(items).map(|item| work(item)).buffer_unordered(PARALLEL).try_collect().await
}

/// Polls until the probe holds: often at first, and then at a hundredth of the time that has passed.
pub(crate) async fn until(what: &str, mut probe: impl AsyncFnMut() -> Result<bool>) -> Result<()> {
    let began = Instant::now();
    while !probe().await? {
        ensure!(began.elapsed() < PATIENCE, "gave up waiting for {what}");
        tokio::time::sleep(
            (began.elapsed() / 100).clamp(Duration::from_millis(5), Duration::from_secs(1)),
        )
        .await;
    }
    Ok(())
}
