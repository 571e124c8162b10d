//! The process inside the sandbox that starts everything else, and ends when any of it does.

mod control_plane;
pub(crate) mod credentials;
pub(crate) mod daemons;
pub(crate) mod network;
mod stand_in;

use std::{convert::Infallible, fs, fs::File, path::PathBuf};

use anyhow::{Context, Result};
use kube::Client;
use serde::{Deserialize, Serialize};
use tokio::net::UnixListener;

use self::{
    credentials::{Credentials, User},
    daemons::Daemons,
};
use crate::{
    Node, Step, Version, access, forward, helper::StartupMessage, node, programs::Cache,
    state::StateDir,
};

/// The caller's choices, with every program installed.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Settings {
    pub(crate) program: PathBuf,
    pub(crate) cache: Cache,
    pub(crate) node: Node,
    pub(crate) stand_in: bool,
    pub(crate) kubernetes: Version,
    pub(crate) ray: Vec<Version>,
    /// The host programs that stand for images, by the images' names.
    pub(crate) images: std::collections::BTreeMap<String, PathBuf>,
    pub(crate) crds: Option<PathBuf>,
    /// The same inside and out, so that one kubeconfig serves both.
    pub(crate) api_port: u16,
}

/// What every part of the supervisor may need.
#[derive(Clone)]
pub(crate) struct Cluster {
    pub(crate) state: StateDir,
    pub(crate) settings: Settings,
    pub(crate) client: Client,
}

pub(crate) fn supervise(state: StateDir, settings: Settings) -> Result<()> {
    // The programs' flags name files relative to the state directory.
    std::env::set_current_dir(state.path())?;
    fs::create_dir(state.logs())?;
    tracing_subscriber::fmt()
        .with_ansi(false)
        .with_writer(File::create(state.log("supervisor"))?)
        .init();

    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
    let Err(error) = runtime.block_on(run(state, settings));
    runtime.shutdown_background();
    Err(error)
}

async fn run(state: StateDir, settings: Settings) -> Result<Infallible> {
    StartupMessage::Step(Step::ControlPlane).send();
    network::set_up_node(settings.api_port).await?;
    let credentials = Credentials::write(&state, settings.api_port)?;
    let client = Client::try_from(access::client_config(&User::Node.kubeconfig(&state)).await?)?;
    let cluster = Cluster { state, settings, client };
    let mut daemons = Daemons::new(cluster.state.clone());

    let relay = UnixListener::bind(cluster.state.relay_socket())
        .context("could not make a socket in the state directory; set TMPDIR to a shorter path")?;
    daemons.spawn_task(forward::relay(relay, cluster.client.clone()));
    control_plane::start_api_server(&cluster, &mut daemons).await?;
    if let Some(crds) = &cluster.settings.crds {
        StartupMessage::Step(Step::Crds).send();
        control_plane::apply_crds(&cluster, crds).await?;
    }

    StartupMessage::Step(Step::Node).send();
    control_plane::start_controller_manager(&cluster, &mut daemons)?;
    node::start(&cluster, &credentials, &mut daemons).await?;
    if cluster.settings.node == Node::Process {
        network::start_services(&cluster, &mut daemons).await?;
    } else if cluster.settings.stand_in {
        stand_in::start(&cluster, &mut daemons).await?;
    }
    control_plane::await_controller_manager(&cluster, &mut daemons).await?;

    StartupMessage::Ready.send();
    Err(daemons.first_failure().await)
}
