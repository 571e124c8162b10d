//! Whom to trust, and what a failed handshake means.

use std::io;
use std::sync::{Arc, LazyLock};

use tokio_rustls::TlsConnector;
use tokio_rustls::rustls::client::danger::{
    HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier,
};
use tokio_rustls::rustls::client::verify_server_cert_signed_by_trust_anchor;
use tokio_rustls::rustls::crypto::{self, WebPkiSupportedAlgorithms, aws_lc_rs};
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use tokio_rustls::rustls::server::ParsedCertificate;
use tokio_rustls::rustls::{
    self, AlertDescription, CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore,
    SignatureScheme,
};

use super::Error;

static SYSTEM_ROOTS: LazyLock<Arc<RootCertStore>> =
    LazyLock::new(|| Arc::new(roots(rustls_native_certs::load_native_certs().certs)));

/// How to speak TLS. Certificates and the key are PEM text.
#[derive(Clone, Default)]
pub struct Tls {
    /// The CA certificates to trust. With a CA, the chain is verified but not the name, as in Ray.
    /// Without one, both are, against the system's roots.
    pub ca: Option<String>,
    /// The certificate to show, followed by any intermediate ones.
    pub client_cert: Option<String>,
    /// That certificate's key.
    pub client_key: Option<String>,
    /// The name to ask for, if it is not the host's.
    pub server_name: Option<String>,
}

impl Tls {
    pub(super) fn connector(&self) -> Result<TlsConnector, Error> {
        let provider = Arc::new(aws_lc_rs::default_provider());
        let algorithms = provider.signature_verification_algorithms;
        let builder = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .map_err(|_| Error::Handshake)?;
        let builder = match &self.ca {
            None => builder.with_root_certificates(SYSTEM_ROOTS.clone()),
            Some(ca) => {
                let given = certificates(ca, "CA certificate")?;
                let verifier = ChainOnly { roots: roots(given.clone()), given, algorithms };
                builder.dangerous().with_custom_certificate_verifier(Arc::new(verifier))
            }
        };
        let config = if self.client_cert.is_none() && self.client_key.is_none() {
            builder.with_no_client_auth()
        } else {
            let chain = self.client_cert.as_deref().unwrap_or_default();
            let key = self.client_key.as_deref().unwrap_or_default();
            let key = PrivateKeyDer::from_pem_slice(key.as_bytes())
                .map_err(|_| Error::UnusablePem("client key"))?;
            builder
                .with_client_auth_cert(certificates(chain, "client certificate")?, key)
                .map_err(|_| Error::UnusablePem("client certificate with this key"))?
        };
        Ok(Arc::new(config).into())
    }
}

fn certificates(pem: &str, what: &'static str) -> Result<Vec<CertificateDer<'static>>, Error> {
    let all: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(pem.as_bytes()).collect();
    all.ok().filter(|all| !all.is_empty()).ok_or(Error::UnusablePem(what))
}

fn roots(certificates: Vec<CertificateDer<'static>>) -> RootCertStore {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(certificates);
    roots
}

pub(super) fn explain_handshake(error: &io::Error) -> Error {
    use AlertDescription::{
        BadCertificate, CertificateExpired, CertificateRequired, DecryptError, UnknownCA,
    };
    match error.get_ref().and_then(|cause| cause.downcast_ref()) {
        Some(rustls::Error::InvalidCertificate(problem)) => match problem {
            CertificateError::ExpiredContext { .. }
            | CertificateError::NotValidYetContext { .. } => Error::ExpiredCertificate,
            CertificateError::NotValidForNameContext { .. } => Error::WrongName,
            CertificateError::BadEncoding | CertificateError::Other(_) => {
                Error::UnsupportedCertificate
            }
            _ => Error::UntrustedCertificate,
        },
        Some(rustls::Error::AlertReceived(
            BadCertificate | CertificateExpired | CertificateRequired | DecryptError | UnknownCA,
        )) => Error::ClientCertificateNeeded,
        Some(rustls::Error::InvalidMessage(_)) | None => Error::NoTls,
        Some(_) => Error::Handshake,
    }
}

/// Trusts whatever a private CA signed. Sentinel and Cluster announce bare addresses, which such
/// certificates seldom list.
#[derive(Debug)]
struct ChainOnly {
    given: Vec<CertificateDer<'static>>,
    roots: RootCertStore,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for ChainOnly {
    fn verify_server_cert(
        &self,
        end_entity: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        _name: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        // A self-signed certificate is often its own CA, which webpki would refuse.
        if !self.given.iter().any(|given| given == end_entity) {
            verify_server_cert_signed_by_trust_anchor(
                &ParsedCertificate::try_from(end_entity)?,
                &self.roots,
                intermediates,
                now,
                self.algorithms.all,
            )?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
