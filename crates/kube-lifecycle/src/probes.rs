//! Serves `/healthz`, `/readyz` and `/metrics`, on standby replicas too.

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::routing::get;
use http::StatusCode;
use http::header::CONTENT_TYPE;
use parking_lot::Mutex;
use prometheus_client::registry::Registry;
use tokio::net::TcpListener;
use tokio::task::JoinSet;

use crate::Error;
use crate::config::Listener;

pub(crate) type Check = (String, Arc<dyn Fn() -> Result<(), String> + Send + Sync>);

pub(crate) struct Probes {
    pub(crate) liveness: Mutex<Vec<Check>>,
    pub(crate) readiness: Mutex<Vec<Check>>,
    /// What the operator itself is waiting for.
    pub(crate) unready: Mutex<Option<&'static str>>,
    pub(crate) registry: Mutex<Registry>,
}

impl Probes {
    pub(crate) fn new(registry: Registry) -> Self {
        let unready = Mutex::new(Some("starting"));
        Self {
            liveness: Mutex::default(),
            readiness: Mutex::default(),
            unready,
            registry: Mutex::new(registry),
        }
    }

    /// Serves until the result is dropped. Each address serves all three paths.
    pub(crate) async fn serve(
        self: &Arc<Self>,
        listeners: &[Listener],
    ) -> Result<JoinSet<io::Result<()>>, Error> {
        let router = Router::new()
            .route(
                "/healthz",
                get(async |State(probes): State<Arc<Self>>| verdict(None, &probes.liveness)),
            )
            .route("/readyz", get(async |State(probes): State<Arc<Self>>| probes.readiness()))
            .route("/metrics", get(async |State(probes): State<Arc<Self>>| probes.metrics()))
            .with_state(self.clone());
        let (mut servers, mut bound) = (JoinSet::new(), None);
        for &Listener { address, setting: flag, is_required } in listeners {
            if bound.replace(address) == Some(address) {
                continue;
            }
            match bind(address).await.map_err(|cause| Error::Listen { address, flag, cause }) {
                Ok(listener) => {
                    drop(servers.spawn(axum::serve(listener, router.clone()).into_future()))
                }
                Err(error) if !is_required => tracing::warn!("{error}"),
                Err(error) => return Err(error),
            }
        }
        Ok(servers)
    }

    fn readiness(&self) -> (StatusCode, String) {
        let unready = *self.unready.lock();
        verdict(unready, &self.readiness)
    }

    fn metrics(&self) -> ([(http::HeaderName, &'static str); 1], String) {
        let mut text = String::new();
        if let Err(error) =
            prometheus_client::encoding::text::encode(&mut text, &self.registry.lock())
        {
            tracing::warn!(%error, "cannot encode the metrics");
        }
        ([(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], text)
    }
}

/// Opens a listener. `[::]` means IPv6 and IPv4 together, or IPv4 alone on a host without IPv6.
async fn bind(address: SocketAddr) -> io::Result<TcpListener> {
    match TcpListener::bind(address).await {
        Err(error)
            if address.ip() == Ipv6Addr::UNSPECIFIED
                && error.kind() != io::ErrorKind::AddrInUse =>
        {
            TcpListener::bind((Ipv4Addr::UNSPECIFIED, address.port())).await
        }
        result => result,
    }
}

fn verdict(own: Option<&str>, checks: &Mutex<Vec<Check>>) -> (StatusCode, String) {
    let checks = checks.lock().clone();
    let failed =
        checks.iter().filter_map(|(name, check)| Some(format!("{name}: {}\n", check().err()?)));
    let complaints: String = own.map(|own| format!("{own}\n")).into_iter().chain(failed).collect();
    if complaints.is_empty() {
        (StatusCode::OK, "ok\n".to_owned())
    } else {
        (StatusCode::SERVICE_UNAVAILABLE, complaints)
    }
}
