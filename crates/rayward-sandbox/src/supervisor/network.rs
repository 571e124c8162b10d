//! The node's network. It has no default route, so nothing that is sent in the sandbox can leave it.

use std::{fs, net::Ipv4Addr, path::Path};

use anyhow::{Context, Result};
use tokio::{net::TcpStream, process::Command};

use super::{
    Cluster,
    credentials::User,
    daemons::{Daemons, run, tool},
};
use crate::{namespaces, node::NODE_NAME, programs::ProgramSet, state::StateDir};

pub(crate) const DOMAIN: &str = "cluster.local";
pub(crate) const NODE_IP: Ipv4Addr = Ipv4Addr::new(10, 244, 0, 1);
pub(crate) const API_SERVICE_IP: Ipv4Addr = Ipv4Addr::new(10, 96, 0, 1);
pub(super) const SERVICE_RANGE: &str = "10.96.0.0/16";
pub(super) const POD_RANGE: &str = "10.244.0.0/16";

/// Replaces the host's, which may send lookups to a daemon outside the sandbox, or `.local` names to mDNS.
pub(crate) const NSSWITCH: &str = "passwd: files\ngroup: files\nhosts: files dns\n";

/// Every address for pods. The first 256 of the range are left to the node.
pub(crate) fn pod_addresses() -> impl Iterator<Item = Ipv4Addr> + Clone {
    (1..=255).flat_map(|high| (1..=254).map(move |low| Ipv4Addr::new(10, 244, high, low)))
}

pub(crate) fn resolv_conf(namespace: &str) -> String {
    format!(
        "search {namespace}.svc.{DOMAIN} svc.{DOMAIN} {DOMAIN}\nnameserver {NODE_IP}\noptions ndots:5\n"
    )
}

/// An `ip` command, from words that hold no user's text.
pub(crate) fn ip(words: &str) -> Command {
    let mut ip = tool("ip");
    ip.args(words.split(' '));
    ip
}

pub(super) async fn set_up_node(api_port: u16) -> Result<()> {
    run(&mut ip("link set lo up")).await?;
    run(&mut ip(&format!("address add {NODE_IP}/32 dev lo"))).await?;
    // Settings under `net` belong to the sandbox's own network namespace.
    fs::write("/proc/sys/net/ipv4/ip_forward", "1")
        .context("could not turn on forwarding in the sandbox")?;
    // The host chose this port from the range that outgoing connections draw on.
    Ok(fs::write("/proc/sys/net/ipv4/ip_local_reserved_ports", api_port.to_string())?)
}

/// Has programs on the node ask the node for names.
pub(super) fn use_cluster_dns(state: &StateDir) -> Result<()> {
    for (name, text) in
        [("resolv.conf", resolv_conf("default").as_str()), ("nsswitch.conf", NSSWITCH)]
    {
        let (ours, hosts) = (state.path().join(name), Path::new("/etc").join(name));
        fs::write(&ours, text)?;
        // Without the file, the C library asks loopback, where CoreDNS listens too.
        if hosts.exists() {
            namespaces::bind(&ours, &hosts)?;
        }
    }
    Ok(())
}

/// Makes Services and their names work, for pods and for programs on the node.
pub(super) async fn start_services(cluster: &Cluster, daemons: &mut Daemons) -> Result<()> {
    let Cluster { state, settings, .. } = cluster;
    let bin = settings.cache.bin(ProgramSet::ServiceNetwork(settings.kubernetes));

    // kube-proxy rewrites the destination only of a packet that has some route to begin with.
    run(&mut ip(&format!("route add {SERVICE_RANGE} dev lo src {NODE_IP}"))).await?;
    run(tool("nft").args(["list", "tables"]))
        .await
        .context("the kernel offers no nftables here: run `sudo modprobe nf_tables`")?;
    let proxy_flags = [
        &User::Controllers.kubeconfig_flag(state),
        &format!("--hostname-override={NODE_NAME}"),
        &format!("--cluster-cidr={POD_RANGE}"),
        "--proxy-mode=nftables",
        // With these at zero it leaves the host's settings alone.
        "--oom-score-adj=0",
        "--conntrack-max-per-core=0",
        "--conntrack-tcp-timeout-established=0",
        "--conntrack-tcp-timeout-close-wait=0",
    ];
    daemons.spawn_program(&bin, "kube-proxy", &proxy_flags)?;

    let corefile = format!(
        ".:53 {{\n kubernetes {DOMAIN} in-addr.arpa {{\n  kubeconfig pki/controllers.kubeconfig rayward-sandbox\n  pods insecure\n }}\n}}\n"
    );
    fs::write(state.path().join("Corefile"), corefile)?;
    daemons.spawn_program(&bin, "coredns", &["-conf", "Corefile"])?;
    use_cluster_dns(state)?;

    let api_name = format!("kubernetes.default.svc.{DOMAIN}.:443");
    daemons.until_ready("coredns", async || tokio::net::lookup_host(&api_name).await).await?;
    let reaches_api = async || -> Result<TcpStream> {
        let attempt = TcpStream::connect((API_SERVICE_IP, 443));
        Ok(tokio::time::timeout(std::time::Duration::from_millis(100), attempt).await??)
    };
    daemons.until_ready("kube-proxy", reaches_api).await
}
