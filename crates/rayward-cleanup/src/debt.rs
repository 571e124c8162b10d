//! What a cluster owes, as the ledger and the Redis client take it.

use kube_lifecycle::{Owed, Owner};
use ray_client::redis::{Marker, Reach, Target, Tls};
use rayward_plan::redis::Storage;
use serde::{Deserialize, Serialize};

/// What a cluster owes: the keys of one storage namespace in one Redis.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct RedisKeys(pub Storage);

impl Owed for RedisKeys {
    const LEDGER: &str = "redis";

    fn summary(&self) -> String {
        self.0.to_string()
    }

    fn group(&self) -> Option<&str> {
        Some(&self.0.storage_namespace)
    }
}

/// The connection settings for a storage's Redis. A tenant wrote the address, so only remote hosts
/// are allowed.
pub fn target_of(storage: &Storage) -> Target {
    let Storage { address, login, certificates, .. } = storage.clone();
    let tls = Tls {
        ca: certificates.ca,
        client_cert: certificates.client_cert,
        client_key: certificates.client_key,
        server_name: certificates.server_name,
    };
    Target {
        host: address.host,
        port: address.port,
        tls: address.tls.then_some(tls),
        username: login.username,
        password: login.password,
        search: storage.search(),
        reach: Reach::Remote,
    }
}

/// The marker for a cluster's storage, as a tool writes it. The operator adds its installation.
pub fn marker_of(cluster: &Owner, storage: &Storage) -> Marker {
    Marker {
        cluster_uid: cluster.uid.clone(),
        storage_namespace: storage.storage_namespace.clone(),
        namespace: cluster.namespace.clone().unwrap_or_default(),
        name: cluster.name.clone(),
        keep: storage.keep,
        ..Marker::default()
    }
}
