//! Clients for the API server.

use std::sync::Arc;

use http::header::{HeaderValue, USER_AGENT};
use kube::client::Body;
use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::core::Request;
use kube::{Client, Config};
use tokio::time::Instant;
use tower::BoxError;

use crate::lease::Fence;
use crate::metrics::Metrics;
use crate::throttle::{self, Throttle};
use crate::{ClusterArgs, Error, api};

impl ClusterArgs {
    /// Makes a client that names itself `agent`, and checks that the server answers.
    ///
    /// Unlike kube's default client, it never repeats a request by itself: a create that was
    /// answered with 504 may have been applied.
    pub async fn connect(&self, agent: &str) -> Result<Client, Error> {
        let mut config = self.configure().await.map_err(misconfigured)?;
        config.default_retry = false;
        config.headers.extend(HeaderValue::from_str(agent).map(|agent| (USER_AGENT, agent)));
        let url = config.cluster_url.to_string();
        let client = Client::try_from(config).map_err(misconfigured)?;
        let greet = async {
            api::call(&client, Request::new("").get("api", &kube::api::GetParams::default())?).await
        };
        greet.await.map_err(|cause| Error::Unusable { url, cause })?;
        Ok(client)
    }

    async fn configure(&self) -> Result<Config, BoxError> {
        let options =
            KubeConfigOptions { context: self.context.clone(), ..KubeConfigOptions::default() };
        Ok(match (&self.kubeconfig, &self.context) {
            (Some(path), _) => {
                Config::from_custom_kubeconfig(Kubeconfig::read_from(path)?, &options).await?
            }
            (None, Some(_)) => Config::from_kubeconfig(&options).await?,
            (None, None) => Config::infer().await?,
        })
    }
}

/// After its first line, a YAML error quotes the file, tokens and all.
fn misconfigured(error: impl std::fmt::Display) -> Error {
    Error::Configuration(error.to_string().lines().next().unwrap_or_default().to_owned())
}

/// A client whose requests are counted.
pub(crate) fn counted(client: Client, metrics: Arc<Metrics>) -> Client {
    let namespace = client.default_namespace().to_owned();
    let send = move |request: http::Request<Body>| {
        let (client, metrics) = (client.clone(), metrics.clone());
        async move {
            let (method, began) = (request.method().clone(), Instant::now());
            let response = client.send(request).await;
            let code = response.as_ref().ok().map(http::Response::status);
            metrics.count_request(&method, code, began.elapsed());
            response
        }
    };
    Client::new(tower::service_fn(send), namespace)
}

/// A client whose requests wait for the throttle, if there is one.
pub(crate) fn throttled(
    client: Client,
    throttle: Option<Arc<Throttle>>,
    metrics: Arc<Metrics>,
) -> Client {
    let Some(throttle) = throttle else { return client };
    let namespace = client.default_namespace().to_owned();
    let send = move |request: http::Request<Body>| {
        let (client, throttle, metrics) = (client.clone(), throttle.clone(), metrics.clone());
        async move {
            if !throttle::is_exempt(request.uri()) {
                let began = Instant::now();
                throttle.admit().await;
                metrics.throttled.inc_by(began.elapsed().as_secs_f64());
            }
            client.send(request).await
        }
    };
    Client::new(tower::service_fn(send), namespace)
}

/// A client that refuses to write once the Lease may have passed to someone else, even if this
/// process was frozen and has yet to find out.
pub(crate) fn fenced(client: Client, fence: Fence) -> Client {
    let namespace = client.default_namespace().to_owned();
    let send = move |request: http::Request<Body>| {
        let (client, fence) = (client.clone(), fence.clone());
        async move {
            if !request.method().is_safe() && !fence.is_open() {
                return Err(BoxError::from("this replica is no longer the leader"));
            }
            Ok(client.send(request).await?)
        }
    };
    Client::new(tower::service_fn(send), namespace)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_broken_kubeconfig_is_located_but_not_quoted() {
        let error =
            Kubeconfig::from_yaml("users:\n- name: a\n  user:\n\ttoken: hunter2\n").unwrap_err();
        let message = misconfigured(error).to_string();
        assert!(message.contains("line 4") && !message.contains("hunter2"), "{message}");
    }
}
