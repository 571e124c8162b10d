//! The programs that a sandbox runs, at pinned versions.

mod cache;

use std::{fmt, path::PathBuf};

use anyhow::{Context, Result};

pub(crate) use cache::Cache;

use crate::{Node, Version};

/// The folder that holds `redis-server` and `redis-cli`, which are installed if need be.
pub async fn redis_programs() -> Result<PathBuf> {
    installed(ProgramSet::Redis).await
}

/// The kubectl of [`Version::KUBERNETES`], which is installed if need be.
pub async fn kubectl_program() -> Result<PathBuf> {
    Ok(installed(ProgramSet::ControlPlane(Version::KUBERNETES)).await?.join("kubectl"))
}

/// Traefik, an implementation of the Gateway API to run on the node. It is installed if need be.
pub async fn traefik_program() -> Result<PathBuf> {
    Ok(installed(ProgramSet::Traefik).await?.join("traefik"))
}

/// A program that manifests are installed or checked with. Each has a prefix of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Tool {
    Helm3,
    Helm4,
    Kustomize,
    /// Version 5.1, which is the language of Argo CD's health checks.
    Lua,
    Jq,
    Prometheus,
    CargoDeny,
}

impl Tool {
    /// The program, which is installed if need be.
    pub async fn program(self) -> Result<PathBuf> {
        Ok(installed(ProgramSet::Tool(self)).await?.join(self.pin().0))
    }

    /// The program's name, its package and their version.
    fn pin(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Helm3 => ("helm", "kubernetes-helm", "3.19.0"),
            Self::Helm4 => ("helm", "kubernetes-helm", "4.2.0"),
            Self::Kustomize => ("kustomize", "kustomize", "5.8.1"),
            Self::Lua => ("lua", "lua", "5.1.5"),
            Self::Jq => ("jq", "jq", "1.8.2"),
            Self::CargoDeny => ("cargo-deny", "cargo-deny", "0.19.0"),
            Self::Prometheus => ("prometheus", "prometheus", "2.34.0"),
        }
    }
}

/// kopf, the framework for operators in Python, whose finalizer the rescue tools lift. It is installed if need be.
pub async fn kopf_program() -> Result<PathBuf> {
    Ok(installed(ProgramSet::Kopf).await?.join("kopf"))
}

async fn installed(set: ProgramSet) -> Result<PathBuf> {
    let cache = Cache::open()?;
    if !cache.has(set) {
        cache.install(set).await.with_context(|| format!("could not install {set}"))?;
    }
    Ok(cache.bin(set))
}

/// Programs that are installed together, under one prefix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ProgramSet {
    /// py-rattler, which installs the others.
    Installer,
    ControlPlane(Version),
    ServiceNetwork(Version),
    Redis,
    Ray(Version),
    Traefik,
    Tool(Tool),
    Kopf,
}

/// What a set is made of. A set is installed anew when its recipe changes.
#[derive(Debug, Default, serde::Serialize)]
struct Recipe {
    /// From conda-forge. Without any, the prefix is a virtual environment of the host's Python.
    conda: Vec<String>,
    pypi: Vec<String>,
    /// Programs for the prefix's [`WRAPPERS`] folder, by name.
    wrappers: Vec<(&'static str, &'static str)>,
}

/// The folder of a prefix that comes before `bin` on a container's `PATH`.
pub(crate) const WRAPPERS: &str = "wrappers";

/// The `redis` image is built with protected mode off, so that other pods can connect without a password.
const REDIS_SERVER: &str =
    "#!/bin/sh\nexec \"${0%/*}/../bin/redis-server\" \"$@\" --protected-mode no\n";

impl ProgramSet {
    pub(crate) fn needed(node: Node, kubernetes: Version, ray: &[Version]) -> Vec<Self> {
        let mut sets = vec![Self::ControlPlane(kubernetes)];
        if node == Node::Process {
            sets.extend([Self::ServiceNetwork(kubernetes), Self::Redis]);
            sets.extend(ray.iter().copied().map(Self::Ray));
        }
        sets
    }

