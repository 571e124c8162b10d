//! The downward API: a pod's own fields and resources, as text.

use std::{collections::BTreeMap, net::Ipv4Addr};

use anyhow::{Context, Result, bail};
use k8s_openapi::api::core::v1::{Container, Pod, ResourceFieldSelector};
use kube::ResourceExt;

use crate::{
    node::{capacity, status, uid},
    supervisor::network::NODE_IP,
};

pub(super) struct Downward<'a> {
    pub(super) pod: &'a Pod,
    pub(super) address: Ipv4Addr,
}

impl Downward<'_> {
    pub(super) fn field(&self, path: &str) -> Result<String> {
        let (path, key) = match path.strip_suffix("']").and_then(|path| path.split_once("['")) {
            Some((path, key)) => (path, Some(key)),
            None => (path, None),
        };
        let from_map = |map: &BTreeMap<String, String>| match key {
            Some(key) => map.get(key).cloned().unwrap_or_default(),
            None => map
                .iter()
                .map(|(key, value)| format!("{key}={value:?}"))
                .collect::<Vec<_>>()
                .join("\n"),
        };
        Ok(match path {
            "metadata.name" => self.pod.name_any(),
            "metadata.namespace" => self.pod.namespace().unwrap_or_default(),
            "metadata.uid" => uid(self.pod),
            "metadata.labels" => from_map(self.pod.labels()),
            "metadata.annotations" => from_map(self.pod.annotations()),
            "spec.nodeName" => status::spec(self.pod).node_name.clone().unwrap_or_default(),
            "spec.serviceAccountName" => {
                status::spec(self.pod).service_account_name.clone().unwrap_or_default()
            }
            "status.hostIP" | "status.hostIPs" => NODE_IP.to_string(),
            "status.podIP" | "status.podIPs" => self.address.to_string(),
            _ => bail!("the sandbox does not support the fieldPath {path}"),
        })
    }

    /// `own` is the container that asks, if one does.
    pub(super) fn resource(
        &self,
        selector: &ResourceFieldSelector,
        own: Option<&Container>,
    ) -> Result<String> {
        let container = match selector.container_name.as_deref().filter(|name| !name.is_empty()) {
            Some(name) => status::all_containers(self.pod).find(|container| container.name == name),
            None => own,
        };
        let resources = container
            .context("a resourceFieldRef names no container of this pod")?
            .resources
            .as_ref();
        let (kind, name) = selector.resource.split_once('.').unwrap_or_default();
        let (amounts, fallback) = match kind {
            "limits" => (resources.and_then(|resources| resources.limits.as_ref()), capacity(name)),
            _ => (resources.and_then(|resources| resources.requests.as_ref()), None),
        };
        let amount = amounts
            .and_then(|amounts| Some(amounts.get(name)?.0.as_str()))
            .or(fallback)
            .unwrap_or("0");
        // The API server stores an absent divisor as zero.
        let divisor = selector
            .divisor
            .as_ref()
            .map(|divisor| divisor.0.as_str())
            .filter(|&divisor| divisor != "0");
        Ok(thousandths(amount)?.div_ceil(thousandths(divisor.unwrap_or("1"))?.max(1)).to_string())
    }
}

/// Reads a quantity in the form in which the API server stores it: a whole number and a suffix.
pub(super) fn thousandths(quantity: &str) -> Result<u128> {
    let (digits, suffix) =
        quantity.split_at(quantity.find(|c: char| !c.is_ascii_digit()).unwrap_or(quantity.len()));
    let position = |suffixes: [&str; 6]| {
        (1..).zip(suffixes).find(|(_, known)| *known == suffix).map(|(power, _)| power)
    };
    let unit = match (
        suffix,
        position(["k", "M", "G", "T", "P", "E"]),
        position(["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"]),
    ) {
        ("m", ..) => Some(1),
        ("", ..) => Some(1000),
        (_, Some(power), _) => Some(1000 * 1000_u128.pow(power)),
        (_, _, Some(power)) => Some(1000 * 1024_u128.pow(power)),
        _ => suffix.strip_prefix('e').and_then(|power| {
            10_u128.checked_pow(power.parse::<i8>().ok()?.checked_add(3)?.try_into().ok()?)
        }),
    };
    unit.and_then(|unit| unit.checked_mul(digits.parse().ok()?))
        .with_context(|| format!("cannot read the quantity {quantity}"))
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn resources_are_divided_and_rounded_up() {
        let resources = json!({"limits": {"cpu": "1500m"}, "requests": {"memory": "1Gi", "ephemeral-storage": "2e9"}});
        let pod: Pod =
            from_value(json!({"spec": {"containers": [{"name": "ray", "resources": resources}]}}))
                .unwrap();
        let downward = Downward { pod: &pod, address: Ipv4Addr::LOCALHOST };
        for (resource, divisor, expected) in [
            ("limits.cpu", "0", "2"),
            ("limits.cpu", "1m", "1500"),
            ("requests.cpu", "1", "0"),
            ("requests.memory", "1Mi", "1024"),
            ("requests.memory", "1G", "2"),
            ("requests.ephemeral-storage", "1M", "2000"),
            ("limits.memory", "1Gi", "256"),
        ] {
            let selector = from_value(
                json!({"containerName": "ray", "resource": resource, "divisor": divisor}),
            )
            .unwrap();
            assert_eq!(
                downward.resource(&selector, None).unwrap(),
                expected,
                "{resource} / {divisor}"
            );
        }
    }
}
