//! Plays cert-manager's part: it issues what the Certificates ask for, and nothing more.

use std::collections::HashMap;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use k8s_openapi::api::core::v1::Secret;
use kube::api::{ApiResource, DynamicObject, GroupVersionKind, ListParams, Patch, PatchParams};
use kube::{Api, ResourceExt};
use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, ExtendedKeyUsagePurpose, IsCa,
    KeyPair,
};
use serde_json::{Value, json};

use crate::rig::Rig;

/// By the name of the Secret that holds each.
type Authorities = HashMap<String, CertifiedIssuer<'static, KeyPair>>;

pub(crate) async fn install_crds(rig: &Rig<'_>) {
    let crds = include_str!("cert-manager-crds.yaml");
    rig.kubectl_with_input(&["apply", "-f", "-"], crds).await.unwrap();
    rig.kubectl_with_input(&["wait", "--for=condition=Established", "-f", "-"], crds)
        .await
        .unwrap();
}

pub(crate) fn api(rig: &Rig<'_>, kind: &str) -> Api<DynamicObject> {
    let resource = ApiResource::from_gvk(&GroupVersionKind::gvk("cert-manager.io", "v1", kind));
    Api::namespaced_with(rig.client.clone(), &rig.namespace, &resource)
}

/// Issues certificates for as long as the scenario runs.
pub(crate) async fn beside(rig: &Rig<'_>, scenario: impl Future<Output = ()>) {
    let serve = async {
        let mut authorities = Authorities::new();
        loop {
            for certificate in api(rig, "Certificate").list(&ListParams::default()).await.unwrap() {
                let issued = &certificate.data["status"]["conditions"][0]["observedGeneration"];
                if issued.as_i64() != certificate.metadata.generation {
                    issue(rig, &certificate, &mut authorities).await;
                }
            }
            tokio::time::sleep(Duration::from_millis(300)).await;
        }
    };
    tokio::select! {
        () = Box::pin(scenario) => {}
        () = Box::pin(serve) => {}
    }
}

/// Gives nothing while the issuer is not ready.
async fn issue(
    rig: &Rig<'_>,
    certificate: &DynamicObject,
    authorities: &mut Authorities,
) -> Option<()> {
    let spec = &certificate.data["spec"];
    let issuer = api(rig, "Issuer").get_opt(spec["issuerRef"]["name"].as_str()?).await.unwrap()?;
    let (issuer, secret) = (&issuer.data["spec"], spec["secretName"].as_str()?);
    let (params, key) = (params(spec), KeyPair::generate().unwrap());
    let private = key.serialize_pem();
    let (own, authority) = if issuer["selfSigned"].is_object() {
        let authority = CertifiedIssuer::self_signed(params, key).unwrap();
        let pem = authority.pem();
        authorities.insert(secret.to_owned(), authority);
        (pem.clone(), pem)
    } else {
        let authority = authorities.get(issuer["ca"]["secretName"].as_str()?)?;
        (params.signed_by(&key, authority).unwrap().pem(), authority.pem())
    };
    let content = Patch::Apply(json!({
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": {"name": secret, "labels": spec["secretTemplate"]["labels"]},
        "type": "kubernetes.io/tls",
        "stringData": {"tls.crt": own, "tls.key": private, "ca.crt": authority},
    }));
    let manager = PatchParams::apply("cert-manager").force();
    rig.api::<Secret>().patch(secret, &manager, &content).await.unwrap();

    let generation = certificate.metadata.generation;
    let status = Patch::Merge(json!({"status": {
        "notAfter": Timestamp::now() + SignedDuration::from_hours(2160),
        "conditions": [{"type": "Ready", "status": "True", "observedGeneration": generation}],
    }}));
    let (certificates, name) = (api(rig, "Certificate"), certificate.name_any());
    certificates.patch_status(&name, &PatchParams::default(), &status).await.ok().map(drop)
}

fn params(spec: &Value) -> CertificateParams {
    let texts = |field: &str| -> Vec<String> {
        serde_json::from_value(spec[field].clone()).unwrap_or_default()
    };
    let names = [texts("dnsNames"), texts("ipAddresses")].concat();
    let mut params = CertificateParams::new(names).unwrap();
    if spec["isCA"] == true {
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.distinguished_name.push(DnType::CommonName, spec["commonName"].as_str().unwrap());
    }
    for (name, usage) in [
        ("server auth", ExtendedKeyUsagePurpose::ServerAuth),
        ("client auth", ExtendedKeyUsagePurpose::ClientAuth),
    ] {
        if texts("usages").iter().any(|it| it == name) {
            params.extended_key_usages.push(usage);
        }
    }
    params
}
