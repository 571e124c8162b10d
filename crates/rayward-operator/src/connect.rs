//! Finds the API server, and what kind of cluster it serves.

use std::path::PathBuf;
use std::time::Duration;

use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::{Client, Config};
use kube_lifecycle::ApiError;

const DISCOVERY_DEADLINE: Duration = Duration::from_secs(20);
const OPENSHIFT_GROUPS: [&str; 3] =
    ["route.openshift.io", "security.openshift.io", "config.openshift.io"];

/// Which cluster to use. With neither field, it is found as kubectl and pods find theirs.
#[derive(Debug, Default)]
pub struct Target {
    /// A kubeconfig file.
    pub kubeconfig: Option<PathBuf>,
    /// A context in the kubeconfig.
    pub context: Option<String>,
}

/// The operator could not start.
#[derive(Debug, thiserror::Error)]
pub enum ConnectError {
    /// There are no usable connection settings.
    #[error("cannot find a Kubernetes cluster ({0}); pass --kubeconfig or set KUBECONFIG")]
    Configuration(String),
    /// The server did not answer, or did not let us in.
    #[error(
        "cannot use the Kubernetes cluster at {url} ({cause}); check that `kubectl version` works with the same kubeconfig"
    )]
    Unusable {
        /// Where the server should be.
        url: String,
        /// What went wrong.
        cause: ApiError,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Platform {
    Kubernetes,
    OpenShift,
}

pub(crate) async fn connect(target: &Target) -> Result<(Client, Platform), ConnectError> {
    let mut config =
        configure(target).await.map_err(|error| ConnectError::Configuration(error.to_string()))?;
    // kube would repeat a create that was answered with 504, and so make a second pod.
    config.default_retry = false;
    let agent = http::HeaderValue::from_static(concat!("rayward/", env!("CARGO_PKG_VERSION")));
    config.headers.push((http::header::USER_AGENT, agent));

    let url = config.cluster_url.to_string();
    let client =
        Client::try_from(config).map_err(|error| ConnectError::Configuration(error.to_string()))?;
    match detect_platform(&client).await {
        Ok(platform) => Ok((client, platform)),
        Err(cause) => Err(ConnectError::Unusable { url, cause }),
    }
}

async fn configure(target: &Target) -> Result<Config, Box<dyn std::error::Error>> {
    let options =
        KubeConfigOptions { context: target.context.clone(), ..KubeConfigOptions::default() };
    Ok(match (&target.kubeconfig, &target.context) {
        (Some(path), _) => {
            Config::from_custom_kubeconfig(Kubeconfig::read_from(path)?, &options).await?
        }
        (None, Some(_)) => Config::from_kubeconfig(&options).await?,
        (None, None) => Config::infer().await?,
    })
}

async fn detect_platform(client: &Client) -> Result<Platform, ApiError> {
    let listing = tokio::time::timeout(DISCOVERY_DEADLINE, client.list_api_groups()).await;
    let groups = listing.map_err(|_| ApiError::TimedOut(DISCOVERY_DEADLINE))??.groups;
    let is_openshift = groups.iter().any(|group| OPENSHIFT_GROUPS.contains(&group.name.as_str()));
    Ok(if is_openshift { Platform::OpenShift } else { Platform::Kubernetes })
}
