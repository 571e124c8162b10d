//! The ways into a running sandbox.

use std::{
    ffi::OsStr,
    net::{Ipv4Addr, TcpListener},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use k8s_openapi::api::core::v1::Pod;
use kube::{
    Api, Client, Config,
    api::LogParams,
    config::{KubeConfigOptions, Kubeconfig},
};
use nix::sys::signal::{Signal, kill};
use tokio::process::{Child, Command};

use crate::{
    Forward, Target,
    helper::{Role, enter::Place},
    namespaces,
    node::status::{self, Run},
    state::StateDir,
};

/// Reaches into a sandbox, without keeping it alive.
#[derive(Clone)]
pub struct Access {
    program: PathBuf,
    pub(crate) state: StateDir,
    config: Config,
}

impl Access {
    /// Finds the sandbox that wrote `kubeconfig`. `program` is the `rayward` binary.
    pub async fn open(program: impl Into<PathBuf>, kubeconfig: &Path) -> Result<Self> {
        let state = StateDir(kubeconfig.parent().unwrap_or(kubeconfig).to_owned());
        ensure!(
            state.init_pid().exists(),
            "{} is not the kubeconfig of a running sandbox",
            kubeconfig.display()
        );
        let config = client_config(&state.kubeconfig()).await?;
        Ok(Self { program: program.into(), state, config })
    }

    /// An administrator's kubeconfig, which works on the host and on the node alike.
    pub fn kubeconfig(&self) -> PathBuf {
        self.state.kubeconfig()
    }

    /// The API server's record of every write, as one `audit.k8s.io/v1` Event a line.
    pub fn audit_log(&self) -> PathBuf {
        self.state.audit_log()
    }

    /// The folder with the logs of the sandbox's own programs. Callers may add theirs.
    pub fn log_folder(&self) -> PathBuf {
        self.state.logs()
    }

    /// A new administrator's client. It lives on the current runtime, so each test makes its own.
    pub fn client(&self) -> Result<Client> {
        Ok(Client::try_from(self.config.clone())?)
    }

    /// A command that runs a host program on the node, with `KUBECONFIG` set.
    ///
    /// It sees the host's files and the cluster's network and DNS, and dies with the sandbox.
    /// [`terminate`] sends it SIGTERM; killing or dropping the child sends it SIGKILL.
    pub fn on_node(&self, program: impl AsRef<OsStr>) -> Result<Command> {
        let mut command = self.enter(Place::Node)?;
        command.arg(program).env("KUBECONFIG", self.kubeconfig());
        // No proxy can be reached from there.
        for variable in ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"] {
            command.env_remove(variable).env_remove(variable.to_lowercase());
        }
        Ok(command)
    }

    /// A command that runs `argv` in a container on the process node: the pod's first, unless one is named.
    pub async fn exec(
        &self,
        namespace: &str,
        pod: &str,
        container: Option<&str>,
        argv: impl IntoIterator<Item = impl AsRef<OsStr>>,
    ) -> Result<Command> {
        let found = self.pods(namespace)?.get_opt(pod).await?;
        let found = found.with_context(|| format!("namespace {namespace} has no pod {pod}"))?;
        let container = status::container_name(&found, container)?;
        let process =
            status::run_dir(&self.state, &found, container, Run::Latest).map(|run| run.process());
        let process = process.filter(|process| process.exists()).with_context(|| {
            format!("container {container} of pod {pod} has no process: it is not running, or the node is simulated")
        })?;
        let mut command = self.enter(Place::Container(process))?;
        command.args(argv);
        Ok(command)
    }

    /// What a container on the process node has printed so far.
    pub async fn logs(
        &self,
        namespace: &str,
        pod: &str,
        container: Option<&str>,
    ) -> Result<String> {
        let params = LogParams { container: container.map(str::to_owned), ..LogParams::default() };
        Ok(self.pods(namespace)?.logs(pod, &params).await?)
    }

    /// Forwards a loopback port of the host to `target`: the `preferred` port if it is free, else any.
    pub fn forward(&self, target: &Target, preferred: Option<u16>) -> Result<Forward> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, preferred.unwrap_or(0)))
            .or_else(|_| TcpListener::bind((Ipv4Addr::LOCALHOST, 0)))
            .context("could not listen on loopback")?;
        Forward::start(listener, self.state.relay_socket(), target)
    }

    /// Gives a loopback port of the node that leads to a Unix socket of the host, until the sandbox ends.
    pub async fn expose(&self, socket: &Path) -> Result<u16> {
        crate::forward::expose(self.state.relay_socket(), socket.to_owned()).await
    }

    fn pods(&self, namespace: &str) -> Result<Api<Pod>> {
        Ok(Api::namespaced(self.client()?, namespace))
    }

    fn enter(&self, place: Place) -> Result<Command> {
        let mut command =
            Command::from(Role::Enter(Some(self.state.clone()), place).command(&self.program)?);
        command.kill_on_drop(true);
        Ok(command)
    }
}

/// Sends SIGTERM to a child, unless it has been waited for already.
pub fn terminate(child: &Child) -> Result<()> {
    if let Some(id) = child.id() {
        kill(namespaces::pid(id), Signal::SIGTERM).context("could not send SIGTERM")?;
    }
    Ok(())
}

pub(crate) async fn client_config(kubeconfig: &Path) -> Result<Config> {
    let mut config = Config::from_custom_kubeconfig(
        Kubeconfig::read_from(kubeconfig)?,
        &KubeConfigOptions::default(),
    )
    .await?;
    config.proxy_url = None; // The server is on loopback, whatever the environment says.
    Ok(config)
}
