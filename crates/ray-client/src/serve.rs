//! Ray Serve's API, and its proxy's health check.

use std::time::Duration;

use http::{Method, Request, Uri};
use serde::de::DeserializeOwned;

use crate::dashboard::within;
use crate::{Dashboard, Error, Transport};

const HEALTH_DEADLINE: Duration = Duration::from_secs(5);

impl Dashboard {
    /// The state of Serve, with the applications that came from a config. `T` picks what is needed
    /// of an answer that lists every replica.
    pub async fn serve_state<T: DeserializeOwned>(&self) -> Result<T, Error> {
        self.get("/api/serve/applications/?api_type=declarative").await
    }

    /// Hands Serve a config as JSON, which it then works towards.
    pub async fn deploy(&self, config: String) -> Result<(), Error> {
        self.write_json(Method::PUT, "/api/serve/applications/", config.into()).await.map(drop)
    }
}

/// Whether the Serve proxy at the other end says that it takes requests.
pub async fn proxy_is_healthy(transport: &dyn Transport) -> Result<bool, Error> {
    let mut request = Request::new(Vec::new());
    *request.uri_mut() = Uri::from_static("/-/healthz");
    Ok(within(HEALTH_DEADLINE, transport, request).await?.code.is_success())
}

/// Whether any HTTP server answers at the other end, with whatever status.
pub async fn is_reachable(transport: &dyn Transport) -> bool {
    within(HEALTH_DEADLINE, transport, Request::new(Vec::new())).await.is_ok()
}
