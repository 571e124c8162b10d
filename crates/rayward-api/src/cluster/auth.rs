//! Token authentication.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::lenient::{self, is_default};

/// How clients and nodes authenticate to Ray.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct AuthOptions {
    /// `token` requires a token of every client, and needs a `rayVersion` of 2.52.0 or later. `disabled` turns
    /// authentication off. With no mode, Ray 2.61 or later gets a generated token and older versions get none.
    #[serde(skip_serializing_if = "is_default")]
    pub mode: Option<AuthMode>,
    /// A Secret in the cluster's namespace that holds the token under the key `auth_token`. When unset, a token is
    /// generated into a Secret named after the cluster.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "lenient::non_empty")]
    pub secret_name: Option<String>,
    /// Has Ray accept Kubernetes ServiceAccount tokens in place of a shared one. Needs `mode: token`, a `rayVersion`
    /// of 2.55.0 or later, and no `secretName`.
    #[serde(skip_serializing_if = "is_default")]
    pub enable_k8s_token_auth: bool,
}

/// Whether Ray asks for a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
#[serde(rename_all = "lowercase")]
pub enum AuthMode {
    /// Anyone who can reach the cluster can use it.
    Disabled,
    /// Every request needs the token.
    Token,
}
