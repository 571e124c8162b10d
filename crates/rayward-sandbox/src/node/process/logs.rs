//! The kubelet's `containerLogs` endpoint, which the API server calls for `kubectl logs`.

use std::{convert::Infallible, io, net::SocketAddr, time::Duration};

use anyhow::{Context, Result, bail};
use axum::{
    Router,
    body::Body,
    extract::{Path, Query, State},
    http::StatusCode,
    routing::get,
    serve::Listener,
};
use futures::{StreamExt, stream};
use k8s_openapi::api::core::v1::Pod;
use kube::Api;
use serde::Deserialize;
use tokio::{
    fs::File,
    io::AsyncReadExt,
    net::{TcpListener, TcpStream},
    time::{sleep, timeout},
};
use tokio_rustls::{TlsAcceptor, server::TlsStream};

use crate::{
    Node,
    node::{
        KUBELET_PORT,
        status::{self, Run},
    },
    state::RunDir,
    supervisor::{Cluster, credentials::Credentials, daemons::last_lines, network::NODE_IP},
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
    let unsupported = "the sandbox's node serves only logs; to run a command in a pod, use `rayward sandbox exec`";
    let routes = Router::new()
        .route("/containerLogs/{namespace}/{pod}/{container}", get(serve))
        .fallback(async move || (StatusCode::BAD_REQUEST, unsupported))
        .with_state(cluster);
    Ok(async {
        axum::serve(listener, routes).await?;
        bail!("the log server ended")
    })
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Options {
    follow: bool,
    previous: bool,
    tail_lines: Option<usize>,
}

async fn serve(
    State(cluster): State<Cluster>,
    Path((namespace, pod, container)): Path<(String, String, String)>,
    Query(options): Query<Options>,
) -> Result<Body, (StatusCode, String)> {
    let body = async {
        if cluster.settings.node == Node::Simulated {
            bail!("the simulated node runs nothing, so it has no logs");
        }
        let object = Api::<Pod>::namespaced(cluster.client.clone(), &namespace).get(&pod).await?;
        let (run, absence) = if options.previous {
            (Run::Previous, "has no previous run")
        } else {
            (Run::Latest, "is waiting to start")
        };
        let run = status::run_dir(&cluster.state, &object, &container, run)
            .with_context(|| format!("container {container:?} in pod {pod:?} {absence}"))?;
        read(run, &options).await
    };
    body.await.map_err(|error| (StatusCode::BAD_REQUEST, format!("{error:#}")))
}

async fn read(run: RunDir, options: &Options) -> Result<Body> {
    let mut file = File::open(run.log()).await.context("the container left no log")?;
    let mut past = Vec::new();
    file.read_to_end(&mut past).await?;
    let past = last_lines(&past, options.tail_lines.unwrap_or(usize::MAX)).to_vec();
    if !options.follow {
        return Ok(past.into());
    }
    let future = stream::try_unfold((file, run), async |(mut file, run)| -> io::Result<_> {
        loop {
            // Asked before reading, so that a container's last words are not missed.
            let is_running = run.process().exists();
            let mut chunk = Vec::new();
            match file.read_to_end(&mut chunk).await? {
                0 if is_running => sleep(Duration::from_millis(100)).await,
                0 => return Ok(None),
                _ => return Ok(Some((chunk, (file, run)))),
            }
        }
    });
    Ok(Body::from_stream(stream::iter([Ok(past)]).chain(future)))
}

struct TlsListener(TcpListener, TlsAcceptor);

impl Listener for TlsListener {
    type Io = TlsStream<TcpStream>;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Self::Io, Self::Addr) {
        loop {
            let (stream, address) = Listener::accept(&mut self.0).await;
            if let Ok(Ok(stream)) = timeout(Duration::from_secs(5), self.1.accept(stream)).await {
                return (stream, address);
            }
        }
    }

    fn local_addr(&self) -> io::Result<Self::Addr> {
        self.0.local_addr()
    }
}
