//! What the sandbox needs from the host, because conda-forge and PyPI cannot supply it.

use std::{env, ffi::OsString, path::PathBuf};

use anyhow::{Result, bail};

use crate::Node;

/// A program, and the package that holds it in each family of distributions.
#[derive(Clone, Copy)]
struct Prerequisite {
    program: &'static str,
    apt: &'static str,
    dnf: &'static str,
}

const IP: Prerequisite = Prerequisite { program: "ip", apt: "iproute2", dnf: "iproute" };
const NFT: Prerequisite = Prerequisite { program: "nft", apt: "nftables", dnf: "nftables" };
const BASH: Prerequisite = Prerequisite { program: "bash", apt: "bash", dnf: "bash" };

pub(crate) const PYTHON_REMEDY: &str = "the sandbox needs Python 3.10 or later with its venv module to fetch its programs: \
    run `sudo apt-get install python3 python3-venv` or `sudo dnf install python3`";

pub(crate) const NAMESPACE_REMEDY: &str = "this system does not let you make namespaces. Run as root (in a container, \
    a privileged one), or allow unprivileged user namespaces: `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0` \
    on Ubuntu, `sudo sysctl kernel.unprivileged_userns_clone=1` on Debian, `sudo sysctl user.max_user_namespaces=10000` elsewhere";

/// The caller's `PATH`, and the folders for administrators' tools that an ordinary user's lacks.
pub(crate) fn search_path() -> OsString {
    let mut path = env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into());
    path.push(":/usr/sbin:/sbin");
    path
}

pub(crate) fn check(node: Node) -> Result<()> {
    let folders: Vec<PathBuf> = env::split_paths(&search_path()).collect();
    require(node, |program| folders.iter().any(|folder| folder.join(program).is_file()))
}

fn require(node: Node, is_installed: impl Fn(&str) -> bool) -> Result<()> {
    let needed: &[Prerequisite] = match node {
        Node::Simulated => &[IP],
        Node::Process => &[IP, NFT, BASH],
    };
    let missing: Vec<_> = needed.iter().filter(|needed| !is_installed(needed.program)).collect();
    if missing.is_empty() {
        return Ok(());
    }
    let list = |name: fn(&Prerequisite) -> &str, separator| {
        missing.iter().map(|missing| name(missing)).collect::<Vec<_>>().join(separator)
    };
    bail!(
        "the sandbox needs `{}`: run `sudo apt-get install {}` or `sudo dnf install {}`",
        list(|missing| missing.program, "` and `"),
        list(|missing| missing.apt, " "),
        list(|missing| missing.dnf, " "),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn missing_programs_are_named_with_their_packages() {
        assert_eq!(
            require(Node::Process, |program| program == "bash").unwrap_err().to_string(),
            "the sandbox needs `ip` and `nft`: \
             run `sudo apt-get install iproute2 nftables` or `sudo dnf install iproute nftables`"
        );
    }

    #[test]
    fn the_simulated_node_needs_only_ip() {
        assert!(require(Node::Simulated, |program| program == "ip").is_ok());
    }
}
