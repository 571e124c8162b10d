//! Wraps the client for the API server, to throttle, fence and count its requests.

use std::sync::Arc;

use kube::Client;
use kube::client::Body;
use tokio::time::Instant;
use tower::BoxError;

use crate::metrics::Metrics;
use crate::throttle::{self, Throttle};

/// Makes clients whose requests are throttled, fenced and counted. That is one layer, since each
/// `Client` that a request passes costs it a queue and a task.
#[derive(Clone)]
pub(crate) struct ClientFactory {
    pub(crate) client: Client,
    pub(crate) throttle: Option<Arc<Throttle>>,
    pub(crate) metrics: Arc<Metrics>,
}

impl ClientFactory {
    pub(crate) fn unfenced(&self) -> Client {
        self.fenced(|| true)
    }

    /// A client for the Lease. It skips the rate limit, so that a backlog of requests cannot lose
    /// us the Lease.
    pub(crate) fn unthrottled(&self) -> Client {
        Self { throttle: None, ..self.clone() }.unfenced()
    }

    /// A client that calls `may_write` before each write. That stops a process which was frozen,
    /// and has yet to find out that it lost the Lease.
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
        if let Some(throttle) =
            self.throttle.as_ref().filter(|_| !throttle::is_exempt(request.uri()))
        {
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
