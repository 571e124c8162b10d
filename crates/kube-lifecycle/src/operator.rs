//! The process: start, lead, stand by, exit.

use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use kube::Client;
use prometheus_client::registry::Registry;
use serde::Serialize;
use tokio::task::JoinSet;
use tokio::time::{Instant, timeout, timeout_at};

use crate::config::Config;
use crate::finalizer::{self, Hold};
use crate::isolated::{Isolated, Panic};
use crate::lease::{Elector, Fence};
use crate::signals::Signals;
use crate::term::{Process, Shared};
use crate::{ApiError, Builder, Error, Failure, Handlers, Kind, Scope, StopReason, Term, Watch};

const STARTUP_DEADLINE: Duration = Duration::from_mins(1);
/// Cleanup handlers get this long even when all else has used up `--shutdown-timeout`.
const SHORTEST_CLEANUP: Duration = Duration::from_secs(1);

type Duty = Box<dyn Fn(Term) -> BoxFuture<'static, ()> + Send + Sync>;

/// An operator process.
///
/// It serves probes, waits for its Lease, and then runs what you have given to [`handle`](Self::handle)
/// and [`lead`](Self::lead). On SIGTERM it stops daemons, releases finalizers, pays the debts that
/// fall due, runs cleanup handlers, and only then gives up the Lease.
#[must_use]
pub struct Operator {
    shared: Arc<Shared>,
    lease_name: String,
    duties: Vec<Duty>,
    cleanups: Vec<parking_lot::Mutex<BoxFuture<'static, Result<(), Failure>>>>,
    signals: Signals,
    _servers: JoinSet<std::io::Result<()>>,
}

/// An operator that handles signals and serves probes, and has no client yet.
pub(crate) struct Starting {
    process: Process,
    signals: Signals,
    servers: JoinSet<std::io::Result<()>>,
}

impl Starting {
    pub(crate) async fn new(domain: &str, config: Config) -> Result<Self, Error> {
        let process = Process::new(domain, config)?;
        let signals = Signals::listen().map_err(Error::Signals)?;
        let servers = process.probes.serve(&process.config.listeners).await?;
        Ok(Self { process, signals, servers })
    }

    pub(crate) fn with_client(self, client: Client) -> Operator {
        Operator {
            lease_name: self.process.domain.as_str().to_owned(),
            shared: Arc::new(Shared::new(self.process, client)),
            duties: Vec::new(),
            cleanups: Vec::new(),
            signals: self.signals,
            _servers: self.servers,
        }
    }
}

impl Operator {
    /// Starts to set an operator up on your own client, with no flags.
    ///
    /// `domain` is a DNS name of your own, such as `greeter.example.com`. It names the operator's
    /// finalizers, annotations and Lease, so no two operators may share one. Its first label names
    /// the metrics and the ledger's Secrets.
    ///
    /// By default kube's client repeats a request after a 504, which can create an object with a
    /// generated name twice. Turn `Config::default_retry` off to prevent that.
    pub fn builder(domain: &str, client: Client) -> Builder {
        Builder::new(domain, client)
    }

    /// Finds the cluster that the flags name, and starts serving probes. See
    /// [`builder`](Self::builder) for `domain`.
    #[cfg(feature = "clap")]
    pub async fn connect(domain: &str, args: crate::Args) -> Result<Self, Error> {
        let starting = Starting::new(domain, args.config()).await?;
        let name = starting.process.domain.short();
        let agent = format!("{name}/kube-lifecycle-{}", env!("CARGO_PKG_VERSION"));
        let client = tokio::select! {
            client = args.cluster.connect(&agent) => client?,
            () = starting.signals.exit() => return Err(Error::Interrupted),
        };
        Ok(starting.with_client(client))
    }

    /// The namespaces that `--watch-namespace` chose.
    pub fn scope(&self) -> &Scope {
        &self.shared.config.scope
    }

    /// The operator's own namespace, where the ledger is kept.
    pub fn namespace(&self) -> &str {
        &self.shared.namespace
    }

    /// Runs a startup handler now, before any watch and on standby replicas too, and gives back
    /// what it returns, to share through [`Handlers::with_state`]. It has a minute.
    pub async fn on_startup<S, Fut>(
        &self,
        handler: impl FnOnce(Client) -> Fut,
    ) -> Result<Arc<S>, Error>
    where
        Fut: Future<Output = Result<S, Failure>>,
    {
        tokio::select! {
            state = timeout(STARTUP_DEADLINE, handler(self.shared.clients.unfenced())) => {
                let out_of_time = |_| Err(Failure::temporary(format_args!("it did not finish within {STARTUP_DEADLINE:?}")));
                state.unwrap_or_else(out_of_time).map(Arc::new).map_err(Error::Startup)
            }
            () = self.signals.exit() => Err(Error::Interrupted),
        }
    }

    /// Adds a handler that runs on exit, after everything else has stopped.
    pub fn on_cleanup(
        mut self,
        handler: impl Future<Output = Result<(), Failure>> + Send + 'static,
    ) -> Self {
        self.cleanups.push(handler.boxed().into());
        self
    }

    /// Serves every object of a kind with these handlers. Give each kind one set.
    pub fn handle<K, S>(self, handlers: Handlers<K, S>) -> Self
    where
        K: Kind<DynamicType = ()> + Serialize,
        S: Send + Sync + 'static,
    {
        self.lead(move |term| term.handle(term.watch(Watch::all()), handlers.clone()))
    }

