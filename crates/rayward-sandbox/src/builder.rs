//! Choosing what a sandbox holds, and starting it.

use std::{collections::BTreeMap, fmt, net::Ipv4Addr, net::TcpListener, path::PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::{
    Sandbox, Version, prerequisites,
    programs::{Cache, ProgramSet},
    supervisor::Settings,
};

/// What stands in for the kubelet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Node {
    /// Runs nothing, and reports the pod states that [`Simulate`](crate::Simulate) asks for.
    Simulated,
    /// Runs each pod's real commands, with real Services and DNS.
    Process,
}

/// A stage of starting. Each lasts until the next begins.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Step {
    /// The named programs are not in the cache yet.
    Installing(String),
    /// etcd and the API server are starting.
    ControlPlane,
    /// `kubectl apply` is creating the CRDs.
    Crds,
    /// The controller manager and the node are starting.
    Node,
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Installing(programs) => write!(f, "Installing {programs} (first use only)"),
            Self::ControlPlane => f.write_str("Starting etcd and the API server"),
            Self::Crds => f.write_str("Applying the CRDs with kubectl apply"),
            Self::Node => f.write_str("Starting the controller manager and the node"),
        }
    }
}

/// The choices for a [`Sandbox`], from [`Sandbox::builder`].
#[must_use]
pub struct Builder {
    program: PathBuf,
    node: Node,
    stand_in: bool,
    kubernetes: Version,
    ray: Vec<Version>,
    images: BTreeMap<String, PathBuf>,
    crds: Option<PathBuf>,
    on_step: Box<dyn FnMut(Step) + Send>,
}

impl Builder {
    pub(crate) fn new(program: PathBuf) -> Self {
        Self {
            program,
            node: Node::Simulated,
            stand_in: false,
            kubernetes: Version::KUBERNETES,
            ray: vec![Version::RAY],
            images: BTreeMap::new(),
            crds: None,
            on_step: Box::new(drop),
        }
    }

    /// Chooses the node. The default is [`Node::Simulated`].
    pub fn node(self, node: Node) -> Self {
        Self { node, ..self }
    }

    /// On the simulated node, leads every pod's address and every name to the node, so that a
    /// program started with [`on_node`](crate::Access::on_node) can stand in for the pods.
    pub fn stand_in_for_pods(self) -> Self {
        Self { stand_in: true, ..self }
    }

    /// Chooses the Kubernetes release. The default is [`Version::KUBERNETES`].
    pub fn kubernetes(self, kubernetes: Version) -> Self {
        Self { kubernetes, ..self }
    }

    /// Chooses the Ray releases that the process node offers, possibly none. The default is [`Version::RAY`].
    pub fn ray(self, versions: impl IntoIterator<Item = Version>) -> Self {
        Self { ray: versions.into_iter().collect(), ..self }
    }

    /// Lets a program of the host stand for the image `name`, from any registry and with any tag.
    /// It is the image's entrypoint, and has that name on the container's `PATH` and in its root.
    pub fn image(mut self, name: &str, program: impl Into<PathBuf>) -> Self {
        self.images.insert(name.to_owned(), program.into());
        self
    }

    /// Applies a folder of CRDs before the controller manager starts, so that owner references work at once.
    pub fn crds(self, folder: impl Into<PathBuf>) -> Self {
        Self { crds: Some(folder.into()), ..self }
    }

    /// Calls `on_step` as each stage of starting begins.
    pub fn on_step(self, on_step: impl FnMut(Step) + Send + 'static) -> Self {
        Self { on_step: Box::new(on_step), ..self }
    }

    /// Installs what is missing and starts the sandbox. When this returns, pods can be created.
    pub async fn start(mut self) -> Result<Sandbox> {
        prerequisites::check(self.node)?;
        let program = existing(&self.program)?;
        let crds = self.crds.as_deref().map(existing).transpose()?;
        let mut images = BTreeMap::from([("rayward".to_owned(), program.clone())]);
        for (name, program) in &self.images {
            images.insert(name.clone(), existing(program)?);
        }
        let cache = Cache::open()?;
        for set in ProgramSet::needed(self.node, self.kubernetes, &self.ray) {
            if !cache.has(set) {
                (self.on_step)(Step::Installing(set.to_string()));
                cache.install(set).await.with_context(|| format!("could not install {set}"))?;
            }
        }

        let api =
            TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).context("could not listen on loopback")?;
        let api_port = api.local_addr()?.port();
        let Self { node, stand_in, kubernetes, ray, on_step, .. } = self;
        Sandbox::start(
            Settings { program, cache, node, stand_in, kubernetes, ray, images, crds, api_port },
            api,
            on_step,
        )
        .await
    }
}

fn existing(path: &std::path::Path) -> Result<PathBuf> {
    path.canonicalize().with_context(|| format!("could not find {}", path.display()))
}
