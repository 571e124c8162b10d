//! The kubelet's HTTPS endpoint, which the API server calls for `kubectl logs`, `exec`, `cp` and `port-forward`.

mod exec;
mod logs;
mod port_forward;
mod spdy;

use std::{convert::Infallible, io, net::SocketAddr, path::PathBuf, time::Duration};

use anyhow::{Result, bail, ensure};
use axum::{
    Router,
    http::StatusCode,
    response::{IntoResponse, Response},
    routing::{any, get},
    serve::Listener,
};
use k8s_openapi::api::core::v1::Pod;
use kube::Api;
use tokio::{
    net::{TcpListener, TcpStream},
    time::timeout,
};
use tokio_rustls::{TlsAcceptor, server::TlsStream};

use crate::{
    Node,
    node::{
        KUBELET_PORT,
        status::{self, Run},
    },
    supervisor::{Cluster, credentials::Credentials, network::NODE_IP},
};

/// Listens at once, and serves when the returned future runs.
pub(in crate::node) async fn server(
    cluster: Cluster,
    credentials: &Credentials,
) -> Result<impl Future<Output = Result<Infallible>> + use<>> {
    let listener = TlsListener(
        TcpListener::bind((NODE_IP, KUBELET_PORT)).await?,
        credentials.tls.clone().into(),
    );
    let unsupported = "the sandbox's node serves only logs, exec and port-forward";
    let routes = Router::new()
        .route("/containerLogs/{namespace}/{pod}/{container}", get(logs::serve))
        .route("/exec/{namespace}/{pod}/{container}", any(exec::serve))
        .route("/portForward/{namespace}/{pod}", any(port_forward::serve))
        .fallback(async move || (StatusCode::BAD_REQUEST, unsupported))
        .with_state(cluster);
    Ok(async {
        axum::serve(listener, routes).await?;
        bail!("the node's endpoint ended")
    })
}

/// An error, as the answer that kubectl prints.
struct Refusal(anyhow::Error);

impl From<anyhow::Error> for Refusal {
    fn from(error: anyhow::Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (StatusCode::BAD_REQUEST, format!("{:#}", self.0)).into_response()
    }
}

async fn local_pod(cluster: &Cluster, namespace: &str, name: &str) -> Result<Pod> {
    ensure!(
        cluster.settings.node == Node::Process,
        "the simulated node runs nothing, so it has no logs, commands or ports"
    );
    Ok(Api::namespaced(cluster.client.clone(), namespace).get(name).await?)
}

/// The file that describes a container's process, while that runs.
fn process_file(cluster: &Cluster, pod: &Pod, container: &str) -> Option<PathBuf> {
    let run = status::run_dir(&cluster.state, pod, container, Run::Latest)?;
    Some(run.process()).filter(|file| file.exists())
}

struct TlsListener(TcpListener, TlsAcceptor);

impl Listener for TlsListener {
    type Io = TlsStream<TcpStream>;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Self::Io, Self::Addr) {
        loop {
            let (stream, address) = Listener::accept(&mut self.0).await;
            let _ = stream.set_nodelay(true);
            if let Ok(Ok(stream)) = timeout(Duration::from_secs(5), self.1.accept(stream)).await {
                return (stream, address);
            }
        }
    }

    fn local_addr(&self) -> io::Result<Self::Addr> {
        self.0.local_addr()
    }
}
