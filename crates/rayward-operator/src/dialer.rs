//! Connects to a cluster's HTTP ports: directly, or through the API server's proxy.

use std::collections::HashMap;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use k8s_openapi::api::core::v1::Secret;
use kube::Client;
use kube_lifecycle::Objects;
use parking_lot::Mutex;
use ray_client::{Budget, Dashboard, Error, Network, Sending, Token, Transport};
use rayward_plan::{DashboardAccess, Endpoint, TokenSource};
use serde::Deserialize;

/// The length to which a proxy error is cut, since a tenant's server can pose as the API server.
const LONGEST_MESSAGE: usize = 600;

/// How the operator's requests get to Ray.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Route {
    /// Over the cluster's network.
    #[default]
    Direct,
    /// Through the API server, for an operator that is outside that network.
    KubernetesProxy,
}

#[derive(Clone)]
pub(crate) struct Dialer {
    client: Client,
    /// The direct connection, or `None` where the API server's proxy is used.
    network: Option<Network>,
    cluster_domain: String,
    /// The memory budget for responses, by namespace, so that one tenant's large responses delay no
    /// other's.
    budgets: Arc<Mutex<HashMap<String, Budget>>>,
}

/// A poller's dashboard connection. It is kept so that the token is read once, and not for each
/// call.
pub(crate) struct DashboardClient {
    dialer: Dialer,
    open: Option<(DashboardAccess, Dashboard)>,
}

impl Dialer {
    pub(crate) fn new(client: Client, network: Option<Network>, cluster_domain: String) -> Self {
        Self { client, network, cluster_domain, budgets: Arc::default() }
    }

    pub(crate) fn transport(&self, endpoint: &Endpoint) -> Result<Box<dyn Transport>, Error> {
        let budget = self.budget(&endpoint.namespace);
        match &self.network {
            Some(network) => network.to(&endpoint.address(&self.cluster_domain), budget),
            None => Ok(Box::new(Proxy {
                client: self.client.clone(),
                root: endpoint.proxy_path(),
                budget,
            })),
        }
    }

    fn budget(&self, namespace: &str) -> Budget {
        let mut budgets = self.budgets.lock();
        if !budgets.contains_key(namespace) {
            budgets.retain(|_, budget| budget.is_shared());
        }
        budgets.entry(namespace.to_owned()).or_default().clone()
    }

    pub(crate) fn dashboard_client(&self) -> DashboardClient {
        DashboardClient { dialer: self.clone(), open: None }
    }

    async fn open(&self, access: &DashboardAccess) -> Result<Dashboard, Error> {
        let token = match &access.token {
            Some(source) => Some(self.token(&access.endpoint.namespace, source).await?),
            None => None,
        };
        Ok(Dashboard::over(self.transport(&access.endpoint)?, token))
    }

    async fn token(&self, namespace: &str, source: &TokenSource) -> Result<Token, Error> {
        let (name, key) = match source {
            TokenSource::Literal(text) => return Token::new(text.as_bytes()),
            TokenSource::Secret { name, key } => (name, key),
        };
        let secret = Objects::of::<Secret>(&self.client, Some(namespace)).get(name).await;
        let secret = secret.map_err(|error| Error::NoToken(error.to_string()))?;
        let secret = secret
            .ok_or_else(|| Error::NoToken(format!("Secret {name} does not exist; create it")))?;
        let stored = secret["data"][key].as_str().and_then(|text| BASE64.decode(text).ok());
        Token::new(
            &stored
                .ok_or_else(|| Error::NoToken(format!("Secret {name} has no key {key}; add it")))?,
        )
    }
}

/// Opens a cluster's dashboard through the API server's proxy, for a tool that runs outside the cluster.
pub async fn dashboard_by_proxy(
    client: &Client,
    access: &DashboardAccess,
) -> Result<Dashboard, Error> {
    Dialer::new(client.clone(), None, String::new()).open(access).await
}

impl DashboardClient {
    pub(crate) async fn dashboard(
        &mut self,
        access: &DashboardAccess,
    ) -> Result<&Dashboard, Error> {
        let open = if let Some(open) = self.open.take().filter(|(known, _)| known == access) {
            open
        } else {
            (access.clone(), self.dialer.open(access).await?)
        };
        Ok(&self.open.insert(open).1)
    }

    /// Drops the connection after an authentication error, so that the token is read again. It may
    /// have been replaced.
    pub(crate) fn note(&mut self, error: &Error) {
        if matches!(error, Error::Unauthorized(_)) {
            self.open = None;
        }
    }
}

struct Proxy {
    client: Client,
    root: String,
    budget: Budget,
}

impl Transport for Proxy {
    fn send(&self, request: http::Request<Vec<u8>>) -> Sending<'_> {
        Box::pin(async move {
            let (mut head, body) = request.into_parts();
            // The API server decodes a path before it follows it, with our RBAC permissions.
            if head.uri.path().contains("%2F") || head.uri.path().split('/').any(|it| it == "..") {
                return Err(Error::Unreachable(
                    "the API server's proxy cannot forward a job ID that contains a slash"
                        .to_owned(),
                ));
            }
            let path = format!("{}{}", self.root, head.uri);
            head.uri = path.parse().map_err(|error| Error::unreachable(&error))?;
            let response = self.client.send(http::Request::from_parts(head, body.into())).await;
            let answer =
                self.budget.read(response.map_err(|error| Error::unreachable(&error))?).await?;
            match (!answer.code.is_success()).then(|| api_server_error(&answer.body)).flatten() {
                Some(message) => {
                    Err(Error::Unreachable(format!("the API server's proxy says: {message}")))
                }
                None => Ok(answer),
            }
        })
    }
}

/// Returns the message of an error from the API server itself. Its 404 for a missing Service must
/// not be taken for Ray's.
fn api_server_error(body: &[u8]) -> Option<String> {
    #[derive(Deserialize)]
    struct Status {
        kind: String,
        #[serde(default)]
        message: String,
    }
    let Status { kind, message } = serde_json::from_slice(body).ok()?;
    (kind == "Status").then(|| message.chars().take(LONGEST_MESSAGE).collect())
}