    fn folder(self) -> String {
        match self {
            Self::Installer => "installer".into(),
            Self::ControlPlane(version) => format!("control-plane-{version}"),
            Self::ServiceNetwork(version) => format!("service-network-{version}"),
            Self::Redis => "redis".into(),
            Self::Ray(version) => format!("ray-{version}"),
            Self::Traefik => "traefik".into(),
            Self::Tool(tool) => format!("{}-{}", tool.pin().0, tool.pin().2),
            Self::Kopf => "kopf".into(),
        }
    }

    fn recipe(self) -> Recipe {
        let conda = |packages: &[&str]| Recipe {
            conda: packages.iter().map(|&package| package.to_owned()).collect(),
            ..Recipe::default()
        };
        match self {
            Self::Installer => {
                Recipe { pypi: vec!["py-rattler==0.30.0".into()], ..Recipe::default() }
            }
            Self::ControlPlane(version) => conda(&[
                &format!("kubernetes-server=={version}"),
                &format!("kubernetes-client=={version}"),
                "etcd==3.4.16",
            ]),
            Self::ServiceNetwork(version) => {
                conda(&[&format!("kubernetes-node=={version}"), "coredns==1.8.4"])
            }
            Self::Redis => Recipe {
                wrappers: vec![("redis-server", REDIS_SERVER)],
                ..conda(&["redis-server==8.8.0"])
            },
            Self::Traefik => conda(&["traefik==3.7.1"]),
            Self::Tool(tool) => conda(&[&format!("{}=={}", tool.pin().1, tool.pin().2)]),
            Self::Kopf => Recipe {
                pypi: vec!["kopf==1.45.2".into()],
                ..conda(&["python==3.11.17", "pip==26.2.1"])
            },
            // Python 3.11 has wheels for old Rays too. Exec probes call wget and grep.
            Self::Ray(version) => {
                let mut recipe =
                    conda(&["python==3.11.17", "pip==26.2.1", "wget==1.25.0", "grep==3.12"]);
                recipe.pypi.push(format!("ray[default,serve]=={version}"));
                // These Rays need gpustat, which has no wheel, and a setuptools that has pkg_resources.
                if version < Version(2, 10, 0) {
                    recipe.conda.extend(["gpustat==1.1.1", "setuptools==69.5.1"].map(String::from));
                } else if version < Version(2, 61, 0) {
                    // Under protobuf 7, Serve 2.52 and 2.55 deploy nothing: they read a field that it dropped.
                    recipe.pypi.push("protobuf==6.33.6".into());
                }
                recipe
            }
        }
    }
}

impl fmt::Display for ProgramSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Installer => f.write_str("py-rattler"),
            Self::ControlPlane(version) => write!(f, "Kubernetes {version} and etcd"),
            Self::ServiceNetwork(_) => f.write_str("kube-proxy and CoreDNS"),
            Self::Redis => f.write_str("Redis"),
            Self::Ray(version) => write!(f, "Ray {version}"),
            Self::Traefik => f.write_str("Traefik"),
            Self::Tool(_) => f.write_str(&self.folder()),
            Self::Kopf => f.write_str("kopf"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_simulated_node_installs_only_the_control_plane() {
        let sets = ProgramSet::needed(Node::Simulated, Version::KUBERNETES, &[Version::RAY]);
        assert_eq!(sets, [ProgramSet::ControlPlane(Version::KUBERNETES)]);
    }

    #[test]
    fn every_package_is_pinned() {
        let mut sets = ProgramSet::needed(Node::Process, Version::KUBERNETES, &[Version::RAY]);
        sets.extend([ProgramSet::Installer, ProgramSet::Traefik, ProgramSet::Kopf]);
        for recipe in sets.into_iter().map(ProgramSet::recipe) {
            assert!(
                recipe.conda.iter().chain(&recipe.pypi).all(|package| package.contains("==")),
                "{recipe:?}"
            );
        }
    }
}
