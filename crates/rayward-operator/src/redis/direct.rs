//! The operator's own connection to a tenant's Redis.

use std::net::IpAddr;

use k8s_openapi::api::core::v1::{Namespace, Pod, Service};
use kube::api::ListParams;
use kube_lifecycle::{Failure, Owner};
use ray_client::redis::{Marker, Reach, Store, Target, Tls};
use rayward_plan::redis::{Mode, Storage};
use serde_json::Value;

use super::Redis;
use super::settings::fetch;
use crate::live::Live;
use crate::rights;

/// Why the operator does not have a connection.
pub(super) enum Obstacle {
    /// A pod in the cluster's namespace might do better.
    NotFromHere(String),
    /// Redis itself objects.
    Refused(String),
}

impl From<Obstacle> for Failure {
    fn from(obstacle: Obstacle) -> Self {
        let (Obstacle::NotFromHere(why) | Obstacle::Refused(why)) = obstacle;
        Self::temporary(why)
    }
}

impl From<ray_client::redis::Error> for Obstacle {
    fn from(error: ray_client::redis::Error) -> Self {
        if error.is_unreachable() {
            Self::NotFromHere(error.to_string())
        } else {
            Self::Refused(error.to_string())
        }
    }
}

pub(super) fn target(storage: &Storage) -> Target {
    let (address, login, certificates) =
        (storage.address.clone(), storage.login.clone(), storage.certificates.clone());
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

impl Redis {
    pub(super) async fn connect(
        &self,
        owner: &Owner,
        storage: &Storage,
    ) -> Result<Store, Obstacle> {
        if self.options.mode == Mode::Job {
            return Err(Obstacle::NotFromHere("--redis-cleanup=job".to_owned()));
        }
        let mut store = match Store::connect(&target(storage)).await.map_err(Obstacle::from) {
            Err(Obstacle::Refused(why)) => match self.with_current_password(storage).await {
                Some(rotated) => Store::connect(&target(&rotated)).await?,
                None if storage.certificates.ca_file.is_some() => {
                    return Err(Obstacle::NotFromHere(why));
                }
                None => return Err(Obstacle::Refused(why)),
            },
            connected => connected?,
        };
        // The operator's place in the network must not let a tenant erase what its own pods could not.
        let is_safe = !storage.is_pinned(&owner.uid)
            || self.is_allowed(store.resolved_host())
            || store.checks_password().await?
            || self.is_in_namespace(&store.primaries(), &storage.namespace).await;
        if is_safe {
            return Ok(store);
        }
        Err(Obstacle::NotFromHere(format!(
            "the storage namespace is pinned, and this Redis is outside the cluster's namespace and checks no password; \
             give it one, or pass --redis-allow={}",
            store.resolved_host().trim_end_matches('.')
        )))
    }

    pub(super) async fn mark(&self, owner: &Owner, storage: &Storage) -> Result<(), Obstacle> {
        let marker = self
            .marker(owner, storage)
            .await
            .map_err(|failure| Obstacle::Refused(failure.to_string()))?;
        Ok(self.connect(owner, storage).await?.mark(&marker).await?)
    }

    pub(super) async fn marker(&self, owner: &Owner, storage: &Storage) -> Result<Marker, Failure> {
        let identify = async || {
            if rights::IDENTIFY.is_denied(&self.client, None).await {
                return Ok(None);
            }
            match Live::of::<Namespace>(&self.client, None).get("kube-system").await {
                Err(error) if !error.is_denial() => Err(error),
                read => Ok(read
                    .ok()
                    .flatten()
                    .and_then(|it| it["metadata"]["uid"].as_str().map(str::to_owned))),
            }
        };
        Ok(Marker {
            installation: self.ledger.installation().await?,
            cluster_uid: owner.uid.clone(),
            storage_namespace: storage.storage_namespace.clone(),
            namespace: storage.namespace.clone(),
            name: owner.name.clone(),
            kubernetes: self.kubernetes.get_or_try_init(identify).await.ok().cloned().flatten(),
            keep: storage.keep,
            erasing: false,
        })
    }

    /// The storage with the password that its Secret holds now, if that is another.
    pub(super) async fn with_current_password(&self, storage: &Storage) -> Option<Storage> {
        let from = storage.password_from.as_ref()?;
        if self.has_lost_namespace(storage).await.ok()? {
            return None;
        }
        let mut rotated = storage.clone();
        rotated.login.password = Some(
            fetch(&self.client, &storage.namespace, &from.source).await.ok()?.remove(&from.key)?,
        );
        (rotated != *storage).then_some(rotated)
    }

    /// Whether the cluster's namespace is gone, or is now another of the same name, which may be
    /// someone else's.
    pub(super) async fn has_lost_namespace(&self, storage: &Storage) -> Result<bool, Failure> {
        let current = self.namespace_id(&storage.namespace).await?;
        Ok(storage.namespace_id.is_some() && current != storage.namespace_id)
    }

    fn is_allowed(&self, host: &str) -> bool {
        self.options.allowed_hosts.iter().any(|allowed| {
            allowed.trim_end_matches('.').eq_ignore_ascii_case(host.trim_end_matches('.'))
        })
    }

    /// Goes by addresses, since a Service's name can lead anywhere, and so can a Sentinel.
    async fn is_in_namespace(&self, addresses: &[IpAddr], namespace: &str) -> bool {
        let services = Live::of::<Service>(&self.client, Some(namespace))
            .list(&ListParams::default())
            .await
            .unwrap_or_default();
        for address in addresses.iter().map(IpAddr::to_string) {
            let selects_pods = |service: &Value| {
                service["spec"]["clusterIP"] == address && service["spec"]["selector"].is_object()
            };
            let params = ListParams::default()
                .fields(&format!("status.podIP={address},status.phase=Running"));
            let pods = Live::of::<Pod>(&self.client, Some(namespace))
                .list(&params)
                .await
                .unwrap_or_default();
            if !services.iter().any(selects_pods)
                && pods.iter().all(|pod| pod["spec"]["hostNetwork"] == true)
            {
                return false;
            }
        }
        true
    }
}
