//! The operator's own connection to a tenant's Redis. Nothing here is called from a reconcile.

use std::net::IpAddr;
use std::time::Duration;

use futures::{StreamExt, stream};
use k8s_openapi::api::core::v1::{Pod, Service};
use kube::api::ListParams;
use kube_lifecycle::{Debt, Failure, Objects, Owner};
use ray_client::redis::{Error, Marker, Store, Target, Tls};
use rayward_plan::redis::{Location, Storage};
use serde_json::Value;
use tokio::time::timeout;

use super::RedisCleanup;
use super::facts::Servers;
use crate::resolve::fetch;
use crate::rules::condition::Obstacle;
use crate::rules::location::{self, NamespaceState, Route};
use crate::rules::{Mode, Server};
use crate::{RedisKeys, marker_of, target_of};

/// The timeout for finding the primaries and logging in. It leaves most of the ledger's time limit
/// for the work itself.
const CONNECT_DEADLINE: Duration = Duration::from_secs(12);
/// The timeout for asking other clusters' Redis servers for their `run_id`.
const COMPARE_DEADLINE: Duration = Duration::from_secs(6);
const COMPARED_AT_ONCE: usize = 32;

impl From<Obstacle> for Failure {
    fn from(obstacle: Obstacle) -> Self {
        let (Obstacle::NotFromHere(why) | Obstacle::Refused(why)) = obstacle;
        Self::temporary(why)
    }
}

impl From<Error> for Obstacle {
    fn from(error: Error) -> Self {
        if error.is_unreachable() {
            Self::NotFromHere(error.to_string())
        } else {
            Self::Refused(error.to_string())
        }
    }
}

impl RedisCleanup {
    /// Connects in order to read and to write markers. Erasing takes [`Self::check_may_erase`] too.
    pub(super) async fn connect(&self, storage: &Storage, route: Route) -> Result<Store, Obstacle> {
        if self.options.mode == Mode::Job {
            return Err(Obstacle::NotFromHere("--redis-cleanup=job".to_owned()));
        }
        let attempt = async {
            match dial(storage, route).await.map_err(Obstacle::from) {
                Err(Obstacle::Refused(why)) => match self.with_current_password(storage).await {
                    Some(rotated) => Ok(dial(&rotated, route).await?),
                    None if storage.certificates.ca_file.is_some() => {
                        Err(Obstacle::NotFromHere(why))
                    }
                    None => Err(Obstacle::Refused(why)),
                },
                connected => connected,
            }
        };
        timeout(CONNECT_DEADLINE, attempt).await.unwrap_or_else(|_| Err(Error::NoAnswer.into()))
    }

    /// Fails unless the operator may erase these keys itself. Its network access must not let a
    /// tenant erase what the tenant's own pods could not.
    pub(super) async fn check_may_erase(
        &self,
        store: &mut Store,
        owner: &Owner,
        storage: &Storage,
    ) -> Result<(), Obstacle> {
        let is_safe = !storage.is_pinned(&owner.uid)
            || self.is_allowed(store.resolved_host())
            || store.checks_password().await?
            || self.is_in_namespace(&store.primaries(), &storage.namespace).await;
        if is_safe {
            return Ok(());
        }
        Err(Obstacle::NotFromHere(format!(
            "the storage namespace is pinned, and this Redis is outside the cluster's namespace and checks no password; \
             give it one, or pass --redis-allow={}",
            store.resolved_host().trim_end_matches('.')
        )))
    }

    /// A cluster's marker, as this installation writes it.
    pub(super) async fn marker(
        &self,
        owner: &Owner,
        storage: &Storage,
    ) -> Result<Marker, Obstacle> {
        let installation = self.ledger.installation().await;
        let installation = installation.map_err(|error| {
            Obstacle::NotFromHere(format!("cannot read the installation's id: {error}"))
        })?;
        Ok(Marker {
            installation,
            kubernetes: self.kubernetes().await,
            ..marker_of(owner, storage)
        })
    }

