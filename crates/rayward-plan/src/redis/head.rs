//! Works out from a head pod which keys it uses, as the kubelet and Ray would.

mod environment;

use std::collections::BTreeMap;

use jiff::Timestamp;
use rayward_api::keys;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::environment::{Environment, Setting};
use super::usage::{
    GENERATED_COMMAND, STORAGE_NAMESPACE_VARIABLE, commands_of, in_system_config, ray_container,
};
use super::{Address, Certificates, Login, Runner, Storage};
use crate::json::{JsonExt, is_true};

/// Labels that a cleanup pod does not inherit. They would make it look like a Ray node or a pod
/// that has a mesh's proxy already, or make it wait in a queue.
const INHERITED_BY_NO_JOB: [&str; 13] = [
    "ray.io/",
    "app.kubernetes.io/name",
    "app.kubernetes.io/created-by",
    "kueue.x-k8s.io/",
    "volcano.sh/",
    "scheduling.x-k8s.io/",
    "kai.scheduler/",
    "yunikorn.apache.org/",
    "queue",
    "applicationId",
    "security.istio.io/",
    "linkerd.io/",
    "topology.kubernetes.io/",
];

/// Annotations that say whether a pod joins a service mesh. Redis may admit only pods that do.
const MESH_ANNOTATIONS: [&str; 4] = [
    "sidecar.istio.io/inject",
    "linkerd.io/inject",
    "kuma.io/sidecar-injection",
    "consul.hashicorp.com/connect-inject",
];

/// An object in the pod's namespace that its settings come from.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Source {
    /// The Secret of this name.
    Secret(String),
    /// The ConfigMap of this name.
    ConfigMap(String),
}

/// The keys and values of the sources that have been read. One that is missing has none.
pub type Fetched = BTreeMap<Source, BTreeMap<String, String>>;

/// Why a head's storage is not known.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unresolved {
    /// Read this, and ask again. So only the objects that matter to Redis are ever read.
    Needs(Source),
    /// It cannot be known, for this reason.
    Unknown(String),
}

/// Returns the Redis storage of a head pod, or `None` if it has none that outlives it.
pub fn storage_of(
    pod: &Value,
    fetched: &Fetched,
    cluster_domain: &str,
) -> Result<Option<Storage>, Unresolved> {
    let (metadata, spec) = (&pod["metadata"], &pod["spec"]);
    // Only then does the head get a storage namespace of its own.
    if !is_true(metadata["annotations"][keys::FT_ENABLED].as_str()) {
        return Ok(None);
    }
    let environment = Environment { pod, fetched };
    let Some(address) = address_of(&environment)?.filter(|address| !address.trim().is_empty())
    else {
        return Ok(None);
    };
    let (mut address, in_url) =
        Address::parse(&address).map_err(|error| Unresolved::Unknown(error.to_string()))?;
    let names_it =
        |alias: &&Value| alias["hostnames"].items().iter().any(|name| *name == address.host);
    if let Some(ip) = spec["hostAliases"]
        .items()
        .iter()
        .find(names_it)
        .and_then(|alias| alias["ip"].as_str()?.parse::<std::net::IpAddr>().ok())
    {
        address.host = ip.to_string();
    }
    if address.is_loopback() {
        return Ok(None);
    }
    let storage_namespace =
        match in_system_config(commands_of(ray_container(spec))).into_iter().next() {
            Some(name) if !name.is_empty() => Some(name),
            _ => environment.required(STORAGE_NAMESPACE_VARIABLE)?,
        };
    let storage_namespace = storage_namespace
        .filter(|name| !name.is_empty())
        .ok_or_else(|| Unresolved::Unknown(format!("{STORAGE_NAMESPACE_VARIABLE} is empty")))?;

    let username = credential(&environment, "--redis-username", "REDIS_USERNAME")?;
    let password = credential(&environment, "--redis-password", "REDIS_PASSWORD")?;
    let given = |setting: Setting| setting.value.filter(|value| !value.is_empty());
    Ok(Some(Storage {
        certificates: if address.tls {
            certificates(&environment)?
        } else {
            Certificates::default()
        },
        address,
        storage_namespace,
        namespace: metadata["namespace"].as_str().unwrap_or_default().to_owned(),
        namespace_id: None,
        namespace_uid: None,
        location: None,
        cluster_domain: cluster_domain.to_owned(),
        extra_search: Vec::deserialize(&spec["dnsConfig"]["searches"]).unwrap_or_default(),
        password_from: password.from.clone(),
        login: Login {
            username: given(username).or(in_url.username),
            password: given(password).or(in_url.password),
        },
        runner: runner(pod),
        parent: None,
        keep: false,
        erase: false,
        headless: false,
        recovered: false,
    }))
}

