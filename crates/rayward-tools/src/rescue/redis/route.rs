//! The way to a cluster's Redis, from a place that is not its head.

use ray_client::redis::{Target, Tls};
use rayward_cleanup::target_of;
use rayward_plan::redis::Storage;

/// These options say how a rescue reaches Redis, and what it may erase there.
#[derive(Clone)]
pub struct Options {
    /// This is the Kubernetes cluster's DNS suffix.
    pub cluster_domain: String,
    /// This is the Redis that the command line names, if any.
    pub given: Option<Given>,
    /// These are the pinned storage namespaces that a person has said may go.
    pub pinned: Vec<String>,
    /// This allows a Job to do the erasing where Redis cannot be reached from here.
    pub may_use_job: bool,
}

/// This is a Redis that the command line names. Its login is sent to no other address.
#[derive(Clone)]
pub struct Given {
    /// This holds its address and login.
    pub target: Target,
    /// This says which clusters use it.
    pub serves: Serves,
}

/// This says which clusters a given Redis belongs to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Serves {
    /// All that are looked at, as with a forwarded port.
    All,
    /// Those that have this very address.
    SameAddress,
}

impl Options {
    pub(super) fn is_redirected(&self) -> bool {
        self.given.as_ref().is_some_and(|given| given.serves == Serves::All)
    }

    /// The connection settings for a storage's Redis. What the command line leaves out is taken
    /// from the cluster.
    pub(super) fn target(&self, storage: &Storage) -> Target {
        let own = target_of(storage);
        let fits = |given: &&Given| {
            given.serves == Serves::All
                || (given.target.host == own.host && given.target.port == own.port)
        };
        let Some(Given { target, .. }) = self.given.as_ref().filter(fits).cloned() else {
            return own;
        };
        let tls = match (target.tls, own.tls) {
            (given, Some(own_tls)) => {
                let given = given.unwrap_or_default();
                Some(Tls {
                    ca: given.ca.or(own_tls.ca),
                    client_cert: given.client_cert.or(own_tls.client_cert),
                    client_key: given.client_key.or(own_tls.client_key),
                    server_name: given.server_name.or(own_tls.server_name).or(Some(own.host)),
                })
            }
            (given, None) => given,
        };
        let (username, password) =
            (target.username.or(own.username), target.password.or(own.password));
        Target { tls, username, password, ..target }
    }
}

#[cfg(test)]
mod tests {
    use ray_client::redis::Reach;

    use super::*;

    fn storage(name: &str) -> Storage {
        let storage = serde_json::json!({
            "address": {"host": "redis.example", "port": 6379, "tls": true},
            "storageNamespace": name, "namespace": "ml", "clusterDomain": "cluster.local",
            "extraSearch": [], "login": {}, "certificates": {}, "runner": {}, "keep": false,
        });
        serde_json::from_value(storage).unwrap()
    }

    fn options(host: &str, serves: Serves) -> Options {
        let target = Target {
            host: host.to_owned(),
            password: Some("typed".to_owned()),
            search: Vec::new(),
            reach: Reach::Anywhere,
            tls: None,
            ..target_of(&storage("x"))
        };
        let given = Some(Given { target, serves });
        Options { cluster_domain: String::new(), given, pinned: Vec::new(), may_use_job: false }
    }

    #[test]
    fn a_forwarded_port_keeps_the_clusters_tls_and_name() {
        let target = options("localhost", Serves::All).target(&storage("x"));
        assert_eq!(target.host, "localhost");
        assert_eq!(target.tls.unwrap().server_name.as_deref(), Some("redis.example"));
    }

    #[test]
    fn a_typed_password_goes_to_no_address_of_a_tenants_choosing() {
        let target = |host| options(host, Serves::SameAddress).target(&storage("x"));
        let (same, other) = (target("redis.example"), target("other.example"));
        assert_eq!((same.password.as_deref(), same.search.len()), (Some("typed"), 0));
        assert_eq!((other.password, other.reach), (None, Reach::Remote));
    }
}
