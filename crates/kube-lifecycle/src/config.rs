//! The settings of an operator, whether they come from flags or from a [`Builder`](crate::Builder).

use std::net::SocketAddr;
use std::num::NonZeroUsize;
use std::time::Duration;

use crate::lease::LeaseDuration;
use crate::throttle::Rate;
use crate::{Finalizers, Scope};

pub(crate) const DEFAULT_CONCURRENCY: NonZeroUsize = NonZeroUsize::new(8).unwrap();

#[derive(Clone, Debug)]
pub(crate) struct Config {
    pub(crate) scope: Scope,
    /// The operator's own namespace. `None` means the client's default one.
    pub(crate) namespace: Option<String>,
    pub(crate) concurrency: NonZeroUsize,
    pub(crate) elects_leader: bool,
    /// The Lease's namespace. `None` means the operator's own.
    pub(crate) lease_namespace: Option<String>,
    pub(crate) lease_duration: LeaseDuration,
    pub(crate) finalizers: Finalizers,
    pub(crate) finalizer_deadline: Duration,
    pub(crate) cleanup_retention: Duration,
    pub(crate) shutdown_timeout: Duration,
    pub(crate) listeners: Vec<Listener>,
    pub(crate) rate: Option<Rate>,
}

/// An address at which probes and metrics are served.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Listener {
    pub(crate) address: SocketAddr,
    /// The flag or method that sets the address, for an error to name.
    pub(crate) setting: &'static str,
    /// Whether the operator refuses to start when the address is taken.
    pub(crate) is_required: bool,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            scope: Scope::All,
            namespace: None,
            concurrency: DEFAULT_CONCURRENCY,
            elects_leader: true,
            lease_namespace: None,
            lease_duration: LeaseDuration::DEFAULT,
            finalizers: Finalizers::Persistent,
            finalizer_deadline: Duration::from_mins(5),
            cleanup_retention: Duration::from_hours(7 * 24),
            shutdown_timeout: Duration::from_secs(25),
            listeners: Vec::new(),
            rate: None,
        }
    }
}