    /// Asks the Redis of each other debt for the storage namespace whether it is this storage's. The
    /// answers come from one moment, since a server has another `run_id` after each restart.
    pub(super) async fn compare_servers(&self, storage: &Storage) -> Servers {
        let mut others = self.ledger.debts_in(&storage.storage_namespace);
        others.retain(|debt| {
            debt.owed().is_some_and(|it| location::compare(storage, &it.0) == Server::Unknown)
        });
        if others.is_empty() || self.options.mode == Mode::Off {
            return Servers::new();
        }
        let Ok(Some(ours)) = timeout(COMPARE_DEADLINE, self.run_ids(storage)).await else {
            return Servers::new();
        };
        let ours = &ours;
        let compare = |debt: Debt<RedisKeys>| async move {
            let theirs = self.run_ids(&debt.owed()?.0).await?;
            Some((
                debt.name().to_owned(),
                if theirs.is_disjoint(ours) { Server::Different } else { Server::Same },
            ))
        };
        let answers = stream::iter(others).map(compare).buffer_unordered(COMPARED_AT_ONCE);
        let answers = answers.take_until(tokio::time::sleep(COMPARE_DEADLINE));
        answers.filter_map(std::future::ready).collect().await
    }

    async fn run_ids(&self, storage: &Storage) -> Option<std::collections::BTreeSet<String>> {
        let route = self.route(storage).await.ok()?;
        self.connect(storage, route).await.ok()?.run_ids()
    }

    /// The storage with the password that its Secret holds now, or `None` if that has not changed.
    pub(super) async fn with_current_password(&self, storage: &Storage) -> Option<Storage> {
        let from = storage.password_from.as_ref()?;
        if matches!(
            self.namespace_state(storage).await.ok()?,
            NamespaceState::Gone | NamespaceState::Doubtful
        ) {
            return None;
        }
        let mut rotated = storage.clone();
        rotated.login.password = Some(
            fetch(&self.client, &storage.namespace, &from.source).await.ok()?.remove(&from.key)?,
        );
        (rotated != *storage).then_some(rotated)
    }

    fn is_allowed(&self, host: &str) -> bool {
        self.options.allowed_hosts.iter().any(|allowed| {
            allowed.trim_end_matches('.').eq_ignore_ascii_case(host.trim_end_matches('.'))
        })
    }

    /// Whether each address is a pod's in this namespace, or a Service's that selects such pods. It
    /// goes by addresses, since a Service's name can lead anywhere, and so can a Sentinel.
    async fn is_in_namespace(&self, addresses: &[IpAddr], namespace: &str) -> bool {
        let (services, pods) = (
            Objects::of::<Service>(&self.client, Some(namespace)),
            Objects::of::<Pod>(&self.client, Some(namespace)),
        );
        // Each cluster's own Services are left out, or this would cost more with every cluster.
        let others = ListParams::default().labels(&format!("!{}", rayward_api::keys::CLUSTER));
        let services = services.list(&others).await.unwrap_or_default();
        for address in addresses.iter().map(IpAddr::to_string) {
            let selects_pods = |it: &Value| {
                it["spec"]["clusterIP"] == address && it["spec"]["selector"].is_object()
            };
            if services.iter().any(selects_pods) {
                continue;
            }
            let params = ListParams::default()
                .fields(&format!("status.podIP={address},status.phase=Running"));
            if pods
                .list(&params)
                .await
                .unwrap_or_default()
                .iter()
                .all(|pod| pod["spec"]["hostNetwork"] == true)
            {
                return false;
            }
        }
        true
    }
}

/// Dials the head's address, or the server that its Service was an alias for.
async fn dial(storage: &Storage, route: Route) -> Result<Store, Error> {
    let target = target_of(storage);
    let by_address = match route {
        Route::Address | Route::AddressOrGone => Store::connect(&target).await,
        Route::Alias | Route::Gone | Route::Doubtful => Err(Error::UnknownHost),
    };
    let (Err(Error::UnknownHost), Some(Location::Alias { host, port })) =
        (&by_address, &storage.location)
    else {
        return by_address;
    };
    // An external name is fully qualified, and the certificate is for the name that the head asked for.
    let host = if host.parse::<IpAddr>().is_ok() { host.clone() } else { format!("{host}.") };
    let server_name = |tls: &Tls| Some(tls.server_name.as_ref().unwrap_or(&target.host).clone());
    let tls = target.tls.clone().map(|tls| Tls { server_name: server_name(&tls), ..tls });
    Store::connect(&Target { host, port: *port, tls, ..target }).await
}
