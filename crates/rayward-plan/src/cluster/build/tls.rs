//! Mutual TLS: cert-manager's objects, and the pods' use of what it issues.

use rayward_api::cluster::TlsOptions;
use rayward_api::keys;
use serde_json::{Value, json};

use super::container::{Container, env, field_env, guaranteed};
use super::draft::Draft;
use super::group::{Group, NodeType};
use super::{Blueprint, command};
use crate::json::JsonExt;

/// The init container that holds a pod back until its certificate names its address.
pub(crate) const CERTIFICATE_WAIT: &str = "wait-for-tls-ip-san";

/// How long a node's certificate lasts, and how long before its end it is renewed.
pub(crate) const LIFE_HOURS: i64 = 2160;
pub(crate) const RENEWAL_HOURS: i64 = 360;

/// The script of that init container. It goes between single quotes, so it must contain none.
const WAIT_SCRIPT: &str = include_str!("wait_for_certificate.py");

/// A cluster's own certificate authority, and what that signs.
pub(crate) struct Pki {
    pub(crate) issuers: [Value; 2],
    pub(crate) authority: Value,
    pub(crate) head: Value,
    pub(crate) workers: Value,
}

impl Blueprint<'_> {
    /// Builds cert-manager's objects, or `None` without TLS. Ray's nodes connect by IP address, so
    /// the certificates must list their pods' addresses.
    pub(crate) fn pki(&self, head_ips: &[&str], worker_ips: &[&str]) -> Option<Pki> {
        if !self.has_tls() {
            return None;
        }
        let (name, uid) = (self.name, self.uid());
        let secret = format!("{name}-ca-secret-{}", &uid[..uid.floor_char_boundary(8)]);
        let authority = json!({
            "isCA": true,
            "commonName": format!("ray-ca-{name}"),
            "privateKey": {"algorithm": "RSA", "size": 4096},
            "duration": "87600h0m0s",
            "renewBefore": "720h0m0s",
            "usages": ["cert sign", "crl sign"],
            "secretName": secret,
        });
        Some(Pki {
            issuers: [
                self.issuer("selfsigned", json!({"selfSigned": {}})),
                self.issuer("ca", json!({"ca": {"secretName": secret}})),
            ],
            authority: self.certificate("ca", "ca-certificate", "selfsigned", authority),
            head: self.node_certificate(NodeType::Head, head_ips),
            workers: self.node_certificate(NodeType::Worker, worker_ips),
        })
    }

    pub(super) fn add_tls(&self, draft: &mut Draft, group: &Group) {
        if !self.has_tls() {
            return;
        }
        let (volume, folder) = (TlsOptions::VOLUME, TlsOptions::MOUNT_PATH);
        let secret = self.node_secret(group.node_type);
        draft.default_volume(volume, json!({"secret": {"secretName": secret}}));
        let mount = json!({"name": volume, "mountPath": folder, "readOnly": true});
        for container in draft.ray_clients() {
            container.force_env(env("RAY_USE_TLS", "1"));
            for (variable, file) in [
                ("RAY_TLS_SERVER_CERT", "tls.crt"),
                ("RAY_TLS_SERVER_KEY", "tls.key"),
                ("RAY_TLS_CA_CERT", "ca.crt"),
            ] {
                container.force_env(env(variable, &format!("{folder}/{file}")));
            }
            container.mount(mount.clone());
        }

        let own = &draft.pod["spec"]["initContainers"];
        if own.named(CERTIFICATE_WAIT).is_none() {
            let mut wait = Container(json!({
                "name": CERTIFICATE_WAIT,
                "env": [field_env("POD_IP", "status.podIP")],
                "resources": guaranteed("50m", "64Mi"),
                "volumeMounts": [mount],
            }));
            wait.inherit(&draft.ray, &["image", "imagePullPolicy", "securityContext"]);
            let script = format!("exec python -c '{WAIT_SCRIPT}' {folder}/tls.crt");
            command::run_script(&mut wait, &script, self.settings);
            let all: Value = [wait.0].into_iter().chain(own.items().iter().cloned()).collect();
            draft.pod.set_at(&["spec", "initContainers"], all);
        }
    }

    fn has_tls(&self) -> bool {
        self.cluster.spec.tls_options.as_ref().is_some_and(|options| options.enabled)
    }

    fn node_secret(&self, node_type: NodeType) -> String {
        format!("ray-{}-secret-{}", node_type.label(), self.name)
    }

    fn node_certificate(&self, node_type: NodeType, ips: &[&str]) -> Value {
        let head = (node_type == NodeType::Head).then(|| self.head_host());
        let mut ips = [ips, &["127.0.0.1"]].concat();
        ips.sort_unstable();
        ips.dedup();
        let spec = json!({
            "dnsNames": std::iter::once("localhost".to_owned()).chain(head).collect::<Value>(),
            "ipAddresses": ips,
            "duration": format!("{LIFE_HOURS}h0m0s"),
            "renewBefore": format!("{RENEWAL_HOURS}h0m0s"),
            "usages": ["digital signature", "key encipherment", "server auth", "client auth"],
            "secretName": self.node_secret(node_type),
        });
        let role = node_type.label();
        self.certificate(role, &format!("{role}-cert"), "ca", spec)
    }

    fn certificate(&self, role: &str, stem: &str, issuer: &str, mut spec: Value) -> Value {
        let issuer = format!("ray-{issuer}-issuer-{}", self.name);
        spec["issuerRef"] = json!({"group": "cert-manager.io", "kind": "Issuer", "name": issuer});
        // Only Secrets with this label are watched.
        spec["secretTemplate"] = json!({"labels": {keys::CLUSTER: self.name}});
        self.pki_object("Certificate", stem, &format!("{role}-certificate"), spec)
    }

    fn issuer(&self, role: &str, spec: Value) -> Value {
        let component = format!("{role}-issuer");
        self.pki_object("Issuer", &component, &component, spec)
    }

    fn pki_object(&self, kind: &str, stem: &str, component: &str, spec: Value) -> Value {
        let mut labels = self.standard_labels();
        labels.set_at(&["app.kubernetes.io/component"], component);
        let metadata = json!({"name": format!("ray-{stem}-{}", self.name), "labels": labels});
        let body = Value::from_iter([("metadata", metadata), ("spec", spec)]);
        self.child("cert-manager.io/v1", kind, body)
    }
}
