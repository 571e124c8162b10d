//! Where a debt's Redis is, and whether it is still there.

use rayward_plan::redis::{Location, Storage};
use serde_json::Value;

use super::Server;

/// Where a Service leads, or `None` if only its endpoints tell.
pub fn of_service(service: &Value, port: u16) -> Option<Location> {
    let spec = &service["spec"];
    if spec["type"] == "ExternalName" {
        let host = spec["externalName"].as_str()?.trim_end_matches('.').to_owned();
        return Some(Location::Alias { host, port });
    }
    spec["selector"].as_object().is_some_and(|it| !it.is_empty()).then_some(Location::Pods)
}

/// Where a Service with no selector leads from this port, by its EndpointSlices.
pub fn of_endpoints(service: &Value, slices: &[Value], port: u16) -> Option<Location> {
    let ports = |holder: &Value| holder["ports"].as_array().cloned().unwrap_or_default();
    let name = |port: &Value| port["name"].as_str().unwrap_or_default().to_owned();
    let own = ports(&service["spec"]).into_iter().find(|it| it["port"] == port);
    slices.iter().find_map(|slice| {
        let host = slice["endpoints"][0]["addresses"][0].as_str()?.to_owned();
        // A headless Service gives the address itself, so nothing maps the port.
        if service["spec"]["clusterIP"] == "None" {
            return Some(Location::Alias { host, port });
        }
        let own = name(own.as_ref()?);
        let target = ports(slice).into_iter().find(|it| name(it) == own)?;
        Some(Location::Alias { host, port: target["port"].as_u64()?.try_into().ok()? })
    })
}

/// Whether two storages are on one Redis, as far as their records tell. One Redis can have many
/// addresses, so only the pods of two namespaces are known to differ.
pub fn compare(one: &Storage, other: &Storage) -> Server {
    let are_pods = [one, other].iter().all(|it| it.location == Some(Location::Pods));
    if one.server() == other.server() {
        Server::Same
    } else if are_pods && one.namespace != other.namespace {
        Server::Different
    } else {
        Server::Unknown
    }
}

/// What has become of the namespace that a debt was recorded in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NamespaceState {
    /// It is the same one.
    Same,
    /// It is being deleted.
    Terminating,
    /// It is gone, or another has its name.
    Gone,
    /// Another may have its name: its default ServiceAccount is not the one that was recorded.
    Doubtful,
}

impl NamespaceState {
    /// Compares the Namespace with the UID that the debt recorded. Returns `None` if it recorded none.
    pub fn of(storage: &Storage, namespace: Option<&Value>) -> Option<Self> {
        let Some(metadata) = namespace.map(|it| &it["metadata"]) else { return Some(Self::Gone) };
        let is_same = storage.namespace_uid.as_ref().map(|uid| metadata["uid"] == *uid);
        match (is_same, metadata["deletionTimestamp"].is_string()) {
            (Some(false), _) => Some(Self::Gone),
            (Some(true), true) => Some(Self::Terminating),
            (Some(true), false) => Some(Self::Same),
            (None, _) => None,
        }
    }
}

/// How to get to a debt's Redis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// By the address that the head had, and failing that by any alias.
    Address,
    /// The same, but a Redis that does not answer has gone with its namespace.
    AddressOrGone,
    /// Only by the alias, since the Service has gone, or its name may now be someone else's.
    Alias,
    /// There is no need: Redis has gone with its namespace.
    Gone,
    /// The address may now lead to someone else's Redis, and there is no other.
    Doubtful,
}

/// The route for a storage whose address names a Service in its own namespace.
pub fn route(location: Option<&Location>, namespace: NamespaceState) -> Route {
    use NamespaceState::{Doubtful, Gone, Same, Terminating};
    match (location, namespace) {
        (Some(Location::Pods), Terminating) => Route::AddressOrGone,
        (_, Same | Terminating) => Route::Address,
        (Some(Location::Alias { .. }), Gone | Doubtful) => Route::Alias,
        (Some(Location::Pods), Gone) => Route::Gone,
        (Some(Location::Pods) | None, Gone | Doubtful) => Route::Doubtful,
    }
}
