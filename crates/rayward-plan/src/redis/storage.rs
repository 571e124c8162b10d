//! What is owed for one cluster's keys. This is stored in the ledger, so later releases must go on
//! reading it: add only fields that have a default.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Not;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Address, Login, Request, Source};

/// One storage namespace in one Redis, with all that erasing it takes. It has no `Debug`, since it
/// holds credentials.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[expect(clippy::struct_excessive_bools, reason = "it is a stored format, which only gains fields")]
pub struct Storage {
    /// Redis's address, as the head spells it.
    pub address: Address,
    /// The name that Ray's keys carry.
    pub storage_namespace: String,
    /// The cluster's Kubernetes namespace.
    pub namespace: String,
    /// The UID of that namespace, where the operator may read it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub namespace_uid: Option<String>,
    /// The UID of the namespace's default ServiceAccount, where the Namespace cannot be read. While
    /// that UID stays, the namespace is the same.
    pub namespace_id: Option<String>,
    /// Where the address was found to lead, if it names a Service in that namespace.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
    /// The Kubernetes cluster's DNS suffix.
    pub cluster_domain: String,
    /// The head's own additions to its DNS search list.
    pub extra_search: Vec<String>,
    /// The credentials, as last read.
    pub login: Login,
    /// Where a newer password may be found.
    pub password_from: Option<KeyRef>,
    /// The TLS settings for `rediss://`.
    pub certificates: Certificates,
    /// What a cleanup Job takes from the head.
    pub runner: Runner,
    /// The RayJob or RayService that owns the cluster, and may ask to keep the data too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<Parent>,
    /// Whether the user wants the data to stay.
    pub keep: bool,
    /// Whether the user wants the data erased, even if the storage namespace is pinned.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub erase: bool,
    /// Whether the storage namespace is pinned, and no head of this cluster has been seen to use
    /// it.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub headless: bool,
    /// Whether the debt was made from a marker, since the ledger that had it was lost. All that
    /// tells how to reach Redis is another cluster's.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub recovered: bool,
}

/// What a Service in the cluster's own namespace leads to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Location {
    /// It selects pods, so Redis goes with the namespace.
    Pods,
    /// It is an alias for this server, which outlives the Service.
    #[expect(missing_docs, reason = "the names say it all")]
    Alias { host: String, port: u16 },
}

/// A cluster's controller.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "these are the fields of an owner reference")]
pub struct Parent {
    pub kind: String,
    pub name: String,
    pub uid: String,
}

impl Parent {
    /// The Ray object that controls a cluster, if one does.
    pub fn of(cluster: &ObjectMeta) -> Option<Self> {
        let mut owners = cluster.owner_references.iter().flatten();
        let owner = owners
            .find(|it| it.controller == Some(true) && it.api_version.starts_with("ray.io/"))?;
        Some(Self { kind: owner.kind.clone(), name: owner.name.clone(), uid: owner.uid.clone() })
    }
}

/// One key of a Secret or ConfigMap.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KeyRef {
    /// The object.
    pub source: Source,
    /// The key.
    pub key: String,
}

/// Ray's TLS settings for Redis, as PEM text.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[expect(missing_docs, reason = "each is the RAY_REDIS_ variable of that name")]
pub struct Certificates {
    pub ca: Option<String>,
    /// The path of a CA that is in the image, where only a Job can read it.
    pub ca_file: Option<String>,
    pub client_cert: Option<String>,
    pub client_key: Option<String>,
    pub server_name: Option<String>,
}

/// The parts of a head that let a pod be admitted, pull its image and reach Redis.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Runner {
    pub(super) image: String,
    pub(super) image_pull_secrets: Value,
    /// The head's ServiceAccount. If the operator created it, it is gone by the time the Job runs.
    pub service_account: Option<String>,
    pub(super) labels: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) annotations: BTreeMap<String, String>,
    pub(super) pod_security_context: Value,
    pub(super) security_context: Value,
}

impl Storage {
    /// The debt's key. A cluster has one debt for each Redis and storage namespace.
    pub fn key(&self) -> String {
        format!("{}:{} {}", self.address.host, self.address.port, self.storage_namespace)
    }

    /// Whether the user chose the storage namespace, so that others may use it too.
    pub fn is_pinned(&self, cluster_uid: &str) -> bool {
        self.storage_namespace != cluster_uid
    }

    /// The suffixes that the head tries on a short name.
    pub fn search(&self) -> Vec<String> {
        let (namespace, domain) = (&self.namespace, &self.cluster_domain);
        let standard =
            [format!("{namespace}.svc.{domain}"), format!("svc.{domain}"), domain.clone()];
        standard.into_iter().chain(self.extra_search.iter().cloned()).collect()
    }

    /// What the annotation asked for when this was recorded.
    pub fn request(&self) -> Request {
        match (self.keep, self.erase) {
            (true, _) => Request::Keep,
            (false, true) => Request::Erase,
            (false, false) => Request::Nothing,
        }
    }

    /// The same storage, after the annotation has changed.
    #[must_use]
    pub fn with_request(self, request: Request) -> Self {
        Self { keep: request == Request::Keep, erase: request == Request::Erase, ..self }
    }

