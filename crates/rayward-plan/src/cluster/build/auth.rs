//! How a cluster's processes authenticate to each other.

use rayward_api::cluster::AuthMode;
use rayward_api::{RayVersion, keys};
use serde_json::{Value, json};

use super::container::env;
use super::draft::Draft;
use super::{Blueprint, image, names, non_empty};
use crate::json::JsonExt;

/// The key of the token in a cluster's Secret.
pub const TOKEN_KEY: &str = "auth_token";

/// The first Ray release that refuses to start unless it has a token or authentication is disabled.
const TOKEN_REQUIRED_SINCE: RayVersion = RayVersion::new(2, 61, 0);

pub(super) const MODE_VARIABLE: &str = "RAY_AUTH_MODE";
pub(super) const TOKEN_VARIABLE: &str = "RAY_AUTH_TOKEN";
const TOKEN_PATH_VARIABLE: &str = "RAY_AUTH_TOKEN_PATH";
const KUBERNETES_TOKEN_VOLUME: &str = "ray-token";
const KUBERNETES_TOKEN_PATH: &str = "/var/run/secrets/ray.io/serviceaccount";

/// The authentication that a cluster's pods are built with.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Auth {
    /// A shared token, under [`TOKEN_KEY`] in the Secret of this name.
    Token { secret: String },
    /// Each pod's ServiceAccount token.
    KubernetesToken,
    /// Off, because the spec says so.
    Disabled,
    /// The head's template sets Ray's variables itself.
    UserConfigured,
    /// The spec asks for no authentication, and Ray is not known to need it.
    Unset,
}

impl Blueprint<'_> {
    pub(crate) fn auth(&self) -> Auth {
        let options = self.cluster.spec.auth_options.as_ref();
        let token = || {
            let secret =
                self.own_secret().map_or_else(|| names::shortened(self.name), str::to_owned);
            Auth::Token { secret }
        };
        match options.and_then(|options| options.mode) {
            Some(AuthMode::Disabled) => Auth::Disabled,
            Some(_) if options.is_some_and(|options| options.enable_k8s_token_auth) => {
                Auth::KubernetesToken
            }
            Some(_) => token(),
            None if self.head_configures_auth() => Auth::UserConfigured,
            None if self.ray_requires_token() => token(),
            None => Auth::Unset,
        }
    }

    /// The Secret for a generated token. The caller adds the token, under [`TOKEN_KEY`].
    pub(crate) fn token_secret(&self) -> Option<Value> {
        let is_wanted = match self.auth() {
            Auth::Token { .. } => true,
            // KubeRay makes one for `authOptions: {}`, and a template may refer to it.
            Auth::UserConfigured | Auth::Unset => self.cluster.spec.auth_options.is_some(),
            Auth::KubernetesToken | Auth::Disabled => false,
        };
        (is_wanted && self.own_secret().is_none()).then(|| {
            let metadata =
                json!({"name": names::shortened(self.name), "labels": {keys::CLUSTER: self.name}});
            self.child("v1", "Secret", json!({"metadata": metadata, "type": "Opaque"}))
        })
    }

    pub(super) fn auth_env(&self) -> Vec<Value> {
        match self.auth() {
            Auth::UserConfigured | Auth::Unset => Vec::new(),
            Auth::Disabled => vec![env(MODE_VARIABLE, "disabled")],
            Auth::Token { secret } => {
                let source = json!({"secretKeyRef": {"name": secret, "key": TOKEN_KEY}});
                vec![
                    env(MODE_VARIABLE, "token"),
                    json!({"name": TOKEN_VARIABLE, "valueFrom": source}),
                ]
            }
            Auth::KubernetesToken => {
                vec![env(MODE_VARIABLE, "token"), env("RAY_ENABLE_K8S_TOKEN_AUTH", "true")]
            }
        }
    }

    pub(super) fn add_auth(&self, draft: &mut Draft) {
        if self.auth() == Auth::KubernetesToken {
            mount_kubernetes_token(draft);
        }
        let variables = self.auth_env();
        for container in draft.token_holders() {
            for variable in &variables {
                container.default_env(variable.clone());
            }
        }
    }

    fn own_secret(&self) -> Option<&str> {
        non_empty(self.cluster.spec.auth_options.as_ref()?.secret_name.as_deref())
    }

    fn head_configures_auth(&self) -> bool {
        let variables = &self.head_container()["env"];
        [MODE_VARIABLE, TOKEN_VARIABLE, TOKEN_PATH_VARIABLE]
            .iter()
            .any(|name| variables.named(name).is_some())
    }

    pub(super) fn head_disables_auth(&self) -> bool {
        self.head_container()["env"]
            .named(MODE_VARIABLE)
            .is_some_and(|it| it["value"] == "disabled")
    }

    fn ray_requires_token(&self) -> bool {
        self.declared_version().max(image::tagged_version(self.head_container()))
            >= Some(TOKEN_REQUIRED_SINCE)
    }
}

fn mount_kubernetes_token(draft: &mut Draft) {
    let source = json!({"projected": {"sources": [{"serviceAccountToken": {"path": "token"}}]}});
    draft.default_volume(KUBERNETES_TOKEN_VOLUME, source);
    for container in draft
        .token_holders()
        .filter(|container| container.mount_at(KUBERNETES_TOKEN_PATH).is_none())
    {
        container.mount(json!({"name": KUBERNETES_TOKEN_VOLUME, "mountPath": KUBERNETES_TOKEN_PATH, "readOnly": true}));
    }
}
