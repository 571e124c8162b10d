//! A pod's network namespace, joined to the node's by a routed veth pair.

use std::{
    fmt::Write, fs::File, net::Ipv4Addr, os::fd::AsRawFd, path::PathBuf, process, process::Stdio,
};

use anyhow::{Context, Result, ensure};
use k8s_openapi::api::core::v1::Pod;
use kube::ResourceExt;
use nix::sched::{CloneFlags, unshare};
use tokio::{io::AsyncWriteExt, process::Child};

use crate::{
    namespaces,
    node::status,
    supervisor::network::{DOMAIN, NODE_IP, NSSWITCH, ip, resolv_conf},
};

/// The kernel removes the namespace, its veth pair and their routes once this and the pod's processes are gone.
pub(super) struct PodNetwork(File);

impl PodNetwork {
    pub(super) async fn set_up(address: Ipv4Addr) -> Result<Self> {
        let (network, in_pod) = namespaces::on_own_thread(|| {
            unshare(CloneFlags::CLONE_NEWNET).context("could not make a network namespace")?;
            Ok((Self(File::open("/proc/thread-self/ns/net")?), start_ip()?))
        })?;
        let (link, namespace) = (format!("pod{:x}", address.to_bits()), network.path());
        let on_node = [
            format!("link add {link} type veth peer name eth0 netns {}", namespace.display()),
            format!("address add {NODE_IP}/32 dev {link}"),
            format!("link set {link} up"),
            format!("route add {address}/32 dev {link}"),
        ];
        feed(start_ip()?, &on_node).await?;
        let commands = [
            "link set lo up".into(),
            format!("address add {address}/32 dev eth0"),
            "link set eth0 up".into(),
            format!("route add {NODE_IP}/32 dev eth0"),
            format!("route add default via {NODE_IP}"),
        ];
        feed(in_pod, &commands).await?;
        Ok(network)
    }

    /// By which other processes in the sandbox can open the namespace.
    pub(super) fn path(&self) -> PathBuf {
        format!("/proc/{}/fd/{}", process::id(), self.0.as_raw_fd()).into()
    }
}

/// Starts an `ip` in this thread's network namespace, to be given commands later.
fn start_ip() -> Result<Child> {
    ip("-batch -")
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .context("could not run ip")
}

async fn feed(mut ip: Child, commands: &[String]) -> Result<()> {
    ip.stdin
        .take()
        .context("ip has no input")?
        .write_all((commands.join("\n") + "\n").as_bytes())
        .await?;
    let output = ip.wait_with_output().await?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "could not connect the pod (try `sudo modprobe veth`): {}",
        complaint.trim_end()
    );
    Ok(())
}

pub(super) fn hostname(pod: &Pod) -> String {
    let name = status::spec(pod).hostname.clone().unwrap_or_else(|| pod.name_any());
    name.get(..63).unwrap_or(&name).trim_end_matches(['-', '.']).to_owned()
}

/// The files of `/etc` that tell a pod how to resolve names.
pub(super) fn etc_files(pod: &Pod, address: Ipv4Addr) -> [(&'static str, String); 4] {
    let (spec, hostname, namespace) =
        (status::spec(pod), hostname(pod), pod.namespace().unwrap_or_default());
    let full_name = spec
        .subdomain
        .as_ref()
        .map(|subdomain| format!("{hostname}.{subdomain}.{namespace}.svc.{DOMAIN} "));
    let mut hosts =
        format!("127.0.0.1 localhost\n{address} {}{hostname}\n", full_name.unwrap_or_default());
    for alias in spec.host_aliases.iter().flatten() {
        let _ = writeln!(
            hosts,
            "{} {}",
            alias.ip,
            alias.hostnames.as_deref().unwrap_or_default().join(" ")
        );
    }
    [
        ("hosts", hosts),
        ("hostname", hostname + "\n"),
        ("resolv.conf", resolv_conf(&namespace)),
        ("nsswitch.conf", NSSWITCH.into()),
    ]
}
