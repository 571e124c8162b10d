//! The sandbox's keys, certificates, tokens and kubeconfigs, all made afresh at each start.

use std::{fmt::Write, fs, os::unix::fs::PermissionsExt, path::PathBuf, sync::Arc};

use anyhow::Result;
use base64::{Engine, engine::general_purpose::STANDARD};
use rand::distr::{Alphanumeric, SampleString};
use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, ExtendedKeyUsagePurpose, IsCa,
    KeyPair, KeyUsagePurpose,
};
use serde_json::json;
use tokio_rustls::rustls::{ServerConfig, crypto::aws_lc_rs, pki_types::PrivatePkcs8KeyDer};

use super::network::{API_SERVICE_IP, DOMAIN, NODE_IP};
use crate::state::StateDir;

/// All are administrators. They differ so that the audit log tells a test's writes from the cluster's own.
#[derive(Clone, Copy)]
pub(super) enum User {
    Admin,
    Controllers,
    Node,
}

impl User {
    fn name(self) -> &'static str {
        match self {
            Self::Admin => "admin",
            Self::Controllers => "system:sandbox-controllers",
            Self::Node => "system:sandbox-node",
        }
    }

    pub(super) fn kubeconfig(self, state: &StateDir) -> PathBuf {
        match self {
            Self::Admin => state.kubeconfig(),
            Self::Controllers => state.path().join("pki/controllers.kubeconfig"),
            Self::Node => state.path().join("pki/node.kubeconfig"),
        }
    }

    pub(super) fn kubeconfig_flag(self, state: &StateDir) -> String {
        format!("--kubeconfig={}", self.kubeconfig(state).display())
    }
}

pub(crate) struct Credentials {
    /// For the node's log server, which shares the API server's certificate.
    pub(crate) tls: Arc<ServerConfig>,
}

impl Credentials {
    pub(super) fn write(state: &StateDir, api_port: u16) -> Result<Self> {
        let pki = state.path().join("pki");
        fs::create_dir(&pki)?;

        let authority = CertifiedIssuer::self_signed(authority_params(), KeyPair::generate()?)?;
        let key = KeyPair::generate()?;
        let certificate = server_params()?.signed_by(&key, &authority)?;
        fs::write(pki.join("ca.crt"), authority.pem())?;
        fs::write(pki.join("server.crt"), certificate.pem())?;
        fs::write(pki.join("server.key"), key.serialize_pem())?;

        let token_key = KeyPair::generate()?;
        fs::write(pki.join("service-accounts.key"), token_key.serialize_pem())?;
        fs::write(pki.join("service-accounts.pub"), token_key.public_key_pem())?;

        let mut tokens = String::new();
        for user in [User::Admin, User::Controllers, User::Node] {
            let token = Alphanumeric.sample_string(&mut rand::rng(), 32);
            writeln!(tokens, "{token},{0},{0},system:masters", user.name())?;
            fs::write(user.kubeconfig(state), kubeconfig(api_port, &authority.pem(), &token))?;
            fs::set_permissions(user.kubeconfig(state), fs::Permissions::from_mode(0o600))?;
        }
        fs::write(pki.join("tokens.csv"), tokens)?;

        let tls = ServerConfig::builder_with_provider(Arc::new(aws_lc_rs::default_provider()))
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_single_cert(
                vec![certificate.der().clone()],
                PrivatePkcs8KeyDer::from(key.serialize_der()).into(),
            )?;
        Ok(Self { tls: Arc::new(tls) })
    }
}

fn authority_params() -> CertificateParams {
    let mut params = CertificateParams::default();
    params.distinguished_name.push(DnType::CommonName, "Rayward sandbox");
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params.key_usages = vec![KeyUsagePurpose::KeyCertSign];
    params
}

fn server_params() -> Result<CertificateParams> {
    let mut names =
        ["127.0.0.1", "localhost", "kubernetes", "kubernetes.default", "kubernetes.default.svc"]
            .map(String::from)
            .to_vec();
    names.extend([
        format!("kubernetes.default.svc.{DOMAIN}"),
        API_SERVICE_IP.to_string(),
        NODE_IP.to_string(),
    ]);
    let mut params = CertificateParams::new(names)?;
    params.distinguished_name.push(DnType::CommonName, "kubernetes");
    params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
    params.use_authority_key_identifier_extension = true; // Python insists since 3.13.
    Ok(params)
}

fn kubeconfig(api_port: u16, authority: &str, token: &str) -> String {
    const NAME: &str = "rayward-sandbox";
    let cluster = json!({
        "server": format!("https://127.0.0.1:{api_port}"),
        "certificate-authority-data": STANDARD.encode(authority),
    });
    json!({
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": NAME, "cluster": cluster}],
        "users": [{"name": NAME, "user": {"token": token}}],
        "contexts": [{"name": NAME, "context": {"cluster": NAME, "user": NAME}}],
        "current-context": NAME,
    })
    .to_string()
}
