//! The caller's handle on a running sandbox.

use std::{
    io::{BufRead, BufReader},
    net::TcpListener,
    ops::Deref,
    os::unix::{fs::PermissionsExt, process::CommandExt},
    path::PathBuf,
    process::{Child, Stdio},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow};
use tokio::{process::Command, sync::mpsc, sync::watch};

use crate::{
    Access, Builder, Forward, Step, Target,
    helper::{Role, StartupMessage},
    programs::ProgramSet,
    state::StateDir,
    supervisor::Settings,
};

/// A running cluster. It dereferences to [`Access`], which has the ways in.
///
/// It dies when this is dropped or the process ends, however that happens. It needs neither the thread nor the
/// runtime that started it, so tests can share one through a `static`.
pub struct Sandbox {
    access: Access,
    kubectl: PathBuf,
    failure: watch::Receiver<Option<String>>,
    _api: Forward,
    _keeper: Keeper,
}

impl Sandbox {
    /// Begins to describe a sandbox. `program` is run for its helpers, so its `main` must call `run_helper_if_asked`.
    pub fn builder(program: impl Into<PathBuf>) -> Builder {
        Builder::new(program.into())
    }

    pub(crate) async fn start(
        settings: Settings,
        api: TcpListener,
        mut on_step: impl FnMut(Step),
    ) -> Result<Self> {
        let (state, mut keeper) = Keeper::spawn(&settings)?;
        let (mut reports, failure) = keeper.reports()?;
        loop {
            match reports.recv().await {
                Some(StartupMessage::Step(step)) => on_step(step),
                Some(StartupMessage::Ready) => break,
                Some(StartupMessage::Failed(reason)) => {
                    return Err(anyhow!(reason).context("the sandbox did not start"));
                }
                None => return Err(anyhow!("the sandbox ended without a word while starting")),
            }
        }
        Ok(Self {
            _api: Forward::start(
                api,
                state.relay_socket(),
                &Target::Node { port: settings.api_port },
            )?,
            access: Access::open(settings.program, &state.kubeconfig()).await?,
            kubectl: settings
                .cache
                .bin(ProgramSet::ControlPlane(settings.kubernetes))
                .join("kubectl"),
            failure,
            _keeper: keeper,
        })
    }

    /// The `kubectl` of the cluster's own version.
    pub fn kubectl_path(&self) -> &std::path::Path {
        &self.kubectl
    }

    /// A `kubectl` command that is pointed at this cluster.
    pub fn kubectl(&self) -> Command {
        let mut kubectl = Command::new(&self.kubectl);
        kubectl
            .env("KUBECONFIG", self.kubeconfig())
            .env("KUBECACHEDIR", self.access.state.path().join("kubectl-cache"))
            .env("KUBERC", "off")
            .kill_on_drop(true);
        kubectl
    }

    /// Waits until the sandbox dies of its own accord, and says why it did.
    pub async fn failed(&self) -> anyhow::Error {
        let reason = self
            .failure
            .clone()
            .wait_for(Option::is_some)
            .await
            .ok()
            .and_then(|reason| reason.clone());
        anyhow!(reason.unwrap_or_else(|| "its supervisor was killed".into()))
            .context("the sandbox died")
    }

    /// Ends every process and removes the state directory, as dropping does, but without blocking the runtime.
    pub async fn stop(self) {
        let _ = tokio::task::spawn_blocking(move || drop(self)).await;
    }
}

impl Deref for Sandbox {
    type Target = Access;

    fn deref(&self) -> &Access {
        &self.access
    }
}

/// The top of the sandbox's process tree. Its standard input is the lifeline.
struct Keeper(Child);

impl Keeper {
    const PATIENCE: Duration = Duration::from_secs(20);

    fn spawn(settings: &Settings) -> Result<(StateDir, Self)> {
        let directory = tempfile::Builder::new()
            .prefix("rayward-sandbox-")
            .permissions(std::fs::Permissions::from_mode(0o700))
            .tempdir()
            .context("could not make a state directory; set TMPDIR to a writable folder")?;
        let state = StateDir(directory.path().canonicalize()?);
        let child = Role::Keeper(state.clone(), settings.clone())
            .command(&settings.program)?
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .process_group(0) // Ctrl-C is for the caller, which may want the cluster while it winds down.
            .spawn()
            .with_context(|| format!("could not run {}", settings.program.display()))?;
        let _now_the_keepers = directory.keep();
        Ok((state, Self(child)))
    }

    fn reports(
        &mut self,
    ) -> Result<(mpsc::UnboundedReceiver<StartupMessage>, watch::Receiver<Option<String>>)> {
        let output = self.0.stdout.take().context("the keeper has no output")?;
        let (report_sender, reports) = mpsc::unbounded_channel();
        let (failure_sender, failure) = watch::channel(None);
        thread::Builder::new().name("sandbox-reports".into()).spawn(move || {
            let lines = BufReader::new(output).lines().map_while(Result::ok);
            for report in lines.filter_map(|line| serde_json::from_str(&line).ok()) {
                if let StartupMessage::Failed(reason) = &report {
                    failure_sender.send_replace(Some(reason.clone()));
                }
                let _ = report_sender.send(report);
            }
        })?;
        Ok((reports, failure))
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        drop(self.0.stdin.take());
        let deadline = Instant::now() + Self::PATIENCE;
        while matches!(self.0.try_wait(), Ok(None)) && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(10));
        }
    }
}
