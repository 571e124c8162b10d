//! A private CA, with a certificate for Redis and one for a client.

use ray_client::redis::{Target, Tls};
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use tempfile::TempDir;

use crate::redis_server::RedisServer;

/// The only name in the server's certificate. Nothing is ever dialled by it.
pub(super) const SERVER_NAME: &str = "redis.test";

/// The files `ca`, `server`, `client` and `expired`, each as `.crt` and `.key`.
pub(crate) struct Certificates(TempDir);

impl Certificates {
    pub(crate) fn new() -> Self {
        let files = Self(tempfile::tempdir().unwrap());
        let write = |name: &str, certificate: String, key: &KeyPair| {
            std::fs::write(files.path(&format!("{name}.crt")), certificate).unwrap();
            std::fs::write(files.path(&format!("{name}.key")), key.serialize_pem()).unwrap();
        };
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.distinguished_name.push(DnType::CommonName, "test CA");
        let ca = CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap();
        write("ca", ca.pem(), ca.key());
        for name in ["server", "client", "expired"] {
            let key = KeyPair::generate().unwrap();
            let mut params = CertificateParams::new([SERVER_NAME.to_owned()]).unwrap();
            if name == "expired" {
                params.not_after = rcgen::date_time_ymd(2001, 1, 1);
            }
            write(name, params.signed_by(&key, &ca).unwrap().pem(), &key);
        }
        files
    }

    pub(super) fn path(&self, file: &str) -> String {
        self.0.path().join(file).to_str().unwrap().to_owned()
    }

    /// Starts a Redis that speaks only TLS, and shows the certificate of this name.
    pub(super) async fn serve(&self, name: &str, more_config: &str) -> RedisServer {
        let (ca, own) = (self.path("ca.crt"), self.path(name));
        RedisServer::start(&format!(
            "port 0\ntls-port {{port}}\ntls-ca-cert-file {ca}\ntls-cert-file {own}.crt\n\
            tls-key-file {own}.key\ntls-auth-clients no\n{more_config}"
        ))
        .await
    }

    pub(super) fn trusted(&self) -> Tls {
        Tls { ca: Some(self.text("ca.crt")), ..Tls::default() }
    }

    pub(super) fn mutual(&self) -> Tls {
        let (cert, key) = (self.text("client.crt"), self.text("client.key"));
        Tls { client_cert: Some(cert), client_key: Some(key), ..self.trusted() }
    }

    pub(crate) fn text(&self, file: &str) -> String {
        std::fs::read_to_string(self.path(file)).unwrap()
    }
}

pub(super) fn over_tls(redis: &RedisServer, tls: Tls) -> Target {
    Target { tls: Some(tls), ..redis.target() }
}
