//! `kubectl port-forward`.

use std::{collections::HashMap, fs, net::Ipv4Addr};

use anyhow::{Context, Result};
use axum::{
    extract::{Path, Request, State},
    response::Response,
};

use tokio::{
    io::{AsyncWriteExt, DuplexStream, copy_bidirectional},
    net::{TcpSocket, TcpStream},
    task::JoinSet,
};

use super::{
    Refusal, local_pod, process_file,
    spdy::{self, Stream, Streams},
};
use crate::{helper::enter::Process, namespaces, node::status, supervisor::Cluster};

#[derive(Clone)]
struct Destination {
    cluster: Cluster,
    namespace: String,
    pod: String,
}

pub(super) async fn serve(
    State(cluster): State<Cluster>,
    Path((namespace, pod)): Path<(String, String)>,
    request: Request,
) -> Result<Response, Refusal> {
    local_pod(&cluster, &namespace, &pod).await?;
    let destination = Destination { cluster, namespace, pod };
    Ok(spdy::upgrade(request, "portforward.k8s.io", |streams| session(streams, destination))?)
}

/// For each connection the client opens a stream for an error, and then one for the data.
async fn session(mut streams: Streams, destination: Destination) -> Result<()> {
    let mut unpaired = HashMap::new();
    let mut connections = JoinSet::new();
    while let Some(stream) = streams.recv().await {
        let request = stream.header("requestid").to_owned();
        if let Some(errors) = unpaired.remove(&request) {
            connections.spawn(destination.clone().forward(stream, errors));
        } else {
            unpaired.insert(request, stream.data);
        }
        while connections.try_join_next().is_some() {}
    }
    Ok(())
}

impl Destination {
    async fn forward(self, mut stream: Stream, mut errors: DuplexStream) {
        let port = stream.header("port").to_owned();
        match self.connect(&port).await {
            Ok(mut inside) => drop(copy_bidirectional(&mut stream.data, &mut inside).await),
            Err(error) => {
                let message = format!("could not reach port {port} in pod {}: {error:#}", self.pod);
                let _ = errors.write_all(message.as_bytes()).await;
            }
        }
    }

    /// Connects to the pod's own loopback, as a container runtime does.
    async fn connect(&self, port: &str) -> Result<TcpStream> {
        let pod = local_pod(&self.cluster, &self.namespace, &self.pod).await?;
        let file = status::all_containers(&pod)
            .find_map(|container| process_file(&self.cluster, &pod, &container.name))
            .context("none of its containers is running")?;
        let process: Process = serde_json::from_slice(&fs::read(file)?)?;
        let socket = namespaces::on_own_thread(|| {
            namespaces::join([format!("/proc/{}/ns/net", process.pid)])?;
            Ok(TcpSocket::new_v4()?)
        })?;
        let stream = socket.connect((Ipv4Addr::LOCALHOST, port.parse()?).into()).await?;
        stream.set_nodelay(true)?;
        Ok(stream)
    }
}
