//! etcd, the API server and the controller manager.

use std::{
    fs,
    net::Ipv4Addr,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use k8s_openapi::api::core::v1::{ConfigMap, ServiceAccount};
use kube::Api;
use tokio::net::TcpStream;

use super::{
    Cluster,
    credentials::User,
    daemons::{Daemons, run, tool},
    network::{DOMAIN, NODE_IP, SERVICE_RANGE},
};
use crate::programs::ProgramSet;

const ETCD_PORT: u16 = 2379;

const AUDIT_POLICY: &str = "\
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
- {level: None, users: ['system:apiserver']}
- {level: Metadata, verbs: [create, update, patch, delete, deletecollection]}
";

fn bin(cluster: &Cluster) -> PathBuf {
    cluster.settings.cache.bin(ProgramSet::ControlPlane(cluster.settings.kubernetes))
}

pub(super) async fn start_api_server(cluster: &Cluster, daemons: &mut Daemons) -> Result<()> {
    let etcd = format!("http://127.0.0.1:{ETCD_PORT}");
    let etcd_flags = [
        "--data-dir=etcd",
        "--unsafe-no-fsync",
        "--listen-peer-urls=http://127.0.0.1:2380",
        &format!("--listen-client-urls={etcd}"),
        &format!("--advertise-client-urls={etcd}"),
        // A lone member still sits out an election timeout before it leads.
        "--heartbeat-interval=20",
        "--election-timeout=100",
    ];
    daemons.spawn_program(&bin(cluster), "etcd", &etcd_flags)?;
    daemons
        .until_ready("etcd", async || TcpStream::connect((Ipv4Addr::LOCALHOST, ETCD_PORT)).await)
        .await?;

    fs::write(cluster.state.path().join("audit-policy.yaml"), AUDIT_POLICY)?;
    let flags = [
        &format!("--etcd-servers={etcd}"),
        &format!("--secure-port={}", cluster.settings.api_port),
        &format!("--advertise-address={NODE_IP}"),
        &format!("--service-cluster-ip-range={SERVICE_RANGE}"),
        &format!("--service-account-issuer=https://kubernetes.default.svc.{DOMAIN}"),
        "--service-account-key-file=pki/service-accounts.pub",
        "--service-account-signing-key-file=pki/service-accounts.key",
        "--tls-cert-file=pki/server.crt",
        "--tls-private-key-file=pki/server.key",
        "--token-auth-file=pki/tokens.csv",
        "--authorization-mode=RBAC",
        "--kubelet-preferred-address-types=InternalIP",
        "--disable-admission-plugins=TaintNodesByCondition",
        // OpenShift has this on, and it asks for more RBAC rights than Kubernetes' defaults do.
        "--enable-admission-plugins=OwnerReferencesPermissionEnforcement",
        // With it, a watch that names no version waits for a progress report that this etcd cannot give, and fails.
        "--feature-gates=WatchList=false",
        "--audit-policy-file=audit-policy.yaml",
        &format!("--audit-log-path={}", cluster.state.audit_log().display()),
    ];
    daemons.spawn_program(&bin(cluster), "kube-apiserver", &flags)?;
    let is_ready = async || -> Result<String> {
        Ok(cluster
            .client
            .request_text(axum::http::Request::get("/readyz").body(Vec::new())?)
            .await?)
    };
    daemons.until_ready("kube-apiserver", is_ready).await
}

/// The garbage collector looks for new kinds only every 30 s, so this comes before the controller manager.
pub(super) async fn apply_crds(cluster: &Cluster, crds: &Path) -> Result<()> {
    let kubectl = async |verb: &[&str]| {
        let mut kubectl = tool(bin(cluster).join("kubectl"));
        kubectl
            .env("HOME", cluster.state.path())
            .arg(User::Controllers.kubeconfig_flag(&cluster.state));
        run(kubectl.args(verb).arg("-f").arg(crds)).await.context("could not apply the CRDs")
    };
    // On a busy machine, a large CRD can take longer than the API server allows one request.
    let mut tries = 1;
    while let Err(error) = kubectl(&["apply"]).await {
        if tries == 4 {
            return Err(error);
        }
        tries += 1;
    }
    kubectl(&["wait", "--for=condition=Established", "--timeout=2m"]).await.map(drop)
}

pub(super) fn start_controller_manager(cluster: &Cluster, daemons: &mut Daemons) -> Result<()> {
    let flags = [
        &User::Controllers.kubeconfig_flag(&cluster.state),
        // The node sends no heartbeats, and its pods must not be evicted for that.
        "--controllers=*,-node-lifecycle-controller",
        "--leader-elect=false",
        "--secure-port=0",
        "--kube-api-qps=500",
        "--kube-api-burst=1000",
        "--root-ca-file=pki/ca.crt",
        "--service-account-private-key-file=pki/service-accounts.key",
        // It creates this folder, by default under the host's /usr.
        "--flex-volume-plugin-dir=volume-plugins",
    ];
    daemons.spawn_program(&bin(cluster), "kube-controller-manager", &flags)
}

/// Waits for the two objects without which no pod can be made in the default namespace.
pub(super) async fn await_controller_manager(
    cluster: &Cluster,
    daemons: &mut Daemons,
) -> Result<()> {
    let accounts = Api::<ServiceAccount>::default_namespaced(cluster.client.clone());
    let config_maps = Api::<ConfigMap>::default_namespaced(cluster.client.clone());
    let is_ready =
        async || accounts.get("default").await.and(config_maps.get("kube-root-ca.crt").await);
    daemons.until_ready("kube-controller-manager", is_ready).await
}
