//! Sets the library up in code, on a client that the caller already has.

use std::net::SocketAddr;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use kube::Client;

use crate::config::{Config, Listener};
use crate::lease::{Fence, LeaseDuration};
use crate::operator::Starting;
use crate::term::{Process, Shared};
use crate::{Error, Finalizers, Operator, Scope, Term};

/// The settings for an [`Operator`] or a standalone [`Term`]. [`Operator::builder`] makes one.
///
/// The defaults are those of the flags, except that no port is opened.
#[must_use]
pub struct Builder {
    domain: String,
    client: Client,
    pub(crate) config: Config,
}

impl Builder {
    pub(crate) fn new(domain: &str, client: Client) -> Self {
        Self { domain: domain.to_owned(), client, config: Config::default() }
    }

    /// Serves only these namespaces. The default, and an empty list, mean all of them.
    pub fn watch_namespaces(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let names: Vec<String> = names.into_iter().map(Into::into).collect();
        self.config.scope = Scope::of_names(names.iter().map(String::as_str));
        self
    }

    /// Keeps the ledger and the Lease in this namespace. The default is the client's.
    pub fn namespace(mut self, name: impl Into<String>) -> Self {
        self.config.namespace = Some(name.into());
        self
    }

    /// Sets how many objects of a kind are reconciled at a time. The default is 8.
    pub fn concurrency(mut self, objects: NonZeroUsize) -> Self {
        self.config.concurrency = objects;
        self
    }

    /// Sets whether the operator acts only while it holds a Lease. By default it does.
    pub fn leader_election(mut self, is_on: bool) -> Self {
        self.config.elects_leader = is_on;
        self
    }

    /// Keeps the Lease in this namespace, in place of the operator's own.
    pub fn leader_election_namespace(mut self, name: impl Into<String>) -> Self {
        self.config.lease_namespace = Some(name.into());
        self
    }

    /// Sets how long the Lease lasts, from 15 seconds, the default, to an hour. A longer one suits a
    /// slow API server, and makes a takeover after a crash take as much longer.
    pub fn lease_duration(mut self, duration: Duration) -> Self {
        self.config.lease_duration = LeaseDuration::new(duration);
        self
    }

    /// Sets whether deletion waits for the operator. The default is [`Finalizers::Persistent`].
    pub fn finalizers(mut self, mode: Finalizers) -> Self {
        self.config.finalizers = mode;
        self
    }

    /// Sets how long after an object's deletion its finalizer is removed, whatever is left undone.
    /// The default is five minutes.
    pub fn finalizer_deadline(mut self, limit: Duration) -> Self {
        self.config.finalizer_deadline = limit;
        self
    }

    /// Sets how long a debt that cannot be paid is retried. The default is seven days.
    pub fn cleanup_retention(mut self, limit: Duration) -> Self {
        self.config.cleanup_retention = limit;
        self
    }

    /// Sets how long exiting may take. The default is 25 seconds.
    pub fn shutdown_timeout(mut self, limit: Duration) -> Self {
        self.config.shutdown_timeout = limit;
        self
    }

    /// Has the [`Operator`] serve `/healthz`, `/readyz` and `/metrics` at this address.
    pub fn serve_probes(mut self, address: SocketAddr) -> Self {
        let listener = Listener { address, setting: "Builder::serve_probes", is_required: true };
        self.config.listeners.push(listener);
        self
    }

    /// Makes an operator that runs the process: it takes the Lease, and exits on SIGTERM and SIGINT.
    pub async fn build(self) -> Result<Operator, Error> {
        Ok(Starting::new(&self.domain, self.config).await?.with_client(self.client))
    }

    /// Makes a [`Term`] for use inside another operator, such as one on kube's own `Controller`.
    ///
    /// It takes no Lease, handles no signal and opens no port. So use it only while your process is
    /// the leader, and call [`Term::shut_down`] before you exit.
    pub fn standalone(self) -> Result<Term, Error> {
        let shared = Shared::new(Process::new(&self.domain, self.config)?, self.client);
        Ok(Term::new(Arc::new(shared), Fence::unlimited()))
    }
}