    /// Runs `duty` each time that this replica becomes the leader, for work that handlers do not
    /// fit. It must end soon after [`Term::stopped`].
    pub fn lead<Fut>(mut self, duty: impl Fn(Term) -> Fut + Send + Sync + 'static) -> Self
    where
        Fut: Future<Output = ()> + Send + 'static,
    {
        self.duties.push(Box::new(move |term| duty(term).boxed()));
        self
    }

    /// Uses another Lease than the one named after the domain.
    pub fn lease_name(self, name: impl Into<String>) -> Self {
        Self { lease_name: name.into(), ..self }
    }

    /// Makes `/healthz` fail while `check` does. It runs on each request, so it must be quick.
    pub fn liveness(
        self,
        name: &str,
        check: impl Fn() -> Result<(), String> + Send + Sync + 'static,
    ) -> Self {
        self.shared.probes.liveness.lock().push((name.to_owned(), Arc::new(check)));
        self
    }

    /// Makes `/readyz` fail while `check` does. It runs on each request, so it must be quick.
    pub fn readiness(
        self,
        name: &str,
        check: impl Fn() -> Result<(), String> + Send + Sync + 'static,
    ) -> Self {
        self.shared.probes.readiness.lock().push((name.to_owned(), Arc::new(check)));
        self
    }

    /// Adds your own metrics to those at `/metrics`.
    pub fn metrics(self, register: impl FnOnce(&mut Registry)) -> Self {
        register(&mut self.shared.probes.registry.lock());
        self
    }

    /// Removes this operator's finalizers from every object of a kind, runs no handler, and returns
    /// how many it freed. Offer it as a command, for after the operator was killed or uninstalled.
    pub async fn release_finalizers<K: Kind<DynamicType = ()>>(&self) -> Result<usize, ApiError> {
        finalizer::release_all::<K>(&Term::new(self.shared.clone(), Fence::unlimited()), &Hold::ALL)
            .await
    }

    /// Runs until SIGTERM or SIGINT. A second Ctrl-C cuts the exit short.
    ///
    /// A task that was abandoned may still block a thread, and dropping a Tokio runtime waits for
    /// that. So end `main` with [`std::process::exit`], or shut the runtime down in the background.
    pub async fn run(mut self) -> Result<(), Error> {
        let Shared { config, clients, namespace, .. } = &*self.shared.clone();
        let lease_namespace = config.lease_namespace.as_ref().unwrap_or(namespace).clone();
        let mut elector = config.elects_leader.then(|| {
            Elector::new(
                clients.unthrottled(),
                lease_namespace,
                self.lease_name.clone(),
                config.lease_duration,
            )
        });
        loop {
            *self.shared.probes.unready.lock() = None;
            let fence = tokio::select! {
                biased;
                () = self.signals.exit() => None,
                fence = async { Some(elector.as_mut()?.acquire().await) } => Some(fence.unwrap_or_else(Fence::unlimited)),
            };
            let Some(fence) = fence else {
                self.clean_up(Instant::now() + config.shutdown_timeout).await;
                return Ok(());
            };
            let outcome = match &mut elector {
                None => self.serve_term(&fence).await,
                Some(elector) => tokio::select! {
                    outcome = self.serve_term(&fence) => outcome,
                    never = elector.keep(&fence) => match never {},
                },
            };
            fence.close();
            if !matches!(outcome, Ok(StopReason::Paused)) {
                if let Some(elector) = &mut elector {
                    elector.release().await;
                }
                return outcome.map(drop);
            }
        }
    }

    async fn serve_term(&mut self, fence: &Fence) -> Result<StopReason, Error> {
        tracing::info!(scope = ?self.shared.config.scope, "this replica has started to lead");
        self.shared.metrics.leader.set(1);
        let term = Term::new(self.shared.clone(), fence.clone());
        let mut duties: JoinSet<()> = self.duties.iter().map(|duty| duty(term.clone())).collect();
        let outcome = tokio::select! {
            biased;
            () = self.signals.exit() => Ok(StopReason::Exiting),
            () = fence.closed() => Ok(StopReason::Paused),
            panic = first_panic(&mut duties) => Err(Error::Panicked(panic.0)),
            never = term.report_readiness() => match never {},
        };
        let reason = *outcome.as_ref().unwrap_or(&StopReason::Exiting);
        tracing::info!("stopping: {reason}");
        *self.shared.probes.unready.lock() = Some("stopping");
        term.stop(reason);

        let deadline = Instant::now() + self.shared.config.shutdown_timeout;
        let finished =
            timeout_at(deadline, async move { while duties.join_next().await.is_some() {} });
        tokio::select! {
            result = finished => result.unwrap_or_else(|_| tracing::warn!("some work did not end within --shutdown-timeout")),
            () = self.signals.forced_exit() => {}
            // What is left to do on exit is now the successor's to do.
            () = fence.succeeded(), if reason == StopReason::Exiting => {}
        }
        self.shared.metrics.leader.set(0);
        if reason == StopReason::Exiting {
            self.clean_up(deadline).await;
        }
        outcome
    }

    async fn clean_up(&mut self, deadline: Instant) {
        let cleanups = std::mem::take(&mut self.cleanups);
        let all = async {
            for cleanup in cleanups {
                match Isolated::new(cleanup.into_inner()).finish().await {
                    Ok(Ok(())) => {}
                    Ok(Err(failure)) => tracing::error!(%failure, "a cleanup handler failed"),
                    Err(Panic(message)) => tracing::error!(message, "a cleanup handler panicked"),
                }
            }
        };
        if timeout_at(deadline.max(Instant::now() + SHORTEST_CLEANUP), all).await.is_err() {
            tracing::warn!("the cleanup handlers did not end within --shutdown-timeout");
        }
    }
}

async fn first_panic(duties: &mut JoinSet<()>) -> Panic {
    while let Some(ended) = duties.join_next().await {
        if let Err(error) = ended {
            return error.try_into_panic().ok().into();
        }
    }
    std::future::pending().await
}
