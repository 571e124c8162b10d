//! How an operator, or a call to the API server, can fail.

use std::net::SocketAddr;
use std::time::Duration;

use kube::core::Status;

use crate::Failure;

/// Why an operator could not start, or had to stop.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The operator's domain is not a valid DNS name.
    #[error(
        "{0:?} cannot name an operator: use a lower-case DNS name, such as greeter.example.com"
    )]
    Domain(String),
    /// There are no usable connection settings.
    #[error("cannot find a Kubernetes cluster ({0}); pass --kubeconfig or set KUBECONFIG")]
    Configuration(String),
    /// The server did not answer, or did not let us in.
    #[error(
        "cannot use the Kubernetes cluster at {url} ({cause}); check that `kubectl version` works with the same kubeconfig"
    )]
    #[non_exhaustive]
    Unusable {
        /// Where the server should be.
        url: String,
        /// What went wrong.
        cause: ApiError,
    },
    /// A port for probes or metrics is not available.
    #[error("cannot listen on {address} ({cause}); choose another with {flag}, or 0 for none")]
    #[non_exhaustive]
    Listen {
        /// The address.
        address: SocketAddr,
        /// The flag that sets it.
        flag: &'static str,
        /// What went wrong.
        cause: std::io::Error,
    },
    /// Signals cannot be handled.
    #[error("cannot handle signals: {0}")]
    Signals(std::io::Error),
    /// A startup handler failed.
    #[error("a startup handler failed: {0}")]
    Startup(Failure),
    /// SIGTERM or SIGINT came before the operator had started.
    #[error("interrupted while starting")]
    Interrupted,
    /// A duty given to [`Operator::lead`](crate::Operator::lead) panicked.
    #[error("the operator has stopped after a panic: {0}")]
    Panicked(String),
}

/// A call to the API server that did not succeed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ApiError {
    /// The server answered with an error.
    #[error("{}", .0.message)]
    Refused(Box<Status>),
    /// The request could not be sent, or its answer was cut off.
    #[error("cannot reach the API server: {0}")]
    Transport(String),
    /// No answer came in time.
    #[error("the API server did not answer within {0:?}")]
    TimedOut(Duration),
    /// The answer was not what a Kubernetes API server sends.
    #[error("the API server sent an invalid response: {0}")]
    Garbled(String),
}

impl ApiError {
    /// Whether the object, or its kind, does not exist.
    pub fn is_not_found(&self) -> bool {
        self.code() == Some(404)
    }

    /// Whether the 404 is for this very object, and not for its kind or its namespace.
    pub(crate) fn is_absence_of(&self, name: &str) -> bool {
        let Self::Refused(status) = self else { return false };
        self.is_not_found() && status.details.as_ref().is_some_and(|details| details.name == name)
    }

    /// Whether the name is taken, or the object changed since it was read.
    pub fn is_conflict(&self) -> bool {
        self.code() == Some(409)
    }

    /// Whether the name is taken. A 409 alone does not say so: contention on a ResourceQuota gives one too.
    pub fn is_already_exists(&self) -> bool {
        matches!(self, Self::Refused(status) if status.reason == "AlreadyExists")
    }

    /// Whether the namespace is being deleted and accepts no new objects.
    pub fn is_namespace_terminating(&self) -> bool {
        let Self::Refused(status) = self else { return false };
        let mut causes = status.details.iter().flat_map(|details| &details.causes);
        causes.any(|cause| cause.reason == "NamespaceTerminating")
    }

    /// Whether the namespace does not exist. Objects that were left in it can be read, but not written.
    pub fn is_namespace_gone(&self) -> bool {
        let Self::Refused(status) = self else { return false };
        self.is_not_found() && status.details.as_ref().is_some_and(|it| it.kind == "namespaces")
    }

    /// Whether a write that failed this way may have been applied all the same.
    pub(crate) fn may_have_applied(&self) -> bool {
        self.code().is_none_or(|code| code >= 500)
    }

    /// Whether the server answered 401, 403 or 404, so that a retry will not help.
    pub fn is_denial(&self) -> bool {
        matches!(self.code(), Some(401 | 403 | 404))
    }

    /// The HTTP status code, if the server answered.
    pub fn code(&self) -> Option<u16> {
        match self {
            Self::Refused(status) => Some(status.code),
            _ => None,
        }
    }

    /// Makes a [`Self::Transport`] from the innermost cause, since the outer ones say only "client error".
    pub(crate) fn transport(error: &(dyn std::error::Error + 'static)) -> Self {
        let root = std::iter::successors(Some(error), |&error| error.source()).last();
        Self::Transport(root.unwrap_or(error).to_string())
    }
}

impl From<kube::Error> for ApiError {
    fn from(error: kube::Error) -> Self {
        match error {
            kube::Error::Api(status) => Self::Refused(status),
            other => Self::transport(&other),
        }
    }
}

impl From<kube::core::request::Error> for ApiError {
    fn from(error: kube::core::request::Error) -> Self {
        Self::Refused(Status::failure(&error.to_string(), "BadRequest").with_code(400).boxed())
    }
}

impl From<serde_json::Error> for ApiError {
    /// Leaves out serde's message, which may quote a secret.
    fn from(error: serde_json::Error) -> Self {
        Self::Garbled(format!(
            "unexpected JSON at line {}, column {}",
            error.line(),
            error.column()
        ))
    }
}
