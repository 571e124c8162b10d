//! Runs a kubeconfig's exec plugin again when its credentials have expired.
//!
//! kube renews only a token that states its expiry. It never renews a client certificate, or a token
//! that the API server has begun to reject.

use std::sync::Arc;

use http::StatusCode;
use jiff::Timestamp;
use kube::client::Body;
use kube::{Client, Config};
use tokio::sync::Mutex;
use tower::BoxError;

struct Renewing {
    config: Config,
    current: Mutex<Arc<Client>>,
}

/// Wraps the client that was made from `config`.
pub(super) fn renewing(client: Client, config: Config) -> Client {
    let namespace = client.default_namespace().to_owned();
    let shared = Arc::new(Renewing { config, current: Mutex::new(Arc::new(client)) });
    let send = move |request| {
        let shared = shared.clone();
        async move { shared.send(request).await }
    };
    Client::new(tower::service_fn(send), namespace)
}

impl Renewing {
    async fn send(&self, request: http::Request<Body>) -> Result<http::Response<Body>, BoxError> {
        let mut client = self.current.lock().await.clone();
        if client.valid_until().is_some_and(|end| end <= Timestamp::now()) {
            client = self.renew(&client).await?;
        }
        let (head, body) = request.into_parts();
        let copy = body.try_clone().map(|body| http::Request::from_parts(head.clone(), body));
        let response = client.send(http::Request::from_parts(head, body)).await?;
        match copy.filter(|_| response.status() == StatusCode::UNAUTHORIZED) {
            Some(copy) => Ok(self.renew(&client).await?.send(copy).await?),
            None => Ok(response),
        }
    }

    /// Replaces the `expired` client. If several requests ask at once, only the first runs the plugin.
    async fn renew(&self, expired: &Arc<Client>) -> Result<Arc<Client>, BoxError> {
        let mut current = self.current.lock().await;
        if Arc::ptr_eq(&current, expired) {
            let config = self.config.clone();
            *current = Arc::new(tokio::task::spawn_blocking(|| Client::try_from(config)).await??);
        }
        Ok(current.clone())
    }
}
