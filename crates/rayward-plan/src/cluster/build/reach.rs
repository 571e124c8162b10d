//! How a cluster's parent, and its parent's clients, reach it.

use std::net::IpAddr;

use serde_json::Value;

use super::auth::{Auth, MODE_VARIABLE, TOKEN_KEY, TOKEN_VARIABLE};
use super::{Blueprint, Container, non_empty, ports};
use crate::json::JsonExt;
use crate::{DashboardAccess, Endpoint, Host, TokenSource};

impl Blueprint<'_> {
    /// Returns how to reach the dashboard: through the head Service if that has the port, and else
    /// at the head pod. It is `None` until the cluster's status names the one that is needed.
    pub(crate) fn dashboard_access(&self) -> Option<DashboardAccess> {
        let head = &self.cluster.status.as_ref()?.head;
        let is_name =
            |name: &&String| name.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'-');
        let offered = Value::from(self.head_ports());
        // A Service with no address is an alias, which could lead the operator to another tenant's Ray.
        let is_alias = head.service_name.is_some() && head.service_ip.is_none();
        let port =
            offered.named(ports::DASHBOARD.name).and_then(ports::number).filter(|_| !is_alias);
        let (host, port) = if let Some(port) = port {
            (Host::Service { name: head.service_name.as_ref().filter(is_name)?.clone() }, port)
        } else {
            let port = self.dashboard_port_in_pod();
            let ip = head.pod_ip.as_ref()?.parse::<IpAddr>().ok()?.to_string();
            (Host::Pod { name: head.pod_name.as_ref().filter(is_name)?.clone(), ip }, port)
        };
        let endpoint = Endpoint { namespace: self.namespace.to_owned(), host, port };
        Some(DashboardAccess { endpoint, token: self.token_source() })
    }

    /// Where the dashboard listens in the head pod.
    pub(crate) fn dashboard_port_in_pod(&self) -> u16 {
        let param = self.cluster.spec.head_group_spec.ray_start_params.get("dashboard-port");
        let declared = Value::from(ports::offered_by(self.head_container()));
        let declared = declared.named(ports::DASHBOARD.name).and_then(ports::number);
        param.and_then(|text| text.parse().ok()).or(declared).unwrap_or(ports::DASHBOARD.number)
    }

    /// The head's Ray container, as the template has it.
    pub(crate) fn head_ray_container(&self) -> Container {
        Container(self.head_container().clone())
    }

    /// The spec of the head's template.
    pub(crate) fn head_pod_spec(&self) -> &Value {
        &self.head_template["spec"]
    }

    /// The variables with which another container authenticates as the head expects.
    pub(crate) fn client_env(&self) -> Vec<Value> {
        let own =
            [MODE_VARIABLE, TOKEN_VARIABLE].map(|name| self.head_container()["env"].named(name));
        own.into_iter().flatten().cloned().chain(self.auth_env()).collect()
    }

    /// The Service ports for the head's container ports named `serve` or `serve-*`.
    pub(crate) fn serve_ports(&self) -> Vec<Value> {
        let serves = |port: &Value| ports::name(port).split('-').next() == Some(ports::SERVE.name);
        ports::distinct(
            Vec::new(),
            ports::offered_by(self.head_container()).into_iter().filter(serves),
        )
    }

    /// Every port in a user's `serveService`, and those of [`Self::serve_ports`] that they leave room for.
    pub(crate) fn serve_ports_beside(&self, own: &[Value]) -> Vec<Value> {
        let generated = self.serve_ports();
        if generated.is_empty() {
            return own.to_vec();
        }
        let mut all =
            ports::distinct(own.iter().cloned().map(ports::with_name).collect(), generated);
        all.sort_by(|a, b| ports::name(a).cmp(ports::name(b)));
        all
    }

    /// Where Serve's HTTP proxy listens.
    pub(crate) fn serve_port(&self) -> u16 {
        let declared = Value::from(self.serve_ports());
        declared.named(ports::SERVE.name).and_then(ports::number).unwrap_or(ports::SERVE.number)
    }

    fn token_source(&self) -> Option<TokenSource> {
        // A variable in the template wins over the one that is generated.
        let own = self.head_container()["env"].named(TOKEN_VARIABLE).and_then(|variable| {
            let secret = &variable["valueFrom"]["secretKeyRef"];
            match (secret["name"].as_str(), secret["key"].as_str()) {
                (Some(name), Some(key)) => {
                    Some(TokenSource::Secret { name: name.to_owned(), key: key.to_owned() })
                }
                _ => Some(TokenSource::Literal(non_empty(variable["value"].as_str())?.to_owned())),
            }
        });
        match self.auth() {
            Auth::Token { secret } => {
                own.or(Some(TokenSource::Secret { name: secret, key: TOKEN_KEY.to_owned() }))
            }
            Auth::UserConfigured if !self.head_disables_auth() => own,
            _ => None,
        }
    }
}
