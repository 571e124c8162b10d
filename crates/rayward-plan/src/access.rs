//! Where the operator finds a cluster's HTTP ports, and the token that they want.

use std::fmt;

/// One port in a cluster's namespace.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Endpoint {
    /// The cluster's namespace.
    pub namespace: String,
    /// What listens.
    pub host: Host,
    /// The port's number on that host.
    pub port: u16,
}

/// What a request is addressed to.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the fields explain themselves")]
pub enum Host {
    Service { name: String },
    Pod { name: String, ip: String },
}

/// All that a call to a cluster's dashboard needs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DashboardAccess {
    /// Where it listens.
    pub endpoint: Endpoint,
    /// The token's source, or `None` if the cluster uses no token. Ray rejects one that it did not
    /// ask for.
    pub token: Option<TokenSource>,
}

/// Where a cluster's token is.
#[derive(Clone, PartialEq, Eq)]
#[expect(missing_docs, reason = "the fields explain themselves")]
pub enum TokenSource {
    /// In a Secret beside the cluster.
    Secret { name: String, key: String },
    /// In the head's template.
    Literal(String),
}

impl Endpoint {
    /// `host:port`, from inside the Kubernetes cluster.
    pub fn address(&self, cluster_domain: &str) -> String {
        let Self { namespace, host, port } = self;
        match host {
            Host::Service { name } => format!("{name}.{namespace}.svc.{cluster_domain}:{port}"),
            Host::Pod { ip, .. } if ip.contains(':') => format!("[{ip}]:{port}"),
            Host::Pod { ip, .. } => format!("{ip}:{port}"),
        }
    }

    /// The same port, as a path on the API server.
    pub fn proxy_path(&self) -> String {
        let (kind, name) = match &self.host {
            Host::Service { name } => ("services", name),
            Host::Pod { name, .. } => ("pods", name),
        };
        format!("/api/v1/namespaces/{}/{kind}/{name}:{}/proxy", self.namespace, self.port)
    }
}

impl fmt::Debug for TokenSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Secret { name, key } => write!(f, "Secret({name}, {key})"),
            Self::Literal(_) => f.write_str("Literal"),
        }
    }
}
