//! Finds the cluster that the flags name, and makes a client for it.

mod renewal;
#[cfg(test)]
mod tests;

use http::header::{HeaderValue, USER_AGENT};
use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::core::Request;
use kube::{Client, Config};
use tower::BoxError;

use crate::{ClusterArgs, Error, api};

impl ClusterArgs {
    /// Makes a client that names itself `agent`, and checks that the server answers.
    ///
    /// Unlike kube's default client, it never repeats a request by itself: a create that was
    /// answered with 504 may have been applied.
    pub async fn connect(&self, agent: &str) -> Result<Client, Error> {
        let mut config = self.configure().await.map_err(misconfigured)?;
        config.default_retry = false;
        config.headers.extend(HeaderValue::from_str(agent).map(|agent| (USER_AGENT, agent)));
        let url = config.cluster_url.to_string();
        let mut client = Client::try_from(config.clone()).map_err(misconfigured)?;
        if config.auth_info.exec.is_some() {
            client = renewal::renewing(client, config);
        }
        let greet = async {
            api::call(&client, Request::new("").get("api", &kube::api::GetParams::default())?).await
        };
        greet.await.map_err(|cause| Error::Unusable { url, cause })?;
        Ok(client)
    }

    async fn configure(&self) -> Result<Config, BoxError> {
        let options =
            KubeConfigOptions { context: self.context.clone(), ..KubeConfigOptions::default() };
        Ok(match (&self.kubeconfig, &self.context) {
            (Some(path), _) => {
                Config::from_custom_kubeconfig(Kubeconfig::read_from(path)?, &options).await?
            }
            (None, Some(_)) => Config::from_kubeconfig(&options).await?,
            (None, None) => Config::infer().await?,
        })
    }
}

/// Keeps only an error's first line, since the rest of a YAML error quotes the file, tokens included.
fn misconfigured(error: impl std::fmt::Display) -> Error {
    Error::Configuration(error.to_string().lines().next().unwrap_or_default().to_owned())
}
