//! Clients for the API server.

mod renewal;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use http::header::{HeaderValue, USER_AGENT};
use kube::client::Body;
use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::core::Request;
use kube::{Client, Config};
use tokio::time::Instant;
use tower::BoxError;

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
        let mut client = Client::try_from(config.clone()).map_err(misconfigured)?;
        if config.auth_info.exec.is_some() {
            client = renewal::renewing(client, config);
        }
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

/// Makes clients whose requests are throttled, fenced and counted. That is one layer, since each
/// `Client` that a request passes costs it a queue and a task.
#[derive(Clone)]
pub(crate) struct Uplink {
    pub(crate) client: Client,
    pub(crate) throttle: Option<Arc<Throttle>>,
    pub(crate) metrics: Arc<Metrics>,
}

impl Uplink {
    pub(crate) fn unfenced(&self) -> Client {
        self.fenced(|| true)
    }

    /// For the Lease, which no backlog may cost.
    pub(crate) fn unthrottled(&self) -> Client {
        Self { throttle: None, ..self.clone() }.unfenced()
    }

    /// A client that asks before each write, even if this process was frozen and has yet to find out.
    pub(crate) fn fenced(&self, may_write: impl Fn() -> bool + Send + Sync + 'static) -> Client {
        let shared = Arc::new((self.clone(), may_write));
        let send = move |request: http::Request<Body>| {
            let shared = shared.clone();
            async move { shared.0.send(request, &shared.1).await }
        };
        Client::new(tower::service_fn(send), self.client.default_namespace())
    }

    async fn send(
        &self,
        request: http::Request<Body>,
        may_write: impl Fn() -> bool,
    ) -> Result<http::Response<Body>, BoxError> {
        let is_work = !throttle::is_exempt(request.uri());
        if let Some(throttle) = self.throttle.as_ref().filter(|_| is_work) {
            let began = Instant::now();
            throttle.admit().await;
            self.metrics.throttled.inc_by(began.elapsed().as_secs_f64());
        }
        // The Lease may be lost while a request waits, so this comes after the throttle.
        if !request.method().is_safe() && !may_write() {
            return Err("this replica is no longer the leader".into());
        }
        let (method, began) = (request.method().clone(), Instant::now());
        let response = self.client.send(request).await;
        let code = response.as_ref().ok().map(http::Response::status);
        self.metrics.count_request(&method, code, began.elapsed());
        Ok(response?)
    }
}