    /// The same storage without its password and private key.
    #[must_use]
    pub fn without_credentials(mut self) -> Self {
        (self.login.password, self.certificates.client_key) = (None, None);
        self
    }

    /// The name of the Service in the cluster's own namespace that the address is spelt like.
    /// Only [`Self::location`] says where that leads.
    pub fn own_service(&self) -> Option<String> {
        let service = self.service()?;
        let mut labels = service.rsplit('.');
        (labels.next()? == self.namespace).then(|| labels.next().map(str::to_owned))?
    }

    /// The host and the port, in a spelling that means the same in every namespace.
    pub fn server(&self) -> (String, u16) {
        match (&self.location, self.service()) {
            (Some(Location::Alias { host, port }), _) => (host.clone(), *port),
            (_, Some(service)) => (service, self.address.port),
            (_, None) => (self.address.host.clone(), self.address.port),
        }
    }

    /// Takes newer credentials, and loses none to a Secret that has gone meanwhile.
    #[must_use]
    pub fn refreshed(self, newer: Self) -> Self {
        let (old, new) = (self.certificates, newer.certificates);
        Self {
            login: Login {
                username: newer.login.username.or(self.login.username),
                password: newer.login.password.or(self.login.password),
            },
            certificates: Certificates {
                ca: new.ca.or(old.ca),
                client_cert: new.client_cert.or(old.client_cert),
                client_key: new.client_key.or(old.client_key),
                ..new
            },
            namespace_uid: newer.namespace_uid.or(self.namespace_uid),
            namespace_id: newer.namespace_id.or(self.namespace_id),
            location: newer.location.or(self.location),
            headless: newer.headless && self.headless,
            password_from: newer.password_from.or(self.password_from),
            ..newer
        }
    }

    /// The host as `[pod.]service.namespace`, if it is spelt like a Service.
    fn service(&self) -> Option<String> {
        let host = self.address.host.trim_end_matches('.');
        let qualified = host
            .strip_suffix(&format!(".svc.{}", self.cluster_domain))
            .or_else(|| host.strip_suffix(".svc"));
        match (qualified, host.matches('.').count()) {
            _ if host.parse::<std::net::IpAddr>().is_ok() => None,
            (Some(service), _) => Some(service.to_owned()),
            (None, 0) => Some(format!("{host}.{}", self.namespace)),
            (None, 1) => Some(host.to_owned()),
            (None, _) => None,
        }
    }
}

impl fmt::Display for Storage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "storage namespace {:?} in Redis at {}", self.storage_namespace, self.address)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// As released. It must open whole in every later release.
    fn version_1() -> Value {
        json!({
            "address": {"host": "redis", "port": 6379, "tls": true},
            "storageNamespace": "prod", "namespace": "ml", "namespaceId": "n", "clusterDomain": "cluster.local",
            "extraSearch": ["corp.example"],
            "login": {"username": "ray", "password": "hunter2"},
            "passwordFrom": {"source": {"secret": "redis"}, "key": "password"},
            "certificates": {"ca": "A", "caFile": null, "clientCert": "C", "clientKey": "K", "serverName": "S"},
            "runner": {
                "image": "ray", "imagePullSecrets": [{"name": "pull"}], "serviceAccount": "team", "labels": {"team": "vision"},
                "podSecurityContext": {"runAsNonRoot": true}, "securityContext": null,
            },
            "keep": false,
        })
    }

    fn storage(namespace: &str, address: &str, storage_namespace: &str) -> Storage {
        Storage {
            address: Address::parse(address).unwrap().0,
            storage_namespace: storage_namespace.to_owned(),
            namespace: namespace.to_owned(),
            ..serde_json::from_value(version_1()).unwrap()
        }
    }

    #[test]
    fn version_1_opens_whole() {
        let stored: Storage = serde_json::from_value(version_1()).unwrap();
        assert_eq!((json!(stored), stored.key().as_str()), (version_1(), "redis:6379 prod"));
    }

    #[test]
    fn a_short_name_means_the_service_in_the_clusters_namespace() {
        let ours = storage("ml", "redis:1", "prod");
        for (namespace, address, is_same, own_service) in [
            ("ml", "redis.ml.svc.cluster.local.:1", true, Some("redis")),
            ("other", "redis.ml:1", true, None),
            ("ml", "redis-0.redis.ml.svc:1", false, Some("redis")),
            ("ml", "10.96.0.7:1", false, None),
            ("ml", "redis.example.ml:1", false, None),
            ("other", "redis:1", false, Some("redis")),
        ] {
            let theirs = storage(namespace, address, "prod");
            assert_eq!(ours.server() == theirs.server(), is_same, "{address}");
            assert_eq!(theirs.own_service().as_deref(), own_service, "{address}");
        }
    }

    #[test]
    fn a_refresh_loses_nothing_to_a_secret_that_has_gone() {
        let old = storage("ml", "redis:1", "prod");
        let mut newer = Storage {
            login: Login::default(),
            namespace_id: None,
            password_from: None,
            ..old.clone()
        };
        (newer.certificates.ca, newer.certificates.client_key) = (None, None);
        assert!(old.clone().refreshed(newer.clone()) == old);
        newer.login.password = Some("rotated".into());
        assert_eq!(old.refreshed(newer).login.password.as_deref(), Some("rotated"));
    }
}
