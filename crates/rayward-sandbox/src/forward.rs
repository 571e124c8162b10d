//! Carries TCP connections from the host's loopback into the sandbox, and from the node's out of it.
//!
//! A Unix socket in the state directory is the one thing that both network namespaces can reach.
//! Each connection to it begins with a line that holds its [`Greeting`].

use std::{
    convert::Infallible,
    net::{Ipv4Addr, SocketAddr},
    path::PathBuf,
    thread,
};

use anyhow::{Context, Result};
use k8s_openapi::api::core::v1::Pod;
use kube::{Api, Client};
use serde::{Deserialize, Serialize};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, copy_bidirectional},
    net::{TcpListener, TcpStream, UnixListener, UnixStream},
};
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::supervisor::network::DOMAIN;

/// A port inside the sandbox. Names are looked up anew for each connection.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the fields' names say it all")]
pub enum Target {
    /// A Service as a pod would reach it, headless or not. Needs the process node.
    Service { namespace: String, name: String, port: u16 },
    /// A pod on the process node.
    Pod { namespace: String, name: String, port: u16 },
    /// A program started with [`Access::on_node`](crate::Access::on_node).
    Node { port: u16 },
}

#[derive(Serialize, Deserialize)]
enum Greeting {
    /// The rest of the connection is for this target.
    Connect(Target),
    /// Open a loopback port of the node that leads to this Unix socket, and answer with its number.
    Expose(PathBuf),
}

/// A loopback port of the host that leads to a [`Target`], until this is dropped.
#[must_use = "the port closes when this is dropped"]
pub struct Forward {
    address: SocketAddr,
    _stop: DropGuard,
}

impl Forward {
    /// Where to connect on the host.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Serves on a thread of its own, so as to outlive the caller's runtime.
    pub(crate) fn start(
        listener: std::net::TcpListener,
        relay: PathBuf,
        target: &Target,
    ) -> Result<Self> {
        let address = listener.local_addr()?;
        let greeting = serde_json::to_string(&Greeting::Connect(target.clone()))? + "\n";
        let stop = CancellationToken::new();
        let stopped = stop.clone();
        listener.set_nonblocking(true)?;
        thread::Builder::new().name("sandbox-forward".into()).spawn(move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
            runtime
                .block_on(stopped.run_until_cancelled(accept(listener, relay, greeting)))
                .transpose()
        })?;
        Ok(Self { address, _stop: stop.drop_guard() })
    }
}

async fn accept(
    listener: std::net::TcpListener,
    relay: PathBuf,
    greeting: String,
) -> Result<Infallible> {
    let mut listener = TcpListener::from_std(listener)?;
    loop {
        // This `accept` rides out passing errors, such as a shortage of descriptors.
        let (mut outside, _) = axum::serve::Listener::accept(&mut listener).await;
        let (relay, greeting) = (relay.clone(), greeting.clone());
        tokio::spawn(async move {
            outside.set_nodelay(true)?;
            let mut inside = UnixStream::connect(relay).await?;
            inside.write_all(greeting.as_bytes()).await?;
            copy_bidirectional(&mut outside, &mut inside).await
        });
    }
}

pub(crate) async fn expose(relay: PathBuf, socket: PathBuf) -> Result<u16> {
    let greeting = serde_json::to_string(&Greeting::Expose(socket))? + "\n";
    let mut inside = UnixStream::connect(relay).await?;
    inside.write_all(greeting.as_bytes()).await?;
    Ok(inside.read_u16().await?)
}

/// The sandbox's end of every [`Forward`].
pub(crate) async fn relay(mut listener: UnixListener, client: Client) -> Result<Infallible> {
    loop {
        let (outside, _) = axum::serve::Listener::accept(&mut listener).await;
        tokio::spawn(relay_one(BufReader::new(outside), client.clone()));
    }
}

async fn relay_one(mut outside: BufReader<UnixStream>, client: Client) -> Result<()> {
    let mut greeting = String::new();
    outside.read_line(&mut greeting).await?;
    let target = match serde_json::from_str(&greeting)? {
        Greeting::Connect(target) => target,
        Greeting::Expose(socket) => return lead_out(outside.into_inner(), socket).await,
    };
    let mut inside = connect(target, client).await.inspect_err(|error| {
        tracing::info!("could not forward to {}: {error:#}", greeting.trim_end());
    })?;
    inside.set_nodelay(true)?;
    copy_bidirectional(&mut outside, &mut inside).await?;
    Ok(())
}

async fn lead_out(mut caller: UnixStream, socket: PathBuf) -> Result<()> {
    let mut listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    caller.write_u16(listener.local_addr()?.port()).await?;
    loop {
        let (mut inside, _) = axum::serve::Listener::accept(&mut listener).await;
        let socket = socket.clone();
        tokio::spawn(async move {
            inside.set_nodelay(true)?;
            copy_bidirectional(&mut inside, &mut UnixStream::connect(socket).await?).await
        });
    }
}

async fn connect(target: Target, client: Client) -> Result<TcpStream> {
    let address = match target {
        Target::Service { namespace, name, port } => {
            (format!("{name}.{namespace}.svc.{DOMAIN}."), port)
        }
        Target::Pod { namespace, name, port } => {
            let pod = Api::<Pod>::namespaced(client, &namespace).get(&name).await?;
            (
                pod.status
                    .and_then(|status| status.pod_ip)
                    .context("the pod has no address yet")?,
                port,
            )
        }
        Target::Node { port } => (Ipv4Addr::LOCALHOST.to_string(), port),
    };
    Ok(TcpStream::connect(address).await?)
}