/// Whether a head may have taken up an address that none of its cluster's debts has. Its Secrets can
/// change at any time, but it reads them only when Ray's container starts.
pub fn may_use_unrecorded_address(pod: &Value, latest_debt: Option<Timestamp>) -> bool {
    let name = &ray_container(&pod["spec"])["name"];
    let status = name.as_str().and_then(|name| pod["status"]["containerStatuses"].named(name));
    let started = status
        .and_then(|status| Timestamp::deserialize(&status["state"]["running"]["startedAt"]).ok());
    started
        .zip(latest_debt)
        .is_none_or(|(started, recorded)| started.as_second() >= recorded.as_second())
}

/// On a head, the start parameter `address` names Redis and wins over the variable. In a script of
/// the user's, that flag may be another program's.
fn address_of(environment: &Environment) -> Result<Option<String>, Unresolved> {
    match flag_in(environment, generated_command(environment), "--address")? {
        Some(setting) => Ok(setting.value),
        None => environment.required("RAY_REDIS_ADDRESS"),
    }
}

/// Ray takes credentials from its flags, which usually name a variable.
fn credential(
    environment: &Environment,
    flag: &str,
    variable: &str,
) -> Result<Setting, Unresolved> {
    let found = flag_in(environment, commands_of(ray_container(&environment.pod["spec"])), flag)?;
    found.map_or_else(|| environment.get(variable), Ok)
}

fn generated_command<'a>(environment: &Environment<'a>) -> Option<&'a Value> {
    ray_container(&environment.pod["spec"])["env"].named(GENERATED_COMMAND).map(|it| &it["value"])
}

fn flag_in<'a>(
    environment: &Environment,
    scripts: impl IntoIterator<Item = &'a Value>,
    flag: &str,
) -> Result<Option<Setting>, Unresolved> {
    let scripts = scripts.into_iter().filter_map(Value::as_str);
    let mut words = scripts.flat_map(|script| shlex::split(script).unwrap_or_default());
    let Some(word) =
        words.find_map(|word| Some(word.strip_prefix(flag)?.strip_prefix('=')?.to_owned()))
    else {
        return Ok(None);
    };
    let named = word.strip_prefix('$').map(|name| name.trim_matches(['{', '}', '(', ')']));
    Ok(Some(match named.map(|name| environment.get(name)).transpose()? {
        Some(setting) if setting.is_declared() => setting,
        _ => Setting { value: Some(word), from: None },
    }))
}

fn certificates(environment: &Environment) -> Result<Certificates, Unresolved> {
    let path = |name| Ok(environment.get(name)?.value.filter(|path| !path.is_empty()));
    let file = |name| path(name)?.map_or(Ok(None), |path: String| environment.file(&path));
    let directory =
        path("RAY_REDIS_CA_PATH")?.map(|folder| environment.folder(&folder)).transpose()?;
    let authorities = file("RAY_REDIS_CA_CERT")?.into_iter().chain(directory.into_iter().flatten());
    let ca = authorities
        .filter(|text| text.contains("BEGIN CERTIFICATE") && !text.contains("PRIVATE KEY"))
        .collect::<Vec<_>>();
    Ok(Certificates {
        ca_file: path("RAY_REDIS_CA_CERT")?.filter(|_| ca.is_empty()),
        ca: (!ca.is_empty()).then(|| ca.join("\n")),
        client_cert: file("RAY_REDIS_CLIENT_CERT")?,
        client_key: file("RAY_REDIS_CLIENT_KEY")?,
        server_name: path("RAY_REDIS_SERVER_NAME")?,
    })
}

fn runner(pod: &Value) -> Runner {
    let (spec, ray) = (&pod["spec"], ray_container(&pod["spec"]));
    let mut labels: BTreeMap<String, String> =
        BTreeMap::deserialize(&pod["metadata"]["labels"]).unwrap_or_default();
    labels.retain(|key, _| {
        !INHERITED_BY_NO_JOB
            .iter()
            .any(|own| key == own || (own.ends_with('/') && key.starts_with(own)))
    });
    // What the server defaults is left out, so that the stored pod gives the same as the one sent.
    let unless_empty = |value: &Value| {
        if value.as_object().is_some_and(serde_json::Map::is_empty) {
            Value::Null
        } else {
            value.clone()
        }
    };
    Runner {
        image: ray["image"].as_str().unwrap_or_default().to_owned(),
        image_pull_secrets: spec["imagePullSecrets"].clone(),
        service_account: spec["serviceAccountName"]
            .as_str()
            .filter(|name| !["", "default"].contains(name))
            .map(str::to_owned),
        labels,
        annotations: MESH_ANNOTATIONS
            .into_iter()
            .filter_map(|key| {
                Some((key.to_owned(), pod["metadata"]["annotations"][key].as_str()?.to_owned()))
            })
            .collect(),
        pod_security_context: unless_empty(&spec["securityContext"]),
        security_context: unless_empty(&ray["securityContext"]),
    }
}

#[cfg(test)]
mod tests;
